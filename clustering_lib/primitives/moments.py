"""Weighted sums, means and scatter matrices of groups of rows.

Rows are measured from an origin amid the data before they are added up, so that the sums keep
their digits however far the data lie from zero. Sparse rows are added up as they are.
"""

from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csc_array, issparse

from clustering_lib.primitives.expansion import (
    CANCELLED,
    middle,
    paired_squared_distances,
    squared_norms,
    take_rows,
)
from clustering_lib.primitives.parallel import map_blocks, sum_blocks
from clustering_lib.primitives.sparse import own_dots, sparse_sums
from clustering_lib.validation import FloatArray, IntArray, Matrix

DENSE_WORK = 2**20
"""Below this many operations, a dense K x n table of members is quicker than a sparse one."""

SHORT_ROWS = 16
"""Up to this many columns, picking rows out costs more than the arithmetic that it saves."""

MAX_POOLED_RATIO = 100
"""A pooled scatter may lose two digits: more could make a nearly singular matrix indefinite."""

NEGLIGIBLE = 1e-40
"""A row of smaller weight than this does not change a digit of a scatter matrix."""

MAX_MOVED = 0.25
"""If more than this share of the rows change cluster, adding up all of them afresh is quicker."""

MAX_SHRINKAGE = 1e4
"""A sum that a subtraction has shrunk by this factor has lost four digits, and is made afresh."""


def cluster_sums(
    X: Matrix, labels: IntArray, n_clusters: int, weights: FloatArray | None = None
) -> FloatArray:
    """Weighted sum of the rows of each cluster, shape (K, d)."""
    n, d = X.shape
    weights = np.ones(n) if weights is None else weights
    if issparse(X):
        return sparse_sums(X, labels, n_clusters, weights)
    if n_clusters * n * (d + 8) >= DENSE_WORK:
        return csc_array((weights, labels, np.arange(n + 1)), shape=(n_clusters, n)) @ X
    members = np.zeros((n_clusters, n))
    members.ravel()[labels * np.intp(n) + np.arange(n)] = weights
    return members @ X


def squared_errors(X: Matrix, centers: FloatArray, labels: IntArray) -> FloatArray:
    """Squared distance from each row to the centre that its label names, shape (n,)."""
    if issparse(X):
        return _sparse_errors(X, centers, labels)

    def measure(rows: slice) -> FloatArray:
        gaps = centers.take(labels[rows], axis=0)
        gaps -= X[rows]
        return np.square(gaps, out=gaps) @ np.ones(X.shape[1])

    return np.concatenate(map_blocks(measure, *X.shape))


def _sparse_errors(X: Any, centers: FloatArray, labels: IntArray) -> FloatArray:
    """``|x|^2 - 2 x.c + |c|^2``, measured again from differences where that sum cancels."""
    norms = squared_norms(centers)[labels]
    errors = squared_norms(X) - 2 * own_dots(X, centers, labels) + norms
    (lost,) = (errors < CANCELLED * norms).nonzero()
    errors[lost] = paired_squared_distances(X, lost, centers, labels[lost])
    return errors


def total_inertia(X: Matrix, centers: FloatArray, labels: IntArray, weights: FloatArray) -> float:
    """``J = sum_i w_i |x_i - centers[labels[i]]|^2``."""
    return float(np.einsum("i,i", squared_errors(X, centers, labels), weights))


def cluster_means(X: Matrix, labels: IntArray, n_clusters: int, weights: FloatArray) -> FloatArray:
    """Weighted mean of the rows of each cluster, shape (K, d). An empty cluster's means nothing."""
    return RunningMeans(X, weights, n_clusters)(labels)[0]


def total_variance(X: Matrix, weights: FloatArray | None = None) -> float:
    """The sum of the variances of the columns: the mean squared distance to the mean."""
    together = np.zeros(X.shape[0], np.intp)
    weights = np.ones(X.shape[0]) if weights is None else weights
    mean = cluster_means(X, together, 1, weights)
    return total_inertia(X, mean, together, weights) / weights.sum()


