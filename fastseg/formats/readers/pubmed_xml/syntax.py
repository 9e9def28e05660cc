"""XML's small pieces of syntax, checked on bytes. Each returns where the piece ends, or -1."""

import numpy as np

from fastseg import simd
from fastseg.arrays import Array
from fastseg.jit import inline, subkernel

UNFINISHED = -2
_CDATA = int.from_bytes(b"![CDATA[", "little")


@inline
def name_end(data: Array, position: int) -> int:
    while True:
        byte = simd.load(data, position, 32)
        fits = ((byte | 32) - ord("a") < 26) | (byte - ord("0") < 11) | (byte - ord("-") < 2)
        size = simd.trailing_zeros(~simd.to_bits(fits | (byte == ord("_")) | (byte >= 128)))
        position += size
        if size < 32:
            return position


@inline
def is_same(data: Array, first: int, second: int, size: int) -> bool:
    for skip in range(0, size, 32):
        differs = simd.load(data, first + skip, 32) != simd.load(data, second + skip, 32)
        if simd.trailing_zeros(simd.to_bits(differs)) < min(size - skip, 32):
            return False
    return True


@inline
def space_end(data: Array, position: int) -> int:
    while 0 < simd.element(data, position) <= 32:
        position += 1
    return position


@inline
def attributes_end(data: Array, position: int) -> int:
    """From the end of a start tag's name to its `>`."""
    while True:
        name = space_end(data, position)
        if data[name] == ord(">"):
            return name
        if data[name] == ord("/"):
            return name + 1 if data[name + 1] == ord(">") else -1
        equals = space_end(data, name_end(data, name))
        value = space_end(data, equals + 1)
        quote = data[value]
        if name == position or equals == name or data[equals] != ord("="):
            return -1
        if quote != ord('"') and quote != ord("'"):
            return -1
        position, size = value + 1, 32
        while size == 32:
            byte = simd.load(data, position, 32)
            size = min(simd.trailing_zeros(simd.to_bits((byte == quote) | (byte == ord("<")))), 32)
            position += size
        if data[position] != quote:
            return -1
        position += 1


@subkernel
def aside_end(data: Array, position: int, limit: int) -> int:
    """From the `<` of a comment, CDATA section or processing instruction to its `>`."""
    if data[position + 1] == ord("?"):
        mark, marks, position = ord("?"), 1, position + 2
    elif data[position + 2] == data[position + 3] == ord("-"):
        mark, marks, position = ord("-"), 2, position + 4
    elif simd.load_word(data, position + 1) == np.uint64(_CDATA):
        mark, marks, position = ord("]"), 2, position + 9
    else:
        return -1
    for end in range(position + marks, limit):
        if data[end] == ord(">") and data[end - 1] == data[end - marks] == mark:
            return end
    return UNFINISHED


@inline
def reference_end(data: Array, position: int) -> int:
    """From an `&` to its `;`."""
    name = position + 1 + (data[position + 1] == ord("#"))
    end = name_end(data, name)
    return end if end > name and data[end] == ord(";") else -1


@inline
def character_end(data: Array, position: int) -> int:
    """From the first byte of a character beyond ASCII to its last."""
    lead = data[position]
    last = position + 1 + (lead >= 0xE0) + (lead >= 0xF0)
    for tail in range(position + 1, last + 1):
        if data[tail] & 0xC0 != 0x80:
            return -1
    return last if 0xC2 <= lead <= 0xF4 else -1


@inline
def holds(data: Array, start: int, end: int, word: int, size: int) -> bool:
    """Whether a range holds the `size` bytes of `word`, first byte lowest."""
    mask = np.uint64((1 << 8 * size) - 1)
    for block in range(start, end, 32):
        firsts = simd.to_bits(simd.load(data, block, 32) == word & 0xFF)
        while firsts:
            position = block + simd.trailing_zeros(firsts)
            if position < end and simd.load_word(data, position) & mask == np.uint64(word):
                return True
            firsts &= firsts - np.uint64(1)
    return False
