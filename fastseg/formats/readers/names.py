"""The names that databases and people give to columns, each list from best to worst."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from fastseg.errors import InputError


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


HEADER_ROWS = 50  # a header is looked for this far down
MAX_COLUMNS = 2000
TEXT = _words(
    "abstract abstracts abstractnote abstracttext articleabstract paperabstract ab n2 "
    "notesabstract text abstr summary resumen resumo résumé zusammenfassung"
)
ID = _words(
    "id pmid pubmedid medlinepmid recordid articleid paperid docid documentid studyid refid "
    "referenceid uid ut utuniquewosid eid key covidence centralid lensid publicationid storeid "
    "pui embaseaccessionid ui uniqueidentifier accessionnumber an identifier doi di pmcid"
)
METADATA = {
    "title": _words("title articletitle documenttitle primarytitle papertitle itemtitle ti t1"),
    "year": _words(
        "year publicationyear publishedyear pubyear py yr publicationdate pubdate datepublished"
    ),
    "doi": _words("doi di do"),
    "languages": _words("languages language articlelanguage languageoforiginaldocument la lg"),
    "publication_types": _words(
        "publicationtypes publicationtype documenttype doctype dt itemtype typeofreference"
    ),
}
_KNOWN = {*TEXT, *ID, "authors", "author", "journal"}.union(*METADATA.values())
_LONGEST_NAME = 200


def simplified(name: str) -> str:
    return re.sub(r"[^\w=]|_", "", name.casefold())  # "(n=2" in prose is not RIS's N2


def count_known(row: Sequence[Any], wanted: str | None) -> int:
    """How many cells are names of columns. A row that holds running text has none."""
    cells = [cell for cell in row if isinstance(cell, str)]
    if any(len(cell) > _LONGEST_NAME for cell in cells):
        return 0
    known = _KNOWN | {simplified(wanted)} if wanted else _KNOWN
    return sum(simplified(cell) in known for cell in cells if cell)


def matching(columns: Iterable[str], usual: Sequence[str]) -> list[str]:
    """The columns that bear one of the usual names, best first."""
    found = [column for column in columns if simplified(column) in usual]
    return sorted(found, key=lambda column: usual.index(simplified(column)))


def text_names(wanted: str | None) -> Sequence[str]:
    return [simplified(wanted)] if wanted else TEXT


def requested(columns: Sequence[str], name: str) -> str:
    if name in columns:
        return name
    found = matching(columns, [simplified(name)])
    if len(found) != 1:
        raise InputError(f"it has no column {name!r}; {listed(columns)}")
    return found[0]


def text_column(columns: Sequence[str], wanted: str | None) -> str:
    if wanted is not None:
        return requested(columns, wanted)
    found = matching(columns, TEXT)
    if not found and {"PMID", "Citation", "First Author"} <= set(columns):
        raise InputError(
            "PubMed's CSV export has no abstracts; export in PubMed format instead "
            "(Save, Format: PubMed)"
        )
    if not found:
        raise InputError(
            f"it has no abstract column; name one with --text-column; {listed(columns)}"
        )
    best = simplified(found[0])
    if len(matching(columns, [best, f"{best}2"])) > 1:
        raise InputError(
            f"it has two abstract columns; choose one with --text-column; {listed(columns)}"
        )
    return found[0]


def id_candidates(columns: Sequence[str]) -> list[str]:
    is_web_of_science = matching(columns, ["ab"]) and matching(columns, ["pt", "ut", "de"])
    return matching(columns, ID[1:] if is_web_of_science else ID)  # its `ID` holds keywords


def distinct(header: Sequence[str]) -> list[str]:
    """Names under which no column is lost: blanks are numbered, and so are repeats."""
    check_width(len(header))
    taken: dict[str, None] = {}
    for position, given in enumerate(header, 1):
        name = base = given.strip() or f"column {position}"
        copy = 1
        while name in taken:
            copy += 1
            name = f"{base} ({copy})"
        taken[name] = None
    return list(taken)


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"it has more columns than the limit of {MAX_COLUMNS:,}")


def listed(columns: Sequence[str]) -> str:
    return "the columns are " + (", ".join(repr(name[:60]) for name in columns[:100]) or "none")
