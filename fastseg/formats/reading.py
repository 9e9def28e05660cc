"""Any supported file as batches of records. The format is told by content."""

import os
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from fastseg.errors import InputError
from fastseg.formats.readers import sniffing
from fastseg.formats.readers.options import ReadOptions
from fastseg.formats.readers.sniffing import Sample, first_line, magic, near_top
from fastseg.formats.source import STDIN, open_source
from fastseg.records import RecordBatch

__all__ = ["ReadOptions", "input_files", "read_batches", "receipt_path"]


class _Format(NamedTuple):
    recognises: Callable[[Sample], object]
    reader: str  # `module.function` in `readers`, imported on first use
    suffixes: str = ""
    takes_options: bool = False


# The first row that recognises a file reads it.
_FORMATS = (
    # The fifth byte opens a Thrift record. An abstract may open with the receptor PAR1.
    _Format(magic(b"PAR1\x15"), "parquet.read", ".parquet .pq", takes_options=True),
    _Format(magic(b"PK\x03\x04"), "xlsx.read", ".xlsx .xlsm", takes_options=True),
    _Format(sniffing.is_binary, "unsupported.refuse_binary", ".xls"),
    _Format(
        first_line(r"<(?:[?!]|[A-Za-z][\w:.-]*[\s/>])"),
        "pubmed_xml.read",
        ".xml",
        takes_options=True,
    ),
    _Format(sniffing.is_json, "json_files.read", ".json .jsonl .ndjson", takes_options=True),
    _Format(near_top(r"PMID- *\d"), "tagged.read_medline", ".nbib .medline"),
    _Format(near_top(r"VN  ?- Ovid"), "tagged.read_ovid", ".ovd"),
    _Format(near_top(r"TY {1,2}-"), "tagged.read_ris", ".ris"),
    _Format(near_top(r"%0 \w"), "tagged.read_endnote", ".enw"),
    _Format(near_top(r"PT [A-Z] *\n+[A-Z]\w "), "tagged.read_web_of_science", ".ciw"),
    _Format(near_top(r"Record #\d+ of \d+\s+ID: "), "tagged.read_cochrane"),
    _Format(near_top(r"[^\s|]+\|t\|"), "pubtator.read", ".pubtator"),
    _Format(near_top(r"###\S+ *\n+[\w /-]+\t"), "rct.read"),
    _Format(sniffing.is_abstract_text, "abstract_text.read"),
    _Format(sniffing.is_table, "delimited.read", ".csv .tsv .tab", takes_options=True),
    _Format(lambda _: True, "plain_text.read", ".txt", takes_options=True),
)

# What a folder scan takes, alone or before `.gz`. An `.xls` is taken so that it is reported.
SUFFIXES = frozenset(suffix for row in _FORMATS for suffix in row.suffixes.split())


def read_batches(
    path: str | os.PathLike[str],
    options: ReadOptions = ReadOptions(),  # noqa: B008 (frozen)
    on_progress: Callable[[int], None] = lambda bytes_read: None,
) -> Iterator[RecordBatch]:
    """Read a file, or standard input for `-`. Every failure is an `InputError` that names it."""
    with open_source(path) as source:
        sample = Sample.of(source, options)
        if sample.is_empty:
            if sample.suffix in (".jsonl", ".ndjson"):  # a valid file of no records
                return
            raise InputError("the file is empty")
        chosen = next(row for row in _FORMATS if row.recognises(sample))
        module, function = chosen.reader.split(".")
        read = getattr(import_module(f"fastseg.formats.readers.{module}"), function)
        try:
            for batch in read(source, options) if chosen.takes_options else read(source):
                yield batch
                on_progress(source.bytes_read())
        except MemoryError:
            raise InputError("reading it passes the limit of this process's memory") from None


def input_files(path: str | os.PathLike[str]) -> list[Path | str]:
    """The path itself, or the files of known suffixes in and under a folder, but hidden ones."""
    if path == STDIN:
        return [STDIN]
    if not Path(path).is_dir():
        return [Path(path)]
    found: list[Path | str] = []
    for folder, subfolders, names in os.walk(path, onerror=_refuse_folder):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        found += [
            Path(folder, name)
            for name in sorted(names)
            if not name.startswith((".", "~$"))
            and Path(name.lower().removesuffix(".gz")).suffix in SUFFIXES
            and not receipt_path(Path(folder, name)).exists()  # a result, not an abstract
        ]
    if not found:
        raise InputError(f"{path}: the folder has no file of a known format")
    return found


def receipt_path(output: Path) -> Path:
    """Where an output folder notes that it made this file."""
    return output.parent / ".fastseg" / "files" / output.name


def _refuse_folder(error: OSError) -> None:
    raise InputError(f"{error.filename}: {error.strerror}")
