"""How the training matrix is stored for the search kernel.

Rows are sorted by norm, so that one integer threshold serves a block of 64. A column is split into
the binary digits of its weights: a digit that many rows have becomes a bitmap, which adds to 64
rows in one instruction, and what is left of each weight goes on a posting list.
"""

from typing import NamedTuple

import numpy as np

from fastseg.arrays import Array, offsets_of

BLOCK = 64
TILE = 4  # blocks that are summed together, in registers
# Bounds are taken over strips of blocks: of a tile in a large index, whose norms rise slowly.
_BLOCKS_FOR_STRIPS = 256
_ROWS_PER_BIT = 96  # a sparser bitmap costs more than its postings would


class SparseRows(NamedTuple):
    """Row i has `weights[offsets[i]:offsets[i + 1]]`, all above 0, in distinct `columns`."""

    offsets: Array  # int64
    columns: Array  # int32
    weights: Array  # int32


class Layout(NamedTuple):
    rows: Array  # the row that the caller knows, at each sorted place
    squared_norms: Array  # float64, at each sorted place
    least_norms: Array  # float32, of each block, rounded down
    inverse_norms: Array  # float32: one over the greatest norm of each strip, rounded down
    heaviest: Array  # the greatest weight of each column
    bitmap_offsets: Array  # each column's bitmaps
    bitmaps: Array  # uint64 [bitmap, block]
    bitmap_weights: Array
    postings: SparseRows  # for each column, sorted places and the rest of their weights


def squared_norms(matrix: SparseRows) -> Array:
    running = offsets_of(matrix.weights.astype(np.int64) ** 2)
    return np.diff(running[matrix.offsets])


def lay_out(matrix: SparseRows, width: int) -> Layout:
    norms = squared_norms(matrix)
    rows = np.argsort(norms, kind="stable")[np.count_nonzero(norms == 0) :]  # never neighbours
    blocks = TILE * max(1, -(-len(rows) // (TILE * BLOCK)))
    place_of = np.zeros(len(norms), np.int32)
    place_of[rows] = np.arange(len(rows))
    places = np.repeat(place_of, np.diff(matrix.offsets))
    order = np.argsort(matrix.columns.astype(np.int64) << 32 | places)
    places, columns, weights = places[order], matrix.columns[order], matrix.weights[order]
    heaviest = np.zeros(width, np.int32)
    np.maximum.at(heaviest, columns, weights)

    digits = range(int(heaviest.max(initial=1)).bit_length())
    counts = np.stack(
        [np.bincount(columns[weights >> d & 1 == 1], minlength=width) for d in digits]
    )
    is_bitmap = blocks * BLOCK < counts.T * _ROWS_PER_BIT
    bitmap_of = np.cumsum(is_bitmap).reshape(is_bitmap.shape) - 1
    bitmaps = np.zeros((np.count_nonzero(is_bitmap), blocks), np.uint64)
    for digit in digits:
        moved = np.flatnonzero((weights >> digit & 1 == 1) & is_bitmap[columns, digit])
        block, lane = np.divmod(places[moved], BLOCK)
        bits = np.uint64(1) << lane.astype(np.uint64)
        np.add.at(bitmaps, (bitmap_of[columns[moved], digit], block), bits)
        weights[moved] -= 1 << digit
    left = weights > 0

    sorted_norms = np.full(blocks * BLOCK, norms.max(initial=1), np.float64)
    sorted_norms[: len(rows)] = norms[rows]
    by_block = np.sqrt(sorted_norms.reshape(blocks, BLOCK))
    strip = TILE if blocks >= _BLOCKS_FOR_STRIPS else 1
    return Layout(
        rows=rows,
        squared_norms=sorted_norms,
        least_norms=(by_block[:, 0] * (1 - 1e-6)).astype(np.float32),
        inverse_norms=((1 - 1e-6) / by_block[strip - 1 :: strip, -1]).astype(np.float32),
        heaviest=heaviest,
        bitmap_offsets=offsets_of(is_bitmap.sum(axis=1)),
        bitmaps=bitmaps,
        bitmap_weights=(1 << np.nonzero(is_bitmap)[1]).astype(np.int32),
        postings=SparseRows(
            offsets_of(np.bincount(columns[left], minlength=width)), places[left], weights[left]
        ),
    )
