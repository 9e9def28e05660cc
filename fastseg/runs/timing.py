"""Timing each stage of the pipeline on a user's own input."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter

import orjson

from fastseg.assembly import assemble
from fastseg.errors import InputError
from fastseg.formats.reading import ReadOptions, input_files, read_batches
from fastseg.formats.writers import json_lines
from fastseg.formats.writing import Layout
from fastseg.records import RecordBatch
from fastseg.segmenter import Model

_MOST_RECORDS, _SAMPLE_RECORDS = 100_000, 10_000
_SAMPLE = (
    "Sleep loss is common in shift workers, and its effect on memory is not well understood. We "
    "aimed to test whether a short nap protects recall during night work. In a randomised "
    "crossover trial, 84 nurses took either a 20-minute nap or a quiet break at 03:00 on four "
    "consecutive nights. Word recall and reaction time were measured before and after each shift. "
    "The primary outcome was the change in the number of words recalled. Of 84 nurses, 79 (94%) "
    "completed both arms. Recall fell by 1.2 words after a nap and by 3.4 words after a break "
    "(difference 2.2, 95% CI 1.1 to 3.3; p < 0.001). Reaction time did not differ between the "
    "arms. Grogginess after waking was reported by 11 nurses and passed within 15 minutes. A short "
    "nap lessened the loss of recall over a night shift. Hospitals should consider protected nap "
    "breaks, although longer trials are needed."
)


def time_stages(
    model: Model, source: str | None, options: ReadOptions
) -> tuple[int, dict[str, float]]:
    """The records timed, at most about 100,000, and the seconds of each stage."""
    if source is None:
        with tempfile.TemporaryDirectory() as folder:
            sample = Path(folder, "sample.jsonl")
            sample.write_bytes((orjson.dumps({"text": _SAMPLE}) + b"\n") * _SAMPLE_RECORDS)
            return time_stages(model, str(sample), ReadOptions())

    def batches() -> Iterator[RecordBatch]:
        for path in input_files(source):
            yield from read_batches(path, options)

    model.warm_up()
    if (
        Path(source).is_file() or Path(source).is_dir()
    ):  # the reader's imports and kernels; a pipe can be read only once
        next(batches(), None)
    seconds: dict[str, float] = defaultdict(float)
    count, mark = 0, perf_counter()

    def lap(stage: str) -> None:
        nonlocal mark
        seconds[stage] += perf_counter() - mark
        mark = perf_counter()

    for records in batches():
        lap("read")
        analysis = model.analyse(records, "use")
        lap("split and tokenise")
        labelling = model.scorer.label(analysis)
        lap("score and decode")
        chunk = assemble(records, model.name, model.result_labels, analysis, labelling)
        lap("group into sections")
        json_lines.encode(chunk, Layout("jsonl"))
        lap("encode as JSON Lines")
        if (count := count + len(records)) >= _MOST_RECORDS:
            break
    if not count:
        raise InputError(f"{source}: it has no records")
    return count, dict(seconds)
