"""Prepare a table, run the methods that suit it, and recommend one clustering."""

import warnings
from collections.abc import Collection, Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.pipeline import Pipeline

from clustering_lib.cluster.auto import AutoCluster
from clustering_lib.cluster.density.hdbscan import HDBSCAN
from clustering_lib.cluster.exemplars.kmedoids import KMedoids
from clustering_lib.cluster.graph.spectral import SpectralClustering
from clustering_lib.cluster.hierarchical.agglomerative import AgglomerativeClustering
from clustering_lib.cluster.hierarchical.genie import Genie
from clustering_lib.cluster.kmeans.kmeans import KMeans
from clustering_lib.cluster.mixture.gaussian_mixture import GaussianMixture
from clustering_lib.compare import evidence
from clustering_lib.compare.categories import set_aside_categories
from clustering_lib.compare.columns import FillGaps, Prepare
from clustering_lib.compare.result import Comparison
from clustering_lib.compare.table import check_table
from clustering_lib.gower import gower_distances
from clustering_lib.metrics.dispersion import davies_bouldin_score
from clustering_lib.metrics.labels import NOISE
from clustering_lib.metrics.silhouette import silhouette_score
from clustering_lib.metrics.stability import stability_scores
from clustering_lib.primitives.parallel import progress
from clustering_lib.validation import (
    FloatArray,
    IntArray,
    Seed,
    check_int,
    check_n_clusters,
    check_rng,
)

MAX_GRAPH_ROWS = 20_000
SAMPLE_ROWS = 5_000  # Scores are measured on this many rows, and Gower's matrix holds no more.
CLARA_ROWS = 1_000


