"""Time everything that users call: python -m benchmarks.everything [PART...]

The parts are models, texts, readers, writers, training and start. The peers for these paths are
in `accuracy`, `pubmed` and the pytest suites, where they are trained and timed side by side.
"""

import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path

import pyarrow as pa

import fastseg
from benchmarks import data, samples
from benchmarks.measure import FASTSEG, cost_of, fastest, print_machine, print_table
from fastseg.formats.writing import FORMATS

MODELS, SIZES = ("context", "boundary", "group"), (1, 1000, 100_000)
TEXTS = samples.kinds_of_text()


def input_file(folder: Path, name: str, count: int) -> Path:
    path = folder / str(count) / name
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        samples.INPUTS[name](path, samples.repeated(TEXTS["unlabelled"], count))
    return path


def command(*arguments: object):
    return cost_of(*FASTSEG, "segment", *arguments, "--jobs", 1)


def microseconds(call, count: int) -> str:
    return f"{1e6 * fastest({'': call}, 1 if count > 5000 else 5)[''] / count:,.1f}"


def models(folder: Path) -> None:
    rows = [["floor: encode as UTF-8", ""]]
    for size in SIZES:
        texts = samples.repeated(TEXTS["unlabelled"], size)
        rows[0].append(microseconds(lambda texts=texts: list(map(str.encode, texts)), size))
    for name in MODELS:
        model = fastseg.load(name)
        model.warm_up()
        for interface, prepare in (("a list", list), ("Arrow", pa.array)):
            columns = (prepare(samples.repeated(TEXTS["unlabelled"], size)) for size in SIZES)
            rows.append(
                [
                    name,
                    interface,
                    *(microseconds(partial(model.segment_many, c), len(c)) for c in columns),
                ]
            )
    print_table("In Python: microseconds an abstract", ["model", "input", *SIZES], rows)

    rows = []
    for name in MODELS:
        paths = [input_file(folder, "in.jsonl", size) for size in (*SIZES[:2], 10_000, SIZES[2])]
        costs = [command(path, "-m", name, "-o", folder / "out.jsonl") for path in paths]
        to_folder = cost_of(
            *FASTSEG, "segment", *paths[2:], "-m", name, "-o", f"{folder}/out/", "--overwrite"
        )
        rows.append([name, *(f"{c.seconds:.2f} ({c.megabytes:.0f})" for c in (*costs, to_folder))])
    header = ["model", "1", "1,000", "10,000", "100,000", "the last two, to a folder"]
    print_table("The command, JSON Lines to JSON Lines, one job: seconds (peak MB)", header, rows)


def texts(folder: Path) -> None:
    rows = []
    for name in MODELS:
        model, row = fastseg.load(name), [name]
        model.warm_up()
        for kind, own in TEXTS.items():
            some = own[: 100 if kind == "very long" else 2000]
            calls = [fastest({"": partial(model.segment, text)}, 1)[""] for text in some]
            batch = microseconds(partial(model.segment_many, some), len(some))
            row.append(f"{1e6 * statistics.median(calls):,.0f} / {batch}")
        rows.append(row)
    header = [
        "model",
        *(f"{k} ({statistics.mean(map(len, t)):,.0f} characters)" for k, t in TEXTS.items()),
    ]
    print_table(
        "Microseconds an abstract: the median `segment` call / in `segment_many`", header, rows
    )


def by_format(title: str, runs) -> None:
    """Each of `runs` gives the command's arguments for a size. The first is the base."""
    costs = {name: [command(*run(size)) for size in SIZES] for name, run in runs.items()}
    base = next(iter(costs.values()))[-1].seconds
    rows = (
        [
            name,
            *(f"{c.seconds:.2f}" for c in own),
            f"{own[-1].seconds / base:.1f}",
            f"{own[-1].megabytes:.0f}",
        ]
        for name, own in costs.items()
    )
    print_table(
        title, ["format", *(f"{size:,}" for size in SIZES), "times the first", "peak MB"], rows
    )


def readers(folder: Path) -> None:
    def run(name: str, size: int):
        return input_file(folder, name, size), "-o", folder / "out.jsonl"

    command(*run("in.xml", 1))  # compiles, if need be
    by_format(
        "Readers: seconds for a whole run", {name: partial(run, name) for name in samples.INPUTS}
    )


def writers(folder: Path) -> None:
    def run(to: str, rows: str, size: int):
        return (
            input_file(folder, "in.jsonl", size),
            "--to",
            to,
            "--rows",
            rows,
            "-o",
            folder / "out.any",
        )

    runs = {name: partial(run, name, "abstracts") for name in FORMATS}
    for to in ("jsonl", "parquet"):
        runs |= {f"{to}, {rows}": partial(run, to, rows) for rows in ("sections", "sentences")}
    by_format("Writers: seconds for a whole run", runs)


def training(folder: Path) -> None:
    lines = data.corpus("structured-train")
    rows = []
    for name in MODELS:
        trained = cost_of(*FASTSEG, "train", lines, "--method", name, "-o", folder / "model")
        scored = cost_of(*FASTSEG, "evaluate", data.corpus("nlm2021-test"), "-m", name)
        load = fastest({"": partial(fastseg.load, name)})[""]
        rows.append(
            [
                name,
                *(f"{c.seconds:.1f} ({c.megabytes:.0f})" for c in (trained, scored)),
                f"{load:.3f}",
            ]
        )
    print_table(
        "Seconds (peak MB)", ["model", "train on 32,973", "evaluate on 5,852", "load"], rows
    )


def start(folder: Path) -> None:
    one = {name: input_file(folder, name, 1) for name in ("in.jsonl", "in.xml")}
    rows = [["python -c pass", f"{cost_of(sys.executable, '-c', 'pass').seconds:.2f}"]]
    rows.append(["--help", f"{cost_of(*FASTSEG, '--help').seconds:.2f}"])
    for model, name in (("context", "in.jsonl"), ("context", "in.xml"), ("group", "in.jsonl")):
        empty_cache = {"NUMBA_CACHE_DIR": tempfile.mkdtemp(dir=folder)}
        first, second = (
            cost_of(*FASTSEG, "segment", one[name], "-m", model, environment=empty_cache)
            for _ in range(2)
        )
        rows.append(
            [
                f"{model}, {name}: first run ever / cached",
                f"{first.seconds:.1f} / {second.seconds:.2f}",
            ]
        )
    print_table("Starting", ["command", "seconds"], rows)


if __name__ == "__main__":
    print_machine()
    parts = {part.__name__: part for part in (models, texts, readers, writers, training, start)}
    with tempfile.TemporaryDirectory() as scratch:
        for chosen in sys.argv[1:] or parts:
            parts[chosen](Path(scratch))
