"""JSON Lines, plain or gzipped."""

from collections.abc import Iterable
from typing import Any, BinaryIO

import orjson

from fastseg import columns
from fastseg.formats.writing import Layout
from fastseg.records import METADATA
from fastseg.results import ResultChunk


def encode(chunk: ResultChunk, layout: Layout) -> bytes:
    table = chunk.table(layout.rows, metadata=METADATA if layout.all_metadata else None)
    return encode_rows(columns.to_dicts(table), layout)


def encode_rows(rows: list[dict[str, Any]], layout: Layout) -> bytes:
    lines = b"".join([orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in rows])
    if layout.format == "jsonl.gz":  # gzip members can be joined, so each thread packs its own
        from isal import igzip

        return igzip.compress(lines, compresslevel=1, mtime=0)
    return lines


def write(file: BinaryIO, pieces: Iterable[bytes], layout: Layout) -> None:
    for piece in pieces:
        file.write(piece)
