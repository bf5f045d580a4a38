"""Agglomerative clustering: start from single points and merge the two nearest clusters.

The file holds the linkage criteria, then the tree of merges, then the three ways to stop.
"""

import math
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin

from clustering_lib.cluster.hierarchical.constrained import constrained_merges, graph_edges
from clustering_lib.cluster.hierarchical.hierarchy import cut_tree, diameters
from clustering_lib.primitives.bridges import Edges, join_edges
from clustering_lib.primitives.distances import (
    PrecomputedMixin,
    RowDistances,
    check_metric,
    pairwise_distances,
)
from clustering_lib.primitives.duplicates import distinct_rows
from clustering_lib.primitives.forest import linkage_from_edges
from clustering_lib.primitives.merging import CenterClusters, MatrixClusters, merge_mutual_neighbors
from clustering_lib.primitives.parallel import progress, serial_blas
from clustering_lib.primitives.radius import Rounding
from clustering_lib.primitives.spanning_tree import spanning_tree
from clustering_lib.validation import (
    FloatArray,
    check_data,
    check_n_clusters,
    check_option,
    check_real,
    refuse_quadratic,
)

LINKAGES = ("single", "complete", "average", "ward")


def complete_update(D_ac: Any, D_bc: Any, n_a: Any, n_b: Any) -> Any:
    """The Lance-Williams formula of complete linkage: the distance from A and B, merged, to C."""
    return np.maximum(D_ac, D_bc)


def average_update(D_ac: Any, D_bc: Any, n_a: Any, n_b: Any) -> Any:
    """The Lance-Williams formula of average linkage: a mean weighted by the sizes of A and B."""
    return D_ac * (n_a / (n_a + n_b)) + D_bc * (n_b / (n_a + n_b))


def ward_cost(squared_distance: Any, n_a: Any, n_b: Any) -> Any:
    """The rise in inertia when A and B merge: ``n_A n_B / (n_A + n_B) * |mu_A - mu_B|^2``.

    ``squared_distance`` is that between the centres. Ward linkage therefore needs only centres
    and sizes, and neither a matrix of distances nor a Lance-Williams formula.
    """
    return squared_distance / (1 / n_a + 1 / n_b)  # 1/n_A + 1/n_B = (n_A + n_B) / (n_A n_B).


# Single linkage needs no formula, because it reads its merges off the minimum spanning tree.
FORMULAS: dict[str, Any] = {
    "complete": complete_update,
    "average": average_update,
    "ward": ward_cost,
}


def linkage(X: ArrayLike, method: str = "single", metric: str = "euclidean") -> FloatArray:
    """Build the whole tree of merges.

    Parameters
    ----------
    X : array of shape (n, d), or (n, n) if ``metric="precomputed"``
    method : {"single", "complete", "average", "ward"}
        The distance between clusters A and B is the smallest, the largest or the mean distance
        between their points, or for Ward ``sqrt(2 n_A n_B / (n_A + n_B)) |mu_A - mu_B|``.
        Single and Ward need linear memory. Complete and average need an n x n matrix and
        accept at most 20,000 rows.
    metric : str
        Any metric of ``pairwise_distances``, or "precomputed". Ward needs "euclidean".

    Returns
    -------
    array of shape (n - 1, 4)
        SciPy's format: row ``i`` holds the two nodes that form node ``n + i``, the height of
        the merge and the number of points. Heights never fall. Identical rows merge first.
        When several pairs tie, the order of the rows decides which one merges.

    References
    ----------
    D. Müllner, "Modern hierarchical, agglomerative clustering algorithms", arXiv:1109.2378.
    """
    data = check_data(X)
    _check_method("method", method, metric, data)
    return _linkage_matrix(_merges(data, method, metric), method)


