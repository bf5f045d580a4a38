"""Random trees that cut points apart, all grown and all walked at once, a level at a time.

The nodes of one level, over all the trees, are numbered in one run: the roots are 0, 1, 2, ...
and the children of node ``i`` are ``2i`` and ``2i + 1`` of the next level. A leaf above the last
level has an infinite threshold, so it passes its points down to the left unchanged.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from clustering_lib.primitives.parallel import fill_rows
from clustering_lib.validation import BoolArray, FloatArray, IntArray

QUICK_DRAWS = 6
"""Times that a node draws one column and hopes that it varies, before it looks at them all."""


class Trees(NamedTuple):
    """At each level, the column and threshold of every node; then the path length of each leaf."""

    features: list[IntArray]
    thresholds: list[FloatArray]
    lengths: FloatArray


def average_path_length(sizes: ArrayLike) -> FloatArray:
    """c(m): about how many more cuts it takes, on average, to isolate one of m points."""
    m = np.asarray(sizes, dtype=np.float64)
    many = np.maximum(m, 2)
    return np.where(m > 2, 2 * (np.log(many - 1) + np.euler_gamma - (many - 1) / many), m == 2)


def grow_trees(X: FloatArray, samples: IntArray, rng: np.random.Generator) -> Trees:
    """Grow one tree on each row of ``samples``, which holds indices into ``X``."""
    n_trees, size = samples.shape
    rows, nodes = samples.ravel(), np.repeat(np.arange(n_trees), size)
    sizes, depths = np.full(n_trees, size), np.zeros(n_trees)
    splits = np.ones(n_trees, dtype=bool)
    features, thresholds = [], []
    for _ in range((size - 1).bit_length()):
        feature, low, high = _draw_columns(X, rows, nodes, splits & (sizes > 1), rng)
        splits = low < high
        low, high = low[splits], high[splits]
        cuts = low + rng.random(len(low)) * (high - low)
        threshold = np.full(len(sizes), np.inf)
        threshold[splits] = np.where(cuts < high, cuts, low)  # Rounding must not empty a side.
        features.append(feature)
        thresholds.append(threshold)

        nodes = 2 * nodes + (_values(X, rows, feature.take(nodes)) > threshold.take(nodes))
        sizes = np.bincount(nodes, minlength=2 * len(sizes))
        depths, splits = np.repeat(depths + splits, 2), np.repeat(splits, 2)
    return Trees(features, thresholds, depths + average_path_length(np.arange(size + 1))[sizes])


def _values(X: FloatArray, rows: IntArray, columns: IntArray) -> FloatArray:
    return X.take(rows * X.shape[1] + columns)


def _draw_columns(
    X: FloatArray, rows: IntArray, nodes: IntArray, wanted: BoolArray, rng: np.random.Generator
) -> tuple[IntArray, FloatArray, FloatArray]:
    """For each wanted node, a random column among those that vary in it, and its two extremes."""
    feature = np.zeros(len(wanted), dtype=np.intp)
    low, high = np.full(len(wanted), np.inf), np.full(len(wanted), -np.inf)
    for attempt in range(QUICK_DRAWS + 1):
        waiting = np.flatnonzero(wanted)
        if not len(waiting):
            break
        inside = wanted.take(nodes)
        rows, nodes = rows[inside], nodes[inside]
        if attempt < QUICK_DRAWS:
            feature[waiting] = rng.integers(X.shape[1], size=len(waiting))
        else:
            feature[waiting] = _draw_varying(X, rows, nodes, rng)
        values = _values(X, rows, feature.take(nodes))
        low[waiting], high[waiting] = np.inf, -np.inf
        np.minimum.at(low, nodes, values)
        np.maximum.at(high, nodes, values)
        wanted = low == high
    return feature, low, high


def _draw_varying(
    X: FloatArray, rows: IntArray, nodes: IntArray, rng: np.random.Generator
) -> IntArray:
    """One column for each node present, in rising order: one that varies, if there is any."""
    order = np.argsort(nodes, kind="stable")
    starts = np.flatnonzero(np.diff(nodes[order], prepend=-1))
    points = X[rows[order]]
    changes = points != np.roll(points, 1, axis=0)
    changes[starts] = False
    varies = np.logical_or.reduceat(changes, starts)
    return (varies + rng.random(varies.shape)).argmax(axis=1)


def join_trees(groups: list[Trees]) -> Trees:
    """Put groups of trees of the same height side by side."""
    features, thresholds, lengths = zip(*groups, strict=True)
    return Trees(
        [np.concatenate(level) for level in zip(*features, strict=True)],
        [np.concatenate(level) for level in zip(*thresholds, strict=True)],
        np.concatenate(lengths),
    )


def mean_path_lengths(trees: Trees, X: FloatArray) -> FloatArray:
    """The path length of each row of ``X``, averaged over the trees."""
    n_trees = len(trees.features[0])

    def walk(rows: slice) -> FloatArray:
        points = X[rows]
        starts = np.arange(len(points)) * X.shape[1]
        nodes = np.arange(n_trees)[:, None]  # Every point starts at the root of every tree.
        for feature, threshold in zip(trees.features, trees.thresholds, strict=True):
            # No index is out of range; "wrap" only spares NumPy the check.
            values = points.take(feature.take(nodes, mode="wrap") + starts, mode="wrap")
            nodes = nodes + nodes + (values > threshold.take(nodes, mode="wrap"))
        return trees.lengths.take(nodes).mean(axis=0)

    return fill_rows(walk, len(X), 2 * n_trees)
