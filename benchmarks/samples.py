"""The same abstracts in every input format, for timing."""

import csv
import json
import textwrap
from collections.abc import Callable
from html import escape
from itertools import cycle, islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter

import fastseg
from benchmarks import data

_ACCENTS = str.maketrans("aeou", "áéöü")


def kinds_of_text() -> dict[str, list[str]]:
    plain = [" ".join(text.split()) for text in data.texts(data.corpus("unlabelled"))]
    return {
        "unlabelled": plain,
        "1970s NLM": data.texts(data.NLM_1970S),
        "heavy in non-ASCII": [text.translate(_ACCENTS) for text in plain],
        "very long": [" ".join(plain[i : i + 12]) for i in range(0, 12_000, 12)],
    }


def repeated(texts: list[str], count: int) -> list[str]:
    return list(islice(cycle(texts), count))


def _each(template: Callable[[str], str], before: str = "", after: str = ""):
    """A writer that fills in a record's text; NUL stands for its number."""

    def write(path: Path, texts: list[str]) -> None:
        made = {text: template(text) for text in set(texts)}
        records = (made[text].replace("\0", str(number)) for number, text in enumerate(texts, 1))
        path.write_text(before + "".join(records) + after)

    return write


def _wrapped(text: str, indent: int = 0) -> str:
    return ("\n" + " " * indent).join(textwrap.wrap(text, 80, break_on_hyphens=False))


def _rct(text: str) -> str:
    return (
        "###\0\n"
        + "".join(f"METHODS\t{text[a:b]}\n" for a, b in fastseg.split_sentences(text))
        + "\n"
    )


def _csv(path: Path, texts: list[str]) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("id", "abstract"), *enumerate(texts, 1)])


def _xlsx(path: Path, texts: list[str]) -> None:
    with xlsxwriter.Workbook(path, {"constant_memory": True, "strings_to_urls": False}) as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([("id", "abstract"), *enumerate(texts, 1)]):
            sheet.write_row(row, 0, cells)


def _json(path: Path, texts: list[str]) -> None:
    path.write_text(
        json.dumps([{"id": n, "text": text} for n, text in enumerate(texts, 1)], ensure_ascii=False)
    )


_CITATION = (
    "<PubmedArticle><MedlineCitation><PMID>\0</PMID><Article><Abstract><AbstractText>{}"
    "</AbstractText></Abstract></Article></MedlineCitation></PubmedArticle>\n"
)
INPUTS = {
    "in.jsonl": _each(lambda t: f'{{"id": "\0", "text": {json.dumps(t, ensure_ascii=False)}}}\n'),
    "in.json": _json,
    "in.parquet": lambda path, texts: pq.write_table(
        pa.table({"id": range(len(texts)), "text": texts}), path
    ),
    "in.xml": _each(
        lambda t: _CITATION.format(escape(t, False)), "<PubmedArticleSet>", "</PubmedArticleSet>"
    ),
    "in.csv": _csv,
    "in.ris": _each(lambda t: f"TY  - JOUR\nID  - \0\nTI  - A title\nAB  - {t}\nER  - \n\n"),
    "in.nbib": _each(
        lambda t: f"PMID- \0\nTI  - A title\nAB  - {_wrapped(t, 6)}\nSO  - J Test. 2020\n\n"
    ),
    "in.pubtator": _each(lambda t: f"\0|t|A title\n\0|a|{t}\n\n"),
    "rct.txt": _each(_rct),
    "abstract-text.txt": _each(
        lambda t: (
            f"\0. J Test. 2020;1:1.\n\nA title.\n\nAuthor A.\n\n{_wrapped(t)}\n\nPMID: \0\n\n\n"
        )
    ),
    "plain.txt": _each(lambda t: f"{_wrapped(t)}\n\n"),
    "in.xlsx": _xlsx,
}
