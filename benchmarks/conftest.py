"""Side-by-side suites: pytest benchmarks. Each group's table gives the ratios to its fastest."""

import random

import pytest

from benchmarks import data


@pytest.fixture(scope="session")
def texts():
    """Abstracts with no headings, so that no model is spared any work."""
    return data.texts(data.corpus("unlabelled"))


@pytest.fixture(scope="session")
def training():
    abstracts = data.in_four_sections(data.corpus("structured-train"))
    return data.as_corpus(random.Random(0).sample(abstracts, len(abstracts)))


@pytest.fixture
def measure(benchmark):
    def run(group, call, rounds=7):
        benchmark.group = group
        return benchmark.pedantic(call, rounds=rounds, warmup_rounds=1)

    return run
