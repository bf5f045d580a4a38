"""K-Means and its variants."""

import math
from functools import partial
from typing import Any

import numpy as np
from sklearn import cluster

import clustering_lib as cl
from benchmarks.data import TEXT, count, large, middle, small
from benchmarks.harness import SKLEARN, Benchmark, Race, benchmark, same_partition
from clustering_lib.validation import FloatArray, IntArray

SMALL = small(2, "overlapping"), small(64, "digits")
PREDICT = SMALL[0], middle(50_000, 16, "overlapping", 32), large(500_000, 2, "photo", 32)
FEW = *SMALL, middle(20_000, 2, "separated"), middle(20_000, 128, "photo", 16)


def no_worse(ours: float, theirs: float, slack: float = 1e-4) -> bool:
    """An inertia that is as low as the peer's."""
    return ours <= theirs * (1 + slack)


def faiss_kmeans(X: FloatArray, start: FloatArray, n_iter: int) -> float:
    """faiss on every row (by default it samples), then the labels that it does not keep."""
    import faiss

    model = faiss.Kmeans(
        *start.shape[::-1], niter=n_iter, min_points_per_centroid=1, max_points_per_centroid=len(X)
    )
    single = X.astype(np.float32)
    model.train(single, init_centroids=start.astype(np.float32))
    return float(model.assign(single)[0].sum(dtype=np.float64))


@benchmark(
    "KMeans.fit (given start)",
    *SMALL,
    middle(20_000, 2, "overlapping"),
    middle(20_000, 16, "photo", 16),
    middle(20_000, 128, "overlapping", 32),
    large(200_000, 16, "separated", 32),
    large(200_000, 16, "overlapping", 32),
    large(500_000, 2, "photo", 32),
    large(100_000, 128, "photo", 32),
)
def lloyd(X: FloatArray, groups: IntArray) -> Race:
    """The same iterations from the same rows; faiss is told how many."""
    start = X[: count(groups)]
    options: dict[str, Any] = {"init": start, "n_init": 1, "tol": 0, "max_iter": 50}
    ours, theirs = cl.KMeans(len(start), **options), cluster.KMeans(len(start), **options)
    n_iter = cl.KMeans(len(start), **options).fit(X).n_iter_
    peers = {
        SKLEARN: lambda: theirs.fit(X).inertia_,
        "faiss": lambda: faiss_kmeans(X, start, n_iter),
    }
    return Race(lambda: ours.fit(X).inertia_, peers, partial(math.isclose, rel_tol=1e-4))


@benchmark("KMeans.fit", *FEW, large(100_000, 16, "overlapping", 32))
def restarts(X: FloatArray, groups: IntArray) -> Race:
    """Ten k-means++ starts. One seed gives both libraries the same ten."""
    ours, theirs = (m.KMeans(count(groups), n_init=10, random_state=0) for m in (cl, cluster))
    return Race(lambda: ours.fit(X).inertia_, {SKLEARN: lambda: theirs.fit(X).inertia_}, no_worse)


@benchmark("KMeans.predict", *PREDICT, large(100_000, 128, "photo", 32))
def predict(X: FloatArray, groups: IntArray) -> Race:
    import faiss

    centers = X[: count(groups)]
    ours, theirs = (
        m.KMeans(len(centers), init=centers, n_init=1).fit(centers) for m in (cl, cluster)
    )
    index = faiss.IndexFlatL2(X.shape[1])
    index.add(centers.astype(np.float32))
    peers = {
        SKLEARN: lambda: theirs.predict(X),
        "faiss": lambda: index.search(X.astype(np.float32), 1)[1].ravel(),
    }
    return Race(lambda: ours.predict(X), peers, same_partition)


@benchmark("kmeans_plusplus", *FEW, large(200_000, 16, "overlapping", 32))
def plusplus(X: FloatArray, groups: IntArray) -> Race:
    def picks(library: Any) -> IntArray:
        return library.kmeans_plusplus(X, count(groups), random_state=0)[1]

    return Race(partial(picks, cl), {SKLEARN: partial(picks, cluster)})


