"""Typed columns that become Arrow arrays or Python values, so a row layout is defined once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise, repeat
from typing import Any, Protocol

import numpy as np

from fastseg.arrays import Array, offsets_of
from fastseg.strings import Strings


class Column(Protocol):
    def to_list(self) -> list[Any]: ...

    def to_arrow(self) -> Any: ...


Table = Mapping[str, Column]


def to_dicts(table: Table) -> list[dict[str, Any]]:
    rows = zip(*(column.to_list() for column in table.values()), strict=True)
    return list(map(dict, map(zip, repeat(tuple(table)), rows)))


def to_arrow(table: Table) -> Any:
    import pyarrow as pa

    arrays = [column.to_arrow() for column in table.values()]
    return pa.Table.from_arrays(arrays, names=list(table))


@dataclass(frozen=True)
class Numbers:
    values: Array
    valid: Array | None = None

    def to_list(self) -> list[Any]:
        if self.valid is None or self.valid.all():
            return self.values.tolist()
        return np.where(self.valid, self.values.astype(object), np.array(None)).tolist()

    def to_arrow(self) -> Any:
        import pyarrow as pa

        buffers = [_bitmap(self.valid), pa.py_buffer(np.ascontiguousarray(self.values))]
        kind = pa.from_numpy_dtype(self.values.dtype)
        return pa.Array.from_buffers(kind, len(self.values), buffers)


@dataclass(frozen=True)
class Values:
    """Python values of one type, or None: `str`, `int`, or `list` for lists of strings."""

    values: Sequence[Any]
    kind: type

    def to_list(self) -> list[Any]:
        return list(self.values)

    def to_arrow(self) -> Any:
        import pyarrow as pa

        # `pa.array` would be shorter, but it imports pandas wherever that is installed.
        values, valid = self.values, None
        if None in values:
            valid, blank = np.array([value is not None for value in values], bool), self.kind()
            values = [blank if value is None else value for value in values]
        if self.kind is int:
            return Numbers(np.array(values, np.int32), valid).to_arrow()
        if self.kind is str:
            return Strings.from_list(values).to_arrow(_bitmap(valid))
        items = Strings.from_list(map(str, chain.from_iterable(values))).to_arrow()
        offsets = pa.py_buffer(offsets_of(list(map(len, values))).astype(np.int32))
        buffers = [_bitmap(valid), offsets]
        return pa.Array.from_buffers(pa.list_(items.type), len(values), buffers, children=[items])


@dataclass(frozen=True)
class Picks:
    """Row `rows[i]` of another column, or null where that is -1."""

    column: Column
    rows: Array

    def to_list(self) -> list[Any]:
        return list(map([*self.column.to_list(), None].__getitem__, self.rows.tolist()))

    def to_arrow(self) -> Any:
        return self.column.to_arrow().take(Numbers(self.rows, self.rows >= 0).to_arrow())


@dataclass(frozen=True)
class Excerpts:
    """The byte ranges `starts[i]:ends[i]` of a column of strings; null where `valid` is false."""

    texts: Strings
    starts: Array
    ends: Array
    valid: Array

    def to_list(self) -> list[Any]:
        return self._picks().to_list()

    def to_arrow(self) -> Any:
        return self._picks().to_arrow()

    def _picks(self) -> Picks:
        excerpts = self.texts.cut(self.starts[self.valid], self.ends[self.valid])
        return Picks(excerpts, np.where(self.valid, np.cumsum(self.valid) - 1, -1))


@dataclass(frozen=True)
class Lists:
    """Rows `offsets[i]:offsets[i + 1]` of a table, as one list of structs."""

    offsets: Array
    table: Table

    def to_list(self) -> list[Any]:
        rows = to_dicts(self.table)
        return [rows[start:end] for start, end in pairwise(self.offsets.tolist())]

    def to_arrow(self) -> Any:
        import pyarrow as pa

        fields = [column.to_arrow() for column in self.table.values()]
        structs = pa.StructArray.from_arrays(fields, names=list(self.table))
        return pa.ListArray.from_arrays(Numbers(self.offsets.astype(np.int32)).to_arrow(), structs)


def _bitmap(valid: Array | None) -> Any:
    import pyarrow as pa

    return None if valid is None else pa.py_buffer(np.packbits(valid, bitorder="little"))
