"""Excel workbooks: every visible sheet that has an abstract column, as one table."""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from typing import Any

from python_calamine import CalamineWorkbook, SheetVisibleEnum

from fastseg.errors import InputError
from fastseg.formats.readers import names, table
from fastseg.formats.readers.options import ReadOptions
from fastseg.formats.readers.text import read_whole
from fastseg.formats.source import Source
from fastseg.records import RecordBatch

MAX_INFLATED_BYTES = 512 << 20
MAX_CELLS = 20_000_000
_FILLED_CELL = re.compile(rb""" r=["']([A-Za-z]+)(\d+)["'][^>]*+(?<!/)>""")
_Columns = dict[str, Sequence[Any]]


def read(source: Source, options: ReadOptions) -> Iterator[RecordBatch]:
    sheets = [_columns(rows, options) for rows in _sheets(read_whole(source.stream)) if rows]
    if not sheets:
        raise InputError("the workbook is empty")
    wanted = names.text_names(options.text_column)
    with_text = [sheet for sheet in sheets if names.matching(sheet, wanted)] or sheets[:1]
    return table.table_batches(source.name, _stacked(with_text, options), options)


def _sheets(data: bytes) -> list[list[list[Any]]]:
    try:
        _check_archive(zipfile.ZipFile(io.BytesIO(data)))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        return [
            book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in visible
        ]
    except (InputError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except (
        BaseException
    ) as error:  # damage surfaces as many types, and Rust's panic is no Exception
        cause = " ".join(str(error).split())
        raise InputError(f"the xlsx or zip file is damaged or cut off ({cause})") from None


def _check_archive(archive: zipfile.ZipFile) -> None:
    members = archive.namelist()
    if "word/document.xml" in members:
        raise InputError("it is a Word document (docx); save it as plain text")
    if "content.xml" in members or "xl/workbook.bin" in members:
        raise InputError("it is an OpenDocument or binary Excel file; save it as .xlsx or CSV")
    if "xl/workbook.xml" not in members:
        raise InputError("it is a zip archive; unpack it first")
    if sum(member.file_size for member in archive.infolist()) > MAX_INFLATED_BYTES:
        raise InputError(f"the workbook inflates past the limit of {MAX_INFLATED_BYTES >> 20} MB")
    for member in archive.infolist():
        # A member that is larger than it claims fails its checksum here.
        with archive.open(member) as file:
            _check_extent(file.read(member.file_size + 1))


def _check_extent(xml: bytes) -> None:
    """Calamine allocates the rectangle around a sheet's cells, and aborts if it cannot."""
    columns, last_row = set(), 0
    for cell in _FILLED_CELL.finditer(xml):
        columns.add(cell[1])
        last_row = max(last_row, int(cell[2]))
    if max(map(_column_number, columns), default=0) * last_row > MAX_CELLS:
        raise InputError(f"a sheet spans more than the limit of {MAX_CELLS:,} cells")


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[:-9:-1]))


def _columns(rows: list[list[Any]], options: ReadOptions) -> _Columns:
    index = table.find_header(rows, options)
    columns = table.to_columns(rows[index], rows[index + 1 :])
    return {name: list(map(_as_shown, cells)) for name, cells in columns.items()}


def _as_shown(cell: Any) -> Any:
    return int(cell) if type(cell) is float and cell.is_integer() and abs(cell) < 2**53 else cell


def _stacked(sheets: list[_Columns], options: ReadOptions) -> _Columns:
    text_columns = [names.text_column(list(sheet), options.text_column) for sheet in sheets]
    # Sheets may spell the abstract column differently.
    renamed = [
        {text_columns[0] if name == own else name: cells for name, cells in sheet.items()}
        for sheet, own in zip(sheets, text_columns, strict=True)
    ]
    united: dict[str, list[Any]] = {name: [] for sheet in renamed for name in sheet}
    for sheet in renamed:
        for name, cells in united.items():
            cells += sheet.get(name, [""] * len(sheet[text_columns[0]]))
    return dict(united)
