"""The nearest centre of each point: exact, at the speed of a matrix product.

The expansion gives every squared distance to within a known rounding error. A centre that wins
by more than that error is certainly the nearest. The test is made in float32 first; the few
close calls are tried again in float64, and then measured from their coordinates.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.blas import daxpy
from scipy.sparse import issparse
from scipy.spatial.distance import cdist

from clustering_lib.primitives.expansion import (
    Expansion,
    dense_rows,
    product,
    squared_norms,
    take_rows,
)
from clustering_lib.primitives.moments import cluster_sums, squared_errors, total_variance
from clustering_lib.primitives.parallel import (
    blocks,
    even_blocks,
    serial_blas,
    thread_map,
    thread_stream,
)
from clustering_lib.primitives.sparse import FEW_LINES
from clustering_lib.validation import FloatArray, IntArray, Matrix

R = TypeVar("R")

DIRECT_WORK, LIFTED_DIRECT_WORK = 350_000, 120_000
"""Below this many operations, measuring each distance is quicker than setting up a product. The
second figure holds for rows that are lifted already."""

BOUNDS_WORK, THREADS_WORK = 1_500_000, 3_000_000
"""Below this many operations in an iteration, bounds do not repay their cost, or threads theirs."""

TABLE_VALUES, VALUES_BESIDE = 2**21, 32
"""Values in one block, enough to make the cost of each NumPy call small; and about how many a
point takes beside its column of the table."""

DRAW_GROUP = 512
"""Rows in a group of ``draw_rows``, whose running sum takes about as long as one NumPy call."""

MOST_DUE = 0.6
"""If more than this share of the points must be measured, picking them out saves no time."""

SPARSE_ROUNDING = 1e-10
"""A sum of up to 400,000 products is off by less than this share of the sum of their sizes."""

SPARSE_TIE = 1 + 1e-12
"""Squares in this ratio are tied for sparse rows, which are not measured from their differences."""


def nearest_center(X: Matrix, centers: FloatArray) -> IntArray:
    """Index of the centre nearest to each row of ``X``; the lowest index wins a tie.

    This is ``cdist(X, centers, "sqeuclidean").argmin(axis=1)``, in memory that does not grow
    with n x K.

    Parameters
    ----------
    X : float64 array or CSR matrix of shape (n, d)
    centers : float64 array of shape (K, d)

    Returns
    -------
    array of shape (n,)
    """
    return _nearest_by_dots(X, centers) if issparse(X) else _nearest(X, centers, (True, False))


def _nearest_by_dots(X: Any, centers: FloatArray) -> IntArray:
    """Rank the centres by ``|c|^2 - 2 x.c``, which leaves out ``|x|^2`` and adds up repeats."""
    labels, norms = np.empty(X.shape[0], np.intp), squared_norms(centers)
    for rows in blocks(len(labels), len(centers), TABLE_VALUES):
        x = take_rows(X, rows)
        longest = max(x.data.max(initial=0), -x.data.min(initial=0)) * np.diff(x.indptr).max()
        slack = SPARSE_ROUNDING * (longest + np.sqrt(norms.max())) ** 2
        table = np.add(-2 * product(centers, x), norms[:, None], order="C")
        labels[rows], close = _winners(table, table.min(axis=0) + slack)
        if len(close):
            (x := x[close]).sum_duplicates()
            labels[rows][close] = _nearest_sparse(x, centers)[0]
    return labels


def _nearest(X: Matrix, centers: FloatArray, singles: tuple[bool, ...]) -> IntArray:
    """Try a product in each precision that ``singles`` lists, and then the definition."""
    if issparse(X):
        return _nearest_sparse(X, centers)[0]
    if not singles or _work(X, len(centers)) < DIRECT_WORK:
        return cdist(X, centers, "sqeuclidean").argmin(axis=1)

    def rank(rows: slice) -> NDArray[Any]:
        return _ranked(Expansion(X[rows], singles[0]), centers, slice(None), singles[1:])[0]

    parts = _table_blocks(len(X), max(centers.shape))
    return np.concatenate(thread_map(rank, parts), dtype=np.intp)


def _nearest_sparse(X: Any, centers: FloatArray) -> tuple[IntArray, FloatArray]:
    """The nearest centre of each sparse row, and the squared distance to it."""
    labels, squares = np.empty(X.shape[0], np.intp), np.empty(X.shape[0])
    for rows in blocks(X.shape[0], len(centers), TABLE_VALUES):  # Each lifts the centres anew.
        table = Expansion(take_rows(X, rows)).table(centers)
        labels[rows], squares[rows] = first_least(table, SPARSE_TIE), table.min(axis=0)
    return labels, squares


@serial_blas()
def absorb_sparse(
    X: Any, weights: FloatArray, centers: FloatArray, counts: FloatArray
) -> tuple[FloatArray, FloatArray, float]:
    """``sums.absorb`` for sparse rows, whose offsets from their centres would be dense."""
    labels, squares = _nearest_sparse(X, centers)
    after = counts + np.bincount(labels, weights, len(centers))
    divisors = np.where(after > 0, after, 1.0)
    means = cluster_sums(X, labels, len(centers), weights / divisors[labels])
    shares = np.where(after > 0, counts, 1.0) / divisors
    for center, mean, share in zip(centers, means, shares, strict=True):
        daxpy(center, mean, a=share)  # mean += share * center, in one pass over the long rows.
    return means, after, float(weights @ squares)


def _ranked(
    points: Expansion, centers: FloatArray, rows: slice | IntArray, singles: tuple[bool, ...]
) -> tuple[Any, Any, Any]:
    """The labels of ``rows`` from one product, its table, and an upper bound on each least square.

    The close calls go on to ``_nearest`` with ``singles``.
    """
    table = points.squares(centers, rows, lower=True)
    least = points.upper(table.min(axis=0), points.norms[rows])
    labels, close = _winners(table, least)
    if len(close):
        close_rows = rows[close] if isinstance(rows, np.ndarray) else close + (rows.start or 0)
        labels[close] = _nearest(take_rows(points.X, close_rows), centers, singles)
    return labels, table, least


def _winners(table: NDArray[Any], ceiling: NDArray[Any]) -> tuple[NDArray[Any], IntArray]:
    """In each column, the last row within the ceiling; and the columns with several such rows."""
    marks = (table <= ceiling).view(np.uint8)
    numbers = np.arange(len(table), dtype=np.min_scalar_type(len(table)))
    (close,) = (marks.sum(axis=0, dtype=numbers.dtype) > 1).nonzero()
    return (marks * numbers[:, None]).max(axis=0), close  # Many times faster than argmax.


def first_least(table: FloatArray, tie: float = 1.0) -> IntArray:
    """``table.argmin(axis=0)``, but faster. Positive entries in the ratio ``tie`` are equal."""
    last = len(table) - 1
    return last - _winners(table[::-1], tie * table.min(axis=0))[0].astype(np.intp)


def _work(X: Matrix, n_clusters: int) -> int:
    """Operations in measuring every distance: d + 2 for each pair, and about 64 for each point."""
    return n_clusters * (X.size + 2 * X.shape[0]) + 64 * X.shape[0]


def _table_blocks(n_points: int, row_size: int) -> list[slice]:
    """Blocks of points, each with a table of about ``TABLE_VALUES`` entries."""
    return even_blocks(n_points, row_size + VALUES_BESIDE, TABLE_VALUES)


def draw_rows(chances: FloatArray, numbers: FloatArray) -> IntArray:
    """For each uniform number in [0, 1), a row drawn in proportion to its chance.

    This is inverse transform sampling. A running sum is slow, so it is taken over the totals of
    groups of rows first, and then only within each group that was hit.
    """
    ends = np.add.reduceat(chances, np.arange(0, len(chances), DRAW_GROUP)).cumsum()
    rows = []
    for target in (numbers * ends[-1]).tolist():
        group = (ends > target).argmax()  # The first, if every chance is 0.
        within = chances[group * DRAW_GROUP : (group + 1) * DRAW_GROUP].cumsum()
        rest = target - ends[group - 1] if group else target
        rows.append(group * DRAW_GROUP + (within > rest).argmax())
    return np.array(rows)


class Points:
    """Weighted rows, prepared once for any number of K-Means runs with ``n_clusters`` centres.

    Attributes
    ----------
    X : array or CSR matrix of shape (n, d)
    weights : array of shape (n,)
    n_clusters : int
    """

    def __init__(self, X: Matrix, weights: FloatArray, n_clusters: int) -> None:
        self.X, self.weights, self.n_clusters = X, weights, n_clusters
        self.work = _work(X, n_clusters)

    @cached_property
    def measuring(self) -> Expansion:
        """The rows lifted in float64, to measure distances."""
        return Expansion(self.X, copy=False)

    @cached_property
    def ranking(self) -> Expansion:
        """The rows lifted to rank centres: in float32, unless they are sparse."""
        return self.measuring if issparse(self.X) else Expansion(self.X, single=True)

    @cached_property
    def variance(self) -> float:
        """Mean weighted variance of the columns."""
        return total_variance(self.X, self.weights) / self.X.shape[1]

    def squares_from(self, rows: IntArray, caps: FloatArray) -> FloatArray:
        """The table of ``min(|X[rows[c]] - X[i]|^2, caps[i])``, shape (len(rows), n)."""
        return self.measuring.table(dense_rows(self.X, rows), caps)

    def errors(self, centers: FloatArray, labels: IntArray) -> FloatArray:
        """Each row's weight times its squared distance to the centre that its label names."""
        if issparse(self.X) and len(centers) <= FEW_LINES:  # The rows' lengths are known already.
            return self.weights * self.measuring.table(centers)[labels, np.arange(len(labels))]
        return self.weights * squared_errors(self.X, centers, labels)

    def nearest_center_search(self) -> Callable[[FloatArray], IntArray]:
        """A function that gives ``nearest_center(X, centers)`` again and again as centres move.

        Its labels may have any integer type.
        """
        if self.work >= BOUNDS_WORK:
            return HamerlyBounds(self)
        if self.work >= LIFTED_DIRECT_WORK:
            return lambda centers: _ranked(self.measuring, centers, slice(None), singles=())[0]
        return partial(nearest_center, self.X)

    def nearest_center_of(self, rows: IntArray, centers: FloatArray) -> NDArray[Any]:
        """``nearest_center(X[rows], centers)``, without preparing those rows again."""
        if issparse(self.X):
            return nearest_center(self.X[rows], centers)
        parts = [rows[part] for part in _table_blocks(len(rows), max(centers.shape))]
        found = thread_map(lambda part: _ranked(self.ranking, centers, part, (False,))[0], parts)
        return np.concatenate([rows[:0], *found])

    def map_runs(self, run: Callable[[Any], R], starts: Iterable[Any]) -> Iterator[R]:
        """``map(run, starts)``, on threads where that pays."""
        return thread_stream(run, starts) if self.work >= THREADS_WORK else map(run, starts)


