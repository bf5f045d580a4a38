"""Lloyd's algorithm: assign each point to its nearest centre, move each centre to its mean."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, TypeVar

import numpy as np
from scipy.spatial.distance import pdist

from clustering_lib.primitives.expansion import dense_rows
from clustering_lib.primitives.moments import RunningMeans, squared_errors
from clustering_lib.primitives.nearest import Points, nearest_center
from clustering_lib.primitives.parallel import run_steps
from clustering_lib.validation import BoolArray, FloatArray, IntArray

Run = TypeVar("Run")

SAME_INERTIA = 1e-10
"""Inertias that differ by less than this share are tied, so that rounding never picks the run."""

MAX_VARIANCE_RATIO = 100
"""A variance over this many times the squared gap between two centres is due to far outliers."""

MAX_COMPARED_CENTERS = 1000
"""Centres among which that gap is sought, since comparing every two takes quadratic time."""


@dataclass(frozen=True, eq=False)
class LloydStep:
    """The state after half an iteration.

    Attributes
    ----------
    phase : {"assign", "update"}
        Whether the labels or the centres have just been recomputed.
    iteration : int
        Counted from 1.
    centers : array of shape (K, d)
    labels : array of shape (n,)
    """

    phase: Literal["assign", "update"]
    iteration: int
    centers: FloatArray
    labels: IntArray
    points: Points = field(repr=False)

    @cached_property
    def errors(self) -> FloatArray:
        """Each point's term of the inertia: its weight times its squared distance to its centre."""
        return self.points.errors(self.centers, self.labels)

    @property
    def inertia(self) -> float:
        """The objective J for these centres and labels, computed when asked for."""
        return float(self.errors.sum())


def lloyd(points: Points, centers: FloatArray, max_iter: int, tol: float) -> Iterator[LloydStep]:
    """Yield the half-steps from ``centers``: assign, update, ..., and always assign last.

    The run ends when an assignment changes no label, when the centres have settled to within
    ``tol``, or after ``max_iter`` updates.
    """
    # assign(centers) gives each point's nearest centre, and update(labels) each cluster's mean and
    # size. Both remember their last call, so that they redo only what may have changed.
    assign = points.nearest_center_search()
    update = RunningMeans(points.X, points.weights, len(centers))
    labels = np.empty(0, np.intp)  # No labels yet, so the first assignment counts as a change.
    for iteration in range(1, max_iter + 1):
        # Assignment: each point takes its nearest centre.
        previous, labels = labels, assign(centers)
        yield LloydStep("assign", iteration, centers, labels, points)
        if np.array_equal(labels, previous):
            return

        # Update: each centre moves to the mean of its points.
        means, sizes = update(labels)
        if not sizes.all():  # An empty cluster has no mean. Its centre moves to a far point.
            means[sizes == 0] = centers[sizes == 0]  # It stays here if no point needs a centre.
            means = relocate_empty(points, labels, means, sizes > 0)
        before, centers = centers, means
        yield LloydStep("update", iteration, centers, labels, points)
        if tol > 0 and has_settled(before, centers, tol, points.variance):
            break

    # The run stopped after an update, so the labels are one half-step behind the centres. This
    # last assignment can leave a cluster empty, and no update follows to repair that.
    centers, labels = fill_empty(points, assign(centers), centers)
    yield LloydStep("assign", iteration, centers, labels, points)


def best_run(
    points: Points, starts: Iterable[FloatArray], max_iter: int, tol: float, verbose: bool = False
) -> tuple[FloatArray, LloydStep, float]:
    """Run Lloyd's algorithm from each start, and keep the first run of least inertia.

    Returns that run's start, its last step, and its inertia.
    """

    def run(start: FloatArray) -> tuple[FloatArray, LloydStep, float]:
        """Go through all the half-steps from one start, and keep only the last."""
        last = run_steps(lloyd(points, start, max_iter, tol), verbose, "K-Means")
        return start, last, last.inertia

    runs = points.map_runs(run, starts)  # This is map(run, starts), on threads.
    return first_best(runs, cost=lambda result: result[2])


def first_best(runs: Iterator[Run], cost: Callable[[Run], float]) -> Run:
    """The run of least cost. Of runs that differ only by rounding, the first is kept."""
    best = next(runs)
    for run in runs:
        if cost(run) < cost(best) * (1 - SAME_INERTIA):
            best = run
    return best


def has_settled(before: FloatArray, centers: FloatArray, tol: float, variance: float) -> bool:
    """Whether the squared moves of the centres add up to at most ``tol`` times the variance.

    One far outlier inflates the variance until any move looks small. The least squared gap
    between two centres then takes the place of the variance.
    """
    moves = np.sum((centers - before) ** 2)
    if moves > tol * variance:
        return False
    gap = pdist(centers[:MAX_COMPARED_CENTERS], "sqeuclidean").min(initial=np.inf)
    return bool(variance <= MAX_VARIANCE_RATIO * gap or moves <= tol * gap)


def relocate_empty(
    points: Points, labels: IntArray, centers: FloatArray, filled: BoolArray
) -> FloatArray:
    """Move each centre that is not ``filled`` onto the point farthest from all placed centres.

    Centres move in order of index, and the lowest row wins a tie. Once every point has a centre
    on it, the remaining centres stay. Rows of zero weight are ignored.
    """
    X, counted = points.X, points.weights > 0
    # Rounding can put the mean of equal rows slightly beside them, and they would then look like
    # a place for one more centre. So a cluster of equal rows gets one of them as its centre.
    member_row = np.zeros(len(centers), np.intp)  # Any one row of each cluster.
    member_row[labels[counted]] = np.flatnonzero(counted)
    members = dense_rows(X, member_row)  # X may be a sparse matrix, but centres are plain arrays.
    to_member = counted * squared_errors(X, members, labels)
    all_rows_equal = filled & (np.bincount(labels, to_member, len(centers)) == 0)
    centers = np.where(all_rows_equal[:, None], members, centers)

    # to_nearest is the squared distance from each point to the nearest centre placed so far.
    placed = centers[filled]
    to_nearest = counted * squared_errors(X, placed, nearest_center(X, placed))
    for k in np.flatnonzero(~filled):
        if to_nearest.any():
            farthest = np.array([to_nearest.argmax()])
            centers[k] = dense_rows(X, farthest)
            to_new_center = squared_errors(X, centers, labels=np.full(len(labels), k))
            to_nearest = np.minimum(to_nearest, to_new_center)
    return centers


def fill_empty(
    points: Points, labels: IntArray, centers: FloatArray
) -> tuple[FloatArray, IntArray]:
    """Relocate and reassign until no cluster is empty, or every point has a centre on it."""
    # A relocated centre keeps the point that it sits on, so K rounds are enough.
    for _ in range(len(centers)):
        filled = np.bincount(labels, points.weights, len(centers)) > 0
        if filled.all():
            break
        before, centers = centers, relocate_empty(points, labels, centers, filled)
        if np.array_equal(before, centers):
            break
        labels = nearest_center(points.X, centers)
    return centers, labels
