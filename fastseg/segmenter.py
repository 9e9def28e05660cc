"""The model that users hold: check the input, batch it, score, decode."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any

from fastseg import inputs, storage
from fastseg.assembly import assemble
from fastseg.choices import Headings, require_count
from fastseg.errors import UsageError
from fastseg.labels import MAX_LABELS, OTHER, with_other
from fastseg.methods.scorer import Labelling, Scorer
from fastseg.records import Record, RecordBatch
from fastseg.results import Result, ResultBatch, ResultChunk
from fastseg.storage import Stored, require
from fastseg.text.analysis import Analysis, Rules, analyse
from fastseg.text.heading_rules import compile_rules
from fastseg.threads import map_in_order


class Model:
    """A trained segmenter, from `fastseg.load` or `fastseg.train`.

    It never changes, so threads and forked children can share it, and it pickles.
    """

    def __init__(self, stored: Stored, scorer_type: type[Scorer]) -> None:
        self.stored = stored
        self.method: str = stored.value("method", str)
        self.labels = stored.names("labels")
        self.settings: dict[str, Any] = dict(stored.value("settings", dict))
        self.training: dict[str, Any] = dict(stored.value("training", dict))
        self.result_labels = with_other(self.labels)
        require(len(self.labels) <= MAX_LABELS, "it has too many labels")
        headings = stored.value("headings", dict)
        is_map = all(type(v) is list and all(type(n) is str for n in v) for v in headings.values())
        require(is_map and all(len(name) < 256 for name in headings), "its headings are malformed")
        self.heading_tables = compile_rules(headings, self.labels)
        self.scorer = scorer_type(stored)

    @cached_property
    def fingerprint(self) -> str:
        """Identifies the weights and settings."""
        return self.stored.fingerprint()

    @property
    def name(self) -> str:
        """What output rows carry as `model`."""
        return f"{self.method}:{self.fingerprint}"

    def segment(
        self,
        text: str | Record | None = None,
        *,
        sentences: Iterable[str] | None = None,
        headings: Headings = "use",
    ) -> Result:
        """Segment one abstract, given as text or as sentences, which are never split again.

        With `headings="ignore"` the authors' headings are hidden, and the model decides alone.
        """
        return Result(self.segment_batch(inputs.single(text, sentences), headings=headings), 0)

    def segment_many(
        self, texts: Iterable[Any], *, threads: int = 1, headings: Headings = "use"
    ) -> ResultBatch:
        """Segment strs, Records, or a NumPy, pandas, Polars or Arrow column, in order.

        A missing value gives the status `empty`.
        """
        work = partial(self.segment_batch, headings=headings)
        chunks = list(map_in_order(work, inputs.in_batches(texts), threads))
        return ResultBatch(chunks or [work(RecordBatch.from_records([]))])

    def segment_iter(
        self,
        texts: Iterable[Any],
        *,
        threads: int = 1,
        headings: Headings = "use",
        batch_size: int = inputs.BATCH_SIZE,
    ) -> Iterator[Result]:
        """Like `segment_many`, in flat memory. It waits for `batch_size` abstracts at a time."""
        batches = inputs.in_batches(texts, require_count("batch_size", batch_size))
        work = partial(self.segment_batch, headings=headings)
        return chain.from_iterable(map_in_order(work, batches, threads))

    def segment_batch(self, records: RecordBatch, *, headings: Headings = "use") -> ResultChunk:
        """What every interface comes down to."""
        return assemble(records, self.name, self.result_labels, *self.label(records, headings))

    def label(self, records: RecordBatch, headings: Headings) -> tuple[Analysis, Labelling]:
        analysis = self.analyse(records, headings)
        return analysis, self.scorer.label(analysis)

    def analyse(self, records: RecordBatch, headings: Headings) -> Analysis:
        if headings not in ("use", "ignore"):
            raise UsageError(f"headings must be 'use' or 'ignore', not {headings!r}")
        other = self.result_labels.index(OTHER)
        rules = Rules(other, self.scorer.max_sentences, headings == "use")
        return analyse(records, self.heading_tables, rules)

    def warm_up(self) -> None:
        """Compile the kernels or load them from the cache now, so that no request waits."""
        self.segment("We ask why. We look closely. We find it. It matters.")
        self.scorer.warm_up()

    def info(self) -> dict[str, Any]:
        return {
            "method": self.method,
            "fingerprint": self.fingerprint,
            "format_version": storage.FORMAT_VERSION,
            "labels": list(self.labels),
            "max_sentences": self.scorer.max_sentences,
            "settings": self.settings,
            "training": self.training,
        }

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file. It appears whole or not at all."""
        storage.write(Path(path), self.stored)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.stored, type(self.scorer))

    def __repr__(self) -> str:
        return f"<fastseg model {self.name}: {', '.join(self.labels)}>"
