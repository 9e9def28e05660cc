"""The same three invented records in every format. The second has no abstract."""

import csv
import io
import json
import textwrap

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

from fastseg.formats.reading import ReadOptions, read_batches

IDS = ["101", "102", "103"]
TITLES = ["Tea and sleep", "A letter on naps", "Café noise"]
TEXTS = [
    'Tea is said to delay sleep, but trials are few. We gave 40 adults tea or "mock tea"; '
    "sleep came 9 ± 2 minutes later with tea. The delay is small.",
    "",
    "We measured noise in 12 cafés – all of them were loud. Quiet rooms are needed.",
]
HEADER = ["PMID", "Title", "Abstract", "Year"]
ROWS = [[*row, "2020"] for row in zip(IDS, TITLES, TEXTS, strict=True)]
OBJECTS = [dict(zip(["id", "title", "text", "year"], row, strict=True)) for row in ROWS]


def delimited(rows, separator=",", **style):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, **{"lineterminator": "\n", **style}).writerows(rows)
    return file.getvalue()


def json_lines(objects):
    return "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in objects)


def workbook(*sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def parquet(columns, **style):
    pq.write_table(pa.table(columns), file := io.BytesIO(), **style)
    return file.getvalue()


def tagged(opening, abstract, closing, indent="", rows=ROWS):
    records = []
    for number, (key, title, text, year) in enumerate(rows, 1):
        lines = textwrap.wrap(text, 60, break_on_hyphens=False, break_long_words=False)
        body = abstract.format(f"\n{indent}".join(lines)) if text else ""
        fields = {"n": number, "id": key, "title": title, "year": year}
        records.append(opening.format(**fields) + body + closing.format(**fields))
    return "\n".join(records)


def medline(rows=ROWS):
    opening = "PMID- {id}\nDP  - {year} Jan\nTI  - {title}\n"
    closing = "FAU - Author, A\nFAU - Author, B\nAD  - A Place.\nLA  - eng\nSO  - J Tea. 2020.\n"
    return tagged(opening, "AB  - {}\n", closing, " " * 6, rows)


def ris(rows=ROWS):
    opening = "TY  - JOUR\nID  - {id}\nTI  - {title}\nAU  - Author, A\nPY  - {year}///\n"
    return tagged(opening, "AB  - {}\n", "KW  - tea\nsleep\nER  - \n", rows=rows)


# Formats that have a title and a year, by the name of a file.
CITATIONS = {
    "medline.nbib": medline(),
    "ris.ris": ris(),
    "endnote.enw": tagged("%0 Journal Article\n%T {title}\n", "%X {}\n", "%D {year}\n%M {id}\n"),
    "wos.txt": "FN Clarivate\nVR 1.0\n"
    + tagged(
        "PT J\nAU Author, A\n   Author, B\nTI {title}\n",
        "AB {}\n",
        "PY {year}\nUT {id}\nER\n",
        "   ",
    )
    + "\nEF",
    "ovid.txt": tagged(
        "<{n}. >\nVN  - Ovid Technologies\nUI  - {id}\nTI  - {title}\nYR  - {year}\n",
        "AB  - {}\n",
        "",
    ),
    "cochrane.txt": tagged("Record #{n} of 3\nID: {id}\nTI: {title}\nYR: {year}\n", "AB: {}\n", ""),
    "abstracts.txt": tagged(
        "{n}. J Tea. {year} Jan;1(2):3-4.\n\n{title}\n\nAuthor A(1), Author B.\n\n"
        "Author information:\n(1)A Place.\n\n",
        "{}\n\n© 2020 Acme.\n\n",
        "DOI: 10.1/{id}\nPMID: {id} [Indexed for MEDLINE]\n\n"
        "Conflict of interest statement: None.\n\n",
    ),
    "csv.csv": delimited([HEADER, *ROWS]),
    "tsv.tsv": delimited([HEADER, *ROWS], "\t"),
    "json.json": json.dumps(OBJECTS, indent=2, ensure_ascii=False),
    "jsonl.jsonl": json_lines(OBJECTS),
}
PUBTATOR = "".join(
    f"{key}|t|{title}\n{key}|a|{text}\n{key}\t0\t3\tTea\tChemical\tD1\n\n"
    for key, title, text, _ in ROWS
)
RCT = "###101\nMETHODS\tWe gave tea .\nRESULTS\tSleep came later .\n\n###102\nOBJECTIVE\tTo nap .\n"
PLAIN = f"{textwrap.fill(TEXTS[0], 50)}\n\n{textwrap.fill(TEXTS[2], 50)}\n"
CORPUS = json_lines(
    [
        {
            "id": 1,
            "sections": [
                {"label": "METHODS", "text": "We gave tea.", "heading": "Design"},
                {"label": "OTHER", "text": " "},
                {"label": "RESULTS", "text": "Sleep came later."},
            ],
        },
        {
            "id": 2,
            "sentences": ["Naps help.", "We napped."],
            "labels": ["BACKGROUND", "METHODS"],
            "accepted": [["BACKGROUND", "OBJECTIVE"], ["METHODS"]],
        },
    ]
)
BINARY = {
    "xlsx.xlsx": workbook([HEADER, *ROWS]),
    "parquet.parquet": parquet(dict(zip(HEADER, map(list, zip(*ROWS, strict=True)), strict=True))),
}


def saved_batches(folder, content, name="input", **options):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read_batches(path, ReadOptions(**options)))


def records(folder, content, name="input", **options):
    return [record for batch in saved_batches(folder, content, name, **options) for record in batch]


def pairs(folder, content, name="input", **options):
    return [(record.id, record.text) for record in records(folder, content, name, **options)]
