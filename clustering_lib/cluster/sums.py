"""One iteration of Lloyd's algorithm as a map over blocks of rows, a sum, and a move."""

import numpy as np
from scipy.sparse import issparse

from clustering_lib.primitives.expansion import squared_norms
from clustering_lib.primitives.moments import cluster_sums, squared_errors
from clustering_lib.primitives.nearest import absorb_sparse, nearest_center
from clustering_lib.validation import FloatArray, Matrix

__all__ = ["assign_and_sum", "move_centers", "cluster_sums", "squared_errors"]


def assign_and_sum(
    X: FloatArray, centers: FloatArray, weights: FloatArray | None = None
) -> FloatArray:
    """Assign a block of rows to their nearest centres, and sum up each cluster's share.

    The results of several blocks add up to the result for all their rows. One iteration of
    Lloyd's algorithm is therefore a map of this function, a sum, and ``move_centers``.

    Returns
    -------
    array of shape (K, d + 2)
        For each cluster: the sum of ``x - centre`` (d columns), the number of rows, and the sum
        of ``|x - centre|^2``, all weighted. Offsets keep their digits far from the origin.
    """
    K, weights = len(centers), np.ones(len(X)) if weights is None else weights
    labels = nearest_center(X, centers)
    offsets = X - centers.take(labels, axis=0)
    ends = (np.bincount(labels, w, K) for w in (weights, weights * squared_norms(offsets)))
    return np.column_stack([cluster_sums(offsets, labels, K, weights), *ends])


def move_centers(
    centers: FloatArray, totals: FloatArray, earlier: FloatArray | float = 0.0
) -> FloatArray:
    """Move each centre to the mean of its rows, given the ``totals`` of ``assign_and_sum``.

    ``earlier`` is the weight of the rows that each centre is already the mean of. A centre with
    no rows stays where it is.
    """
    masses = totals[:, -2] + earlier
    moves = totals[:, :-2] / np.where(masses > 0, masses, 1.0)[:, None]
    return centers + moves


def absorb(
    X: Matrix, weights: FloatArray, centers: FloatArray, counts: FloatArray
) -> tuple[FloatArray, FloatArray, float]:
    """Give each row to its nearest centre, which is the mean of a weight of ``counts`` so far.

    Returns the new means, the new counts, and the inertia of ``X`` around the old centres.
    """
    if issparse(X):
        return absorb_sparse(X, weights, centers, counts)
    totals = assign_and_sum(X, centers, weights)
    return move_centers(centers, totals, counts), counts + totals[:, -2], float(totals[:, -1].sum())
