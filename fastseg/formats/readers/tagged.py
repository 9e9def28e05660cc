"""Formats of tagged lines: MEDLINE, RIS, EndNote, Web of Science, Ovid and Cochrane.

RIS is not left to rispy, which drops a cut-off last record without a word, keeps only the first of
several `AB` paragraphs, and runs Python code for every line. Here a regex skips unwanted tags.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from fastseg.errors import InputError
from fastseg.formats.readers.citations import citation_batches
from fastseg.formats.readers.text import cut_before, read_text, unwrap
from fastseg.formats.readers.values import as_ids, first_usable_ids
from fastseg.formats.source import Source
from fastseg.records import RecordBatch

_Tags = dict[str, list[str]]
_JOINERS = {"authors": "; ", "languages": ";", "publication_types": ";"}


@dataclass(frozen=True)
class _Dialect:
    name: str
    start: str  # the pattern of the line that opens a record
    any_tag: str
    separator: str  # between a tag and its value
    ids: str  # tags, best first, as in `fields`
    fields: Mapping[str, str]
    end: str | None = None  # the pattern of the line that closes a record
    lists_by_line: bool = False  # a further line is a further author


def _fields(abstract: str, title: str, authors: str, year: str, **others: str) -> dict[str, str]:
    return {"abstract": abstract, "title": title, "authors": authors, "year": year, **others}


_MEDLINE = _Dialect(
    name="MEDLINE",
    start="PMID-",
    any_tag=r"(?=.{4}[-–])[A-Z]{2,4}|[A-Z]{2,4}(?= +- )",
    separator="[ \xa0]*[-–]",
    ids="PMID",
    fields=_fields(
        "AB OAB",
        "TI BTI",
        "FAU AU CN",
        "DP",
        journal="JT TA",
        doi="AID LID",
        languages="LA",
        publication_types="PT",
    ),
)
_RIS = _Dialect(
    name="RIS",
    start="TY {1,2}-",
    any_tag="[A-Z][A-Z0-9]",
    separator="[ \xa0]{2}[-–]",  # as a word processor leaves it, too
    ids="ID AN U2 DO",
    fields=_fields(
        "AB N2",
        "TI T1",
        "AU A1",
        "PY Y1 DA",
        journal="JF T2 JO JA J2",
        doi="DO DI L3 M3",
        languages="LA",
        publication_types="PT M3 TY",
    ),
    end="ER {1,2}-",
)
_ENDNOTE = _Dialect(
    name="EndNote",
    start="%0 ",
    any_tag=r"%\S",
    separator=r"(?!\S)",
    ids="%M %R",
    fields=_fields(
        "%X", "%T", "%A", "%D", journal="%J %B", doi="%R", languages="%G", publication_types="%0"
    ),
)
_WEB_OF_SCIENCE = replace(
    _RIS,
    name="Web of Science",
    start="PT ",
    separator=r"(?!\S)",
    ids="UT PM DI",
    fields=_fields(
        "AB", "TI", "AU", "PY", journal="SO", doi="DI", languages="LA", publication_types="DT"
    ),
    end=r"ER *(?!.)",
    lists_by_line=True,
)
_OVID = replace(
    _RIS,
    name="Ovid",
    start="VN {1,2}- Ovid",
    # The number of the next record, and Ovid's link, are no part of the field above them.
    any_tag=r"[A-Z][A-Z0-9]{1,3}(?= {1,2}-)|<\d+\.? ?>|Link to the ",
    separator=r"(?: {1,2}-)?",
    ids="UI AN DO",
    fields=_fields(
        "AB",
        "TI",
        "AU",
        "YR DP SO",
        journal="JN SO",
        doi="DO DI",
        languages="LG",
        publication_types="PT",
    ),
    end=None,
)
_COCHRANE = _Dialect(
    name="Cochrane",
    start=r"Record #\d+ of",
    any_tag="[A-Z]{2,3}",
    separator=":",
    ids="ID",
    fields=_fields("AB", "TI", "AU", "YR", journal="SO", doi="DOI", publication_types="PT"),
)


def read_medline(source: Source) -> Iterator[RecordBatch]:
    records = _records(source, _MEDLINE)
    # PubMed closes every article with SO. Books, which have BTI, lack it.
    if len(records) > 1 and "\nSO  -" in records[-2] and not re.search("\n(SO|BTI) ", records[-1]):
        raise _cut_off(_MEDLINE, len(records))
    tags = _tags(records, _MEDLINE, also="OABL")
    for record in tags:
        others = zip(record.pop("OAB", ()), record.get("OABL", ["eng"]), strict=False)
        if english := [text for text, language in others if language.strip() == "eng"]:
            record["OAB"] = english[:1]
    # A PMID that recurs is still the id, as in PubMed's XML.
    ids = as_ids(record["PMID"][0] for record in tags)
    return citation_batches(source.name, ids, _columns(tags, _MEDLINE))


def read_ris(source: Source) -> Iterator[RecordBatch]:
    # One space will do only in a file that opens so: elsewhere "UK - wide" may be wrapped text.
    is_loose = b"TY -" in source.head.replace(b"\0", b"")[:2000]
    return _read(source, replace(_RIS, separator=" {1,2}-") if is_loose else _RIS)


def read_endnote(source: Source) -> Iterator[RecordBatch]:
    return _read(source, _ENDNOTE)


def read_web_of_science(source: Source) -> Iterator[RecordBatch]:
    return _read(source, _WEB_OF_SCIENCE)


def read_ovid(source: Source) -> Iterator[RecordBatch]:
    return _read(source, _OVID)


def read_cochrane(source: Source) -> Iterator[RecordBatch]:
    return _read(source, _COCHRANE)


def _read(source: Source, dialect: _Dialect) -> Iterator[RecordBatch]:
    tags = _tags(_records(source, dialect), dialect)
    candidates = (
        [unwrap(record.get(tag, [""])[0]) for record in tags] for tag in dialect.ids.split()
    )
    ids = first_usable_ids(candidates, len(tags))
    return citation_batches(source.name, ids, _columns(tags, dialect))


def _records(source: Source, dialect: _Dialect) -> list[str]:
    """The text of each record, in which every tag follows a line end."""
    text = "\n" + read_text(source.stream).lstrip()
    if dialect.end is None:
        return list(cut_before(f"\n{dialect.start}", text))[1:]
    *records, rest = cut_before(f"\n{dialect.end}", text)
    starts = re.compile(f"\n{dialect.start}")
    for number, record in enumerate(records, 1):
        if len(starts.findall(record)) > 1:
            raise InputError(f"{dialect.name} record {number} has no ER line to end it")
    if starts.search(rest):
        raise _cut_off(dialect, len(records) + 1)
    return records


def _cut_off(dialect: _Dialect, number: int) -> InputError:
    return InputError(f"the {dialect.name} file is cut off in record {number}")


def _tags(records: list[str], dialect: _Dialect, also: str = "") -> list[_Tags]:
    wanted = set(" ".join([dialect.ids, also, *dialect.fields.values()]).split())
    further_lines = rf"(?:\n+(?!\n|(?:{dialect.any_tag}){dialect.separator}).*)*"
    field = re.compile(rf"\n({'|'.join(sorted(wanted))})\b{dialect.separator}(.*{further_lines})")
    parsed = []
    for record in records:
        tags: _Tags = {}
        for tag, value in field.findall(record):
            if tag in tags:
                tags[tag].append(value)
            else:
                tags[tag] = [value]
        parsed.append(tags)
    return parsed


def _columns(records: list[_Tags], dialect: _Dialect) -> dict[str, list[Any]]:
    columns = {}
    for name, tags in dialect.fields.items():
        joiner = _JOINERS.get(name, " ")
        line_break = joiner if dialect.lists_by_line and name == "authors" else None
        column = [""] * len(records)
        for tag in tags.split():
            column = [
                value or (_joined(record[tag], joiner, line_break) if tag in record else "")
                for value, record in zip(column, records, strict=True)
            ]
        columns[name] = column
    return columns


def _joined(values: list[str], joiner: str, line_break: str | None) -> str:
    if line_break:
        values = "\n".join(values).split("\n")
    elif len(values) == 1:
        return unwrap(values[0])
    return joiner.join(filter(None, map(unwrap, values)))
