"""Exact cosine top 50 for 2,000 real `boundary` queries, one thread."""

import numpy as np
import pytest
from sklearn.neighbors import NearestNeighbors
from sparse_dot_topn import sp_matmul_topn

import fastseg
from benchmarks.peers.paper import LibraryModel, training_matrix

K, QUERIES = 50, 2000
# Abstracts and min_count. It grows with the corpus, as it must for the model to stay accurate.
# The last case keeps it at 20, which leaves under two words in a query.
CASES = {
    "paper's size": (678, 20),
    "50k rows": (4500, 133),
    "130k rows": (12000, 354),
    "50k rows, rare words": (4500, 20),
}


@pytest.fixture(scope="module", params=CASES)
def case(request, training, texts):
    size, min_count = CASES[request.param]
    model = fastseg.train(training[:size], method="boundary", min_count=min_count, k=K)
    peer, matrix = LibraryModel(model), training_matrix(model)
    return (
        f"KNN, {request.param} ({matrix.shape[0]:,})",
        matrix,
        peer,
        peer.queries(texts[:400])[0][:QUERIES],
    )


def test_fastseg(case, measure):
    group, matrix, peer, queries = case
    index = fastseg.CosineIndex(matrix)
    _, cosines = measure(group, lambda: index.search(queries, k=K), 20)
    theirs = sp_matmul_topn(queries, peer.transposed, top_n=K).sum(axis=1).A1
    norms = np.sqrt(queries.power(2).sum(axis=1).A1)
    assert cosines.sum(axis=1) * norms == pytest.approx(theirs, rel=1e-4)


def test_sparse_dot_topn(case, measure):
    group, _, peer, queries = case
    found = measure(group, lambda: sp_matmul_topn(queries, peer.transposed, top_n=K, sort=True))
    assert found.shape[0] == QUERIES


def test_scikit_learn(case, measure):
    group, matrix, _, queries = case
    index = NearestNeighbors(n_neighbors=K, metric="cosine", n_jobs=1).fit(matrix)
    assert measure(group, lambda: index.kneighbors(queries), 1)[1].shape == (QUERIES, K)
