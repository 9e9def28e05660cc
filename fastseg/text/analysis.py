"""The text front end over a batch: from UTF-8 to the sentences and tokens that a model scores."""

from itertools import chain
from typing import NamedTuple

import numpy as np

from fastseg import simd
from fastseg.arrays import Array, frozen, longest, offsets_of
from fastseg.jit import inline, kernel
from fastseg.records import RecordBatch
from fastseg.text.boilerplate import is_boilerplate
from fastseg.text.characters import ORIGIN, SPACE, Text, classify, folded_key, skip, text_buffers
from fastseg.text.heading_rules import HeadingTables
from fastseg.text.keys import look_up, word_table
from fastseg.text.layout import (
    COLUMNS,
    EMPTY,
    END_BYTE,
    HEADING_END_BYTE,
    HEADING_START_BYTE,
    LABEL,
    OK,
    START_BYTE,
    TOO_LONG,
)
from fastseg.text.sentences import Sentences, split
from fastseg.text.tokens import Tokens, tokenise

MAX_CHARACTERS = 100_000
_SPARE_TOKENS = 16  # that `tokenise` may write past the last
UNDECIDED = -1  # the label of a sentence that is left to the model
_PLACEHOLDERS = word_table(
    dict.fromkeys(["noabstractavailable", "noabstract", "abstractnotavailable"], 1)
)
NO_PARTS = frozen(np.zeros((0, 2)), np.int64)


class Rules(NamedTuple):
    """What a model tells the front end."""

    other: int  # the place of OTHER among its labels
    max_sentences: int
    obey_headings: bool


class Passages(NamedTuple):
    """The sentences left to a model. Abstract i has `offsets[i]:offsets[i + 1]`, perhaps none."""

    offsets: Array
    rows: Array  # of each among all sentences
    limits: Array  # the labels that each may take, as bits; 0 for any
    token_offsets: Array


class Analysis(NamedTuple):
    status: Array
    is_headed: Array
    offsets: Array  # of each abstract's sentences
    sentences: Sentences
    passages: Passages
    tokens: Tokens


class _Marks(NamedTuple):
    offsets: Array
    parts: Array
    presplit: Array


