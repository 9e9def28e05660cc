import os
import signal
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import fastseg
from fastseg.cli import main

ROOT = Path(__file__).parent.parent
SHARED = Path(os.environ.get("FASTSEG_SHARED", ROOT.parent / "shared"))

# The first example of a run may wait for numba, so there is no deadline.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


def _required(path, why):
    if not path.exists():
        pytest.skip(why)
    return path


@pytest.fixture(scope="session")
def corpus():
    return _required(SHARED / "corpus", "needs third parties' corpora in ../shared/corpus")


@pytest.fixture(scope="session")
def exports():
    return _required(SHARED / "exports", "needs third parties' files in ../shared/exports")


@pytest.fixture(scope="session")
def nlm_file():
    path = ROOT / "bench_data" / "pubmed21n1298.xml.gz"
    return _required(path, "needs the NLM file: run python bench_data/fetch.py")


@pytest.fixture(scope="session")
def models():
    return {name: fastseg.load(name) for name in ("context", "boundary", "group")}


@pytest.fixture(params=["context", "boundary", "group"])
def model(request, models):
    return models[request.param]


@pytest.fixture
def context(models):
    return models["context"]


@pytest.fixture
def cli(capfd, monkeypatch, tmp_path):
    """Run the command in this process, in a new folder; gives the status, output and messages."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr("gc.set_threshold", lambda _: None)
    monkeypatch.setattr(sys, "setswitchinterval", lambda _: None)
    monkeypatch.setattr("fastseg.jit.on_first_compile", lambda _: None)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["fastseg", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capfd.readouterr()

    return run
