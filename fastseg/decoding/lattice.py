"""The scores that the decoder takes, laid out with labels along vector lanes."""

from typing import NamedTuple

import numpy as np

from fastseg.arrays import Array

LANES = 8


class Lattice(NamedTuple):
    """Log scores for a batch of sequences. Minus infinity is forbidden.

    The last axis is the label, padded to `padded(labels)`. A zero factor is not a score: it is
    counted in the `_zeros` twin of its array, which has no rows if there are none.
    """

    offsets: Array  # sequence s has items offsets[s]:offsets[s + 1]
    sentence: Array  # [item, label]; minus infinity in the padding
    move: Array  # [item, to, from]: the gap before the item. One row stands for every gap
    move_zeros: Array  # uint8
    start: Array
    end: Array
    span: Array  # [span, label]: per sequence (0, 1), (0, 2), ... (1, 2), ...; no rows if unused
    span_zeros: Array  # uint8


def padded(labels: int) -> int:
    return -(-labels // LANES) * LANES


def span_count(items: Array) -> Array:
    return items * (items + 1) // 2


def in_lanes(values: Array, padding: float = -np.inf, dtype: type = np.float64) -> Array:
    """A copy with the last axis padded."""
    *rest, labels = values.shape
    wide: Array = np.full((*rest, padded(labels)), padding, dtype)
    wide[..., :labels] = values
    return wide


def linear_lattice(
    offsets: Array, sentence: Array, move: Array, start: Array, end: Array
) -> Lattice:
    """A lattice with no spans and no zero factors."""
    return Lattice(offsets, sentence, move, _NO_MOVE_ZEROS, start, end, _NO_SPANS, _NO_SPAN_ZEROS)


_NO_MOVE_ZEROS = np.zeros((0, 0, 0), np.uint8)
_NO_SPANS, _NO_SPAN_ZEROS = np.zeros((0, 0)), np.zeros((0, 0), np.uint8)
