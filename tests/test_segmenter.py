import itertools
import multiprocessing
import os
import pickle
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import fastseg
from fastseg import FastsegError, Record
from fastseg.strings import Strings
from tests.invented import ABSTRACT, SAMPLE

TEXTS = [ABSTRACT, None, "Größe 😀 matters. " + ABSTRACT, "", "METHODS: We gave tea."]


def test_the_default_model_labels_a_plain_abstract():
    result = fastseg.load().segment(ABSTRACT)
    labels = ["BACKGROUND", "OBJECTIVE", "METHODS", "RESULTS", "CONCLUSIONS"]
    assert ([s.label for s in result.sections], result.boundaries) == (labels, (0, 1, 2, 4, 6))
    methods = result.sections[2]
    assert methods.text == ABSTRACT[methods.start : methods.end] and methods.heading is None
    assert methods.confidence == pytest.approx(
        np.mean([s.confidence for s in result.sentences[2:4]])
    )
    assert "METHODS" in repr(result) and methods.text in result._repr_html_()


def test_no_abstract_stops_the_batch(model):
    most = model.info()["max_sentences"]
    cases = {
        " \n\u00a0": "empty",
        "[No abstract available]": "empty",
        "é" * 100_001: "too_long",
        "x" * 5_000_000: "too_long",
        "It rose. " * (most + 1): "too_long",
        "It rose. " * most: "ok",
        ABSTRACT.ljust(100_000, "é"): "ok",
        Record("1", "", deleted=True).text: "empty",
    }
    results = model.segment_many([*cases, Record("9", "", deleted=True), ABSTRACT])
    assert [r.status for r in results] == [*cases.values(), "deleted", "ok"]
    assert [r.text for r in results[: len(cases)]] == list(cases)
    assert all(bool(r.sections) == (r.status == "ok") for r in results)
    assert results[-1] == model.segment(ABSTRACT)


def test_a_batch_denser_than_prose_is_still_whole(context):
    texts = ["A!? " * 600, "(" * 5000, "é." * 900] * 20
    assert list(context.segment_many(texts)) == [context.segment(text) for text in texts[:3]] * 20


def test_given_sentences_get_one_label_each(model):
    given = ["One. Two.", "", "Results.", "METHODS: We gave tea", "it fell"]
    for headings in ("use", "ignore"):
        result = model.segment(sentences=given, headings=headings)
        assert result.text == " ".join(given)
        assert [s.text for s in result.sentences] == [
            "One. Two.",
            "",
            "Results.",
            "We gave tea",
            "it fell",
        ]
    assert model.segment(sentences=[]).status == "empty"


def test_results_do_not_depend_on_batch_size_or_threads(model):
    texts = [record.text for record in fastseg.read(SAMPLE)]
    alone = [model.segment(text) for text in texts] * 100
    assert list(model.segment_many(texts * 100, threads=3)) == alone
    assert list(model.segment_iter(texts * 100, batch_size=7, threads=2)) == alone


@pytest.mark.parametrize(
    "column",
    [
        tuple,
        iter,
        lambda t: np.array(t, object),
        lambda t: np.array([x or "" for x in t]),
        lambda t: np.array(t, np.dtypes.StringDType(na_object=None)),
        lambda t: pd.Series(
            [np.nan if x is None else x for x in t], index=range(9, 4, -1), dtype=object
        ),
        lambda t: pd.Series(t, dtype="string"),
        lambda t: pd.Series(t, dtype="string[python]"),
        lambda t: pd.Series(t, dtype="category"),
        pl.Series,
        lambda t: pl.Series(t, dtype=pl.Categorical),
        pa.array,
        lambda t: pa.array(["skipped", *t, "too"], pa.large_string())[1:-1],
        lambda t: pa.chunked_array([t[:1], [], t[1:]], pa.string()),
        lambda t: pa.array(t, pa.string_view()),
        lambda t: pa.array(t).dictionary_encode(),
    ],
)
def test_columns_give_what_single_calls_give(context, column):
    assert list(context.segment_many(column(TEXTS))) == [context.segment(text) for text in TEXTS]


def test_arrow_text_is_shared_not_decoded(context, monkeypatch):
    column = pa.array([ABSTRACT] * 3, pa.large_string())
    monkeypatch.setattr(Strings, "from_list", None)
    texts = context.segment_many(column).chunks[0].records.texts
    assert texts.data.ctypes.data == column.buffers()[2].address


def test_offsets_past_2_gb(context):
    data = np.zeros(2**31 + 4096, np.uint8)  # untouched pages cost nothing
    data[2**31 + 7 :][: len(ABSTRACT)] = tuple(ABSTRACT.encode())
    offsets = np.array([0, 2**31 + 7, 2**31 + 7 + len(ABSTRACT)])
    column = pa.Array.from_buffers(
        pa.large_string(), 2, [None, *map(pa.py_buffer, (offsets, data))]
    )
    batch = context.segment_many(column)
    assert batch[1] == context.segment(ABSTRACT)
    assert batch.to_arrow(rows="sections")["status"].to_pylist()[:2] == ["too_long", "ok"]


