import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fastseg.errors import InputError
from fastseg.formats.reading import ReadOptions, read_batches
from fastseg.records import Gold
from tests.formats.readers import samples
from tests.formats.readers.samples import IDS, TEXTS, pairs, records, saved_batches

WORDS = st.text("abcé±β,;.\"'|-%<1", min_size=1, max_size=9).map("w{}".format)
ABSTRACTS = st.lists(st.lists(WORDS, max_size=30).map(" ".join), min_size=1, max_size=4)


@settings(max_examples=25)
@pytest.mark.parametrize("write", [samples.medline, samples.ris])
@given(texts=ABSTRACTS)
def test_wrapped_abstracts_come_back_whole(tmp_path, write, texts):
    rows = [[str(number), "Tea", text, "2020"] for number, text in enumerate(texts, 7)]
    assert pairs(tmp_path, write(rows)) == [(row[0], row[2]) for row in rows]


def test_medline_columns_and_metadata(tmp_path):
    content = samples.medline().replace("LA  -", "LID - e1 [pii]\nLID - 10.1/a [doi]\nLA  -")
    (batch,) = saved_batches(tmp_path, content)
    assert list(batch.columns) == ["id", "title", "authors", "year", "journal", "abstract"]
    assert batch.columns["authors"][0] == "Author, A; Author, B"
    assert (batch.metadata["doi"][0], batch.metadata["languages"][0]) == ("10.1/a", ["eng"])


def test_medline_takes_another_abstract_only_in_english_and_for_want_of_its_own(tmp_path):
    other = "OAB - Té.\nOABL- spa\nOAB - Tea.\nOABL- eng\n"
    content = f"PMID- 1\n{other}\nPMID- 2\nAB  - Own.\n{other}\nPMID- 2\nOAB - Té.\nOABL- spa\n"
    assert pairs(tmp_path, content) == [("1", "Tea."), ("2", "Own."), ("2", "")]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ("N2  - Tea.\n", "Tea."),
        ("N2  - A note.\nAB  - Tea.\n", "Tea."),
        ("AB  - \nN2  - Tea.\n", "Tea."),
        ("AB  - Tea.\nAB  - Milk.\n", "Tea. Milk."),
        ("AB  - Tea.\n\n   Milk in\nUK - wide use.\n", "Tea. Milk in UK - wide use."),
        ("AB\xa0\xa0– Tea.\n", "Tea."),
        ("AB  - Tea.\0\n", "Tea.\0"),
        ("AB  - [No abstract available]\n", "[No abstract available]"),
    ],
)
def test_ris_abstracts(tmp_path, fields, expected):
    assert pairs(tmp_path, f"\ufeffTY  - JOUR\n{fields}ER  -") == [("1", expected)]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("1.\n", "Link to the Ovid Full Text or citation: x\n"),
        ("Record #1 of 2\nProvider: A\n\n", ""),
    ],
)
def test_what_databases_put_between_ris_records_is_skipped(tmp_path, before, after):
    content = f"{before}TY  - JOUR\nID  - 5\nAB  - Tea.\nER  - \n{after}\n" * 2
    assert pairs(tmp_path, content) == [("1", "Tea."), ("2", "Tea.")]


def test_ris_with_one_space_before_the_dash(tmp_path):
    assert records(tmp_path, samples.ris().replace("  -", " -")) == records(tmp_path, samples.ris())


def test_endnote_under_the_suffix_of_ris(tmp_path):
    assert pairs(tmp_path, "%0 Journal Article\n%X Tea.\n", "y.ris") == [("1", "Tea.")]


@pytest.mark.parametrize(
    "name",
    ["medline.nbib", "ris.ris", "wos.txt", "abstracts.txt", "csv.csv", "json.json", "jsonl.jsonl"],
)
def test_a_cut_off_file_is_an_error(tmp_path, name):
    with pytest.raises(InputError, match="cut off"):
        records(tmp_path, samples.CITATIONS[name].partition("of them")[0], name)


def test_ris_records_are_never_merged(tmp_path):
    with pytest.raises(InputError, match="record 1 has no ER"):
        records(tmp_path, samples.ris().replace("ER  - \n", "", 1))


