"""Parquet, straight from the result arrays. Every file of one row layout has the same schema."""

from collections.abc import Iterable
from itertools import chain
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from fastseg import columns
from fastseg.formats.writing import Layout
from fastseg.records import METADATA
from fastseg.results import ResultChunk

MODEL_KEY = b"fastseg.model"
_ROW_GROUP_BYTES = 16 << 20
_FEW_VALUES = ("version", "source", "status", "model", "year", "label", "heading")
_NESTED = ("sections.list.element.label", "sections.list.element.heading")


def encode(chunk: ResultChunk, layout: Layout) -> Any:
    table = columns.to_arrow(chunk.table(layout.rows, metadata=METADATA))
    return table.replace_schema_metadata({MODEL_KEY: chunk.model})


def write(file: BinaryIO, pieces: Iterable[Any], layout: Layout) -> None:
    tables = iter(pieces)
    first = next(tables)
    with pq.ParquetWriter(
        file,
        first.schema,
        compression="zstd",
        compression_level=1,
        data_page_size=1 << 17,  # packed while still in cache
        use_dictionary=[*_FEW_VALUES, *_NESTED],
        write_statistics=["id", *_FEW_VALUES],  # those of prose only cost time
    ) as writer:
        waiting, size = [], 0
        for table in chain([first], tables):
            waiting.append(table)
            size += table.get_total_buffer_size()
            if size >= _ROW_GROUP_BYTES:
                writer.write_table(pa.concat_tables(waiting))
                waiting, size = [], 0
        if any(map(len, waiting)):
            writer.write_table(pa.concat_tables(waiting))
