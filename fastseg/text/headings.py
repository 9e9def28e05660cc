"""Finding authors' headings in running text, and the labels that a heading allows."""

from fastseg import simd
from fastseg.jit import inline, subkernel
from fastseg.text.characters import (
    DIGIT,
    LETTER,
    LOWER,
    SPACE,
    UPPER,
    Text,
    find,
    folded_key,
    skip,
    skip_back,
)
from fastseg.text.heading_rules import CORE, IN_TABLE, JOINER, RANK_SHIFT, HeadingTables
from fastseg.text.keys import key_at, keys_of, look_up
from fastseg.text.words import OPENER, roles

# How sure a find is. DOUBTFUL is "Background EEG ...", which counts only among other headings.
NONE, DOUBTFUL, PLAIN, MARKED = range(4)
_LONGEST = 96
_SUMMARY = int(keys_of(["summary"])[0])


@subkernel
def heading_labels(text: Text, tables: HeadingTables, start: int, end: int, is_first: bool) -> int:
    """The set of labels that the heading in a range allows; empty if it is unknown."""
    key = folded_key(text, start, end)
    if is_first and key == _SUMMARY:  # there it heads the whole abstract, not its conclusions
        return 0
    entry = look_up(tables.phrases, key)
    if entry:
        return entry & ~IN_TABLE
    labels = piece_labels = piece_rank = 0
    position = start
    while position < end:
        word_end = skip(text.classes, LETTER, position, end)
        key = key_at(text.lower, position, word_end - position)
        role, mark = look_up(tables.words, key), text.lower[word_end]
        if role >> RANK_SHIFT > piece_rank:
            piece_rank, piece_labels = role >> RANK_SHIFT, look_up(tables.keyword_labels, key)
            if role & CORE and piece_labels == IN_TABLE:  # the model has no such label
                return 0
        if role & JOINER or mark == ord("&") or mark == ord("/") or mark == ord(","):
            labels |= piece_labels
            piece_labels = piece_rank = 0
        position = word_end + 1
    return (labels | piece_labels) & ~IN_TABLE


@subkernel
def heading_at(text: Text, tables: HeadingTables, start: int, end: int) -> tuple[int, int, int]:
    """How sure it is that a heading begins at `start`, where it ends, and where its text begins."""
    classes, lower = text.classes, text.lower
    is_bracketed = lower[start] == ord("[")
    start += is_bracketed
    if not classes[start] & UPPER:
        return NONE, start, start
    mark = _end_of_wording(text, start, end)
    wording_end = skip_back(classes, SPACE, start, mark)
    byte = lower[mark] if mark < end else ord("\n")
    body = mark + 1
    while body < min(end, mark + 8) and (lower[body] == byte or lower[body] == ord("-")):
        if lower[body] == ord("-") and classes[body + 1] & DIGIT:
            break  # a minus sign
        body += 1
    body = min(body, end)

    if byte == (ord("]") if is_bracketed else ord(":")):
        if _is_known(text, tables, start, wording_end) or _is_shouted(text, start, wording_end):
            return MARKED, wording_end, body
    elif mark - start < 48 and (byte == ord(".") or byte == ord("\n") or byte == ord("-")):
        goes_on = classes[body] & LOWER and not classes[body + 1] & UPPER
        if not goes_on and _is_known(text, tables, start, wording_end):
            # "Case report." is likelier a design than a heading, unless others stand beside it.
            is_core = _word_role(text, tables, start, wording_end) & CORE
            return PLAIN if is_core or byte != ord(".") else DOUBTFUL, wording_end, body
    return _unmarked_heading(text, tables, start, mark) if not is_bracketed else (NONE, 0, 0)


@subkernel
def heading_before(text: Text, tables: HeadingTables, start: int, colon: int) -> int:
    """Where a known heading in capitals that ends at `colon` begins, though no stop precedes it."""
    classes = text.classes
    if not classes[colon - 1] & classes[colon - 2] & UPPER:
        return -1
    position = skip_back(classes, UPPER | SPACE, max(start, colon - _LONGEST), colon)
    mark = text.lower[position - 1]
    if mark == ord("(") or mark == ord("[") or mark == ord(",") or mark == ord(";"):
        return -1  # the sentence goes on, as in "(PROSPERO: CRD42), and"
    while position < colon:
        position = skip(classes, SPACE, position, colon)
        is_candidate = position > start and not _word_role(text, tables, position, colon) & JOINER
        if is_candidate and colon - position > 3 and _is_known(text, tables, position, colon):
            return position
        position = skip(classes, UPPER, position, colon)
    return -1


