"""Tokens: runs of letters and digits, and single marks. Spacing around marks does not matter."""

from typing import NamedTuple

import numpy as np

from fastseg import simd
from fastseg.arrays import Array
from fastseg.jit import inline
from fastseg.text.characters import (
    DIGIT,
    FOLDS,
    LETTER,
    ORIGIN,
    SPACE,
    TAIL,
    UPPER,
    WORD,
    Text,
    below,
    find,
    folded_key,
    skip,
)
from fastseg.text.keys import key_at, keys_of, look_up, short_at, word_table

NUMBER = "0"  # how the one word for every number is spelled
NUMBER_KEY = int(keys_of([NUMBER])[0])
# A token's form is the class of its first character, and these bits.
INNER_UPPER, LONG, REGISTRY_NUMBER = 8, 16, 32
_EACH_BYTE = 0x0101010101010101
# How the numbers of trials and reviews begin, as in NCT01234567.
_REGISTRIES = word_table(
    dict.fromkeys(
        [
            "nct",
            "isrctn",
            "crd",
            "actrn",
            "chictr",
            "umin",
            "drks",
            "irct",
            "ntr",
            "kct",
            "pactr",
            "tctr",
            "jrct",
            "jrcts",
        ],
        1,
    )
)


class Tokens(NamedTuple):
    keys: Array  # int64, of the case-folded spelling
    forms: Array  # uint8
    places: Array  # int32, start and end byte in the abstract; has no rows unless asked for


@inline
def tokenise(text: Text, start: int, end: int, tokens: Tokens, count: int) -> int:
    """Append the tokens of a range to the first `count`, and return the new count."""
    classes, first_token = text.classes, count
    for block in range(start, end, 64):  # each token's start waits in the place of its key
        kinds = simd.load(classes, block, 64)
        goes_on = simd.to_bits(
            (kinds & WORD != 0) & (simd.load(classes, block - 1, 64) & WORD != 0)
        )
        goes_on &= ~np.uint64(block == start)  # a heading may be glued to the word after it
        starts = simd.to_bits(kinds & (SPACE | TAIL) == 0) & ~goes_on & below(end - block)
        count = simd.list_bits(starts, block, tokens.keys, count, 16)
    for token in range(np.uint64(first_token), np.uint64(count)):
        first = tokens.keys[token]
        size = simd.trailing_zeros(~simd.to_bits(simd.load(classes, first, 16) & WORD != 0))
        size = min(max(size, 1), end - first)
        low, high = short_at(classes, first, size)
        kinds, inner = np.int64(low | high), np.int64(low >> np.uint64(8) | high)
        form = (
            np.int64(low) & WORD
            | INNER_UPPER * (inner & UPPER * _EACH_BYTE != 0)
            | LONG * (size > 6)
        )
        has_letter, has_digit = kinds & LETTER * _EACH_BYTE != 0, kinds & DIGIT * _EACH_BYTE != 0
        key = key_at(text.lower, first, size)
        if (size == 16) | has_letter & ((kinds & FOLDS * _EACH_BYTE != 0) | has_digit & (size > 6)):
            size = skip(classes, WORD, first, end) - first
            has_letter = find(classes, LETTER, first, first + size) < first + size
            key = folded_key(text, first, first + size)
            form |= REGISTRY_NUMBER * _is_registry_number(text, first, first + size)
        tokens.keys[token] = NUMBER_KEY if has_digit & (not has_letter) else key
        tokens.forms[token] = form
        if len(tokens.places):
            tokens.places[token, 0], tokens.places[token, 1] = first - ORIGIN, first + size - ORIGIN
    return count


@inline
def _is_registry_number(text: Text, start: int, end: int) -> bool:
    digits = find(text.classes, DIGIT, start, end)
    return (
        end - digits >= 4 and look_up(_REGISTRIES, key_at(text.lower, start, digits - start)) != 0
    )
