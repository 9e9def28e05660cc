"""A whole run: many inputs to one stream, one file, or a folder that can be resumed."""

import os
import stat
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any, Protocol

from fastseg.errors import InputError, UsageError
from fastseg.formats.reading import input_files, read_batches, receipt_path
from fastseg.formats.source import STDIN
from fastseg.formats.writing import writer_for
from fastseg.runs.executors import Task, executor_for, run_tasks
from fastseg.runs.job import Job, Outcome, from_spool, open_output, to_file, to_spool

Input = Path | str


class Watcher(Protocol):
    def start(self, inputs: list[Input]) -> None: ...

    def advance(self, bytes_read: int) -> None:
        """How far this process is in its current file."""

    def finish(self, path: Input, outcome: Outcome) -> None: ...


@dataclass
class Run:
    job: Job
    jobs: int
    watcher: Watcher
    scheduler: str | None = None
    statuses: Counter[str] = field(default_factory=Counter)
    done: int = 0
    skipped: int = 0
    failed: int = 0

    def to_folder(self, given: list[str], path: Path, *, overwrite: bool) -> None:
        from fastseg.runs.folder import OutputFolder

        if STDIN in given:
            raise UsageError("standard input needs one output file, not a folder")
        inputs = [Path(found) for found in self._find(given, None)]
        for found in inputs:
            if receipt_path(found).exists() and path.is_dir() and found.parent.samefile(path):
                raise UsageError(f"{found} is an output of this folder, and cannot be its input")
        if not inputs:
            return
        folder = OutputFolder(path)
        with folder.locked():
            folder.begin(self.job, overwrite=overwrite)
            names = folder.assign(inputs)
            todo: list[Input] = [i for i in inputs if not folder.is_current(names[i], i)]
            self.skipped = len(inputs) - len(todo)

            def tasks(job: Job) -> Iterator[Task]:
                for found in map(Path, todo):
                    folder.open_receipt(names[found], found)
                    yield Task(to_file, job, self._shared(found), path.absolute() / names[found])

            for task, outcome in self._execute(todo, tasks):
                if not outcome.error:
                    folder.close_receipt(task.output.name, outcome)

    def to_one(self, given: list[str], output: Path | None) -> None:
        """Write to a file, or to standard output. A bad input adds no row to those of others."""
        inputs = self._find(given, output)
        layout = replace(self.job.layout, name_sources=len(inputs) > 1)
        self.job = replace(self.job, layout=layout)
        if len(inputs) == 1 and not self.scheduler:
            list(self._execute(inputs, lambda job: [Task(to_file, job, inputs[0], output)]))
            return
        is_beside = output and (output.is_file() or not output.exists())
        place = output.absolute().parent if output and is_beside else None
        with tempfile.TemporaryDirectory(prefix=".fastseg-", dir=place) as spools:
            joined = self._joined(inputs, Path(spools))
            for first in joined:  # if every input is bad, there is no output
                with open_output(output) as file:
                    writer_for(layout.format).write(file, chain([first], joined), layout)

    def _joined(self, inputs: list[Input], spools: Path) -> Iterator[Any]:
        def tasks(job: Job) -> Iterator[Task]:
            for number, path in enumerate(inputs):
                yield Task(to_spool, job, self._shared(path), spools / str(number))

        is_good, turn = {}, 0
        for task, outcome in self._execute(inputs, tasks):
            is_good[int(task.output.name)] = not outcome.error
            while turn in is_good:
                if is_good[turn]:
                    yield from from_spool(spools / str(turn))
                turn += 1

    def _execute(
        self, inputs: list[Input], make_tasks: Callable[[Job], Iterable[Task]]
    ) -> Iterator[tuple[Task, Outcome]]:
        """Cores go to files first, and what is left to threads within each."""
        processes = 1 if STDIN in inputs else max(min(self.jobs, len(inputs)), 1)
        job = replace(self.job, threads=1 if self.scheduler else self.jobs // processes)
        if processes > 1 and not self.scheduler:
            job.model().warm_up()  # once, before the workers fork
        self.watcher.start(inputs)
        with executor_for(processes, self.scheduler) as executor:
            for task, outcome in run_tasks(make_tasks(job), executor, self.watcher.advance):
                self._count(task.input, outcome)
                yield task, outcome

    def _count(self, path: Input, outcome: Outcome) -> None:
        self.statuses += outcome.statuses
        self.failed += bool(outcome.error)
        self.done += not outcome.error
        self.watcher.finish(path, outcome)

    def _shared(self, path: Input) -> Input:
        """A cluster's workers have working folders of their own."""
        return Path(path).absolute() if self.scheduler else path

    def _find(self, given: list[str], output: Path | None) -> list[Input]:
        """The files to read, each once, and never the output."""
        if self.scheduler and STDIN in given:
            raise UsageError("a cluster cannot read standard input")
        found: dict[str, Input] = {}
        for name in given:
            try:
                paths = input_files(name)
            except InputError as error:
                self._count(name, Outcome(error=str(error)))
                continue
            for path in paths:
                if not _is_same(path, output):
                    found.setdefault(os.path.abspath(path), path)  # noqa: PTH100
                elif not Path(name).is_dir() or (output and not _is_result(Path(path))):
                    raise UsageError(f"{path} is both an input and the output")
        return list(found.values())


def _is_result(path: Path) -> bool:
    """Whether an earlier run wrote this file."""
    with suppress(InputError, StopIteration):
        return {"source", "status", "model"} <= next(read_batches(path)).columns.keys()
    return False


def _is_same(path: Input, output: Path | None) -> bool:
    with suppress(OSError, ValueError):
        status = os.fstat(sys.stdin.fileno()) if path == STDIN else Path(path).stat()
        written = output.stat() if output else os.fstat(sys.stdout.fileno())
        return stat.S_ISREG(written.st_mode) and os.path.samestat(status, written)
    return False
