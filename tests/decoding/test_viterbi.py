import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fastseg import FastsegError, viterbi
from tests import reference


@settings(max_examples=250)
@given(
    seed=st.integers(0, 2**32),
    shape=st.sampled_from([(1, 6), (2, 7), (3, 5), (4, 4), (9, 3), (17, 2)]),
    scale=st.sampled_from([None, 1, 1000]),  # None: two values only, so that paths tie
    forbidden=st.sampled_from([0, 0.3]),
    zero_share=st.sampled_from([0, 0.3, 1]),
    has_spans=st.booleans(),
)
def test_agrees_with_listing_every_path(seed, shape, scale, forbidden, zero_share, has_spans):
    rng, (c, longest) = np.random.default_rng(seed), shape
    lengths = rng.integers(1, longest + 1, 2)

    def scores(*size):
        values = rng.normal(0, scale, size) if scale else rng.choice([0, -0.1], size)
        return np.where(rng.random(size) < forbidden, -np.inf, values)

    total = lengths.sum()
    sentence, move, start, end = scores(total, c), scores(total, c, c), scores(c), scores(c)
    allowed, move_zeros = rng.random((total, c)) >= forbidden, rng.random(move.shape) < zero_share
    spans = [scores(n + 1, n + 1, c) for n in lengths] if has_spans else None
    span_zeros = spans and [rng.random(span.shape) < zero_share for span in spans]
    found = viterbi(
        sentence, lengths=lengths, move=move, start=start, end=end, span=spans,
        allowed=allowed, move_zeros=move_zeros, span_zeros=span_zeros,
    )  # fmt: skip
    for s in range(2):
        own = slice(*found.offsets[s : s + 2])
        best, posteriors = reference.decode(
            np.where(allowed, sentence, -np.inf)[own], move[own], start, end,
            spans and spans[s], move_zeros[own], span_zeros and span_zeros[s],
        )  # fmt: skip
        if best is None:
            assert (found.labels[own] == -1).all() and found.scores[s] == -np.inf
            assert found.boundaries(s) == ()
        else:
            assert (tuple(found.labels[own]), found.zeros[s]) == best[:2]
            assert found.scores[s] == pytest.approx(best[2])
            assert found.posteriors[own] == pytest.approx(posteriors, abs=1e-9)


def test_in_a_fixed_order_the_earliest_boundaries_win_a_tie():
    chain = np.where(np.eye(3) + np.eye(3, k=1), 0, -np.inf)
    start, end = [0, -np.inf, -np.inf], [-np.inf, -np.inf, 0]
    almost = np.zeros((8, 3))
    almost[1, 0] = 1e-10
    found = viterbi(almost, lengths=[6, 0, 2], move=chain, start=start, end=end)
    assert [found.boundaries(s) for s in range(3)] == [(0, 1, 2), (), ()]
    almost[1, 0] = 1e-8
    assert viterbi(almost, move=chain, start=start, end=end).boundaries(0) == (0, 2, 3)


def test_a_long_sequence_does_not_underflow():
    found = viterbi(np.tile(np.log([0.03, 0.01]), (50_000, 1)))
    assert found.posteriors[:, 0] == pytest.approx(0.75)


@pytest.mark.parametrize(
    "options",
    [
        {"lengths": [2]},
        {"lengths": [4, -1]},
        {"lengths": [1.5, 1.5]},
        {"move": np.zeros((3, 3))},
        {"move": np.full((2, 2), np.nan)},
        {"start": [np.inf, 0]},
        {"span": [np.zeros((3, 3, 2))]},
        {"span": []},
        {"move_zeros": np.full((2, 2), -1)},
        {"end": "ab"},
    ],
)
def test_bad_scores_never_reach_the_kernel(options):
    with pytest.raises(FastsegError):
        viterbi(np.zeros((3, 2)), **options)
