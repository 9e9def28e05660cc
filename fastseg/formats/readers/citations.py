"""The columns that every format of bibliographic records shares."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from fastseg.formats.readers.batching import batches
from fastseg.formats.readers.values import metadata_columns, metadata_of
from fastseg.records import RecordBatch


def citation_batches(
    source_name: str, ids: Sequence[str], fields: Mapping[str, Sequence[Any]]
) -> Iterator[RecordBatch]:
    """`fields` has `abstract`, and any of `authors`, `journal` and the kinds of metadata."""
    metadata = metadata_of(fields, metadata_columns(list(fields)))
    known = {**fields, **metadata, "id": ids}
    absent = [None] * len(ids)
    order = ("id", "title", "authors", "year", "journal", "abstract")
    columns = {name: known.get(name, absent) for name in order}
    return batches(source_name, fields["abstract"], ids, columns, metadata)
