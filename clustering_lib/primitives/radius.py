"""Fixed-radius searches: what lies within a given distance of each point."""

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components

from clustering_lib.primitives.bridges import BridgeSearch
from clustering_lib.primitives.expansion import Expansion
from clustering_lib.primitives.neighbors import TABLE_VALUES, NeighborIndex
from clustering_lib.primitives.parallel import blocks, map_blocks
from clustering_lib.validation import BoolArray, FloatArray, IntArray

RELATIVE_ROUNDING = 1e-9
"""A computed distance has about ten correct digits; see ``Expansion.tile``."""

MAX_ROUNDING = 1e-3
"""A row whose rounding error is over this share of a threshold, such as a marker of 1e20, is too
coarse to be compared with it, and must not loosen the comparison for the other rows."""

MIN_LISTED = 5
"""Each point links to four neighbours. With fewer, too many bridges are left to search for."""

RUN = 7
"""Points that try to share one search. In longer runs, the ends are too far from the middle."""

STRIDES = 16, 4
"""Most full neighbourhoods are already full in one of these samples, for a third of the work."""

MIN_SAMPLE = 12
"""A sample must be this many times ``min_size``, or too few neighbourhoods are full in it."""

SLAB_POINTS = 2048
"""Windows are grouped as if each saw this many points, so that groups stay long on large data."""


class Rounding:
    """How far rounding may have moved a distance between rows of ``X``.

    Decimals are not exact in binary: ``7.2 - 7.1`` is a little over 0.1 and ``7.1 - 7.0`` a
    little under it. A distance within ``slack(threshold)`` of a threshold counts as equal to it,
    so that a comparison comes out as it does by hand. The slack grows with the coordinates, and
    is larger if they are fractions that were once stored as float32.
    """

    def __init__(self, X: FloatArray, metric: str = "euclidean") -> None:
        with np.errstate(over="ignore"):
            single = all(np.array_equal(rows, rows.astype(np.float32)) for rows in (X[0], X))
        single = single and not np.array_equal(X, X.round())
        self.precision = float(np.finfo(np.float32 if single else np.float64).eps)
        coordinates = X[:0] if metric in ("precomputed", "cosine", "hamming") else X
        self.errors = self.precision * np.einsum("ij->i", np.abs(coordinates))

    def slack(self, threshold: float) -> float:
        """The most by which rounding may part ``threshold`` from a distance that equals it."""
        if threshold == np.inf:
            return 0.0
        error = self.errors.max(initial=0.0, where=self.errors < MAX_ROUNDING * threshold)
        return float(error) + (RELATIVE_ROUNDING + self.precision) * threshold


