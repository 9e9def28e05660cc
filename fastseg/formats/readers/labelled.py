"""One record of a labelled corpus: its text, its parts and their labels."""

from functools import lru_cache
from itertools import repeat
from typing import Any, NamedTuple

from fastseg.errors import InputError
from fastseg.records import Gold, Part, join_parts, join_sentences

_gold = lru_cache(maxsize=256)(Gold)


class Labelled(NamedTuple):
    text: str
    parts: tuple[Part, ...] = ()
    presplit: bool = False
    gold: tuple[Gold, ...] = ()


def from_sections(sections: Any) -> Labelled:
    if not isinstance(sections, list) or not all(map(_is_section, sections)):
        raise InputError("'sections' must be a list of objects with the strings 'label' and 'text'")
    kept = [section for section in sections if section["text"].strip()]
    text, parts = join_parts((section.get("heading"), section["text"]) for section in kept)
    gold = tuple(_gold(section["label"], (), bool(section.get("heading"))) for section in kept)
    return Labelled(text, parts, False, gold)


def from_sentences(
    sentences: Any, labels: Any = None, accepted: Any = None, *, from_headings: bool = False
) -> Labelled:
    if not _are_strings(sentences):
        raise InputError("'sentences' must be a list of strings")
    if labels is None:
        if accepted is not None:
            raise InputError("'accepted' is given without 'labels'")
        return Labelled(*join_sentences(sentences), presplit=True)
    if not _are_strings(labels) or not all(labels):
        raise InputError("'labels' must be a list of strings, none of them empty")
    if accepted is None:
        accepted = [()] * len(sentences)
    elif not isinstance(accepted, list) or not all(map(_are_strings, accepted)):
        raise InputError("'accepted' must be a list of lists of strings")
    for name, values in (("labels", labels), ("accepted", accepted)):
        if len(values) != len(sentences):
            raise InputError(f"'sentences' has {len(sentences)} items but {name!r} {len(values)}")
    gold = tuple(map(_gold, labels, map(tuple, accepted), repeat(from_headings)))
    return Labelled(*join_sentences(sentences), presplit=True, gold=gold)


def by_field(records: list[Labelled]) -> dict[str, Any]:
    """Each field of `Labelled` as a column."""
    return {name: [record[i] for record in records] for i, name in enumerate(Labelled._fields)}


def _is_section(section: Any) -> bool:
    return (
        isinstance(section, dict)
        and _are_strings([section.get("label") or None, section.get("text")])
        and isinstance(section.get("heading"), str | None)
    )


def _are_strings(values: Any) -> bool:
    return isinstance(values, list) and set(map(type, values)) <= {str}
