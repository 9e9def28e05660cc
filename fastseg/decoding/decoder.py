"""Viterbi and posteriors over every way to cut and label each sequence of a batch.

A path's score is start + end + the sentence, move and span scores that it meets. One sweep from
the right finds, for each gap and label, the fewest zero factors that the rest of the sequence can
have, and the best and the summed score of those rests:

    enter[i, m] = (+) over j > i of  span[i, j, m] + sentences and stays in i..j + leave[j, m]
    leave[j, q] = (+) over p of      move[j, q, p] + enter[j, p]

Each (+) leaves behind every choice's regret and probability, so the sweep from the left needs no
further exp or log. Without spans j is always i + 1, and staying is a move like any other.
"""

from typing import NamedTuple

import numpy as np

from fastseg import simd
from fastseg.arrays import Array, longest
from fastseg.decoding.lattice import LANES, Lattice
from fastseg.jit import inline, kernel
from fastseg.simd import Vector

TIE = 1e-9
NO_PATH = -1
_ZEROS, _BEST, _SUM = range(3)  # the planes of a table of partial paths
_REGRET, _CHANCE = _BEST, _SUM  # what `_combine` turns them into


class Paths(NamedTuple):
    labels: Array  # int32, of each item; NO_PATH throughout a sequence that has none
    posteriors: Array  # [item, label]
    scores: Array  # of each sequence's best path, without its zero factors
    zeros: Array  # int64: how many of those it has
    move_posteriors: Array  # [item, to, from]; has no rows unless asked for


class _Work(NamedTuple):
    enter: Array  # [gap, plane, label]
    leave: Array
    stays: Array
    moves: Array  # [gap * labels + to, plane, from]
    spans: Array  # [span, plane, label]


def decode(lattice: Lattice, *, move_posteriors: bool = False) -> Paths:
    """The best path of each sequence, and the posterior of each label on each item."""
    offsets, (items, width), labels = lattice.offsets, lattice.sentence.shape, lattice.move.shape[1]
    count = len(offsets) - 1
    gaps = longest(offsets) + 1
    spans = gaps * (gaps - 1) // 2 if len(lattice.span) else 0
    work = _Work(*(np.zeros((rows, 3, width)) for rows in (gaps, gaps, gaps, gaps * labels, spans)))
    paths = Paths(
        np.empty(items, np.int32),
        np.zeros((items, width)),
        np.empty(count),
        np.empty(count, np.int64),
        np.zeros((items if move_posteriors else 0, labels, width)),
    )
    _decode(lattice, work, paths)
    return paths


@kernel
def _decode(lattice: Lattice, work: _Work, paths: Paths) -> None:
    first_span = 0
    for sequence in range(len(lattice.offsets) - 1):
        first = lattice.offsets[sequence]
        size = lattice.offsets[sequence + 1] - first
        best = -np.inf
        if size:
            _sweep_back(lattice, work, first, size, first_span)
            best = work.leave[0, _BEST, 0]
        paths.scores[sequence] = best
        paths.zeros[sequence] = work.leave[0, _ZEROS, 0] if best > -np.inf else 0
        if best > -np.inf:
            _trace(lattice, work, first, size, paths.labels)
            _sweep_forward(lattice, work, first, size, paths)
        else:
            for item in range(first, first + size):
                paths.labels[item] = NO_PATH
        first_span += size * (size + 1) // 2


@inline
def _spans_before(start: int, size: int) -> int:
    return start * size - start * (start - 1) // 2


@inline
def _get(table: Array, row: int, plane: int, lane: int) -> Vector:
    return simd.load(table, (row * 3 + plane) * table.shape[2] + lane, LANES)


@inline
def _put(table: Array, row: int, plane: int, lane: int, values: Vector) -> None:
    simd.store(table, (row * 3 + plane) * table.shape[2] + lane, values)


