from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import cluster
from sklearn.datasets import load_digits, make_blobs
from sklearn.exceptions import ConvergenceWarning

import clustering_lib as cl
from clustering_lib.primitives.nearest import HamerlyBounds

T = 1_760_000_000


def column(*values):
    return np.array(values, dtype=float)[:, None]


def blobs(n, d, k, spread=3.0, seed=0):
    return make_blobs(n, d, centers=k, cluster_std=spread, random_state=seed)[0]


def test_half_steps_by_hand():
    steps = list(cl.KMeans(2, init=column(1, 2)).steps(column(1, 2, 9, 10, 11)))
    assert [step.inertia for step in steps] == [194, 50, 15, 2.5, 2.5]
    assert [step.phase for step in steps] == ["assign", "update", "assign", "update", "assign"]
    assert [step.iteration for step in steps] == [1, 1, 2, 2, 3]
    assert steps[0].labels.tolist() == [0, 1, 1, 1, 1]
    assert steps[-1].centers.tolist() == [[1.5], [10]]


def test_a_bad_start_sticks_and_the_defaults_do_not():
    X = column(1, 2, 9, 10, 20)
    assert cl.KMeans(2, init=column(1, 2)).fit(X).inertia_ == 74.5
    assert {cl.KMeans(2, random_state=seed).fit(X).inertia_ for seed in range(5)} == {65}


@pytest.mark.parametrize(
    ("n", "d", "k"), [(200, 2, 4), (200, 30, 1), (20_000, 2, 9), (5000, 16, 20), (1500, 128, 9)]
)
@pytest.mark.parametrize("tol", [0, 1e-4])
@pytest.mark.parametrize("init", ["k-means++", "random"])
def test_equals_scikit_learn(n, d, k, tol, init):
    X = blobs(n, d, k, spread=1 + d**0.5)
    options = {"n_clusters": k, "init": init, "n_init": 2, "tol": tol, "random_state": 1}
    ours, theirs = cl.KMeans(**options).fit(X), cluster.KMeans(**options).fit(X)
    assert (ours.labels_ == theirs.labels_).all()
    assert_allclose(ours.cluster_centers_, theirs.cluster_centers_, atol=1e-9)
    assert ours.inertia_ == pytest.approx(theirs.inertia_, rel=1e-10)
    assert ours.n_iter_ == theirs.n_iter_ or k == 1
    new = X[::-1] + 1
    assert (ours.predict(new) == theirs.predict(new)).all()
    assert_allclose(ours.transform(new), theirs.transform(new))
    assert ours.score(new, None, X[:, 0] ** 2) == pytest.approx(
        theirs.score(new, None, X[:, 0] ** 2)
    )


def test_is_as_good_as_scikit_learn_on_the_digits():
    X = load_digits().data
    ours, theirs = (m.KMeans(10, n_init=3, random_state=0).fit(X) for m in (cl, cluster))
    assert ours.inertia_ <= theirs.inertia_ * (1 + 1e-4)


def awkward(kind, n, rng):
    X = rng.normal(size=(n, 3))
    if kind == "whole numbers":
        X = np.round(2 * X)
    if kind == "far groups":
        X[::2] += 1e7
    if kind == "outlier":
        X[-1] = 1e15
    return X * {"tiny": 1e-22, "huge": 1e25}.get(kind, 1)


@pytest.mark.parametrize(
    "kind", ["plain", "whole numbers", "far groups", "outlier", "tiny", "huge"]
)
@pytest.mark.parametrize("n", [400, 4000, 15_000])
def test_every_half_step_obeys_its_definition(kind, n):
    rng = np.random.default_rng(0)
    X, weights = awkward(kind, n, rng), rng.choice([0, 0.1, 1, 7], n)
    weights[-1] = 1
    start = np.vstack([X[:10], X[:1]])  # The repeated centre starts empty.
    steps = list(cl.KMeans(11, init=start, tol=0, max_iter=15).steps(X, weights))
    assert len(steps) > 8
    for step in steps[::2]:
        assert (step.labels == ((X[:, None] - step.centers) ** 2).sum(axis=2).argmin(axis=1)).all()
    slack = 1e-6 if kind == "far groups" else 1e-11 * np.abs(X[0]).max()
    for step in steps[1::2]:
        for k in np.unique(step.labels[weights > 0]):
            mean = np.average(X[step.labels == k], axis=0, weights=weights[step.labels == k])
            assert_allclose(step.centers[k], mean, rtol=1e-12, atol=slack)
    assert all(b.inertia <= a.inertia * (1 + 1e-12) for a, b in pairwise(steps))


def test_bounds_spare_most_of_the_distances(monkeypatch):
    measured, measure = [], HamerlyBounds.measure

    def counting(self, centers, rows):
        measured.append(len(self.labels[rows]))
        return measure(self, centers, rows)

    monkeypatch.setattr(HamerlyBounds, "measure", counting)
    X = blobs(30_000, 2, 8)
    model = cl.KMeans(8, init=X[:8], tol=0).fit(X)
    assert len(X) < sum(measured) < 0.25 * len(X) * model.n_iter_


