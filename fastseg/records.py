"""What readers yield and models take: one abstract, and a batch of them in columns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from fastseg.strings import Strings

# What every row layout carries where the input has it. The lists hold strings.
METADATA = {"title": str, "year": int, "doi": str, "languages": list, "publication_types": list}


class Part(NamedTuple):
    """A stretch of text that its source marks off. It runs to the start of the next part.

    Offsets count code points. `text[start:heading_end]` is its heading, and may be empty.
    """

    start: int
    heading_end: int


class Gold(NamedTuple):
    """The label that a corpus gives to one part, and every label that counts as right."""

    label: str
    accepted: tuple[str, ...] = ()  # empty where the corpus does not say
    from_heading: bool = False


@dataclass(frozen=True, slots=True)
class Record:
    """One abstract, with what its file said about it."""

    id: str
    text: str
    fields: Mapping[str, Any] = field(default_factory=dict)
    version: int | None = field(default=None, kw_only=True)
    source: str | None = field(default=None, kw_only=True)
    deleted: bool = field(default=False, kw_only=True)
    parts: tuple[Part, ...] = field(default=(), kw_only=True, repr=False)
    presplit: bool = field(default=False, kw_only=True, repr=False)  # each part is one sentence
    gold: tuple[Gold, ...] = field(default=(), kw_only=True, repr=False)  # one for each part


def join_parts(parts: Iterable[tuple[str | None, str]]) -> tuple[str, tuple[Part, ...]]:
    """Write (heading, text) pairs as `HEADING: text`, one a line, and say where they stand."""
    lines, marks, start = [], [], 0
    for heading, body in parts:
        line = f"{heading}: {body}" if heading and body else heading or body
        lines.append(line)
        marks.append(Part(start, start + len(heading) if heading and body else start))
        start += len(line) + 1
    return "\n".join(lines), tuple(marks)


def join_sentences(sentences: Sequence[str]) -> tuple[str, tuple[Part, ...]]:
    """Join given sentences by one space, each as a part of its own."""
    marks, start = [], 0
    for sentence in sentences:
        marks.append(Part(start, start))
        start += len(sentence) + 1
    return " ".join(sentences), tuple(marks)


@dataclass(frozen=True, slots=True, eq=False)
class RecordBatch:
    """Records in columns. A column that is None holds `Record`'s default in every row."""

    texts: Strings  # a missing abstract is the empty string
    ids: Sequence[str]
    sources: Sequence[str | None] | None = None
    versions: Sequence[int | None] | None = None
    deleted: Sequence[bool] | None = None
    parts: Sequence[tuple[Part, ...]] | None = None
    presplit: Sequence[bool] | None = None
    gold: Sequence[tuple[Gold, ...]] | None = None
    # Those of METADATA that the input has, None where a row lacks the value.
    metadata: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    # The input's own columns, in its order and under its names, for output to a spreadsheet.
    columns: Mapping[str, Sequence[Any]] = field(default_factory=dict)

    @classmethod
    def from_records(cls, records: Sequence[Record]) -> Self:
        names = dict.fromkeys(name for record in records for name in record.fields)
        columns = {name: [record.fields.get(name) for record in records] for name in names}
        return cls(
            texts=Strings.from_list([record.text for record in records]),
            ids=[str(record.id) for record in records],
            sources=[record.source for record in records],
            versions=[record.version for record in records],
            deleted=[record.deleted for record in records],
            parts=[record.parts for record in records],
            presplit=[record.presplit for record in records],
            gold=[record.gold for record in records],
            metadata={
                name: [value if isinstance(value, kind) else None for value in columns[name]]
                for name, kind in METADATA.items()
                if name in columns
            },
            columns=columns,
        )

    def __len__(self) -> int:
        return len(self.texts)

    def __iter__(self) -> Iterator[Record]:
        fields = {**self.columns, **self.metadata}
        for row, text in enumerate(self.texts.to_list()):
            yield Record(
                self.ids[row],
                text,
                {name: values[row] for name, values in fields.items()},
                version=self.versions[row] if self.versions else None,
                source=self.sources[row] if self.sources else None,
                deleted=self.deleted[row] if self.deleted else False,
                parts=self.parts[row] if self.parts else (),
                presplit=self.presplit[row] if self.presplit else False,
                gold=self.gold[row] if self.gold else (),
            )
