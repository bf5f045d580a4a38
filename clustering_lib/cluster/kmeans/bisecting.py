"""Bisecting K-Means: start from one cluster, and split one cluster in two until there are K."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from clustering_lib.cluster.kmeans.centroid_model import CentroidModel
from clustering_lib.cluster.kmeans.lloyd import best_run
from clustering_lib.cluster.kmeans.seeding import TIED_CHOICE, choose_starts, seeding_rng
from clustering_lib.primitives.expansion import take_rows
from clustering_lib.primitives.moments import cluster_means, total_inertia
from clustering_lib.primitives.nearest import Points
from clustering_lib.primitives.parallel import progress
from clustering_lib.validation import (
    FloatArray,
    IntArray,
    Matrix,
    Seed,
    check_int,
    check_option,
    check_real,
    warn_if_fewer,
)


@dataclass(frozen=True, eq=False)
class BisectingStep:
    """The state after a split.

    Attributes
    ----------
    parent : int or None
        The cluster that was split; ``None`` in the first step, which has one cluster. One half
        keeps this number, and the other becomes the last cluster.
    centers : array of shape (clusters so far, d)
    labels : array of shape (n,)
    inertia : float
    """

    parent: int | None
    centers: FloatArray
    labels: IntArray
    inertia: float


class BisectingKMeans(CentroidModel):
    """Build K clusters by K - 1 runs of 2-means, each on one of the clusters so far.

    A split is never undone, so the clusters form a tree, and ``predict`` walks down it: a row's
    cluster need not be the one with the nearest centre. If splits are even, an iteration over
    all the levels of the tree costs O(nd log K), against O(nKd) for ``KMeans``.

    The lowest-numbered cluster wins a tie. A cluster of equal rows is never chosen, so K distinct
    rows give K clusters; fewer give fewer, with a warning.

    Parameters
    ----------
    n_clusters : int, default 8
    bisecting_strategy : {"biggest_inertia", "largest_cluster"}, default "biggest_inertia"
        Split the cluster with the greatest inertia, or with the greatest total weight.
    init : {"k-means++", "random"}, default "k-means++"
    n_init : int, default 3
    max_iter : int, default 300
    tol : float, default 1e-6
        These four are for each split, as in ``KMeans``.
    random_state : int, Generator or None
    verbose : bool, default False

    Attributes
    ----------
    cluster_centers_ : array of shape (n_clusters, d)
    labels_ : array of shape (n,)
    inertia_ : float
    splits_ : list of (int, array of shape (2, d))
        For each split in turn, the cluster that was split and the centres of its halves.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        bisecting_strategy: str = "biggest_inertia",
        init: str = "k-means++",
        n_init: int = 3,
        max_iter: int = 300,
        tol: float = 1e-6,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.bisecting_strategy = bisecting_strategy
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows of ``X``."""
        steps = self._run(self._points(X, sample_weight, fitting=True))
        self.splits_ = []
        for step in progress(steps, self.verbose, "Bisecting K-Means", self.n_clusters):
            if step.parent is not None:
                self.splits_.append((step.parent, step.centers[[step.parent, -1]]))
        self.cluster_centers_, self.labels_, self.inertia_ = step.centers, step.labels, step.inertia
        warn_if_fewer(self.labels_, self.n_clusters)
        return self

    def steps(
        self, X: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Iterator[BisectingStep]:
        """One cluster, then the state after each split of ``fit``. The model is not changed."""
        return self._run(self._points(X, sample_weight, fitting=False))

    def _run(self, points: Points) -> Iterator[BisectingStep]:
        strategies = ("biggest_inertia", "largest_cluster")
        strategy = check_option("bisecting_strategy", self.bisecting_strategy, strategies)
        check_option("init", self.init, ("k-means++", "random"))
        n_init, max_iter = check_int("n_init", self.n_init), check_int("max_iter", self.max_iter)
        tol, rng = check_real("tol", self.tol), seeding_rng(self.random_state)

        # Start from one cluster that holds every row.
        X, weights, K = points.X, points.weights, points.n_clusters
        labels = np.zeros(len(weights), np.intp)
        centers = cluster_means(X, labels, 1, weights)
        inertias, masses, splittable = np.zeros(K), np.zeros(K), np.ones(K, bool)
        inertias[0], masses[0] = total_inertia(X, centers, labels, weights), weights.sum()
        yield BisectingStep(None, centers, labels, float(inertias.sum()))

        while (new := len(centers)) < K and splittable[:new].any():
            # Choose the cluster to split.
            sizes = masses if strategy == "largest_cluster" else inertias
            scores = np.where(splittable, sizes, -1)[:new]
            parent = int(np.argmax(scores >= scores.max() * (1 - TIED_CHOICE)))

            # Run 2-means on its rows.
            rows = np.flatnonzero(labels == parent)
            part = Points(take_rows(X, rows), weights[rows], 2)
            _, split, _ = best_run(part, choose_starts(part, self.init, n_init, rng), max_iter, tol)
            halves = np.bincount(split.labels, part.weights, 2)
            if not halves.all():  # 2-means leaves a half empty only when all the rows are equal.
                splittable[parent] = False
                continue

            # The first half keeps the parent's number, and the second becomes a new cluster.
            masses[[parent, new]] = halves
            inertias[[parent, new]] = np.bincount(split.labels, split.errors, 2)
            centers = np.concatenate([centers, split.centers[1:]])
            centers[parent] = split.centers[0]
            labels = labels.copy()
            labels[rows[split.labels == 1]] = new
            yield BisectingStep(parent, centers, labels, float(inertias.sum()))

    def _assign(self, X: Matrix) -> IntArray:
        """Walk down the tree: at each split, the parent's rows go to the nearer half."""
        points, members = Points(X, np.ones(X.shape[0]), 2), [np.arange(X.shape[0])]
        for parent, halves in self.splits_:
            rows = members[parent]
            second = points.nearest_center_of(rows, halves) == 1
            members[parent] = rows.compress(~second)
            members.append(rows.compress(second))
        labels = np.empty(X.shape[0], np.intp)
        for k, rows in enumerate(members):
            labels[rows] = k
        return labels
