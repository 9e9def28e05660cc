import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest

import fastseg
from tests.invented import ABSTRACT, SAMPLE, article, labelled_corpus, pubmed

COMMAND = [sys.executable, "-m", "fastseg"]


def test_a_pipe_gets_json_lines_and_messages_go_elsewhere():
    done = subprocess.run(
        [*COMMAND, "segment", "-"], input=ABSTRACT, capture_output=True, text=True
    )
    row = json.loads(done.stdout)
    assert (done.returncode, row["id"], row["version"], row["text"]) == (0, "1", None, ABSTRACT)
    assert "1 ok" in done.stderr


def test_a_terminal_gets_colour():
    ours, theirs = pty.openpty()
    environment = {k: v for k, v in os.environ.items() if k != "NO_COLOR"} | {
        "TERM": "xterm-256color"
    }
    subprocess.run(
        [*COMMAND, "segment", "-"],
        input=ABSTRACT.encode(),
        stdout=theirs,
        env=environment,
        check=True,
    )
    shown = os.read(ours, 10_000).decode()
    assert "\x1b[38;" in shown and "CONCLUSIONS" in shown and "{" not in shown


def test_head_ends_quietly(tmp_path):
    (tmp_path / "in.jsonl").write_bytes(SAMPLE.read_bytes() * 1000)
    process = subprocess.Popen(
        [*COMMAND, "segment", tmp_path / "in.jsonl"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    assert json.loads(process.stdout.readline())["id"] == "invented-1"
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_redirected_output_is_not_read_back(tmp_path):
    (tmp_path / "in.jsonl").write_bytes(SAMPLE.read_bytes())
    with (tmp_path / "out.jsonl").open("w") as out, (tmp_path / "in.jsonl").open("a") as same:
        assert subprocess.run([*COMMAND, "segment", tmp_path], stdout=out).returncode == 0
        assert subprocess.run([*COMMAND, "segment", same.name], stdout=same).returncode == 2
    assert [len(path.read_text().splitlines()) for path in tmp_path.iterdir()] == [12, 12]


def test_help_loads_nothing_heavy():
    code = (
        "import sys, fastseg.cli; print({'numba', 'numpy', 'pyarrow', 'lxml'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"set()"


@pytest.mark.parametrize(
    "content", [None, b"", pubmed(article())[:-30].encode(), b'{"text": "a"}\n{"te']
)
def test_a_bad_file_gives_one_line_and_no_output(cli, content):
    if content is not None:
        Path("bad").write_bytes(content)
    Path("old.jsonl").write_text("old")
    for output in ("new.jsonl", "old.jsonl"):
        status, out, err = cli("segment", "bad", "-o", output)
        assert (status, out, err.count("\n")) == (1, "", 1) and err.startswith("fastseg: bad: ")
    assert {path.name for path in Path().iterdir()} - {"bad"} == {"old.jsonl"}
    assert Path("old.jsonl").read_text() == "old"


@pytest.mark.parametrize(
    "arguments",
    [
        "segment",
        "segment in.txt -o out.doc",
        "segment in.txt --to doc",
        "segment in.txt --rows words",
        "segment in.txt --jobs 0",
        "segment in.txt --to jsonl -o in.txt",
        "segment - -o out/",
        "segment in.txt --scheduler tcp://127.0.0.1:1",
        "train in.txt -o in.txt",
        "train in.txt -o m --method group --epochs 2",
        "train in.txt -o m --method group --from context",
        "merge . -o out.csv",
    ],
)
def test_wrong_usage_exits_with_2(cli, arguments):
    Path("in.txt").write_text(ABSTRACT)
    assert cli(*arguments.split())[:2] == (2, "")
    assert Path("in.txt").read_text() == ABSTRACT


@pytest.mark.parametrize(
    "options", ["--method group --min-count 2 -k 3 --no-length-prior", "--seed 3"]
)
def test_train_info_evaluate_and_segment(cli, options):
    Path("c.jsonl").write_text("\n".join(map(json.dumps, labelled_corpus(120))))
    status, _, messages = cli("train", "c.jsonl", "-o", "own", *options.split())
    assert status == 0 and ("held-out" in messages and "100%" in messages) == ("seed" in options)
    facts = json.loads(cli("info", "own", "--json")[1])
    assert facts == fastseg.info("own") and facts["fingerprint"] in cli("info", "own")[1]
    assert facts["settings"].items() & {("seed", 3), ("length_prior", False)}
    scores = json.loads(cli("evaluate", "c.jsonl", "--model", "own", "--json")[1])
    assert (
        scores == fastseg.evaluate("own", "c.jsonl").to_dict() and scores["sentence_accuracy"] > 0.8
    )
    assert f"{scores['f1']['METHODS']:.3f}" in cli("evaluate", "c.jsonl", "-m", "own")[1]
    assert facts["fingerprint"] in cli("segment", SAMPLE, "-m", "own")[1]


def test_ignore_headings(cli):
    Path("in.txt").write_text("RESULTS: " + ABSTRACT)
    for options, count in ([], 1), (["--ignore-headings"], 5):
        assert len(json.loads(cli("segment", "in.txt", *options)[1])["sections"]) == count


def test_bench_names_each_stage(cli):
    status, out, _ = cli("bench", SAMPLE)
    assert status == 0 and "12 records" in out and "score and decode" in out
    assert "10,000 records" in cli("bench")[1]


def test_every_real_export_works_with_no_option(cli, exports):
    for path in exports.iterdir():
        if path.suffix != ".dtd" and path.name != "SOURCES.tsv":
            status, out, err = cli("segment", path)
            if path.name == "pubmed.csv":
                assert status == 1 and "PubMed format" in err
            else:
                assert status == 0 and '"status":"ok"' in out, path.name
