"""Whether a full stop, question mark or exclamation mark ends a sentence.

Each rule looks a bounded way back and ahead, so splitting is linear on any input.
"""

import numpy as np

from fastseg import simd
from fastseg.jit import inline, subkernel
from fastseg.text.characters import (
    DIGIT,
    LETTER,
    LOWER,
    SPACE,
    TAIL,
    UPPER,
    WIDE,
    WORD,
    Text,
    below,
    find,
    skip,
    skip_back,
)
from fastseg.text.words import BEFORE_NUMBER, DOMAIN, LINK, NEVER_LAST, OPENER, SELDOM_LAST, roles

_REACH = 40
_ABSTRACT, _OPYRIGHT = (int.from_bytes(word, "little") for word in (b"abstract", b"opyright"))


@inline
def is_stop(byte: int) -> bool:
    return byte == ord(".") or byte == ord("?") or byte == ord("!")


@inline
def _is_closer(byte: int) -> bool:
    return byte == ord(")") or byte == ord("]") or byte == ord('"') or byte == ord("'")


@inline
def after_stop(text: Text, stop: int, end: int) -> int:
    """Where a sentence would end: past further stops, closing marks and a citation."""
    classes, lower = text.classes, text.lower
    last = stop + 1
    while last < end and (is_stop(lower[last]) or _is_closer(lower[last])):
        last += 1
    if classes[stop - 1] & (SPACE | DIGIT | UPPER) or classes[last] & (SPACE | LETTER):
        return last
    cited, limit = last, min(end, last + _REACH)  # as in "spreads.1,2 We" or "spreads.[3] We"
    bracketed = lower[cited] == ord("[") or lower[cited] == ord("(")
    cited += bracketed
    while cited < limit and (
        classes[cited] & DIGIT or lower[cited] == ord("-") or lower[cited] == ord(",")
    ):
        cited += 1
    cited += bracketed and _is_closer(lower[cited])
    if cited <= end and classes[cited] & SPACE and classes[cited + 1] & UPPER:
        return cited if classes[cited - 1 - bracketed] & DIGIT else last
    return last


@inline
def plainly_ends(text: Text, stop: int) -> bool:
    """The usual case: a long word, a point, a space, a capital, and no bracket soon after."""
    before, after = simd.load(text.classes, stop - 8, 8), simd.load(text.lower, stop, 64)
    is_spaced = (text.classes[stop + 1] == SPACE) & (text.classes[stop + 2] == UPPER)
    is_long = simd.to_bits(before == LOWER) >> np.uint64(1) == 0x7F
    closing = simd.to_bits((after == ord(")")) | (after == ord("]")))
    return is_spaced & is_long & (closing == 0)


@subkernel
def ends_sentence(text: Text, start: int, stop: int, last: int, following: int, end: int) -> bool:
    """Whether the sentence from `start` ends at `last`, and another begins at `following`."""
    classes, lower = text.classes, text.lower
    if classes[stop] & WIDE and classes[last - 1] & TAIL and last - stop >= 3:
        return classes[following] & WIDE != 0 or following > last  # an ideographic full stop
    word = skip_back(classes, WORD, max(start, stop - _REACH), stop)
    role = roles(text, word, stop) if lower[stop] == ord(".") and last == stop + 1 else 0
    if following == last:
        return not role & (NEVER_LAST | SELDOM_LAST) and _is_glued(text, start, word, stop, last)
    mark = lower[following]
    if mark == ord(",") or mark == ord(";") or mark == ord(")") or is_stop(mark):
        return False
    if _is_list_number(text, start, word, stop) or _in_brackets(text, start, last, end):
        return False

    next_word = find(classes, WORD, following, min(end, following + 4))
    next_end = skip(classes, WORD, next_word, min(end, next_word + _REACH))
    is_capital = classes[next_word] & UPPER != 0
    # mRNA, p53 and β-catenin keep their case at the start of a sentence.
    is_term = find(classes, UPPER | DIGIT | WIDE, next_word, next_end) < next_end
    is_term |= lower[next_end] == ord("-") and classes[next_end + 1] & (UPPER | DIGIT) != 0
    is_term |= mark == ord("(") and lower[following + 2] == ord(")")  # "(c) 2020" or "(i) We"
    is_term |= simd.load_word(lower, next_word + 1) == np.uint64(
        _OPYRIGHT
    )  # Embase's "(copyright)"
    if lower[stop] != ord(".") or last > stop + 1 or word == stop:
        return is_term or not classes[next_word] & LOWER or classes[stop - 1] & SPACE != 0

    is_opener = is_capital and roles(text, next_word, next_end) & OPENER != 0
    is_opener &= lower[next_end] != ord(".") or next_end - next_word > 1
    size = stop - word
    is_acronym = classes[stop - 1] & UPPER != 0
    if role & NEVER_LAST:
        return is_acronym and is_capital
    if classes[word] & DIGIT:
        if classes[following] & DIGIT:  # a decimal broken by a space: "0. 05"
            return mark != ord("0") and not (size == 1 and lower[word] == ord("0"))
        return is_term or not classes[next_word] & LOWER or size > 2
    if size <= 2 and lower[word - 1] == ord(".") and classes[word - 2] & LETTER:
        if lower[word] == ord("g") or lower[word] == ord("e"):  # e.g. and i.e.
            return False
        return is_opener or (is_capital and classes[word] & LOWER != 0)  # U.S. and i.v.
    if size == 1:
        return is_opener or (is_capital and _ends_term(text, start, word, next_end - next_word))
    if role & SELDOM_LAST and not is_acronym and (classes[word] & UPPER or lower[word] == ord("a")):
        goes_on = classes[next_end] & SPACE != 0 and classes[next_end + 1] & LOWER != 0
        return is_opener or (is_capital and goes_on and next_end - next_word > 3)
    if role & BEFORE_NUMBER and not is_acronym:
        return is_capital
    return is_term or not classes[next_word] & LOWER or (size > 4 and next_word == following)


