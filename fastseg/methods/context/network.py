"""The forward pass, for prediction and training alike.

A sentence starts as the sum of its features' table rows over the root of their count, plus vectors
for its place (see `places`). Each layer then lets it see the rest of its abstract:

    gate, offer = x @ gate_weights + bias            # half for each direction
    memory[next] = memory + sigmoid(gate) * (offer - memory)
    x += relu([x, memory] @ mix_weights + bias)

The gates depend on the input alone, so all the heavy work is matrix products over many sentences.
The head gives each sentence a score for each label and for each move across the gap before it.
"""

from typing import NamedTuple

import numpy as np

from fastseg import simd
from fastseg.arrays import Array, lengths_of, longest
from fastseg.decoding.lattice import padded
from fastseg.jit import inline, kernel
from fastseg.methods.context.features import PADDING, Bags
from fastseg.methods.context.matmul import COLUMNS, ROWS, multiply
from fastseg.methods.context.places import KINDS, LEVELS

WIDTH = 64
HALF = WIDTH // 2
_PREFETCH_DISTANCE = 32
_ROWS_IN_CACHE = 64


class Weights(NamedTuple):
    """Everything but the table, as float32."""

    places: Array  # [KINDS * LEVELS, WIDTH]
    gates: Array  # [layer, WIDTH, 2 * WIDTH]: gates of both directions, then offers
    gate_biases: Array
    mixes: Array  # [layer, 2 * WIDTH, WIDTH]
    mix_biases: Array
    head: Array  # [WIDTH, head_width]: padded labels, then padded [to, from] moves
    head_bias: Array


class Activations(NamedTuple):
    states: Array  # [layer, sentence, (x, memory)]; the last layer has only x
    gates: Array  # [layer, sentence, (sigmoid(gate), offer)]
    mixes: Array  # [layer, sentence, WIDTH], before the relu


def head_width(labels: int) -> int:
    return -(-(labels + 1) * padded(labels) // COLUMNS) * COLUMNS


def weight_shapes(layers: int, labels: int) -> tuple[tuple[int, ...], ...]:
    return (
        (KINDS * LEVELS, WIDTH),
        (layers, WIDTH, 2 * WIDTH),
        (layers, 2 * WIDTH),
        (layers, 2 * WIDTH, WIDTH),
        (layers, WIDTH),
        (WIDTH, head_width(labels)),
        (head_width(labels),),
    )


def pool(table: Array, bags: Bags, scales: Array) -> Array:
    """Each sentence's summed rows times its scale. The table is int8, or float32 in training."""
    out = np.empty((len(scales), WIDTH), np.float32)
    _pool(table, bags, scales, np.empty(0, np.int32 if table.dtype == np.int8 else np.float32), out)
    return out


def pooling_scales(bags: Bags) -> Array:
    return 1 / np.sqrt(lengths_of(bags.offsets) + 1, dtype=np.float32)


def forward(
    weights: Weights, pooled: Array, places: Array, offsets: Array, *, keep: bool = False
) -> tuple[Array, Activations]:
    """The head's scores, and the activations, which are whole only if kept."""
    count, layers = len(pooled), len(weights.gates)
    rows = (count if keep else min(count, max(longest(offsets), _ROWS_IN_CACHE))) + ROWS
    activations = Activations(
        np.zeros((layers + 1, rows, 2 * WIDTH), np.float32),
        np.empty((layers, rows, 2 * WIDTH), np.float32),
        np.empty((layers, rows, WIDTH), np.float32),
    )
    scores = np.empty((count + ROWS, len(weights.head_bias)), np.float32)
    _forward(weights, pooled, places, offsets, activations, scores)
    return scores[:count], activations


@kernel
def _pool(table: Array, bags: Bags, scales: Array, sum_type: Array, out: Array) -> None:
    end = bags.offsets[len(scales)]
    for i in range(end, end + PADDING):
        bags.rows[i] = 0
    for sentence in range(len(scales)):
        total = simd.fill(sum_type, WIDTH, 0)
        for i in range(bags.offsets[sentence], bags.offsets[sentence + 1]):
            simd.prefetch(table, WIDTH * simd.element(bags.rows, i + _PREFETCH_DISTANCE))
            row = simd.load(table, WIDTH * simd.element(bags.rows, i), WIDTH)
            total += simd.convert(row, sum_type)
        simd.store(out, sentence * WIDTH, simd.convert(total, out) * scales[sentence])


@kernel
def _forward(
    weights: Weights,
    pooled: Array,
    places: Array,
    offsets: Array,
    activations: Activations,
    scores: Array,
) -> None:
    states, stride = activations.states, 2 * WIDTH
    first = 0
    while first < len(offsets) - 1:  # as many abstracts at a time as the activations hold
        last, origin = first + 1, offsets[first]
        while last < len(offsets) - 1 and offsets[last + 1] - origin + ROWS <= states.shape[1]:
            last += 1
        rows = offsets[last] - origin
        for sentence in range(origin, origin + rows):
            x = simd.load(pooled, sentence * WIDTH, WIDTH)
            for kind in range(KINDS):
                x += simd.load(weights.places, places[sentence, kind] * WIDTH, WIDTH)
            simd.store(states, (sentence - origin) * stride, x)
        for layer in range(len(weights.gates)):
            state, gates, mixes = states[layer], activations.gates[layer], activations.mixes[layer]
            multiply(
                state, stride, 1, weights.gates[layer], weights.gate_biases[layer], gates, rows
            )
            for abstract in range(first, last):
                _remember(gates, state, offsets[abstract] - origin, offsets[abstract + 1] - origin)
            multiply(state, stride, 1, weights.mixes[layer], weights.mix_biases[layer], mixes, rows)
            for row in range(rows):
                added = simd.maximum(simd.load(mixes, row * WIDTH, WIDTH), 0.0)
                x = simd.load(state, row * stride, WIDTH) + added
                simd.store(states[layer + 1], row * stride, x)
        state = states[len(weights.gates)]
        multiply(state, stride, 1, weights.head, weights.head_bias, scores[origin:], rows)
        first = last


@inline
def _remember(gates: Array, state: Array, start: int, end: int) -> None:
    """Give each sentence the memory of those before it, and of those after it."""
    for direction in range(2):
        memory = simd.fill(np.float32, HALF, 0)
        for step in range(end - start):
            at = (end - 1 - step if direction else start + step) * 2 * WIDTH + direction * HALF
            simd.store(state, at + WIDTH, memory)
            gate = simd.sigmoid(simd.load(gates, at, HALF))
            simd.store(gates, at, gate)
            memory = simd.fma(gate, simd.load(gates, at + WIDTH, HALF) - memory, memory)
