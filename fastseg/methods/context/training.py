"""Training the `context` method: from labels, from teachers, or on top of another model."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from fastseg.arrays import Array, bits_to_mask
from fastseg.choices import require_count
from fastseg.decoding.decoder import decode
from fastseg.decoding.lattice import Lattice, padded
from fastseg.errors import InputError
from fastseg.labels import counterpart
from fastseg.methods.context import batches
from fastseg.methods.context.batches import BATCH_SIZE, Batch
from fastseg.methods.context.features import choose_vocabulary, find_rows
from fastseg.methods.context.gradients import accepted_only, marginals
from fastseg.methods.context.learner import Learner, Regime
from fastseg.methods.context.network import head_width
from fastseg.methods.context.scorer import ContextScorer
from fastseg.methods.scorer import Examples, Progress, Trained
from fastseg.storage import Stored

_LAYERS, _TABLE_ROWS, _COMMON_WORDS = 3, 1 << 17, 1000
_FROM_LABELS = Regime(0.6, 0.3, 0.015, 2e-3)
_FROM_TEACHERS = Regime(0.3, 0.1, 0.03, 2e-3)  # their soft labels need less regularising
_ADAPTING = Regime(0.6, 0.3, 0.015, 5e-4)
_EPOCHS, _LEAST_STEPS, _MOST_STEPS, _WARM_UP_STEPS = 14, 150, 100_000, 50
_STUDENT_PATIENCE = 3  # its epochs for each of a teacher's
_TEMPERATURES = 1.1 ** np.arange(-3, 18)


@dataclass(frozen=True, kw_only=True)
class ContextSettings:
    epochs: int | None = None  # default: 14, more for a small corpus and fewer for a huge one
    teachers: int = 0
    seed: int = 0

    def __post_init__(self) -> None:
        for name, least in (("epochs", 1), ("teachers", 0), ("seed", 0)):
            if name != "epochs" or self.epochs is not None:
                object.__setattr__(
                    self, name, require_count(name, getattr(self, name), least=least)
                )


def train_context(
    examples: Examples, settings: ContextSettings, base: Stored | None, progress: Progress
) -> Trained:
    """With teachers, that many networks learn the labels, and the model learns their mean."""
    if not len(examples.keys):
        raise InputError("the corpus has no words")
    trainer = _Trainer(examples, settings, base, progress)
    if settings.teachers:
        learner = trainer.from_teachers(settings.teachers)
    else:
        learner = trainer.from_labels()
    training: dict[str, Any] = {"abstracts": len(trainer.training), "epochs": trainer.epochs}
    if base:
        training["adapted_from"] = {
            "fingerprint": base.fingerprint(),
            **{name: base.header[name] for name in ("settings", "training")},
        }
    if len(trainer.held_out):
        training["held_out"] = trainer.calibrate(learner)
    return Trained({"labels": list(trainer.labels), "training": training}, trainer.export(learner))


class _Trainer:
    def __init__(
        self, examples: Examples, settings: ContextSettings, base: Stored | None, progress: Progress
    ) -> None:
        self._examples, self._progress = examples, progress
        self._random = np.random.default_rng(settings.seed)
        self.training, self.held_out, unlabelled = batches.split(examples)
        self._transfer = np.append(self.training, unlabelled)  # what a student sees

        used = np.unique(examples.labels[examples.accepted != 0]).tolist()
        self._base = base and ContextScorer(base)
        self._base_labels = base.names("labels") if base else ()
        if used[-1] < len(self._base_labels):  # nothing new, so the base keeps all it knows
            used = list(range(len(self._base_labels)))
        self.labels = tuple(examples.names[label] for label in used)
        self._accepted = bits_to_mask(examples.accepted, len(examples.names))[:, used]
        if self._base:
            self._vocabulary = self._base.vocabulary
        else:
            seen = batches.whole(examples, self._transfer).sentences
            self._vocabulary = choose_vocabulary(seen, _TABLE_ROWS, _COMMON_WORDS)

        steps, student_steps = (
            math.ceil(len(a) / BATCH_SIZE) for a in (self.training, self._transfer)
        )
        usual = min(max(_EPOCHS, math.ceil(_LEAST_STEPS / steps)), math.ceil(_MOST_STEPS / steps))
        self.epochs = settings.epochs or usual
        with_teachers = settings.teachers * steps + _STUDENT_PATIENCE * student_steps
        self._done, self._total = 0, self.epochs * (with_teachers if settings.teachers else steps)

    def from_labels(self) -> Learner:
        regime = _ADAPTING if self._base else _FROM_LABELS
        return self._fit(self._new_learner(), self.training, self.epochs, regime, self._right)

    def from_teachers(self, count: int) -> Learner:
        scores = np.zeros((len(self._accepted), head_width(len(self.labels))), np.float32)
        portions = np.array_split(self._transfer, len(self._transfer) // 512 + 1)
        for teacher in (self.from_labels() for _ in range(count)):
            for some in portions:
                rows, offsets, sentences, _ = batches.whole(self._examples, some)
                scores[rows] += teacher.scores(sentences, offsets) / count
        student = self._new_learner()
        # Scores mean little away from their neighbours, so a disturbed abstract gets posteriors.
        alone = np.zeros((len(scores), len(self.labels)), np.float32)
        for some in portions:
            rows, offsets, _, _ = batches.whole(self._examples, some)
            posteriors = decode(student.lattice(scores[rows], offsets)).posteriors
            alone[rows] = np.log(posteriors[:, : len(self.labels)] + 1e-9)

        def taught(batch: Batch, _: Lattice) -> Array:
            own, disturbed = scores[batch.rows], batch.is_disturbed
            own[disturbed] = 0
            own[disturbed, : len(self.labels)] = alone[batch.rows[disturbed]]
            return marginals(student.lattice(own, batch.offsets))

        epochs = _STUDENT_PATIENCE * self.epochs
        return self._fit(student, self._transfer, epochs, _FROM_TEACHERS, taught)

    def calibrate(self, learner: Learner) -> dict[str, Any]:
        """Scale the scores so that held-out labels are likeliest, and say how many are right."""
        rows, offsets, sentences, _ = batches.whole(self._examples, self.held_out)
        scores, accepted = learner.scores(sentences, offsets), self._accepted[rows]

        def loss(temperature: float) -> float:
            paths = decode(learner.lattice(scores / np.float32(temperature), offsets))
            chance = (paths.posteriors[:, : len(self.labels)] * accepted).sum(axis=1)
            return -np.log(chance + 1e-9).mean()

        temperature = np.float32(min(_TEMPERATURES, key=loss))
        for values in (learner.weights.head, learner.weights.head_bias):
            values /= temperature
        is_right = accepted[np.arange(len(rows)), decode(learner.lattice(scores, offsets)).labels]
        return {
            "abstracts": len(self.held_out),
            "sentence_accuracy": round(float(is_right.mean()), 4),
            "abstract_accuracy": round(
                float(np.minimum.reduceat(is_right, offsets[:-1]).mean()), 4
            ),
        }

    def export(self, learner: Learner) -> dict[str, Array]:
        scale = max(np.abs(learner.table).max(), np.float32(1e-6)) / 127
        sample = self.training[:: len(self.training) // 2000 + 1]
        bags = find_rows(self._vocabulary, batches.whole(self._examples, sample).sentences)
        common, words = bags.familiarity.sum(axis=0)
        return {
            **self._vocabulary._asdict(),
            "table": np.rint(learner.table / scale).astype(np.int8),
            "table_scale": np.array([scale], np.float32),
            "usual_share": np.array([common / max(words, 1)], np.float32),
            **{name: values.copy() for name, values in learner.weights._asdict().items()},
        }

    def _right(self, batch: Batch, lattice: Lattice) -> Array:
        return marginals(accepted_only(lattice, self._accepted[batch.rows]))

    def _fit(
        self,
        learner: Learner,
        abstracts: Array,
        epochs: int,
        regime: Regime,
        targets: Callable[[Batch, Lattice], Array],
    ) -> Learner:
        steps = epochs * math.ceil(len(abstracts) / BATCH_SIZE)
        passes = (batches.epoch(self._examples, abstracts, self._random) for _ in range(epochs))
        for step, batch in enumerate(batch for one in passes for batch in one):
            pace = min((step + 1) / _WARM_UP_STEPS, 1 - step / steps)
            learner.step(batch.sentences, batch.offsets, partial(targets, batch), regime, pace)
            self._done += 1
            self._progress(self._done, self._total)
        return learner

    def _new_learner(self) -> Learner:
        base = self._base
        layers = len(base.weights.gates) if base else _LAYERS
        learner = Learner(self._vocabulary, layers, len(self.labels), self._random)
        if base:
            learner.table[:] = base.table * base.table_scale
            own, inherited = _shared_head_columns(self.labels, self._base_labels)
            for name, values in learner.weights._asdict().items():
                if name.startswith("head"):
                    values[..., own] = getattr(base.weights, name)[..., inherited]
                else:
                    values[:] = getattr(base.weights, name)
        return learner


def _shared_head_columns(labels: tuple[str, ...], base: tuple[str, ...]) -> tuple[Array, Array]:
    """The head's columns for the labels that both models have, and for the moves between them."""
    matches = [(i, counterpart(label, base)) for i, label in enumerate(labels)]
    pairs = np.array([(i, base.index(match)) for i, match in matches if match], int).reshape(-1, 2)

    def columns(places: Array, count: int) -> Array:
        return (np.append(0, places + 1)[:, None] * padded(count) + places).ravel()

    return columns(pairs[:, 0], len(labels)), columns(pairs[:, 1], len(base))