@pytest.mark.parametrize(
    "front",
    [
        "Author A, Author B.\n\n",
        "[Article in French]\n\n[No authors listed]\n\n",
        "The Tea Group.\n\nCollaborators: Author A.\n\nErratum in\n    J Tea. 2021;2:1.\n\n",
        "Author A.\n\nDepartment of Tea, A University, A Town.\n\n",
        "",
    ],
)
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_abstract_text_keeps_only_the_abstract_with_a_heading_a_line(tmp_path, front, gap):
    abstract = f"AIM: To test tea at our University by \nMRI: a scan.{gap}RESULTS: It is hot."
    content = f"J Tea. 2020;1:2.\n\nTea.\n\n{front}{abstract}\n\nPublisher: Té.\n\nPMID: 5\n"
    expected = "AIM: To test tea at our University by MRI: a scan.\nRESULTS: It is hot."
    assert pairs(tmp_path, content) == [("5", expected)]


def test_pubtator(tmp_path):
    expected = [*zip(IDS, TEXTS, strict=True), ("9", "")]
    assert pairs(tmp_path, samples.PUBTATOR + "9|t|Only a title\n") == expected
    with pytest.raises(InputError, match="does not follow its title"):
        records(tmp_path, "1|t|Tea\n2|a|Milk.\n")


def test_rct_text_is_split_and_labelled(tmp_path):
    first, second = records(tmp_path, samples.RCT)
    assert (first.id, first.text) == ("101", "We gave tea . Sleep came later .")
    assert first.presplit
    assert [part.start for part in first.parts] == [0, 14]
    assert first.gold == (Gold("METHODS", (), True), Gold("RESULTS", (), True))
    assert second.gold == (Gold("OBJECTIVE", (), True),)
    with pytest.raises(InputError, match="line 7 "):
        records(tmp_path, samples.RCT + "No label here\n")


def test_plain_text_is_unwrapped(tmp_path):
    assert pairs(tmp_path, samples.PLAIN) == [("1", TEXTS[0]), ("2", TEXTS[2])]


@pytest.mark.parametrize(
    "content",
    [
        "We screened each title, abstract, and key\nword, in pairs, by hand.",
        "First, we gave tea.\nThen, we slept.",
        "[Objective] To test tea.",
        '"Tea" is hot, we found.',
        "PAR1 is a receptor.",
        "Most adults\n(n=2,938) drank tea.",
        "We saw 12 cases a\nyear,3 of them mild.",
        "<5% of adults nap.",
        "1. Tea is hot. 2. Milk is not.",
        "AIM: To test tea. It is hot.\nMETHODS: We drank. We slept.\nRESULTS: None. None at all.",
    ],
)
def test_prose_is_not_taken_for_another_format(tmp_path, content):
    assert pairs(tmp_path, content) == [("1", content.replace("\n", " "))]


@pytest.mark.parametrize(
    "lines", [[TEXTS[0], TEXTS[2]], ["AIM: Tea. END: Hot.", "AIM: Milk. END: Cold."]]
)
def test_one_abstract_a_line_needs_the_option(tmp_path, lines):
    with pytest.raises(InputError, match="--lines"):
        records(tmp_path, "\n".join(lines))
    assert pairs(tmp_path, "\n".join(lines), lines=True) == [("1", lines[0]), ("2", lines[1])]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("lines", [False, True])
def test_streamed_plain_text_is_cut_only_between_abstracts(tmp_path, monkeypatch, lines, line_end):
    content = "Caf\u00e9 one\nwraps\n\n\nTwo\n \nThree is\nlonger still\n".replace("\n", line_end)
    (tmp_path / "a.txt").write_bytes(content.encode())

    def read_all():
        found = read_batches(tmp_path / "a.txt", ReadOptions(lines=lines))
        return [(record.id, record.text) for batch in found for record in batch]

    whole = read_all()
    assert len(whole) == (5 if lines else 3)
    for size in range(1, len(content)):
        monkeypatch.setattr("fastseg.formats.readers.plain_text.BATCH_BYTES", size)
        assert read_all() == whole