@inline
def _end_of_wording(text: Text, start: int, end: int) -> int:
    """The first byte that no heading holds. A hyphen inside a word is part of the wording."""
    for block in range(start, min(end, start + _LONGEST), 32):
        byte, kind = simd.load(text.lower, block, 32), simd.load(text.classes, block, 32)
        is_mark = (byte - ord("&") < 4) | (byte == ord(",")) | (byte == ord("/"))  # & ' ( )
        before, after = (
            simd.load(text.classes, block - 1, 32),
            simd.load(text.classes, block + 1, 32),
        )
        is_hyphen = (byte == ord("-")) & (before & after & LETTER != 0)
        fits = simd.to_bits((kind & LETTER != 0) | (byte == ord(" ")) | is_mark | is_hyphen)
        if simd.trailing_zeros(~fits) < 32:
            return min(block + simd.trailing_zeros(~fits), end)
    return min(end, start + _LONGEST)


@inline
def _word_role(text: Text, tables: HeadingTables, start: int, end: int) -> int:
    size = skip(text.classes, LETTER, start, min(end, start + 24)) - start
    return look_up(tables.words, key_at(text.lower, start, size))


@subkernel
def _is_known(text: Text, tables: HeadingTables, start: int, end: int) -> bool:
    """Whether a wording is in the table, or is made of heading words and ends in a keyword."""
    if look_up(tables.phrases, folded_key(text, start, end)):
        return True
    has_keyword = False
    while start < end:
        role = _word_role(text, tables, start, end)
        if not role:
            return False
        has_keyword |= role >> RANK_SHIFT > 0
        start = find(text.classes, LETTER, skip(text.classes, LETTER, start, end), end)
    return has_keyword


@inline
def _is_shouted(text: Text, start: int, end: int) -> bool:
    """Whether a wording is in capitals, and too long to be an acronym."""
    words = 1 + (find(text.classes, SPACE, start, end) < end)
    has_long_word = False
    for position in range(start, end - 3):
        has_long_word |= skip(text.classes, UPPER, position, position + 4) == position + 4
    is_long = end - start >= (9 if words == 1 else 10)
    return is_long and has_long_word and find(text.classes, LOWER, start, end) == end


@inline
def _unmarked_heading(
    text: Text, tables: HeadingTables, start: int, limit: int
) -> tuple[int, int, int]:
    """A heading with nothing after it but its text: "Methods The ...", "ResultsHalf ..."."""
    classes, lower = text.classes, text.lower
    found = NONE, start, start
    position, has_core, has_keyword = start, False, False
    while position < limit:
        is_capitals = classes[position + 1] & UPPER != 0
        word_end = skip(classes, UPPER if is_capitals else LOWER, position + 1, limit)
        if is_capitals and classes[word_end] & LOWER:
            word_end -= 1  # the last capital opens the text
        role = look_up(tables.words, key_at(lower, position, word_end - position))
        if not role:
            break
        has_core |= role & CORE != 0
        has_keyword |= role >> RANK_SHIFT > 0
        body = skip(classes, SPACE, word_end, word_end + 4)
        if has_keyword and not role & JOINER and classes[body] & (UPPER | DIGIT):
            next_end = skip(classes, LETTER, body, body + 24)
            is_word = classes[body] & UPPER != 0 and find(classes, UPPER, body + 1, next_end)
            is_word = is_word == next_end
            opens = is_word and roles(text, body, next_end) & OPENER != 0
            opens &= next_end - body > 1 or lower[word_end - 1] == ord("s")  # not "Method A"
            if next_end - body == 1 and not opens and body > word_end:
                break
            if is_word and has_core and (opens or body == word_end or is_capitals):
                found = PLAIN if next_end - body > 1 or opens else DOUBTFUL, word_end, body
            elif (
                (role & CORE and not is_capitals)
                or (is_capitals and is_word)
                or opens
                or body == word_end
                or (is_capitals and classes[body] & DIGIT)
            ):
                found = DOUBTFUL, word_end, body
        if body == word_end and classes[body] & LETTER:
            break
        position = find(classes, LETTER, word_end, limit)
    return found
