"""What CSV files and spreadsheets share: a header under title rows, and one column of ids."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any

from fastseg.formats.readers import names, values
from fastseg.formats.readers.batching import batches
from fastseg.formats.readers.options import ReadOptions
from fastseg.records import RecordBatch

Row = Sequence[Any]


def header_rank(row: Row, options: ReadOptions) -> tuple[int, int]:
    """The header is the first row with the most known names, and then the most cells."""
    known = names.count_known(row, options.text_column)
    return known, sum(cell != "" for cell in row) if known else min(len(row), 2)


def find_header(rows: Sequence[Row], options: ReadOptions) -> int:
    top = rows[: names.HEADER_ROWS]
    return max(range(len(top)), key=lambda index: header_rank(top[index], options))


def is_blank(row: Row) -> bool:
    return all(isinstance(cell, str) and not cell.strip() for cell in row)


def to_columns(header: Row, rows: Sequence[Row]) -> dict[str, Sequence[Any]]:
    """Blank rows, repeats of the header and columns with neither name nor value are no data."""
    names.check_width(len(header))
    kept = [row for row in rows if row != header and not is_blank(row)]
    filled = [column for column in zip_longest(header, *kept, fillvalue="") if not is_blank(column)]
    titles = names.distinct([values.as_text(column[0]) for column in filled])
    return {title: column[1:] for title, column in zip(titles, filled, strict=True)}


def table_batches(
    source_name: str, columns: Mapping[str, Sequence[Any]], options: ReadOptions
) -> Iterator[RecordBatch]:
    titles = list(columns)
    cells = columns[names.text_column(titles, options.text_column)]
    texts = [values.as_text(cell).strip() for cell in cells]
    if options.id_column is None:
        candidates = (columns[title] for title in names.id_candidates(titles))
        ids = values.first_usable_ids(candidates, len(texts))
    else:
        title = names.requested(titles, options.id_column)
        ids = values.required_ids(title, columns[title])
    metadata = values.metadata_of(columns, values.metadata_columns(titles))
    return batches(source_name, texts, ids, columns, metadata)