@inline
def _ends_term(text: Text, start: int, letter: int, next_size: int) -> bool:
    """Whether a single letter ends a term like "cyclin A" or "24 h", and is not an initial."""
    classes = text.classes
    if classes[letter] & LOWER:
        return text.lower[letter] != ord("v")  # versus
    if not classes[letter - 1] & SPACE:
        return letter > start and text.lower[letter - 1] != ord("(")
    before = skip_back(classes, WORD, max(start, letter - _REACH), letter - 1)
    if before >= letter - 1 or next_size == 1:
        return False
    is_name = classes[before] & UPPER and classes[letter - 2] & LOWER
    return not is_name and not roles(text, before, letter - 1) & LINK


@inline
def _is_glued(text: Text, start: int, word: int, stop: int, following: int) -> bool:
    """Whether a lost space, as in "gambling.Cross", explains a stop with none after it."""
    classes, lower = text.classes, text.lower
    if not classes[following] & UPPER:
        return False
    next_end = skip(classes, LETTER, following, following + _REACH)
    role = roles(text, following, next_end)
    if role & DOMAIN or classes[next_end] & DIGIT or lower[next_end] == ord("/"):
        return False
    if lower[next_end] == ord(".") and classes[next_end + 1] & LETTER:
        return False
    if word == stop:
        return _is_closer(lower[stop - 1]) or lower[stop - 1] == ord("%")
    mark = lower[word - 1] if word > start else 0
    if mark == ord(".") or mark == ord("/") or mark == ord("@") or stop - word < 2:
        return False  # an address, initials, or a variant such as p.Arg
    is_word = classes[following + 1] & LOWER != 0 and next_end - following > 2
    return role & OPENER != 0 or (is_word and (stop - word > 3 or not classes[word] & UPPER))


@inline
def _is_list_number(text: Text, start: int, word: int, stop: int) -> bool:
    if not 0 < stop - word <= 2 or not text.classes[word] & DIGIT:
        return False
    mark = text.lower[word - 2]
    return word == start or (
        text.classes[word - 1] & SPACE != 0 and (mark == ord(":") or mark == ord(";"))
    )


@inline
def after_aside(text: Text, start: int, end: int) -> int:
    """Where a sentence ends that is all in brackets and has no stop, or else 0."""
    if text.lower[start] != ord("(") and text.lower[start] != ord("["):
        return 0
    ahead = simd.load(text.lower, start + 1, 64)
    closer = ord(")") if text.lower[start] == ord("(") else ord("]")
    size = simd.trailing_zeros(simd.to_bits(ahead == closer))
    last = start + size + 2
    is_followed = text.classes[last] & SPACE and text.classes[last + 1] & UPPER
    return last if 16 < size < 64 and last < end and is_followed else 0


@inline
def starts_notice(text: Text, last: int, position: int) -> bool:
    """Whether "© 2020" or "(ABSTRACT" at `position` opens a sentence with no stop before."""
    if text.lower[position] == ord("("):
        is_shouted = text.classes[position + 8] & UPPER != 0
        return is_shouted and simd.load_word(text.lower, position + 1) == np.uint64(_ABSTRACT)
    is_named = simd.load_word(text.lower, last - 8) == np.uint64(_OPYRIGHT)
    return last < position and not is_named and text.classes[position + 3] & DIGIT != 0


@inline
def _in_brackets(text: Text, start: int, last: int, end: int) -> bool:
    """Whether a bracket opened shortly before `last` closes shortly after it."""
    ahead = simd.load(text.lower, last, 64)
    closing = simd.to_bits((ahead == ord(")")) | (ahead == ord("]"))) & below(end - last)
    opening = simd.to_bits((ahead == ord("(")) | (ahead == ord("[")))
    if simd.trailing_zeros(closing) >= simd.trailing_zeros(opening):
        return False
    depth = 0
    for position in range(last - 1, max(start, last - 4 * _REACH) - 1, -1):
        byte = text.lower[position]
        depth += (byte == ord("(") or byte == ord("[")) - (byte == ord(")") or byte == ord("]"))
        if depth > 0:
            return True
    return False
