"""Where tasks run: in this process, in worker processes, or on a Dask cluster."""

import math
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from fastseg.errors import InputError, UsageError
from fastseg.runs.job import Job, Outcome


class Task(NamedTuple):
    work: Callable[..., Outcome]
    job: Job
    input: Path | str
    output: Any  # a path, or None for standard output


def cpu_allowance(cgroups: Path = Path("/sys/fs/cgroup")) -> int:
    """The cores that this process may use: its affinity, cut to its container's quota."""
    affinity = getattr(os, "sched_getaffinity", None)
    allowed = len(affinity(0)) if affinity else os.cpu_count() or 1
    groups = [cgroups]
    with suppress(OSError):
        own = Path("/proc/self/cgroup").read_text().rpartition("::/")[2].strip()
        groups += [cgroups / own, *(cgroups / parent for parent in Path(own).parents)]
    quotas = [[group / "cpu.max"] for group in groups]
    quotas.append([cgroups / "cpu/cpu.cfs_quota_us", cgroups / "cpu/cpu.cfs_period_us"])
    for files in quotas:
        with suppress(OSError, ValueError):  # no such file, or "max"
            quota, period = map(int, " ".join(file.read_text() for file in files).split())
            allowed = min(allowed, math.ceil(quota / period)) if quota > 0 else allowed
    return allowed


class Processes:
    """A pool that outlives the death of a worker."""

    lost: tuple[type[BaseException], ...] = (BrokenExecutor,)

    def __init__(self, count: int) -> None:
        self._count, self.window = count, count
        self._pool = self._start()

    def _start(self) -> ProcessPoolExecutor:
        # A forked worker starts at once, with the model and the kernels already loaded.
        context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        return ProcessPoolExecutor(self._count, context, _follow_parent)

    def submit(self, *call: Any) -> Future[Outcome]:
        try:
            return self._pool.submit(*call)
        except BrokenExecutor:
            self.close()
            self._pool = self._start()
            return self._pool.submit(*call)

    def close(self) -> None:
        for process in list(self._pool._processes.values()):
            process.kill()
        self._pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """The parent handles Ctrl-C, and a worker must not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # a broken pool waits for this to end a worker
    parent = multiprocessing.parent_process()
    assert parent is not None

    def exit_after_parent() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=exit_after_parent, daemon=True).start()


class Cluster:
    """Dask itself moves the tasks of a dead worker."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise UsageError("--scheduler needs Dask: install fastseg's `cluster` extra") from None
        try:
            self._client = distributed.Client(address, set_as_default=False, timeout=10)
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
        self._executor = self._client.get_executor(pure=False)
        self.submit = self._executor.submit
        self.lost = (distributed.KilledWorker,)

    @property
    def window(self) -> int:
        return 2 * max(sum(self._client.nthreads().values()), 1)

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()


Executor = Processes | Cluster


@contextmanager
def executor_for(processes: int, scheduler: str | None) -> Iterator[Executor | None]:
    """None stands for this process."""
    executor = Cluster(scheduler) if scheduler else Processes(processes) if processes > 1 else None
    try:
        yield executor
    finally:
        if executor:
            executor.close()


def run_tasks(
    tasks: Iterable[Task], executor: Executor | None, on_progress: Callable[[int], None]
) -> Iterator[tuple[Task, Outcome]]:
    """Each task with its outcome, as they finish. Tasks are drawn only as workers come free."""
    waiting = iter(tasks)
    if executor is None:
        for task in waiting:
            yield task, task.work(*task[1:], on_progress)
        return
    running: dict[Future[Outcome], Task] = {}
    suspects: deque[Task] = deque()
    while True:
        while not suspects and len(running) < executor.window and (drawn := next(waiting, None)):
            running[executor.submit(*drawn)] = drawn
        # A dead worker takes the pool's other tasks with it. Each runs again, alone.
        is_retry = bool(suspects) and not running
        if is_retry:
            suspect = suspects.popleft()
            running[executor.submit(*suspect)] = suspect
        if not running:
            return
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            task = running.pop(future)
            if not isinstance(future.exception(), executor.lost):
                yield task, future.result()
            elif is_retry:
                yield task, Outcome(error=f"{task.input}: its worker died twice; is memory short?")
            else:
                suspects.append(task)
