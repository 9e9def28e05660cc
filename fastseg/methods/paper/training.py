"""Training the paper's models: choose the words, store the rows, count the lengths."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fastseg.arrays import Array, offsets_of, runs
from fastseg.choices import require_count
from fastseg.errors import InputError, UsageError
from fastseg.labels import OTHER
from fastseg.methods.paper.features import Vectoriser, entropies
from fastseg.methods.paper.lengths import LENGTHS, scaled_lengths
from fastseg.methods.paper.order import fixed_order, sections_in_order
from fastseg.methods.paper.scorer import PAIR_READINGS, inner_gaps, pair_stretches
from fastseg.methods.scorer import Examples, Trained


@dataclass(frozen=True, kw_only=True)
class PaperSettings:
    n_features: int = 600
    min_count: int = 20
    k: int = 50
    pair: str = "ordered"
    length_prior: bool = True
    labels: Sequence[str] | None = None  # the sections in order; default: as the corpus has them

    def __post_init__(self) -> None:
        for name in ("n_features", "min_count", "k"):
            object.__setattr__(self, name, require_count(name, getattr(self, name)))
        if self.pair not in PAIR_READINGS:
            raise UsageError(f"pair must be 'ordered' or 'pooled', not {self.pair!r}")
        if not isinstance(self.length_prior, bool):
            raise UsageError(f"length_prior must be True or False, not {self.length_prior!r}")
        if self.labels is not None:
            if isinstance(self.labels, str) or not 0 < len(self.labels) == len(set(self.labels)):
                raise UsageError("labels must be a list of distinct names")
            object.__setattr__(self, "labels", list(self.labels))


def train_paper(examples: Examples, method: str, settings: PaperSettings) -> Trained:
    labels = tuple(settings.labels or _section_order(examples))
    kept, sections, offsets = sections_in_order(
        examples.names, examples.labels, examples.offsets, labels
    )
    if not len(kept):
        raise InputError(f"no abstract has the sections {', '.join(labels)} in that order")
    sizes = np.diff(examples.token_offsets)[kept]
    keys = examples.keys[runs(examples.token_offsets[kept], sizes)]
    words, entropy = _choose_words(keys, np.repeat(sections, sizes), examples.spellings, settings)

    vectoriser = Vectoriser(words)
    found, found_offsets = vectoriser.find(keys, offsets_of(sizes))
    starts = np.union1d(np.flatnonzero(np.diff(sections)) + 1, offsets[:-1])
    ends = np.append(starts[1:], len(sections))
    if method == "group":
        stretches = found_offsets[starts], found_offsets[ends], found_offsets[ends]
        classes = sections[starts]
    else:
        gaps = inner_gaps(offsets)
        stretches = pair_stretches(found_offsets, gaps, settings.pair)
        classes = sections[gaps - 1] * len(labels) + sections[gaps]
    matrix = vectoriser.vectors(found, *stretches)
    origins, size = np.repeat([offsets[:-1], np.diff(offsets)], len(labels), axis=1)
    lengths = scaled_lengths(starts - origins, ends - origins, size)

    used = len(offsets) - 1
    training = {"abstracts": used, "left_out": len(examples.offsets) - 1 - used}
    arrays = {
        "entropies": entropy,
        "offsets": matrix.offsets,
        "columns": matrix.columns,
        "weights": matrix.weights.astype(np.uint8),
        "classes": classes.astype(np.int16),
        "length_counts": np.bincount(lengths, minlength=LENGTHS).astype(np.int64),
    }
    return Trained({"labels": list(labels), "training": training, "words": list(words)}, arrays)


def _section_order(examples: Examples) -> tuple[str, ...]:
    """The corpus's labels but OTHER, by mean position."""
    sizes = np.diff(examples.offsets)
    positions = (runs(np.zeros_like(sizes), sizes) + 0.5) / np.repeat(sizes, sizes)
    used = [int(label) for label in np.unique(examples.labels) if examples.names[label] != OTHER]
    used.sort(key=lambda label: positions[examples.labels == label].mean())
    return fixed_order(tuple(examples.names[label] for label in used))


def _choose_words(
    keys: Array, sections: Array, spellings: dict[int, str], settings: PaperSettings
) -> tuple[tuple[str, ...], Array]:
    """The words of lowest entropy over the sections, among those seen often enough."""
    distinct, which = np.unique(keys, return_inverse=True)
    width = sections.max(initial=0) + 1
    counts = np.bincount(which * width + sections, minlength=len(distinct) * width)
    counts = counts.reshape(-1, width)
    often = counts.sum(axis=1) >= settings.min_count
    candidates = zip(entropies(counts[often]).tolist(), distinct[often].tolist(), strict=True)
    ranked = sorted((entropy, spellings[key]) for entropy, key in candidates if key in spellings)
    if not ranked:
        raise InputError(f"no word occurs {settings.min_count} times: lower min_count")
    entropy, words = zip(*ranked[: settings.n_features], strict=True)
    return words, np.array(entropy)