def test_the_three_row_layouts(context):
    record = Record("7", ABSTRACT, {"title": "Naps", "year": "not a year"})
    batch = context.segment_many([*TEXTS, record])
    abstracts = batch.to_arrow().to_pylist()
    assert [row["id"] for row in abstracts] == ["0", "1", "2", "3", "4", "7"]
    assert (abstracts[5]["title"], abstracts[5]["year"], abstracts[0]["title"]) == (
        "Naps",
        None,
        None,
    )
    names = ("label", "start", "end", "confidence", "heading")
    assert [row["sections"] for row in abstracts] == [
        [{name: getattr(s, name) for name in names} for s in r.sections] for r in batch
    ]
    for rows in ("sections", "sentences"):
        table = batch.to_arrow(rows=rows)
        table.validate(full=True)
        expected = [
            (r.id, s and i, *(s and getattr(s, name) for name in ("text", *names)))
            for r in batch
            for i, s in enumerate(getattr(r, rows) or [None])
        ]
        assert [
            tuple(row.values()) for row in table.select(["id", "index", "text", *names]).to_pylist()
        ] == expected
        assert (
            context.segment_many([]).to_arrow(rows=rows).schema
            == context.segment_many(TEXTS).to_arrow(rows=rows).schema
        )


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda m: m.segment([ABSTRACT]), "segment_many"),
        (lambda m: m.segment(b"bytes"), "bytes"),
        (lambda m: m.segment(sentences=ABSTRACT), "list"),
        (lambda m: m.segment(ABSTRACT, sentences=["x"]), "not both"),
        (lambda m: m.segment(ABSTRACT, headings="no"), "ignore"),
        (lambda m: m.segment_many(ABSTRACT), "use segment"),
        (lambda m: m.segment_iter(ABSTRACT), "use segment"),
        (lambda m: m.segment_many([ABSTRACT, 3]), "abstract 1 is of type int"),
        (lambda m: m.segment_many(pd.DataFrame({"a": [ABSTRACT]})), "one column"),
        (lambda m: m.segment_many(pa.array([1])), "int64"),
        (lambda m: m.segment_many([], threads=0), "threads"),
        (lambda m: m.segment_many([]).to_arrow(rows="words"), "rows"),
    ],
)
def test_misuse_is_named(context, call, cause):
    with pytest.raises(FastsegError, match=cause):
        call(context)


def test_an_endless_iterator_is_read_only_as_needed(context):
    drawn = itertools.count()
    results = context.segment_iter(ABSTRACT for _ in drawn)
    assert len(list(itertools.islice(results, 1000))) == 1000
    assert next(drawn) < 2000


def segment_in_child(model):
    return model.segment_many([ABSTRACT] * 600, threads=2)[-1]


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_model_is_shared_by_threads_forks_and_pickles(model):
    expected = segment_in_child(model)
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(model.segment, [ABSTRACT] * 200)) == [expected] * 200
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(segment_in_child, [model]) == expected
    copy = pickle.loads(pickle.dumps(model))
    assert (type(copy), copy.fingerprint) == (type(model), model.fingerprint)


def test_a_model_starts_no_thread_and_prints_nothing(model, monkeypatch, capfd):
    monkeypatch.setattr(threading.Thread, "start", None)
    assert len(model.segment_many([ABSTRACT] * 1100)) == 1100
    assert capfd.readouterr() == ("", "")


def test_nothing_compiles_after_warm_up(model):
    from numba.core import event

    model.warm_up()
    with event.install_recorder("numba:compiler_lock") as recorder:
        model.segment(sentences=["METHODS AND RESULTS: We gave tea.", "It fell."])
        model.segment_many(pa.array([ABSTRACT * 20, None]))
        model.segment_many([*fastseg.read(SAMPLE)], headings="ignore")
        model.segment_many([])
    assert not recorder.buffer


def test_it_works_where_no_cache_can_be_written(tmp_path):
    package = tmp_path / "fastseg"
    shutil.copytree(
        Path(fastseg.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__")
    )
    for folder in [package, *filter(Path.is_dir, package.rglob("*"))]:
        (folder / "__pycache__").touch()  # a file in the way stops root too
    environment = {
        k: v for k, v in os.environ.items() if k not in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME")
    }
    code = "import fastseg; print(fastseg.__file__, fastseg.load().segment('AIM: To see.').status)"
    done = subprocess.run(
        [sys.executable, "-c", code],
        cwd=tmp_path,
        env=environment | {"HOME": os.devnull},
        capture_output=True,
        text=True,
    )
    assert (done.stdout, done.stderr) == (f"{package / '__init__.py'} ok\n", "")
