"""Small NumPy helpers for flat and ragged arrays."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Array = NDArray[Any]


def frozen(values: ArrayLike, dtype: DTypeLike) -> Array:
    """Fix dtype, layout and write flag, since a kernel compiles again for each combination."""
    array = np.asarray(values, dtype, order="C")
    view = array.view() if array.flags.aligned else array.copy()
    view.flags.writeable = False
    return view


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.zeros(size + 64, np.uint8)
    skip = -raw.ctypes.data % 64
    return raw[skip : skip + size].view(dtype).reshape(shape)


def offsets_of(lengths: Any) -> Array:
    """Where each of a run of items starts, given their lengths, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:], dtype=np.int64)
    return offsets


def lengths_of(offsets: Array) -> Array:
    return offsets[1:] - offsets[:-1]


def longest(offsets: Array) -> int:
    return int(np.maximum.reduce(lengths_of(offsets), initial=0))


def owners_of(offsets: Array) -> Array:
    """For each item, the row that it belongs to."""
    return np.repeat(np.arange(len(offsets) - 1), lengths_of(offsets))


def runs(starts: Array, lengths: Array) -> Array:
    """The ranges `starts[i]:starts[i] + lengths[i]`, one after another."""
    return np.arange(lengths.sum()) + np.repeat(starts - np.cumsum(lengths) + lengths, lengths)


def bits_to_mask(bits: Array, count: int) -> Array:
    """Sets given as the bits of integers, as rows of booleans."""
    return bits[:, None] >> np.arange(count) & 1 == 1
