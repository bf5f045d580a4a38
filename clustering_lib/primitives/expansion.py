"""Squared Euclidean distances from one matrix product, and the bound on their rounding.

``|x - y|^2 = |x|^2 - 2 x.y + |y|^2`` is the dot product of the *lifted row* ``(x, 1, |x|^2)`` and
the *line* ``(-2y, |y|^2, 1)``. One matrix product therefore gives a whole table of squares, many
times faster than subtracting coordinates.

The sum loses digits when x and y are much closer to each other than to the origin. So both are
measured from an origin amid the data, and each entry is then off by at most ::

    error * (|x|^2 + |y|^2),    error = 1.5 (d + 4) * machine epsilon

That is the usual bound for a dot product, with room for the rounding of its inputs. Sparse
rows stay sparse: their origin is zero, and their last two columns are not stored.
"""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from scipy.spatial.distance import cdist

from clustering_lib.primitives.parallel import blocks, fill_rows, map_blocks, serial_blas
from clustering_lib.primitives.sparse import sparse_norms, sparse_product
from clustering_lib.validation import FloatArray, IntArray, Matrix

SINGLE_RANGE = 1e-20, 1e36
"""The greatest ``|x|^2`` must lie between these for float32 neither to underflow nor overflow."""

MAX_SINGLE_COLUMNS = 50_000
"""In longer rows, the rounding of float32 is too large a share of a square to decide anything."""

CANCELLED = 1e-6
"""A square below this share of ``|x|^2`` has kept fewer than ten of its sixteen digits."""

DIRECT_WORK = 2**17
"""Up to this many multiplications, subtracting coordinates is quicker than the expansion."""

IN_PLACE_WORK = 10**6
"""Above this many multiplications OpenBLAS first copies its operands, which doubles the time."""

NEAR_ZERO = 2.0
"""Rows are not moved if their median's square is within this many squared interquartile ranges
of zero. That saves most of the time of lifting them, and costs under one digit."""

MANY_COLUMNS, THREADED_DOT = 32, 10_000
"""From the first length on, a BLAS call for each row pays, and so does not copying the rows. Above
the second, such a call would wake BLAS's threads."""

FEW_LINES, MANY_LINES = 5, 64
"""So few lines are best multiplied one at a time. More than so many, and than there are columns,
repay the copying of the rows."""

COLUMNS_PER_VALUE = 16
"""In the size of a thread's block, this many columns count as one entry of the table. A product
with few lines runs at the speed of memory, so finer blocks only add waits for threads."""

FEW_COLUMNS = 8
"""Rows shorter than this are stored by column, because NumPy is slow on short inner loops."""


def take_rows(X: Matrix, rows: slice | IntArray) -> Matrix:
    """``X[rows]``, by the quickest route for the way ``X`` is stored."""
    if isinstance(rows, slice):
        return X if rows.indices(X.shape[0]) == (0, X.shape[0], 1) else X[rows]
    if issparse(X):
        return X[rows]
    return X.take(rows, axis=0) if X.flags.c_contiguous else X.T.take(rows, axis=1).T


