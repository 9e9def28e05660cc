"""Exact cosine nearest neighbours among sparse rows of whole numbers."""

from typing import Any

import numpy as np

from fastseg.arrays import Array
from fastseg.choices import require_count
from fastseg.errors import InputError, InputTypeError
from fastseg.knn.layout import SparseRows, lay_out, squared_norms
from fastseg.knn.search import Neighbours, search
from fastseg.threads import map_in_order

# Under this, float64 tells apart any two different values of dot**2 / norm**2.
SQUARED_NORM_LIMIT = 165_000
_QUERIES_PER_TASK = 2048


class CosineIndex:
    """An index of the rows of a SciPy sparse matrix.

    It is exact for whole, non-negative weights whose squares sum to under 165,000 in each row, of
    the index and of the queries. Anything else raises `InputError`.

    >>> from scipy.sparse import csr_array
    >>> index = CosineIndex(csr_array([[1, 0], [3, 4], [0, 2]]))
    >>> rows, cosines = index.search(csr_array([[0, 1]]), k=3)
    >>> rows.tolist(), cosines.tolist()
    ([[2, 1, -1]], [[1.0, 0.8, 0.0]])
    """

    def __init__(self, matrix: Any) -> None:
        rows = _checked_rows(matrix)
        self.shape: tuple[int, int] = matrix.shape
        self._layout = lay_out(rows, self.shape[1])

    def search(self, queries: Any, *, k: int = 50, threads: int = 1) -> tuple[Array, Array]:
        """The k nearest rows to each query and their cosines, best first, both (queries, k).

        Equal cosines go to the earlier row. A row of cosine 0 is no neighbour, and unused places
        hold row -1 and cosine 0.
        """
        k, rows = require_count("k", k), _checked_rows(queries)
        count, width = queries.shape
        if width != self.shape[1]:
            raise InputError(f"the queries have {width} columns and the index {self.shape[1]}")
        found = Neighbours(np.empty((count, k), np.int64), np.empty((count, k)))

        def search_from(first: int) -> None:
            last = first + _QUERIES_PER_TASK
            part = rows._replace(offsets=rows.offsets[first : last + 1])
            search(
                self._layout, part, Neighbours(found.rows[first:last], found.cosines[first:last])
            )

        list(map_in_order(search_from, range(0, count, _QUERIES_PER_TASK), threads))
        return found.rows, found.cosines


def check_rows(rows: SparseRows, width: int) -> None:
    """Raise unless the kernel can take these rows and is exact on them."""
    offsets, columns, weights = rows
    is_ragged = len(offsets) and offsets[0] == 0 and offsets[-1] == len(columns) == len(weights)
    if not is_ragged or (np.diff(offsets) < 0).any() or ((columns < 0) | (columns >= width)).any():
        raise InputError("the sparse matrix is malformed")
    if (weights <= 0).any():
        raise InputError("weights must not be negative")
    if weights.max(initial=0) > 406 or squared_norms(rows).max(initial=0) >= SQUARED_NORM_LIMIT:
        raise InputError(f"the squared weights of a row must sum to under {SQUARED_NORM_LIMIT:,}")


def _checked_rows(matrix: Any) -> SparseRows:
    from scipy import sparse

    if not (sparse.issparse(matrix) or isinstance(matrix, np.ndarray)) or matrix.ndim != 2:
        raise InputTypeError("expected a two-dimensional SciPy sparse matrix or NumPy array")
    if matrix.dtype.kind not in "biuf":
        raise InputTypeError(f"weights must be whole numbers, not {matrix.dtype}")
    canonical = sparse.csr_array(matrix, dtype=np.float64, copy=True)
    try:
        canonical.check_format()
    except ValueError as error:
        raise InputError(f"the sparse matrix is malformed: {error}") from None
    canonical.sum_duplicates()
    canonical.eliminate_zeros()
    if (canonical.data != np.floor(canonical.data)).any():
        raise InputError("weights must be whole numbers")
    weights = canonical.data.clip(-1, SQUARED_NORM_LIMIT).astype(np.int32)
    rows = SparseRows(
        canonical.indptr.astype(np.int64), canonical.indices.astype(np.int32), weights
    )
    check_rows(rows, matrix.shape[1])
    return rows
