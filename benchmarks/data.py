"""Where the benchmarks' real data lives, and the shapes in which they use it."""

import functools
import os
from pathlib import Path
from typing import NamedTuple

import numpy as np

import fastseg
from fastseg.corpus import Answers
from fastseg.inputs import in_batches
from fastseg.labels import STANDARD
from fastseg.text.layout import END, START

ROOT = Path(__file__).parent.parent
CORPUS = Path(os.environ.get("FASTSEG_SHARED", ROOT.parent / "shared")) / "corpus"
NLM_2021 = ROOT / "bench_data" / "pubmed21n1298.xml.gz"
NLM_1970S = ROOT / "bench_data" / "pubmed20n0014.xml.gz"
FOUR = ("BACKGROUND", "METHODS", "RESULTS", "CONCLUSIONS")


class Labelled(NamedTuple):
    """Sentences without their headings."""

    sentences: list[str]
    labels: list[str]
    accepted: list[list[str]]

    @property
    def boundaries(self) -> tuple[int, ...]:
        return tuple(self.labels.index(label) for label in FOUR[1:])


def corpus(name: str) -> Path:
    return CORPUS / f"{name}.jsonl.gz"


@functools.cache
def texts(path: Path) -> list[str]:
    return [record.text for record in fastseg.read(path) if record.text]


@functools.cache
def labelled(path: Path) -> list[Labelled]:
    """A file's labelled abstracts exactly as fastseg's training and scoring see them."""
    model, answers, found = fastseg.load(), Answers(STANDARD), []
    for records in in_batches(fastseg.read(path)):
        analysis = model.analyse(records, "ignore")
        is_labelled, labels, accepted = answers.truth(records, analysis)
        for row in np.flatnonzero(is_labelled):
            own, text = slice(*analysis.offsets[row : row + 2]), records.texts[row]
            found.append(
                Labelled(
                    [text[a:b] for a, b in analysis.sentences.fields[own, [START, END]]],
                    [STANDARD[label] for label in labels[own]],
                    [
                        [n for i, n in enumerate(STANDARD) if bits >> i & 1]
                        for bits in accepted[own]
                    ],
                )
            )
    return found


@functools.cache
def in_four_sections(path: Path) -> list[Labelled]:
    """The paper's kind of abstract: OTHER cut out, and each sentence surely in one of four."""
    found = []
    for abstract in labelled(path):
        kept = [i for i, label in enumerate(abstract.labels) if label != "OTHER"]
        options = [{n if n in FOUR else FOUR[0] for n in abstract.accepted[i]} for i in kept]
        labels = [min(names) for names in options]
        is_sure = all(len(names) == 1 for names in options)
        if is_sure and labels == sorted(labels, key=FOUR.index) and set(labels) == set(FOUR):
            sentences = [abstract.sentences[i] for i in kept]
            found.append(Labelled(sentences, labels, [[label] for label in labels]))
    return found


def as_corpus(abstracts: list[Labelled]) -> list[dict[str, object]]:
    return [abstract._asdict() for abstract in abstracts]
