"""How right a model is on a labelled corpus, with the headings hidden."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from fastseg.arrays import Array, bits_to_mask, lengths_of, offsets_of, owners_of
from fastseg.corpus import UNLABELLED, Answers
from fastseg.errors import InputError
from fastseg.labels import OTHER, counterpart
from fastseg.methods.paper.order import fixed_order, section_numbers, sections_in_order
from fastseg.records import RecordBatch
from fastseg.segmenter import Model
from fastseg.text.layout import LABEL

NO_ANSWER = "(none)"  # what a sentence is given when its abstract is too short for the model
_CALIBRATION_BINS = 15


@dataclass(frozen=True)
class Evaluation:
    """Shares from 0 to 1. An answer is right if the corpus accepts it; `strict` wants the label."""

    abstracts: int
    sentences: int
    skipped: int  # records with no labels
    sentence_accuracy: float
    abstract_accuracy: float
    strict_sentence_accuracy: float
    strict_abstract_accuracy: float
    boundary_accuracy: list[float]  # the paper's measure, on the abstracts counted below
    boundary_abstracts: int  # those that have each section once and in order
    calibration_error: float
    f1: dict[str, float]
    confusion: dict[str, dict[str, int]]  # sentences by right label, then by the model's

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


class Outcomes(NamedTuple):
    """Each scored sentence, with labels counted in `names`."""

    names: tuple[str, ...]
    skipped: int
    offsets: Array
    answers: Array
    confidence: Array
    right: Array
    is_accepted: Array


def outcomes(model: Model, batches: Iterable[RecordBatch]) -> Outcomes:
    answers, skipped = Answers(model.result_labels), 0
    pieces = []
    for records in batches:
        analysis, (labels, posteriors) = model.label(records, "ignore")
        is_labelled, right, accepted = answers.truth(records, analysis)
        given, confidence = analysis.sentences.fields[: len(right), LABEL], np.ones(len(right))
        given[analysis.passages.rows] = labels
        confidence[analysis.passages.rows] = posteriors[np.arange(len(labels)), labels]
        kept = is_labelled[owners_of(analysis.offsets)]
        sizes = lengths_of(analysis.offsets)[is_labelled]
        pieces.append((sizes, given[kept], confidence[kept], right[kept], accepted[kept]))
        skipped += len(records) - len(sizes)
    if not any(len(piece[0]) for piece in pieces):
        raise InputError(UNLABELLED)
    sizes, given, confidence, right, accepted = map(np.concatenate, zip(*pieces, strict=True))

    names = (*answers.names, NO_ANSWER)
    own = np.array([names.index(counterpart(n, model.result_labels) or n) for n in names])
    given[given < 0] = len(names) - 1
    is_accepted = (bits_to_mask(accepted, len(names)) & (own == given[:, None])).any(axis=1)
    return Outcomes(names, skipped, offsets_of(sizes), given, confidence, own[right], is_accepted)


def score(model: Model, batches: Iterable[RecordBatch]) -> Evaluation:
    found = outcomes(model, batches)
    names, _, offsets, given, confidence, right, is_accepted = found
    counts = np.zeros((len(names), len(names)), np.int64)
    np.add.at(counts, (np.where(is_accepted, given, right), given), 1)
    either = counts.sum(axis=0) + counts.sum(axis=1)
    used = np.flatnonzero(either).tolist()
    boundaries = boundaries_right(found, tuple(n for n in model.labels if n != OTHER))
    bins = np.minimum(confidence * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
    return Evaluation(
        abstracts=len(offsets) - 1,
        sentences=len(given),
        skipped=found.skipped,
        sentence_accuracy=float(is_accepted.mean()),
        abstract_accuracy=float(np.minimum.reduceat(is_accepted, offsets[:-1]).mean()),
        strict_sentence_accuracy=float((given == right).mean()),
        strict_abstract_accuracy=float(np.minimum.reduceat(given == right, offsets[:-1]).mean()),
        boundary_accuracy=boundaries.mean(axis=0).tolist() if len(boundaries) else [],
        boundary_abstracts=len(boundaries),
        calibration_error=float(abs(np.bincount(bins, confidence - is_accepted)).sum() / len(bins)),
        f1={names[i]: float(2 * counts[i, i] / either[i]) for i in used if names[i] != NO_ANSWER},
        confusion={
            names[i]: {names[j]: int(counts[i, j]) for j in used} for i in used if counts[i].any()
        },
    )


def boundaries_right(found: Outcomes, labels: tuple[str, ...]) -> Array:
    """For each abstract in fixed order and each inner boundary: does the section start there?"""
    order = fixed_order(labels)
    rows, right, offsets = sections_in_order(found.names, found.right, found.offsets, order)
    given = section_numbers(found.names, order)[found.answers[rows]]

    def starts(sections: Array) -> Array:
        is_in = sections[:, None] == np.arange(1, len(order))
        return np.minimum.reduceat(np.where(is_in, rows[:, None], len(found.right)), offsets[:-1])

    return starts(given) == starts(right) if len(rows) else np.zeros((0, 0), bool)
