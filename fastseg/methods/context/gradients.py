"""The loss and the backward pass of the network."""

import numpy as np

from fastseg import simd
from fastseg.arrays import Array
from fastseg.decoding.decoder import decode
from fastseg.decoding.lattice import Lattice
from fastseg.jit import kernel
from fastseg.methods.context.matmul import ROWS, multiply
from fastseg.methods.context.network import HALF, WIDTH, Activations, Weights


def marginals(lattice: Lattice) -> Array:
    """The gradient of each sequence's log total: the posteriors, in the head's layout."""
    paths = decode(lattice, move_posteriors=True)
    moves = paths.move_posteriors.reshape(len(paths.posteriors), -1)
    return np.hstack([paths.posteriors, moves], dtype=np.float32)


def accepted_only(lattice: Lattice, accepted: Array) -> Lattice:
    """The paths that are right. The loss is the log total of all paths less that of these."""
    sentence = lattice.sentence.copy()
    sentence[:, : accepted.shape[1]][~accepted] = -np.inf
    return lattice._replace(sentence=sentence)


def backward(
    weights: Weights,
    activations: Activations,
    places: Array,
    offsets: Array,
    d_scores: Array,
    gradients: Weights,
) -> Array:
    """Fill `gradients`, and return the gradient of the pooled vectors."""
    count, states = len(d_scores), activations.states
    d_head = np.zeros((count + ROWS, len(weights.head_bias)), np.float32)
    d_head[:count, : d_scores.shape[1]] = d_scores
    d_x = _through(states[-1], weights.head, d_head, gradients.head, gradients.head_bias)
    for layer in reversed(range(len(weights.gates))):
        state, gates = states[layer], activations.gates[layer]
        d_mixes = np.zeros_like(d_x)
        np.multiply(d_x[:count], activations.mixes[layer, :count] > 0, out=d_mixes[:count])
        d_weights, d_bias = gradients.mixes[layer], gradients.mix_biases[layer]
        d_state = _through(state, weights.mixes[layer], d_mixes, d_weights, d_bias)
        d_gates = np.zeros_like(d_state)
        _through_memory(gates, state, offsets, d_state, d_gates)
        d_weights, d_bias = gradients.gates[layer], gradients.gate_biases[layer]
        d_x += _through(state, weights.gates[layer], d_gates, d_weights, d_bias)
        d_x += d_state[:, :WIDTH]
    gradients.places[:] = 0
    _add_to_places(places, d_x, gradients.places)
    return d_x[:count]


def _through(inputs: Array, weights: Array, d_out: Array, d_weights: Array, d_bias: Array) -> Array:
    """Go back through `inputs @ weights + bias`. `d_out` ends in spare rows."""
    count, (inner, width) = len(d_out) - ROWS, weights.shape
    nothing = np.zeros(max(inner, width), np.float32)
    multiply(inputs, 1, inputs.shape[1], d_out[:count], nothing, d_weights, inner)
    np.add.reduce(d_out[:count], axis=0, out=d_bias)
    d_inputs = np.zeros((count + ROWS, inner), np.float32)
    multiply(d_out, width, 1, np.ascontiguousarray(weights.T), nothing, d_inputs, count)
    return d_inputs


@kernel
def _through_memory(
    gates: Array, state: Array, offsets: Array, d_state: Array, d_gates: Array
) -> None:
    for abstract in range(len(offsets) - 1):
        start, end = offsets[abstract], offsets[abstract + 1]
        for direction in range(2):
            d_memory = simd.fill(np.float32, HALF, 0)
            for step in range(end - start):
                at = (start + step if direction else end - 1 - step) * 2 * WIDTH + direction * HALF
                gate, memory = simd.load(gates, at, HALF), simd.load(state, at + WIDTH, HALF)
                d_offer = d_memory * gate
                change = simd.load(gates, at + WIDTH, HALF) - memory
                simd.store(d_gates, at, d_offer * change * (1.0 - gate))
                simd.store(d_gates, at + WIDTH, d_offer)
                d_memory += simd.load(d_state, at + WIDTH, HALF) - d_offer


@kernel
def _add_to_places(places: Array, d_x: Array, d_places: Array) -> None:
    for sentence in range(len(places)):
        for kind in range(places.shape[1]):
            at = places[sentence, kind] * WIDTH
            total = simd.load(d_places, at, WIDTH) + simd.load(d_x, sentence * WIDTH, WIDTH)
            simd.store(d_places, at, total)
