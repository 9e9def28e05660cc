"""Columns of any length, cut into batches."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any

from fastseg.records import RecordBatch
from fastseg.strings import Strings

BATCH_RECORDS = 2000
BATCH_BYTES = 1 << 20  # a larger batch falls out of the cache between stages


def spans(offsets: Sequence[int]) -> Iterator[slice]:
    """The rows of each batch, given where each text starts and the last one ends."""
    start, count = 0, len(offsets) - 1
    while start < count:
        fitting = bisect_right(offsets, offsets[start] + BATCH_BYTES) - 1
        stop = min(max(fitting, start + 1), start + BATCH_RECORDS)
        yield slice(start, stop)
        start = stop


def batches(
    source_name: str,
    texts: Sequence[str],
    ids: Sequence[str],
    columns: Mapping[str, Sequence[Any]],
    metadata: Mapping[str, Sequence[Any]] | None = None,
    **per_record: Sequence[Any],
) -> Iterator[RecordBatch]:
    """`per_record` holds further fields of `RecordBatch`."""
    for rows in spans(list(accumulate(map(len, texts), initial=0))):
        yield RecordBatch(
            texts=Strings.from_list(texts[rows]),
            ids=ids[rows],
            sources=[source_name] * (rows.stop - rows.start),
            metadata=_sliced(metadata or {}, rows),
            columns=_sliced(columns, rows),
            **_sliced(per_record, rows),
        )


def _sliced(columns: Mapping[str, Sequence[Any]], rows: slice) -> dict[str, Any]:
    return {name: values[rows] for name, values in columns.items()}
