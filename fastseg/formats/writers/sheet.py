"""What CSV, TSV and xlsx output share: the input's own columns, then status and the sections."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from fastseg.arrays import owners_of
from fastseg.formats.writing import Layout
from fastseg.results import ResultChunk
from fastseg.text.layout import END, LABEL, START, STATUSES

Columns = dict[str, Sequence[Any]]


class Piece(NamedTuple):
    given: Columns
    added: Columns


def encode(chunk: ResultChunk, layout: Layout) -> Piece:
    if layout.rows != "abstracts":
        return Piece(
            {name: column.to_list() for name, column in chunk.table(layout.rows).items()}, {}
        )
    records, texts = chunk.records, chunk.records.texts.to_list()
    cells = [[""] * len(chunk) for _ in chunk.labels]
    spans = chunk.sections.fields[:, [LABEL, START, END]].tolist()
    for row, (label, start, end) in zip(
        owners_of(chunk.sections.offsets).tolist(), spans, strict=True
    ):
        earlier, text = cells[label][row], texts[row][start:end]
        cells[label][row] = f"{earlier} {text}" if earlier else text
    added: Columns = {"source": records.sources or []} if layout.name_sources else {}
    added["status"] = [STATUSES[status] for status in chunk.status.tolist()]
    added.update(zip(chunk.labels, cells, strict=True))
    return Piece({name: list(values) for name, values in records.columns.items()}, added)


@contextmanager
def united(pieces: Iterable[Piece]) -> Iterator[tuple[list[str], Iterator[list[Sequence[Any]]]]]:
    """The header, and each piece's columns under it. The last input may bring a new column."""
    given: dict[str, None] = {}
    added: dict[str, None] = {}
    with tempfile.TemporaryFile() as spool:
        count = 0
        for piece in pieces:
            given |= dict.fromkeys(piece.given)
            added |= dict.fromkeys(piece.added)
            pickle.dump(piece, spool)
            count += 1
        spool.seek(0)
        header = list(given)
        for name in added:
            header.append(_unlike(name, header))
        yield header, (_under(pickle.load(spool), given, added) for _ in range(count))


def _unlike(name: str, taken: list[str]) -> str:
    while name in taken:
        name += " (fastseg)"
    return name


def _under(piece: Piece, given: Iterable[str], added: Iterable[str]) -> list[Sequence[Any]]:
    blank = [None] * max(map(len, [*piece.given.values(), *piece.added.values()]))
    return [piece.given.get(name, blank) for name in given] + [piece.added[name] for name in added]


def as_cell(value: Any) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "; ".join(value)
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
