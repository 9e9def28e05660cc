"""PubMed's "Abstract (text)" export, whose paragraphs are known only by place and opening words.

A record is: citation, title, authors, notes, abstract, copyright, identifiers, more notes.
"""

import re
from collections.abc import Iterator

from fastseg.errors import InputError
from fastseg.formats.readers.citations import citation_batches
from fastseg.formats.readers.text import cut_before, read_text, unwrap
from fastseg.formats.source import Source
from fastseg.records import RecordBatch

_PMID_LINE = r"\nPMID: (\d+) *(?:\[.*)?(?!.)"
_BLANK_LINES = re.compile(r"\n\s*\n")
_NUMBER = re.compile(r"\d+\. ")
_CITATION = re.compile(r"(.{1,300}?)\. ((?:1[89]|20)\d\d)\b")
_NOTE = re.compile(
    r"Author information:|Collaborators?(?: \(\d+\))?:|Contributors?:|\[Article in |In: "
    r"|Publisher:|Conflict of interest statement|Plain Language Summary:|DOI: |PMCID: "
    r"|©|Copyright\b(?: ©|:| \(| \d)|\([cC]\) ?\d{4}|Published by "
    r"|(?:Comment|Erratum|Update|Retract|Republish|Reprint|Correct|Expression|Summary|Original"
    r"|Dataset|Associated)[a-zA-Z ]{0,40}(?:\n {2,}|(?<= in|for| of| on) ?\n)"
)
_HEADING = r"[A-Z][A-Z0-9 ,/&()'-]{1,70}:\s"
_HEADED_LINE = re.compile(rf"\n(?<![\w,-]\n)(?<![\w,-] \n)(?={_HEADING})")
_FIRST_AUTHOR = re.compile(r"(?:[^\s:]+ ){1,3}[A-Z]{1,3}[(,;]")
_INSTITUTION = re.compile(r"Universi|Department|Institut|Hospital|School|Cent(?:er|re)|College|@")
_PROSE = re.compile(r"\b(?:is|are|was|were|has|have|[Ww]e|to|that|[Tt]his|with)\b")
_FIELDS = ("title", "authors", "year", "journal", "doi", "abstract")


def read(source: Source) -> Iterator[RecordBatch]:
    text = read_text(source.stream)
    *pieces, rest = cut_before(_PMID_LINE, text)
    if not pieces or re.search(r"\n\n\n\d+\. ", rest):
        raise InputError(f"the PubMed abstract export is cut off in record {len(pieces) + 1}")
    ids = re.findall(_PMID_LINE, text)
    records = [_fields(piece, key) for piece, key in zip(pieces, ids, strict=True)]
    columns = dict(zip(_FIELDS, map(list, zip(*records, strict=True)), strict=True))
    return citation_batches(source.name, ids, columns)


def _fields(piece: str, pmid: str) -> tuple[str, ...]:
    opening, *paragraphs = _own_paragraphs(piece)
    opening = unwrap(opening)
    citation = _CITATION.match(opening)
    if citation and not paragraphs:
        raise InputError(f"the PubMed record {pmid} has a citation but no title")
    # A book opens with its title.
    title = unwrap(paragraphs.pop(0)) if citation else opening
    journal, year = citation.groups() if citation else ("", "")
    doi = paragraphs[-1] if paragraphs and paragraphs[-1].startswith("DOI: ") else ""
    if not doi and citation:
        doi = opening.partition(" doi: ")[2].partition(" ")[0].removesuffix(".")
    body = [paragraph for paragraph in paragraphs if not _NOTE.match(paragraph)]
    authors = unwrap(body.pop(0)) if body and _are_authors(body[0]) else ""
    # Until 2013 the affiliation had no label.
    if body and _INSTITUTION.search(body[0], 0, 400) and not _is_prose(body[0], words=1):
        del body[0]
    return title, authors, year, journal, doi, _abstract(body)


def _own_paragraphs(piece: str) -> list[str]:
    """Leave out the previous record's PMID line and closing notes."""
    paragraphs = _BLANK_LINES.split(piece.strip())
    if piece.startswith("\nPMID: "):
        paragraphs = paragraphs[1:] or [""]
    for index, paragraph in enumerate(paragraphs):
        if number := _NUMBER.match(paragraph):
            return [paragraph[number.end() :], *paragraphs[index + 1 :]]
        if _CITATION.match(paragraph) and not _NOTE.match(paragraph):
            return paragraphs[index:]
    return paragraphs


def _are_authors(paragraph: str) -> bool:
    # A group's name may hold a word or two of prose.
    return bool(_FIRST_AUTHOR.match(paragraph)) or not _is_prose(paragraph, words=3)


def _is_prose(paragraph: str, words: int) -> bool:
    return bool(re.match(_HEADING, paragraph)) or len(_PROSE.findall(paragraph, 0, 600)) >= words


def _abstract(body: list[str]) -> str:
    # What follows the abstract without a heading is a copyright line or a translation.
    kept = body[:1] + [paragraph for paragraph in body[1:] if re.match(_HEADING, paragraph)]
    return "\n".join(unwrap(part) for paragraph in kept for part in _HEADED_LINE.split(paragraph))
