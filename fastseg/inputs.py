"""Whatever Python users pass as abstracts, cut into batches small enough to stay in cache."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import count, islice
from typing import Any

import numpy as np

from fastseg.errors import InputTypeError
from fastseg.records import Record, RecordBatch, join_sentences
from fastseg.strings import Strings

BATCH_SIZE = 256


def single(text: Any, sentences: Any) -> RecordBatch:
    if sentences is not None:
        if text is not None:
            raise InputTypeError("give either a text or sentences, not both")
        given = list(sentences) if isinstance(sentences, Iterable) else [sentences]
        if isinstance(sentences, str) or not all(isinstance(item, str) for item in given):
            raise InputTypeError("sentences must be a list of str")
        joined, parts = join_sentences(given)
        return RecordBatch(Strings.from_list([joined]), ["0"], parts=[parts], presplit=[True])
    if not isinstance(text, str | Record | bytes) and isinstance(text, Iterable):
        raise InputTypeError(
            f"segment takes one abstract, not a {type(text).__name__}: use segment_many for "
            "several abstracts, or sentences= for one that is already split"
        )
    return _from_items([text], 0)


def in_batches(texts: Any, size: int = BATCH_SIZE) -> Iterator[RecordBatch]:
    """An abstract that is not a `Record` has its position, from 0, as its id."""
    if isinstance(texts, str | bytes | Record):
        raise InputTypeError(
            "expected many abstracts but got one: use segment, or put it in a list"
        )
    is_table = isinstance(texts, Mapping) or len(getattr(texts, "shape", "1")) != 1
    is_arrow = hasattr(texts, "__arrow_c_stream__") or hasattr(texts, "__arrow_c_array__")
    if is_table or not (is_arrow or isinstance(texts, Iterable)):
        raise InputTypeError(
            f"expected a list or one column of abstracts, not {type(texts).__name__}"
        )
    if is_arrow and not isinstance(getattr(texts, "dtype", None), np.dtype):
        return _from_arrow(texts, size)
    items = iter(texts)
    groups = iter(lambda: list(islice(items, size)), [])
    return map(_from_items, groups, count(0, size))


def _from_arrow(column: Any, size: int) -> Iterator[RecordBatch]:
    import pyarrow as pa

    if hasattr(column, "to_arrow") and str(getattr(column, "dtype", "")) != "String":
        column = column.to_arrow()  # Polars 1 streams its categories under the wrong type
    chunked = pa.chunked_array(
        column if hasattr(column, "__arrow_c_stream__") else [pa.array(column)]
    )
    kind = chunked.type.value_type if pa.types.is_dictionary(chunked.type) else chunked.type
    if "string" not in str(kind).partition("<")[0] and chunked.null_count < len(chunked):
        raise InputTypeError(f"expected a column of strings, not of {chunked.type}")
    for first in range(0, len(chunked), size):
        part = chunked.slice(first, size)
        if part.null_count == len(part):
            texts = Strings.from_list([""] * len(part))
        else:
            pieces = [_decoded(piece) for piece in part.chunks]
            texts = Strings.from_arrow(pa.concat_arrays(pieces) if len(pieces) > 1 else pieces[0])
        yield RecordBatch(texts, _positions(first, len(part)))


def _decoded(array: Any) -> Any:
    import pyarrow as pa

    if pa.types.is_dictionary(array.type):
        return array.dictionary.cast(pa.large_string()).take(array.indices)
    return array.cast(pa.large_string())


def _from_items(items: list[Any], first: int) -> RecordBatch:
    if set(map(type, items)) <= {str}:
        return RecordBatch(Strings.from_list(items), _positions(first, len(items)))
    if not any(isinstance(item, Record) for item in items):
        texts = map(_text_of, items, count(first))
        return RecordBatch(Strings.from_list(texts), _positions(first, len(items)))
    return RecordBatch.from_records(list(map(_record_of, items, count(first))))


def _record_of(item: Any, position: int) -> Record:
    if not isinstance(item, Record):
        return Record(str(position), _text_of(item, position))
    return item if type(item.text) is str else replace(item, text=_text_of(item.text, position))


def _text_of(item: Any, position: int) -> str:
    if isinstance(item, str):
        return item
    is_nan = isinstance(item, float | np.floating) and item != item
    pandas = sys.modules.get("pandas")
    if item is None or is_nan or (pandas and (item is pandas.NA or item is pandas.NaT)):
        return ""
    raise InputTypeError(f"abstract {position} is of type {type(item).__name__}, not str")


def _positions(first: int, size: int) -> list[str]:
    return list(map(str, range(first, first + size)))
