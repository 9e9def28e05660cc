"""JSON Lines, streamed, and JSON documents, read whole."""

import io
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

import orjson

from fastseg.errors import InputError
from fastseg.formats.readers import names
from fastseg.formats.readers.batching import BATCH_BYTES, BATCH_RECORDS
from fastseg.formats.readers.json_records import JsonRecords
from fastseg.formats.readers.options import ReadOptions
from fastseg.formats.readers.text import MAX_RECORD_BYTES, WIDE_MARKS, decode, read_whole, too_long
from fastseg.formats.source import Source
from fastseg.records import RecordBatch

# In a document, a first line that holds a whole value is also the last line.
_LINES = re.compile(
    rb'(?:\xef\xbb\xbf)?\s*(?:\{[^\r\n]*\}[ \t]*[\r\n]\s*\S|[{"][^\r\n]*[\r\n]+[{])'
)
_SURROGATE = re.compile("[\ud800-\udfff]")
_LONG_OR_DECIMAL_ID = re.compile(rb'id"\s*:\s*-?(?:\d{19}|\d+\.\d*[1-9]|\d+[eE])', re.IGNORECASE)


def read(source: Source, options: ReadOptions) -> Iterator[RecordBatch]:
    stream = source.stream
    if source.head.startswith(WIDE_MARKS):
        stream = io.BytesIO(decode(read_whole(stream)).encode())
    records = JsonRecords(source.name, options)
    block = _next_block(stream)
    if _LINES.match(block):
        return _read_lines(block, stream, records)
    data = read_whole(stream, start=block)
    exact = _LONG_OR_DECIMAL_ID.search(data)
    rows = _rows_of(_parse_exactly(data, 1) if exact else _parse(data, 1), options)
    return records.batches(rows, "record", range(1, len(rows) + 1))


def _next_block(stream: BinaryIO) -> bytes:
    return stream.read(BATCH_BYTES) + stream.readline(MAX_RECORD_BYTES + 1)


def _read_lines(block: bytes, stream: BinaryIO, records: JsonRecords) -> Iterator[RecordBatch]:
    first = 1
    while block:
        lines = block.splitlines() if b"\r" in block else io.BytesIO(block).readlines()
        if len(lines[-1]) > MAX_RECORD_BYTES:
            raise too_long(f"line {first + len(lines) - 1}")
        shares = -(-len(lines) // BATCH_RECORDS)
        size = -(-len(lines) // shares)
        for start in range(0, len(lines), size):
            yield from _parse_lines(lines[start : start + size], first + start, records)
        first += len(lines)
        block = _next_block(stream)


def _parse_lines(lines: list[bytes], first: int, records: JsonRecords) -> Iterator[RecordBatch]:
    numbers: Sequence[int] = range(first, first + len(lines))
    try:
        rows = list(map(orjson.loads, lines))
    except orjson.JSONDecodeError:
        numbers = [number for number in numbers if lines[number - first].strip()]
        rows = [_parse(lines[number - first].rstrip(), number) for number in numbers]
    for index in records.rows_with_inexact_ids(rows):
        rows[index] = _parse_exactly(lines[numbers[index] - first], numbers[index])
    return records.batches(rows, "line", numbers)


def _parse(data: bytes, line: int) -> Any:
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        return _parse_exactly(data, line)


def _parse_exactly(data: bytes, line: int) -> Any:
    """The slow way. It keeps every digit, and takes the NaN and surrogates that Python writes."""
    try:
        value = json.loads(
            decode(data),
            strict=False,
            parse_constant=lambda _: None,
            parse_float=lambda digits: digits.removesuffix(".0"),
            parse_int=lambda digits: int(digits) if len(digits) < 19 else digits,
        )
        return json.loads(_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)))
    except json.JSONDecodeError as error:
        place = f"line {line + error.lineno - 1}, column {error.colno}"
        cause = error.msg.removesuffix(" at").removesuffix(" starting").lower()
        raise InputError(f"the JSON is malformed or cut off at {place}: {cause}") from None
    except RecursionError:
        raise InputError(f"the JSON from line {line} is nested past Python's limit") from None


def _rows_of(document: Any, options: ReadOptions) -> list[Any]:
    """The records of a list, of one object, of an API's wrapper, or of pandas' layouts."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    match document:
        case {"columns": [*header], "data": [*rows]} if all(type(row) is list for row in rows):
            return [dict(zip(map(str, header), row, strict=False)) for row in rows]
    wanted = names.text_names(options.text_column)
    kinds = set(map(type, document.values()))
    if names.matching(document, wanted):
        columns = [dict(enumerate(c)) if type(c) is list else c for c in document.values()]
        if kinds in ({dict}, {list}):
            keys = dict.fromkeys(key for column in columns for key in column)
            return [dict(zip(document, (c.get(k) for c in columns), strict=True)) for k in keys]
        return [document]
    if "sections" in document or "sentences" in document:
        return [document]
    if wrapped := _wrapped_records(document, wanted, depth=2):
        return wrapped
    if kinds == {dict}:  # records under their ids
        return [{**row, "id": row.get("id", key)} for key, row in document.items()]
    return [document]


def _wrapped_records(value: Any, wanted: Sequence[str], depth: int) -> list[Any]:
    if isinstance(value, list):
        keys = {key for row in value if isinstance(row, dict) for key in row}
        return value if names.matching(keys, [*wanted, "sections", "sentences"]) else []
    if isinstance(value, dict) and depth:
        return [
            row for inner in value.values() for row in _wrapped_records(inner, wanted, depth - 1)
        ]
    return []
