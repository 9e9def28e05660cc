"""Copying the wanted content out of XML, without building anything.

Each wanted element gives a separator and its content, still as XML, and its start tag goes on a
second list. Other tags are dropped, unless they declare a namespace. Skipped parts are still
checked: tags must nest and match, and attributes, references and UTF-8 must be well formed.
"""

import functools
from typing import NamedTuple

import numpy as np

from fastseg import simd
from fastseg.arrays import Array
from fastseg.errors import InputError
from fastseg.formats.readers.pubmed_xml import syntax
from fastseg.jit import inline, kernel
from fastseg.text.keys import key_at, key_table, keys_of, look_up

MAX_DEPTH = 100
SEPARATOR = "\ufdd0".encode()  # a noncharacter: legal in XML, and never part of a text
# As a reference: after a raw byte beyond ASCII, libxml2 reads on a character at a time.
_SEPARATOR, _SEPARATOR_SIZE = np.frombuffer(b"&#xFDD0;".ljust(64), np.uint8), 8
MARGIN = 128  # spare bytes that the buffer must have after its content

# What is known of an open element. From _ROOT up, a state is a place in the tree of wanted paths.
_SKIPPED, _WANTED, _WANTED_IF_DOI, _ROOT = range(4)
_IS_LISTED = 1 << 20  # a wrapper that is listed like a wanted element with no content
_OPEN, _CLOSED, _BAD_TAG, _MISMATCH, _BAD_REFERENCE, _BAD_BYTE, _TOO_DEEP = range(7)
_FAULTS = {
    _BAD_TAG: "the XML is malformed or cut off: a broken tag",
    _MISMATCH: "the XML is malformed or cut off: a closing tag does not match",
    _BAD_REFERENCE: "the XML is malformed or cut off: an & starts no reference",
    _BAD_BYTE: "the XML is corrupt, cut off, or not in its declared encoding: an invalid byte",
    _TOO_DEEP: f"the XML is nested past the limit of {MAX_DEPTH} elements",
}
_XMLNS, _DOI = int.from_bytes(b"xmlns", "little"), int.from_bytes(b"doi", "little")
_NAME, _NAME_SIZE, _CONTENT, _STATE, _IS_COPIED = range(5)


class _Work(NamedTuple):
    paths: Array  # a table from a name's key plus its parent's state to its own state
    stack: Array
    events: Array
    out: Array
    tags: Array


class Skimmer:
    def __init__(self, paths: tuple[str, ...], offset: int) -> None:
        self._offset = offset
        self._work = _Work(
            _path_table(paths),
            np.zeros((MAX_DEPTH + 1, 5), np.int64),
            np.empty(0, np.int32),
            np.empty(0, np.uint8),
            np.empty(0, np.uint8),
        )

    def skim(self, buffer: Array, size: int, *, is_last: bool) -> tuple[int, bool, bytes, bytes]:
        """Skim whole records of `buffer[:size]`, which starts between two of the root's children.

        Returns the bytes used, whether the root closes there, the content and the start tags.
        """
        if len(self._work.out) < 2 * size + MARGIN:
            room = 3 * size + MARGIN
            self._work = self._work._replace(
                events=np.empty(room, np.int32),
                out=np.empty(room, np.uint8),
                tags=np.empty(room, np.uint8),
            )
        buffer[size] = ord("<")  # stops any scan
        outcome, position, kept, listed = _skim(buffer, size, is_last, self._work)
        self._offset += position
        if outcome in _FAULTS:
            raise InputError(f"{_FAULTS[outcome]} at byte {self._offset:,}")
        content, tags = self._work.out[:kept].tobytes(), self._work.tags[:listed].tobytes()
        return position, outcome == _CLOSED, content, tags


@functools.cache
def _path_table(paths: tuple[str, ...]) -> Array:
    """A path ends in a wanted element, in one that is wanted only if its tag could say `doi`
    (`Name[doi]`), or in a wrapper to list (`Name/`). Every record is listed."""
    states: dict[int, int] = {}
    for path in paths:
        state, keys = _ROOT, keys_of(path.removesuffix("[doi]").split("/")).tolist()
        for depth, key in enumerate(keys[:-1], 1):
            slot = key ^ state
            state = states.setdefault(slot, _ROOT + 1 + len(states)) & ~_IS_LISTED
            states[slot] |= _IS_LISTED * (depth == 1 or not keys[depth])
        if keys[-1]:
            states[keys[-1] ^ state] = _WANTED_IF_DOI if path.endswith("[doi]") else _WANTED
    return key_table(states)


