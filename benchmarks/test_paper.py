"""From raw text to boundaries: each bundled paper model, and the same one made from libraries."""

import numpy as np
import pytest

import fastseg
from benchmarks.peers.paper import LibraryModel

ABSTRACTS = 4096


@pytest.fixture(scope="module", params=["boundary", "group"])
def model(request):
    return fastseg.load(request.param)


def boundaries(model, texts, threads=1):
    return [result.boundaries for result in model.segment_many(texts, threads=threads)]


def test_fastseg(model, texts, measure):
    assert len(measure(model.method, lambda: boundaries(model, texts[:ABSTRACTS]))) == ABSTRACTS


def test_libraries(model, texts, measure):
    peer = LibraryModel(model)
    theirs = measure(model.method, lambda: peer.boundaries(texts[:ABSTRACTS]), 2)
    ours = boundaries(model, texts[:ABSTRACTS])
    # The two differ in splitting, number tokens and ties, so they agree only mostly.
    assert np.mean([a[1:2] == b[1:2] for a, b in zip(ours, theirs, strict=True)]) > 0.6


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("name", ["boundary", "group", "context"])
def test_threads(name, threads, texts, measure):
    model = fastseg.load(name)
    assert len(measure(f"threads, {name}", lambda: model.segment_many(texts, threads=threads), 5))