@benchmark("MiniBatchKMeans.fit", *FEW, large(200_000, 16, "overlapping", 32))
def minibatch(X: FloatArray, groups: IntArray) -> Race:
    """The libraries draw different batches, so the inertia is averaged over five seeds."""

    def inertia(library: Any) -> float:
        models = (
            library.MiniBatchKMeans(count(groups), n_init=3, random_state=s) for s in range(5)
        )
        return float(np.mean([model.fit(X).inertia_ for model in models]))

    peers = {SKLEARN: partial(inertia, cluster)}
    return Race(partial(inertia, cl), dict(peers), partial(no_worse, slack=0.005), calls=5)


@benchmark("MiniBatchKMeans.predict", *PREDICT)
def minibatch_predict(X: FloatArray, groups: IntArray) -> Race:
    centers = X[: count(groups)]
    ours, theirs = (
        m.MiniBatchKMeans(len(centers), init=centers, n_init=1).partial_fit(centers)
        for m in (cl, cluster)
    )
    return Race(lambda: ours.predict(X), {SKLEARN: lambda: theirs.predict(X)}, same_partition)


@benchmark("BisectingKMeans.fit", *FEW, large(200_000, 16, "overlapping", 32))
def bisecting(X: FloatArray, groups: IntArray) -> Race:
    """One start and ``tol=0`` give both libraries the same tree.

    Otherwise they scale ``tol`` differently, and rank nearly equal starts differently.
    """
    ours, theirs = (
        m.BisectingKMeans(count(groups), init="k-means++", n_init=1, tol=0, random_state=0)
        for m in (cl, cluster)
    )
    return Race(lambda: ours.fit(X).inertia_, {SKLEARN: lambda: theirs.fit(X).inertia_}, no_worse)


@benchmark("BisectingKMeans.predict", *PREDICT)
def bisecting_predict(X: FloatArray, groups: IntArray) -> Race:
    ours, theirs = (
        m.BisectingKMeans(count(groups), init="k-means++", n_init=1, tol=0, random_state=0).fit(
            X[:5000]
        )
        for m in (cl, cluster)
    )
    return Race(lambda: ours.predict(X), {SKLEARN: lambda: theirs.predict(X)}, same_partition)


@benchmark("KMeans.fit sparse", *TEXT)
def sparse_lloyd(X: FloatArray, groups: IntArray) -> Race:
    """From the means of arbitrary groups: a start on single rows leaves ties for rounding."""
    K = count(groups)
    start = np.array([X[k :: 5 * K].mean(axis=0) for k in range(K)])
    ours, theirs = (m.KMeans(K, init=start, n_init=1, tol=0) for m in (cl, cluster))
    peers = {SKLEARN: lambda: theirs.fit(X).inertia_}
    return Race(lambda: ours.fit(X).inertia_, dict(peers), no_worse)


def sparse_fit(name: str, **options: Any) -> Benchmark:
    def set_up(X: FloatArray, groups: IntArray) -> Race:
        ours, theirs = (
            getattr(m, name)(count(groups), init="k-means++", random_state=0, **options)
            for m in (cl, cluster)
        )
        peers = {SKLEARN: lambda: theirs.fit(X).inertia_}
        return Race(lambda: ours.fit(X).inertia_, dict(peers), partial(no_worse, slack=0.01))

    return Benchmark(f"{name}.fit sparse, k-means++", TEXT, set_up)


sparse_restarts = sparse_fit("KMeans", n_init=2)
sparse_minibatch = sparse_fit("MiniBatchKMeans", n_init=3)
sparse_bisecting = sparse_fit("BisectingKMeans", n_init=1, tol=0)


@benchmark("KMeans.predict sparse", *TEXT)
def sparse_predict(X: FloatArray, groups: IntArray) -> Race:
    K = count(groups)
    centers = np.array([X[groups == k].mean(axis=0) for k in range(K)])
    ours, theirs = (m.KMeans(K, init=centers, n_init=1).fit(centers) for m in (cl, cluster))
    return Race(lambda: ours.predict(X), {SKLEARN: lambda: theirs.predict(X)}, same_partition)
