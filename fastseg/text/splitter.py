"""The sentence splitter on its own."""

import functools

import numpy as np

from fastseg.arrays import Array
from fastseg.errors import InputError, InputTypeError
from fastseg.jit import allocating_kernel
from fastseg.text.analysis import NO_PARTS
from fastseg.text.characters import MARGIN, ORIGIN, Text, classify, unicode_tables
from fastseg.text.heading_rules import HeadingTables, standard_tables
from fastseg.text.layout import COLUMNS, END, START
from fastseg.text.sentences import Sentences, split

_MOST_BYTES = 2**31 - 1  # offsets are int32


def split_sentences(text: str) -> list[tuple[int, int]]:
    """The (start, end) of each sentence, in code points. Headings belong to no sentence.

    >>> split_sentences("Doses fell. mRNA rose.")
    [(0, 11), (12, 22)]
    """
    if not isinstance(text, str):
        raise InputTypeError(f"split_sentences takes a str, not {type(text).__name__}")
    encoded = text.encode("utf-8", "surrogatepass")
    if len(encoded) > _MOST_BYTES:
        raise InputError("split_sentences takes at most 2 GB of text")
    return _split(encoded, *_tables())


@functools.cache
def _tables() -> tuple[Array, ...]:
    """Bare arrays, since numba is slow to unpack tuples of them."""
    return *unicode_tables(), *standard_tables()


@allocating_kernel
def _split(
    encoded: bytes, wide: Array, folded: Array, phrases: Array, words: Array, keyword_labels: Array
) -> list[tuple[int, int]]:
    size, rows = len(encoded), len(encoded) // 2 + 1
    buffers = np.empty((2, ORIGIN + size + MARGIN), np.uint8)
    text = Text(buffers[0], buffers[1], wide, folded)
    out = Sentences(np.empty((rows, COLUMNS), np.int32), np.empty(rows, np.int64))
    classify(np.frombuffer(encoded, np.uint8), 0, size, text)
    count = split(
        text, size, NO_PARTS, False, HeadingTables(phrases, words, keyword_labels), out, 0, rows
    )
    return [(out.fields[row, START], out.fields[row, END]) for row in range(count)]
