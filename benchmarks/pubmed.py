"""Whole NLM files through the command, beside the floor and two rivals: python -m benchmarks.pubmed

The inputs are copies of one real file. What a further file costs is the difference between a run
on several and a run on one, so start-up is left out for all alike.
"""

import gzip
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks import data
from benchmarks.measure import FASTSEG, Cost, cost_of, print_machine, print_table
from benchmarks.peers.learned import Crf

ABSTRACTS_A_FILE, PUBMED_GIGABYTES, PUBMED_RECORDS = 18_445, 51, 40e6
LONG_RUN_FILES = 110


def copies(folder: Path, count: int) -> list[Path]:
    paths = [folder / f"pubmed21n{number:04}.xml.gz" for number in range(count)]
    for path in paths:
        if not path.exists():
            path.symlink_to(data.NLM_2021)
    return paths


def segment(paths: list[Path], to: str, jobs: int) -> Cost:
    output = paths[0].parent / "out"
    shutil.rmtree(output, ignore_errors=True)
    return cost_of(*FASTSEG, "segment", *paths, "-o", f"{output}/", "--to", to, "--jobs", jobs)


def further_files(folder: Path) -> None:
    Crf.train(data.labelled(data.corpus("structured-train")), folder / "crf")

    def rival(name: str):
        return lambda paths: cost_of(
            sys.executable, "-m", "benchmarks.peers.pipelines", name, folder / "crf", *paths
        )

    runs = {
        "inflate only (isal)": (rival("inflate"), 8),
        "fastseg to Parquet": (lambda paths: segment(paths, "parquet", 1), 8),
        "fastseg to JSON Lines": (lambda paths: segment(paths, "jsonl", 1), 8),
        "isal, iterparse, sentencex, CRFsuite": (rival("tight"), 1),
        "pubmed_parser, blingfire, CRFsuite": (rival("usual"), 1),
    }
    seconds = {}
    for name, (run, more) in runs.items():
        few, many = (
            min(run(copies(folder, n)).cpu_seconds for _ in range(2 if more > 1 else 1))
            for n in (1, 1 + more)
        )
        seconds[name] = (many - few) / more
    floor, ours, *_ = seconds.values()
    rows = (
        [name, f"{s:.2f}", f"{s / floor:.1f}", f"{s / ours:.2f}"] for name, s in seconds.items()
    )
    print_table(
        "CPU time for each further file",
        ["pipeline", "seconds", "times the floor", "times Parquet"],
        rows,
    )


def ten_times_as_large(folder: Path) -> Path:
    content, path = gzip.decompress(data.NLM_2021.read_bytes()), folder / "large.xml.gz"
    start, end = content.index(b"<PubmedArticle>"), content.rindex(b"</PubmedArticleSet>")
    records = gzip.compress(content[start:end], 1)
    path.write_bytes(gzip.compress(content[:start]) + 10 * records + gzip.compress(content[end:]))
    return path


def scaling(folder: Path) -> None:
    inputs = {
        "24 files": copies(folder, 24),
        "one file, ten times as large": [ten_times_as_large(folder)],
    }
    rows = []
    for name, paths in inputs.items():
        one, two = (segment(paths, "parquet", jobs) for jobs in (1, 2))
        figures = one.seconds, two.seconds, one.seconds / two.seconds
        rows.append(
            [name, *(f"{x:.2f}" for x in figures), f"{one.megabytes:.0f} / {two.megabytes:.0f}"]
        )
    print_table(
        "Jobs", ["input", "one job, s", "two jobs, s", "ratio", "largest process, MB"], rows
    )


def long_run(folder: Path) -> None:
    run = segment(copies(folder, LONG_RUN_FILES), "parquet", 2)
    merge = cost_of(*FASTSEG, "merge", folder / "out", "-o", folder / "current.parquet")
    gigabytes = LONG_RUN_FILES * data.NLM_2021.stat().st_size / 1e9
    estimates = PUBMED_GIGABYTES / gigabytes, PUBMED_RECORDS / (LONG_RUN_FILES * 20_808)
    print(f"\n{LONG_RUN_FILES} copies, {LONG_RUN_FILES * ABSTRACTS_A_FILE:,} abstracts, two jobs:")
    print(
        f"{run.seconds:.1f} s and {run.megabytes:.0f} MB; "
        f"merge {merge.seconds:.1f} s and {merge.megabytes:.0f} MB."
    )
    print(
        "Estimate for all of PubMed: {:.0f} minutes by bytes, {:.0f} by records.".format(
            *(run.seconds * e / 60 for e in estimates)
        )
    )


if __name__ == "__main__":
    print_machine()
    with tempfile.TemporaryDirectory() as scratch:
        segment(copies(Path(scratch), 1), "parquet", 1)  # compiles, if need be
        for report in (further_files, scaling, long_run):
            report(Path(scratch))
