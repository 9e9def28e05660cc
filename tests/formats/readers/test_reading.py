import gzip
import io
import subprocess
import sys
import zipfile

import pytest

from fastseg.errors import InputError
from fastseg.formats.readers import text
from fastseg.formats.reading import SUFFIXES, read_batches
from tests.formats.readers import samples
from tests.formats.readers.samples import IDS, TEXTS, TITLES, pairs, records, saved_batches

SAVED_AS = {
    "clean": str.encode,
    "windows": lambda content: content.replace("\n", "\r\n").encode("cp1252"),
    "old mac": lambda content: content.replace("\n", "\r").encode(),
    "marked": lambda content: content.encode("utf-8-sig"),
    "utf-16": lambda content: content.replace("\n", "\r\n").encode("utf-16"),
    "big-endian": lambda content: f"\ufeff{content}".encode("utf-16-be"),
    "padded": lambda content: f"\n\n{content}\n\n".encode(),
    "no last line end": lambda content: content.rstrip("\n").encode(),
    "gzip": lambda content: gzip.compress(content.encode()),
}


@pytest.mark.parametrize("way", SAVED_AS)
@pytest.mark.parametrize("name", samples.CITATIONS)
def test_a_format_is_known_by_content_however_it_is_saved(tmp_path, name, way):
    found = records(tmp_path, SAVED_AS[way](samples.CITATIONS[name]), "x.txt")
    assert [(r.id, r.fields["title"], r.text) for r in found] == list(
        zip(IDS, TITLES, TEXTS, strict=True)
    )
    assert {(r.fields["year"], r.source) for r in found} == {(2020, "x.txt")}


@pytest.mark.parametrize("way", SAVED_AS)
@pytest.mark.parametrize("content", [samples.PUBTATOR, samples.RCT, samples.PLAIN, samples.CORPUS])
def test_the_other_text_formats_however_they_are_saved(tmp_path, content, way):
    assert records(tmp_path, SAVED_AS[way](content)) == records(tmp_path, content)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("name", samples.BINARY)
def test_binary_formats_need_no_suffix(tmp_path, name, pack):
    assert pairs(tmp_path, pack(samples.BINARY[name])) == list(zip(IDS, TEXTS, strict=True))


def zipped(member):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(member, "text")
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf\n", "empty"),
        (b"%PDF-1.7\n", "PDF"),
        (zipped("word/document.xml"), "docx"),
        (zipped("a.ris"), "zip archive"),
        (b"\xd0\xcf\x11\xe0\0\0", r"\.xls"),
        (bytes(range(256)), "binary"),
        ("Tea.".encode("utf-16-le"), "UTF-16"),
        ("Tea is hot.".encode("utf-16")[:-1], "cut off"),
        (b'Tea <?xml encoding="koi8-r"?> \x81\xe9', "save it as UTF-8"),
        ("% A comment\n@article{a2020,\n  abstract = {Tea.},\n}\n", "BibTeX"),
        ("{\\rtf1 Tea.}", "RTF"),
        ("RT Journal Article\nA1 Author, A\nT1 Tea\nAB Tea is hot.\n", "RefWorks"),
        ("OWN - ERIC\nTI  - Tea\nAB  - Tea is hot.\n", "tagged text"),
        ("____\n\nAuthor: Author, A\n\nAbstract: Tea is hot.\n", "text report"),
        ("1: Author A. Tea. J Tea. 2020;1:2. PMID: 101.\n", "summary"),
        ('// exported\n{"id": 1, "text": "Tea."}\n', "JSON"),
        ("###101\nMETHODS;We gave tea.\n", "RCT"),
        ("101\n102\n103\n", "PMIDs"),
        ('PMID,Title,Citation,First Author\n"1","Tea","J Tea","Author A"\n', "in PubMed format"),
        (samples.BINARY["xlsx.xlsx"][:-40], "cut off"),
        (samples.BINARY["parquet.parquet"][:-40], "cut off"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_what_cannot_be_read_is_named_in_one_quiet_line(tmp_path, caplog, content, cause):
    with pytest.raises(InputError, match=f"input: .*{cause}") as caught:
        records(tmp_path, content)
    assert "\n" not in str(caught.value)
    assert not caplog.records


def test_a_declared_encoding_in_the_text_is_not_believed(tmp_path):
    content = 'We set <?xml encoding="koi8-r"?> in the café.'
    assert pairs(tmp_path, content.encode("cp1252")) == [("1", content)]


@pytest.mark.parametrize(
    "start", [b"", b"PMID- 1\nAB  - ", b"id,text\n1,", b'{"text":""}\n{"text":"']
)
def test_an_endless_line_is_refused(tmp_path, start):
    with pytest.raises(InputError, match="limit of 16 MB"):
        records(tmp_path, start + b"a" * (2 * text.MAX_RECORD_BYTES + 1))


def test_a_file_that_is_read_whole_has_a_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "MAX_WHOLE_BYTES", 1 << 20)
    with pytest.raises(InputError, match="limit of 1 MB"):
        records(tmp_path, "id,abstract\n" + "1,Tea is hot.\n" * 100_000)


