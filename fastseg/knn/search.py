"""The exact search kernel: the K rows of highest dot**2 / norm**2, earlier rows first in a tie.

For each query: sum the dot products with every row in the narrowest integers that hold them; take
a lower bound on the K-th score from the maxima of disjoint groups of rows; look singly at only the
rows that reach it; and rank those exactly.
"""

from typing import NamedTuple

import numpy as np

from fastseg import simd
from fastseg.arrays import Array, aligned_zeros
from fastseg.jit import inline, kernel
from fastseg.knn.layout import BLOCK, TILE, Layout, SparseRows
from fastseg.simd import Vector


class Neighbours(NamedTuple):
    rows: Array  # int64 [query, k], best first; -1 in unused places
    cosines: Array  # float64 [query, k]; 0 in unused places


class _Work(NamedTuple):
    maxima: Array  # float32, of each group of rows
    bitmaps: Array  # [bitmap of this query, (its start, its weight)]
    strips: Array
    places: Array  # of the rows that reach the bound
    candidates: Array  # int64 [(row, score's bits) + the same after ranking, candidate]


def search(
    layout: Layout, queries: SparseRows, out: Neighbours, *, every_width: bool = False
) -> None:
    """Fill `out`. `every_width` compiles for sums wider than these queries need."""
    (count, k), size = out.rows.shape, len(layout.squared_norms)
    peaks = len(layout.inverse_norms) * BLOCK
    work = _Work(
        aligned_zeros((min(peaks, BLOCK * -(-5 * k // BLOCK)),), np.float32),
        np.empty((len(layout.bitmaps) + 1, 2), np.int64),
        np.empty(size // BLOCK, np.int32),
        np.empty(size + BLOCK, np.int32),
        aligned_zeros((4, 2 * min(k, size) // 8 * 8 + 2 * BLOCK), np.int64),
    )
    waiting = np.arange(count)
    for dtype in (np.uint8, np.uint16, np.uint32):  # each leaves the queries that overflow it
        if not len(waiting) and not every_width:
            break
        dots = aligned_zeros((size + peaks,), dtype)  # and after them each strip's peaks
        limit = int(np.iinfo(dtype).max)
        is_done = np.empty(len(waiting), bool)
        _search(layout, queries, waiting, is_done, dots, limit, work, out)
        waiting = waiting[~is_done]


@kernel
def _search(
    layout: Layout,
    queries: SparseRows,
    wanted: Array,
    is_done: Array,
    dots: Array,
    limit: int,
    work: _Work,
    out: Neighbours,
) -> None:
    k = out.rows.shape[1]
    for position in range(len(wanted)):
        query = wanted[position]
        first, last = queries.offsets[query], queries.offsets[query + 1]
        squared_norm = most = found = 0
        for entry in range(first, last):
            squared_norm += queries.weights[entry] * queries.weights[entry]
            most += queries.weights[entry] * layout.heaviest[queries.columns[entry]]
        fits = most <= limit or squared_norm * layout.squared_norms[-1] <= float(limit) * limit
        is_done[position] = fits
        if fits and most:
            _sum_dots(layout, queries, first, last, dots, work.bitmaps)
            bound = _lower_bound(layout, dots, work.maxima, k)
            reached = _reach(layout, dots, bound, limit, work)
            found = _select(layout, dots, work.places, reached, work.candidates, k)
        scores = work.candidates[1].view(np.float64)
        for rank in range(found):
            out.rows[query, rank] = work.candidates[0, rank]
            out.cosines[query, rank] = np.sqrt(scores[rank] / squared_norm)
        for rank in range(found, k):
            out.rows[query, rank], out.cosines[query, rank] = -1, 0.0


@inline
def _add_where(sums: Vector, bitmaps: Array, index: int, weight: Vector) -> Vector:
    rows = simd.from_bits(simd.element(bitmaps, index), BLOCK)
    return simd.where(rows, sums + weight, sums)


@inline
def _sum_dots(
    layout: Layout, queries: SparseRows, first: int, last: int, dots: Array, chosen: Array
) -> None:
    blocks, count = layout.bitmaps.shape[1], 0
    for entry in range(first, last):
        column = queries.columns[entry]
        for bitmap in range(layout.bitmap_offsets[column], layout.bitmap_offsets[column + 1]):
            chosen[count, 0] = bitmap * blocks
            chosen[count, 1] = layout.bitmap_weights[bitmap] * queries.weights[entry]
            count += 1
    for block in range(0, blocks, TILE):
        a = b = c = d = simd.fill(dots, BLOCK, 0)
        for bitmap in range(count):
            index, weight = chosen[bitmap, 0] + block, simd.fill(dots, BLOCK, chosen[bitmap, 1])
            a = _add_where(a, layout.bitmaps, index, weight)
            b = _add_where(b, layout.bitmaps, index + 1, weight)
            c = _add_where(c, layout.bitmaps, index + 2, weight)
            d = _add_where(d, layout.bitmaps, index + 3, weight)
        simd.store(dots, block * BLOCK, a)
        simd.store(dots, (block + 1) * BLOCK, b)
        simd.store(dots, (block + 2) * BLOCK, c)
        simd.store(dots, (block + 3) * BLOCK, d)
    offsets, places, weights = layout.postings
    for entry in range(first, last):
        column, factor = queries.columns[entry], queries.weights[entry]
        for posting in range(np.uint64(offsets[column]), np.uint64(offsets[column + 1])):
            dots[np.uint32(places[posting])] += factor * weights[posting]


@inline
def _lower_bound(layout: Layout, dots: Array, maxima: Array, k: int) -> float:
    """A value of dot / norm that k rows reach, or 0. A group is one lane of every n-th strip."""
    groups, strips = len(maxima) // BLOCK, len(layout.inverse_norms)
    width = len(layout.least_norms) // strips
    top = simd.fill(np.float32, BLOCK, 0)
    for group in range(groups):
        best = simd.fill(np.float32, BLOCK, 0)
        for strip in range(group, strips, groups):
            peaks = simd.load(dots, strip * width * BLOCK, BLOCK)
            for block in range(1, width):
                peaks = simd.maximum(peaks, simd.load(dots, (strip * width + block) * BLOCK, BLOCK))
            simd.store(dots, (strips * width + strip) * BLOCK, peaks)
            scores = simd.convert(simd.convert(peaks, np.int32), np.float32)
            best = simd.maximum(best, scores * simd.element(layout.inverse_norms, strip))
        simd.store(maxima, group * BLOCK, best)
        top = simd.maximum(top, best)
    bound, step = np.float32(0), simd.largest(top)
    for _ in range(9):
        step *= np.float32(0.5)
        reaching = 0
        for index in range(0, len(maxima), BLOCK):
            reaching += simd.popcount(simd.to_bits(simd.load(maxima, index, BLOCK) >= bound + step))
        bound += step * np.float32(reaching >= k)
    return bound  # type: ignore[return-value]


@inline
def _reach(layout: Layout, dots: Array, bound: float, limit: int, work: _Work) -> int:
    """List the places whose dot product could reach the bound, looking first at strips' peaks."""
    strips, open_strips, count = len(layout.inverse_norms), 0, 0
    width = len(layout.least_norms) // strips
    for strip in range(strips):
        under = min(np.int64(bound * simd.element(layout.least_norms, strip * width)), limit)
        work.strips[np.uint64(open_strips)] = strip
        open_strips += (
            simd.to_bits(simd.load(dots, (strips * width + strip) * BLOCK, BLOCK) > under) != 0
        )
    for position in range(open_strips):
        for offset in range(width):
            block = work.strips[position] * width + offset
            under = min(np.int64(bound * simd.element(layout.least_norms, block)), limit)
            hits = simd.to_bits(simd.load(dots, block * BLOCK, BLOCK) > under)
            count = simd.list_bits(hits, block * BLOCK, work.places, count, 2)
    return count


@inline
def _select(
    layout: Layout, dots: Array, places: Array, reached: int, candidates: Array, k: int
) -> int:
    """Leave the best rows and their scores in order in `candidates`, and return how many."""
    count, room = 0, candidates.shape[1] - 8
    least, least_row = np.int64(0), np.int64(0)
    for position in range(reached):
        place = np.uint32(places[position])
        dot = np.float64(dots[place])
        # The bits of positive floats compare as the floats do.
        score = np.float64(dot * dot / layout.squared_norms[place]).view(np.int64)
        row = layout.rows[place]
        candidates[0, np.uint64(count)], candidates[1, np.uint64(count)] = row, score
        count += score + (row < least_row) > least
        if count == room or position == reached - 1:
            count = _rank(candidates, count, k)
            least_row, least = candidates[0, count - 1], candidates[1, count - 1]
    return count


@inline
def _rank(candidates: Array, count: int, k: int) -> int:
    """Sort by counting the candidates that beat each one, which needs no branch, and keep k."""
    width = candidates.shape[1]
    simd.store(candidates, width + count, simd.fill(np.int64, 8, 0))
    for own in range(count):
        row, score = candidates[0, own], candidates[1, own]
        beaten_by = simd.fill(np.int64, 8, 0)
        tying, winning = beaten_by + (score - 1), beaten_by + score
        for other in range(0, count, 8):
            needed = simd.where(simd.load(candidates, other, 8) < row, tying, winning)
            beats = simd.load(candidates, width + other, 8) > needed
            beaten_by = simd.where(beats, beaten_by + 1, beaten_by)
        rank = np.uint64(simd.total(beaten_by))
        candidates[2, rank], candidates[3, rank] = row, score
    for index in range(0, min(count, k), 8):
        simd.store(candidates, index, simd.load(candidates, 2 * width + index, 8))
        simd.store(candidates, width + index, simd.load(candidates, 3 * width + index, 8))
    return min(count, k)
