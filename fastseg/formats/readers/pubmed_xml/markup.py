"""The text rules: content with inline markup as plain text.

Markup is dropped, `^` marks a power, and a line break with its indent is one space. lxml drops the
markup of a whole document in one call, so only the few elements that need a rule are visited.
"""

import re
from typing import Any

from lxml import etree

from fastseg.formats.readers.pubmed_xml.skimmer import SEPARATOR

_MATHML = "{http://www.w3.org/1998/Math/MathML}"
_RAISE, _LOWER = "\ufdd1", "\ufdd2"  # around a superscript; Unicode keeps them for such uses
# A raised number after a digit is a power. "2-" is a charge and "5th" an ordinal.
_POWER = re.compile(
    rf"{_RAISE}(?<=\d{_RAISE}) ?(?=[-+−–‐]? ?\d[\d.,]*+(?![^\W\d]|[-+−–‐]{_LOWER}))"
)
_LINE_BREAK = re.compile(r"(?<![ \t\n\r])[ \t]*+[\n\r][ \t\n\r]*")


def contents_of(root: Any) -> list[bytes]:
    """What follows each separator in a skimmed document, ready for `text_of`."""
    for element in list(root.iter(_MATHML + "*")):
        element.text = (element.text or "").strip()  # space between MathML's elements is layout
        for child in element:
            child.tail = (child.tail or "").strip()
        if element.tag.startswith(_MATHML + "annotation"):  # the formula again, as TeX
            element.clear(keep_tail=True)
    for element in root.iter("sup", _MATHML + "msup", "br", "p"):
        if element.tag == "sup":
            _wrap(element, _RAISE, _LOWER)
        elif element.tag in ("br", "p"):
            _wrap(element, "\n", "\n")
        elif len(element) > 1:
            _wrap(element[1], _RAISE, _LOWER)
    return etree.tostring(root, method="text", encoding="utf-8").split(SEPARATOR)[1:]


def text_of(content: bytes) -> str:
    text = content.decode()
    if _RAISE in text:
        text = _POWER.sub("^", text.replace(_LOWER + _RAISE, ""))
        text = text.replace(_RAISE, "").replace(_LOWER, "")
    if "\n" in text or "\r" in text:
        text = _LINE_BREAK.sub(" ", text)
    return text.strip()


def _wrap(element: Any, before: str, after: str) -> None:
    if len(element):
        element.text, element[-1].tail = (
            before + (element.text or ""),
            (element[-1].tail or "") + after,
        )
    else:
        element.text = before + (element.text or "") + after