class Neighborhoods:
    """The neighbourhood of row i is every row j with ``dist(i, j) <= radius``, i included.

    No neighbourhood is stored, so memory is O(n) for any radius. Each question is answered by a
    search for the ``min_size`` nearest rows.

    Attributes
    ----------
    is_full : bool array of shape (n,)
        Whether the neighbourhood holds at least ``min_size`` rows.
    """

    def __init__(self, X: FloatArray, metric: str, radius: float, min_size: int) -> None:
        self.index, self.min_size = NeighborIndex(X, metric), min(min_size, len(X))
        self.radius = radius + Rounding(X, metric).slack(radius)
        self.is_full = np.ones(len(X), dtype=bool)
        self.links = np.empty((len(X), MIN_LISTED - 1), dtype=np.int32)  # Rows within the radius.
        tree = self.index.tree
        self._search(self._search_samples() if tree is None else self._share_searches(tree.indices))
        self.is_full &= min_size <= len(X)

    def _search(self, rows: IntArray, among: IntArray | None = None) -> FloatArray:
        """Fill in ``is_full`` and ``links``; return the distance to the last neighbour needed."""
        # Far neighbours join more of a component than near ones do.
        k = min(len(self.index), max(self.min_size, MIN_LISTED))
        ranks = [self.min_size - 1, *np.clip([1, k - 3, k - 2, k - 1], 0, k - 1)]
        distances, found = self.index.nearest(k, rows, ranks, among)
        within = distances <= self.radius
        self.is_full[rows] = within[:, 0]
        self.links[rows] = np.where(within[:, 1:], found[:, 1:], rows[:, None])
        return distances[:, 0]

    def _search_samples(self) -> IntArray:
        """Search among ever larger samples of the rows; return those not yet known to be full."""
        rows = everything = np.arange(len(self.index))
        for sample in (everything[::stride] for stride in STRIDES):
            if len(sample) >= MIN_SAMPLE * self.min_size:
                rows = rows[self._search(rows, sample) > self.radius]
        return rows

    def _share_searches(self, order: IntArray) -> IntArray:
        """Search from the middle of each run of near points; return the rows still to search.

        By the triangle inequality, the middle point's neighbours also fill the neighbourhood of
        any point that is no farther from it than the radius it has to spare.
        """
        n, to_plain = len(order), self.index.rule.to_plain
        middles = order[np.minimum(np.arange(0, n, RUN) + RUN // 2, n - 1)]
        spare = (to_plain(self.radius) - to_plain(self._search(middles))).repeat(RUN)[:n]
        middle = middles.repeat(RUN)[:n]
        follows = order != middle
        self.links[order[follows]] = middle[follows, None]
        return order[follows & (to_plain(self.index.paired(order, middle)) > spare)]

    def connected_components(self, chosen: BoolArray) -> IntArray:
        """The components of the ``chosen`` rows, two of which are linked if within the radius.

        They are numbered from 0 in the order of their first rows. All other rows get -1.
        """
        n = len(chosen)
        links = np.where(chosen[:, None] & chosen[self.links], self.links, np.arange(n)[:, None])
        starts = np.arange(0, links.size + 1, links.shape[1])
        graph = csr_array((np.ones(links.size), links.ravel(), starts), shape=(n, n))
        count, component = connected_components(graph, directed=False)
        # The listed links leave a few parts of a component apart. Any bridge within the radius
        # will do to join them, so all are given the same weight and a search stops at its first.
        weight = np.where(chosen, self.radius, np.inf)
        bridges = BridgeSearch(self.index, weight, weight.copy())
        limit = np.nextafter(self.radius, np.inf)
        while len((found := bridges.lightest(component, np.full(count, limit)))[0]):
            ends = component[found[0]], component[found[1]]
            graph = coo_array((found[2], ends), shape=(count, count))
            count, merged = connected_components(graph, directed=False)
            component = merged[component]
        has_chosen = np.bincount(component, chosen) > 0
        return np.where(chosen, (np.cumsum(has_chosen) - 1)[component], -1)

    def lowest_label(self, rows: IntArray, labels: IntArray) -> IntArray:
        """The lowest of the ``labels`` from 0 up in the neighbourhoods of ``rows``, or else -1.

        None of these neighbourhoods may be full, so that one short search lists each in whole.
        """
        none, lowest = len(labels), np.empty_like(rows)
        for part in blocks(len(rows), self.min_size, TABLE_VALUES):
            distances, found = self.index.nearest(self.min_size, rows[part])
            counts = (distances <= self.radius) & (labels[found] >= 0)
            lowest[part] = labels[found].min(axis=1, where=counts, initial=none)
        return np.where(lowest < none, lowest, -1)


class Windows:
    """Sums over the points that lie within ``radius`` of a centre, by sort and sweep.

    Points and centres are sorted along the widest axis. A group of neighbouring centres then
    needs its distances to only one slab of the points.
    """

    def __init__(self, points: FloatArray, radius: float) -> None:
        self.axis, self.radius = points.var(axis=0).argmax(), radius
        self.points = Expansion(points[points[:, self.axis].argsort()])
        self.terms = np.column_stack([self.points.X, np.ones(len(points))])

    def sums(self, centers: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The sum of the points in each window, shape (m, d), and their number, shape (m, 1)."""
        order = centers[:, self.axis].argsort()
        ordered = centers[order]
        is_new = np.append(True, (ordered[1:] != ordered[:-1]).any(axis=1))
        distinct = ordered[is_new]  # Equal centres share one window.
        along, sums = self.terms[:, self.axis], np.zeros((len(distinct), self.terms.shape[1]))

        def fill(group: slice) -> None:
            low = along.searchsorted(distinct[group.start, self.axis] - self.radius)
            high = along.searchsorted(distinct[group.stop - 1, self.axis] + self.radius, "right")
            for part in blocks(high - low, group.stop - group.start):
                slab = slice(low + part.start, low + part.stop)
                tile = self.points.tile(distinct[group], slab)
                sums[group] += np.less_equal(tile, self.radius**2, out=tile) @ self.terms[slab]

        map_blocks(fill, len(distinct), min(len(along), SLAB_POINTS))
        sums = sums[(is_new.cumsum() - 1)[order.argsort()]]
        return sums[:, :-1], sums[:, -1:]
