"""Cells of any type as the strictly typed ids and metadata of a batch."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from fastseg.errors import InputError
from fastseg.formats.readers import names

_YEAR = re.compile(r"(?<!\d)[12]\d{3}(?=(?:\d{4})?(?!\d))")
_DOI = re.compile(r"10\.\d+/\S+")
MISSING_IDS = frozenset({"", "NA", "N/A", "#N/A", "n/a", "nan", "NaN", "NULL", "null", "None", "-"})


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():  # as spreadsheets and pandas hold ids
        return str(int(value))
    if isinstance(value, list):
        return " ".join(item if isinstance(item, str) else str(item) for item in value if item)
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def year_of(value: Any) -> int | None:
    found = _YEAR.search(as_text(value))
    return int(found[0]) if found else None


def doi_of(value: Any) -> str | None:
    found = _DOI.search(as_text(value))
    return found[0] if found else None


def _list_of(value: Any) -> list[str] | None:
    items = map(as_text, value) if isinstance(value, list) else as_text(value).split(";")
    return list(filter(None, map(str.strip, items))) or None


_CONVERTERS: Mapping[str, Callable[[Any], Any]] = {
    "title": lambda value: as_text(value).strip() or None,
    "year": year_of,
    "doi": doi_of,
    "languages": _list_of,
    "publication_types": _list_of,
}


def metadata_columns(columns: Sequence[str]) -> dict[str, str]:
    """The column that holds each kind of metadata."""
    found = {key: names.matching(columns, usual) for key, usual in names.METADATA.items()}
    return {key: matches[0] for key, matches in found.items() if matches}


def metadata_of(
    columns: Mapping[str, Sequence[Any]], chosen: Mapping[str, str]
) -> dict[str, list[Any]]:
    return {key: list(map(_CONVERTERS[key], columns[name])) for key, name in chosen.items()}


def as_ids(values: Iterable[Any]) -> list[str]:
    return [value.strip() if type(value) is str else as_text(value) for value in values]


def are_usable_ids(ids: Sequence[str]) -> bool:
    unique = set(ids)
    return len(unique) == len(ids) and unique.isdisjoint(MISSING_IDS)


def first_usable_ids(candidates: Iterable[Iterable[Any]], count: int) -> list[str]:
    """The first column that is complete and unique, or else row numbers."""
    return next(filter(are_usable_ids, map(as_ids, candidates)), None) or row_numbers(0, count)


def required_ids(column: str, values: Iterable[Any], before: int = 0) -> list[str]:
    ids = as_ids(values)
    if "" in ids:
        raise InputError(
            f"the id column {column!r} is empty in record {before + ids.index('') + 1}"
        )
    return ids


def row_numbers(before: int, count: int) -> list[str]:
    return list(map(str, range(before + 1, before + count + 1)))
