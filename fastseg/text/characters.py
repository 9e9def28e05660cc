"""One abstract's bytes, classified and lower-cased, so that later steps think in ASCII."""

import functools
from typing import NamedTuple

import numpy as np

from fastseg import simd
from fastseg.arrays import Array, frozen
from fastseg.jit import inline, subkernel
from fastseg.text.keys import key_at

# The bits of a byte's class. A point or comma between digits is a DIGIT. WIDE is beyond ASCII,
# TAIL continues a character, and FOLDS is a wide letter that case-folding changes.
UPPER, LOWER, DIGIT, SPACE, WIDE, TAIL, FOLDS = 1, 2, 4, 8, 16, 32, 64
LETTER = UPPER | LOWER
WORD = LETTER | DIGIT
COPYRIGHT_SIGN = 1  # its stand-in

SCRATCH = 512  # bytes at the buffers' start, for spelling out a word or a phrase
ORIGIN = SCRATCH + 64  # where the abstract starts, after a margin of spaces
MARGIN = 192  # spaces after it, so that looking ahead needs no bounds check
_LAST_CODE_POINT = 0x20000  # later ones are nearly all ideographs, like this one
_STAND_INS = {
    "'": "‘’′ʼ´",
    '"': "“”„«»",
    "-": "‐‑‒–—―−",
    ".": "·‧。．",
    ":": "：",
    "<": "≤⩽≦＜",
    ">": "≥⩾≧＞",
    "%": "％",
    chr(COPYRIGHT_SIGN): "©Ⓒⓒ",
}


class Text(NamedTuple):
    """Two buffers with an entry for each byte of one abstract, and Unicode's tables."""

    classes: Array  # uint8
    lower: Array  # uint8: ASCII lower-cased, wide letters as they are, a stand-in for the rest
    wide: Array  # uint8, by code point: class and stand-in
    folded: Array  # uint64, by code point: the UTF-8 of its case-folded form, 0 if unchanged


def text_buffers(longest: int) -> Text:
    buffers = np.empty((2, ORIGIN + longest + MARGIN), np.uint8)
    return Text(buffers[0], buffers[1], *unicode_tables())


@functools.cache
def unicode_tables() -> tuple[Array, Array]:
    code_points = np.arange(_LAST_CODE_POINT + 1, dtype=np.uint32)
    characters = code_points.view("U1")
    wide = np.zeros((len(characters), 2), np.uint8)
    is_upper = np.strings.isupper(characters) | np.strings.istitle(characters)
    wide[np.strings.isalpha(characters), 0] = LOWER
    wide[0x300:0x370, 0] = LOWER  # combining accents
    wide[is_upper, 0] = UPPER
    wide[:, 1] = 128 + code_points % 127  # tells most symbols apart
    wide[np.strings.isspace(characters)] = SPACE, ord(" ")
    wide[[0x200B, 0x200C, 0x200D, 0x2060, 0xFEFF]] = SPACE, ord(" ")  # of no width
    for stand_in, originals in _STAND_INS.items():
        wide[[ord(original) for original in originals]] = 0, ord(stand_in)

    folded = np.zeros(len(characters), np.uint64)
    cased = characters[is_upper | np.strings.islower(characters)].tolist()
    changing = {ord(c): c.casefold().encode() for c in cased if c.casefold() != c}
    folded[list(changing)] = np.array(list(changing.values()), "S8").view("<u8")
    wide[(folded != 0) & (wide[:, 0] != 0), 0] |= FOLDS
    return frozen(wide, np.uint8), frozen(folded, np.uint64)


@subkernel
def classify(data: Array, start: int, size: int, text: Text) -> int:
    """Fill `text` from `data[start:start + size]`, and return its length in code points."""
    classes, lower = text.classes, text.lower
    end = ORIGIN + size
    whole = size & ~63
    for i in range(0, whole, 64):
        simd.store(lower, ORIGIN + i, simd.load(data, start + i, 64))
    for i in range(whole, size):
        lower[np.uint64(ORIGIN + i)] = data[np.uint64(start + i)]
    for i in (SCRATCH, end, end + 64, end + 128):
        simd.store(lower, i, simd.fill(lower, 64, 32))
        simd.store(classes, i, simd.fill(classes, 64, SPACE))

    is_ascii = True
    for i in range(ORIGIN, end, 64):
        byte = simd.load(lower, i, 64)
        is_upper, is_space = byte - 65 < 26, byte <= 32
        before, after = simd.load(lower, i - 1, 64), simd.load(lower, i + 1, 64)
        in_number = ((byte | 2) == ord(".")) & (before - 48 < 10) & (after - 48 < 10)
        kind = simd.where(is_upper, simd.fill(classes, 64, UPPER), 0)
        kind = simd.where(byte - 97 < 26, LOWER, kind)
        kind = simd.where((byte - 48 < 10) | in_number, DIGIT, kind)
        kind = simd.where(byte >= 128, WIDE, simd.where(is_space, SPACE, kind))
        simd.store(classes, i, kind)
        byte = simd.where(is_space & (byte != ord("\n")), 32, byte)
        simd.store(lower, i, simd.where(is_upper, byte | 32, byte))
        is_ascii &= simd.to_bits(byte >= 128) == 0
    return size if is_ascii else size - _classify_wide(text, end)


