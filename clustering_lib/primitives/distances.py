"""Distances between rows, accurate however far the data lie from the origin."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from clustering_lib.primitives.dtw import dtw_table
from clustering_lib.primitives.expansion import CANCELLED, Expansion, middle, squared_norms
from clustering_lib.primitives.parallel import blocks, map_blocks, tall_blocks, thread_map
from clustering_lib.validation import (
    MAX_PAIRWISE_SAMPLES,
    FloatArray,
    IntArray,
    check_data,
    check_option,
    check_precomputed,
    without_rounding,
)

TILE_WIDTH = 512
"""Columns in a tile of a symmetric matrix, which must stay in cache while it is transposed."""


def _same(values: Any) -> Any:
    return values


def _unit_rows(X: FloatArray) -> FloatArray:
    lengths = np.sqrt(squared_norms(X))
    if not lengths.all():
        raise ValueError(f"Row {lengths.argmin()} is all zeros, so it has no cosine distance.")
    return X / lengths[:, None]


def _on_sphere(X: FloatArray) -> FloatArray:
    if X.shape[1] != 2:
        raise ValueError(f"haversine needs 2 columns, latitude then longitude; got {X.shape[1]}.")
    latitude, longitude = X.T
    if np.abs(latitude).max() > np.pi / 2 + 1e-6 or np.abs(longitude).max() > 2 * np.pi + 1e-6:
        raise ValueError(
            "haversine needs latitude then longitude, in radians. Convert degrees with np.radians."
        )
    ring = np.cos(latitude)
    return np.column_stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)])


@dataclass(frozen=True)
class Metric:
    """A distance, written as a rising function of a plain distance between embedded points.

    Cosine and haversine distances both rise with the straight chord between points on a unit
    sphere. Whatever searches Euclidean space quickly therefore serves them too.

    Attributes
    ----------
    plain : str
        SciPy's name for the distance between embedded points.
    p : float or None
        Its Minkowski order; ``None`` if a KD-tree cannot search it.
    embed, from_plain, to_plain : callable
        Rows to embedded points; a plain distance to this distance; and back.
    """

    plain: str
    p: float | None
    embed: Callable[[FloatArray], FloatArray] = _same
    from_plain: Callable[[Any], Any] = _same
    to_plain: Callable[[Any], Any] = _same

    def between(self, A: FloatArray, B: FloatArray) -> FloatArray:
        """Distances, shape (len(A), len(B)), between points that are already embedded."""
        return self.from_plain(self.plain_between(A, B))

    def plain_between(self, A: FloatArray, B: FloatArray) -> FloatArray:
        """The same before ``from_plain``."""
        if self.p == 2:  # NumPy's square root is faster than SciPy's.
            return np.sqrt(cdist(A, B, "sqeuclidean"))
        return dtw_table(A, B) if self.plain == "dtw" else cdist(A, B, self.plain)


def _cosine_of_chord(chord: Any) -> Any:
    return chord * chord / 2


def _chord_of_cosine(distance: Any) -> Any:
    return np.sqrt(2 * distance)


def _arc_of_chord(chord: Any) -> Any:
    return 2 * np.arcsin(np.minimum(chord / 2, 1.0))


def _chord_of_arc(arc: Any) -> Any:
    return np.where(arc < np.pi, 2 * np.sin(np.minimum(arc, np.pi) / 2), np.inf)[()]


METRICS = {
    "euclidean": Metric("euclidean", 2),
    "manhattan": Metric("cityblock", 1),
    "chebyshev": Metric("chebyshev", np.inf),
    "cosine": Metric("euclidean", 2, _unit_rows, _cosine_of_chord, _chord_of_cosine),
    "haversine": Metric("euclidean", 2, _on_sphere, _arc_of_chord, _chord_of_arc),
    "hamming": Metric("hamming", None),
    "dtw": Metric("dtw", None),
}


def check_metric(metric: Any, X: FloatArray) -> str:
    """Check a ``metric`` parameter and, if it is "precomputed", that ``X`` holds distances."""
    if check_option("metric", metric, [*METRICS, "precomputed"]) == "precomputed":
        check_precomputed(X)
    return metric


class PrecomputedMixin:
    """Tells scikit-learn that ``X`` is an n x n matrix when ``metric="precomputed"``."""

    metric: str

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags


class DistanceTable:
    """The distances from the rows of ``X`` to the rows of ``Y``, computed one tile at a time.

    Euclidean distances come from the expansion. The few pairs that lose digits in it are measured
    again from their differences, so every entry has about ten correct digits.
    """

    def __init__(self, X: FloatArray, Y: FloatArray | None, metric: str) -> None:
        self.rule, self.is_square = METRICS[metric], Y is None
        self.A = self.rule.embed(X)
        self.B = self.A if Y is None else self.rule.embed(Y)
        self.expansion = Expansion(self.B) if self.rule.p == 2 else None

    def tile(self, rows: slice, columns: slice = slice(None)) -> FloatArray:
        """Distances from ``X[rows]`` to ``Y[columns]``."""
        if self.expansion is None:
            return self.rule.between(self.A[rows], self.B[columns])
        squares = self.expansion.tile(self.A[rows], columns)
        return self.rule.from_plain(np.sqrt(squares, out=squares))

    def matrix(self) -> FloatArray:
        """The whole table. If ``Y`` is ``None``, one half is computed and then mirrored."""
        n, m = len(self.A), len(self.B)
        result = np.empty((n, m))

        def fill(rows: slice) -> None:
            if not self.is_square:
                result[rows] = self.tile(rows)
                return
            for start in range(rows.start, n, TILE_WIDTH):
                columns = slice(start, start + TILE_WIDTH)
                tile = self.tile(rows, columns)
                if start == rows.start:
                    square = tile[:, : len(tile)]
                    np.minimum(square, square.T, out=square)
                result[rows, columns] = tile
                result[columns, rows] = tile.T

        map_blocks(fill, n, TILE_WIDTH if self.is_square else m)
        return result


def pairwise_distances(
    X: ArrayLike, Y: ArrayLike | None = None, metric: str = "euclidean"
) -> FloatArray:
    """Distance from each row of ``X`` to each row of ``Y``.

    Parameters
    ----------
    X : array of shape (n, d)
    Y : array of shape (m, d), default ``X``
    metric : {"euclidean", "manhattan", "chebyshev", "cosine", "haversine", "hamming", "dtw"}
        "cosine" is 1 minus the cosine of the angle. "hamming" is the share of columns that
        differ. "haversine" takes latitude and longitude in radians and returns the angle at the
        Earth's centre; multiply it by 6371 for kilometres. "dtw" takes each row as a time series;
        for a window or unequal lengths, use ``dtw_distances``.

    Returns
    -------
    array of shape (n, m)
        At most 20,000 x 20,000 values; a larger request is refused.
    """
    check_option("metric", metric, METRICS)
    A = check_data(X)
    B = A if Y is None else check_data(Y)
    if A.shape[1] != B.shape[1]:
        raise ValueError(f"X has {A.shape[1]} columns but Y has {B.shape[1]}.")
    if len(A) * len(B) > MAX_PAIRWISE_SAMPLES**2:
        raise ValueError(
            f"A {len(A):,} x {len(B):,} matrix is over the limit of {MAX_PAIRWISE_SAMPLES:,} x "
            f"{MAX_PAIRWISE_SAMPLES:,} values. Pass the points and a metric to DBSCAN or HDBSCAN, "
            "which need no such matrix."
        )
    if metric == "dtw":  # It has its own blocks, which never measure a pair twice.
        return dtw_table(A, B)
    return DistanceTable(A, None if Y is None else B, metric).matrix()


class RowDistances:
    """Distances by row number. ``X`` and ``metric`` have already been checked."""

    def __init__(self, X: FloatArray, metric: str) -> None:
        self.precomputed = metric == "precomputed"
        self.rule = METRICS["euclidean" if self.precomputed else metric]
        self.points = without_rounding(X) if self.precomputed else self.rule.embed(X)

    def __len__(self) -> int:
        return len(self.points)

    def between(self, rows: IntArray, columns: IntArray) -> FloatArray:
        """Distance from each of ``rows`` to each of ``columns``."""
        if self.precomputed:
            return self.points[rows[:, None], columns]
        return self.rule.between(self.points.take(rows, axis=0), self.points.take(columns, axis=0))

    def distances_to(self, columns: IntArray) -> Callable[[int], FloatArray]:
        """A function that gives ``between([row], columns)[0]``, for one row after another."""
        if self.precomputed:
            return lambda row: self.points[row].take(columns)
        others = self.points.take(columns, axis=0)
        return lambda row: self.rule.between(self.points[row : row + 1], others)[0]

    def paired(self, first: IntArray, second: IntArray) -> FloatArray:
        """Distance from ``first[i]`` to ``second[i]``, for each i."""
        if self.precomputed:
            return self.points[first, second]
        if self.rule.plain == "dtw":  # It is the one distance that differences do not decide.
            return np.array([self.between(*pair)[0, 0] for pair in np.c_[first, second][..., None]])
        result, origin = np.empty(len(first)), np.zeros((1, self.points.shape[1]))
        for part in blocks(len(first), origin.size):
            gaps = self.points.take(first[part], axis=0) - self.points.take(second[part], axis=0)
            result[part] = self.rule.between(origin, gaps)[0]
        return result

    def closest_pairs(self, part: IntArray, last: int) -> tuple[IntArray, IntArray, FloatArray]:
        """For each part below ``last``, its closest pair of rows with part ``last``.

        ``part`` numbers the part of each row. Returns the rows in the earlier parts, the rows in
        part ``last``, and their distances.
        """
        own, earlier = np.flatnonzero(part == last), np.flatnonzero(part < last)
        closest, gap = np.empty_like(earlier), np.empty(len(earlier))
        for rows in blocks(len(earlier), len(own)):
            table = self.between(earlier[rows], own)
            closest[rows], gap[rows] = own[table.argmin(axis=1)], table.min(axis=1)
        order = np.lexsort((gap, part[earlier]))
        best = order[np.searchsorted(part[earlier[order]], np.arange(last))]
        return earlier[best], closest[best], gap[best]


def distance_matrix(X: FloatArray, metric: str) -> FloatArray:
    """All distances, shape (n, n). Do not write to them: they may be a precomputed ``X`` itself."""
    return without_rounding(X) if metric == "precomputed" else pairwise_distances(X, metric=metric)


def map_mahalanobis(
    use: Callable[[slice, FloatArray], Any], X: FloatArray, means: FloatArray, whiteners: FloatArray
) -> list[Any]:
    """Call ``use(rows, table)`` on blocks of ``X``, where ``table[k, i] = |A_k (x_i - mu_k)|^2``.

    ``whiteners`` holds the matrices ``A_k``, shape (K, d, d), or only their diagonals, (K, d).
    """
    (K, d), origin = means.shape, middle(means)[:, None]
    means = means - origin.T

    def full(rows: slice) -> Any:
        x = np.ones((d + 1, rows.stop - rows.start))
        np.subtract(X[rows].T, origin, out=x[:-1])
        white = (stack @ x).reshape(K, d, -1)
        return use(rows, np.einsum("kdi,kdi->ki", white, white))

    def diagonal(rows: slice) -> Any:
        x = X[rows].T - origin
        table = linear @ x + constants
        for k in np.flatnonzero(risky.any(axis=1)):
            table[k] += precisions[k, risky[k]] @ (x[risky[k]] - means[k, risky[k], None]) ** 2
        table += quadratic @ np.square(x, out=x)
        return use(rows, table)

    if whiteners.ndim == 3:  # One product with all the (A_k, -A_k mu_k), stacked.
        stack = np.dstack([whiteners, -whiteners @ means[:, :, None]]).reshape(K * d, d + 1)
        return thread_map(full, tall_blocks(len(X), K * d))
    # Each (x - mu)^2 is multiplied out, except where that would cancel.
    precisions = whiteners**2
    risky = CANCELLED * means**2 * precisions > 1
    quadratic = np.where(risky, 0, precisions)
    linear, constants = -2 * means * quadratic, np.vecdot(means**2, quadratic)[:, None]
    return thread_map(diagonal, tall_blocks(len(X), 2 * (K + d)))
