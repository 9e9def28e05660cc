"""The decoder on a caller's own scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from fastseg.arrays import Array, offsets_of
from fastseg.decoding.decoder import decode
from fastseg.decoding.lattice import in_lanes, linear_lattice
from fastseg.errors import InputError

_LARGEST_SCORE = 1e100  # so that no sum overflows


@dataclass(frozen=True)
class Decoded:
    """The best paths of a batch. Sequence s has the rows `offsets[s]:offsets[s + 1]`."""

    offsets: Array
    labels: Array  # of each sentence; -1 throughout a sequence that has no path
    posteriors: Array  # [sentence, label]
    scores: Array  # of each best path, without its zero factors; -inf if there is none
    zeros: Array  # how many zero factors it has

    def boundaries(self, sequence: int) -> tuple[int, ...]:
        """The first sentence of each section."""
        labels = self.labels[self.offsets[:-1][sequence] : self.offsets[1:][sequence]]
        return tuple(np.flatnonzero(np.diff(labels, prepend=-1)).tolist())


def viterbi(
    sentence: ArrayLike,
    *,
    lengths: ArrayLike | None = None,
    move: ArrayLike | None = None,
    start: ArrayLike | None = None,
    end: ArrayLike | None = None,
    span: Sequence[ArrayLike] | None = None,
    allowed: ArrayLike | None = None,
    move_zeros: ArrayLike | None = None,
    span_zeros: Sequence[ArrayLike] | None = None,
) -> Decoded:
    """Label the sentences of many sequences, each by its path of highest summed log score.

    With N sentences in all and c labels; a score that is left out is 0, and -inf forbids:

    sentence: (N, c), label m on sentence i.
    lengths: the sentences of each sequence, which lie end to end. Default: one sequence.
    move: (c, c), or (N, c, c) for the gap before each sentence: label q giving way to p at
        `[..., q, p]`. The diagonal is for staying. A fixed order allows only a chain of moves.
    start, end: (c,), the first and the last label.
    span: for each sequence of n sentences an (n + 1, n + 1, c) array: one whole section of label m
        from gap i to gap j at `[i, j, m]`. Without it, time is linear in n.
    allowed: (N, c) booleans.
    move_zeros, span_zeros: shaped like `move` and `span`, counts of factors that are zero. Only
        the paths with the fewest compete, for the best path and in the posteriors.

    Scores within 1e-9 tie; then each section in turn takes the lowest label and earliest end.

    >>> scores = np.log([[0.9, 0.1], [0.4, 0.6], [0.8, 0.2], [0.1, 0.9]])
    >>> viterbi(scores, move=[[0, 0], [-np.inf, 0]]).labels.tolist()
    [0, 0, 0, 1]
    """
    own = _scores("sentence", sentence, None)
    if own.ndim != 2 or not own.shape[1]:
        raise InputError(f"sentence must have shape (sentences, labels), not {own.shape}")
    items, labels = own.shape
    sizes = np.asarray([items] if lengths is None else lengths)
    is_counts = sizes.ndim == 1 and (sizes.dtype.kind in "iu" or not sizes.size)
    if not is_counts or ((sizes < 0) | (sizes > items)).any() or sizes.sum() != items:
        raise InputError(f"lengths must be whole numbers that sum to the {items} sentences")
    if allowed is not None:
        own = np.where(_scores("allowed", allowed, own.shape), own, -np.inf)

    per_gap = any(np.ndim(given) == 3 for given in (move, move_zeros) if given is not None)

    def moves(name: str, given: ArrayLike | None) -> Array:
        is_shared = given is None or np.ndim(given) != 3
        checked = _scores(name, given, (labels, labels) if is_shared else (items, labels, labels))
        return np.broadcast_to(checked, (items if per_gap else 1, labels, labels)).swapaxes(1, 2)

    def spans(name: str, given: Sequence[ArrayLike] | None) -> Array:
        if given is not None and len(given) != len(sizes):
            raise InputError(f"{name} must have one array for each of {len(sizes)} sequences")
        each = zip([None] * len(sizes) if given is None else given, sizes.tolist(), strict=True)
        rows = [
            _scores(name, a, (n + 1, n + 1, labels))[np.triu_indices(n + 1, 1)] for a, n in each
        ]
        return np.concatenate([np.zeros((0, labels)), *rows])

    lattice = linear_lattice(
        offsets_of(sizes),
        in_lanes(own),
        in_lanes(moves("move", move)),
        in_lanes(_scores("start", start, (labels,))),
        in_lanes(_scores("end", end, (labels,))),
    )
    if move_zeros is not None:
        lattice = lattice._replace(move_zeros=_counts(moves("move_zeros", move_zeros)))
    if span is not None or span_zeros is not None:
        counts = _counts(spans("span_zeros", span_zeros))
        lattice = lattice._replace(span=in_lanes(spans("span", span)), span_zeros=counts)
    paths = decode(lattice)
    posteriors = paths.posteriors[:, :labels]
    return Decoded(lattice.offsets, paths.labels, posteriors, paths.scores, paths.zeros)


def _scores(name: str, given: ArrayLike | None, shape: tuple[int, ...] | None) -> Array:
    try:
        values = np.zeros(shape or ()) if given is None else np.asarray(given, np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be an array of numbers") from None
    if shape is not None and values.shape != shape:
        raise InputError(f"{name} must have shape {shape}, not {values.shape}")
    if not ((np.abs(values) <= _LARGEST_SCORE) | (values == -np.inf)).all():
        raise InputError(f"{name} must hold numbers within {_LARGEST_SCORE:g} of 0, or -inf")
    return values


def _counts(values: Array) -> Array:
    if not np.isin(values, np.arange(256)).all():
        raise InputError("counts of zero factors must be whole numbers from 0 to 255")
    return in_lanes(values, 0, np.uint8)
