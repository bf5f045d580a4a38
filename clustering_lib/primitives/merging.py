"""Agglomeration by reciprocal nearest neighbours, many pairs in each round.

Complete, average and Ward linkage are *reducible*: a merged cluster is never nearer to a third
cluster than the nearer of its two parts was. Two things follow.

1. Two clusters that are each other's nearest will merge whatever happens elsewhere. A round
   merges all such pairs, and sorting by height at the end restores the textbook order.
2. A cluster keeps its nearest neighbour until that neighbour merges. Even then, the old distance
   is a lower bound on the new one, so the search can wait until its answer is needed.

The clusters are stored either as a matrix of distances or as centres. Both stores name a cluster
after its first point, and have the methods ``nearest`` and ``merge``.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from clustering_lib.primitives.bridges import Edges
from clustering_lib.primitives.expansion import Expansion, middle, paired_squared_distances
from clustering_lib.primitives.neighbors import TABLE_VALUES, NeighborIndex
from clustering_lib.primitives.parallel import blocks, map_blocks, thread_map
from clustering_lib.validation import FloatArray, IntArray

Update = Callable[[Any, Any, Any, Any], Any]
"""``update(D(A, C), D(B, C), n_A, n_B)`` is the distance from C to the union of A and B."""

Cost = Callable[[Any, Any, Any], Any]
"""``cost(|mu_A - mu_B|^2, n_A, n_B)``: proportional to the square, and rising with both sizes."""

MAX_SEARCHES_PER_MERGE = 6
"""A merge usually leaves a few clusters without a neighbour. More means that it involved a hub."""

MIN_LIVE_SHARE = 0.5
"""Once fewer rows of the matrix are in use, packing them costs less than skipping the others."""

MAX_TREE_DIMENSIONS = 4
"""Above this a KD-tree prunes too little for a cost that also depends on sizes."""

MIN_TREE_QUERIES = 256
"""Building a KD-tree takes about as long as this many searches by brute force."""

TRIED_NEIGHBORS = 4, 12
"""The nearest centres tried in each pass. The first few settle most clusters."""

MAX_RIVALS = 8
"""With more near ties a cluster, float32 blurs tight groups far apart, and float64 takes over."""

COST_VALUES = 2**19
"""Costs in one thread's task: enough rows for an efficient product, and few enough to cache."""


class MatrixClusters:
    """Clusters as a ``matrix`` of distances, shape (n, n), which is overwritten as they merge."""

    def __init__(self, matrix: FloatArray, sizes: FloatArray, update: Update) -> None:
        self.matrix, self.sizes, self.update = matrix, sizes, update
        self.names = np.arange(len(matrix))  # The cluster in each row, rising.
        np.fill_diagonal(matrix, np.inf)

    def nearest(self, names: IntArray, alive: IntArray) -> tuple[IntArray, FloatArray]:
        """For each of ``names``, the nearest other cluster in ``alive``, and its distance."""
        if len(alive) < MIN_LIVE_SHARE * len(self.names):
            self._pack(alive)
        rows, hidden = self.names.searchsorted(names), np.full(len(self.names), np.inf)
        hidden[self.names.searchsorted(alive)] = 0  # Absorbed clusters still have their columns.

        def search(part: slice) -> IntArray:
            table = self.matrix.take(rows[part], axis=0)
            return np.add(table, hidden, out=table).argmin(axis=1)

        columns = np.concatenate(map_blocks(search, len(rows), 2 * len(hidden)))
        return self.names[columns], self.matrix[rows, columns]

    def merge(self, kept: IntArray, absorbed: IntArray) -> None:
        """Merge ``absorbed[i]`` into ``kept[i]``, for each i."""
        order = kept.argsort()  # Neighbouring columns share cache lines.
        for part in blocks(len(kept), len(self.names), TABLE_VALUES):
            self._merge(kept[order[part]], absorbed[order[part]])

    def _merge(self, kept: IntArray, absorbed: IntArray) -> None:
        matrix, n_a, n_b = self.matrix, self.sizes[kept], self.sizes[absorbed]
        a, b = self.names.searchsorted(kept), self.names.searchsorted(absorbed)
        merged = np.empty((len(a), len(matrix)))

        def write_rows(part: slice) -> None:
            rows = self.update(matrix[a[part]], matrix[b[part]], n_a[part, None], n_b[part, None])
            rows[:, a] = self.update(rows.take(a, axis=1), rows.take(b, axis=1), n_a, n_b)
            matrix[a[part]] = merged[part] = rows

        def write_columns(part: slice) -> None:
            matrix[part, a] = merged[:, part].T

        map_blocks(write_rows, len(a), 4 * len(matrix))
        map_blocks(write_columns, len(matrix), 2 * len(a))
        self.sizes[kept] = n_a + n_b

    def _pack(self, alive: IntArray) -> None:
        """Move the rows and columns of ``alive`` to the front of the same memory."""
        live, m = self.names.searchsorted(alive), len(alive)
        packed = self.matrix.reshape(-1)[: m * m].reshape(m, m)
        for part in blocks(m, len(self.matrix)):
            packed[part] = self.matrix.take(live[part], axis=0).take(live, axis=1)
        self.matrix, self.names = packed, alive


