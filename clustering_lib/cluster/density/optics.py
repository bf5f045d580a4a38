"""OPTICS: one walk through the data that shows its clusters at every radius."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin

from clustering_lib.cluster.density.valleys import find_valleys, label_innermost
from clustering_lib.primitives.distances import PrecomputedMixin, check_metric
from clustering_lib.primitives.neighbors import NeighborIndex
from clustering_lib.primitives.parallel import progress
from clustering_lib.primitives.radius import RELATIVE_ROUNDING, Rounding
from clustering_lib.validation import (
    FloatArray,
    IntArray,
    check_data,
    check_fitted,
    check_int,
    check_n_clusters,
    check_option,
    check_real,
)

VISITED_SHARE = 1 / 8
"""Once this share of the points in the arrays has been visited, the walk drops them."""

SAME_DISTANCE = 1 + 1e-14
"""One distance, computed in two ways, differs by at most this factor."""


@dataclass(frozen=True)
class OPTICSStep:
    """The visit to one point. A point that nothing reaches has predecessor -1."""

    point: int
    predecessor: int
    reachability: float
    core_distance: float


def walk(index: NeighborIndex, min_samples: int, max_eps: float) -> Iterator[OPTICSStep]:
    """Visit every point, always the one that is easiest to reach from those already visited."""
    core = index.nearest(min_samples, ranks=[min_samples - 1])[0][:, 0]
    core[core > max_eps] = np.inf
    rest = np.arange(len(core))  # The next three arrays have an entry for each of these points.
    reach, source = np.full(len(rest), np.inf), np.full(len(rest), -1)
    # An offer must be below this to count. A visited point is marked by -1 and accepts none.
    to_beat = np.full(len(rest), np.nextafter(max_eps, np.inf))
    while len(rest):
        distances_from = index.distances_to(rest)
        for _ in range(math.ceil(VISITED_SHARE * len(rest))):
            i = int(reach.argmin())
            if reach[i] == np.inf:  # Nothing is within reach, so start again at the next row.
                i = int((to_beat >= 0).argmax())
            point = rest.item(i)
            yield OPTICSStep(point, source.item(i), reach.item(i), radius := core.item(point))
            reach[i], to_beat[i] = np.inf, -1
            if radius < np.inf:
                # The point offers every other the reachability max(core distance, distance).
                offers = distances_from(point)
                offers[offers <= radius * SAME_DISTANCE] = radius
                (better,) = (offers < to_beat).nonzero()
                reach[better] = to_beat[better] = offers[better]
                source[better] = point
        rest, reach, source, to_beat = (a[to_beat >= 0] for a in (rest, reach, source, to_beat))


class OPTICS(PrecomputedMixin, ClusterMixin, BaseEstimator):
    r"""Order the points so that dense regions become valleys of the reachability plot.

    The reachability of q from p is

    .. math:: r(p \to q) = \max(c_p, \operatorname{dist}(p, q)),

    where the core distance :math:`c_p` is the distance to the ``min_samples``-th nearest row,
    counting p itself. The walk starts at row 0 and always visits the point with the lowest
    reachability from any visited point; a tie goes to the lowest row. The plot, and so the labels
    near the rims of valleys, depend on the order of the rows.

    Memory is O(n) and time O(n^2 d); beyond some 100,000 rows, use ``HDBSCAN``.

    Parameters
    ----------
    min_samples : int or float, default 5
        At least 2 rows; a float up to 1 is a share of the rows.
    max_eps : float, default infinity
        Longer distances count as infinite.
    metric : str, default "euclidean"
        "euclidean", "manhattan", "chebyshev", "cosine", "hamming", "haversine" or "precomputed".
    cluster_method : {"xi", "dbscan"}
        Take the innermost valleys with steep sides, or cut the plot at the height ``eps``.
    eps : float, default ``max_eps``
        For "dbscan".
    xi : float in (0, 1), default 0.05
        For "xi": the relative change between two bars that counts as steep.
    min_cluster_size : int or float, default ``min_samples``
        For "xi": the narrowest valley, also in rows or as a share.
    verbose : bool
        Show a progress bar.

    Attributes
    ----------
    labels_ : int array of shape (n,)
        Noise is -1.
    ordering_ : int array of shape (n,)
        Rows in the order of their visits. The plot is ``reachability_[ordering_]``.
    reachability_, core_distances_, predecessor_ : arrays of shape (n,), by row
    cluster_hierarchy_ : int array of shape (m, 2)
        For "xi": the first and last position in the ordering of every valley, nested ones too.

    References
    ----------
    Ankerst, Breunig, Kriegel and Sander (1999). OPTICS: ordering points to identify the
    clustering structure. ACM SIGMOD Record 28(2), 49-60.

    Schubert and Gertz (2018). Improving the cluster structure extracted from OPTICS plots.
    Proc. LWDA, 318-329.
    """

    def __init__(
        self,
        *,
        min_samples: float = 5,
        max_eps: float = np.inf,
        metric: str = "euclidean",
        cluster_method: str = "xi",
        eps: float | None = None,
        xi: float = 0.05,
        min_cluster_size: float | None = None,
        verbose: bool = False,
    ) -> None:
        self.min_samples = min_samples
        self.max_eps = max_eps
        self.metric = metric
        self.cluster_method = cluster_method
        self.eps = eps
        self.xi = xi
        self.min_cluster_size = min_cluster_size
        self.verbose = verbose

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Order and cluster the rows of ``X``, of shape (n, d), or (n, n) if precomputed."""
        data = check_data(X, self, min_samples=2)
        method = check_option("cluster_method", self.cluster_method, ["xi", "dbscan"])
        eps = self._check_eps(self.max_eps if self.eps is None else self.eps)
        steepness = self._check_xi(self.xi, self.min_cluster_size, len(data))
        steps = list(progress(self._walk(data), self.verbose, "OPTICS", len(data)))
        self.ordering_ = np.array([step.point for step in steps])
        position = np.argsort(self.ordering_)
        self.predecessor_ = np.array([step.predecessor for step in steps])[position]
        self.reachability_ = np.array([step.reachability for step in steps])[position]
        self.core_distances_ = np.array([step.core_distance for step in steps])[position]
        self._rounding = Rounding(data, self.metric)
        self.__dict__.pop("cluster_hierarchy_", None)  # An earlier fit may have left one.
        if method == "xi":
            self.cluster_hierarchy_ = self._valleys(*steepness)
            self.labels_ = label_innermost(self.cluster_hierarchy_, len(data))[position]
        else:
            self.labels_ = self.cut_eps(eps)
        return self

    def steps(self, X: ArrayLike) -> Iterator[OPTICSStep]:
        """Yield the visits one by one, leaving the estimator as it is."""
        return self._walk(check_data(X))

    def cut_eps(self, eps: float) -> IntArray:
        """Labels from cutting the fitted plot at the height ``eps``, in O(n).

        The core points are grouped exactly as by ``DBSCAN(eps, min_samples)``. A border point
        that the walk met before any core point of its cluster is left as noise.
        """
        check_fitted(self)
        eps = min(self._check_eps(eps) + self._rounding.slack(eps), np.finfo(float).max)
        far, core = self.reachability_ > eps, self.core_distances_ <= eps
        labels = np.empty(len(far), dtype=np.intp)
        labels[self.ordering_] = np.cumsum((far & core)[self.ordering_]) - 1
        labels[far & ~core] = -1
        return labels

    def cut_xi(self, xi: float, min_cluster_size: float | None = None) -> IntArray:
        """Labels from the innermost valleys of the fitted plot, with no new walk."""
        check_fitted(self)
        valleys = self._valleys(*self._check_xi(xi, min_cluster_size, len(self.ordering_)))
        return label_innermost(valleys, len(self.ordering_))[np.argsort(self.ordering_)]

    def _check_eps(self, eps: float) -> float:
        max_eps = check_real("max_eps", self.max_eps, closed="right")
        return check_real("eps", eps, high=max_eps, closed="right")

    def _check_xi(self, xi: float, size: float | None, n: int) -> tuple[float, int, int]:
        min_samples = _count("min_samples", self.min_samples, n)
        min_size = min_samples if size is None else _count("min_cluster_size", size, n)
        return check_real("xi", xi, high=1, closed="neither"), min_samples, min_size

    def _valleys(self, xi: float, min_samples: int, min_size: int) -> IntArray:
        position = np.append(np.argsort(self.ordering_), -1)
        source = position[self.predecessor_[self.ordering_]]
        xi *= 1 - RELATIVE_ROUNDING  # A step from 2.0 to 1.9 is steep for xi = 0.05, as by hand.
        return find_valleys(self.reachability_[self.ordering_], source, xi, min_samples, min_size)

    def _walk(self, X: FloatArray) -> Iterator[OPTICSStep]:
        k = check_n_clusters(_count("min_samples", self.min_samples, len(X)), len(X), "min_samples")
        max_eps = check_real("max_eps", self.max_eps, closed="right")
        index = NeighborIndex(X, check_metric(self.metric, X))
        return walk(index, k, max_eps + Rounding(X, self.metric).slack(max_eps))


def _count(name: str, value: float, n: int) -> int:
    """A number of rows, given as such or as a share of ``n``."""
    if isinstance(value, float | np.floating) and 0 < value <= 1:
        return max(2, int(value * n))
    return check_int(name, value, minimum=2)
