import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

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
