"""Rebuild the bundled models: python -m fastseg.models.build CORPUS_FOLDER [NAME...]"""

import json
import random
import sys
from pathlib import Path
from typing import Any

from fastseg import api
from fastseg.corpus import labelled_headings
from fastseg.formats.reading import read_batches
from fastseg.segmenter import Model
from fastseg.text.heading_rules import BUNDLED_MAP, learn_map

# Abstracts that never had headings are what users need labelled, and only biorc800 has many.
CONTEXT_SETS = (
    "structured-train",
    "rct20k-train",
    "coda19-train",
    *["biorc800-train"] * 5,
    "unlabelled",
)
# How many abstracts of structured-train to draw, and the settings; from benchmarks/curve.py.
_PAPER: dict[str, tuple[int, dict[str, Any]]] = {
    "boundary": (3000, {"n_features": 600, "min_count": 60, "k": 50}),
    "group": (3000, {"n_features": 600, "min_count": 60, "k": 30}),
}


def build_headings(corpus: Path) -> None:
    batches = read_batches(corpus / "structured-train.jsonl.gz")
    table = learn_map(pair for records in batches for pair in labelled_headings(records))
    lines = (f"{json.dumps(heading)}: {json.dumps(labels)}" for heading, labels in table.items())
    BUNDLED_MAP.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def build(corpus: Path, name: str) -> Model:
    if name == "context":
        return api.train([corpus / f"{part}.jsonl.gz" for part in CONTEXT_SETS], teachers=12)
    size, settings = _PAPER[name]
    records = list(api.read(corpus / "structured-train.jsonl.gz"))
    return api.train(random.Random(0).sample(records, size), method=name, **settings)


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
