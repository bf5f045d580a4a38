"""Keep a column such as sex from becoming the answer.

A column of few values parts the rows perfectly by itself, so methods tend to cut along it. It is
worth clustering on only if the other columns tell the same story.
"""

import warnings
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from clustering_lib.cluster.auto import AutoCluster
from clustering_lib.cluster.exemplars.kmedoids import KMedoids
from clustering_lib.cluster.hierarchical.genie import Genie
from clustering_lib.cluster.kmeans.kmeans import KMeans
from clustering_lib.compare.columns import FEW_VALUES, FillGaps, Prepare
from clustering_lib.compare.evidence import predictability
from clustering_lib.gower import gower_distances
from clustering_lib.metrics.external import adjusted_rand_score
from clustering_lib.validation import IntArray

TRIAL_ROWS = 1_000
MIN_CORRELATION = 0.2
COPIED = 0.9  # The predictability of a value from the clusters, above which they copy it.
BACKED = 0.5
SAME_CLUSTERS = 0.8  # The ARI above which two clusterings count as the same.


def set_aside_categories(
    prepare: Prepare, frame: pd.DataFrame, mixed: bool, n_clusters: int | None, seed: int
) -> None:
    """Make ``prepare`` ignore the columns of few values that the others do not back."""
    frame = frame.iloc[np.sort(np.random.default_rng(seed).permutation(len(frame))[:TRIAL_ROWS])]
    features = prepare.features(frame)
    named = [] if prepare.columns is None else list(prepare.columns)
    suspects = [name for name in features if name not in named and _has_few_values(features[name])]
    if not suspects:
        return
    if len(unrelated := _unrelated(features, suspects)) < features.shape[1]:
        for name in unrelated:
            plan = prepare.columns_[name]
            plan.role, plan.reason = "ignore", "ít giá trị và hầu như không liên quan tới cột khác"
            suspects.remove(name)

    # In a survey the related answers are the data. Dropping one would weaken the case for the next.
    if not suspects or len(suspects) > max(2, len(prepare.used_) / 2):
        return
    found = _trial(prepare, frame, mixed, n_clusters, seed)
    while len(prepare.used_) > 1:
        copied = (
            (name, method)
            for method, labels in enumerate(found)
            for name in suspects
            if _best_predicted(features[name], labels) >= COPIED
        )
        if (first := next(copied, None)) is None:
            return
        name, method = first
        suspects.remove(name)
        plan = prepare.columns_[name]
        role, plan.role = plan.role, "ignore"
        without = _trial(prepare, frame, mixed, n_clusters, seed)
        same = [
            adjusted_rand_score(a, b) > SAME_CLUSTERS for a, b in zip(found, without, strict=True)
        ]
        # The column is backed if the copying method does not need it, or if AutoCluster does not
        # need it and yet finds clusters that largely predict it.
        if same[method] or (same[0] and _best_predicted(features[name], without[0]) >= BACKED):
            plan.role = role
        else:
            plan.reason, found = "nếu dùng, các cụm chỉ chép lại cột này", without


def _has_few_values(column: pd.Series) -> bool:
    """Whether it is a category, or a scale or count with a few evenly spaced values."""
    if column.dtype == "category":
        return True
    steps = np.diff(np.unique(column.dropna()))
    return 0 < len(steps) < FEW_VALUES and steps.max() <= 3 * steps.min()


def _unrelated(features: pd.DataFrame, suspects: list[Hashable]) -> list[Hashable]:
    """The suspects whose ranks, or whose values' indicators, correlate with no other column."""
    parts = [
        pd.get_dummies(column, dtype=float) if column.dtype == "category" else column.rank()
        for _, column in features.items()
    ]
    table = pd.concat(parts, axis=1, keys=range(len(parts)))
    owner, strengths = table.columns.get_level_values(0), table.corr().abs().to_numpy()
    return [
        name
        for j, name in enumerate(features.columns)
        if name in suspects and not (strengths[owner == j][:, owner != j] >= MIN_CORRELATION).any()
    ]


def _trial(
    prepare: Prepare, frame: pd.DataFrame, mixed: bool, n_clusters: int | None, seed: int
) -> list[IntArray]:
    """The clusters of three unlike methods on the columns now in use."""
    X = FillGaps(seed).fit_transform(prepare.transform(frame))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The real run will say what matters.
        auto = AutoCluster(n_clusters and min(n_clusters, len(X)), seed).fit(X)
        k, metric = auto.n_clusters_, "precomputed" if mixed else "euclidean"
        data = gower_distances(prepare.gower_table(frame, X)) if mixed else X
        centres: Any = KMedoids(k, metric=metric) if mixed else KMeans(k)
        others = [centres.set_params(random_state=seed), Genie(k, metric=metric)]
        return [auto.labels_, *(model.fit_predict(data) for model in others)]


def _best_predicted(column: pd.Series, labels: IntArray) -> float:
    """How well the clusters tell which rows hold a value, for the value that they tell best."""
    seen = column.notna().to_numpy()
    column, labels = column[seen], labels[seen]
    return max((predictability(column == value, labels) for value in column.unique()), default=0)
