"""Affinity propagation: the points elect exemplars by passing messages."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin

from clustering_lib.cluster.exemplars.messages import pass_messages
from clustering_lib.primitives.distances import pairwise_distances
from clustering_lib.primitives.nearest import nearest_center
from clustering_lib.primitives.parallel import run_steps
from clustering_lib.validation import (
    BoolArray,
    FloatArray,
    IntArray,
    Seed,
    check_data,
    check_int,
    check_option,
    check_real,
    check_rng,
    refuse_quadratic,
    warn_convergence,
)

MAX_SAMPLES = 12_000
"""The similarities and the two kinds of message take 3.5 GB at this size."""


TIE_NOISE = 1e-13
"""The relative change to each preference that breaks ties: a little above rounding error."""


@dataclass(frozen=True)
class ElectionStep:
    """After ``iteration`` rounds: the rows that are exemplars, and each row's favourite row."""

    iteration: int
    exemplars: IntArray
    choices: IntArray
    converged: bool


@dataclass(frozen=True)
class _Candidates:
    """The distinct points. ``rows`` locates them in X; ``of_row`` maps each row of X to one.

    ``ranks`` is their sorted order, which settles ties whatever the order of the rows.
    """

    S: FloatArray
    preferences: FloatArray
    rows: IntArray
    of_row: IntArray
    ranks: IntArray