def _check_method(name: str, method: Any, metric: Any, X: FloatArray) -> None:
    check_option(name, method, LINKAGES)
    check_metric(metric, X)
    if method == "ward" and metric != "euclidean":
        raise ValueError(
            f"Ward linkage works with means, so it needs metric='euclidean', got {metric!r}. "
            f"For other distances use {name}='average'."
        )


@serial_blas()
def _merges(X: FloatArray, method: str, metric: str, verbose: bool = False) -> Edges:
    """Every merge, the nearest first, as three arrays with one entry a merge.

    The first two name the clusters that merge, each by the row number of one of its points. The
    third is the distance between them, or for Ward the cost.
    """
    if method == "single":
        # Single linkage takes the edges of the minimum spanning tree, the shortest first.
        edges, lengths = spanning_tree(X, metric)
        return edges[:, 0], edges[:, 1], lengths
    if method != "ward":  # Complete and average linkage need an n x n matrix, so n is limited.
        refuse_quadratic(len(X), f"{method.capitalize()} linkage", "Ward or single linkage")

    # Identical rows merge first, at distance 0: each copy joins the first row that equals it.
    # That leaves one cluster for each distinct row, whose size is its number of copies.
    # Row i equals distinct[copy_of[i]], and distinct[j] first occurs in row first_row[j].
    distinct, copy_of = (X, np.arange(len(X))) if metric == "precomputed" else distinct_rows(X)
    _, first_row, counts = np.unique(copy_of, return_index=True, return_counts=True)
    copies = np.delete(np.arange(len(X)), first_row)
    merges = [(first_row[copy_of[copies]], copies, np.zeros(len(copies)))]

    # Ward measures clusters by their centres. The others update a matrix after each merge.
    clusters: CenterClusters | MatrixClusters
    if method == "ward":
        clusters = CenterClusters(distinct, counts.astype(float), ward_cost)
    else:
        # clip makes a copy of a given matrix, and lifts any rounding error below zero.
        D = X.clip(min=0) if metric == "precomputed" else pairwise_distances(distinct, None, metric)
        clusters = MatrixClusters(D, counts.astype(float), FORMULAS[method])

    # Two clusters that are each other's nearest will merge sooner or later, so a round merges
    # all such pairs. Sorting by distance then gives the order of merging one pair at a time.
    for a, b, distances in progress(merge_mutual_neighbors(clusters), verbose, "Merging rounds"):
        merges.append((first_row[a], first_row[b], distances))
    first, second, distances = join_edges(merges)  # The merges of all rounds, end to end.
    order = np.argsort(distances, kind="stable")
    return first[order], second[order], distances[order]


def _linkage_matrix(merges: Edges, method: str) -> FloatArray:
    """Turn the merges into the linkage matrix, in which merge ``i`` forms node ``n + i``.

    Ward's height is ``sqrt(2 * cost)``, so that two single points merge at their distance.
    """
    first, second, distances = merges
    heights = np.sqrt(2 * distances) if method == "ward" else distances
    return linkage_from_edges(first, second, heights)


