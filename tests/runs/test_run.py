import gzip
import hashlib
import json
import os
import shutil
import signal
import sys
import time
from pathlib import Path

import pytest

from fastseg.runs.executors import Task, cpu_allowance, executor_for, run_tasks
from fastseg.runs.job import Outcome
from tests.invented import article, pubmed

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


def put(path, *pmids):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    content = pubmed(*map(article, pmids)).encode()
    Path(path).write_bytes(gzip.compress(content) if path.endswith(".gz") else content)


def ids(path):
    return [int(json.loads(line)["id"]) for line in Path(path).read_text().splitlines()]


def outputs(folder="out"):
    return {path.name: ids(path) for path in Path(folder).glob("*.jsonl")}


@pytest.mark.parametrize("name", ["out.jsonl", "out.parquet", "out.csv"])
@pytest.mark.parametrize("inputs", ["in", "in/big.xml"])
def test_output_is_the_same_for_any_jobs(cli, name, inputs):
    put("in/big.xml", *range(9000))
    put("in/small.xml.gz", 1, 2)
    contents = set()
    for jobs in (1, 2, 5):
        assert cli("segment", inputs, "-o", name, "--jobs", jobs)[0] == 0
        contents.add(Path(name).read_bytes())
    assert len(contents) == 1


def test_a_second_run_does_only_what_is_new_changed_or_missing(cli):
    for number in range(4):
        put(f"in/{number}.xml.gz", number)
    assert "4 done, 0 skipped" in cli("segment", "in", "-o", "out/")[2]
    os.utime("in/0.xml.gz")
    put("in/1.xml.gz", 11)
    Path("out/2.jsonl").write_text("")
    Path("out/3.jsonl").unlink()
    put("in/4.xml", 4)
    assert "4 done, 1 skipped" in cli("segment", "in", "-o", "out")[2]
    shutil.move("in", "moved")
    assert "0 done, 5 skipped" in cli("segment", "moved", "-o", "out")[2]
    assert outputs() == {
        "0.jsonl": [0],
        "1.jsonl": [11],
        "2.jsonl": [2],
        "3.jsonl": [3],
        "4.jsonl": [4],
    }


@pytest.mark.parametrize(
    "change", ["--model group", "--rows sections", "--to parquet", "--ignore-headings"]
)
def test_other_settings_are_never_mixed_in(cli, change):
    put("a.xml", 1)
    put("b.xml", 2)
    cli("segment", "a.xml", "-o", "out/")
    status, _, err = cli("segment", "b.xml", "-o", "out/", *change.split())
    assert status == 2 and "--overwrite" in err and outputs() == {"a.jsonl": [1]}
    assert cli("segment", "b.xml", "-o", "out/", "--overwrite", *change.split())[0] == 0
    assert [path.stem for path in Path("out").glob("[!.]*")] == ["b"]


def test_inputs_with_one_name_never_share_an_output(cli):
    put("b/x.xml", 1)
    cli("segment", "b", "-o", "out/")
    put("a/x.xml", 2)
    put("a/X.xml.gz", 3)
    cli("segment", "a", "-o", "out/")
    cli("segment", "a", "b", "./a/x.xml", "-o", "out/")
    assert outputs()["x.jsonl"] == [1] and sorted(outputs().values()) == [[1], [2], [3]]


def test_an_output_neither_overwrites_an_input_nor_is_read_back(cli):
    Path("data").mkdir()
    Path("data/a.jsonl").write_text('{"id": "5", "text": "Mine."}\n')
    for _ in range(2):
        assert cli("segment", "data", "-o", "data")[0] == 0
        assert list(outputs("data").values()) == [[5], [5]]
    for _ in range(2):
        assert cli("segment", "data", "-o", "data/all.jsonl")[0] == 0
        assert ids("data/all.jsonl") == [5]
    assert cli("segment", "data", "-o", "data/a.jsonl")[0] == 2
    assert Path("data/a.jsonl").read_text() == '{"id": "5", "text": "Mine."}\n'


def test_a_bad_file_adds_no_row_and_the_others_go_on(cli):
    put("in/a.xml", 1)
    Path("in/b.xml").write_text(pubmed(*map(article, range(9000)))[:-9])
    put("in/c.xml", 3)
    for output in ("out/", "all.jsonl"):
        status, _, err = cli("segment", "in", "missing", "-o", output)
        assert status == 1 and "b.xml: the XML is" in err and "missing: No such file" in err
    assert (outputs(), ids("all.jsonl")) == ({"a.jsonl": [1], "c.jsonl": [3]}, [1, 3])
    put("in/b.xml", 2)
    assert cli("segment", "in", "-o", "out/")[0] == 0 and outputs()["b.jsonl"] == [2]


def test_the_md5_beside_a_file_is_checked(cli):
    put("in/a.xml.gz", 1)
    Path("in/a.xml.gz.md5").write_text(f"MD5(a.xml.gz)= {'0' * 32}\n")
    status, _, err = cli("segment", "in", "-o", "out/")
    assert (status, outputs()) == (1, {}) and "MD5" in err
    digest = hashlib.md5(Path("in/a.xml.gz").read_bytes()).hexdigest()
    Path("in/a.xml.gz.md5").write_text(f"MD5(a.xml.gz)= {digest}\n")
    assert cli("segment", "in", "-o", "out/")[0] == 0


def work_or_die(job, path, output):
    if path == "fatal":
        time.sleep(0.2)  # so that the other worker is in the middle of its task
        os.kill(os.getpid(), signal.SIGKILL)
    if not output.exists():
        output.touch()
        time.sleep(60)
    return Outcome()


def test_a_file_that_kills_its_worker_fails_alone(tmp_path):
    tasks = [Task(work_or_die, None, name, tmp_path / name) for name in ("fatal", "good")]
    earlier = signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # as the command sets it
    try:
        with executor_for(2, None) as executor:
            errors = {task.input: found.error for task, found in run_tasks(tasks, executor, None)}
    finally:
        signal.signal(signal.SIGTERM, earlier)
    assert errors["good"] is None and "died twice" in errors["fatal"]


def test_a_containers_quota_limits_the_cores(tmp_path):
    (tmp_path / "cpu.max").write_text("max 100000\n")
    assert cpu_allowance(tmp_path) == len(os.sched_getaffinity(0))
    (tmp_path / "cpu.max").write_text("50000 100000\n")
    assert cpu_allowance(tmp_path) == 1
