"""Fuzzy c-means: every point belongs to every cluster, to a degree between 0 and 1."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin

from clustering_lib.cluster.kmeans.lloyd import first_best, has_settled
from clustering_lib.cluster.kmeans.seeding import choose_starts, seeding_rng
from clustering_lib.primitives.expansion import Expansion
from clustering_lib.primitives.nearest import Points
from clustering_lib.primitives.parallel import serial_blas, sum_blocks
from clustering_lib.validation import (
    FloatArray,
    IntArray,
    Seed,
    check_data,
    check_int,
    check_n_clusters,
    check_real,
)

TINY = np.finfo(np.float64).tiny


@dataclass(frozen=True, eq=False)
class FuzzyStep:
    """The centres after ``iteration`` updates, and the objective J_m with their memberships."""

    iteration: int
    centers: FloatArray
    objective: float
    points: Expansion
    m: float

    @property
    def membership(self) -> FloatArray:
        """The degrees, shape (n, K), computed when asked for."""
        return memberships(self.points.table(self.centers), self.m).T


def memberships(squares: FloatArray, m: float) -> FloatArray:
    """``u[k, i]``, in proportion to ``squares[k, i] ** (-1 / (m - 1))`` and adding up to 1 over k.

    A point on a centre belongs to it alone, or equally to all the centres that lie there.
    """
    least = squares.min(axis=0)
    with np.errstate(invalid="ignore"):
        u = least / squares  # These ratios lie in [0, 1], so their powers cannot overflow.
    if not least.all():
        u[squares == 0] = 1
    u **= 1 / (m - 1)
    u *= 1 / u.sum(axis=0)
    return u


def fuzzy_c_means(
    rows: Expansion, variance: float, centers: FloatArray, m: float, max_iter: int, tol: float
) -> Iterator[FuzzyStep]:
    """Yield the start, and then the centres after each update, until they have settled."""
    K, d = centers.shape

    def weigh(block: slice) -> FloatArray:
        """For each centre, the block's sums of ``u^m x``, of ``u^m``, and of ``u^m |x - c|^2``."""
        squares = rows.tile(centers, block)
        weights = memberships(squares, m)
        weights **= m
        sums = weights @ rows.lifted[block]
        sums[:, -1] = np.einsum("ki,ki->k", weights, squares)
        return sums

    is_settled = False
    for iteration in range(max_iter + 1):
        sums = sum_blocks(weigh, len(rows.X), 2 * K + d // 8)
        yield FuzzyStep(iteration, centers, float(sums[:, -1].sum()), rows, m)
        if is_settled:
            return
        # Each centre moves to the mean of all the points, weighted by u^m.
        before, masses = centers, sums[:, d, None]
        centers = np.where(masses > TINY, rows.origin + sums[:, :d] / (masses + TINY), before)
        is_settled = has_settled(before, centers, tol, variance)


class FuzzyCMeans(ClusterMixin, BaseEstimator):
    """Give each row a degree of membership in each of K clusters.

    The objective ``J_m = sum_i sum_k u_ik^m |x_i - c_k|^2`` falls by turns: the degrees follow
    from the distances to the centres, and each centre is the mean of all rows weighted by
    ``u_ik^m``. An iteration takes O(nKd) time. With many columns and overlapping clusters the
    centres can all collapse onto the mean; a smaller ``m`` prevents that.

    Parameters
    ----------
    n_clusters : int, default 8
    m : float, default 2
        The fuzzifier, above 1. Near 1 the result is that of K-Means.
    init : {"k-means++", "random"} or array of shape (n_clusters, d), default "k-means++"
    n_init : int, default 10
        Starts to try. The first run of least objective is kept.
    max_iter : int, default 300
    tol : float, default 1e-8
        As for ``KMeans``. The default is smaller, because these centres only creep to their end.
    random_state : int, Generator or None

    Attributes
    ----------
    cluster_centers_ : array of shape (n_clusters, d)
    membership_ : array of shape (n, n_clusters)
        Each row adds up to 1. A point on a centre belongs to that centre alone.
    labels_ : array of shape (n,)
        The cluster of highest degree, which is the nearest centre; the lowest-numbered on a tie.
    objective_ : float
    n_iter_ : int
    """

    def __init__(
        self,
        n_clusters: int = 8,
        m: float = 2.0,
        *,
        init: str | ArrayLike = "k-means++",
        n_init: int = 10,
        max_iter: int = 300,
        tol: float = 1e-8,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.m = m
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Find the centres, and the degrees of the rows of ``X``."""
        last = self._best_run(check_data(X, self))[-1]
        self.cluster_centers_, self.membership_ = last.centers, last.membership
        self.labels_ = self.membership_.argmax(axis=1)
        self.objective_, self.n_iter_ = last.objective, last.iteration
        return self

    def steps(self, X: ArrayLike) -> Iterator[FuzzyStep]:
        """The steps of the run that ``fit`` would keep. The model itself is not changed."""
        return iter(self._best_run(check_data(X)))

    def predict_proba(self, X: ArrayLike) -> FloatArray:
        """The degrees of each row, shape (n, K). They add up to 1, but are not probabilities."""
        rows = Expansion(check_data(X, self, reset=False))
        return memberships(rows.table(self.cluster_centers_), self.m).T

    def predict(self, X: ArrayLike) -> IntArray:
        """The cluster of highest degree for each row, shape (n,)."""
        return self.predict_proba(X).argmax(axis=1)

    def _best_run(self, X: FloatArray) -> list[FuzzyStep]:
        points = Points(X, np.ones(len(X)), check_n_clusters(self.n_clusters, len(X)))
        m, tol = check_real("m", self.m, 1, closed="neither"), check_real("tol", self.tol)
        n_init, max_iter = check_int("n_init", self.n_init), check_int("max_iter", self.max_iter)
        with serial_blas():
            starts = choose_starts(points, self.init, n_init, seeding_rng(self.random_state))
            rows, variance = Expansion(X), points.variance
            runs = (list(fuzzy_c_means(rows, variance, s, m, max_iter, tol)) for s in starts)
            return first_best(runs, cost=lambda steps: steps[-1].objective)
