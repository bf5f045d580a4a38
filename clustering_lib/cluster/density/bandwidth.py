"""What mean shift needs before it starts: a bandwidth and seeds."""

import numpy as np
from numpy.typing import ArrayLike

from clustering_lib.primitives.duplicates import distinct_rows
from clustering_lib.primitives.expansion import Expansion, squared_norms
from clustering_lib.primitives.neighbors import NeighborIndex
from clustering_lib.primitives.parallel import map_blocks
from clustering_lib.validation import FloatArray, Seed, check_data, check_int, check_real, check_rng

BLOCK_GROWTH = 3
"""Blocks are this many times their usual size, as each must search for its own zero distances."""


def estimate_bandwidth(
    X: ArrayLike, *, quantile: float = 0.3, n_samples: int | None = None, random_state: Seed = 0
) -> float:
    """Mean distance from a point to its k-th nearest point, with ``k = floor(quantile * n)``.

    A point is its own first neighbour. One far outlier would decide a plain mean, so a distance
    over ten times the 90th percentile is left out. Time is O(n^2 d) and memory O(n d).

    Parameters
    ----------
    X : array of shape (n, d)
    quantile : float in [0, 1]
        The share of the data that a typical window should hold.
    n_samples : int, optional
        Estimate from a random sample of this many rows, which is much faster on large data.
    random_state : int, Generator or None
        Draws that sample.
    """
    data = check_data(X)
    share = check_real("quantile", quantile, 0, 1, closed="both")
    if n_samples is not None and check_int("n_samples", n_samples) < len(data):
        data = data[check_rng(random_state).choice(len(data), n_samples, replace=False)]
    n = len(data)
    rank = max(1, int(n * share)) - 1
    points = Expansion(data)

    def kth_distances(rows: slice) -> FloatArray:
        table = points.tile(data[rows])  # Squared distances to every point.
        table.partition(rank, axis=1)
        return np.sqrt(table[:, rank])

    radii = np.sort(np.concatenate(map_blocks(kth_distances, n, n // BLOCK_GROWTH)))
    usual = radii[9 * (n - 1) // 10]
    if usual == 0 < radii[-1]:  # Nearly every point has k copies, so no distance would be left.
        return min(float(radii.mean()), half_gap(data))
    return float(radii[radii <= 10 * usual].mean())


def half_gap(X: FloatArray) -> float:
    """Half the smallest gap between distinct rows: a window this wide holds only copies."""
    distinct = distinct_rows(X)[0]
    if len(distinct) == 1:
        return 0.5
    return float(NeighborIndex(distinct).nearest(2)[0][:, 1].min()) / 2


def bin_seeds(X: FloatArray, size: float, min_count: int) -> FloatArray:
    """One seed for each cell of a grid that holds at least ``min_count`` points.

    The grid starts at the data's lowest corner, so it moves with the data. A seed is its cell's
    centre. In five or more dimensions that centre may be further than ``size`` from all of the
    cell's points, and the nearest of them is used instead.
    """
    corner = X.min(axis=0)
    scaled = (X - corner) / size
    cells = np.round(scaled)
    offsets = squared_norms(scaled - cells)
    order = np.lexsort([offsets, *cells.T])  # By cell, and in each the nearest to its centre first.
    starts = np.flatnonzero(np.r_[True, np.diff(cells[order], axis=0).any(axis=1)])
    nearest, counts = order[starts], np.diff(starts, append=len(X))
    seeds = np.where(offsets[nearest, None] <= 1, corner + cells[nearest] * size, X[nearest])
    return seeds[counts >= min_count]
