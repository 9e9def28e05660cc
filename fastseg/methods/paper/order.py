"""The fixed order of sections, and the abstracts that follow it."""

import numpy as np

from fastseg.arrays import Array
from fastseg.labels import BACKGROUND, OBJECTIVE, OTHER, STANDARD, label_bits


def fixed_order(labels: tuple[str, ...]) -> tuple[str, ...]:
    """A user's labels as they come; of the standard ones, the paper's four."""
    if not set(labels) <= set(STANDARD) or BACKGROUND not in labels:
        return labels
    return tuple(label for label in STANDARD if label in labels and label != OBJECTIVE)


def section_numbers(names: tuple[str, ...], order: tuple[str, ...]) -> Array:
    """The place in `order` of each name's counterpart, or -1."""
    return np.array([label_bits((name,), order).bit_length() - 1 for name in names])


def sections_in_order(
    names: tuple[str, ...], labels: Array, offsets: Array, order: tuple[str, ...]
) -> tuple[Array, Array, Array]:
    """With OTHER cut out, the abstracts that have each section once and in order.

    Returns their sentences, each one's section, and the abstracts' offsets among them.
    """
    section_of = section_numbers(names, order)
    is_cut = (np.array(names) == OTHER) & (section_of < 0)
    sentences = np.flatnonzero(~is_cut[labels])
    owners = np.searchsorted(offsets, sentences, "right") - 1
    sections = section_of[labels[sentences]]
    is_first = np.diff(owners, prepend=-1) > 0
    steps = np.diff(sections, prepend=0)
    is_wrong = np.where(is_first, sections != 0, (steps < 0) | (steps > 1))
    is_wrong |= np.roll(is_first, -1) & (sections != len(order) - 1)
    is_kept = ~np.isin(owners, owners[is_wrong])
    kept_offsets = np.append(np.flatnonzero(is_first[is_kept]), is_kept.sum())
    return sentences[is_kept], sections[is_kept], kept_offsets