class AffinityPropagation(ClusterMixin, BaseEstimator):
    """Choose exemplars among the points, without choosing their number.

    Messages between points look for the exemplars that maximise the sum of ``s(i, exemplar of i)``,
    where an exemplar's own term ``s(k, k)`` is its preference. They may oscillate instead; the fit
    then warns and sets ``converged_`` to false. A round costs O(n^2); at most 12,000 rows are
    accepted. Identical rows act as one point of greater weight, so they never tie with each other.
    A point equally near two exemplars joins the one with the smaller coordinates.

    Parameters
    ----------
    damping : float in [0.5, 1)
        Share of the old message that is kept. Raise it if the fit does not converge.
    preference : float or array of shape (n,), default the median similarity
        A higher preference gives more clusters.
    affinity : {"euclidean", "precomputed"}
        ``s(i, k) = -|x_i - x_k|^2``, or ``X`` itself, which may be negative and asymmetric.
    max_iter : int
    convergence_iter : int
        The fit has converged once the exemplars are the same for this many rounds, and half of the
        other points have one whose similarity is at least their own preference.
    random_state : int, Generator or None
        Ties are broken by changing each preference by a random 1e-13 of its size.
    verbose : bool
        Show a progress bar.

    Attributes
    ----------
    cluster_centers_indices_ : array of shape (K,)
        Rows of the exemplars, rising.
    cluster_centers_ : array of shape (K, d)
        Not set if ``affinity="precomputed"``.
    labels_ : array of shape (n,)
        All -1 if no exemplar emerged.
    affinity_matrix_ : array of shape (n, n)
    n_iter_ : int
    converged_ : bool

    References
    ----------
    Frey and Dueck (2007), Clustering by passing messages between data points.
    """

    def __init__(
        self,
        *,
        damping: float = 0.5,
        preference: ArrayLike | None = None,
        affinity: str = "euclidean",
        max_iter: int = 200,
        convergence_iter: int = 15,
        random_state: Seed = 0,
        verbose: bool = False,
    ) -> None:
        self.damping = damping
        self.preference = preference
        self.affinity = affinity
        self.max_iter = max_iter
        self.convergence_iter = convergence_iter
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Pass messages until the exemplars settle, and give each row its most similar one."""
        data = check_data(X, self)
        self.affinity_matrix_, candidates = self._prepare(data)
        last = run_steps(self._elect(candidates), self.verbose, "Messages", self.max_iter)
        self.n_iter_, self.converged_ = last.iteration, last.converged
        self.cluster_centers_indices_, self.labels_ = last.exemplars, np.full(len(data), -1)
        if len(last.exemplars):
            exemplars = _recentre(candidates, candidates.of_row[last.exemplars])
            self.cluster_centers_indices_ = candidates.rows[exemplars]
            self.labels_ = _assign(candidates, exemplars)[candidates.of_row]
        self.__dict__.pop("cluster_centers_", None)  # An earlier fit may have left some.
        if self.affinity == "euclidean":
            self.cluster_centers_ = data[self.cluster_centers_indices_]
        if not last.converged:
            warn_convergence(
                f"Affinity propagation did not converge in {self.max_iter} rounds, so the clusters "
                "are not to be trusted. Raise damping (try 0.9) and max_iter."
            )
        return self

    def steps(self, X: ArrayLike) -> Iterator[ElectionStep]:
        """Yield each round. ``fit`` then moves each exemplar to its cluster's best member."""
        return self._elect(self._prepare(check_data(X))[1])

    def predict(self, X: ArrayLike) -> IntArray:
        """The nearest exemplar to each row, or -1 if there are none."""
        if self.affinity == "precomputed":
            raise ValueError("predict needs coordinates, which affinity='precomputed' lacks.")
        data = check_data(X, self, reset=False)
        if not len(self.cluster_centers_):
            warn_convergence("The fit found no exemplars.")
            return np.full(len(data), -1)
        order = np.lexsort(self.cluster_centers_.T[::-1])
        return order[nearest_center(data, self.cluster_centers_[order])]

    def _prepare(self, X: FloatArray) -> tuple[FloatArray, _Candidates]:
        n = len(X)
        refuse_quadratic(n, "AffinityPropagation", "KMeans or HDBSCAN", MAX_SAMPLES)
        if check_option("affinity", self.affinity, ("euclidean", "precomputed")) == "precomputed":
            if X.shape != (n, n):
                raise ValueError(f"A precomputed similarity matrix must be square, got {X.shape}.")
            S, twins = X, np.arange(n)
        else:
            S = pairwise_distances(X)
            np.negative(np.square(S, out=S), out=S)
            twins = np.unique(X, axis=0, return_inverse=True)[1].ravel()
        given = np.asarray(np.median(S) if self.preference is None else self.preference)
        has_numbers = given.dtype.kind in "fiu" and np.isfinite(given).all()
        if given.shape not in ((), (n,)) or not has_numbers:
            raise ValueError(f"preference must be one finite number, or {n} of them.")
        preferences = np.full(n, given, dtype=np.float64)

        # Of identical rows, the one with the highest preference stands for all.
        order = np.lexsort([-preferences, twins])
        leaders = order[np.flatnonzero(np.diff(twins[order], prepend=-1))]
        rows = np.sort(leaders)
        of_row = rows.searchsorted(leaders[twins])
        weighted = S if len(rows) == n else S[np.ix_(rows, rows)] * np.bincount(of_row)[:, None]
        ranks = twins[rows]
        noise = check_rng(self.random_state).random(len(rows))[ranks]
        size = np.abs(preferences).max() or np.abs(S[0]).max() or 1.0
        preferences = preferences[rows] - TIE_NOISE * size * noise
        return S, _Candidates(weighted, preferences, rows, of_row, ranks)

    def _elect(self, candidates: _Candidates) -> Iterator[ElectionStep]:
        damping = check_real("damping", self.damping, 0.5, 1)
        max_iter = check_int("max_iter", self.max_iter)
        patience = check_int("convergence_iter", self.convergence_iter)
        rows, of_row = candidates.rows, candidates.of_row
        if len(rows) == 1:
            yield ElectionStep(1, rows, rows[of_row], True)
            return
        exemplars, stable = rows[:0], 0
        rounds = islice(pass_messages(candidates.S, candidates.preferences, damping), max_iter)
        for iteration, (evidence, choices) in enumerate(rounds, start=1):
            previous, exemplars = exemplars, rows[evidence > 0]
            stable = stable + 1 if np.array_equal(previous, exemplars) else 1
            converged = len(exemplars) > 0 and stable >= patience and iteration > patience
            converged = converged and _serve_most(candidates, evidence > 0)
            yield ElectionStep(iteration, exemplars, rows[choices[of_row]], converged)
            if converged:
                return

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.affinity == "precomputed"
        return tags


def _serve_most(candidates: _Candidates, is_exemplar: BoolArray) -> bool:
    """Whether most other points would rather join one of these exemplars than stand alone.

    A far outlier is elected at once, and can stand alone for many rounds before the others emerge.
    """
    best = candidates.S.max(axis=1, where=is_exemplar, initial=-np.inf)
    content = (best >= candidates.preferences)[~is_exemplar]
    return 2 * int(content.sum()) >= len(content)


def _assign(candidates: _Candidates, exemplars: IntArray) -> IntArray:
    order = candidates.ranks[exemplars].argsort()
    labels = order[candidates.S[:, exemplars[order]].argmax(axis=1)]
    labels[exemplars] = np.arange(len(exemplars))
    return labels


def _recentre(candidates: _Candidates, exemplars: IntArray) -> IntArray:
    """Replace each exemplar by the member of its cluster that would serve the cluster best."""
    S, labels, best = candidates.S, _assign(candidates, exemplars), []
    for label in range(len(exemplars)):
        members = np.flatnonzero(labels == label)
        from_others = S[np.ix_(members, members)].sum(axis=0) - S[members, members]
        best.append(members[(from_others + candidates.preferences[members]).argmax()])
    return np.sort(best)
