"""CSV and TSV that a spreadsheet opens as they are."""

import codecs
import re
from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.csv

from fastseg.formats.writers.sheet import Piece, as_cell, encode, united
from fastseg.formats.writing import Layout
from fastseg.strings import Strings

__all__ = ["encode", "write"]

_FORMULA = re.compile(r"[\t\r]|\s*[=+@-]")
_NEGATIVE_NUMBER = re.compile(r"-\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?")


def write(file: BinaryIO, pieces: Iterable[Piece], layout: Layout) -> None:
    separator = "\t" if layout.format == "tsv" else ","
    options = pa.csv.WriteOptions(include_header=False, delimiter=separator)

    def put(columns: list[Sequence[Any]]) -> None:
        arrays = [Strings.from_list(map(_as_text, values)).to_arrow() for values in columns]
        pa.csv.write_csv(pa.Table.from_arrays(arrays, [""] * len(arrays)), file, options)

    with united(pieces) as (header, blocks):
        file.write(codecs.BOM_UTF8)  # without it, Excel takes the file for Windows-1252
        put([[name] for name in header])
        for block in blocks:
            put(block)


def _as_text(value: Any) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    text = value if type(value) is str else as_cell(value)
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text
