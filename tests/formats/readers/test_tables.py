import csv
import io
import pickle

import openpyxl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fastseg.errors import InputError
from fastseg.formats.readers import xlsx
from tests.formats.readers.samples import (
    HEADER,
    IDS,
    ROWS,
    TEXTS,
    delimited,
    pairs,
    parquet,
    records,
    saved_batches,
    workbook,
)

EXPECTED = list(zip(IDS, TEXTS, strict=True))
WITH_HEADER = {"csv": delimited, "xlsx": workbook}
TABLES = {
    **WITH_HEADER,
    "parquet": lambda rows: parquet(
        {name: list(cells) for name, *cells in zip(*rows, strict=True)}
    ),
}
each_table = pytest.mark.parametrize("write", TABLES.values(), ids=TABLES)
each_sheet = pytest.mark.parametrize("write", WITH_HEADER.values(), ids=WITH_HEADER)


@settings(max_examples=60)
@given(
    texts=st.lists(st.text('ab ,;|\t"\né\u2028').map(str.strip), min_size=1, max_size=4),
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_cell_survives_any_separator(tmp_path, texts, separator, quoting):
    rows = [(f"r{number}", text) for number, text in enumerate(texts)]
    assert (
        pairs(tmp_path, delimited([("id", "abstract"), *rows], separator, quoting=quoting)) == rows
    )


@each_sheet
@pytest.mark.parametrize("top", [[], [["Abstract"], []], [["Search:", "tea"], ["", ""]]])
@pytest.mark.parametrize("case", [str.upper, str.lower, " {} ".format])
def test_title_rows_empty_rows_and_letter_case(tmp_path, write, top, case):
    header = list(map(case, HEADER))
    rows = [*top, header, ROWS[0], [], [""] * 4, header, *ROWS[1:], [""] * 4]
    assert pairs(tmp_path, write(rows), "x.csv") == EXPECTED


def test_excels_separator_line(tmp_path):
    assert pairs(tmp_path, "sep=~\n" + delimited([HEADER, *ROWS], "~")) == EXPECTED


@each_table
@pytest.mark.parametrize(
    ("pmids", "dois", "expected"),
    [
        (["007", "8"], ["a", "b"], ["007", "8"]),
        ([7, 8], ["a", "b"], ["7", "8"]),
        (["7", None], ["a", "b"], ["a", "b"]),
        (["7", "NA"], ["a", "b"], ["a", "b"]),
        (["7", "7"], ["a", ""], ["1", "2"]),
    ],
)
def test_the_id_is_one_complete_unique_column(tmp_path, write, pmids, dois, expected):
    rows = [("DOI", "PMID", "Abstract"), *zip(dois, pmids, ["Tea.", "Milk."], strict=True)]
    assert [record.id for record in records(tmp_path, write(rows))] == expected


def test_web_of_science_has_keywords_for_id_and_quotes_nothing(tmp_path):
    content = 'PT\tID\tAB\tUT\nJ\tTEA\t"Tea" is hot.\tWOS:1\t\nJ\tMILK\tA 2" cup.\tWOS:2\t\n'
    assert pairs(tmp_path, content) == [("WOS:1", '"Tea" is hot.'), ("WOS:2", 'A 2" cup.')]


@each_table
def test_options_settle_doubt_and_errors_list_the_columns(tmp_path, write):
    content = write([["no", "gap", "body"], ["a", "", "Tea."]])
    assert pairs(tmp_path, content, text_column="BODY", id_column="no") == [("a", "Tea.")]
    for options in ({}, {"text_column": "x"}, {"text_column": "body", "id_column": "x"}):
        with pytest.raises(InputError, match="columns are 'no', 'gap', 'body'"):
            records(tmp_path, content, **options)
    with pytest.raises(InputError, match="'gap' is empty in record 1"):
        records(tmp_path, content, text_column="body", id_column="gap")


@each_sheet
def test_repeated_and_blank_names_lose_nothing(tmp_path, write):
    (batch,) = saved_batches(tmp_path, write([["", "note", "note", "abstract"], list("abcd")]))
    assert {name: cells[0] for name, cells in batch.columns.items()} == {
        "column 1": "a",
        "note": "b",
        "note (2)": "c",
        "abstract": "d",
    }
    with pytest.raises(InputError, match="two abstract columns"):
        records(tmp_path, write([["Abstract", "Abstract"], ["a", "b"]]))


def test_one_column_keeps_its_commas(tmp_path):
    content = 'Abstract\nTea, hot.\n"Milk, cold."\n'
    assert pairs(tmp_path, content, "x.csv") == [("1", "Tea, hot."), ("2", "Milk, cold.")]


@pytest.mark.parametrize(
    ("row", "cause"), [("1,Tea, hot.", "line 2 has 3 cells"), ('1,"A "b" c"', "line 2 has a stray")]
)
def test_bad_quoting_is_an_error(tmp_path, row, cause):
    with pytest.raises(InputError, match=cause):
        records(tmp_path, f"id,abstract\n{row}\n")


def test_a_huge_cell_leaves_the_csv_modules_limit_alone(tmp_path):
    limit = csv.field_size_limit()
    assert pairs(tmp_path, f"id,abstract\n1,{'a' * (limit + 1)}\n") == [("1", "a" * (limit + 1))]
    assert csv.field_size_limit() == limit


def test_every_sheet_with_abstracts_is_read(tmp_path):
    second = [["abstract", "PMID"], [TEXTS[2], 103]]
    assert pairs(tmp_path, workbook([["Read me"]], [], [HEADER, *ROWS[:2]], second)) == EXPECTED


def test_a_workbook_has_limits(tmp_path, monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "abstract"
    book.save(file := io.BytesIO())
    with pytest.raises(InputError, match="limit of 20,000,000 cells"):
        records(tmp_path, file.getvalue())
    monkeypatch.setattr(xlsx, "MAX_INFLATED_BYTES", 100)
    with pytest.raises(InputError, match="inflates past the limit"):
        records(tmp_path, file.getvalue())


def test_parquet_of_other_types(tmp_path):
    columns = {
        "id": [2**62 + 1, 2],
        "text": pa.array(["Tea.", None]).dictionary_encode(),
        "year": [2020.0, 1e12],
        "languages": [["eng", None], None],
    }
    (batch,) = pickle.loads(pickle.dumps(saved_batches(tmp_path, parquet(columns))))
    assert (batch.ids, batch.texts.to_list()) == ([str(2**62 + 1), "2"], ["Tea.", ""])
    assert batch.metadata == {"year": [2020, None], "languages": [["eng"], None]}
    assert list(batch.columns["text"]) == ["Tea.", None]
    with pytest.raises(InputError, match="holds int64, not text"):
        records(tmp_path, parquet({"text": [1]}))