class RunningMeans:
    """``means(labels)`` is the weighted mean (K, d) and the total weight (K,) of each cluster.

    Between two calls few rows change cluster, so the sums are corrected for those rows alone.
    """

    def __init__(self, X: Matrix, weights: FloatArray, n_clusters: int) -> None:
        self.X, self.weights, self.n_clusters = X, weights, n_clusters
        self.origin = middle(X)
        # On a small input, adding up all the rows takes less time than finding the moved.
        small = n_clusters * (X.size + 8 * len(weights)) < DENSE_WORK
        self.centred = (X if issparse(X) else X - self.origin) if small else None
        self.labels: IntArray | None = None

    def __call__(self, labels: IntArray) -> tuple[FloatArray, FloatArray]:
        before, self.labels = self.labels, labels
        if self.centred is not None:
            self.sums = cluster_sums(self.centred, labels, self.n_clusters, self.weights)
            self.masses: Any = np.bincount(labels, self.weights, self.n_clusters)
        elif before is None or not self._correct(before, labels):
            self.sums, self.masses = self._add_up(self.X, self.weights, labels)
            self.peaks = self._sizes()
        means = self.sums / np.where(self.masses > 0, self.masses, 1.0)[:, None]
        return np.add(means, self.origin, out=means), self.masses

    def _correct(self, before: IntArray, labels: IntArray) -> bool:
        """Move the rows that changed cluster, and return whether the sums are now up to date."""
        (moved,) = (labels != before).nonzero()
        if len(moved) > MAX_MOVED * len(labels):
            return False
        # Each of them is added to its new cluster, and with a negative weight to its old one.
        x, w = take_rows(self.X, np.append(moved, moved)), self.weights[moved]
        sums, masses = self._add_up(x, np.append(w, -w), np.append(labels[moved], before[moved]))
        self.sums, self.masses = np.add(self.sums, sums, out=sums), self.masses + masses
        sizes = self._sizes()
        self.peaks = np.maximum(self.peaks, sizes)
        return bool((sizes * MAX_SHRINKAGE >= self.peaks).all())

    def _add_up(self, X: Matrix, weights: FloatArray, labels: IntArray) -> tuple[Any, Any]:
        """The sums and the weights that these rows bring to each cluster."""

        def add(rows: slice) -> FloatArray:
            x = X if issparse(X) else X[rows] - self.origin
            return cluster_sums(x, labels[rows], self.n_clusters, weights[rows])

        # cluster_sums cuts a sparse matrix into blocks itself.
        sums = sum_blocks(add, len(labels), 0 if issparse(X) else X.shape[1])
        return sums, np.bincount(labels, weights, self.n_clusters)

    def _sizes(self) -> Any:
        return np.array([np.abs(self.sums).max(axis=1), self.masses])


def scatters(X: FloatArray, weights: FloatArray, means: FloatArray) -> FloatArray:
    """``sum_i weights[k, i] (x_i - means[k]) (x_i - means[k])^T`` for each k, shape (K, d, d)."""
    (n, d), K = X.shape, len(means)

    def together(rows: slice) -> FloatArray:
        gaps = np.ascontiguousarray(X[rows].T) - means[:, :, None]
        return (gaps * weights[:, None, rows]) @ gaps.transpose(0, 2, 1)

    def alone(k: int, rows: slice) -> FloatArray:
        near = rows.start + np.flatnonzero(weights[k, rows] > NEGLIGIBLE)
        gaps = X.take(near, axis=0)
        gaps -= means[k]
        gaps *= np.sqrt(weights[k].take(near))[:, None]
        return gaps.T @ gaps

    if d <= SHORT_ROWS:
        return sum_blocks(together, n, K * d)
    return np.array([sum_blocks(partial(alone, k), n, d) for k in range(K)])


def pooled_scatter(X: FloatArray, weights: FloatArray, means: FloatArray) -> FloatArray:
    """The sum of the ``scatters``, if each row's weights add up to 1 and give these ``means``.

    It is the total scatter less that between the means, unless that difference cancels.
    """
    total, between = X.T @ X, means * np.sqrt(weights.sum(axis=1, keepdims=True))
    within = total - between.T @ between
    accurate = (total.diagonal() <= MAX_POOLED_RATIO * within.diagonal()).all()
    return within if accurate else scatters(X, weights, means).sum(axis=0)


def means_and_variances(
    X: FloatArray, weights: FloatArray, ridge: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """For each row of ``weights`` (K, n), the columns' means and their variances plus ``ridge``.

    A variance is the mean square less the squared mean, unless that difference cancels.
    """

    def moments(rows: slice) -> FloatArray:
        return np.array([weights[:, rows] @ X[rows], weights[:, rows] @ X[rows] ** 2])

    sizes = weights.sum(axis=1)
    means, squares = sum_blocks(moments, len(X), 2 * X.shape[1]) / sizes[:, None]
    variances = squares - means**2
    risky = CANCELLED * means**2 > variances + ridge
    for k in np.flatnonzero(risky.any(axis=1)):
        variances[k, risky[k]] = weights[k] @ (X[:, risky[k]] - means[k, risky[k]]) ** 2 / sizes[k]
    return means, variances + ridge
