"""The paper's models from blingfire, scikit-learn, sparse_dot_topn and NumPy, in batches."""

import functools
import itertools

import blingfire
import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize
from sparse_dot_topn import sp_matmul_topn

from fastseg import PaperModel
from fastseg.methods.paper.lengths import scaled_lengths

_ZERO = -1e4  # stands in for the log of a zero factor


def training_matrix(model: PaperModel) -> sparse.csr_matrix:
    arrays = model.stored.arrays
    width = len(model.feature_words) * (2 if model.method == "boundary" else 1)
    parts = arrays["weights"], arrays["columns"], arrays["offsets"].astype(np.int32)
    return sparse.csr_matrix(parts, shape=(len(arrays["classes"]), width), dtype=np.float32)


class LibraryModel:
    """It takes its words, rows and prior from one of ours, so both do the same work."""

    def __init__(self, model: PaperModel) -> None:
        self.by_group, self.k = model.method == "group", model.settings["k"]
        words = list(model.feature_words)
        self.counter = CountVectorizer(vocabulary=words, token_pattern=r"\w+", dtype=np.float32)
        self.scale = 10 / (1 + np.log2(len(words)))
        self.transposed = normalize(training_matrix(model)).T.tocsr()
        self.one_hot = np.eye(4 if self.by_group else 16, dtype=np.float32)[
            model.stored.arrays["classes"]
        ]
        self.log_priors = np.log(model.scorer.priors)

    def queries(self, texts: list[str]) -> tuple[sparse.csr_matrix, list[int]]:
        """The weighted query vectors, and how many sentences each abstract has."""
        abstracts = [blingfire.text_to_sentences(text).split("\n") for text in texts]
        sizes = [len(sentences) for sentences in abstracts]
        counts = self.counter.transform(itertools.chain.from_iterable(abstracts))
        if self.by_group:
            counts = sparse.block_diag([_span_members(n) for n in sizes], "csr") @ counts
        counts.data = np.floor(self.scale * (1 + np.log2(counts.data)) + 0.5).astype(np.float32)
        if not self.by_group:
            later = np.setdiff1d(np.arange(sum(sizes)), np.cumsum([0, *sizes]))
            counts = sparse.hstack([counts[later - 1], counts[later]], "csr")
        return sparse.csr_matrix(counts), sizes

    def boundaries(self, texts: list[str]) -> list[tuple[int, ...]]:
        queries, sizes = self.queries(texts)
        neighbours = sp_matmul_topn(queries, self.transposed, top_n=self.k, n_threads=1)
        neighbours.data[:] = 1
        votes = neighbours @ self.one_hot
        votes[votes.sum(axis=1) == 0] = 1
        shares = votes / votes.sum(axis=1, keepdims=True)
        logs = np.log(shares, out=np.full_like(shares, _ZERO), where=shares > 0)
        rows = [n * (n + 1) // 2 if self.by_group else n - 1 for n in sizes]
        return list(map(self._viterbi, np.split(logs, np.cumsum(rows)[:-1]), sizes))

    def _viterbi(self, logs: np.ndarray, n: int) -> tuple[int, ...]:
        if n < 4:
            return ()
        starts, ends, lengths = _spans(n)
        scores = np.full((4, n + 1, n + 1), -np.inf)
        scores[:, starts, ends] = self.log_priors[lengths] + (logs.T if self.by_group else 0)
        if not self.by_group:
            scores[1:, 1:n] += logs[:, [1, 6, 11]].T[:, :, None]
        best, back = scores[0, 0], []
        for section in scores[1:]:
            options = best[:, None] + section
            back.append(options.argmax(axis=0))
            best = options.max(axis=0)
        path = [n]
        for pointers in reversed(back):
            path.append(int(pointers[path[-1]]))
        return (0, *reversed(path[1:]))


@functools.cache
def _spans(n: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    starts, ends = np.triu_indices(n + 1, 1)
    return starts, ends, scaled_lengths(starts, ends, np.array(n))


@functools.cache
def _span_members(n: int) -> sparse.coo_array:
    starts, ends, _ = _spans(n)
    members = (starts[:, None] <= np.arange(n)) & (np.arange(n) < ends[:, None])
    return sparse.coo_array(members.astype(np.float32))
