"""A sentence's hashed features, and the vocabulary that gives the common ones a table row.

The vocabulary holds 16-bit fingerprints in buckets of eight, so a look-up is one vector
comparison, the whole index stays in cache, and no word can be read back out of a model.
"""

from typing import NamedTuple

import numpy as np

from fastseg import simd
from fastseg.arrays import Array
from fastseg.jit import inline, kernel
from fastseg.simd import Vector
from fastseg.text.characters import LETTER, WORD

BUCKET = 8
_LANES = 16
_PER_TOKEN = 3  # the word, and its pairs with each of the two words before it
_OPENING, _EARLY = 4, 8  # the first words count again, as a phrase and singly
PADDING = 64  # spare entries that vector code may touch
_A, _B, _C = 0x9E3779B1, 0x85EBCA6B, 0xC2B2AE35


class Vocabulary(NamedTuple):
    fingerprints: Array  # uint16, one for each row; 0 in a free one
    is_common: Array  # uint8: whether the row is one of the commonest words


class Sentences(NamedTuple):
    """Sentence i has the tokens `starts[i]:ends[i]`."""

    starts: Array
    ends: Array
    keys: Array  # only the low 32 bits count, and training keeps no more
    forms: Array


class Bags(NamedTuple):
    """The table rows of each sentence's features."""

    offsets: Array
    rows: Array  # uint32
    familiarity: Array  # int32 [sentence, (common words, all words and numbers)]


def find_rows(vocabulary: Vocabulary, sentences: Sentences) -> Bags:
    sizes, count = sentences.ends - sentences.starts, len(sentences.starts)
    room = _PER_TOKEN * int(np.add.reduce(sizes)) + (_OPENING + _EARLY) * count + PADDING
    bags = Bags(
        np.zeros(count + 1, np.int64), np.empty(room, np.uint32), np.empty((count, 2), np.int32)
    )
    _find_rows(vocabulary, sentences, _scratch(sizes), bags)
    return bags


def choose_vocabulary(sentences: Sentences, rows: int, common_words: int) -> Vocabulary:
    """The commonest features that fit in `rows` rows, or in fewer if the corpus is small."""
    sizes = sentences.ends - sentences.starts
    slots = 1 << min(24, int(_PER_TOKEN * sizes.sum() + 1024).bit_length())
    features, counts = np.zeros(slots, np.uint32), np.zeros(slots, np.int32)
    is_word = np.zeros(slots, np.uint8)
    _count(sentences, _scratch(sizes), features, counts, is_word)
    order = np.flatnonzero(counts >= 2)
    order = order[np.argsort(-counts[order], kind="stable")]
    rows = min(rows, max(BUCKET, 1 << (2 * len(order)).bit_length()))
    is_common = is_word[order] * (np.cumsum(is_word[order]) <= common_words)
    vocabulary = Vocabulary(np.zeros(rows, np.uint16), np.zeros(rows, np.uint8))
    _fill(vocabulary, features[order], is_common)
    return vocabulary


def _scratch(sizes: Array) -> Array:
    longest = int(np.maximum.reduce(sizes, initial=0))
    return np.empty((_PER_TOKEN + 2) * (longest + PADDING), np.uint32)


@inline
def _scramble(features: Vector) -> Vector:
    features = (features ^ (features >> 15)) * _B
    return (features ^ (features >> 13)) * _C


@inline
def _hash_features(sentences: Sentences, sentence: int, out: Array) -> int:
    """Write a sentence's features, its words first, and return how many."""
    start, size = sentences.starts[sentence], sentences.ends[sentence] - sentences.starts[sentence]
    keys = _PER_TOKEN * size + PADDING  # a copy with zeros before it, for the start
    out[keys - 1] = out[keys - 2] = 0
    for i in range(size):
        out[np.uint64(keys + i)] = simd.element(sentences.keys, start + i)
    # Kind by kind, since each store may run over into the place of the next kind.
    for kind in range(_PER_TOKEN):
        for i in range(0, size, _LANES):
            before = simd.load(out, keys + i - kind, _LANES) * (_A if kind else 0) + kind
            simd.store(out, kind * size + i, _scramble(before + simd.load(out, keys + i, _LANES)))
    simd.store(out, _PER_TOKEN * size, _scramble(simd.load(out, keys, _EARLY) + 3))
    count, opening = _PER_TOKEN * size + min(size, _EARLY), simd.fill(out, 1, 4)
    for i in range(min(size, _OPENING)):
        opening = _scramble(opening * _A + out[keys + i])
        simd.store(out, count, opening)
        count += i > 0  # the first word alone is already a pair
    return count


@inline
def _place(vocabulary: Vocabulary, feature: int) -> tuple[int, int]:
    """The first row of a feature's bucket, and its fingerprint."""
    bucket = np.uint64(feature) * np.uint64(len(vocabulary.fingerprints) // BUCKET) >> np.uint64(32)
    return np.int64(bucket) * BUCKET, feature & 0xFFFF | 1 << 15  # type: ignore[return-value]


@inline
def _row(vocabulary: Vocabulary, feature: int) -> tuple[int, bool]:
    """A feature's row and whether it has one. If not, the row is still in range."""
    first, fingerprint = _place(vocabulary, feature)
    matches = simd.to_bits(simd.load(vocabulary.fingerprints, first, BUCKET) == fingerprint)
    return first + (simd.trailing_zeros(matches) & BUCKET - 1), matches != 0


@kernel
def _find_rows(vocabulary: Vocabulary, sentences: Sentences, features: Array, bags: Bags) -> None:
    count = 0
    for sentence in range(len(sentences.starts)):
        total = _hash_features(sentences, sentence, features)
        start, end = sentences.starts[sentence], sentences.ends[sentence]
        common = words = 0
        for i in range(end - start):
            row, is_known = _row(vocabulary, features[i])
            bags.rows[np.uint64(count)] = row
            count += is_known
            common += vocabulary.is_common[np.uint64(row)] & is_known
            words += sentences.forms[np.uint64(start + i)] & WORD != 0
        for i in range(end - start, total):
            row, is_known = _row(vocabulary, features[np.uint64(i)])
            bags.rows[np.uint64(count)] = row
            count += is_known
        bags.offsets[sentence + 1] = count
        bags.familiarity[sentence, 0], bags.familiarity[sentence, 1] = common, words


@kernel
def _count(
    sentences: Sentences, scratch: Array, features: Array, counts: Array, is_word: Array
) -> None:
    """Count in flat memory: features that share a slot vote each other down."""
    for sentence in range(len(sentences.starts)):
        start, end = sentences.starts[sentence], sentences.ends[sentence]
        for i in range(_hash_features(sentences, sentence, scratch)):
            slot = scratch[i] & len(counts) - 1
            if not counts[slot]:
                features[slot] = scratch[i]
                is_word[slot] = i < end - start and sentences.forms[start + i] & LETTER != 0
            counts[slot] += 1 if features[slot] == scratch[i] else -1


@kernel
def _fill(vocabulary: Vocabulary, features: Array, is_common: Array) -> None:
    for i in range(len(features)):
        first, fingerprint = _place(vocabulary, features[i])
        for row in range(first, first + BUCKET):
            if vocabulary.fingerprints[row] == fingerprint:
                break
            if not vocabulary.fingerprints[row]:
                vocabulary.fingerprints[row], vocabulary.is_common[row] = fingerprint, is_common[i]
                break
