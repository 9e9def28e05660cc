"""The values that options take, the same in Python and on the command line."""

from numbers import Integral
from typing import Literal

from fastseg.errors import UsageError

Rows = Literal["abstracts", "sections", "sentences"]
Headings = Literal["use", "ignore"]


def require_count(name: str, value: object, *, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise UsageError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)
