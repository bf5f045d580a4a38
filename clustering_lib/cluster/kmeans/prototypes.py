"""k-prototypes: Lloyd's algorithm for a table of numbers and categories."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin, clone
from sklearn.utils.validation import check_array, validate_data

from clustering_lib.cluster.kmeans.lloyd import first_best
from clustering_lib.cluster.kmeans.seeding import draw_lots, plusplus
from clustering_lib.gower import TableCodes, as_frame
from clustering_lib.primitives.parallel import run_steps
from clustering_lib.validation import (
    MAX_VALUE,
    FloatArray,
    IntArray,
    Seed,
    check_fitted,
    check_int,
    check_n_clusters,
    check_real,
    check_rng,
    warn_if_fewer,
)


@dataclass(frozen=True, eq=False)
class PrototypeStep:
    """The prototypes, shape (K, d), with each row's nearest one and the total cost."""

    iteration: int
    prototypes: FloatArray
    labels: IntArray
    cost: float


@dataclass(frozen=True, eq=False)
class MixedRows:
    """A table by columns, shape (d, n): numbers, and categories as codes. A gap is NaN."""

    columns: FloatArray
    is_category: list[bool]
    gamma: float

    def costs(self, prototypes: FloatArray) -> FloatArray:
        """Squared differences of the numbers plus gamma for each other category, shape (K, n)."""
        costs = np.zeros((len(prototypes), self.columns.shape[1]))
        mismatches = np.zeros(costs.shape, np.min_scalar_type(len(self.columns)))
        for j, column in enumerate(self.columns):
            if self.is_category[j]:
                mismatches += (column != prototypes[:, j, None]) & ~np.isnan(column)
            else:
                costs += np.fmax((column - prototypes[:, j, None]) ** 2, 0)  # NaN becomes 0.
        return costs + self.gamma * mismatches

    def summarize(self, labels: IntArray, before: FloatArray) -> FloatArray:
        """Each cluster's means and modes. Where it has only gaps, the value ``before`` stays."""
        prototypes, K = before.copy(), len(before)
        for j, column in enumerate(self.columns):
            known = ~np.isnan(column)
            values, own = column[known], labels[known]
            sizes = np.bincount(own, minlength=K)
            if self.is_category[j]:
                width = int(values.max()) + 1
                counts = np.bincount(own * width + values.astype(np.intp), minlength=K * width)
                prototypes[sizes > 0, j] = counts.reshape(K, width).argmax(axis=1)[sizes > 0]
            else:  # Adding the mean offset keeps the digits of numbers that are far from zero.
                prototypes[:, j] += np.bincount(own, values - before[own, j], K) / sizes.clip(1)
        return prototypes

    def as_prototypes(self, rows: Any, otherwise: FloatArray) -> FloatArray:
        """One row or several, with ``otherwise`` in their gaps."""
        values = self.columns.T[rows]
        return np.where(np.isnan(values), otherwise, values)


def seed_prototypes(rows: MixedRows, n_clusters: int, rng: np.random.Generator) -> FloatArray:
    """k-means++ under the mixed cost. The whole table's means and modes fill a seed's gaps."""
    d, n = rows.columns.shape
    typical = rows.summarize(np.zeros(n, np.intp), np.zeros((1, d)))[0]

    def costs_from(drawn: IntArray, caps: FloatArray) -> FloatArray:
        return np.minimum(rows.costs(rows.as_prototypes(drawn, typical)), caps)

    chosen = plusplus(costs_from, np.ones(n), draw_lots(rng, n_clusters, trials=1))
    return rows.as_prototypes(chosen, typical)


def k_prototypes(rows: MixedRows, prototypes: FloatArray, max_iter: int) -> Iterator[PrototypeStep]:
    """Yield each assignment from these ``prototypes``, until one changes no label."""
    labels = np.empty(0, np.intp)
    for iteration in range(1, max_iter + 1):
        # Assignment: each row takes its cheapest prototype. One that no row takes moves onto the
        # costliest row, and there are at most K such moves.
        for _ in range(len(prototypes) + 1):
            costs = rows.costs(prototypes)
            nearest, least = costs.argmin(axis=0), costs.min(axis=0)
            sizes = np.bincount(nearest, minlength=len(prototypes))
            if sizes.all() or not least.any():
                break
            prototypes, empty = prototypes.copy(), sizes.argmin()
            prototypes[empty] = rows.as_prototypes(least.argmax(), prototypes[empty])
        previous, labels = labels, nearest
        yield PrototypeStep(iteration, prototypes, labels, float(least.sum()))
        if np.array_equal(labels, previous):
            return
        # Update: the mean of each column of numbers, and the mode of each column of categories.
        prototypes = rows.summarize(labels, prototypes)


