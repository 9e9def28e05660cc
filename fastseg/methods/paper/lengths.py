"""The length prior (the paper's section 3.2)."""

from fastseg.arrays import Array

LENGTHS = 11


def scaled_lengths(starts: Array, ends: Array, sentences: Array) -> Array:
    """The length of each section in tenths of its abstract, between its rounded ends."""

    def tenths_left(gap: Array) -> Array:  # round((n - i) / n * 10), halves up
        return (20 * (sentences - gap) + sentences) // (2 * sentences)

    return tenths_left(starts) - tenths_left(ends)


def length_probabilities(counts: Array) -> Array:
    """P(L) = (C(L) + 1) / (S + B)."""
    return (counts + 1) / (counts.sum() + LENGTHS)
