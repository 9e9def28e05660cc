"""Splitting one abstract into sentences, each under its heading."""

from typing import NamedTuple

from fastseg import simd
from fastseg.arrays import Array
from fastseg.jit import inline, subkernel
from fastseg.text.characters import (
    COPYRIGHT_SIGN,
    DIGIT,
    LOWER,
    ORIGIN,
    SPACE,
    TAIL,
    WORD,
    Text,
    find,
    skip,
    skip_back,
)
from fastseg.text.heading_rules import HeadingTables
from fastseg.text.headings import (
    DOUBTFUL,
    MARKED,
    NONE,
    PLAIN,
    heading_at,
    heading_before,
    heading_labels,
)
from fastseg.text.layout import (
    END,
    END_BYTE,
    HEADING_END_BYTE,
    HEADING_START_BYTE,
    START,
    START_BYTE,
)
from fastseg.text.stops import (
    after_aside,
    after_stop,
    ends_sentence,
    is_stop,
    plainly_ends,
    starts_notice,
)


class Sentences(NamedTuple):
    fields: Array  # int32, with the columns of `layout`
    limits: Array  # int64: the labels that the heading allows, as bits; 0 for no limit


@subkernel
def split(
    text: Text,
    size: int,
    parts: Array,
    presplit: bool,
    tables: HeadingTables,
    out: Sentences,
    first: int,
    room: int,
) -> int:
    """Write the sentences of a classified abstract from row `first` on, and return the next row.

    `parts` has a (start, heading end) row of code points for each part, and may be empty.
    Splitting stops when row `room` would be needed.
    """
    end, least = ORIGIN + size, DOUBTFUL
    while True:
        row, position, seen = first, ORIGIN, 0
        sure, kinds, has_doubtful, first_labels = False, 0, False, -1
        heading_start = heading_end = limit = 0
        for part in range(len(parts) + 1):  # with the stretch before the first part
            start = body = position
            if part:
                body, seen = _advance(text, start, seen, parts[part - 1, 1], end)
            position = end
            if part < len(parts):
                position, seen = _advance(text, body, seen, parts[part, 0], end)
            if presplit and not part:
                continue
            if not presplit:
                heading_start = heading_end = limit = 0
            is_fresh = body > start  # under a heading that has no sentence yet
            if is_fresh:
                heading_start, heading_end = start, body
                limit, sure = heading_labels(text, tables, start, body, row == first), True
                body += body < position and text.lower[body] == ord(":")
                kinds += 1

            stop = skip_back(text.classes, SPACE, body, position)
            body = skip(text.classes, SPACE, body, stop)
            while body < stop or presplit:
                found, wording_end, after = heading_at(text, tables, body, stop)
                after = skip(text.classes, SPACE, after, stop)
                wording = body + (text.lower[body] == ord("["))
                labels = (
                    heading_labels(text, tables, wording, wording_end, row == first) if found else 0
                )
                wanted = PLAIN if sure else least
                if is_fresh and limit:  # "DESIGN: Case report." has one heading
                    wanted = MARKED if labels else MARKED + 1
                has_text = find(text.classes, WORD, after, stop) < stop if found else False
                if found >= wanted and (has_text or (presplit and found > DOUBTFUL)):
                    heading_start, heading_end, limit, is_fresh = wording, wording_end, labels, True
                    sure |= found == MARKED
                    has_doubtful |= found == DOUBTFUL
                    kinds += labels != first_labels
                    first_labels = labels if first_labels < 0 else first_labels
                    if has_text:
                        body = after
                        continue
                last, following = (stop, stop) if presplit else _end(text, tables, body, stop)
                if row == room:
                    return row
                fields = out.fields
                fields[row, START_BYTE], fields[row, END_BYTE] = body - ORIGIN, last - ORIGIN
                fields[row, HEADING_START_BYTE] = max(heading_start - ORIGIN, 0)
                fields[row, HEADING_END_BYTE] = max(heading_end - ORIGIN, 0)
                out.limits[row] = limit
                row, body, is_fresh = row + 1, following, False
                if presplit:
                    break
        if kinds > 1 or not has_doubtful:
            _count_code_points(text, out.fields, first, row, end)
            return row
        least = PLAIN  # a doubtful heading stood alone: split again without it


@inline
def _end(text: Text, tables: HeadingTables, start: int, end: int) -> tuple[int, int]:
    """Where the sentence that begins at `start` ends, and where what follows it begins."""
    classes, lower = text.classes, text.lower
    aside = after_aside(text, start, end)
    if aside:
        return aside, aside + 1
    position = start + 1
    while position < end:
        byte = simd.load(lower, position, 64)
        is_mark = (byte == ord(".")) | (byte == ord("?")) | (byte == ord("!")) | (byte == ord(":"))
        is_mark |= (byte == ord("\n")) | (byte == COPYRIGHT_SIGN)
        is_mark |= (byte == ord("(")) & (simd.load(lower, position + 8, 64) == ord("t"))
        marks = simd.to_bits(is_mark & (simd.load(classes, position, 64) & (DIGIT | TAIL) == 0))
        position += simd.trailing_zeros(marks)
        if not marks or position >= end:
            continue
        mark, last = lower[position], position + 1
        if mark == ord(".") and position + 2 < end and plainly_ends(text, position):
            return last, last + 1
        if is_stop(mark):
            last = after_stop(text, position, end)
        elif mark == ord(":"):
            heading = heading_before(text, tables, start, position)
            if heading > start:
                return skip_back(classes, SPACE, start, heading), heading
            position += 1
            continue
        else:
            last = skip_back(classes, SPACE, start, position)
        following = skip(classes, SPACE, last, end)
        if following == end:
            break
        if is_stop(mark):
            if ends_sentence(text, start, position, last, following, end):
                return last, following
        elif mark != ord("\n"):
            if starts_notice(text, last, position):
                return last, position
            position += 1
            continue
        elif _has_blank_line(text, position, following):
            return last, following
        if heading_at(text, tables, following, end)[0] > DOUBTFUL:
            is_wrapped = mark == ord("\n") and classes[last - 1] & LOWER
            if not is_wrapped or _is_set_off(text, tables, following, end):
                return last, following
        position = max(following, position + 1)
    return end, end


@inline
def _has_blank_line(text: Text, newline: int, following: int) -> bool:
    count = 0
    for position in range(newline, following):
        count += text.lower[position] == ord("\n")
    return count > 1


@inline
def _is_set_off(text: Text, tables: HeadingTables, start: int, end: int) -> bool:
    """Whether a heading at the start of a line is more than a word that a line wrap put there."""
    found, wording_end, _ = heading_at(text, tables, start, end)
    return found == MARKED or (found != NONE and text.lower[wording_end] == ord("\n"))


@subkernel
def _advance(text: Text, position: int, seen: int, wanted: int, end: int) -> tuple[int, int]:
    """Go from the byte of code point `seen` to that of code point `wanted`, or to the end."""
    while seen < wanted and position < end:
        plain = find(text.classes, TAIL, position, min(position + wanted - seen, end))
        position, seen = skip(text.classes, TAIL, plain, end), seen + plain - position
    return position, seen


@inline
def _count_code_points(text: Text, fields: Array, first: int, last: int, end: int) -> None:
    position, tails = find(text.classes, TAIL, ORIGIN, end), 0
    for row in range(first, last):
        for in_bytes, in_code_points in ((START_BYTE, START), (END_BYTE, END)):
            while position < ORIGIN + fields[row, in_bytes]:
                position, tails = find(text.classes, TAIL, position + 1, end), tails + 1
            fields[row, in_code_points] = fields[row, in_bytes] - tails
