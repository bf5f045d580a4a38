"""Mini-batch K-Means: each centre is the running mean of the rows that it has been given."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from clustering_lib.cluster.kmeans.centroid_model import CentroidModel
from clustering_lib.cluster.kmeans.lloyd import best_run, fill_empty
from clustering_lib.cluster.kmeans.seeding import choose_starts
from clustering_lib.cluster.sums import absorb
from clustering_lib.primitives.expansion import take_rows
from clustering_lib.primitives.moments import total_inertia
from clustering_lib.primitives.nearest import Points, nearest_center
from clustering_lib.primitives.parallel import run_steps
from clustering_lib.validation import (
    FloatArray,
    IntArray,
    Seed,
    check_array_shape,
    check_data,
    check_int,
    check_n_clusters,
    check_rng,
    check_weights,
    warn_if_fewer,
)

SAMPLED_BATCHES, SAMPLED_ROWS_PER_CLUSTER = 3, 20
"""The start is chosen on a sample of this many batches, or more if a cluster would get too few."""

LEAST_GAIN = 1e-3
"""A batch that lowers the average error by less than this share of its weight is no gain."""


@dataclass(frozen=True, eq=False)
class MiniBatchStep:
    """The state after one batch.

    Attributes
    ----------
    batch : array of row numbers
        Empty in the first step, which holds the starting centres.
    centers : array of shape (K, d)
    counts : array of shape (K,)
        Weight of all the rows that each centre has been given.
    number : int
        Batches used so far.
    """

    batch: IntArray
    centers: FloatArray
    counts: FloatArray
    number: int


class Plateau:
    """Counts the batches since the moving average of their mean squared error last fell."""

    def __init__(self, n_rows: int) -> None:
        self.n_rows, self.average, self.least, self.length = n_rows, math.nan, math.inf, 0

    def add(self, error: float, batch_size: int) -> None:
        """Take in the mean squared error of one more batch."""
        if math.isnan(self.average):  # Start high, or one lucky batch would never be beaten.
            self.average = error * (1 + 2 / math.sqrt(batch_size))
        weight = min(1.0, 2 * batch_size / (self.n_rows + 1))  # It remembers about one pass.
        self.average += weight * (error - self.average)
        self.length += 1
        if self.average < self.least * (1 - LEAST_GAIN * weight):
            self.least, self.length = self.average, 0


class MiniBatchKMeans(CentroidModel):
    """K-Means that moves the centres after every small batch of rows.

    A centre that has been given ``n_k`` rows so far, ``m`` of them in this batch, moves by
    ``mu += sum(x - mu) / n_k`` over those ``m``. With ``batch_size=1`` that is the online rule
    ``mu += (x - mu) / n_k``. A batch costs O(batch_size K d), whatever the number of rows.

    Ties go to the lowest-numbered centre. ``fit`` ends by relocating any empty cluster as
    ``KMeans`` does; in ``partial_fit``, a centre that is given no row stays where it is.

    Parameters
    ----------
    n_clusters : int, default 8
    init : {"k-means++", "random"} or array of shape (n_clusters, d), default "k-means++"
        With a name, the start is chosen on a sample of the rows, and given one Lloyd iteration.
    n_init : int, default 3
        Starts to try on that sample.
    batch_size : int, default 1024
    max_iter : int, default 100
        Most passes over the rows. Each pass takes them in a new random order.
    max_no_improvement : int or None, default 10
        Stop after this many batches in a row fail to lower the moving average of the inertia
        of a batch, by 0.1% of what one batch weighs in that average.
    random_state : int, Generator or None
    verbose : bool, default False

    Attributes
    ----------
    cluster_centers_ : array of shape (n_clusters, d)
    counts_ : array of shape (n_clusters,)
        Weight of all the rows that each centre has been given.
    labels_, inertia_ : array of shape (n,), float
        Of all the rows after ``fit``; of the last batch after ``partial_fit``.
    n_steps_, n_iter_ : int
        Batches used, and the passes that ``fit`` began.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: str | ArrayLike = "k-means++",
        n_init: int = 3,
        batch_size: int = 1024,
        max_iter: int = 100,
        max_no_improvement: int | None = 10,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.batch_size = batch_size
        self.max_iter = max_iter
        self.max_no_improvement = max_no_improvement
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows of ``X``, from a fresh start."""
        points = self._points(X, sample_weight, fitting=True)
        last = run_steps(self._run(points), self.verbose, "Mini-batch K-Means")
        self.n_steps_, self.counts_ = last.number, last.counts
        self.n_iter_ = math.ceil(last.number / math.ceil(len(points.weights) / self.batch_size))
        labels = nearest_center(points.X, last.centers)
        self.cluster_centers_, self.labels_ = fill_empty(points, labels, last.centers)
        self.inertia_ = total_inertia(points.X, self.cluster_centers_, self.labels_, points.weights)
        warn_if_fewer(self.labels_, self.n_clusters)
        return self

    def partial_fit(
        self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Move the centres once, with all of ``X`` as the batch.

        Unless ``init`` is an array, the first batch gives the start. It must then have at least
        ``n_clusters`` rows, and should hold every kind of row: shuffle a sorted file first.
        """
        first = not hasattr(self, "cluster_centers_")
        data = check_data(X, self, reset=first, sparse=True)
        weights = check_weights(sample_weight, data.shape[0])
        if first:
            points = Points(data, weights, check_int("n_clusters", self.n_clusters))
            self.cluster_centers_ = self._start(points, check_rng(self.random_state))
            self.counts_, self.n_steps_ = np.zeros(self.n_clusters), 0
        self.cluster_centers_, self.counts_, _ = absorb(
            data, weights, self.cluster_centers_, self.counts_
        )
        self.n_steps_ += 1
        self.labels_ = nearest_center(data, self.cluster_centers_)
        self.inertia_ = total_inertia(data, self.cluster_centers_, self.labels_, weights)
        return self

    def steps(
        self, X: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Iterator[MiniBatchStep]:
        """The start, then the state after each batch of ``fit``. The model is not changed."""
        return self._run(self._points(X, sample_weight, fitting=False))

    def _run(self, points: Points) -> Iterator[MiniBatchStep]:
        max_iter, patience = check_int("max_iter", self.max_iter), math.inf
        if self.max_no_improvement is not None:
            patience = check_int("max_no_improvement", self.max_no_improvement)
        rng, rows = check_rng(self.random_state), np.flatnonzero(points.weights)
        centers, counts = self._start(points, rng), np.zeros(points.n_clusters)
        yield MiniBatchStep(rows[:0], centers, counts, 0)

        plateau, size = Plateau(len(rows)), self.batch_size
        passes = (rng.permutation(rows) for _ in range(max_iter))
        batches = (order[i : i + size] for order in passes for i in range(0, len(rows), size))
        for number, batch in enumerate(batches, start=1):
            # Assign the batch, then move each centre to the mean of all the rows given to it.
            X, weights = take_rows(points.X, batch), points.weights[batch]
            centers, counts, inertia = absorb(X, weights, centers, counts)
            yield MiniBatchStep(batch, centers, counts, number)

            plateau.add(inertia / float(weights.sum()), len(batch))
            if plateau.length >= patience:
                return

    def _start(self, points: Points, rng: np.random.Generator) -> FloatArray:
        K, batch_size = points.n_clusters, check_int("batch_size", self.batch_size)
        if not isinstance(self.init, str):
            return check_array_shape("init", self.init, (K, points.X.shape[1]))
        check_n_clusters(K, len(points.weights))
        size = max(SAMPLED_BATCHES * batch_size, SAMPLED_ROWS_PER_CLUSTER * K)
        if np.count_nonzero(points.weights) > size:
            rows = rng.choice(np.flatnonzero(points.weights), size, replace=False)
            points = Points(points.X[rows], points.weights[rows], K)
        starts = choose_starts(points, self.init, check_int("n_init", self.n_init), rng)
        _, last, _ = best_run(points, starts, max_iter=1, tol=0)
        return last.centers
