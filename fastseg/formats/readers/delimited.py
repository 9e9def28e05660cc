"""CSV and TSV, with any usual separator."""

import csv
import importlib.util
import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any

from fastseg.errors import InputError
from fastseg.formats.readers import table
from fastseg.formats.readers.options import ReadOptions
from fastseg.formats.readers.sniffing import SEPARATOR_LINE, SEPARATORS, top_rows
from fastseg.formats.readers.text import MAX_RECORD_BYTES, read_text, too_long
from fastseg.formats.source import Source
from fastseg.records import RecordBatch


def read(source: Source, options: ReadOptions) -> Iterator[RecordBatch]:
    text = read_text(source.stream)
    separator, header_line = _layout(text, options)
    try:
        header, *rows = _rows(text, header_line, separator, quoted=True)
    except InputError as error:
        if separator != "\t":
            raise
        # Web of Science and many scripts quote nothing, so a cell may open with a quotation mark.
        header, *rows = _rows(text, header_line, separator, quoted=False)
        if any(len(row) < len(header) and not table.is_blank(row) for row in rows):
            raise error from None
    return table.table_batches(source.name, table.to_columns(header, rows), options)


def _layout(text: str, options: ReadOptions) -> tuple[str, int]:
    """The separator, and how many lines stand above the header."""
    declared = SEPARATOR_LINE.match(text)
    separators = declared[1] if declared and declared[1] not in '" ' else SEPARATORS
    layouts = []
    for separator in separators:
        rows = top_rows(text, separator)
        if declared:
            rows[0] = []
        index = table.find_header(rows, options)
        layouts.append((table.header_rank(rows[index], options), separator, index, rows[index]))
    _, separator, index, header = max(layouts, key=lambda layout: layout[0])
    blank_lines = len(text) - len(text.lstrip("\n"))
    # With one column, a comma can only be part of the text.
    return separator if len(header) > 1 else "\t", blank_lines + index


def _rows(text: str, skipped: int, separator: str, *, quoted: bool) -> list[list[str]]:
    lines = (match[0] for match in islice(re.finditer(r".*\n|.+", text), skipped, None))
    reader = _private_csv().reader(
        lines,
        delimiter=separator,
        quotechar='"',
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    line = skipped + 1
    try:
        rows: list[list[str]] = [next(reader, [])]
        width = len(rows[0])
        line = skipped + reader.line_num + 1
        for row in reader:
            if len(row) > width and not table.is_blank(row[width:]):
                raise InputError(
                    f"line {line} has {len(row)} cells, but the header has {width}; "
                    f"text that holds {separator!r} must be in quotation marks"
                )
            if row:
                rows.append(row[:width])
            line = skipped + reader.line_num + 1
    except _private_csv().Error as error:
        if "limit" in str(error):
            raise too_long(f"a cell in line {line}") from None
        if "end of data" in str(error):
            raise InputError(f"it is cut off, or a quote in line {line} is never closed") from None
        raise InputError(f"line {line} has a stray quotation mark in a quoted cell") from None
    if len(rows[-1]) < width and not text.endswith("\n") and not table.is_blank(rows[-1]):
        raise InputError(f"it is cut off in line {line - 1}")
    return rows


@cache
def _private_csv() -> Any:
    """A second instance of csv's C module, whose limit on cell size is not the host program's.

    Arrow's reader has no such limit, but refuses the ragged rows of real exports.
    """
    spec: Any = importlib.util.find_spec("_csv")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(MAX_RECORD_BYTES)
    return module
