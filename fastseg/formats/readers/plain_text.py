"""Plain text: abstracts between blank lines, or one a line. It is streamed."""

import re
from collections.abc import Iterator

from fastseg.errors import InputError
from fastseg.formats.readers.batching import BATCH_BYTES, batches
from fastseg.formats.readers.options import ReadOptions
from fastseg.formats.readers.text import (
    MAX_RECORD_BYTES,
    WIDE_MARKS,
    read_text,
    to_text,
    too_long,
    unwrap,
)
from fastseg.formats.readers.unsupported import refuse_known_text
from fastseg.formats.readers.values import row_numbers
from fastseg.formats.source import Source
from fastseg.records import RecordBatch

_HEADING = re.compile(r"[A-Z][\w ,/&()-]{1,50}:|[A-Z][a-z]+(?: and \w+)?\. ")
_WIDEST_WRAP = 250
# Where a file has blank lines, this many paragraphs in a row may still be one abstract.
_MOST_PARAGRAPHS = 6


def read(source: Source, options: ReadOptions) -> Iterator[RecordBatch]:
    count = 0
    for text in _stretches(source, options.lines):
        if not count:
            refuse_known_text(text)
        pieces = re.split("\n" if options.lines else r"\n[^\S\n]*\n", text)
        blocks = list(filter(None, map(str.strip, pieces)))
        _refuse_one_a_line(blocks, 1 if count + len(blocks) == 1 else _MOST_PARAGRAPHS)
        if max(map(len, pieces)) > MAX_RECORD_BYTES:
            raise too_long("a record")
        texts, ids = list(map(unwrap, blocks)), row_numbers(count, len(blocks))
        yield from batches(source.name, texts, ids, {"id": ids, "abstract": texts})
        count += len(blocks)


def _stretches(source: Source, by_line: bool) -> Iterator[str]:
    """The text in pieces that end between two abstracts."""
    if source.head.startswith(WIDE_MARKS):
        yield read_text(source.stream)
        return
    while data := source.stream.read(BATCH_BYTES):
        lines, size = [data], 0
        while line := source.stream.readline(MAX_RECORD_BYTES + 1):
            lines.append(line)
            size += len(line)
            if size > MAX_RECORD_BYTES:
                _refuse_one_a_line([data.decode("latin-1")] * (not by_line), 1)
                raise too_long("a line" if len(line) > MAX_RECORD_BYTES else "a record")
            if by_line or (len(lines) > 2 and line.isspace()):
                break
        yield to_text(b"".join(lines))


def _refuse_one_a_line(blocks: list[str], most_lines: int) -> None:
    if any(block.count("\n") >= most_lines and _is_one_a_line(block) for block in blocks):
        raise InputError(
            "it seems to hold one abstract a line; if so use --lines, "
            "and if not join each abstract's paragraphs into one"
        )


def _is_one_a_line(block: str) -> bool:
    lines = [line.strip() for line in block.split("\n", 100)[:100]]
    whole = sum(len(line) > _WIDEST_WRAP or _could_be_abstract(line) for line in lines)
    if whole < max(2, 0.6 * len(lines)):
        return False
    # The sections of one abstract open with headings that differ.
    headings = [found[0] for found in map(_HEADING.match, lines) if found]
    return len(set(headings)) < max(len(headings), len(lines) / 2, 2)


def _could_be_abstract(line: str) -> bool:
    return line.endswith((".", "?", "!")) and not line[0].islower() and ". " in line
