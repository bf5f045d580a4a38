"""The swap search of K-Medoids, on a matrix ``D`` of distances.

Let ``d1`` and ``d2`` be a point's distances to its nearest and second nearest medoid, and ``d`` its
distance to a candidate. If the candidate replaces medoid k, the point's new distance is ::

    min(d, d2)  if k was its nearest medoid,      min(d, d1)  otherwise.

So one row of ``D`` gives the cost of all K swaps for a candidate (the idea of FasterPAM).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np

from clustering_lib.cluster.kmeans.seeding import plusplus
from clustering_lib.primitives.parallel import blocks
from clustering_lib.validation import FloatArray, IntArray

MIN_GAIN = 1e-12
"""A swap must lower the cost by this fraction; a smaller gain may be a rounding error."""

BLOCK_DISTANCES, SHORT_ROW, FEWEST_CANDIDATES = 2**15, 1024, 8
"""A block of candidates has about this many distances, which stay in cache. Shorter rows count as
this long, so that a pass makes several swaps; and a block never has fewer candidates than this."""

N_TRIALS = 8
"""Rows that k-medoids++ draws for each medoid, of which it keeps the best."""


@dataclass(frozen=True)
class MedoidStep:
    """The medoids (row numbers), each row's cluster, and the summed distance to the medoids."""

    medoids: IntArray
    labels: IntArray
    inertia: float
    iteration: int


def swap_steps(D: FloatArray, medoids: IntArray, max_iter: int) -> Iterator[MedoidStep]:
    """Yield the start, then the state after each swap, until no swap lowers the total distance.

    The candidates are tried a block at a time, and a block's best swap is made at once, so a pass
    over the rows makes many swaps where the textbook's PAM makes one.
    """
    n = len(D)
    groups = blocks(n, max(n, SHORT_ROW), BLOCK_DISTANCES + FEWEST_CANDIDATES * n)
    turns = islice(enumerate(cycle(groups)), max_iter * len(groups))
    iteration = 0
    while True:
        labels, d1, d2 = _two_nearest(D[medoids])
        cost = float(d1.sum())
        yield MedoidStep(medoids, labels, cost, iteration)

        membership = np.eye(len(medoids)).take(labels, axis=0)
        for turn, candidates in islice(turns, len(groups)):
            costs = _swap_costs(D[candidates], d1, d2, membership)
            candidate, k = divmod(int(costs.argmin()), len(medoids))
            if costs[candidate, k] < cost * (1 - MIN_GAIN):
                medoids, iteration = medoids.copy(), turn // len(groups) + 1
                medoids[k] = candidates.start + candidate
                break
        else:  # A whole pass found no swap that helps.
            return


def _two_nearest(to_medoids: FloatArray) -> tuple[IntArray, FloatArray, FloatArray]:
    """Each point's nearest medoid, ``d1`` and ``d2``. The (K, n) argument is overwritten."""
    labels, points = to_medoids.argmin(axis=0), np.arange(to_medoids.shape[1])
    d1 = to_medoids[labels, points]
    to_medoids[labels, points] = np.inf
    return labels, d1, to_medoids.min(axis=0)


def _swap_costs(
    d: FloatArray, d1: FloatArray, d2: FloatArray, membership: FloatArray
) -> FloatArray:
    """The total distance after each candidate (a row of ``d``) replaces each medoid."""
    if_medoid_stays = np.minimum(d, d1)
    extra_if_it_goes = np.minimum(d, d2)
    extra_if_it_goes -= if_medoid_stays
    return if_medoid_stays.sum(axis=1, keepdims=True) + extra_if_it_goes @ membership


def build_medoids(D: FloatArray, k: int) -> IntArray:
    """PAM's greedy start: each new medoid is the row that lowers the total distance most."""
    medoids: list[int] = []
    nearest = np.full(len(D), np.inf)
    for _ in range(k):
        parts = blocks(len(D), len(D))
        totals = np.concatenate([np.minimum(D[part], nearest).sum(axis=1) for part in parts])
        totals[medoids] = np.inf
        medoids.append(int(totals.argmin()))
        nearest = np.minimum(nearest, D[medoids[-1]])
    return np.array(medoids)


def spread_medoids(D: FloatArray, k: int, rng: np.random.Generator) -> IntArray:
    """k-medoids++: draw a few rows in proportion to their distance so far, and keep the best."""
    n = len(D)
    lots = [(rng.integers(n, size=1) + 0.5) / n, *(1 - rng.random((k - 1, N_TRIALS)))]
    rows = plusplus(lambda drawn, caps: np.minimum(D[drawn], caps), np.ones(n), lots)
    # Once every row coincides with a medoid, the draws repeat, and the first spare rows fill up.
    return np.array([*dict.fromkeys([*rows, *range(k)])][:k])