@inline
def _put_all(table: Array, row: int, lane: int, zeros: Vector, best: Vector, sums: Vector) -> None:
    _put(table, row, _ZEROS, lane, simd.where(best > -np.inf, zeros, np.inf))
    _put(table, row, _BEST, lane, best)
    _put(table, row, _SUM, lane, sums)


@inline
def _zeros_at(zeros: Array, index: int) -> Vector:
    if len(zeros):
        return simd.convert(simd.load(zeros, index, LANES), np.float64)
    return simd.fill(np.float64, LANES, 0)


@inline
def _sweep_back(lattice: Lattice, work: _Work, first: int, size: int, first_span: int) -> None:
    labels, width = lattice.move.shape[1:]
    nothing = simd.fill(np.float64, LANES, 0)
    for lane in range(0, width, LANES):
        end = simd.load(lattice.end, lane, LANES)
        _put_all(work.leave, size, lane, nothing, end, end)
    for gap in range(size - 1, -1, -1):
        for lane in range(0, width, LANES):
            if len(lattice.span):
                _enter_spans(lattice, work, first, size, first_span, gap, lane)
            else:
                own = simd.load(lattice.sentence, (first + gap) * width + lane, LANES)
                zeros = _get(work.leave, gap + 1, _ZEROS, lane)
                best = own + _get(work.leave, gap + 1, _BEST, lane)
                sums = own + _get(work.leave, gap + 1, _SUM, lane)
                _put_all(work.enter, gap, lane, zeros, best, sums)
        moves = (first + gap) * labels if len(lattice.move) > 1 else 0
        for lane in range(0, width, LANES):
            for to in range(labels):
                if gap:
                    score = simd.load(lattice.move, (moves + to) * width + lane, LANES)
                    zeros = _zeros_at(lattice.move_zeros, (moves + to) * width + lane)
                    if len(lattice.span) and lane <= to < lane + LANES:  # spans pay for staying
                        same = simd.from_bits(1 << to - lane, LANES)
                        work.stays[gap, _BEST, to] = simd.total(simd.where(same, score, 0.0))
                        work.stays[gap, _ZEROS, to] = simd.total(simd.where(same, zeros, 0.0))
                        score = simd.where(same, -np.inf, score)
                else:  # the start is a move from nowhere
                    score, zeros = nothing + lattice.start[to], nothing
                zeros += work.enter[gap, _ZEROS, to]
                best, sums = score + work.enter[gap, _BEST, to], score + work.enter[gap, _SUM, to]
                _put_all(work.moves, gap * labels + to, lane, zeros, best, sums)
            _combine(work.moves, gap * labels, labels, lane, work.leave, gap)


@inline
def _enter_spans(
    lattice: Lattice, work: _Work, first: int, size: int, first_span: int, gap: int, lane: int
) -> None:
    width = lattice.move.shape[2]
    row = _spans_before(gap, size)
    inside = inside_zeros = simd.fill(np.float64, LANES, 0)
    for end in range(gap + 1, size + 1):
        inside += simd.load(lattice.sentence, (first + end - 1) * width + lane, LANES)
        index = (first_span + row + end - gap - 1) * width + lane
        score = inside + simd.load(lattice.span, index, LANES)
        zeros = inside_zeros + _zeros_at(lattice.span_zeros, index)
        zeros += _get(work.leave, end, _ZEROS, lane)
        best = score + _get(work.leave, end, _BEST, lane)
        sums = score + _get(work.leave, end, _SUM, lane)
        _put_all(work.spans, row + end - gap - 1, lane, zeros, best, sums)
        if end < size:
            inside += _get(work.stays, end, _BEST, lane)
            inside_zeros += _get(work.stays, end, _ZEROS, lane)
    _combine(work.spans, row, size - gap, lane, work.enter, gap)


