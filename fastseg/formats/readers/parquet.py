"""Parquet, streamed, with no Python string made for an abstract."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from fastseg.errors import InputError
from fastseg.formats.readers import names, values
from fastseg.formats.readers.batching import BATCH_RECORDS, spans
from fastseg.formats.readers.options import ReadOptions
from fastseg.formats.readers.text import read_whole
from fastseg.formats.source import Source
from fastseg.records import RecordBatch
from fastseg.strings import Strings


class _LazyColumn(Sequence[Any]):
    """Python values are made only if someone looks."""

    def __init__(self, array: Any) -> None:
        self._array = array

    @cached_property
    def _values(self) -> list[Any]:
        try:
            return self._array.to_pylist()
        except (pa.ArrowException, ValueError, OverflowError) as error:
            raise _damaged(error) from None

    def __len__(self) -> int:
        return len(self._array)

    def __getitem__(self, index: Any) -> Any:
        return self._values[index]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._values)


def read(source: Source, options: ReadOptions) -> Iterator[RecordBatch]:
    # The index stands at the end of the file.
    stream = source.stream if source.stream.seekable() else pa.py_buffer(read_whole(source.stream))
    try:
        file = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        yield from _batches(file, source.name, options)
    except (InputError, MemoryError):
        raise
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise _damaged(error) from None


def _damaged(error: Exception) -> InputError:
    return InputError(f"the Parquet file is damaged or cut off ({' '.join(str(error).split())})")


def _batches(file: Any, source_name: str, options: ReadOptions) -> Iterator[RecordBatch]:
    titles = names.distinct(file.schema_arrow.names)
    text_column = names.text_column(titles, options.text_column)
    id_column = _id_column(file, titles, options)
    chosen = values.metadata_columns(titles)
    done = 0
    for batch in file.iter_batches(BATCH_RECORDS, use_threads=False):
        batch.validate(full=True)  # kernels trust the offsets and the UTF-8
        texts = _texts(batch.column(titles.index(text_column)), text_column)
        for rows in spans(texts.offsets.tolist()):
            columns = dict(zip(titles, map(_LazyColumn, batch[rows].columns), strict=True))
            count = rows.stop - rows.start
            yield RecordBatch(
                texts=texts.slice(rows.start, rows.stop),
                ids=values.required_ids(id_column, columns[id_column], done)
                if id_column
                else values.row_numbers(done, count),
                sources=[source_name] * count,
                metadata=values.metadata_of(columns, chosen),
                columns=columns,
            )
            done += count


def _texts(array: Any, name: str) -> Strings:
    if pa.types.is_dictionary(array.type):
        array = array.dictionary_decode()
    if array.null_count == len(array):  # pandas makes such a column float
        return Strings.from_list([""] * len(array))
    if not str(array.type).removeprefix("large_").startswith(("string", "binary")):
        raise InputError(f"the column {name!r} holds {array.type}, not text")
    return Strings.from_arrow(array)


def _id_column(file: Any, titles: list[str], options: ReadOptions) -> str | None:
    if options.id_column is not None:
        return names.requested(titles, options.id_column)
    for title in names.id_candidates(titles):
        stored_name = file.schema_arrow.names[titles.index(title)]
        column = file.read([stored_name], use_threads=False).column(0)
        if pa.types.is_nested(column.type) or column.null_count:
            continue
        unique = column.unique()
        if len(unique) == len(column) and not _has_placeholder(unique):
            return title
    return None


def _has_placeholder(ids: Any) -> bool:
    import pyarrow.compute as pc

    trimmed = pc.utf8_trim_whitespace(ids.cast(pa.large_string()))
    return pc.any(pc.is_in(trimmed, pa.array(sorted(values.MISSING_IDS)))).as_py()
