"""Rebuild the bundled models: python -m fastseg.models.build CORPUS_FOLDER [NAME...]"""

import json
import random
import sys
from pathlib import Path
from typing import Any

from fastseg import api
from fastseg.corpus import labelled_headings
from fastseg.formats.reading import read_batches
from fastseg.records import Record
from fastseg.segmenter import Model
from fastseg.text.heading_rules import BUNDLED_MAP, learn_map

_KEPT_BACK = 33  # one in so many of structured-train is saved for the second stage
# How many abstracts of structured-train to draw (nine in ten are usable), and the settings: the
# knees of the curves from benchmarks/curve.py.
_PAPER: dict[str, tuple[int, dict[str, Any]]] = {
    "boundary": (2250, {"n_features": 1200, "min_count": 29, "k": 30}),
    "group": (760, {"n_features": 2500, "min_count": 5, "k": 30}),
}


def build_headings(corpus: Path) -> None:
    batches = read_batches(corpus / "structured-train.jsonl.gz")
    table = learn_map(pair for records in batches for pair in labelled_headings(records))
    lines = (f"{json.dumps(heading)}: {json.dumps(labels)}" for heading, labels in table.items())
    BUNDLED_MAP.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def build(corpus: Path, name: str) -> Model:
    if name == "context":
        return _build_context(corpus)
    size, settings = _PAPER[name]
    records = _records(corpus, "structured-train")
    return api.train(random.Random(0).sample(records, size), method=name, **settings)


def _build_context(corpus: Path) -> Model:
    """Users need labels for abstracts that never had headings, and only biorc800 has many such.

    Mixed in from the start, its few abstracts are merely memorised, so they get a stage of their
    own, beside headed ones that the model has not seen either.
    """
    headed = _records(corpus, "structured-train")
    kept_back = headed[::_KEPT_BACK]
    del headed[::_KEPT_BACK]
    others = _records(corpus, "rct20k-train", "coda19-train", "unlabelled")
    general = api.train(headed + others, teachers=10)
    return api.train(_records(corpus, "biorc800-train") + kept_back, base=general, epochs=6)


def _records(corpus: Path, *names: str) -> list[Record]:
    return [record for name in names for record in api.read(corpus / f"{name}.jsonl.gz")]


def main(corpus: str, *names: str) -> None:
    build_headings(Path(corpus))
    for name in names or api.METHODS:
        model = build(Path(corpus), name)
        model.save(api.BUNDLED / f"{name}.fastseg")
        print(model, model.training, flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(*sys.argv[1:])
