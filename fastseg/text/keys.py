"""Words as 64-bit keys, and hash tables of them that kernels can read."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fastseg import simd
from fastseg.arrays import Array, frozen
from fastseg.jit import inline, subkernel

_ODD = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
# For each length up to 16, the bits that it covers of a first and of a second eight bytes.
_COVERED = np.array([divmod((1 << 8 * n) - 1, 1 << 64)[::-1] for n in range(17)], np.uint64)


@inline
def mix(word: Any) -> Any:
    """Scramble a uint64, one to one. Zero stays zero, so padding changes no key."""
    word = word * _ODD
    word = (word ^ (word >> _HALF)) * _ODD
    return word ^ (word >> _HALF)


@inline
def short_at(data: Array, start: int, length: int) -> tuple[Any, Any]:
    """Up to 16 bytes as two uint64s, padded with zeros."""
    low = simd.load_word(data, start) & simd.element(_COVERED, 2 * length)
    return low, simd.load_word(data, start + 8) & simd.element(_COVERED, 2 * length + 1)


@inline
def key_at(letters: Array, start: int, length: int) -> int:
    """The key of `letters[start:start + length]`, which 16 readable bytes must follow."""
    low, high = short_at(letters, start, min(length, 16))
    if length > 16:
        high ^= _key_of_rest(letters, start + 16, length - 16)
    return np.int64(mix(low ^ mix(high)))  # type: ignore[return-value]


@subkernel
def _key_of_rest(letters: Array, start: int, length: int) -> Any:
    key = np.uint64(0)
    while length:
        size = (length - 1 & 7) + 1
        length -= size
        key = mix(key ^ short_at(letters, start + length, size)[0])
    return key


def keys_of(words: Sequence[str]) -> Array:
    """What `key_at` gives for each case-folded word."""
    encoded = [word.encode("utf-8", "surrogatepass") for word in words]
    chunks = max(map(len, encoded), default=0) // 8 + 1
    keys = np.zeros(len(encoded), np.uint64)
    for column in np.array(encoded, f"S{8 * chunks}").view("<u8").reshape(-1, chunks).T[::-1]:
        keys = mix.py_func(keys ^ column)  # type: ignore[attr-defined]
    return keys.view(np.int64)


def word_table(values: Mapping[str, int]) -> Array:
    """A table for `look_up`, from words to integers other than 0."""
    return key_table(dict(zip(keys_of(list(values)).tolist(), values.values(), strict=True)))


def key_table(values: Mapping[int, int]) -> Array:
    # So sparse that a miss, the usual case, nearly always meets an empty slot at once.
    slots = 1 << (16 * len(values)).bit_length()
    filled: dict[int, tuple[int, int]] = {}
    for key, value in values.items():
        slot = key % slots
        while slot in filled:
            slot = (slot + 1) % slots
        filled[slot] = key, value
    table = np.zeros((slots, 2), np.int64)
    table[list(filled)] = np.array(list(filled.values()), np.int64).reshape(-1, 2)
    return frozen(table, np.int64)


@inline
def look_up(table: Array, key: int) -> int:
    """The value under `key`, or 0."""
    last = len(table) - 1
    slot = key & last
    while (table[slot, 0] != key) & (table[slot, 1] != 0):
        slot = (slot + 1) & last
    return table[slot, 1]
