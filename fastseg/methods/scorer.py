"""What a method is to the rest of the package, and what methods learn from."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from fastseg.arrays import Array
from fastseg.storage import Stored
from fastseg.text.analysis import Analysis

Progress = Callable[[int, int], None]  # steps done, steps in all


class Labelling(NamedTuple):
    """For each passage of an analysis: its label, or -1 if no path fits, and all posteriors."""

    labels: Array
    posteriors: Array


class Scorer(Protocol):
    max_sentences: int

    def __init__(self, stored: Stored) -> None:
        """Check everything that a kernel will read, and raise InputError if it is damaged."""

    def label(self, analysis: Analysis) -> Labelling: ...

    def warm_up(self) -> None:
        """Compile whatever a first, short abstract does not."""


@dataclass(frozen=True)
class Examples:
    """Labelled abstracts as tokens, without headings or boilerplate."""

    names: tuple[str, ...]  # what `labels` counts in
    offsets: Array  # of each abstract's sentences
    labels: Array
    accepted: Array  # the labels that count as right, as bits; 0 in an unlabelled abstract
    token_offsets: Array
    keys: Array
    forms: Array
    spellings: dict[int, str]  # of each word's key, where the method asked for them


class Trained(NamedTuple):
    """What training adds to a model file."""

    header: dict[str, Any]
    arrays: dict[str, Array]
