"""The right label of each sentence of a corpus: as the corpus gives it, or from the headings."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from fastseg.arrays import Array, offsets_of, owners_of, runs
from fastseg.errors import InputError
from fastseg.labels import BACKGROUND, MAX_LABELS, OBJECTIVE, OTHER
from fastseg.methods.scorer import Examples
from fastseg.records import Gold, RecordBatch
from fastseg.text.analysis import Analysis, Rules, analyse
from fastseg.text.characters import WORD
from fastseg.text.heading_rules import HeadingTables
from fastseg.text.layout import START
from fastseg.text.tokens import NUMBER, NUMBER_KEY

UNLABELLED = "no abstract has labels, or known headings over all of its text"


class Truth(NamedTuple):
    is_labelled: Array  # of each abstract: whether all its sentences have a label
    labels: Array  # of each sentence
    accepted: Array  # as bits


class Answers:
    """Reads the truth for batch after batch. `names` grows as the corpus shows new labels."""

    def __init__(self, labels: tuple[str, ...]) -> None:
        self.names = list(labels)  # first those in which the analysis counts
        self._other = labels.index(OTHER)
        self._codes: dict[Gold, tuple[int, int, bool, bool]] = {}

    def truth(self, records: RecordBatch, analysis: Analysis) -> Truth:
        count = analysis.offsets[-1]
        owners = owners_of(analysis.offsets)
        accepted = analysis.sentences.limits[:count].copy()
        labels = np.bitwise_count((accepted & -accepted) - 1).astype(np.int64)
        is_stated, from_heading = np.zeros(count, bool), np.ones(count, bool)
        if records.gold and records.parts:
            rows = [row for row, gold in enumerate(records.gold) if gold]
            starts = [row << 32 | part[0] for row in rows for part in records.parts[row]]
            codes = np.array([self._code(gold) for row in rows for gold in records.gold[row]])
            if len(starts) != len(codes):
                raise InputError("a record must have one gold label for each of its parts")
            if len(given := np.flatnonzero(np.isin(owners, rows))):
                places = owners[given] << 32 | analysis.sentences.fields[given, START]
                parts = np.searchsorted(starts, places, "right") - 1
                labels[given], accepted[given], is_stated[given], from_heading[given] = codes[
                    parts
                ].T

        is_boilerplate = ~is_stated
        is_boilerplate[analysis.passages.rows] = False
        labels[is_boilerplate], accepted[is_boilerplate] = self._other, 1 << self._other
        self._widen_openings(accepted, owners, from_heading & ~is_stated)
        is_labelled = np.bincount(owners[accepted == 0], minlength=len(records)) == 0
        is_labelled &= np.diff(analysis.passages.offsets) > 0
        return Truth(is_labelled, labels, accepted)

    def _widen_openings(self, accepted: Array, owners: Array, applies: Array) -> None:
        """Where authors used only one of BACKGROUND and OBJECTIVE, it covers both."""
        if BACKGROUND in self.names and OBJECTIVE in self.names:
            bits = [1 << self.names.index(name) for name in (BACKGROUND, OBJECTIVE)]
            has_both = np.isin(owners, np.intersect1d(*(owners[accepted == bit] for bit in bits)))
            accepted[applies & ~has_both & (accepted & sum(bits) != 0)] |= sum(bits)

    def _code(self, gold: Gold) -> tuple[int, int, bool, bool]:
        if gold not in self._codes:
            names = dict.fromkeys((gold.label, *gold.accepted))
            self.names += [name for name in names if name not in self.names]
            if len(self.names) > MAX_LABELS:
                raise InputError(
                    f"a corpus may have {MAX_LABELS} labels, the standard six included"
                )
            bits = sum(1 << self.names.index(name) for name in names)
            self._codes[gold] = (
                self.names.index(gold.label),
                bits,
                bool(gold.accepted),
                gold.from_heading,
            )
        return self._codes[gold]


def gather(
    batches: Iterable[RecordBatch],
    tables: HeadingTables,
    labels: tuple[str, ...],
    *,
    spell: bool,
    keep_unlabelled: bool,
) -> tuple[Examples, Counter[tuple[str, str]], int]:
    """A corpus as tokens; how often each heading has each label; and the unlabelled records.

    Without `spell`, only half of each key is kept.
    """
    answers, rules = Answers(labels), Rules(labels.index(OTHER), 1000, False)
    headings, spellings, skipped = Counter[tuple[str, str]](), {NUMBER_KEY: NUMBER}, 0
    columns: list[list[Array]] = [[] for _ in range(6)]
    for records in batches:
        analysis = analyse(records, tables, rules, places=spell)
        is_labelled, right, accepted = answers.truth(records, analysis)
        offsets, rows, _, token_offsets = analysis.passages
        is_kept = np.diff(offsets) > 0 if keep_unlabelled else is_labelled
        sizes = np.diff(offsets)[is_kept]
        kept = runs(offsets[:-1][is_kept], sizes)
        is_unknown = ~is_labelled[owners_of(analysis.offsets)]
        right[is_unknown] = accepted[is_unknown] = 0
        lengths = np.diff(token_offsets)[kept]
        tokens = runs(token_offsets[kept], lengths)
        keys = analysis.tokens.keys[tokens].astype(np.int64 if spell else np.int32)
        own = sizes, right[rows[kept]], accepted[rows[kept]], lengths, keys
        for column, values in zip(columns, (*own, analysis.tokens.forms[tokens]), strict=True):
            column.append(values)
        skipped += len(records) - int(is_labelled.sum())
        headings.update(labelled_headings(records))
        if spell:
            _note_spellings(records, analysis, spellings)
    if not any(map(np.any, columns[2])):
        raise InputError(UNLABELLED)
    sizes, right, accepted, lengths, keys, forms = (
        np.concatenate(columns.pop(0)) for _ in range(len(columns))
    )
    names, token_offsets = tuple(answers.names), offsets_of(lengths)
    examples = Examples(
        names, offsets_of(sizes), right, accepted, token_offsets, keys, forms, spellings
    )
    return examples, headings, skipped


def labelled_headings(records: RecordBatch) -> Iterable[tuple[str, str]]:
    for row, (parts, golds) in enumerate(
        zip(records.parts or (), records.gold or (), strict=False)
    ):
        if golds and any(end > start for start, end in parts):
            text = records.texts[row]
            for (start, end), gold in zip(parts, golds, strict=True):
                yield text[start:end], gold.label


def _note_spellings(records: RecordBatch, analysis: Analysis, spellings: dict[int, str]) -> None:
    keys, forms, places = analysis.tokens
    token_offsets = analysis.passages.token_offsets
    _, firsts = np.unique(keys[: token_offsets[-1]], return_index=True)
    firsts = firsts[forms[firsts] & WORD != 0]
    owners = np.searchsorted(token_offsets[analysis.passages.offsets], firsts, "right") - 1
    starts, ends = records.texts.offsets[owners] + places[firsts].T
    data = records.texts.data.data
    for key, start, end in zip(keys[firsts].tolist(), starts.tolist(), ends.tolist(), strict=True):
        if key not in spellings:
            spellings[key] = str(data[start:end], "utf-8", "replace").casefold()