def product(lines: NDArray[Any], rows: Matrix) -> NDArray[Any]:
    """``lines @ rows.T``, as a stack of products small enough for BLAS to work in place."""
    if issparse(rows):
        return sparse_product(lines, rows)
    (n, d), k = rows.shape, len(lines)
    size = min(IN_PLACE_WORK // (k * d), 256) // 32 * 32  # A whole number of vectors.
    if k <= FEW_LINES and d >= MANY_COLUMNS:  # The processor's vectors then run along the rows.
        size = min(size, 32)
    else:
        lines = np.asfortranarray(lines)
    if not 0 < size < n or k > max(d, MANY_LINES):
        return lines @ rows.T
    table, whole = np.empty((k, n), np.result_type(lines, rows)), n - n % size
    stack = rows[:whole].reshape(-1, size, d).transpose(0, 2, 1)
    np.matmul(lines, stack, out=table[:, :whole].reshape(k, -1, size).transpose(1, 0, 2))
    np.matmul(lines, rows[whole:].T, out=table[:, whole:])
    return table


def dense_rows(X: Matrix, rows: IntArray) -> FloatArray:
    """``X[rows]`` as an array, for a few rows. SciPy's indexing would take far longer to set up."""
    if not issparse(X):
        return take_rows(X, rows)
    result = np.zeros((len(rows), X.shape[1]))
    for line, start, stop in zip(result, X.indptr[rows], X.indptr[rows + 1], strict=True):
        line[X.indices[start:stop]] = X.data[start:stop]
    return result


def squared_norms(X: Matrix) -> NDArray[Any]:
    """Squared length of each row."""
    if issparse(X):
        return sparse_norms(X)
    if X.shape[1] > THREADED_DOT:
        with serial_blas():
            return np.vecdot(X, X)
    return np.einsum("ij,ij->i", X, X) if X.shape[1] < MANY_COLUMNS else np.vecdot(X, X)


def middle(X: Matrix) -> FloatArray:
    """An origin amid the rows: in each column, the median of up to 32 evenly spaced rows.

    Unlike a mean it ignores outliers, and subtracting it leaves whole numbers whole.
    """
    if issparse(X):
        return np.zeros(X.shape[1])
    return _quartiles(X)[1]


def _quartiles(X: FloatArray) -> FloatArray:
    sample = np.sort(X[:: len(X) // 32 + 1], axis=0)
    return sample[[len(sample) // 4, len(sample) // 2, 3 * len(sample) // 4]]


def _origin(X: Matrix) -> Any:
    """``middle(X)``, or the number 0 if the rows lie around zero already."""
    if issparse(X):
        return 0.0
    low, median, high = _quartiles(X)
    return median if median @ median > NEAR_ZERO * ((high - low) @ (high - low)) else 0.0


def paired_squared_distances(A: Matrix, rows: IntArray, B: Matrix, columns: IntArray) -> FloatArray:
    """``|A[rows[i]] - B[columns[i]]|^2`` for each i, from the differences of the coordinates."""
    result = np.empty(len(rows))
    for part in blocks(len(rows), A.shape[1]):
        gaps = dense_rows(A, rows[part])
        gaps -= dense_rows(B, columns[part])
        result[part] = squared_norms(gaps)
    return result


class Expansion:
    """The rows of ``X``, lifted once for any number of products.

    ``squares(Y)`` is the table of ``|y - x|^2``, with a row for each y and a column for
    each x. With ``lower=True`` no entry is above the true square, and ``upper`` says how
    far below it can be.

    Parameters
    ----------
    X : float64 array or CSR matrix of shape (n, d)
    single : bool
        Work in float32, which is twice as fast, if the size of the values allows it.
    origin : array of shape (d,) or 0, optional
        By default ``middle(X)``, or 0 if the rows lie around zero.
    copy : bool
        With ``False``, ``X`` itself may serve as ``lifted``, as a sparse ``X`` always does.

    Attributes
    ----------
    lifted : array of shape (n, d + 2)
        Or ``X`` itself, of shape (n, d), if it is sparse or ``copy=False`` spared the copy.
    norms : array of shape (n,)
        ``|x|^2``, measured from the origin.
    error : float
        The factor in the bound on rounding.
    """

    def __init__(
        self, X: Matrix, single: bool = False, origin: Any = None, copy: bool = True
    ) -> None:
        self.X, self.origin = X, _origin(X) if origin is None else origin
        self.moved = isinstance(self.origin, np.ndarray)
        if issparse(X) or not (copy or self.moved or X.shape[1] < MANY_COLUMNS):
            self.lifted, self.norms = X, squared_norms(X)
        else:
            single = single and X.shape[1] <= MAX_SINGLE_COLUMNS
            self.lifted = self.lift(X, np.float32 if single else np.float64)
            if single and not SINGLE_RANGE[0] < self.lifted[:, -1].max() < SINGLE_RANGE[1]:
                self.lifted = self.lift(X)
            self.norms = np.ascontiguousarray(self.lifted[:, -1])
        limits = np.finfo(self.lifted.dtype)
        self.error = 1.5 * (X.shape[1] + 4) * float(limits.eps)
        self.underflow = float(limits.tiny)

    @cached_property
    def greatest_norm(self) -> float:
        return float(self.norms.max())

    def lift(self, X: FloatArray, dtype: Any = np.float64) -> NDArray[Any]:
        """The rows ``(x, 1, |x|^2)``, shape (len(X), d + 2)."""
        n, d = X.shape
        order: Any = "F" if d < FEW_COLUMNS else "C"
        lifted = np.empty((n, d + 2), dtype, order)

        def fill(rows: slice) -> None:
            with np.errstate(over="ignore"):
                x = lifted[rows, :d]
                if self.moved:
                    np.subtract(X[rows], self.origin, out=x, order=order)
                else:
                    x[...] = X[rows]
                lifted[rows, d], lifted[rows, d + 1] = 1, squared_norms(x)

        map_blocks(fill, n, d)
        return lifted

    def lines(self, Y: FloatArray, lower: bool = False) -> NDArray[Any]:
        """The rows ``(-2y, |y|^2, 1)``, shape (len(Y), d + 2).

        With ``lower``, the last two columns are reduced by the bound on rounding.
        """
        lines = np.empty((len(Y), Y.shape[1] + 2))
        y = Y - self.origin if self.moved else Y
        np.multiply(y, -2, out=lines[:, :-2])
        lines[:, -2], lines[:, -1] = squared_norms(y), 1
        if lower:
            lines[:, -2:] *= 1 - self.error
            lines[:, -2] -= self.underflow
        fits = self.lifted.dtype == np.float32 and lines[:, -2].max() < SINGLE_RANGE[1]
        return lines.astype(np.float32) if fits else lines

    def squares(
        self, Y: FloatArray, rows: slice | IntArray = slice(None), lower: bool = False
    ) -> NDArray[Any]:
        """The table for ``Y`` and ``X[rows]``, shape (len(Y), len(rows))."""
        lifted = take_rows(self.lifted, rows)
        if self.lifted is not self.X:
            return product(self.lines(Y, lower), lifted)
        share, table = 1 - lower * self.error, np.multiply(product(Y, lifted), -2, order="C")
        table += share * squared_norms(Y)[:, None] - lower * self.underflow
        table += share * self.norms[rows]
        return table

    def tile(self, Y: FloatArray, rows: slice = slice(None)) -> FloatArray:
        """The ``|y - x|^2`` for the x of ``X[rows]``, shape (len(Y), len(rows)).

        Each has ten correct digits: a pair that cancels is measured again from its differences.
        """
        X = take_rows(self.X, rows)
        if not issparse(X) and len(Y) * X.size <= DIRECT_WORK:
            return cdist(Y, X, "sqeuclidean")
        squares = self.squares(Y, rows)
        if squares.min() < CANCELLED * self.greatest_norm:
            i, j = np.divmod(np.flatnonzero(squares < CANCELLED * self.norms[rows]), X.shape[0])
            # Picking out one pair costs as much as measuring eight in order.
            if len(i) > squares.size // 8 and not issparse(X):
                return cdist(Y, X, "sqeuclidean")
            squares[i, j] = paired_squared_distances(Y, i, X, j)
        return squares

    def table(self, Y: FloatArray, caps: FloatArray | None = None) -> FloatArray:
        """All the tiles side by side, shape (len(Y), n), each entry at most its x's cap."""

        def capped(rows: slice) -> FloatArray:
            tile = self.tile(Y, rows)
            return (tile if caps is None else np.minimum(tile, caps[rows], out=tile)).T

        row_size = 0 if issparse(self.X) else len(Y) + Y.shape[1] // COLUMNS_PER_VALUE
        return fill_rows(capped, len(self.norms), row_size, order="F").T

    def upper(self, lower: NDArray[Any], norms: NDArray[Any]) -> NDArray[Any]:
        """The most that a square can be, given its ``lower`` entry and ``|x|^2`` of either end."""
        # It is at most 2 error (|x|^2 + |y|^2) too low, and |y|^2 <= 1.25 |x|^2 + 5 |x - y|^2.
        return (lower + 4.5 * self.error * norms + 2 * self.underflow) / (1 - 10 * self.error)
