"""The `context` method at prediction time."""

import numpy as np

from fastseg import simd
from fastseg.arrays import Array, aligned_zeros
from fastseg.decoding.decoder import decode
from fastseg.decoding.lattice import LANES, Lattice, linear_lattice, padded
from fastseg.jit import kernel
from fastseg.methods.context.features import BUCKET, Sentences, Vocabulary, find_rows
from fastseg.methods.context.network import (
    WIDTH,
    Weights,
    forward,
    pool,
    pooling_scales,
    weight_shapes,
)
from fastseg.methods.context.places import find_places
from fastseg.methods.scorer import Labelling
from fastseg.storage import Stored, require
from fastseg.text.analysis import Analysis

# Scores shrink where the share of common words falls from the first to the second fraction of what
# is usual in training. Shrunk scores keep their order, but their posteriors are nearly flat.
_READABLE, _UNREADABLE, _LEAST_TRUST = 0.5, 0.3, 0.02
_WORDS_FROM_THE_ABSTRACT = 8  # a short sentence is judged mostly by its abstract


class ContextScorer:
    max_sentences = 1000

    def __init__(self, stored: Stored) -> None:
        self._labels = len(stored.names("labels"))
        fingerprints = stored.array("fingerprints", np.uint16, None)
        rows = len(fingerprints)
        require(rows > 0 and rows % BUCKET == 0, "the vocabulary has a broken bucket")
        self.vocabulary = Vocabulary(
            _aligned(fingerprints), stored.array("is_common", np.uint8, rows)
        )
        self.table = _aligned(stored.array("table", np.int8, rows, WIDTH))
        self.table_scale = stored.array("table_scale", np.float32, 1)
        self._usual_share = float(stored.array("usual_share", np.float32, 1)[0])
        layers = len(stored.array("gates", np.float32, None, None, None))
        shapes = zip(Weights._fields, weight_shapes(layers, self._labels), strict=True)
        self.weights = Weights(*(_aligned(stored.array(n, np.float32, *s)) for n, s in shapes))

    def label(self, analysis: Analysis) -> Labelling:
        offsets, _, limits, token_offsets = analysis.passages
        keys, forms, _ = analysis.tokens
        sentences = Sentences(token_offsets[:-1], token_offsets[1:], keys, forms)
        paths = decode(self.lattice(sentences, offsets, limits))
        return Labelling(paths.labels, paths.posteriors)

    def warm_up(self) -> None:
        """Every abstract runs the same kernels."""

    def lattice(self, sentences: Sentences, offsets: Array, limits: Array) -> Lattice:
        bags = find_rows(self.vocabulary, sentences)
        pooled = pool(self.table, bags, pooling_scales(bags) * self.table_scale)
        scores, _ = forward(self.weights, pooled, find_places(sentences, offsets), offsets)
        trust = np.empty(len(limits))
        _judge_readability(bags.familiarity, offsets, self._usual_share, trust)
        return to_lattice(scores, offsets, self._labels, limits, trust)


def to_lattice(scores: Array, offsets: Array, labels: int, limits: Array, trust: Array) -> Lattice:
    count, width = len(scores), padded(labels)
    sentence, move = np.empty((count, width)), np.empty((count, labels, width))
    _spread(scores, limits, trust, sentence, move)
    nothing = np.zeros(width)  # the first and last sentence know their places
    return linear_lattice(offsets, sentence, move, nothing, nothing)


def _aligned(array: Array) -> Array:
    copy = aligned_zeros(array.shape, array.dtype)
    copy[:] = array
    return copy


@kernel
def _spread(scores: Array, limits: Array, trust: Array, sentence: Array, move: Array) -> None:
    count, labels, width = move.shape
    for item in range(count):
        allowed = limits[item] if limits[item] else (1 << labels) - 1
        at = item * scores.shape[1]
        for lane in range(0, width, LANES):
            own = simd.convert(simd.load(scores, at + lane, LANES), np.float64) * trust[item]
            own = simd.where(simd.from_bits(allowed >> lane, LANES), own, -np.inf)
            simd.store(sentence, item * width + lane, own)
        for lane in range(0, labels * width, LANES):
            own = simd.convert(simd.load(scores, at + width + lane, LANES), np.float64)
            simd.store(move, item * labels * width + lane, own * trust[item])


@kernel
def _judge_readability(familiarity: Array, offsets: Array, usual: float, trust: Array) -> None:
    for abstract in range(len(offsets) - 1):
        common = words = 0
        for item in range(offsets[abstract], offsets[abstract + 1]):
            common, words = common + familiarity[item, 0], words + familiarity[item, 1]
        borrowed = _WORDS_FROM_THE_ABSTRACT * common / max(words, 1)
        for item in range(offsets[abstract], offsets[abstract + 1]):
            share = (familiarity[item, 0] + borrowed) / (
                familiarity[item, 1] + _WORDS_FROM_THE_ABSTRACT
            )
            level = (share / max(usual, 1e-6) - _UNREADABLE) / (_READABLE - _UNREADABLE)
            trust[item] = max(min(max(level, 0.0), 1.0) ** 2, _LEAST_TRUST)
