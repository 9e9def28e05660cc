"""An Excel workbook in which text is always text."""

import io
import math
import tempfile
from collections.abc import Iterable
from typing import Any, BinaryIO

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from fastseg.errors import InputError
from fastseg.formats.writers.sheet import Piece, as_cell, encode, united
from fastseg.formats.writing import Layout

__all__ = ["encode", "write"]

_MAX_ROWS, _MAX_COLUMNS, _MAX_CELL_CHARACTERS = 1_048_576, 16_384, 32_767
_WIDE, _NARROW = 50, 14


def write(file: BinaryIO, pieces: Iterable[Piece], layout: Layout) -> None:
    with united(pieces) as (header, blocks), tempfile.TemporaryDirectory() as folder:
        options = {"constant_memory": True, "use_zip64": True, "tmpdir": folder}
        packed = io.BytesIO()  # the library leaves a broken zip open if the disk fills
        book = xlsxwriter.Workbook(packed, options)
        sheet, bold = book.add_worksheet("abstracts"), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        is_wide = [False] * len(header)
        row = 0
        for column, name in enumerate(header):
            sheet.write_string(row, column, name, bold)
        for block in blocks:
            for values in zip(*block, strict=True):
                row += 1
                _write_row(sheet, row, values, is_wide)
        wrapped = book.add_format({"text_wrap": True, "valign": "top"})
        for column, wide in enumerate(is_wide):
            sheet.set_column(column, column, _WIDE if wide else _NARROW, wrapped)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
    file.write(packed.getbuffer())


def _write_row(sheet: Any, row: int, values: tuple[Any, ...], is_wide: list[bool]) -> None:
    if row >= _MAX_ROWS or len(values) > _MAX_COLUMNS:
        raise InputError(f"a sheet holds {_MAX_ROWS:,} rows and {_MAX_COLUMNS:,} columns: use CSV")
    overflow = []
    for column, value in enumerate(values):
        # Excel keeps 15 digits, so a longer id must be text.
        if type(value) in (int, float) and abs(value) < 1e15 and math.isfinite(value):
            sheet.write_number(row, column, value)
        elif text := as_cell(value):
            size = _MAX_CELL_CHARACTERS
            sheet.write_string(row, column, text[:size])
            overflow += [text[start : start + size] for start in range(size, len(text), size)]
            is_wide[column] |= len(text) > _WIDE
    for column, text in enumerate(overflow, len(values)):  # too long for one cell: after the row
        sheet.write_string(row, column, text)
