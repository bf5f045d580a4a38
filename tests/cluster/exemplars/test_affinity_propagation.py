from itertools import islice

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn import cluster as reference
from sklearn.datasets import make_blobs
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score

from clustering_lib import AffinityPropagation
from clustering_lib.cluster.exemplars.messages import pass_messages


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("damping", [0.5, 0.9])
def test_messages_equal_the_rules_written_out(seed, damping):
    n = 9
    S = np.random.default_rng(seed).normal(size=(n, n)) - np.eye(n)
    R, A = np.zeros((n, n)), np.zeros((n, n))
    for evidence, _ in islice(pass_messages(S, S.diagonal(), damping), 25):
        for i, k in np.ndindex(n, n):
            R[i, k] += (1 - damping) * (S[i, k] - np.delete(A[i] + S[i], k).max() - R[i, k])
        for i, k in np.ndindex(n, n):
            votes = sum(max(0, R[j, k]) for j in range(n) if j not in (i, k))
            A[i, k] += (1 - damping) * ((votes if i == k else min(0, R[k, k] + votes)) - A[i, k])
        assert_allclose(evidence, (A + R).diagonal(), atol=1e-10)


@pytest.mark.parametrize(
    ("n", "d", "settings"),
    [
        (150, 2, {}),
        (150, 10, {"damping": 0.7}),
        (450, 2, {"damping": 0.9, "preference": -200}),
        (100, 2, {"preference": np.linspace(-90, -20, 100), "convergence_iter": 30}),
    ],
)
def test_equals_scikit_learn(n, d, settings):
    X, _ = make_blobs(n, n_features=d, centers=4, random_state=1)
    ours = AffinityPropagation(**settings).fit(X)
    theirs = reference.AffinityPropagation(random_state=0, **settings).fit(X)
    assert_array_equal(ours.cluster_centers_indices_, theirs.cluster_centers_indices_)
    assert_array_equal(ours.labels_, theirs.labels_)
    assert_array_equal(ours.predict(X + 0.5), theirs.predict(X + 0.5))
    assert ours.n_iter_ == theirs.n_iter_ == len(list(ours.steps(X)))


def test_precomputed_may_be_asymmetric_and_is_unchanged():
    X, _ = make_blobs(80, random_state=1)
    S = -cdist(X, X, "cityblock") * np.linspace(1, 2, 80)[:, None]
    S.setflags(write=False)
    ours = AffinityPropagation(affinity="precomputed").fit(S)
    theirs = reference.AffinityPropagation(affinity="precomputed", random_state=0).fit(S.copy())
    assert_array_equal(ours.labels_, theirs.labels_)
    with pytest.raises(ValueError, match="coordinates"):
        ours.predict(S)


@pytest.mark.parametrize("counts", [[7, 5, 4], [50, 2, 1], [9, 0, 0], [1, 0, 0]])
def test_identical_rows_share_one_exemplar(counts):
    prices = np.repeat([15000, 25000, 40000], counts)
    model = AffinityPropagation(preference=-5e7).fit(prices[:, None])
    assert model.converged_
    assert adjusted_rand_score(prices, model.labels_) == 1


def test_repeated_rows_pull_the_exemplar():
    X = np.array([[0.0], [1], [2], *[[3]] * 20])
    model = AffinityPropagation(preference=-100, damping=0.7).fit(X)
    assert model.cluster_centers_.tolist() == [[3]]


def test_tied_pairs_elect_the_same_exemplars_in_any_row_order():
    X = np.array([[0.0], [1], [10], [11], [30], [31]])
    rng = np.random.default_rng(0)
    fits = [AffinityPropagation(preference=-20).fit(rng.permutation(X)) for _ in range(5)]
    elected = {tuple(np.sort(fit.cluster_centers_[:, 0])) for fit in fits}
    assert len(elected) == 1
    assert [value // 10 for value in elected.pop()] == [0, 1, 3]


def test_says_when_it_does_not_converge():
    X, _ = make_blobs(60, random_state=0)
    with pytest.warns(ConvergenceWarning, match="damping"):
        model = AffinityPropagation(max_iter=1).fit(X)
    assert not model.converged_ and set(model.labels_) == {-1}
    with pytest.warns(ConvergenceWarning, match="no exemplars"):
        assert set(model.predict(X)) == {-1}


@pytest.mark.parametrize(
    "bad",
    [
        {"damping": 1},
        {"damping": 0.4},
        {"preference": [1, 2]},
        {"preference": np.nan},
        {"preference": "median"},
        {"affinity": "rbf"},
    ],
)
def test_bad_parameter_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        AffinityPropagation(**bad).fit(make_blobs(20, random_state=0)[0])


def test_large_input_is_refused():
    with pytest.raises(ValueError, match="KMeans"):
        AffinityPropagation().fit(np.zeros((12_001, 1)))


@pytest.mark.parametrize("seed", range(4))
def test_marks_rounded_to_halves_in_any_row_order(seed):
    rng = np.random.default_rng(seed)
    X, order = np.round(2 * rng.normal(6, 1.5, (150, 2))) / 2, rng.permutation(150)
    model = AffinityPropagation(damping=0.8)
    labels = model.fit_predict(X)
    assert_array_equal(model.predict(X), labels)
    assert adjusted_rand_score(labels[order], model.fit_predict(X[order])) == 1


def test_numpy_settings_are_left_alone():
    before = np.setbufsize(4096)
    AffinityPropagation().fit(make_blobs(30, random_state=0)[0])
    assert np.setbufsize(before) == 4096


@pytest.mark.parametrize("damping", [0.9, 0.95])
def test_a_lone_outlier_elected_first_is_not_mistaken_for_convergence(damping):
    X, groups = make_blobs(90, centers=[[0, 0], [12, 0], [0, 12]], random_state=0)
    model = AffinityPropagation(damping=damping)
    spoilt = np.vstack([X, [1e3, 1e3]])
    assert all(step.exemplars.tolist() == [90] for step in islice(model.steps(spoilt), 20))
    assert adjusted_rand_score(model.fit_predict(spoilt), np.r_[groups, 3]) == 1
    assert model.converged_
