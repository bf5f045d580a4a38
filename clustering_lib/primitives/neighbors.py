"""Exact nearest neighbours, in memory that grows with the answer and not with n x n.

Points with few columns are searched with SciPy's KD-tree. With more, a matrix product gives a
lower bound on every distance, and only the pairs that the bound cannot rule out are measured
exactly (filter and refine). Other metrics are searched by brute force, in blocks.
"""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from clustering_lib.primitives.distances import RowDistances
from clustering_lib.primitives.expansion import Expansion, paired_squared_distances, squared_norms
from clustering_lib.primitives.nearest import nearest_center
from clustering_lib.primitives.parallel import blocks, thread_map
from clustering_lib.validation import FloatArray, IntArray

MAX_TREE_DIMENSIONS = 7
"""Above this a KD-tree prunes too little to beat a matrix product."""

TREE_VALUES, TABLE_VALUES = 2**15, 2**21
"""The size of one thread's task, in neighbours found or distances bounded: a few milliseconds."""

MIN_TREE_VALUES = 2**11
"""A smaller search is cut into eight tasks, but none of fewer neighbours than this."""

MIN_TABLE_ROWS = 64
"""With fewer queries than this, a matrix product spends its time reading the points."""

MAX_REFINED_SHARE = 1 / 32
"""Measuring more than this share of the pairs exactly takes longer than a float64 product."""

MANY_COPIES = 128
"""A KD-tree cannot split copies of one point. From this many on, reading them all is slow."""

MAX_SCANNED_CENTERS = 400
"""Among more centres than this, building a search index takes less time than it saves."""

Neighbors = tuple[FloatArray, IntArray]
"""Distances and row numbers, with one row for each query."""