@pytest.mark.parametrize(
    "write",
    [
        lambda texts: samples.json_lines({"text": text} for text in texts),
        lambda texts: samples.delimited([["abstract", "note"], *([text, ""] for text in texts)]),
        lambda texts: samples.parquet({"text": texts}),
        "\n\n".join,
    ],
    ids=["jsonl", "csv", "parquet", "text"],
)
def test_batches_are_bounded_and_row_numbers_run_on(tmp_path, write):
    texts = [f"Tea {n}." for n in range(4100)] + ["a" * (3 << 19)] * 4
    batches = saved_batches(tmp_path, write(texts))
    assert all(0 < len(batch) <= 2000 for batch in batches)
    assert all(batch.texts.offsets[-1] - batch.texts.offsets[0] <= 4 << 20 for batch in batches)
    assert [text for batch in batches for text in batch.texts.to_list()] == texts
    assert [key for batch in batches for key in batch.ids] == [str(n) for n in range(1, 4105)]


@pytest.mark.parametrize("content", ['{"text": "Café."}\n', "Tea is hot.\n"])
def test_a_small_input_imports_no_heavy_reader(content):
    program = (
        "import sys; from fastseg.formats.reading import read_batches;"
        "print(len(next(read_batches('-'))), *{'pyarrow', 'lxml', 'bs4'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", program], input=content.encode(), stdout=-1)
    assert done.stdout.split() == [b"1"]


def test_suffixes_cover_every_sample():
    assert {"." + name.split(".")[1] for name in [*samples.CITATIONS, *samples.BINARY]} <= SUFFIXES


@pytest.mark.parametrize(
    ("name", "count", "abstracts", "first_id", "year"),
    [
        ("abstract_text_new.txt", 80, 70, "35078551", 2022),
        ("abstract_text_old.txt", 26, 26, "25543385", 2014),
        ("asreview_dataset.csv", 363, 196, "139", 2009),
        ("blue-light.nbib", 80, 77, "29657938", 2018),
        ("covidence.csv", 10, 8, "#1", 2024),
        ("embase.csv", 10, 8, "38773066", 2024),
        ("embase.ris", 10, 8, "L2029880245", 2024),
        ("endnote.ris", 10, 8, "889", 2024),
        ("medline_biopython.txt", 4, 4, "16403221", 2006),
        ("pubmed_export.nbib", 10, 7, "41393576", 2025),
        ("pubmed_via_ris.ris", 46, 46, "1", 2023),
        ("pubtator.txt", 50, 50, "26094", None),
        ("rayyan.csv", 10, 8, "rayyan-42924189", 2024),
        ("rayyan.ris", 10, 8, "rayyan-42924189", 2024),
        ("scopus.csv", 10, 10, "2-s2.0-85189760133", 2024),
        ("scopus.ris", 10, 10, "10.1038/s41467-024-46843-2", 2024),
        ("webofscience.ris", 10, 7, "WOS:000282053100002", 2010),
        ("wos_utf16.tsv", 50, 49, "WOS:000220015600001", 2004),
        ("wos_utf8.tsv", 50, 49, "WOS:000220015600001", 2004),
        ("zotero.csv", 10, 8, "YVC6GC78", 2024),
        ("zotero.ris", 10, 8, "10.1038/s41467-024-48400-3", 2024),
    ],
)
def test_real_exports(exports, name, count, abstracts, first_id, year):
    found = [record for batch in read_batches(exports / name) for record in batch]
    assert (len(found), sum(bool(record.text) for record in found)) == (count, abstracts)
    assert (found[0].id, found[0].fields.get("year")) == (first_id, year)
    assert all(record.fields["title"] for record in found)


def test_one_search_gives_the_same_abstracts_through_every_program(exports):
    names = ["embase.csv", "embase.ris", "endnote.ris"]
    names += ["rayyan.csv", "rayyan.ris", "zotero.csv", "zotero.ris"]
    texts = {frozenset(next(read_batches(exports / name)).texts.to_list()) for name in names}
    assert len(texts) == 1


def test_pubmeds_real_csv_has_no_abstracts(exports):
    with pytest.raises(InputError, match="no abstracts; export in PubMed format"):
        next(read_batches(exports / "pubmed.csv"))