class CenterClusters:
    """Clusters as centres, shape (n, d), and sizes. Their distance is ``cost``. Memory is O(nd)."""

    def __init__(self, points: FloatArray, sizes: FloatArray, cost: Cost) -> None:
        self.centers = points - middle(points)  # Near the origin, means keep all their digits.
        self.sizes, self.cost = sizes, cost
        self.expansion = Expansion(self.centers, single=True)

    def nearest(self, names: IntArray, alive: IntArray) -> tuple[IntArray, FloatArray]:
        """For each of ``names``, the cheapest partner in ``alive``, and the cost."""
        partners, best, unsure = np.empty_like(names), np.empty(len(names)), np.arange(len(names))
        if self.centers.shape[1] <= MAX_TREE_DIMENSIONS and len(names) >= MIN_TREE_QUERIES:
            index, sizes = NeighborIndex(self.centers.take(alive, axis=0)), self.sizes[alive]
            for k in TRIED_NEIGHBORS:
                own = names[unsure]
                distances, found = index.nearest(k, self.centers.take(own, axis=0))
                costs = self.cost(distances**2, self.sizes[own, None], sizes[found])
                costs[alive[found] == own[:, None]] = np.inf
                choice = np.arange(len(own)), costs.argmin(axis=1)
                partners[unsure], best[unsure] = alive[found[choice]], costs[choice]
                # Any other cluster is at least as far as the k-th, and as large as the smallest.
                least = self.cost(distances[:, -1] ** 2, self.sizes[own], sizes.min())
                unsure = unsure[costs[choice] > least]

        def fill(part: slice) -> None:
            rows = unsure[part]
            partners[rows], best[rows] = self._filter_and_refine(names[rows], alive)

        thread_map(fill, blocks(len(unsure), len(alive), COST_VALUES))
        return partners, best

    def merge(self, kept: IntArray, absorbed: IntArray) -> None:
        """Merge ``absorbed[i]`` into ``kept[i]``, for each i."""
        self.sizes[kept] += self.sizes[absorbed]
        share, centers = self.sizes[absorbed] / self.sizes[kept], self.centers.take(kept, axis=0)
        centers += share[:, None] * (self.centers.take(absorbed, axis=0) - centers)
        self.centers[kept], self.expansion.lifted[kept] = centers, self.expansion.lift(centers)

    def _costs(self, first: IntArray, second: IntArray) -> FloatArray:
        squares = paired_squared_distances(self.centers, first, self.centers, second)
        return self.cost(squares, self.sizes[first], self.sizes[second])

    def _filter_and_refine(self, names: IntArray, alive: IntArray) -> tuple[IntArray, FloatArray]:
        """Measure the partner with the lowest bound, then any whose bound is below that cost."""
        expansion, each = self.expansion, np.arange(len(names))
        lower = expansion.squares(self.centers[names], alive, lower=True)
        own, sizes = (self.sizes[part].astype(lower.dtype) for part in (names, alive))
        for strip in blocks(*lower.shape):  # Temporaries as large as the table would be slow.
            lower[strip] = self.cost(lower[strip], own[strip, None], sizes)
        lower[each, alive.searchsorted(names)] = np.inf
        best = lower.argmin(axis=1)
        ceiling, lower[each, best] = self._costs(names, alive[best]), np.inf
        if len(unsure := np.flatnonzero(lower.min(axis=1) <= ceiling)):
            lower[each, best] = 0
            rows, rivals = np.nonzero(lower[unsure] <= ceiling[unsure, None])
            costs = self._costs(names[unsure[rows]], alive[rivals])
            least = np.lexsort((costs, rows))[rows.searchsorted(each[: len(unsure)])]
            best[unsure], ceiling[unsure] = rivals[least], costs[least]
            if len(rows) > MAX_RIVALS * len(names) and self.expansion.norms.dtype == np.float32:
                self.expansion = Expansion(self.centers)
        return alive[best], ceiling


def merge_mutual_neighbors(clusters: MatrixClusters | CenterClusters) -> Iterator[Edges]:
    """Merge ``clusters`` until one is left.

    Yields ``kept, absorbed, distances`` for each round: ``kept[i]`` took in ``absorbed[i]``.
    """
    n = len(clusters.sizes)
    alive = search = np.arange(n)
    neighbor, distance = np.zeros(n, dtype=np.intp), np.zeros(n)
    known = np.zeros(n, dtype=bool)  # Where it is False, ``distance`` is only a lower bound.
    # Tied pairs may share a cluster; the pair of the lowest rank then merges. The ranks are
    # scrambled by multiplicative hashing, so that many pairs merge in one round even on a grid.
    rank = np.arange(n, dtype=np.int64) * 2654435761 % 2**32
    while len(alive) > 1:
        if len(search):
            neighbor[search], distance[search] = clusters.nearest(search, alive)
        known[search] = True
        ready = alive[known[alive]]
        first = ready[distance[ready] <= distance[neighbor[ready]]]
        claim = np.full(n, 2**32)
        claim[first] = rank[first]
        np.minimum.at(claim, neighbor[first], rank[first])
        first = first[np.minimum(claim[first], claim[neighbor[first]]) == rank[first]]

        kept, absorbed = np.sort([first, neighbor[first]], axis=0)
        clusters.merge(kept, absorbed)
        yield kept, absorbed, distance[first]
        changed = np.zeros(n, dtype=bool)
        changed[absorbed] = True
        alive = alive[~changed[alive]]
        changed[kept] = True
        known[kept] = known[alive[changed[neighbor[alive]]]] = False

        search = alive[~known[alive]]
        if len(search) > MAX_SEARCHES_PER_MERGE * (len(kept) + MAX_SEARCHES_PER_MERGE):
            # A hub is the neighbour of very many. Searching for them all, round after round,
            # would take cubic time, so search only where a merge waits for the answer.
            awaited = np.bincount(np.append(kept, neighbor[alive[known[alive]]]), minlength=n)
            search = search[awaited[search] > 0]
