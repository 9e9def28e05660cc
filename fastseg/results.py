"""Results as flat arrays, the objects made from them on request, and the three row layouts."""

import operator
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self, get_args, overload

import numpy as np

from fastseg import columns, display
from fastseg.arrays import Array, offsets_of, owners_of
from fastseg.choices import Rows
from fastseg.columns import Column, Excerpts, Lists, Numbers, Picks, Table, Values
from fastseg.errors import UsageError
from fastseg.records import METADATA, RecordBatch
from fastseg.text import layout
from fastseg.text.layout import STATUSES


class Spans(NamedTuple):
    """The sentences or the sections of a batch. Abstract i has rows `offsets[i]:offsets[i+1]`."""

    offsets: Array  # int64
    fields: Array  # int32, a row for each span and the columns of `layout`
    confidence: Array  # float64


@dataclass(frozen=True, slots=True)
class _Span:
    label: str
    start: int
    end: int
    text: str
    confidence: float
    heading: str | None


@dataclass(frozen=True, slots=True)
class Sentence(_Span):
    """One sentence. `confidence` is the posterior probability of its label."""


@dataclass(frozen=True, slots=True)
class Section(_Span):
    """A run of sentences with one label and one heading. `confidence` is their mean."""


class Result:
    """One segmented abstract. `text[s.start:s.end] == s.text` for each section and sentence."""

    def __init__(self, chunk: "ResultChunk", row: int) -> None:
        # Its own few rows are copied, so that a kept result does not keep its batch alive.
        self.id: str = chunk.records.ids[row]
        self.status: str = STATUSES[chunk.status[row]]
        self.text: str = chunk.records.texts[row]
        self._labels = chunk.labels
        self._sections = _rows_of(chunk.sections, row)
        self._sentences = _rows_of(chunk.sentences, row)

    @cached_property
    def sections(self) -> tuple[Section, ...]:
        return self._make(Section, *self._sections)

    @cached_property
    def sentences(self) -> tuple[Sentence, ...]:
        return self._make(Sentence, *self._sentences)

    @property
    def boundaries(self) -> tuple[int, ...]:
        """The first sentence of each section."""
        return tuple(self._sections[0][:, layout.FIRST_SENTENCE].tolist())

    def _make(self, kind: type[_Span], fields: Array, confidence: Array) -> tuple[Any, ...]:
        encoded = self.text.encode("utf-8", "surrogatepass")
        spans = []
        for row, sureness in zip(fields.tolist(), confidence.tolist(), strict=True):
            label, start, end, _, _, heading_start, heading_end, _ = row
            heading = encoded[heading_start:heading_end].decode("utf-8", "surrogatepass") or None
            text = self.text[start:end]
            spans.append(kind(self._labels[label], start, end, text, sureness, heading))
        return tuple(spans)

    def __eq__(self, other: object) -> bool:
        content = operator.attrgetter("status", "text", "sections", "sentences")
        return isinstance(other, Result) and content(self) == content(other)

    def __repr__(self) -> str:
        return display.as_text(self)

    def _repr_html_(self) -> str:
        return display.as_html(self)


def _rows_of(spans: Spans, row: int) -> tuple[Array, Array]:
    start, end = spans.offsets[row : row + 2].tolist()
    return spans.fields[start:end].copy(), spans.confidence[start:end].copy()


