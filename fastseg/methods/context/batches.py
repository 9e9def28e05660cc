"""Which abstracts are held out, and what each epoch of training sees."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from fastseg.arrays import Array, lengths_of, offsets_of, owners_of, runs
from fastseg.methods.context.features import Sentences
from fastseg.methods.scorer import Examples

BATCH_SIZE = 32
_HELD_OUT_ONE_IN, _MOST_HELD_OUT, _LEAST_TO_HOLD_OUT = 10, 500, 50
# The shares of abstracts that each epoch cuts to a stretch, to scattered sentences or to some of
# their sections, and the shares in which it reorders the sections or interleaves two.
_CROPPED, _SAMPLED, _THINNED, _SHUFFLED, _INTERLEAVED = 0.06, 0.1, 0.08, 0.02, 0.12


class Batch(NamedTuple):
    rows: Array  # of its sentences among the examples
    offsets: Array
    sentences: Sentences
    is_disturbed: Array  # of each sentence: whether its abstract is not as it was written


def split(examples: Examples) -> tuple[Array, Array, Array]:
    """The abstracts to train on, those held out, and the unlabelled.

    The split goes by content, so that an abstract given twice is never on both sides.
    """
    firsts = examples.offsets[:-1]
    is_labelled = examples.accepted[firsts] != 0
    starts = examples.token_offsets[firsts].clip(max=len(examples.keys) - 1)
    content = np.add.reduceat(examples.keys, starts, dtype=np.int32)
    count = is_labelled.sum()
    is_held = is_labelled & (content % max(_HELD_OUT_ONE_IN, count // _MOST_HELD_OUT) == 0)
    is_held &= count >= _LEAST_TO_HOLD_OUT and 2 * is_held.sum() < count
    training, held_out, unlabelled = is_labelled & ~is_held, is_held, ~is_labelled
    return np.flatnonzero(training), np.flatnonzero(held_out), np.flatnonzero(unlabelled)


def whole(examples: Examples, abstracts: Array) -> Batch:
    sizes = examples.offsets[abstracts + 1] - examples.offsets[abstracts]
    return _batch(
        examples,
        runs(examples.offsets[abstracts], sizes),
        offsets_of(sizes),
        np.zeros(sizes.sum(), bool),
    )


def epoch(examples: Examples, abstracts: Array, random: Any) -> Iterator[Batch]:
    """Batches in random order. Headed abstracts are too regular, so some are cut or shuffled."""
    order = random.permutation(abstracts)
    for some in np.split(order, range(256 * BATCH_SIZE, len(order), 256 * BATCH_SIZE)):
        rows, offsets, is_disturbed = _disturbed(examples, whole(examples, some), random)
        for first in range(0, len(some), BATCH_SIZE):
            own = offsets[first : first + BATCH_SIZE + 1]
            part = slice(own[0], own[-1])
            yield _batch(examples, rows[part], own - own[0], is_disturbed[part])


def _disturbed(examples: Examples, batch: Batch, random: Any) -> tuple[Array, Array, Array]:
    rows, offsets = batch.rows, batch.offsets
    count, owners, labels = len(offsets) - 1, owners_of(offsets), examples.labels[rows]
    is_cropped, is_sampled, is_thinned, is_shuffled, is_interleaved = (
        (random.random(count) < share)[owners]
        for share in (_CROPPED, _SAMPLED, _THINNED, _SHUFFLED, _INTERLEAVED)
    )
    anchors = (offsets[:-1] + random.integers(lengths_of(offsets)))[owners]  # these always stay
    distance = np.abs(np.arange(len(rows)) - anchors)
    is_near = distance < random.geometric(0.5, count)[owners]
    is_drawn = (random.random(len(rows)) < random.uniform(0, 0.6, count)[owners]) | (distance == 0)
    lots = random.random((2, count, len(examples.names)))[:, owners, labels]
    stays = (lots[0] > 0.3) | (labels == labels[anchors])
    kept = np.flatnonzero(
        (is_near | ~is_cropped) & (is_drawn | ~is_sampled) & (stays | ~is_thinned)
    )
    order = np.where(is_interleaved, _interleaved(labels, owners, anchors, random), 0)
    kept = kept[np.lexsort((order[kept], (lots[1] * is_shuffled)[kept], owners[kept]))]
    is_disturbed = is_cropped | is_sampled | is_thinned | is_shuffled | is_interleaved
    return rows[kept], offsets_of(np.bincount(owners[kept])), is_disturbed[kept]


def _interleaved(labels: Array, owners: Array, anchors: Array, random: Any) -> Array:
    """Sort keys that riffle each anchor's section into the next, as in a series of experiments."""
    is_first = (np.diff(labels, prepend=-1) != 0) | (np.diff(owners, prepend=-1) != 0)
    starts, section, place = np.flatnonzero(is_first), is_first.cumsum() - 1, np.arange(len(labels))
    share = (place - starts[section] + random.random(len(place))) / np.bincount(section)[section]
    is_riffled = np.isin(section - section[anchors], (0, 1))
    return np.where(is_riffled, starts[section[anchors]] + share, place)


def _batch(examples: Examples, rows: Array, offsets: Array, is_disturbed: Array) -> Batch:
    bounds = examples.token_offsets
    sentences = Sentences(bounds[rows], bounds[rows + 1], examples.keys, examples.forms)
    return Batch(rows, offsets, sentences, is_disturbed)