def compare_methods(
    table: Any,
    n_clusters: int | None = None,
    *,
    columns: Collection[Hashable] | Mapping[Hashable, str] | None = None,
    scale: bool = True,
    n_repeats: int = 5,
    random_state: Seed = 0,
    verbose: bool = False,
) -> Comparison:
    """Prepare ``table``, cluster it with each method that suits it, and recommend one result.

    Names and codes are set aside, gaps filled, skewed columns logged and far outliers pulled in.
    So that the answer is not just "men and women", a column of few values is set aside too if it
    is unrelated to the others, or if the clusters merely copy it. The result reports each
    decision. ``table`` is not changed.

    ``AutoCluster`` gives the recommended labels. Beside it, a numeric table gets K-Means and a
    Gaussian mixture and, up to 20,000 rows, Ward, Genie, spectral clustering and HDBSCAN. A table
    with categories or dates gets K-Medoids and, up to 5,000 rows, average linkage, Genie and
    HDBSCAN, on Gower's distance. Scores are measured on at most 5,000 rows. Spectral clustering
    is left out, with a warning, if repeated rows shatter its graph.

    Parameters
    ----------
    table : DataFrame or array of shape (n, d)
    n_clusters : int, optional
        By default, the number that ``AutoCluster`` finds or, if most of the columns used are
        categories, the K up to 8 at which K-Means has the best silhouette.
    columns : list or dict, optional
        A list names the only columns to use. A dict gives some columns a role, "number", "log",
        "category" or "ignore", and leaves the rest to be decided. A column named for use is
        never set aside.
    scale : bool
        Give numeric columns mean 0 and deviation 1, after any logarithm. With False they keep
        their units. Gower's distance always scales by the range.
    n_repeats : int
        Random parts on which stability is measured.
    """
    frame = check_table(table)
    check_int("n_repeats", n_repeats)
    if all(column.nunique() < 2 for _, column in frame.items()):
        raise ValueError("All rows of the table are the same, so there is nothing to cluster.")
    rng = check_rng(random_state)
    seed, rows = int(rng.integers(2**31)), np.sort(rng.permutation(len(frame))[:SAMPLE_ROWS])

    with config_context(transform_output="default"):
        prepare = Prepare(columns, scale).fit(frame)
        mixed = any(prepare.columns_[name].dtype.kind not in "fiu" for name in prepare.used_)
        most = min(len(prepare.features(frame.iloc[rows]).drop_duplicates()), len(rows) // 2)
        if n_clusters is not None and not 2 <= check_n_clusters(n_clusters, len(frame)) <= most:
            raise ValueError(f"n_clusters must be from 2 to {most} here, got {n_clusters}.")
        set_aside_categories(prepare, frame, mixed, n_clusters, seed)
        matrix = prepare.transform(frame)
        fill = FillGaps(seed).fit(matrix)
        X = fill.transform(matrix)
        categories = sum(plan.role == "category" for plan in prepare.columns_.values())
        if n_clusters is None and 2 * categories > len(prepare.used_):
            # A mixture would give each common pattern of answers a component of its own.
            n_clusters = int(_curve(X[rows], {}, min(8, most), seed)["silhouette"].idxmax())
        auto = AutoCluster(n_clusters, seed).fit(X)
    k = max(2, auto.n_clusters_)

    features = prepare.gower_table(frame, X) if mixed else None
    sample = X[rows] if features is None else gower_distances(features.iloc[rows])
    methods = _methods(k, len(frame), mixed, seed) | {"Auto": AutoCluster(k, seed)}
    scores, labellings = {}, {}
    for name, model in progress(methods.items(), verbose, "compare_methods"):
        try:
            if name == "Auto":
                labels = auto.labels_
            elif mixed and len(frame) > SAMPLE_ROWS:
                clara = KMedoids(k, metric="gower", sample_size=CLARA_ROWS, random_state=seed)
                labels = clara.fit_predict(features)
            else:
                labels = model.fit_predict(sample if mixed else X)
            labels = _largest_first(labels)
            refitted_on = X[rows] if name == "Auto" else sample
            if isinstance(model, HDBSCAN):  # The same share of the sample as of the table.
                model.min_cluster_size = max(5, model.min_cluster_size * len(rows) // len(frame))
            scores[name] = _counts(labels) | _scores(sample, labels[rows], mixed)
            scores[name]["stability"] = _stability(
                model, refitted_on, labels[rows], n_repeats, seed
            )
            labellings[name] = labels
        except ValueError as refusal:
            if not isinstance(model, SpectralClustering):
                raise
            scores.pop(name, None)
            warnings.warn(f"Spectral clustering is left out. {refusal}", stacklevel=2)

    leak, null_leak = evidence.leak_against_null(X, k, seed)
    return Comparison(
        scores=pd.DataFrame.from_dict(scores, orient="index"),
        labels=pd.DataFrame(labellings, index=frame.index),
        n_clusters=k,
        table=frame,
        data=sample if mixed else X,
        mixed=mixed,
        rows=rows if mixed else np.arange(len(X)),
        pipeline=Pipeline([("prepare", prepare), ("fill", fill), ("cluster", auto)]),
        curve=_curve(X[rows], auto.icl_, min(max(8, k + 2), most), seed),
        leak=leak,
        null_leak=null_leak,
    )


def _counts(labels: IntArray) -> dict[str, Any]:
    sizes = np.bincount(labels[labels != NOISE])
    noise = np.mean(labels == NOISE)
    return {"n_clusters": len(sizes), "smallest": min(sizes, default=0), "noise": noise}


def _scores(data: FloatArray, labels: IntArray, mixed: bool) -> dict[str, Any]:
    if len(set(labels) - {NOISE}) < 2:
        return {"silhouette": np.nan, "davies_bouldin": np.nan}
    return {
        "silhouette": silhouette_score(
            data, labels, metric="precomputed" if mixed else "euclidean"
        ),
        "davies_bouldin": np.nan if mixed else davies_bouldin_score(data, labels),
    }


def _stability(model: Any, data: FloatArray, labels: IntArray, n_repeats: int, seed: int) -> float:
    if labels.max() < 1:
        return np.nan
    with warnings.catch_warnings():  # The fit on all rows has already warned, once.
        warnings.simplefilter("ignore", UserWarning)
        repeats = stability_scores(
            model, data, n_repeats=n_repeats, random_state=seed, labels=labels
        )
    return float(repeats.mean())


def _curve(X: FloatArray, icl: dict[int, float], most: int, seed: int) -> pd.DataFrame:
    """For each K: K-Means's silhouette on the data and on a null table, and the mixture's ICL."""
    rng = np.random.default_rng(seed)
    X = X[rng.permutation(len(X))[: evidence.TESTED_ROWS]]
    ks = pd.Index(range(2, max(2, most) + 1), name="n_clusters")
    curve = pd.DataFrame(index=ks)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # Too few distinct rows for some K.
        for name, points in [("silhouette", X), ("null", evidence.null_tables(X, rng, 1)[0])]:
            partitions = (KMeans(k, random_state=seed).fit_predict(points) for k in ks)
            curve[name] = [_scores(points, labels, False)["silhouette"] for labels in partitions]
    return curve.assign(icl=pd.Series(icl, dtype=float) - min(icl.values(), default=0))


def _methods(k: int, n: int, mixed: bool, seed: int) -> dict[str, Any]:
    metric = "precomputed" if mixed else "euclidean"
    smallest = max(5, round(0.03 * n))
    by_tree = {
        "Genie": Genie(k, metric=metric),
        "HDBSCAN": HDBSCAN(smallest, min_samples=min(smallest, 15), metric=metric),
    }
    if mixed and n > SAMPLE_ROWS:
        return {"K-Medoids": KMedoids(k, metric=metric, sample_size=CLARA_ROWS, random_state=seed)}
    if mixed:
        return {
            "K-Medoids": KMedoids(k, metric=metric, random_state=seed),
            "Average": AgglomerativeClustering(k, metric=metric, linkage="average"),
        } | by_tree
    by_centre = {
        "K-Means": KMeans(k, random_state=seed),
        "GMM": GaussianMixture(k, n_init=3, random_state=seed),
    }
    if n > MAX_GRAPH_ROWS:
        return by_centre
    spectral = SpectralClustering(
        k, affinity="nearest_neighbors", n_neighbors=min(15, n // 3), random_state=seed
    )
    return by_centre | {"Ward": AgglomerativeClustering(k), "Spectral": spectral} | by_tree


def _largest_first(labels: IntArray) -> IntArray:
    names, first_rows, sizes = np.unique(
        labels[labels != NOISE], return_index=True, return_counts=True
    )
    renamed = np.full(labels.max() + 2, NOISE)  # The last entry is what the index -1 finds.
    renamed[names[np.lexsort((first_rows, -sizes))]] = np.arange(len(names))
    return renamed[labels]
