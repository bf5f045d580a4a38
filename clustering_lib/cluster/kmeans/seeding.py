"""Starting centres for K-Means: k-means++, random rows, or an array that the caller gives."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from clustering_lib.primitives.expansion import dense_rows
from clustering_lib.primitives.nearest import Points, draw_rows
from clustering_lib.primitives.parallel import serial_blas
from clustering_lib.validation import (
    FloatArray,
    IntArray,
    Seed,
    check_array_shape,
    check_data,
    check_int,
    check_n_clusters,
    check_option,
    check_rng,
    check_weights,
)

Rng = np.random.Generator | np.random.RandomState

TIED_CHOICE = 1e-9
"""Inertias that differ by less than this share are tied, so that rounding never picks the row."""


def seeding_rng(random_state: Seed) -> Rng:
    """The source of random starts. An integer gives scikit-learn's stream, and so its starts."""
    if isinstance(random_state, np.random.RandomState):
        return random_state
    if isinstance(random_state, int | np.integer):
        return np.random.RandomState(check_int("random_state", random_state, minimum=0))
    return check_rng(random_state)


def kmeans_plusplus(
    X: ArrayLike,
    n_clusters: int,
    *,
    sample_weight: ArrayLike | None = None,
    random_state: Seed = None,
    n_local_trials: int | None = None,
) -> tuple[FloatArray, IntArray]:
    """Choose rows of ``X`` that lie far apart, as starting centres.

    The first is drawn with probability proportional to its weight ``w_i``, and each later one
    with probability proportional to ``w_i D(x_i)^2``, where ``D`` is the distance to the nearest
    centre so far. A row is repeated only when no other distinct row is left.

    Parameters
    ----------
    X : array or sparse matrix of shape (n, d)
    n_clusters : int
    sample_weight : array of shape (n,), optional
    random_state : int, Generator or None
    n_local_trials : int, default ``2 + int(log(n_clusters))``
        Candidates drawn for each centre; the first of those that lower the inertia most is kept.
        1 gives the original algorithm.

    Returns
    -------
    centers : array of shape (n_clusters, d)
    indices : array of shape (n_clusters,)
        Their rows in ``X``.

    References
    ----------
    Arthur and Vassilvitskii (2007), "k-means++: the advantages of careful seeding", ACM-SIAM
    Symposium on Discrete Algorithms.
    """
    data = check_data(X, sparse=True)
    n = data.shape[0]
    points = Points(data, check_weights(sample_weight, n), check_n_clusters(n_clusters, n))
    trials = None if n_local_trials is None else check_int("n_local_trials", n_local_trials)
    lots = draw_lots(seeding_rng(random_state), n_clusters, trials)
    rows = plusplus(points.squares_from, points.weights, lots)
    return dense_rows(data, rows), rows


@serial_blas()
def plusplus(
    costs_from: Callable[..., FloatArray], weights: FloatArray, lots: list[FloatArray]
) -> IntArray:
    """The rows that greedy k-means++ chooses, given the ``lots`` of ``draw_lots``.

    ``costs_from(rows, caps)[c, i]`` is the squared distance from point ``rows[c]`` to point i, or
    ``caps[i]`` if that is less. K-Medoids and k-prototypes put their own costs in its place. The
    random numbers are drawn beforehand, so that several starts can be made at the same time.
    """
    chosen = []
    chances = weights  # The first centre: every point is as likely as its weight.
    nearest = np.full(len(weights), np.inf)  # D(x)^2, the square to the nearest centre so far.
    for numbers in lots:
        candidates = draw_rows(chances, numbers)
        # For each candidate, what D(x)^2 and the inertia would be if it became a centre.
        options = costs_from(candidates, nearest)
        inertias = options @ weights
        best = np.argmax(inertias <= inertias.min() * (1 + TIED_CHOICE))
        chosen.append(candidates[best])
        nearest = options[best]
        chances = weights * nearest
    return np.array(chosen)


def draw_lots(rng: Rng, n_clusters: int, trials: int | None = None) -> list[FloatArray]:
    """Uniform numbers in [0, 1): one for the first centre, and ``trials`` for each later one."""
    trials = trials or 2 + int(math.log(n_clusters))
    return [rng.random(1), *rng.random((n_clusters - 1, trials))]


def choose_starts(points: Points, init: Any, n_init: int, rng: Rng) -> Iterator[FloatArray]:
    """``n_init`` starts by the method named ``init``, or else the one start that it holds."""
    (n, d), K = points.X.shape, points.n_clusters
    if not isinstance(init, str):
        return iter([check_array_shape("init", init, (K, d))])
    if check_option("init", init, ("k-means++", "random")) == "k-means++":
        lots = [draw_lots(rng, K) for _ in range(n_init)]
        picks = list(points.map_runs(partial(plusplus, points.squares_from, points.weights), lots))
    else:
        repeat = bool(np.count_nonzero(points.weights) < K)
        shares = points.weights / points.weights.sum()
        picks = [rng.choice(n, K, replace=repeat, p=shares) for _ in range(n_init)]
    return (dense_rows(points.X, rows) for rows in picks)