@inline
def _find_events(data: Array, size: int, events: Array) -> int:
    """List each `<`, `&`, control byte and byte beyond ASCII."""
    count = 0
    for block in range(0, size, 64):
        byte = simd.load(data, block, 64)
        is_plain = (byte - 32 < 96) | (byte - 9 < 2) | (byte == 13)
        found = ~simd.to_bits(is_plain & (byte != ord("<")) & (byte != ord("&")))
        count = simd.list_bits(found, block, events, count, 4)
    while count and events[count - 1] >= size:
        count -= 1
    return count


@inline
def _copy(data: Array, start: int, end: int, out: Array, size: int) -> int:
    for skip in range(0, end - start, 64):
        simd.store(out, size + skip, simd.load(data, start + skip, 64))
    return size + end - start


@kernel
def _skim(data: Array, size: int, is_last: bool, work: _Work) -> tuple[int, int, int, int]:
    """The outcome; where the last whole record ends, or the fault is; the sizes of the output."""
    paths, stack, events, out, tags = work
    count = _find_events(data, size, events)
    if not is_last:  # no tag holds a `<`, so all before the last one is whole
        while count and data[events[count - 1]] != ord("<"):
            count -= 1
        count -= 1
    depth = used = kept = whole = listed = whole_tags = checked = literal = 0
    stack[0, _STATE] = _ROOT
    for event in range(count):
        position = simd.element(events, event)
        byte = simd.element(data, position)
        if byte != ord("<") or position < literal:
            if byte == ord("&") and position >= literal:
                if syntax.reference_end(data, position) < 0:
                    return _BAD_REFERENCE, position, 0, 0
            elif byte != ord("&") and byte != ord("<") and position >= checked:
                checked = syntax.character_end(data, position) + 1
                if not checked:
                    return _BAD_BYTE, position, 0, 0
            continue

        second = simd.element(data, position + 1)
        if second == ord("/"):
            if not depth:
                return _CLOSED, position, whole, whole_tags
            own = stack[np.uint64(depth)]
            end = syntax.space_end(data, min(position + 2 + own[_NAME_SIZE], size))
            if data[end] != ord(">") or not syntax.is_same(
                data, position + 2, own[_NAME], own[_NAME_SIZE]
            ):
                return _MISMATCH, position, 0, 0
            if own[_STATE] == _WANTED:
                kept = _copy(data, own[_CONTENT], position, out, kept)
            if own[_IS_COPIED]:
                kept = _copy(data, position, end + 1, out, kept)
        elif second == ord("!") or second == ord("?"):
            literal = syntax.aside_end(data, position, size)
            if literal == syntax.UNFINISHED:
                break
            if literal < 0:
                return _BAD_TAG, position, 0, 0
            continue
        else:
            after = end = syntax.name_end(data, position + 1)
            if simd.element(data, after) != ord(">"):
                end = syntax.attributes_end(data, after)
            if end < 0 or after == position + 1:
                return _BAD_TAG, position, 0, 0
            if depth == MAX_DEPTH:
                return _TOO_DEEP, position, 0, 0
            state, is_copied = stack[np.uint64(depth), _STATE], False
            if state < _ROOT:
                state = _SKIPPED
            else:
                state = look_up(paths, key_at(data, position + 1, after - position - 1) ^ state)
                if state == _WANTED_IF_DOI:
                    could_be = syntax.holds(data, after, end, _DOI, 3)
                    state = _WANTED * (could_be or syntax.holds(data, after, end, ord("&"), 1))
                if state == _WANTED or state & _IS_LISTED:
                    state &= ~_IS_LISTED
                    listed = _copy(data, position, end + 1, tags, listed)
                    kept = _copy(_SEPARATOR, 0, _SEPARATOR_SIZE, out, kept)
                if state and syntax.holds(data, after, end, _XMLNS, 5):
                    kept, is_copied = _copy(data, position, end + 1, out, kept), True
            depth += 1
            own = stack[np.uint64(depth)]
            own[_NAME], own[_NAME_SIZE] = position + 1, after - position - 1
            own[_CONTENT], own[_STATE], own[_IS_COPIED] = end + 1, state, is_copied
            if simd.element(data, end - 1) != ord("/"):
                continue
        depth -= 1
        if not depth:
            used, whole, whole_tags = end + 1, kept, listed
    return _OPEN, used, whole, whole_tags