def analyse(
    records: RecordBatch, tables: HeadingTables, rules: Rules, *, places: bool = False
) -> Analysis:
    """Split and tokenise. A sentence's label is set where headings or boilerplate decide it."""
    texts, count = records.texts, len(records)
    marks = _marks_of(records)
    most = min(longest(texts.offsets), 4 * MAX_CHARACTERS)
    size = min(int(texts.offsets[-1] - texts.offsets[0]), count * most)
    text, most_rows = text_buffers(most), rules.max_sentences + 1
    # Fresh memory is slow to touch, so the first try has room only for ordinary prose.
    for bytes_a_sentence, bytes_a_token in (32, 3), (1, 1):
        rows = min(size // bytes_a_sentence + len(marks.parts), count * most_rows) + most_rows
        out = _blank(count, rows, size // bytes_a_token + most + _SPARE_TOKENS, places)
        if _analyse(texts.data, texts.offsets, marks, tables, rules, text, out):
            break
    offsets, rows_of, limits, token_offsets = out.passages
    left = offsets[-1]
    passages = Passages(offsets, rows_of[:left], limits[:left], token_offsets[: left + 1])
    return out._replace(passages=passages)


def _blank(count: int, rows: int, tokens: int, places: bool) -> Analysis:
    by_abstract, by_row = np.zeros((2, count + 1), np.int64), np.empty((4, rows + 1), np.int64)
    return Analysis(
        np.empty(count, np.uint8),
        np.zeros(count, bool),
        by_abstract[0],
        Sentences(np.empty((rows, COLUMNS), np.int32), by_row[0]),
        Passages(by_abstract[1], by_row[1], by_row[2], by_row[3]),
        Tokens(
            np.empty(tokens, np.int64),
            np.empty(tokens, np.uint8),
            np.empty((tokens if places else 0, 2), np.int32),
        ),
    )


def _marks_of(records: RecordBatch) -> _Marks:
    count, parts = len(records), records.parts
    presplit = np.array(records.presplit, bool) if records.presplit else np.zeros(count, bool)
    if not parts:
        return _Marks(np.zeros(count + 1, np.int64), NO_PARTS, presplit)
    flat = np.fromiter(chain.from_iterable(chain.from_iterable(parts)), np.int64)
    offsets = offsets_of(list(map(len, parts)))
    return _Marks(offsets, frozen(flat.reshape(offsets[-1], 2), np.int64), presplit)


@kernel
def _analyse(
    data: Array,
    offsets: Array,
    marks: _Marks,
    tables: HeadingTables,
    rules: Rules,
    text: Text,
    out: Analysis,
) -> bool:
    """False if `out` has too little room."""
    out.passages.token_offsets[0] = 0
    for i in range(len(offsets) - 1):
        size, first = offsets[i + 1] - offsets[i], out.offsets[i]
        out.offsets[i + 1], out.passages.offsets[i + 1] = first, out.passages.offsets[i]
        out.status[i] = TOO_LONG
        if size > 4 * MAX_CHARACTERS or classify(data, offsets[i], size, text) > MAX_CHARACTERS:
            continue
        parts, room = marks.parts[marks.offsets[i] : marks.offsets[i + 1]], rules.max_sentences + 1
        tokens = out.passages.token_offsets[out.passages.offsets[i]] + size + _SPARE_TOKENS
        if first + room > len(out.sentences.fields) or tokens > len(out.tokens.keys):
            return False
        presplit = marks.presplit[i] and len(parts) > 0
        last = split(text, size, parts, presplit, tables, out.sentences, first, first + room)
        if last == first + room:
            continue
        out.status[i] = EMPTY
        if last > first and not _says_nothing(text, size):
            out.status[i], out.offsets[i + 1] = OK, last
            _choose_passages(text, rules, out, i)
    return True


@inline
def _says_nothing(text: Text, size: int) -> bool:
    start, end = ORIGIN, ORIGIN + size
    if skip(text.classes, SPACE, start, end) == end:
        return True
    return size < 40 and look_up(_PLACEHOLDERS, folded_key(text, start, end)) != 0


@inline
def _choose_passages(text: Text, rules: Rules, out: Analysis, abstract: int) -> None:
    """Set boilerplate aside, and leave the rest to the model unless headings decide all of it."""
    fields, passages = out.sentences.fields, out.passages
    first = count = passages.offsets[abstract]
    is_decided = True
    for row in range(out.offsets[abstract], out.offsets[abstract + 1]):
        limit = out.sentences.limits[row] if rules.obey_headings else 0
        start, end = ORIGIN + fields[row, START_BYTE], ORIGIN + fields[row, END_BYTE]
        if fields[row, HEADING_END_BYTE] > fields[row, START_BYTE]:
            end = start  # a given sentence that is only a heading: a model must not see it
        token = passages.token_offsets[count]
        token_end = tokenise(text, start, end, out.tokens, token)
        out.is_headed[abstract] |= rules.obey_headings and fields[row, HEADING_END_BYTE] > 0
        is_headed_other = limit == 1 << rules.other
        is_aside = is_headed_other or is_boilerplate(out.tokens, token, token_end)
        if not rules.obey_headings or (is_aside and not is_headed_other):
            fields[row, HEADING_START_BYTE] = fields[row, HEADING_END_BYTE] = 0
        if is_aside:
            fields[row, LABEL] = rules.other
            continue
        fields[row, LABEL] = UNDECIDED
        passages.rows[count], passages.limits[count] = row, limit
        passages.token_offsets[count + 1] = token_end
        is_decided &= simd.popcount(np.uint64(limit)) == 1
        count += 1
    if not is_decided:
        passages.offsets[abstract + 1] = count
        return
    for passage in range(first, count):
        label = simd.trailing_zeros(np.uint64(passages.limits[passage]))
        fields[passages.rows[passage], LABEL] = label
