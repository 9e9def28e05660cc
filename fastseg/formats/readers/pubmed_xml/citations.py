"""Which elements of a citation matter, and the records that they make."""

import functools
import re
from collections.abc import Iterator
from typing import Any

from fastseg.errors import InputError
from fastseg.formats.readers.pubmed_xml.documents import parse
from fastseg.formats.readers.pubmed_xml.markup import text_of
from fastseg.formats.readers.values import year_of
from fastseg.records import METADATA, Part, RecordBatch, join_parts
from fastseg.strings import Strings

_DATE = ("PubDate/Year", "PubDate/MedlineDate")
_ID = "ArticleIdList/ArticleId[doi]"
_NO_HEADING = ("", "UNLABELLED", "UNLABELED")
_year_of = functools.lru_cache(maxsize=1024)(year_of)
_VERSION = re.compile(r"\s*[0-9]{1,9}\s*")


def wanted_paths(with_authors: bool) -> tuple[str, ...]:
    """Paths from a record's element. `[doi]` keeps only tags that could say so."""
    shared = ["ArticleTitle", "Abstract/AbstractText", "Language"]
    shared += ["AuthorList/Author"] * with_authors
    article = [*shared, "ELocationID[doi]", "PublicationTypeList/PublicationType"]
    article += [f"Journal/JournalIssue/{date}" for date in _DATE] + ["Journal/Title"] * with_authors
    medline = ["PMID", "OtherAbstract", *(f"Article/{path}" for path in article)]
    book = [*shared, "PMID", "PublicationType", _ID, "Book/BookTitle"]
    book += [f"Book/{date}" for date in _DATE]
    return (
        *(f"{top}MedlineCitation/{path}" for top in ("PubmedArticle/", "") for path in medline),
        *(f"{top}BookDocument/{path}" for top in ("PubmedBookArticle/", "") for path in book),
        f"PubmedArticle/PubmedData/{_ID}",
        f"PubmedBookArticle/PubmedBookData/{_ID}",
        "DeleteCitation/PMID",
        "DeleteDocument/PMID",
    )


def to_batch(source_name: str, document: bytes) -> RecordBatch:
    rows = []
    for record in parse(document):
        if record.tag.startswith("Delete"):
            nothing = (None,) * 7
            rows += [(*_identity(pmid), True, "", (), *nothing) for pmid in record]
        else:
            rows.append(_citation(record))
    ids, versions, deleted, texts, parts, authors, journals, *about = (
        zip(*rows, strict=True) if rows else [()] * 12
    )
    metadata = dict(zip(METADATA, about, strict=True))
    columns = {"id": ids, "title": metadata["title"], "authors": authors, "year": metadata["year"]}
    columns |= {"journal": journals, "abstract": texts}
    return RecordBatch(
        texts=Strings.from_list(texts),
        ids=ids,
        sources=[source_name] * len(rows),
        versions=versions,
        deleted=deleted,
        parts=parts,
        metadata=metadata,
        columns=columns if any(authors) or any(journals) else {"id": ids, "abstract": texts},
    )


def _citation(record: Any) -> tuple[Any, ...]:
    pmid = title = year = doi = journal = None
    paragraphs, others, languages, kinds, authors = [], [], [], [], []
    elements = list(record)
    for element in elements:
        tag = element.tag
        if tag == "AbstractText":
            paragraphs.append(element)
        elif tag == "PublicationType":
            kinds.append(text_of(element))
        elif tag == "ArticleId" or tag == "ELocationID":
            if doi is None and _is_doi(element):
                doi = text_of(element) or None
        elif tag == "PMID":
            pmid = pmid or _identity(element)
        elif tag == "Language":
            languages.append(text_of(element))
        elif tag == "ArticleTitle" or tag == "BookTitle":  # a chapter's title follows its book's
            title = text_of(element) or title
        elif tag == "Year" or tag == "MedlineDate":
            year = _year_of(element.text)
        elif tag == "OtherAbstract":
            others.append(element)
        elif tag == "Author":
            authors.append(_name(element))
        elif tag == "Title":
            journal = text_of(element)
        else:  # a wrapper that was kept because it declares a namespace
            elements[elements.index(element) + 1 : 0] = element
    if pmid is None:
        raise InputError(f"a {record.tag} has no PMID")
    text, parts = _abstract(paragraphs)
    if others and not text:
        text, parts = next(_english_abstracts(others), ("", ()))
    byline = "; ".join(authors) or None
    return (*pmid, False, text, parts, byline, journal, title, year, doi, languages, kinds)


def _identity(pmid: Any) -> tuple[str, int]:
    number, version = text_of(pmid), pmid.get(b"Version", "1")
    if not number or not (version == "1" or _VERSION.fullmatch(version)):
        raise InputError(f"the PMID {number[:20]!r} is empty, or its Version is no number")
    return number, int(version)


def _is_doi(element: Any) -> bool:
    if element.tag == "ArticleId":
        return element.get(b"IdType") == "doi"
    return element.get(b"EIdType") == "doi" and element.get(b"ValidYN") != "N"


def _abstract(paragraphs: list[Any]) -> tuple[str, tuple[Part, ...]]:
    if len(paragraphs) == 1 and paragraphs[0].get(b"Label") is None:
        return text_of(paragraphs[0]), ()
    pairs = []
    for paragraph in paragraphs:
        heading, body = _heading(paragraph.get(b"Label", "")), text_of(paragraph)
        if heading or body:
            pairs.append((heading, body))
    return join_parts(pairs)


@functools.lru_cache(maxsize=1024)
def _heading(label: str) -> str:
    heading = " ".join(label.split())
    return "" if heading.upper() in _NO_HEADING else heading.rstrip(" :")


def _english_abstracts(others: list[Any]) -> Iterator[tuple[str, tuple[Part, ...]]]:
    for other in others:
        abstract = _abstract(other.findall("AbstractText"))
        if other.get("Language", "eng") == "eng" and abstract[0]:
            yield abstract


def _name(author: Any) -> str:
    found = map(author.find, ("LastName", "Initials", "CollectiveName"))
    return " ".join(text_of(element) for element in found if element is not None)
