"""Which elements of a citation matter, and the records that they make."""

import functools
import re
from typing import Any

from fastseg.errors import InputError
from fastseg.formats.readers.pubmed_xml.documents import Document, parse
from fastseg.formats.readers.pubmed_xml.markup import contents_of, text_of
from fastseg.formats.readers.values import year_of
from fastseg.records import METADATA, Part, RecordBatch, join_parts
from fastseg.strings import Strings

_DATE = ("PubDate/Year", "PubDate/MedlineDate")
_ID = "ArticleIdList/ArticleId[doi]"
_NAME_PARTS = ("LastName", "Initials", "CollectiveName")
_NO_HEADING = ("", "UNLABELLED", "UNLABELED")
_PREFIXED = re.compile(rb"\s[\w.-]+:[\w.-]+\s*=")
_MOST_REMEMBERED = 10_000
_term = functools.lru_cache(_MOST_REMEMBERED)(text_of)
_year = functools.lru_cache(_MOST_REMEMBERED)(year_of)

_IGNORED, _CITATION, _DELETION, _PMID, _PARAGRAPH, _OTHER_ABSTRACT, _TITLE = range(7)
_YEAR, _DOI, _LANGUAGE, _KIND, _NAME, _INITIALS, _JOURNAL = range(7, 14)
_TAGS = {
    _CITATION: "PubmedArticle PubmedBookArticle MedlineCitation BookDocument",
    _DELETION: "DeleteCitation DeleteDocument",
    _PMID: "PMID",
    _PARAGRAPH: "AbstractText",
    _OTHER_ABSTRACT: "OtherAbstract",
    _TITLE: "ArticleTitle BookTitle",
    _YEAR: "Year MedlineDate",
    _DOI: "ArticleId ELocationID",
    _LANGUAGE: "Language",
    _KIND: "PublicationType",
    _NAME: "LastName CollectiveName",
    _INITIALS: "Initials",
    _JOURNAL: "Title",
}
_ROLES = {tag: role for role, tags in _TAGS.items() for tag in tags.split()}
_VERSION = re.compile(r"\s*[0-9]{1,9}\s*")


def wanted_paths(with_authors: bool) -> tuple[str, ...]:
    """Paths from a record's element, in the skimmer's notation."""
    shared = ["ArticleTitle", "Abstract/AbstractText", "Language"]
    shared += [f"AuthorList/Author/{part}" for part in _NAME_PARTS] * with_authors
    article = [*shared, "ELocationID[doi]", "PublicationTypeList/PublicationType"]
    article += [f"Journal/JournalIssue/{date}" for date in _DATE] + ["Journal/Title"] * with_authors
    medline = ["PMID", "OtherAbstract/", "OtherAbstract/AbstractText"]
    medline += [f"Article/{path}" for path in article]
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


def to_batch(source_name: str, document: Document) -> RecordBatch:
    before, content, after, tags = document
    contents = contents_of(parse(before + content + after))
    meanings = list(map(_meanings(before, after).__getitem__, tags.split(b"<")[1:]))
    if len(contents) != len(meanings):
        raise InputError("the XML is corrupt: it holds the noncharacter U+FDD0")
    rows = _rows([*meanings, (_CITATION, None)], [*contents, b""])
    ids, versions, deleted, texts, parts, authors, journals, *about = (
        zip(*rows, strict=True) if rows else [()] * 12
    )
    metadata = dict(zip(METADATA, about, strict=True))
    columns = {"id": ids, "title": metadata["title"], "authors": authors, "year": metadata["year"]}
    return RecordBatch(
        texts=Strings.from_list(texts),
        ids=ids,
        sources=[source_name] * len(rows),
        versions=versions,
        deleted=deleted,
        parts=parts,
        metadata=metadata,
        columns=columns | {"journal": journals, "abstract": texts},
    )


def _rows(meanings: list[tuple[int, Any]], contents: list[bytes]) -> list[tuple[Any, ...]]:
    """One loop with plain locals, since it runs for 400 million elements of PubMed."""
    rows: list[tuple[Any, ...]] = []
    is_open = is_deletion = False
    pmid = version = title = year = doi = journal = None
    abstracts: list[list[tuple[str, str]]] = []
    paragraphs, languages, kinds, authors = [], [], [], []  # type: ignore[var-annotated]
    for (role, detail), content in zip(meanings, contents, strict=True):
        if role == _PARAGRAPH:
            if (body := text_of(content)) or detail:
                paragraphs.append((detail, body))
        elif role == _DOI:
            doi = doi or text_of(content) or None
        elif role == _KIND:
            kinds.append(_term(content))
        elif role == _LANGUAGE:
            languages.append(_term(content))
        elif role == _TITLE:  # a chapter's follows its book's
            title = text_of(content) or title
        elif role == _YEAR:
            year = _year(content)
        elif role == _PMID and is_deletion:
            rows.append((text_of(content), detail, True, "", (), *[None] * 7))
        elif role == _PMID:
            pmid, version = text_of(content), detail
        elif role in (_CITATION, _DELETION):
            if is_open:
                if not pmid:
                    raise InputError("a record has no PMID")
                text, parts = _first_abstract(abstracts)
                about = "; ".join(authors) or None, journal, title, year, doi, languages, kinds
                rows.append((pmid, version, False, text, parts, *about))
            is_open, is_deletion = role == _CITATION, role == _DELETION
            pmid = title = year = doi = journal = None
            paragraphs, languages, kinds, authors = [], [], [], []
            abstracts = [paragraphs]
        elif role == _OTHER_ABSTRACT:
            paragraphs = []
            abstracts += [paragraphs] * detail
        elif role == _INITIALS and authors:
            authors[-1] += " " + text_of(content)
        elif role == _NAME:
            authors.append(text_of(content))
        elif role == _JOURNAL:
            journal = text_of(content)
    return rows


def _first_abstract(abstracts: list[list[tuple[str, str]]]) -> tuple[str, tuple[Part, ...]]:
    for paragraphs in abstracts:
        if len(paragraphs) == 1 and not paragraphs[0][0]:
            return paragraphs[0][1], ()
        if paragraphs:
            return join_parts(paragraphs)
    return "", ()


class _Meanings(dict[bytes, tuple[int, Any]]):
    """The role of each start tag, and what its attributes say. A file has few distinct ones."""

    def __init__(self, before: bytes, after: bytes) -> None:
        self._before, self._after = before, after

    def __missing__(self, tag: bytes) -> tuple[int, Any]:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        empty = b"<%b/>" % tag[:-1].removesuffix(b"/")
        # The element that declares an attribute's prefix is not here.
        root = parse(self._before + empty + self._after, recover=bool(_PREFIXED.search(tag)))
        self[tag] = meaning = _meaning(root[0])
        return meaning


_meanings = functools.lru_cache(maxsize=2)(_Meanings)


def _meaning(element: Any) -> tuple[int, Any]:
    role = _ROLES.get(element.tag, _IGNORED)
    if role == _PARAGRAPH:
        heading = " ".join(element.get("Label", "").split())
        return role, "" if heading.upper() in _NO_HEADING else heading.rstrip(" :")
    if role == _PMID:
        if not _VERSION.fullmatch(version := element.get("Version", "1")):
            raise InputError(f"a PMID's Version is {version[:20]!r}, not a number")
        return role, int(version)
    if role == _DOI:
        kind = element.get("IdType" if element.tag == "ArticleId" else "EIdType")
        return role if kind == "doi" and element.get("ValidYN") != "N" else _IGNORED, None
    return role, role == _OTHER_ABSTRACT and element.get("Language", "eng") == "eng"
