"""Putting a method's labels and the front end's own together as sentences and sections."""

import numpy as np

from fastseg import simd
from fastseg.arrays import Array
from fastseg.jit import inline, kernel
from fastseg.methods.scorer import Labelling
from fastseg.records import RecordBatch
from fastseg.results import ResultChunk, Spans
from fastseg.text.analysis import UNDECIDED, Analysis, Passages
from fastseg.text.layout import (
    COLUMNS,
    DELETED,
    END,
    END_BYTE,
    FIRST_SENTENCE,
    HEADING_END_BYTE,
    LABEL,
    TOO_SHORT,
)


def assemble(
    records: RecordBatch,
    model: str,
    labels: tuple[str, ...],
    analysis: Analysis,
    labelling: Labelling,
) -> ResultChunk:
    count, rows, status = len(records), analysis.offsets[-1], analysis.status
    if records.deleted:
        status[np.array(records.deleted, bool)] = DELETED
    sentences, sections = (
        Spans(np.zeros(count + 1, np.int64), np.empty((rows, COLUMNS), np.int32), np.empty(rows))
        for _ in range(2)
    )
    found = analysis.offsets, analysis.sentences.fields
    _assemble(status, *found, analysis.passages, labelling, sentences, sections)
    return ResultChunk(records, model, labels, status, _filled(sections), _filled(sentences))


def _filled(spans: Spans) -> Spans:
    count = spans.offsets[-1]
    return Spans(spans.offsets, spans.fields[:count], spans.confidence[:count])


@kernel
def _assemble(
    status: Array,
    offsets: Array,
    fields: Array,
    passages: Passages,
    labelling: Labelling,
    sentences: Spans,
    sections: Spans,
) -> None:
    for abstract in range(len(status)):
        passage, row = passages.offsets[abstract], sentences.offsets[abstract]
        if passage < passages.offsets[abstract + 1] and labelling.labels[passage] < 0:
            status[abstract] = status[abstract] or TOO_SHORT
        for found in range(offsets[abstract], 0 if status[abstract] else offsets[abstract + 1]):
            simd.store(sentences.fields, row * COLUMNS, simd.load(fields, found * COLUMNS, COLUMNS))
            sentences.fields[row, FIRST_SENTENCE] = found - offsets[abstract]
            sentences.confidence[row] = 1.0
            if fields[found, LABEL] == UNDECIDED:
                label = sentences.fields[row, LABEL] = labelling.labels[passage]
                sentences.confidence[row] = labelling.posteriors[passage, label]
                passage += 1
            row += 1
        sentences.offsets[abstract + 1] = row
        _group(sentences, sections, abstract)


@inline
def _group(sentences: Spans, sections: Spans, abstract: int) -> None:
    """A section ends where the label or the heading changes."""
    fields, section = sentences.fields, sections.offsets[abstract]
    first, end = sentences.offsets[abstract], sentences.offsets[abstract + 1]
    while first < end:
        last, total = first, sentences.confidence[first]
        while (
            last + 1 < end
            and fields[last + 1, LABEL] == fields[first, LABEL]
            and fields[last + 1, HEADING_END_BYTE] == fields[first, HEADING_END_BYTE]
        ):
            last += 1
            total += sentences.confidence[last]
        simd.store(sections.fields, section * COLUMNS, simd.load(fields, first * COLUMNS, COLUMNS))
        sections.fields[section, END] = fields[last, END]
        sections.fields[section, END_BYTE] = fields[last, END_BYTE]
        sections.confidence[section] = total / (last + 1 - first)
        first, section = last + 1, section + 1
    sections.offsets[abstract + 1] = section
