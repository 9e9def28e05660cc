import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from fastseg import CosineIndex, FastsegError
from tests import reference


def as_dicts(matrix):
    return [{j: int(w) for j, w in enumerate(row) if w} for row in matrix]


def assert_like_reference(matrix, queries, k):
    rows, cosines = CosineIndex(sparse.csr_array(matrix)).search(sparse.csr_array(queries), k=k)
    known = as_dicts(matrix)
    for query, found, scores in zip(as_dicts(queries), rows, cosines, strict=True):
        expected = reference.nearest(known, query, k)
        expected += [(-1, 0)] * (k - len(expected))
        assert found.tolist() == [row for row, _ in expected]
        assert scores == pytest.approx([cosine for _, cosine in expected], abs=1e-12)


@settings(max_examples=120)
@given(
    seed=st.integers(0, 2**32),
    rows=st.sampled_from([0, 1, 5, 63, 257, 700, 1500]),
    columns=st.sampled_from([1, 3, 12, 40]),
    density=st.sampled_from([0, 0.01, 0.1, 0.5, 1]),
    heaviest=st.sampled_from([1, 2, 5, 60]),  # sums in 8, 16 and 32 bits
    k=st.sampled_from([1, 3, 50, 70, 2000]),
)
def test_search_agrees_with_the_reference(seed, rows, columns, density, heaviest, k):
    rng = np.random.default_rng(seed)
    shape = (rows + 4, columns)
    matrix = rng.integers(1, heaviest + 1, shape) * (rng.random(shape) < density)
    assert_like_reference(matrix[4:], matrix[:4], k)


def test_an_index_large_enough_for_strips():
    rng = np.random.default_rng(0)
    matrix = rng.integers(1, 4, (20_000, 12)) * (
        rng.random((20_000, 12)) < np.geomspace(0.002, 0.6, 12)
    )
    assert_like_reference(matrix, matrix[:6], 50)


def test_sums_past_16_bits():
    matrix = np.array([[400, 1], [399, 2], [287, 287], [1, 400], [400, 1]])
    assert_like_reference(matrix, matrix, 4)


def test_equal_cosines_go_to_the_earlier_row_whatever_the_norms():
    matrix = np.array([[3, 3], [1, 1], [7, 7], [2, 2]] * 500)
    rows, _ = CosineIndex(matrix).search(np.array([[1, 1]]), k=50)
    assert rows.tolist() == [list(range(50))]


def test_results_do_not_depend_on_threads_or_batch():
    rng = np.random.default_rng(0)
    matrix = sparse.csr_array(rng.integers(0, 4, (5000, 20)) * (rng.random((5000, 20)) < 0.2))
    index = CosineIndex(matrix[:600])
    rows, cosines = index.search(matrix, k=9)
    assert all(map(np.array_equal, index.search(matrix, k=9, threads=3), (rows, cosines)))
    assert np.array_equal(index.search(matrix[4321:4322], k=9)[0], rows[4321:4322])


def test_repeated_entries_are_summed_and_the_input_is_left_alone():
    matrix = sparse.csr_array(([1, 2, 4], [0, 0, 1], [0, 3]), shape=(1, 2))
    assert CosineIndex(matrix).search(np.array([[1, 0]]), k=1)[1][0, 0] == pytest.approx(0.6)
    assert matrix.data.tolist() == [1, 2, 4]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ([0.5, 1], "whole"),
        ([np.nan, 1], "whole"),
        ([-1, 1], "negative"),
        ([300, 300], "165,000"),
        ([2**40, 0], "165,000"),
        ([np.inf, 0], "165,000"),
    ],
)
def test_weights_outside_the_exact_range_are_refused(row, cause):
    with pytest.raises(FastsegError, match=cause):
        CosineIndex(np.array([row]))
    with pytest.raises(FastsegError, match=cause):
        CosineIndex(np.eye(2)).search(np.array([row]))


def test_bad_arguments_are_refused():
    index, broken = CosineIndex(np.eye(2)), sparse.csr_array(np.eye(2))
    broken.indices[0] = 99
    for queries, k in [(np.eye(3), 1), (np.eye(2), 0), ([[1, 0]], 1), (broken, 1)]:
        with pytest.raises(FastsegError):
            index.search(queries, k=k)