class KPrototypes(ClusterMixin, BaseEstimator):
    """Cluster a table of numbers and categories. With categories alone, this is k-modes.

    A row's cost is its squared Euclidean distance to the prototype over the numbers, plus
    ``gamma`` for each category that differs. Standardise the numbers first. Dates count as days,
    and any other column that does not hold numbers is a category; so convert numeric codes with
    ``astype("category")``. An iteration takes O(nKd) time.

    A gap adds nothing to a cost, a mean or a mode. A category that ``fit`` never saw differs from
    every prototype's. A tied row goes to the lowest-numbered prototype, and a tied mode is the
    category that sorts first as text.

    Parameters
    ----------
    n_clusters : int, default 8
    gamma : float, optional
        By default, half the mean variance of the columns of numbers, or 1 if that is 0.
    n_init : int, default 10
        Starts to try, each drawn as by k-means++. The first run of least cost is kept.
    max_iter : int, default 100
    random_state : int, Generator or None

    Attributes
    ----------
    prototypes_ : DataFrame of shape (n_clusters, d)
    labels_ : array of shape (n,)
    cost_, gamma_ : float
    n_iter_ : int
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        gamma: float | None = None,
        n_init: int = 10,
        max_iter: int = 100,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.gamma = gamma
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster the rows of a DataFrame, or of any other table."""
        frame, rows, _, last = self._best_run(X)
        self._prototypes, self.labels_, self.cost_ = last.prototypes, last.labels, last.cost
        self.gamma_, self.n_iter_ = rows.gamma, last.iteration
        decoded = dict(enumerate(last.prototypes.T))
        for j, names in self._codes.categories.items():
            decoded[j] = names[decoded[j].astype(np.intp)]
        self.prototypes_ = pd.DataFrame(decoded).set_axis(frame.columns, axis=1)
        warn_if_fewer(self.labels_, self.n_clusters)
        return self

    def steps(self, X: Any) -> Iterator[PrototypeStep]:
        """The steps of the run that ``fit`` would keep, with each category as its rank in text
        order. The model itself is not changed."""
        _, rows, start, _ = clone(self)._best_run(X)
        return k_prototypes(rows, start, self.max_iter)

    def predict(self, X: Any) -> IntArray:
        """The cheapest prototype for each row, shape (n,)."""
        check_fitted(self)
        rows = self._encode(self._read(X, reset=False), self.gamma_)
        return rows.costs(self._prototypes).argmin(axis=0)

    def _best_run(self, X: Any) -> tuple[pd.DataFrame, MixedRows, FloatArray, PrototypeStep]:
        frame = self._read(X, reset=True)
        if (is_empty := frame.isna().all()).any():
            raise ValueError(f"Column {is_empty.idxmax()!r} has only gaps (NaN). Drop it.")
        self._codes = TableCodes(frame, categorical=frame.select_dtypes("category").columns)
        rows, rng = self._encode(frame, self.gamma), check_rng(self.random_state)
        K = check_n_clusters(self.n_clusters, len(frame))
        n_init, max_iter = check_int("n_init", self.n_init), check_int("max_iter", self.max_iter)
        starts = (seed_prototypes(rows, K, rng) for _ in range(n_init))
        runs = ((s, run_steps(k_prototypes(rows, s, max_iter), False, "")) for s in starts)
        return frame, rows, *first_best(runs, cost=lambda run: run[1].cost)

    def _read(self, X: Any, reset: bool) -> pd.DataFrame:
        if not hasattr(X, "columns"):
            # An array of objects keeps the numbers of a list that also holds text.
            cells = np.array(X, dtype=object) if isinstance(X, list) else X
            X = check_array(cells, dtype=None, ensure_all_finite=False)
        validate_data(self, X, reset=reset, skip_check_array=True)
        return as_frame(X)

    def _encode(self, frame: pd.DataFrame, gamma: float | None) -> MixedRows:
        columns = self._codes.encode(frame).T
        is_category = [j in self._codes.categories for j in range(len(columns))]
        if (np.abs(columns) >= MAX_VALUE).any():
            raise ValueError("X contains a value beyond 1e150. Drop such rows or fill them in.")
        if gamma is None:
            variances = np.nanvar(columns[~np.array(is_category)], axis=1)
            gamma = variances.mean() / 2 if variances.any() else 1.0
        return MixedRows(columns, is_category, check_real("gamma", gamma))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags
