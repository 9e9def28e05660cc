"""Feature words and their weights (the paper's section 3.1)."""

import numpy as np

from fastseg.arrays import Array
from fastseg.jit import kernel
from fastseg.knn.layout import SparseRows
from fastseg.text.analysis import MAX_CHARACTERS
from fastseg.text.keys import look_up, word_table


def entropies(counts: Array) -> Array:
    """The entropy in bits of each row of counts."""
    shares = np.sort(counts, axis=1) / counts.sum(axis=1, keepdims=True)
    terms = shares * np.log2(shares, out=np.zeros_like(shares), where=shares > 0)
    return np.abs(terms.sum(axis=1)).round(12)  # equal entropies must tie


class Vectoriser:
    """Turns stretches of tokens into the paper's weighted vectors."""

    def __init__(self, words: tuple[str, ...]) -> None:
        self.size = len(words)
        self._table = word_table({word: column + 1 for column, word in enumerate(words)})
        frequencies = np.arange(1, MAX_CHARACTERS + 1)
        exact = 10 * (1 + np.log2(frequencies)) / (1 + np.log2(self.size))
        self._weights = np.floor(exact + 0.5 + 1e-9).astype(np.int32)  # halves round up

    def find(self, keys: Array, token_offsets: Array) -> tuple[Array, Array]:
        """The columns of the feature words among the tokens, and each sentence's offsets."""
        columns = np.empty(token_offsets[-1] - token_offsets[0] + 1, np.int32)
        offsets = np.zeros(len(token_offsets), np.int64)
        _find(self._table, keys, token_offsets, columns, offsets)
        return columns, offsets

    def vectors(self, found: Array, starts: Array, middles: Array, ends: Array) -> SparseRows:
        """One vector for each `found[start:middle]`, beside another for `found[middle:end]`."""
        room = int(np.minimum(ends - starts, 2 * self.size).sum()) + 1
        out = SparseRows(np.zeros(len(starts) + 1, np.int64), *np.empty((2, room), np.int32))
        _weigh(found, starts, middles, ends, self._weights, np.zeros(2 * self.size, np.int32), out)
        return SparseRows(
            out.offsets, out.columns[: out.offsets[-1]], out.weights[: out.offsets[-1]]
        )


@kernel
def _find(table: Array, keys: Array, token_offsets: Array, columns: Array, offsets: Array) -> None:
    count = 0
    for sentence in range(len(token_offsets) - 1):
        for token in range(token_offsets[sentence], token_offsets[sentence + 1]):
            entry = look_up(table, keys[np.uint64(token)])
            columns[np.uint64(count)] = entry - 1
            count += entry > 0
        offsets[sentence + 1] = count


@kernel
def _weigh(
    found: Array,
    starts: Array,
    middles: Array,
    ends: Array,
    weights: Array,
    frequencies: Array,
    out: SparseRows,
) -> None:
    count, size = 0, len(frequencies) // 2
    for row in range(len(starts)):
        distinct = count
        for position in range(starts[row], ends[row]):
            column = np.uint32(found[np.uint64(position)] + size * (position >= middles[row]))
            out.columns[np.uint64(distinct)] = column
            distinct += frequencies[column] == 0
            frequencies[column] += 1
        for entry in range(count, distinct):
            column = np.uint32(out.columns[entry])
            out.columns[count], out.weights[count] = column, weights[frequencies[column] - 1]
            count += out.weights[count] > 0
            frequencies[column] = 0
        out.offsets[row + 1] = count
