"""Plain text: abstracts between blank lines, or one a line."""

import re
from collections.abc import Iterator

from fastseg.errors import InputError
from fastseg.formats.readers.batching import batches
from fastseg.formats.readers.options import ReadOptions
from fastseg.formats.readers.text import cut_before, read_text, unwrap
from fastseg.formats.readers.unsupported import refuse_known_text
from fastseg.formats.readers.values import row_numbers
from fastseg.formats.source import Source
from fastseg.records import RecordBatch

_HEADING = re.compile(r"[A-Z][\w ,/&()-]{1,50}:|[A-Z][a-z]+(?: and \w+)?\. ")
_WIDEST_WRAP = 250
# Where a file has blank lines, this many paragraphs in a row may still be one abstract.
_MOST_PARAGRAPHS = 6


def read(source: Source, options: ReadOptions) -> Iterator[RecordBatch]:
    text = read_text(source.stream)
    refuse_known_text(text)
    pieces = cut_before("\n" if options.lines else r"\n[^\S\n]*\n", text)
    blocks = list(filter(None, map(str.strip, pieces)))
    most_lines = 1 if len(blocks) == 1 else _MOST_PARAGRAPHS
    if any(block.count("\n") >= most_lines and _is_one_a_line(block) for block in blocks):
        raise InputError(
            "it seems to hold one abstract a line; if so use --lines, "
            "and if not join each abstract's paragraphs into one"
        )
    texts = list(map(unwrap, blocks))
    ids = row_numbers(0, len(texts))
    return batches(source.name, texts, ids, {"id": ids, "abstract": texts})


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
