"""Questions to put to a clustering before trusting it."""

import numpy as np
import pandas as pd

from clustering_lib.cluster.auto import AutoCluster, spread_ties
from clustering_lib.validation import FloatArray, IntArray

TESTED_ROWS = 2_000
N_DRAWS = 4
MARGIN = 0.75
"""The data must leak under this fraction of the best null table, since K was chosen on them."""


def null_tables(X: FloatArray, rng: np.random.Generator, n_draws: int) -> list[FloatArray]:
    """Single blobs with the covariance of ``X``: normal ones, then as many uniform ones."""
    variances = np.linalg.svd(X - X.mean(axis=0), compute_uv=False) ** 2 / len(X)
    shape = (n_draws, len(X), len(variances))
    draws = [*rng.normal(size=shape), *rng.uniform(-(3**0.5), 3**0.5, shape)]
    return [draw * np.sqrt(variances) for draw in draws]  # On the principal axes of X.


def leak_against_null(X: FloatArray, n_clusters: int, seed: int) -> tuple[float, float]:
    """The least leak that AutoCluster finds in ``X``, and in any of its null tables."""
    rng = np.random.default_rng(seed)
    sample = spread_ties(X[rng.permutation(len(X))[:TESTED_ROWS]], rng)

    def least_leak(points: FloatArray) -> float:
        candidates = AutoCluster(n_clusters, seed).fit(points).candidates_
        return min((c.leak for c in candidates if c.n_clusters == n_clusters), default=1.0)

    return least_leak(sample), min(map(least_leak, null_tables(sample, rng, N_DRAWS)))


def predictability(flag: pd.Series, labels: IntArray) -> float:
    """The share of the errors in guessing ``flag`` that knowing the cluster removes.

    This is Goodman and Kruskal's lambda. It is 1 if no cluster mixes True and False.
    """
    clusters = np.unique(labels, return_inverse=True)[1]
    yes, sizes = np.bincount(clusters, flag.to_numpy(float)), np.bincount(clusters)
    blind = min(yes.sum(), sizes.sum() - yes.sum())
    return float(1 - np.minimum(yes, sizes - yes).sum() / blind) if blind else 0.0


def follows_gaps(column: pd.Series, labels: IntArray) -> bool:
    """Whether the clusters largely tell which cells of the column are empty."""
    return column.isna().mean() >= 0.05 and predictability(column.isna(), labels) >= 0.5