class HamerlyBounds:
    """``bounds(centers)`` is ``nearest_center(X, centers)``, without measuring most of the points.

    A point's *margin* is its distance to the second nearest centre less that to the nearest. By
    the triangle inequality, it shrinks by at most the move of the point's own centre plus the
    largest move of any. Until those moves add up to the margin, the point keeps its label.

    G. Hamerly (2010). Making k-means even faster. SIAM International Conference on Data Mining.

    Attributes
    ----------
    lost : array of shape (K,)
        The most margin that a point of each cluster can have lost since the first call.
    expiry : array of shape (n,)
        The value of its cluster's ``lost`` at which a point must be measured again.
    """

    def __init__(self, points: Points) -> None:
        self.X, self.expansion, n = points.X, points.ranking, len(points.weights)
        self.labels: Any = np.zeros(n, np.min_scalar_type(points.n_clusters))
        self.lost, self.expiry = np.zeros(points.n_clusters), np.zeros(n)
        self.centers: FloatArray | None = None

    def __call__(self, centers: FloatArray) -> IntArray:
        if self.centers is not None:
            moves = np.sqrt(squared_norms(centers - self.centers))
            self.lost = (self.lost + moves + moves.max()) * (1 + 1e-15)  # Rounded upwards.
        self.centers, self.labels, n = centers, self.labels.copy(), len(self.labels)
        due = np.flatnonzero(self.expiry <= self.lost.take(self.labels))
        measure = partial(self.measure, centers)
        row_size = len(centers) if issparse(self.X) else max(centers.shape)
        if len(due) > MOST_DUE * n:
            thread_map(measure, _table_blocks(n, row_size))
        else:
            thread_map(measure, [due[part] for part in _table_blocks(len(due), row_size)])
        return self.labels

    def measure(self, centers: FloatArray, rows: slice | IntArray) -> None:
        """Find the labels of ``rows``, and a lower bound on the margin of each."""
        labels, table, first = _ranked(self.expansion, centers, rows, singles=(False,))
        table.ravel()[labels * np.intp(len(labels)) + np.arange(len(labels))] = np.inf
        # The margin of a close call is not positive, so that point is measured again next time.
        margins = np.sqrt(np.maximum(table.min(axis=0), 0)) - np.sqrt(first)
        self.labels[rows], self.expiry[rows] = labels, self.lost.take(labels) + margins