@inline
def _combine(choices: Array, first: int, count: int, lane: int, out: Array, out_row: int) -> None:
    """Add up rows of choices into a row of `out`, and leave each one's regret and chance."""
    fewest = simd.fill(np.float64, LANES, np.inf)
    for row in range(first, first + count):
        fewest = simd.minimum(fewest, _get(choices, row, _ZEROS, lane))
    best = peak = simd.fill(np.float64, LANES, -np.inf)
    for row in range(first, first + count):
        competes = _get(choices, row, _ZEROS, lane) == fewest
        best = simd.where(competes, simd.maximum(best, _get(choices, row, _BEST, lane)), best)
        peak = simd.where(competes, simd.maximum(peak, _get(choices, row, _SUM, lane)), peak)
    total = simd.fill(np.float64, LANES, 0)
    for row in range(first, first + count):
        competes = _get(choices, row, _ZEROS, lane) == fewest
        regret = simd.where(competes, best - _get(choices, row, _BEST, lane), np.inf)
        weight = simd.where(competes, simd.exp(_get(choices, row, _SUM, lane) - peak), 0.0)
        _put(choices, row, _REGRET, lane, regret)
        _put(choices, row, _CHANCE, lane, weight)
        total += weight
    total = simd.maximum(total, 1.0)  # only a lane with no path has less
    _put_all(out, out_row, lane, fewest, best, peak + simd.log(total))
    share = 1.0 / total
    for row in range(first, first + count):
        _put(choices, row, _CHANCE, lane, _get(choices, row, _CHANCE, lane) * share)


@inline
def _trace(lattice: Lattice, work: _Work, first: int, size: int, out: Array) -> None:
    """Follow the best path. Of tied ones, each section takes the lowest label and earliest end."""
    labels = lattice.move.shape[1]
    slack, gap, label = TIE, 0, 0
    while gap < size:
        chosen = label
        for to in range(labels - 1, -1, -1):
            if work.moves[gap * labels + to, _REGRET, label] <= slack and (to != label or not gap):
                chosen = to
        slack -= work.moves[gap * labels + chosen, _REGRET, label]
        label, length = chosen, 1
        if len(lattice.span):
            row = _spans_before(gap, size)
            while gap + length < size and not work.spans[row + length - 1, _REGRET, label] <= slack:
                length += 1
            slack -= work.spans[row + length - 1, _REGRET, label]
        for item in range(first + gap, first + gap + length):
            out[item] = label
        gap += length


@inline
def _sweep_forward(lattice: Lattice, work: _Work, first: int, size: int, paths: Paths) -> None:
    """Send a probability of 1 along the chances. `enter` and `leave` now hold what flows there."""
    labels, width = lattice.move.shape[1:]
    nothing = simd.fill(np.float64, LANES, 0)
    for gap in range(size + 1):
        for lane in range(0, width, LANES):
            _put(work.leave, gap, _CHANCE, lane, nothing)
            _put(work.enter, gap, _CHANCE, lane, nothing)
    work.leave[0, _CHANCE, 0] = 1.0
    for gap in range(size):
        for to in range(labels):
            flows = nothing
            for lane in range(0, width, LANES):
                flow = _get(work.leave, gap, _CHANCE, lane)
                flow *= _get(work.moves, gap * labels + to, _CHANCE, lane)
                flows += flow
                if gap and len(paths.move_posteriors):
                    index = ((first + gap) * labels + to) * width + lane
                    simd.store(paths.move_posteriors, index, flow)
            work.enter[gap, _CHANCE, to] = simd.total(flows)
        for lane in range(0, width, LANES):
            reaching = entered = _get(work.enter, gap, _CHANCE, lane)
            if len(lattice.span):
                reaching = nothing
            for end in range(size if len(lattice.span) else gap + 1, gap, -1):
                flow = entered
                if len(lattice.span):
                    flow *= _get(
                        work.spans, _spans_before(gap, size) + end - gap - 1, _CHANCE, lane
                    )
                    reaching += flow
                _put(work.leave, end, _CHANCE, lane, _get(work.leave, end, _CHANCE, lane) + flow)
                index = (first + end - 1) * width + lane
                posterior = simd.load(paths.posteriors, index, LANES) + reaching
                simd.store(paths.posteriors, index, simd.minimum(posterior, 1.0))
