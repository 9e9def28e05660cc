"""Tests on the start of a file that tell formats apart. They import nothing heavy."""

import csv
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePath
from typing import Self

from fastseg.formats.readers import names
from fastseg.formats.readers.options import ReadOptions
from fastseg.formats.readers.text import WIDE_MARKS, unix_lines
from fastseg.formats.source import HEAD_BYTES, Source

SEPARATORS = ",\t;|"
SEPARATOR_LINE = re.compile(r'\s*"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_CONTROL_CODES = re.compile(rb"[\x00-\x08\x0e-\x1a]")
_JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*(?:[{\[\]]|null|"(?:[^"\\]|\\.)*"\s*[,\]]))')


@dataclass(frozen=True)
class Sample:
    head: bytes
    # The head with its ASCII right in any encoding, which is all that a signature needs.
    text: str
    suffix: str
    options: ReadOptions

    @classmethod
    def of(cls, source: Source, options: ReadOptions) -> Self:
        narrow = source.head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff")
        suffix = PurePath(source.name.lower().removesuffix(".gz")).suffix
        return cls(source.head, unix_lines(narrow.decode("latin-1")), suffix, options)

    @property
    def is_empty(self) -> bool:
        return len(self.head) < HEAD_BYTES and not self.text.strip() and not is_binary(self)


def magic(start: bytes) -> Callable[[Sample], object]:
    return lambda sample: sample.head.startswith(start)


def first_line(pattern: str) -> Callable[[Sample], object]:
    return lambda sample: re.match(pattern, sample.text.lstrip())


def near_top(pattern: str) -> Callable[[Sample], object]:
    """A line that starts so, under at most a database's short preamble."""
    return first_line(rf"(?:.{{0,300}}\n){{0,30}}?{pattern}")


def is_binary(sample: Sample) -> bool:
    if sample.head.startswith(WIDE_MARKS):
        return False
    # Fixed-width exports leave a stray NUL in what is otherwise text.
    controls = len(_CONTROL_CODES.findall(sample.head))
    return controls > 2 + len(sample.head) // 50 or sample.head.startswith(b"%PDF")


def is_json(sample: Sample) -> bool:
    if sample.suffix in (".json", ".jsonl", ".ndjson") and sample.text.lstrip()[:1] in '{["':
        return True
    return bool(_JSON_START.match(sample.text))


def is_abstract_text(sample: Sample) -> bool:
    text = sample.text.lstrip()
    citation = re.match(r"\d+\. |.{1,200}\. (?:1[89]|20)\d\d[ ;:.]", text)
    identifier = re.search(r"\nPMID: \d+ *(?:\[.*)?(?:\n|$)", text)
    # A consortium's authors can fill the whole head.
    return bool(citation and (identifier or "\n\nAuthor information:" in text))


def is_table(sample: Sample) -> bool:
    named_as_table = sample.suffix in (".csv", ".tsv", ".tab")
    if SEPARATOR_LINE.match(sample.text) or (named_as_table and not sample.options.lines):
        return True
    wanted = sample.options.text_column
    for separator in SEPARATORS:
        rows = top_rows(sample.text, separator)
        if any(_is_plainly_header(row, wanted) for row in rows):
            return True
        if not sample.options.lines and _is_grid([row for row in rows if row][:10], separator):
            return True
    return False


def top_rows(text: str, separator: str) -> list[list[str]]:
    """The lines where a header may stand, each split alone, since a title may open a quote."""
    lines = islice(text[:HEAD_BYTES].lstrip("\n").split("\n"), names.HEADER_ROWS)
    return [next(csv.reader([line], delimiter=separator)) for line in lines]


def _is_plainly_header(row: list[str], wanted: str | None) -> bool:
    # Prose can hold "title, abstract, and keywords", but it puts a space after its commas.
    known = names.count_known(row, wanted)
    if any(cell.startswith(" ") for cell in row):
        return known == len(row) > 1
    if known == 1 and sum(map(bool, row)) > 1:
        return bool(names.matching(row, names.text_names(wanted)))
    return known > 1 or row == [wanted]


def _is_grid(rows: list[list[str]], separator: str) -> bool:
    """Rows of one width are a table even under unknown names, and must not pass as prose."""
    if len(rows) < 2 or len(rows[0]) < 2 or len(set(map(len, rows))) > 1:
        return False
    if separator == "\t":
        return any(row[0] for row in rows)  # not merely indented
    return all(cell[:1].strip() for cell in rows[0][1:]) and len(rows[0][0]) < 40