class AgglomerativeClustering(PrecomputedMixin, ClusterMixin, BaseEstimator):
    """Merge the two nearest clusters again and again, until a stopping rule is met.

    See ``linkage`` for the four criteria, the size limit and ties.

    Parameters
    ----------
    n_clusters : int or None
        Stop at this many clusters. It must be ``None`` when another stopping rule is given.
    metric : str
        Any metric of ``pairwise_distances``, or "precomputed". Ward needs "euclidean".
    connectivity : sparse or dense array of shape (n, n), or a function of X that returns one
        Only clusters joined by a non-zero entry may merge, and no n x n matrix is built. Single,
        complete and average linkage then see only the distances along these edges. Separate
        parts of the graph (at most 1,000) are joined at their closest points, with a warning.
    linkage : {"ward", "complete", "average", "single"}
    distance_threshold : float, optional
        Stop before the first merge whose height is at least this, or equals it but for rounding.
    min_cohesion : float, optional
        Stop before the first merge that would form a cluster whose cohesion,
        ``size / diameter ** cohesion_power``, is below this.
    cohesion_power : float
    verbose : bool
        Show a progress bar (single linkage has none).

    Attributes
    ----------
    labels_ : array of shape (n,)
        Numbered from 0 in the order of each cluster's first row.
    n_clusters_, n_leaves_, n_connected_components_ : int
    linkage_matrix_ : array of shape (n - 1, 4)
        Every merge, past the stopping point too; for ``cut_tree`` and dendrograms.
    children_, distances_ : arrays of shape (n - 1, 2) and (n - 1,)
        Its nodes and its heights.
    """

    def __init__(
        self,
        n_clusters: int | None = 2,
        *,
        metric: str = "euclidean",
        connectivity: Any = None,
        linkage: str = "ward",
        distance_threshold: float | None = None,
        min_cohesion: float | None = None,
        cohesion_power: float = 2.0,
        verbose: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.connectivity = connectivity
        self.linkage = linkage
        self.distance_threshold = distance_threshold
        self.min_cohesion = min_cohesion
        self.cohesion_power = cohesion_power
        self.verbose = verbose

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Build the tree and cut it."""
        data = check_data(X, self)
        n = len(data)
        _check_method("linkage", self.linkage, self.metric, data)
        self._check_stopping_rule(n)
        self.n_connected_components_ = 1
        if self.connectivity is None:
            merges = _merges(data, self.linkage, self.metric, self.verbose)
        else:  # Only clusters that an edge of the graph joins may merge.
            graph = self.connectivity(data) if callable(self.connectivity) else self.connectivity
            distances, formula = RowDistances(data, self.metric), FORMULAS.get(self.linkage)
            edges, self.n_connected_components_ = graph_edges(graph, distances)
            merges = constrained_merges(distances, edges, self.linkage, formula, self.verbose)
        self.linkage_matrix_ = Z = _linkage_matrix(merges, self.linkage)
        self.children_, self.distances_ = Z[:, :2].astype(np.intp), Z[:, 2].copy()
        self.n_leaves_, self.n_clusters_ = n, n - self._merges_before_stop(Z, data)
        self.labels_ = cut_tree(Z, self.n_clusters_)
        return self

    def _merges_before_stop(self, Z: FloatArray, X: FloatArray) -> int:
        """Count the merges that the stopping rule allows: by clusters, height or cohesion."""
        if self.n_clusters is not None:
            return len(X) - self.n_clusters
        slack = Rounding(X, self.metric).slack  # Makes 7.1 - 7.0 count as 0.1, as it does by hand.
        if self.distance_threshold is not None:
            too_high = Z[:, 2] >= self.distance_threshold - slack(self.distance_threshold)
            return int(too_high.argmax()) if too_high.any() else len(Z)  # The first True, if any.
        for row, diameter in enumerate(diameters(Z, RowDistances(X, self.metric))):
            # This is size / diameter ** power < min_cohesion, in logarithms to avoid overflow.
            size = Z[row, 3]
            log_limit = math.log(size / self.min_cohesion) / self.cohesion_power
            if diameter > 0 and math.log(diameter - slack(diameter)) > log_limit:
                return row
        return len(Z)

    def _check_stopping_rule(self, n: int) -> None:
        rules = self.n_clusters, self.distance_threshold, self.min_cohesion
        if sum(rule is not None for rule in rules) != 1:
            raise ValueError(
                "Give exactly one of n_clusters, distance_threshold and min_cohesion. "
                "To use either of the last two, set n_clusters=None."
            )
        check_real("cohesion_power", self.cohesion_power, closed="neither")
        if self.n_clusters is not None:
            check_n_clusters(self.n_clusters, n)
        elif self.min_cohesion is not None:
            check_real("min_cohesion", self.min_cohesion, closed="neither")
        else:
            check_real("distance_threshold", self.distance_threshold, closed="both")