class NeighborIndex(RowDistances):
    """Finds the rows of ``X`` that are nearest to a query.

    Parameters
    ----------
    X : float64 array of shape (n, d), or (n, n) if ``metric="precomputed"``
        Already checked by ``check_data``.
    metric : str
        Already checked by ``check_metric``.
    """

    def __init__(self, X: FloatArray, metric: str = "euclidean") -> None:
        super().__init__(X, metric)
        has_tree = not self.precomputed and self.rule.p
        few_columns = self.points.shape[1] <= MAX_TREE_DIMENSIONS
        self.tree = _build_tree(self.points) if has_tree and few_columns else None

    @cached_property
    def _expansion(self) -> Expansion:
        return Expansion(self.points, single=True)

    def nearest(
        self,
        k: int,
        Y: FloatArray | IntArray | None = None,
        ranks: Sequence[int] | None = None,
        among: IntArray | None = None,
    ) -> Neighbors:
        """Distances and indices, both of shape (m, k), of the k nearest rows, nearest first.

        Which of several equally distant rows comes first is not specified.

        Parameters
        ----------
        Y : array of shape (m, d), or int array of shape (m,), optional
            The queries, or their row numbers in ``X``. By default they are all the rows, and
            each row is its own first neighbour.
        ranks : sequence of int, optional
            Store only these of the k columns, to save memory.
        among : int array, optional
            Search only these rows, by brute force.
        """
        source: Any = self.points if Y is None or Y.ndim == 1 else self.rule.embed(Y)  # type: ignore[arg-type]
        queries: Any = Y if Y is not None and Y.ndim == 1 else np.arange(len(source))
        shape = len(queries), k if ranks is None else len(ranks)
        distances, indices = np.empty(shape), np.empty(shape, dtype=np.intp)
        kept: Any = slice(None) if ranks is None else ranks
        parts: list[Any]
        if self.tree is not None and among is None:
            tree, among = self._tree_without_surplus_copies(self.tree, k)
            size = min(max(len(queries) * k // 8, MIN_TREE_VALUES), TREE_VALUES)
            search, parts = partial(self._search_tree, tree), blocks(len(queries), k, size)
            if Y is None:  # Queries in the tree's own order find its nodes still in the cache.
                parts = [self.tree.indices[part] for part in parts]
        else:
            by_product = self.rule.p == 2 and not self.precomputed
            search = partial(self._filter_and_refine if by_product else self._search_all, among)
            width = min(len(self if among is None else among), TABLE_VALUES // MIN_TABLE_ROWS)
            parts = blocks(len(queries), width, TABLE_VALUES)

        def fill(rows: Any) -> None:
            lengths, found = search(source.take(queries[rows], axis=0), k)
            distances[rows] = lengths[:, kept]
            indices[rows] = found[:, kept] if among is None else among[found[:, kept]]

        thread_map(fill, parts)
        if Y is None and ranks is None:
            _put_self_first(indices)
        return self.rule.from_plain(distances), indices

    def _tree_without_surplus_copies(self, tree: KDTree, k: int) -> tuple[KDTree, IntArray | None]:
        """If some point has many copies, a tree that keeps k of each, and the rows that it has."""
        sample = self.points[tree.indices[::MANY_COPIES]]
        if not (sample[1:] == sample[:-1]).all(axis=1).any():
            return tree, None
        ordered, place = self.points[tree.indices], np.arange(tree.n)
        is_new = np.append(True, (ordered[1:] != ordered[:-1]).any(axis=1))
        rows = tree.indices[place - np.maximum.accumulate(place * is_new) < k]
        return _build_tree(self.points[rows]), rows

    def _search_tree(self, tree: KDTree, queries: FloatArray, k: int) -> Neighbors:
        return tree.query(queries, range(1, k + 1), p=self.rule.p)

    def _search_all(self, among: IntArray | None, queries: FloatArray, k: int) -> Neighbors:
        rows = slice(None) if among is None else among
        between = self.rule.plain_between
        table = queries[:, rows] if self.precomputed else between(queries, self.points[rows])
        indices = np.argpartition(table, k - 1, axis=1)[:, :k]
        return _smallest(np.take_along_axis(table, indices, axis=1), indices, k)

    def _filter_and_refine(self, among: IntArray | None, queries: FloatArray, k: int) -> Neighbors:
        expansion = self._expansion
        lower = expansion.squares(queries, slice(None) if among is None else among, lower=True)
        m, n = lower.shape
        # Filter. Column j belongs to group j % width. The k-th smallest of the groups' minima is
        # at least the k-th smallest bound, and only a group whose minimum passes is read again.
        depth = max(1, int((n / k) ** 0.5 / 2))
        width, extra = divmod(n, depth)
        minima = lower[:, : n - extra].reshape(m, depth, width).min(axis=1)
        np.minimum(minima[:, :extra], lower[:, n - extra :], out=minima[:, :extra])
        kth = np.partition(minima, k - 1, axis=1)[:, k - 1]
        cutoff = expansion.upper(kth, squared_norms(queries - expansion.origin).astype(kth.dtype))
        rows, groups = np.divmod(np.flatnonzero(minima <= cutoff[:, None]), width)
        members = groups[:, None] + np.arange(0, n, width)
        cells = rows[:, None] * n + members
        passed = (lower.take(cells, mode="clip") <= cutoff[rows, None]) & (members < n)
        rows, columns = np.divmod(np.sort(cells[passed]), n)
        if len(rows) > m * (4 * k + n * MAX_REFINED_SHARE) and expansion.norms.dtype == np.float32:
            self._expansion = Expansion(self.points)  # float32 blurs tight groups far apart.
            return self._filter_and_refine(among, queries, k)

        # Refine. Each query's candidates go into one row of a table, padded with infinity.
        counts = np.bincount(rows, minlength=m)
        filled = np.arange(counts.max()) < counts[:, None]
        squares, indices = np.full(filled.shape, np.inf), np.zeros(filled.shape, dtype=np.intp)
        candidates = columns if among is None else among[columns]
        squares[filled] = paired_squared_distances(queries, rows, self.points, candidates)
        indices[filled] = columns
        return _smallest(np.sqrt(squares), indices, k)


def nearest_of_many(X: FloatArray, centers: FloatArray) -> IntArray:
    """A nearest centre for each row of ``X``, where the centres may number many thousands."""
    if len(centers) <= MAX_SCANNED_CENTERS:
        return nearest_center(X, centers)
    return NeighborIndex(centers).nearest(1, X)[1][:, 0]


def _build_tree(points: FloatArray) -> KDTree:
    # Splitting at midpoints builds faster than at medians. Boxes prune less in more dimensions,
    # so the leaves grow with them.
    return KDTree(points, leafsize=max(16, 8 * points.shape[1]), balanced_tree=False)


def _smallest(values: FloatArray, indices: IntArray, k: int) -> Neighbors:
    order = np.argsort(values, axis=1, kind="stable")[:, :k]
    return np.take_along_axis(values, order, axis=1), np.take_along_axis(indices, order, axis=1)


def _put_self_first(indices: IntArray) -> None:
    """Among copies, which are all at distance 0, a search may have returned another row first."""
    rows = np.flatnonzero(indices[:, 0] != np.arange(len(indices)))
    own_place = (indices[rows] == rows[:, None]).argmax(axis=1)
    indices[rows, own_place] = indices[rows, 0]
    indices[rows, 0] = rows
