import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fastseg.errors import InputError
from fastseg.records import Gold, Part
from tests.formats.readers.samples import CORPUS, json_lines, pairs, records


@settings(max_examples=40)
@pytest.mark.parametrize("write", [json_lines, json.dumps])
@given(rows=st.lists(st.tuples(st.integers(), st.text()), min_size=1, max_size=4))
def test_any_text_and_any_whole_number_survive(tmp_path, write, rows):
    content = write([{"id": key, "Abstract": text} for key, text in rows])
    assert pairs(tmp_path, content) == [(str(key), text) for key, text in rows]


def test_what_python_and_pandas_write(tmp_path):
    content = (
        '{"id": 7.0, "text": NaN}\n\n{"id": 1.10, "abstract": "Tea."}\n'
        '{"text": "\\ud83d!"}\n{"id": 123456789012345678901234567890}\n'
    )
    expected = [("7", ""), ("1.10", "Tea."), ("3", "\ufffd!"), ("1234567890" * 3, "")]
    assert pairs(tmp_path, content) == expected


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize(
    "document",
    [
        ["Tea."],
        {"text": "Tea."},
        {"count": 1, "resultList": {"result": [{"abstractText": "Tea."}]}},
        {"id": {"0": 1}, "text": {"0": "Tea."}},
        {"id": [1], "text": ["Tea."]},
        {"columns": ["id", "text"], "data": [[1, "Tea."]]},
        {"1": {"abstract": "Tea."}},
    ],
)
def test_shapes_of_a_document(tmp_path, document, indent):
    assert pairs(tmp_path, json.dumps(document, indent=indent)) == [("1", "Tea.")]


def test_labelled_corpora(tmp_path):
    sections, sentences = records(tmp_path, CORPUS)
    assert sections.text == "Design: We gave tea.\nSleep came later."
    assert (sections.parts, sections.presplit) == ((Part(0, 6), Part(21, 21)), False)
    assert [gold.label for gold in sections.gold] == ["METHODS", "RESULTS"]
    assert [gold.from_heading for gold in sections.gold] == [True, False]
    assert (sentences.text, sentences.presplit) == ("Naps help. We napped.", True)
    assert sentences.gold[0] == Gold("BACKGROUND", ("BACKGROUND", "OBJECTIVE"))


def test_fastsegs_own_output_is_plain_text_again(tmp_path):
    spans = [{"label": "METHODS", "start": 0, "end": 4}]
    rows = [
        {"id": "1", "version": 2, "status": "ok", "text": "Tea.", "sections": spans, "year": 2020},
        {"id": "1", "version": None, "status": "deleted", "text": "", "sections": []},
    ]
    first, second = records(tmp_path, json_lines(rows))
    assert (first.text, first.version, first.fields["year"], first.gold) == ("Tea.", 2, 2020, ())
    assert (second.id, second.deleted) == ("1", True)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": 5}', "must be a string"),
        ("[1]", "not a JSON object"),
        ('{"text": "a",}', "column"),
        pytest.param("[" * 500_000, "nested", id="deep"),
        ('{"sections": [{"text": "a"}]}', "'label' and 'text'"),
        ('{"sentences": "a"}', "list of strings"),
        ('{"sentences": ["a"], "labels": []}', "1 items but 'labels' 0"),
        ('{"sentences": ["a"], "labels": ["A"], "accepted": ["A"]}', "list of lists"),
    ],
    ids=range(8),
)
def test_errors_name_the_line(tmp_path, line, cause):
    with pytest.raises(InputError, match=f"line 3.*{cause}"):
        records(tmp_path, f'{{"text": "Tea."}}\n\n{line}\n')


def test_other_keys_need_the_options(tmp_path):
    content = json_lines([{"no": 5, "body": "Tea."}])
    with pytest.raises(InputError, match="columns are 'no', 'body'"):
        records(tmp_path, content)
    assert pairs(tmp_path, content, text_column="body", id_column="no") == [("5", "Tea.")]


def test_an_empty_shard_has_no_records(tmp_path):
    assert records(tmp_path, "", "part.jsonl") == []
