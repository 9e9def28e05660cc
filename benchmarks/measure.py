"""Timing side by side, and printing tables."""

import math
import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

import cpuinfo
import numba

from benchmarks.data import ROOT

FASTSEG = [sys.executable, "-m", "fastseg"]
# A child's peak memory starts at its parent's, so a small process must stand in between.
_METER = """
import os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(status, time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # the peak of the largest process


def fastest(calls: Mapping[str, Callable[[], object]], rounds: int = 3) -> dict[str, float]:
    """Each call's least time. They take turns, so that a slow spell hits all alike."""
    best = dict.fromkeys(calls, math.inf)
    for _ in range(rounds):
        for name, call in calls.items():
            start = time.perf_counter()
            call()
            best[name] = min(best[name], time.perf_counter() - start)
    return best


def cost_of(*command: object, environment: Mapping[str, str] | None = None) -> Cost:
    done = subprocess.run(
        [sys.executable, "-c", _METER, *map(str, command)],
        capture_output=True,
        text=True,
        cwd=ROOT,
        env={**os.environ, **(environment or {})},
    )
    status, *figures = done.stdout.split()
    if int(status):
        raise RuntimeError(f"{command} failed: {done.stderr}")
    return Cost(*map(float, figures))


def print_table(title: str, header: Iterable[object], rows: Iterable[Iterable[object]]) -> None:
    names = list(header)
    print(f"\n### {title}\n")
    for row in (names, ["---"] * len(names), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def print_machine() -> None:
    cpu = numba.config.CPU_NAME or cpuinfo.get_cpu_info()["brand_raw"]
    versions = f"Python {platform.python_version()}, numba {numba.__version__}"
    print(f"{cpu}, {os.cpu_count()} cores, {versions}")
