"""The output formats, by name and by suffix.

A writer is a module with two functions. `encode(chunk, layout)` makes a piece that can be pickled,
and may run on any thread or worker. `write(file, pieces, layout)` puts the pieces out in order.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple, Protocol

from fastseg.choices import Rows
from fastseg.errors import UsageError

if TYPE_CHECKING:
    from fastseg.results import ResultChunk


@dataclass(frozen=True)
class Layout:
    format: str
    rows: Rows = "abstracts"
    all_metadata: bool = False  # also what the input lacks, so that files have one schema
    name_sources: bool = False  # whether a spreadsheet says which input each row is from


class Writer(Protocol):
    def encode(self, chunk: "ResultChunk", layout: Layout) -> Any: ...

    def write(self, file: BinaryIO, pieces: Iterable[Any], layout: Layout) -> None: ...


class Format(NamedTuple):
    module: str
    suffixes: tuple[str, ...]
    shows_authors: bool = False
    is_binary: bool = False


FORMATS = {
    "jsonl": Format("json_lines", (".jsonl", ".ndjson")),
    "jsonl.gz": Format("json_lines", (".jsonl.gz", ".ndjson.gz"), is_binary=True),
    "parquet": Format("parquet", (".parquet", ".pq"), is_binary=True),
    "csv": Format("delimited", (".csv",), shows_authors=True),
    "tsv": Format("delimited", (".tsv",), shows_authors=True),
    "xlsx": Format("xlsx", (".xlsx",), shows_authors=True, is_binary=True),
    "html": Format("page", (".html", ".htm")),
    "terminal": Format("terminal", (".ansi",)),
}


def writer_for(format_name: str) -> Writer:
    module: Any = import_module(f"fastseg.formats.writers.{FORMATS[format_name].module}")
    return module


def format_of(path: Path) -> str:
    for name, row in FORMATS.items():
        if path.name.lower().endswith(row.suffixes):
            return name
    raise UsageError(
        f"{path}: its suffix names no format; use --to with one of {', '.join(FORMATS)}, "
        "or end a folder's name with /"
    )
