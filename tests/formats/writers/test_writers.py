import csv
import gzip
import json
from html.parser import HTMLParser
from pathlib import Path

import openpyxl
import pyarrow.parquet as pq
import pytest

import fastseg
from tests.invented import ABSTRACT, SAMPLE, article, deletion, pubmed

HOSTILE = [
    "=1+1",
    "+cmd",
    "-2+3",
    "@SUM(A1)",
    '<script>alert("x")</script>',
    "\x1b[2J\x1b]0;x\x07\x9b\u202e",
]


def write_rows(path, rows):
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows))


def read_sheet(path):
    if path.endswith(".xlsx"):
        rows = list(openpyxl.load_workbook(path).active.iter_rows())
        assert all(cell.data_type != "f" for row in rows for cell in row)
        return [["" if cell.value is None else str(cell.value) for cell in row] for row in rows]
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter="\t" if path.endswith(".tsv") else ","))


@pytest.mark.parametrize("rows", ["abstracts", "sections", "sentences"])
def test_json_lines_parquet_and_python_agree(cli, context, rows):
    Path("in.xml").write_text(
        pubmed(
            article(1),
            article(2, ""),
            article(3, "<AbstractText>é. AIM: ß.</AbstractText>"),
            deletion(4),
        )
    )
    for name in ("out.jsonl", "out.jsonl.gz", "out.parquet"):
        assert cli("segment", "in.xml", "-o", name, "--rows", rows)[0] == 0
    expected = context.segment_many(fastseg.read("in.xml")).to_arrow(rows=rows).to_pylist()
    assert list(map(json.loads, Path("out.jsonl").read_bytes().splitlines())) == expected
    assert gzip.decompress(Path("out.jsonl.gz").read_bytes()) == Path("out.jsonl").read_bytes()
    assert pq.read_table("out.parquet").to_pylist() == expected
    assert [expected[-1][key] for key in ("id", "version", "source", "status")] == [
        "4",
        1,
        "in.xml",
        "deleted",
    ]


def test_every_file_of_a_run_has_one_schema_and_names_the_model(cli, context):
    Path("empty.xml").write_text(pubmed())
    Path("plain.txt").write_text(ABSTRACT)
    assert (
        cli("segment", "empty.xml", "plain.txt", SAMPLE, "-o", "out/", "--to", "parquet", "-j1")[0]
        == 0
    )
    first, *others = (pq.read_schema(path) for path in Path("out").glob("*.parquet"))
    assert others == [first, first]
    assert first.metadata[b"fastseg.model"].decode() == f"context:{context.fingerprint}"


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx"])
def test_a_sheet_unites_columns_and_overwrites_nothing(cli, suffix):
    Path("a.csv").write_text(
        "PMID,status,Abstract,METHODS\n"
        '007,kept,"METHODS: One. RESULTS: Two, é. METHODS: Three.",mine\n'
    )
    write_rows("b.jsonl", [{"id": "b", "Abstract": None, "note": 'say "hi"\nthere'}])
    assert cli("segment", "a.csv", "b.jsonl", "-o", f"out.{suffix}", "-j1")[0] == 0
    header, *rows = read_sheet(f"out.{suffix}")
    assert header[:8] == [
        "PMID",
        "status",
        "Abstract",
        "METHODS",
        "id",
        "note",
        "source",
        "status (fastseg)",
    ]
    first, second = (
        {k: v for k, v in zip(header, row, strict=True) if v and k != "Abstract"} for row in rows
    )
    assert first == {
        "PMID": "007", "status": "kept", "METHODS": "mine", "source": "a.csv",
        "status (fastseg)": "ok", "METHODS (fastseg)": "One. Three.", "RESULTS": "Two, é.",
    }  # fmt: skip
    assert second == {
        "id": "b",
        "note": 'say "hi"\nthere',
        "source": "b.jsonl",
        "status (fastseg)": "empty",
    }


def test_a_sheet_from_xml_has_the_citation(cli):
    inside = (
        "<Journal><Title>J Tea</Title></Journal><ArticleTitle>Naps</ArticleTitle><AuthorList>"
        "<Author><LastName>Author</LastName><Initials>A</Initials></Author>"
        "<Author><CollectiveName>A Group</CollectiveName></Author></AuthorList>"
    )
    Path("in.xml").write_text(pubmed(article(inside=inside), deletion(2)))
    cli("segment", "in.xml", "-o", "out.csv")
    header, row, _ = read_sheet("out.csv")
    assert header[:7] == ["id", "title", "authors", "year", "journal", "abstract", "status"]
    assert row[:7] == ["1", "Naps", "Author A; A Group", "", "J Tea", ABSTRACT, "ok"]
    cli("segment", "in.xml", "-o", "flat.csv", "--rows", "sentences")
    assert len(read_sheet("flat.csv")) == 1 + 7 + 1


@pytest.mark.parametrize(("suffix", "guard"), [("csv", "'"), ("tsv", "'"), ("xlsx", "")])
def test_text_stays_text_in_a_sheet(cli, suffix, guard):
    write_rows(
        "in.jsonl", [{"text": f"AIM: {text}", "=note": text, "n": -1.5} for text in HOSTILE[:4]]
    )
    cli("segment", "in.jsonl", "-o", f"out.{suffix}")
    header, *rows = read_sheet(f"out.{suffix}")
    assert header[1] == guard + "=note" and rows[0][2] == "-1.5"
    assert [row[1] for row in rows] == [guard + text for text in HOSTILE[:4]]
    assert [row[header.index("OBJECTIVE")] for row in rows] == [row[1] for row in rows]


def test_a_cell_too_long_for_excel_loses_nothing(cli):
    write_rows("in.jsonl", [{"text": "", "note": "ab" * 40_000}])
    cli("segment", "in.jsonl", "-o", "out.xlsx")
    row = read_sheet("out.xlsx")[1]
    assert row[1] + row[-2] + row[-1] == "ab" * 40_000


def test_text_stays_text_in_the_page_and_the_terminal(cli):
    write_rows("in.jsonl", [{"id": text, "title": text, "text": f"Zq {text}"} for text in HOSTILE])
    cli("segment", "in.jsonl", "-o", "out.html")
    tags, words = set(), []
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), words.append
    parser.feed(Path("out.html").read_text())
    assert "script" not in tags and {"mark", "h2"} <= tags and HOSTILE[4] in words
    shown = cli("segment", "in.jsonl", "--to", "terminal")[1] + repr(
        fastseg.load().segment(HOSTILE[5])
    )
    assert HOSTILE[4] in shown and not set(shown) & set("\x1b\x07\x9b\u202e")
