"""What a bag of words cannot show: where a sentence stands, and which others it echoes.

Conclusions repeat the terms of the opening, and methods bring in new ones, whatever the topic.
"""

import numpy as np

from fastseg import simd
from fastseg.arrays import Array
from fastseg.jit import kernel
from fastseg.methods.context.features import Sentences
from fastseg.text.tokens import INNER_UPPER, LONG

# Each kind is a count, cut off at LEVELS - 1, that picks a learned vector. In order: sentences
# before, sentences after, twelfths of the abstract before, tokens in sixes; then the sentence's
# terms that also stand earlier, in the previous sentence, in the next, in the first two, and later.
KINDS, LEVELS = 9, 12
TERM_SLOTS = 2048


def find_places(sentences: Sentences, offsets: Array) -> Array:
    """For each sentence and kind, a row of the network's place vectors."""
    count, tokens = len(sentences.starts), int(np.add.reduce(sentences.ends - sentences.starts))
    places, ends = np.empty((count, KINDS), np.int32), np.empty(count + 1, np.int64)
    users, terms = np.zeros(TERM_SLOTS, np.int64), np.empty(tokens + 1, np.uint16)
    _find_places(sentences, offsets, terms, ends, users, np.zeros(8, np.int64), places)
    return places


@kernel
def _find_places(
    sentences: Sentences,
    offsets: Array,
    terms: Array,
    ends: Array,
    users: Array,
    scratch: Array,
    places: Array,
) -> None:
    ends[0] = 0
    for abstract in range(len(offsets) - 1):
        first, size = offsets[abstract], offsets[abstract + 1] - offsets[abstract]
        count = 0
        for i in range(size):
            for token in range(sentences.starts[first + i], sentences.ends[first + i]):
                terms[np.uint64(count)] = simd.element(sentences.keys, token) & TERM_SLOTS - 1
                count += simd.element(sentences.forms, token) & (LONG | INNER_UPPER) != 0
            ends[i + 1] = count
            for term in range(ends[i], count):  # the sentences that use each term, as bits
                users[simd.element(terms, term)] |= 1 << min(i, 61)
        for i in range(size):
            own, row = 1 << min(i, 61), places[first + i]
            scratch[0], scratch[1], scratch[2] = own - 1, own >> 1, own << 1
            scratch[3], scratch[4] = 3 & ~own, -(own << 1)
            others, echoes = simd.load(scratch, 0, 8), simd.fill(np.int64, 8, 0)
            for term in range(ends[i], ends[i + 1]):
                is_shared = others & users[simd.element(terms, term)] != 0
                echoes = simd.where(is_shared, echoes + 1, echoes)
            simd.store(scratch, 0, echoes)
            row[0], row[1], row[2] = i, size - 1 - i, LEVELS * i // size
            row[3] = (sentences.ends[first + i] - sentences.starts[first + i]) // 6
            for kind in range(KINDS):
                level = row[kind] if kind < 4 else scratch[kind - 4]
                row[kind] = kind * LEVELS + min(level, LEVELS - 1)
        for term in range(count):
            users[simd.element(terms, term)] = 0
