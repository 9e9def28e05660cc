"""Tokens: runs of letters and digits, and single marks. Spacing around marks does not matter."""

from typing import NamedTuple

import numpy as np

from fastseg import simd
from fastseg.arrays import Array
from fastseg.jit import subkernel
from fastseg.text.characters import (
    DIGIT,
    LETTER,
    ORIGIN,
    SPACE,
    TAIL,
    UPPER,
    WIDE,
    WORD,
    Text,
    below,
    folded_key,
    skip,
)
from fastseg.text.keys import key_at, keys_of, look_up, word_table

NUMBER = "0"  # how the one word for every number is spelled
NUMBER_KEY = int(keys_of([NUMBER])[0])
# A token's form is the class of its first character, and these bits.
INNER_UPPER, HAS_DIGIT, LONG, REGISTRY_NUMBER = 8, 16, 32, 64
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


@subkernel
def tokenise(text: Text, start: int, end: int, tokens: Tokens, count: int) -> int:
    """Append the tokens of a range to the first `count`, and return the new count."""
    classes, lower = text.classes, text.lower
    for block in range(start, end, 64):
        kinds = simd.load(classes, block, 64)
        goes_on = (kinds & WORD != 0) & (simd.load(classes, block - 1, 64) & WORD != 0)
        starts = simd.to_bits(kinds & (SPACE | TAIL) == 0) & ~simd.to_bits(goes_on)
        if block == start:  # a heading may be glued to the word after it
            starts |= simd.to_bits(goes_on) & np.uint64(1)
        starts &= below(end - block)
        while starts:
            first = block + simd.trailing_zeros(starts)
            starts &= starts - np.uint64(1)

            own = simd.load(classes, first, 32)
            size = max(simd.trailing_zeros(~simd.to_bits(own & WORD != 0)), 1)
            inside = below(size)
            if size == 32:
                size = skip(classes, WORD, first, end) - first
            size = min(size, end - first)
            key = key_at(lower, first, size)
            letters = simd.to_bits(own & LETTER != 0) & inside
            digits = simd.to_bits(own & DIGIT != 0) & inside
            if simd.to_bits(own & WIDE != 0) & letters:
                key = folded_key(text, first, first + size)

            form = classes[np.uint64(first)] & WORD
            form |= INNER_UPPER * (simd.to_bits(own & UPPER != 0) & inside > np.uint64(1))
            form |= HAS_DIGIT * (digits != 0) | LONG * (size > 6)
            if simd.popcount(digits) >= 4 and letters:
                prefix = key_at(lower, first, simd.trailing_zeros(digits))
                form |= REGISTRY_NUMBER * look_up(_REGISTRIES, prefix)
            place = np.uint64(count)
            tokens.keys[place] = NUMBER_KEY if digits == inside else key
            tokens.forms[place] = form
            if len(tokens.places):
                tokens.places[place, 0] = first - ORIGIN
                tokens.places[place, 1] = first + size - ORIGIN
            count += 1
    return count