@pytest.mark.parametrize("n_init", [1, 3])
def test_threads_and_a_shift_change_nothing_on_a_large_input(n_init, monkeypatch):
    X = np.round(blobs(40_000, 9, 20) * 1024) / 1024
    fits = []
    for threads, shift in [("1", 0), ("3", 0), ("3", 1e9)]:
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        fits.append(cl.KMeans(20, n_init=n_init, random_state=0).fit(X + shift))
    one, three, shifted = fits
    assert (one.cluster_centers_ == three.cluster_centers_).all() and one.inertia_ == three.inertia_
    assert (one.labels_ == three.labels_).all() and (one.labels_ == shifted.labels_).all()
    assert_allclose(shifted.cluster_centers_ - 1e9, one.cluster_centers_, atol=1e-6)


def test_unix_times_keep_their_triples():
    model = cl.KMeans(3, random_state=0).fit(T + column(0, 1, 2, 9, 10, 11, 18, 19, 20))
    assert sorted(model.cluster_centers_.ravel() - T) == [1, 10, 19]
    assert model.inertia_ == 6


def test_a_far_outlier_does_not_end_the_run_early():
    X = blobs(600, 2, 4)
    alone = cl.KMeans(4, init=X[:4], tol=0).fit(X)
    far = [[1e7, 1e7]]
    model = cl.KMeans(5, init=np.vstack([X[:4], far])).fit(np.vstack([X, far]))
    assert alone.n_iter_ > 4
    assert model.inertia_ == pytest.approx(alone.inertia_, rel=1e-3)


@pytest.mark.parametrize("n", [60, 30_000])
def test_a_weight_counts_as_repeated_rows(n):
    X, counts = blobs(n, 3, 6), np.random.default_rng(0).integers(4, size=n)
    start = X[counts > 0][:6]
    weighted = cl.KMeans(6, init=start).fit(X, sample_weight=counts)
    repeated = cl.KMeans(6, init=start).fit(X.repeat(counts, axis=0))
    assert_allclose(weighted.cluster_centers_, repeated.cluster_centers_)
    assert weighted.inertia_ == pytest.approx(repeated.inertia_)


def test_a_tie_goes_to_the_lowest_numbered_centre():
    for start in (column(0, 2), column(2, 0)):
        assert next(cl.KMeans(2, init=start).steps(column(0, 1, 2))).labels[1] == 0


def test_empty_centres_move_to_the_farthest_points_in_turn():
    steps = list(cl.KMeans(3, init=column(4, 100, 200)).steps(column(0, 1, 2, 9, 13)))
    assert steps[1].centers.tolist() == [[5], [13], [0]]
    assert steps[1].labels.tolist() == [0] * 5
    assert steps[-1].labels.tolist() == [2, 2, 2, 0, 1]


@pytest.mark.parametrize("max_iter", [1, 2, 300])
def test_k_distinct_points_give_k_clusters_from_any_start(max_iter):
    rng = np.random.default_rng(0)
    for _ in range(60):
        X = rng.integers(4, size=(25, 2)) / 10
        k = rng.integers(2, len(np.unique(X, axis=0)) + 1)
        model = cl.KMeans(k, init=rng.normal(size=(k, 2)), max_iter=max_iter).fit(X)
        assert len(set(model.labels_)) == k
        assert (model.predict(X) == model.labels_).all()


@pytest.mark.parametrize("values", [(15000, 25000, 40000), (0.1, 0.7, 1e9 / 3)])
@pytest.mark.parametrize("copies", [1, 200, 3000])
@pytest.mark.parametrize("init", ["k-means++", "random"])
def test_fewer_distinct_rows_than_clusters(values, copies, init):
    X = column(*values).repeat(np.array([7, 5, 4]) * copies, axis=0)
    with pytest.warns(ConvergenceWarning, match="Found 3 clusters, not n_clusters=5"):
        model = cl.KMeans(5, init=init, tol=0, random_state=0).fit(X)
    assert (model.inertia_, len(set(model.labels_))) == (0, 3)
    assert model.n_iter_ < 6 and np.isfinite(model.cluster_centers_).all()


def test_steps_replay_the_run_that_fit_keeps():
    X = blobs(300, 2, 7)
    model = cl.KMeans(7, n_init=20, random_state=3)
    *_, last = model.steps(X)
    assert not hasattr(model, "n_features_in_")
    model.fit(X)
    assert (last.labels == model.labels_).all() and (last.centers == model.cluster_centers_).all()
    assert (last.inertia, last.iteration) == (model.inertia_, model.n_iter_)


@pytest.mark.parametrize(
    ("init", "message"),
    [([[0, 0]], r"shape \(1, 2\)"), ([0, 1], r"shape \(2,\)"), ([[0, 0], [np.nan, 0]], "NaN")],
)
def test_a_bad_start_is_refused(init, message):
    with pytest.raises(ValueError, match=f"init.*{message}"):
        cl.KMeans(2, init=init).fit(blobs(9, 2, 2))


@pytest.mark.parametrize("name", ["KMeans", "MiniBatchKMeans", "BisectingKMeans"])
def test_progress_shows_only_when_asked_for(name, capsys):
    for verbose in (False, True):
        getattr(cl, name)(2, verbose=verbose).fit(blobs(30, 2, 2))
        assert ("K-Means" in capsys.readouterr().err) == verbose
