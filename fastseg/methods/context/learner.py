"""One network in training: its weights, its optimiser and one step."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from fastseg import simd
from fastseg.arrays import Array, aligned_zeros
from fastseg.decoding.lattice import Lattice
from fastseg.jit import kernel
from fastseg.methods.context.features import Bags, Sentences, Vocabulary, find_rows
from fastseg.methods.context.gradients import backward, marginals
from fastseg.methods.context.network import (
    WIDTH,
    Weights,
    forward,
    pool,
    pooling_scales,
    weight_shapes,
)
from fastseg.methods.context.places import find_places
from fastseg.methods.context.scorer import to_lattice

_WEIGHT_DECAY = 0.01
_FIRST_SQUARES = 10  # Adagrad would otherwise give the rarest features the largest steps


class Regime(NamedTuple):
    feature_dropout: float
    vector_dropout: float
    table_rate: float
    dense_rate: float


class Learner:
    """Adagrad moves the table, with one step size a row, and AdamW the rest."""

    def __init__(self, vocabulary: Vocabulary, layers: int, labels: int, random: Any) -> None:
        self.vocabulary, self.labels, self._random = vocabulary, labels, random
        rows, shapes = len(vocabulary.fingerprints), weight_shapes(layers, labels)
        self.table = aligned_zeros((rows, WIDTH), np.float32)
        self._table_squares = np.full(rows, _FIRST_SQUARES, np.float32)
        ends = np.cumsum([math.prod(shape) for shape in shapes])
        self._dense = aligned_zeros((4, ends[-1]), np.float32)  # values, gradients, two moments
        self.weights, self.gradients = (
            Weights(*map(np.reshape, np.split(flat, ends), shapes)) for flat in self._dense[:2]
        )
        for matrix in (self.weights.gates, self.weights.mixes, self.weights.head):
            matrix[:] = random.normal(0, matrix.shape[-2] ** -0.5, matrix.shape)
        self._steps = 0

    def scores(self, sentences: Sentences, offsets: Array) -> Array:
        """The head's scores as they stand, with nothing dropped."""
        bags = find_rows(self.vocabulary, sentences)
        pooled = pool(self.table, bags, pooling_scales(bags))
        return forward(self.weights, pooled, find_places(sentences, offsets), offsets)[0]

    def lattice(self, scores: Array, offsets: Array) -> Lattice:
        count = len(scores)
        return to_lattice(scores, offsets, self.labels, np.zeros(count, np.int64), np.ones(count))

    def step(
        self,
        sentences: Sentences,
        offsets: Array,
        targets: Callable[[Lattice], Array],
        regime: Regime,
        pace: float,
    ) -> None:
        """Move the posteriors toward `targets`, which sees the lattice as it stands."""
        bags, places = find_rows(self.vocabulary, sentences), find_places(sentences, offsets)
        scales = pooling_scales(bags) / np.float32(1 - regime.feature_dropout)
        _drop(bags, self._random.random(bags.offsets[-1], np.float32), regime.feature_dropout)
        is_kept = self._random.random((len(scales), WIDTH), np.float32) >= regime.vector_dropout
        noise = is_kept * np.float32(1 / (1 - regime.vector_dropout))
        pooled = pool(self.table, bags, scales) * noise
        scores, activations = forward(self.weights, pooled, places, offsets, keep=True)
        lattice = self.lattice(scores, offsets)
        d_scores = marginals(lattice) - targets(lattice)
        d_pooled = backward(self.weights, activations, places, offsets, d_scores, self.gradients)
        d_rows = d_pooled * noise * scales[:, None]
        _adagrad(self.table, self._table_squares, bags, d_rows, regime.table_rate * pace)
        self._steps += 1
        rate = regime.dense_rate * pace
        unbiased = math.sqrt(1 - 0.999**self._steps) / (1 - 0.9**self._steps)
        _adam(self._dense, np.float32(rate * unbiased), np.float32(1 - rate * _WEIGHT_DECAY))


@kernel
def _drop(bags: Bags, draws: Array, share: float) -> None:
    count = start = 0
    for sentence in range(1, len(bags.offsets)):
        for i in range(start, bags.offsets[sentence]):
            bags.rows[np.uint64(count)] = simd.element(bags.rows, i)
            count += simd.element(draws, i) >= share
        start, bags.offsets[sentence] = bags.offsets[sentence], count


@kernel
def _adagrad(table: Array, squares: Array, bags: Bags, d_rows: Array, rate: float) -> None:
    for sentence in range(len(d_rows)):
        gradient = simd.load(d_rows, sentence * WIDTH, WIDTH)
        square = simd.total(gradient * gradient) / np.float32(WIDTH)
        for i in range(bags.offsets[sentence], bags.offsets[sentence + 1]):
            row = simd.element(bags.rows, i)
            squares[row] += square
            size = -np.float32(rate) / np.sqrt(squares[row])
            values = simd.fma(gradient, size, simd.load(table, row * WIDTH, WIDTH))
            simd.store(table, row * WIDTH, values)


@kernel
def _adam(dense: Array, rate: np.float32, decay: np.float32) -> None:
    values, gradients, means, squares = dense[0], dense[1], dense[2], dense[3]
    tiny = np.float32(1e-12)  # keeps idle moments from becoming slow, subnormal numbers
    for i in range(len(values)):
        gradient = gradients[i] + tiny
        means[i] += np.float32(0.1) * (gradient - means[i])
        squares[i] += np.float32(0.001) * (gradient * gradient - squares[i])
        values[i] = decay * values[i] - rate * means[i] / (np.sqrt(squares[i]) + np.float32(1e-6))
