"""A column of strings as two flat arrays, in the layout of Arrow's `large_string`."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate, pairwise, repeat
from typing import Any, Self

import numpy as np

from fastseg.arrays import Array, frozen, lengths_of, offsets_of
from fastseg.errors import InputError


@dataclass(frozen=True, slots=True, eq=False)
class Strings:
    """String i is the UTF-8 in `data[offsets[i]:offsets[i + 1]]`. Both arrays are read-only."""

    data: Array  # uint8
    offsets: Array  # int64; the first need not be 0

    @classmethod
    def from_list(cls, texts: Iterable[str]) -> Self:
        pieces: list[Any] = list(texts)
        if all(map(str.isascii, pieces)):
            data = "".join(pieces).encode()
        else:  # lone surrogates pass, so that offsets hold for every str
            pieces = list(map(str.encode, pieces, repeat("utf-8"), repeat("surrogatepass")))
            data = b"".join(pieces)
        offsets = np.fromiter(accumulate(map(len, pieces), initial=0), np.int64, len(pieces) + 1)
        return cls(np.frombuffer(data, np.uint8), frozen(offsets, np.int64))

    @classmethod
    def from_arrow(cls, array: Any) -> Self:
        """Share the bytes of one Arrow string array. A null becomes the empty string."""
        import pyarrow as pa

        array = array.cast(pa.large_string())
        if array.null_count:
            array = array.fill_null("")
        if not len(array):
            return cls.from_list([])
        _, offsets, data = array.buffers()
        bounds = np.frombuffer(offsets, np.int64, len(array) + 1, 8 * array.offset)
        content = np.frombuffer(data or b"", np.uint8)
        if bounds[0] < 0 or bounds[-1] > len(content) or (lengths_of(bounds) < 0).any():
            raise InputError("the Arrow column has damaged offsets")
        return cls(frozen(content, np.uint8), frozen(bounds, np.int64))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> str:
        start, end = self.offsets[index : index + 2].tolist()
        return str(self.data.data[start:end], "utf-8", "surrogatepass")

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self.data, self.offsets)

    def slice(self, start: int, stop: int) -> Self:
        return type(self)(self.data, self.offsets[start : stop + 1])

    def cut(self, starts: Array, ends: Array) -> Self:
        """A new column of the byte ranges `data[starts[i]:ends[i]]`."""
        ranges = map(slice, starts.tolist(), ends.tolist())
        data = np.frombuffer(b"".join(map(self.data.data.__getitem__, ranges)), np.uint8)
        return type(self)(data, frozen(offsets_of(ends - starts), np.int64))

    def to_list(self) -> list[str]:
        view, bounds = self.data.data, pairwise(self.offsets.tolist())
        return [str(view[start:end], "utf-8", "surrogatepass") for start, end in bounds]

    def to_arrow(self, validity: Any = None) -> Any:
        import pyarrow as pa

        data = _without_surrogates(self.data[self.offsets[0] : self.offsets[-1]])
        buffers = [validity, pa.py_buffer(self.offsets - self.offsets[0]), pa.py_buffer(data)]
        return pa.Array.from_buffers(pa.large_string(), len(self), buffers)


def _restore(data: Array, offsets: Array) -> Strings:
    return Strings(frozen(data, np.uint8), frozen(offsets, np.int64))


def _without_surrogates(data: Array) -> Array:
    """Arrow forbids surrogates. U+FFFD has their length, so no offset moves."""
    leads = np.nonzero(data[:-2] == 0xED)[0]
    leads = leads[data[leads + 1] >= 0xA0]
    if len(leads):
        data = data.copy()
        data[leads[:, None] + np.arange(3)] = tuple("\ufffd".encode())
    return data
