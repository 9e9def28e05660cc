"""How a result looks to a person: as plain text and as HTML. Users' text stays text in both."""

import re
import zlib
from collections.abc import Sequence
from html import escape
from typing import Any, Protocol

from fastseg.labels import STANDARD

LOW_CONFIDENCE = 0.7
# Okabe and Ito's colours, which stay apart for most colour-blind readers.
_COLOURS = ("#56b4e9", "#cc79a7", "#e69f00", "#009e73", "#d55e00", "#999999")
# Control codes, and the marks that turn the direction of the text around them.
_UNSAFE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Shown(Protocol):
    status: str
    text: str

    @property
    def sections(self) -> Sequence[Any]: ...


def colour(label: str) -> str:
    place = STANDARD.index(label) if label in STANDARD else zlib.crc32(label.encode()) % 5
    return _COLOURS[place]


def inert(text: str) -> str:
    """One line in which nothing can command a terminal."""
    if text.isprintable():  # nearly always, and far quicker to learn
        return text
    return _UNSAFE.sub("\ufffd", " ".join(text.split()))


def as_markup(text: str) -> str:
    return escape(inert(text))


def as_text(result: Shown) -> str:
    if not result.sections:
        return f"<Result {result.status}: no sections>"
    width = max(len(section.label) for section in result.sections)
    return "\n".join(
        f"{inert(section.label):{width}}  {section.confidence:.2f}  {inert(section.text)}"
        for section in result.sections
    )


def as_html(result: Shown) -> str:
    """Styles are inline, since a notebook drops style sheets."""
    if not result.sections:
        return f"<p><em>No sections ({result.status})</em> {as_markup(result.text)}</p>"
    return "".join(map(_section_html, result.sections))


def _section_html(section: Any) -> str:
    tint, is_unsure = colour(section.label), section.confidence < LOW_CONFIDENCE
    notes = [f"headed “{as_markup(section.heading)}”"] if section.heading else []
    if is_unsure:
        notes.append(f"<mark>low confidence, {section.confidence:.0%}</mark>")
    return (
        f'<p style="margin:4px 0;padding:4px 10px;background:{tint}22;'
        f'border-left:5px {"dotted" if is_unsure else "solid"} {tint}">'
        f"<small><b>{as_markup(section.label)}</b> {' '.join(notes)}</small><br>"
        f"{as_markup(section.text)}</p>"
    )
