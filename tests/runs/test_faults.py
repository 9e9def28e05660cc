"""Real processes, stopped in the ways that real runs are."""

import gzip
import os
import random
import resource
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from tests.invented import article, pubmed

FILES = 12
COMMAND = [sys.executable, "-m", "fastseg", "segment"]


def start(*arguments, limit=None):
    def prepare():
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if limit:
            resource.setrlimit(limit[0], (limit[1], limit[1]))

    command = [*COMMAND, *map(str, arguments)]
    return subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, start_new_session=True, preexec_fn=prepare
    )


def finish(process):
    messages = process.communicate(timeout=120)[1]
    assert "Traceback" not in messages, messages
    return process.returncode, messages


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def wait_until(condition):
    for _ in range(60_000):
        if condition():
            return
        time.sleep(0.002)
    pytest.fail("it never happened")


def wait_for_outputs(folder, count):
    wait_until(lambda: len(list(folder.glob("*.jsonl"))) >= count)


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    for number in range(FILES):
        content = pubmed(*(article(10_000 * number + i) for i in range(2500)))
        (folder / f"{number}.xml.gz").write_bytes(gzip.compress(content.encode(), 1))
    return folder


@pytest.fixture(scope="module")
def clean(inputs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    assert finish(start(inputs, "-o", folder))[0] == 0
    assert len(contents(folder)) == FILES
    return contents(folder)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("fault", ["kill", "kill parent", "ctrl-c", "dead worker", "second run"])
def test_a_stopped_run_resumes_to_the_clean_result(inputs, clean, tmp_path, fault, seed):
    rng, arguments = random.Random(f"{fault} {seed}"), (inputs, "-o", tmp_path, "-j2")
    process = start(*arguments)
    wait_for_outputs(tmp_path, rng.randint(1, FILES // 3))
    time.sleep(rng.uniform(0, 0.02))
    os.killpg(process.pid, signal.SIGSTOP)  # so that the fault surely meets a run in progress
    if fault == "second run":
        status, messages = finish(start(*arguments))
        assert status == 1 and "another run" in messages
    elif fault == "dead worker":
        rng.choice(psutil.Process(process.pid).children()).kill()
    elif fault == "kill parent":
        process.kill()
    else:
        os.killpg(process.pid, signal.SIGINT if fault == "ctrl-c" else signal.SIGKILL)
    os.killpg(process.pid, signal.SIGCONT)
    assert finish(process)[0] == {"ctrl-c": 130, "kill": -9, "kill parent": -9}.get(fault, 0)
    assert all(path.read_bytes() == clean[path.name] for path in tmp_path.glob("*.jsonl"))
    assert finish(start(*arguments))[0] == 0
    assert contents(tmp_path) == clean


@pytest.mark.parametrize("seed", range(2))
def test_a_full_disk_loses_nothing(inputs, clean, tmp_path, seed):
    room = random.Random(seed).randrange(
        min(map(len, clean.values())), max(map(len, clean.values()))
    )
    status, messages = finish(start(inputs, "-o", tmp_path, limit=(resource.RLIMIT_FSIZE, room)))
    assert status == 1 and "cannot write" in messages
    assert contents(tmp_path).items() < clean.items()
    assert finish(start(inputs, "-o", tmp_path))[0] == 0
    assert contents(tmp_path) == clean


@pytest.mark.parametrize("format_name", ["jsonl", "parquet", "csv", "xlsx", "html"])
def test_each_writer_reports_a_full_device(inputs, format_name):
    status, messages = finish(start(inputs / "0.xml.gz", "--to", format_name, "-o", "/dev/full"))
    assert (status, messages.count("\n")) == (1, 1) and "No space left" in messages


def test_a_cluster_gives_the_same_result_though_a_worker_dies(inputs, clean, tmp_path):
    from distributed import Client

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address, local = (
        f"tcp://127.0.0.1:{port}",
        ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0"],
    )
    with ExitStack() as stack:

        def dask(*arguments):
            command = [Path(sys.executable).with_name("dask"), *arguments, *local]
            process = stack.enter_context(
                subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=tmp_path)
            )
            stack.callback(process.kill)
            return process

        dask("scheduler", "--port", str(port))
        workers = [dask("worker", address, "--no-nanny", "--nthreads", "1") for _ in range(2)]
        with Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        run = start(inputs, "-o", f"{tmp_path}/out/", "--scheduler", address)
        wait_for_outputs(tmp_path / "out", 2)
        workers[0].kill()
        assert len(list(tmp_path.glob("out/*.jsonl"))) < FILES
        assert finish(run)[0] == 0
        assert finish(start(inputs, "-o", tmp_path / "all.jsonl", "--scheduler", address))[0] == 0
    assert contents(tmp_path / "out") == clean
    assert (tmp_path / "all.jsonl").read_bytes() == b"".join(clean[name] for name in sorted(clean))


def packed(start_text, filler, megabytes):
    block = gzip.compress(filler * ((1 << 20) // len(filler)))
    return gzip.compress(start_text) + block * megabytes


ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
BOMBS = {
    "entity": (
        pubmed(
            article(1, "<AbstractText>&e10;</AbstractText>"),
            prolog=f'<!DOCTYPE x [<!ENTITY e0 "ha">{ENTITIES}]>',
        ).encode(),
        "100 characters",
    ),
    "gzip": (packed(b"<PubmedArticleSet>", b"<a/>" + b" " * 4092, 4000), "limit of 200 times"),
    "nesting": (packed(b"<PubmedArticleSet>", b"<a>", 4000), "limit of 100 elements"),
    "record": (packed(b"<PubmedArticleSet><PubmedArticle><a>", b"x", 4000), "limit of 16 MB"),
    "line": (packed(b'{"text": "a"}\n{"text": "', b"x", 4000), "limit of 16 MB"),
}


@pytest.mark.parametrize("name", BOMBS)
def test_a_bomb_is_refused_under_a_memory_cap_that_a_good_file_passes(inputs, tmp_path, name):
    content, limit = BOMBS[name]
    (tmp_path / "bomb").write_bytes(content)
    arguments = tmp_path / "bomb", inputs / "0.xml.gz", "-o", tmp_path, "--to", "parquet", "-j2"
    status, messages = finish(start(*arguments, limit=(resource.RLIMIT_AS, 2 << 30)))
    assert status == 1 and limit in messages and "2,500 ok" in messages
    assert [path.name for path in tmp_path.glob("*.parquet")] == ["0.parquet"]
