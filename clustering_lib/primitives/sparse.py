"""Products, lengths and sums of sparse rows, on threads.

SciPy's sparse routines release the GIL but use one thread, and setting up a matrix takes as long
as a pass over 100,000 entries. The rows are therefore cut into a few blocks that share the
memory of the whole. ``X`` is a CSR matrix of float64 unless a function says otherwise.
"""

from collections.abc import Callable
from copy import copy
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array, eye_array

from clustering_lib.primitives.parallel import THREAD_VALUES, even_blocks, thread_map

BLOCK_ENTRIES = 2**18
"""Entries in a thread's block of rows."""

FEW_LINES, CACHED_ENTRIES = 5, 2**20
"""So few lines are best multiplied one at a time. A matrix of so few entries stays in the shared
cache from one line to the next."""

GROUP_LINES = 24
"""Most lines in one product with a CSC matrix. The sums of more would leave the cache."""


@lru_cache(maxsize=16)
def _empty(kind: type, shape: tuple[int, int]) -> Any:
    return kind(shape)


def _view(kind: type, arrays: tuple[Any, Any, Any], shape: tuple[int, int]) -> Any:
    """``kind(arrays, shape)`` for CSR or CSC, without the checks and copies of the constructor."""
    matrix = copy(_empty(kind, shape))
    matrix.data, matrix.indices, matrix.indptr = arrays
    return matrix


def _map_rows(function: Callable[[slice, Any], Any], X: Any, size: int = BLOCK_ENTRIES) -> list:
    """The results of ``function(rows, X[rows])`` on blocks of about ``size`` entries."""

    def on_block(rows: slice) -> Any:
        ends = X.indptr[rows.start : rows.stop + 1]
        stored, shape = slice(ends[0], ends[-1]), (len(ends) - 1, X.shape[1])
        arrays = X.data[stored], X.indices[stored], ends - ends[0]
        return function(rows, _view(csr_array, arrays, shape))

    parts = even_blocks(X.shape[0], X.nnz // max(1, X.shape[0]), size)
    return thread_map(on_block, parts) if parts[1:] else [function(slice(None), X)]


def without_repeats(X: Any) -> Any:
    """``X``, with entries that are stored twice added up. Unsorted rows alone need no copy."""

    def has_repeats(_: slice, x: Any) -> bool:
        # In 32 bits the places sort quickly. Should two wrap round to one, X is merely copied.
        starts = (np.arange(x.shape[0]) * x.shape[1]).astype(np.int32)
        places = np.repeat(starts, np.diff(x.indptr)) + x.indices
        places.sort()
        return (places[1:] == places[:-1]).any()

    if X.has_canonical_format or not any(_map_rows(has_repeats, X)):
        return X
    return X @ eye_array(X.shape[1], format="csr")  # A product stores each entry once.


def sparse_product(lines: NDArray, X: Any) -> NDArray:
    """``lines @ X.T``, for a CSR or CSC ``X``. The threads share out the lines or the rows."""
    k, by_column = len(lines), X.format == "csc"
    if k * X.nnz < THREAD_VALUES:
        return (X @ lines.T).T
    if by_column or X.nnz <= (CACHED_ENTRIES if k <= FEW_LINES else BLOCK_ENTRIES):
        # Copying the lines brings them into the cache of the thread that looks their values up.
        parts = even_blocks(k, 1, GROUP_LINES if by_column else 1)
        return np.vstack(thread_map(lambda part: (X @ lines[part].T.copy()).T, parts))
    groups = lines if k <= FEW_LINES else [np.ascontiguousarray(lines.T)]
    return np.vstack(_map_rows(lambda _, x: np.column_stack([x @ g for g in groups]), X)).T


def sparse_norms(X: Any) -> NDArray:
    """The squared length of each row. No entry may be stored twice."""

    def add_squares(_: slice, x: Any) -> NDArray:
        norms, filled = np.zeros(x.shape[0]), np.flatnonzero(np.diff(x.indptr))
        norms[filled] = np.add.reduceat(x.data**2, x.indptr[filled])
        return norms

    return np.concatenate(_map_rows(add_squares, X))


def sparse_sums(X: Any, labels: NDArray, K: int, weights: NDArray) -> NDArray:
    """The weighted sum of the rows of each cluster, shape (K, d)."""
    size = max(BLOCK_ENTRIES, 4 * K * X.shape[1])  # Each block fills a whole K x d table.
    sums, *others = _map_rows(lambda i, x: _side_by_side(x, labels[i], K) @ weights[i], X, size)
    return sum(others, sums).reshape(K, -1)


def own_dots(X: Any, centers: NDArray, labels: NDArray) -> NDArray:
    """The dot product of each row with the centre that its label names."""
    K, flat = len(centers), centers.ravel()
    return np.concatenate(_map_rows(lambda i, x: flat @ _side_by_side(x, labels[i], K), X))


def _side_by_side(X: Any, labels: NDArray, K: int) -> Any:
    """The rows as columns of length K x d, one of cluster k in the k-th run of d places."""
    n, d = X.shape
    index = np.promote_types(X.indices.dtype, np.min_scalar_type(-K * d))
    places = np.repeat(labels.astype(index) * d, np.diff(X.indptr))
    places += X.indices
    return _view(csc_array, (X.data, places, X.indptr), (K * d, n))