@dataclass(frozen=True, eq=False)
class ResultChunk:
    """The results for one batch of records: what writers take."""

    records: RecordBatch
    model: str  # its method and fingerprint
    labels: tuple[str, ...]  # what layout.LABEL counts in
    status: Array  # uint8, a place in STATUSES
    sections: Spans
    sentences: Spans

    @classmethod
    def empty(cls, model: str) -> Self:
        nothing = Spans(np.zeros(1, np.int64), np.zeros((0, layout.COLUMNS), np.int32), np.zeros(0))
        return cls(RecordBatch.from_records([]), model, (), np.zeros(0, np.uint8), nothing, nothing)

    def __len__(self) -> int:
        return len(self.status)

    def __iter__(self) -> Iterator[Result]:
        return (Result(self, row) for row in range(len(self)))

    def table(self, rows: Rows, *, metadata: Collection[str] | None = None) -> Table:
        """One of the three row layouts, with the named metadata (default: what the input has)."""
        if rows not in get_args(Rows):
            raise UsageError(f"rows must be one of {', '.join(get_args(Rows))}, not {rows!r}")
        about = self._about_records(self.records.metadata if metadata is None else metadata)
        if rows == "abstracts":
            owners = owners_of(self.sections.offsets)
            sections = self._about_spans(self.sections, owners)
            del sections["text"]
            nested = Lists(self.sections.offsets, sections)
            return {**about, "text": self.records.texts, "sections": nested}

        spans = self.sections if rows == "sections" else self.sentences
        counts = np.diff(spans.offsets)
        owners = owners_of(spans.offsets)
        index = Numbers((np.arange(len(owners)) - spans.offsets[owners]).astype(np.int32))
        own = {"index": index, **self._about_spans(spans, owners)}
        if not counts.all():  # a record without spans keeps one row, so that it is never lost
            kept = np.maximum(counts, 1)
            picks = np.full(kept.sum(), -1)
            picks[offsets_of(kept)[owners] + index.values] = np.arange(len(owners))
            own = {name: Picks(column, picks) for name, column in own.items()}
            owners = np.repeat(np.arange(len(self)), kept)
        return {**{name: Picks(column, owners) for name, column in about.items()}, **own}

    def _about_records(self, metadata: Any) -> dict[str, Column]:
        records, nothing = self.records, [None] * len(self)
        about: dict[str, Column] = {
            "id": Values(records.ids, str),
            "version": Values(records.versions or nothing, int),
            "source": Values(records.sources or nothing, str),
            "status": Picks(Values(STATUSES, str), self.status.astype(np.int32)),
            "model": Picks(Values([self.model], str), np.zeros(len(self), np.int32)),
        }
        for name, kind in METADATA.items():
            if name in metadata:
                about[name] = Values(records.metadata.get(name, nothing), kind)
        return about

    def _about_spans(self, spans: Spans, owners: Array) -> dict[str, Column]:
        texts, field = self.records.texts, spans.fields.T
        origin = texts.offsets[owners]

        def excerpts(start: int, end: int, valid: Array) -> Excerpts:
            return Excerpts(texts, origin + field[start], origin + field[end], valid)

        headed = field[layout.HEADING_END_BYTE] > field[layout.HEADING_START_BYTE]
        return {
            "label": Picks(Values(self.labels, str), field[layout.LABEL]),
            "text": excerpts(layout.START_BYTE, layout.END_BYTE, np.ones(len(owners), bool)),
            "start": Numbers(field[layout.START]),
            "end": Numbers(field[layout.END]),
            "confidence": Numbers(spans.confidence),
            "heading": excerpts(layout.HEADING_START_BYTE, layout.HEADING_END_BYTE, headed),
        }


class ResultBatch(Sequence[Result]):
    """The results of `segment_many`, in input order. Objects are made only when asked for."""

    def __init__(self, chunks: Sequence[ResultChunk]) -> None:
        self.chunks = chunks  # at least one, which may be empty
        self._starts: list[int] = offsets_of([len(chunk) for chunk in chunks]).tolist()

    def __len__(self) -> int:
        return self._starts[-1]

    @overload
    def __getitem__(self, index: int) -> Result: ...

    @overload
    def __getitem__(self, index: slice) -> list[Result]: ...

    def __getitem__(self, index: int | slice) -> Result | list[Result]:
        position = range(len(self))[index]
        if isinstance(position, range):
            return [self[row] for row in position]
        chunk = bisect_right(self._starts, position) - 1
        return Result(self.chunks[chunk], position - self._starts[chunk])

    def __iter__(self) -> Iterator[Result]:
        for chunk in self.chunks:
            yield from chunk

    def __repr__(self) -> str:
        return f"<ResultBatch of {len(self):,} abstracts>"

    def to_arrow(self, *, rows: Rows = "abstracts") -> Any:
        """A `pyarrow.Table` with a row for each abstract, section or sentence."""
        import pyarrow as pa

        metadata = [name for chunk in self.chunks for name in chunk.records.metadata]
        tables = (chunk.table(rows, metadata=metadata) for chunk in self.chunks)
        return pa.concat_tables([columns.to_arrow(table) for table in tables])
