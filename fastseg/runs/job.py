"""The work on one input file. Every executor runs these same functions."""

import pickle
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from fastseg import api
from fastseg.atomic import atomic_write
from fastseg.choices import Headings
from fastseg.errors import FastsegError, ModelError
from fastseg.formats.reading import ReadOptions, read_batches
from fastseg.formats.writing import Layout, writer_for
from fastseg.records import RecordBatch
from fastseg.runs.checksums import Identity, identify, require_unchanged
from fastseg.segmenter import Model
from fastseg.text.layout import STATUSES
from fastseg.threads import map_in_order


@dataclass(frozen=True)
class Job:
    """What a run does to each file. It is small, so it travels to a worker with every task."""

    model_source: str  # a bundled name, or a path that every worker sees
    model_name: str
    layout: Layout
    read_options: ReadOptions
    headings: Headings
    threads: int = 1

    def model(self) -> Model:
        model = _LOADED.get(self.model_name) or remember(api.load(self.model_source))
        if model.name != self.model_name:
            raise ModelError(f"{self.model_source} is {model.name} here, not {self.model_name}")
        return model


@dataclass
class Outcome:
    statuses: Counter[str] = field(default_factory=Counter)
    identity: Identity | None = None
    error: str | None = None


_LOADED: dict[str, Model] = {}


def _unwatched(bytes_read: int) -> None:
    """A worker's progress is seen only when its file is done."""


def remember(model: Model) -> Model:
    """Keep one model for this process and the workers that it forks."""
    _LOADED.clear()
    _LOADED[model.name] = model
    return model


def _pieces(
    job: Job, path: Path | str, outcome: Outcome, on_progress: Callable[[int], None] = _unwatched
) -> Iterator[Any]:
    """The encoded results for one input: at least one piece, so that there is always a schema."""
    model, writer = job.model(), writer_for(job.layout.format)

    def work(records: RecordBatch) -> tuple[Any, list[int]]:
        chunk = model.segment_batch(records, headings=job.headings)
        counts = np.bincount(chunk.status, minlength=len(STATUSES))
        return writer.encode(chunk, job.layout), counts.tolist()

    identity = identify(path)
    options = replace(job.read_options, threads=max(job.threads // 2, 1))  # reading is half of it
    batches = read_batches(path, options, on_progress)
    for piece, counts in map_in_order(work, batches, job.threads):
        outcome.statuses += Counter(dict(zip(STATUSES, counts, strict=True)))
        yield piece
    if not outcome.statuses:
        yield work(RecordBatch.from_records([]))[0]
    require_unchanged(path, identity)
    outcome.identity = identity


def open_output(output: Path | None) -> AbstractContextManager[BinaryIO]:
    return atomic_write(output) if output else nullcontext(sys.stdout.buffer)


def to_file(
    job: Job, path: Path | str, output: Path | None, on_progress: Callable[[int], None] = _unwatched
) -> Outcome:
    """Segment one input into one output, which appears only if all went well."""

    def write(outcome: Outcome) -> None:
        with open_output(output) as file:
            found = _pieces(job, path, outcome, on_progress)
            writer_for(job.layout.format).write(file, found, job.layout)

    return _attempt(write)


def to_spool(
    job: Job, path: Path | str, spool: Path, on_progress: Callable[[int], None] = _unwatched
) -> Outcome:
    """Set one input's pieces aside, to be joined to others' if all went well."""

    def write(outcome: Outcome) -> None:
        with spool.open("wb") as file:
            for piece in _pieces(job, path, outcome, on_progress):
                pickle.dump(piece, file, pickle.HIGHEST_PROTOCOL)

    return _attempt(write)


def from_spool(spool: Path) -> Iterator[Any]:
    with spool.open("rb") as file:
        while file.peek(1):
            yield pickle.load(file)
    spool.unlink()


def _attempt(write: Callable[[Outcome], None]) -> Outcome:
    """A bad input is an outcome, since the others go on. A failure to write is not."""
    outcome = Outcome()
    try:
        write(outcome)
    except FastsegError as error:
        return Outcome(error=str(error))
    return outcome
