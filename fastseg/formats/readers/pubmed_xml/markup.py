"""The text rules: an element with inline markup as plain text."""

import re
from typing import Any

_MATHML = "{http://www.w3.org/1998/Math/MathML}"
_RAISE, _LOWER = "\x01", "\x02"  # around a superscript; XML cannot hold them
# A raised number after a digit is a power. "2-" is a charge and "5th" an ordinal.
_POWER = re.compile(
    rf"{_RAISE}(?<=\d{_RAISE}) ?(?=[-+−–‐]? ?\d[\d.,]*+(?![^\W\d]|[-+−–‐]{_LOWER}))"
)
_LINE_BREAK = re.compile(r"(?<![ \t\n\r])[ \t]*+[\n\r][ \t\n\r]*")


def text_of(element: Any) -> str:
    """Markup is dropped, `^` marks a power, and a line break with its indent is one space."""
    if len(element):
        text = _marked(element, False)
        if _RAISE in text:
            text = _POWER.sub("^", text.replace(_LOWER + _RAISE, ""))
            text = text.replace(_RAISE, "").replace(_LOWER, "")
    else:
        text = element.text or ""
    if "\n" in text or "\r" in text:
        text = _LINE_BREAK.sub(" ", text)
    return text.strip()


def _marked(element: Any, in_math: bool) -> str:
    pieces = [element.text or ""]
    for place, child in enumerate(element):
        tag = child.tag
        is_math = tag[0] == "{" and tag.startswith(_MATHML)
        inner = _marked(child, is_math) if is_math or len(child) else child.text or ""
        if tag == "sup" or (in_math and place == 1 and element.tag == _MATHML + "msup"):
            inner = _RAISE + inner + _LOWER
        elif is_math and tag.startswith(_MATHML + "annotation"):  # the formula again, as TeX
            inner = ""
        elif tag == "br" or tag == "p":
            inner = f"\n{inner}\n"
        pieces += inner, child.tail or ""
    return "".join(map(str.strip, pieces) if in_math else pieces)