@inline
def _classify_wide(text: Text, end: int) -> int:
    """Classify the characters beyond ASCII, and count the bytes that continue one."""
    classes, lower = text.classes, text.lower
    tails = 0
    for block in range(ORIGIN, end, 64):
        leads = simd.to_bits(simd.load(lower, block, 64) >= 0xC0)
        leads &= simd.to_bits(simd.load(classes, block, 64) == WIDE)  # not a stand-in
        while leads:
            position = block + simd.trailing_zeros(leads)
            leads &= leads - np.uint64(1)
            code_point, size = _decode(lower, position)
            kind, stand_in = text.wide[code_point, 0], text.wide[code_point, 1]
            if code_point == 0xB7 and classes[position - 1] & classes[position + size] & DIGIT:
                kind = DIGIT  # a raised decimal point
            tails += size - 1
            while size:
                size -= 1
                classes[np.uint64(position + size)] = kind | WIDE | TAIL * (size > 0)
                if not kind & LETTER:
                    lower[np.uint64(position + size)] = stand_in
    return tails


@inline
def _decode(utf8: Array, position: int) -> tuple[int, int]:
    """A code point and its size. Invalid UTF-8 gives some code point and never overruns."""
    lead = np.int64(utf8[position])
    wanted = 1 + (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0)
    code_point, size = lead & (0xFF >> wanted), 1
    while size < wanted and utf8[position + size] & 0xC0 == 0x80:
        code_point = code_point << 6 | utf8[position + size] & 0x3F
        size += 1
    return min(code_point, _LAST_CODE_POINT), size  # type: ignore[return-value]


@inline
def find(classes: Array, kind: int, start: int, end: int) -> int:
    """The first position from `start` whose class has a bit of `kind`, or else `end`."""
    return _first(classes, kind, start, end, 0)


@inline
def skip(classes: Array, kind: int, start: int, end: int) -> int:
    """The first position from `start` whose class has no bit of `kind`, or else `end`."""
    return _first(classes, kind, start, end, 0xFFFFFFFF)


@inline
def _first(classes: Array, kind: int, start: int, end: int, inverted: int) -> int:
    while start < end:
        found = simd.to_bits(simd.load(classes, start, 32) & kind != 0) ^ np.uint64(inverted)
        if found:
            return min(start + simd.trailing_zeros(found), end)
        start += 32
    return end


@inline
def skip_back(classes: Array, kind: int, start: int, end: int) -> int:
    """Where the run of `kind` that ends at `end` begins, looking back no further than `start`."""
    while end > start:
        found = simd.to_bits(simd.load(classes, end - 32, 32) & kind == 0)
        if found:
            return max(end + 32 - simd.leading_zeros(found), start)
        end -= 32
    return start


@inline
def below(count: int) -> int:
    """A uint64 with its lowest `count` bits set; all of them from 64 on."""
    full = ~np.uint64(0)
    return full if count >= 64 else ~(full << np.uint64(count))  # type: ignore[return-value]


@subkernel
def folded_key(text: Text, start: int, end: int) -> int:
    """The key of the letters and digits in a range, case-folded and run together."""
    lower, length = text.lower, 0
    while start < end and length < SCRATCH - 32:
        code_point, size = _decode(lower, start)
        if text.classes[start] & WORD:
            spelled = text.folded[code_point] if size > 1 else np.uint64(0)
            if not spelled:
                spelled = simd.load_word(lower, start) & below(8 * size)
            while spelled:
                lower[length] = spelled & np.uint64(0xFF)
                spelled >>= np.uint64(8)
                length += 1
            start += size
        else:
            start += 1
    return key_at(lower, 0, length)
