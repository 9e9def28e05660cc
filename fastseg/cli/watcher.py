"""Showing a run's progress and its summary."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fastseg.cli.messages import complain, progress_bar, say

if TYPE_CHECKING:
    from fastseg.runs.job import Outcome
    from fastseg.runs.run import Run

_QUIET_SECONDS = 0.5  # a shorter run needs no bar
_LOG_SECONDS = 30  # between lines, where standard error is not a terminal


class Watcher:
    def __init__(self, *, shows_progress: bool) -> None:
        self._shows_progress = shows_progress
        self._started = self._shown = time.monotonic()
        self._bar: Any = None
        self._sizes: dict[str, int] = {}
        self._bytes = self._files = self._records = 0

    def start(self, inputs: list[Path | str]) -> None:
        for path in inputs:
            with suppress(OSError):
                self._sizes[os.path.abspath(path)] = Path(path).stat().st_size  # noqa: PTH100

    def advance(self, bytes_read: int) -> None:
        now, total = time.monotonic(), sum(self._sizes.values())
        done, seconds = self._bytes + bytes_read, now - self._started
        if not self._shows_progress or seconds < _QUIET_SECONDS or not 0 < done <= total:
            return
        rate = f"{self._files} of {len(self._sizes)} files, {done / seconds / 1e6:.1f} MB/s"
        rate += f", {self._records / seconds:,.0f} records/s" if self._records else ""
        if sys.stderr.isatty():
            if self._bar is None:
                self._bar = progress_bar()
                self._bar.add_task(rate, total=total)
                self._bar.start()
            self._bar.update(0, description=rate, completed=done, refresh=True)
        elif now - self._shown > _LOG_SECONDS:
            self._shown = now
            say(f"{rate}, {seconds * (total - done) / done:,.0f} s left")

    def finish(self, path: Path | str, outcome: "Outcome") -> None:
        if outcome.error:
            complain(outcome.error)
        self._bytes += self._sizes.get(os.path.abspath(path), 0)  # noqa: PTH100
        self._files += 1
        self._records += outcome.statuses.total()
        self.advance(0)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.stop()

    def summarise(self, run: "Run") -> None:
        if not run.done and not run.skipped:
            return
        seconds, records = time.monotonic() - self._started, run.statuses.total()
        by_status = ", ".join(f"{count:,} {status}" for status, count in run.statuses.most_common())
        summary = [
            f"{records:,} record{'s' * (records != 1)} in {seconds:.1f} s"
            + (f": {by_status}." if records else ".")
        ]
        if run.done > 1 or run.skipped or run.failed:
            summary.append(
                f"Files: {run.done} done, {run.skipped} skipped as finished, {run.failed} failed."
            )
        say(" ".join(summary))
