import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csr_array

from clustering_lib.primitives import moments

any_form = pytest.mark.parametrize("form", [np.asarray, csr_array])
any_size = pytest.mark.parametrize("n", [40, 50_000])


def labelled(n):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, 3)) * (rng.random((n, 3)) < 0.6)
    return X, rng.integers(5, size=n), rng.random(n)


@any_form
@any_size
def test_sums_and_errors_equal_a_loop(form, n):
    X, labels, weights = labelled(n)
    centers = X[:6]
    expected = [weights[labels == k] @ X[labels == k] for k in range(6)]
    assert_allclose(moments.cluster_sums(form(X), labels, 6, weights), expected)
    errors = moments.squared_errors(form(X), centers, labels)
    assert_allclose(errors, ((X - centers[labels]) ** 2).sum(axis=1))


@any_form
@any_size
def test_running_means_are_the_means_even_after_an_outlier_has_passed_through(form, n):
    X, labels, weights = labelled(n)
    X[0] = 1e18
    running = moments.RunningMeans(form(X), weights, 5)
    for rows, k in [([], 0), ([0], 1), ([0, 5, 6], 2), ([], 0), (labels == 3, 4)]:
        labels = labels.copy()
        labels[rows] = k
        means, masses = running(labels)
        assert_allclose(masses, np.bincount(labels, weights, 5))
        for k in np.unique(labels):
            assert_allclose(means[k], np.average(X[labels == k], 0, weights[labels == k]))


@pytest.mark.parametrize(("n", "d"), [(50, 2), (30_000, 3), (9000, 20)])
@pytest.mark.parametrize("gap", [1, 1e8])
def test_scatters_and_variances_equal_numpys(n, d, gap):
    rng = np.random.default_rng(0)
    far = np.arange(n) % 3 == 0
    X, share = rng.normal(size=(n, d)) + gap * far[:, None], rng.random(n)
    weights = np.array([far, ~far * share, ~far * (1 - share)])
    means, variances = moments.means_and_variances(X, weights, np.zeros(d))
    expected = np.array([w.sum() * np.cov(X.T, aweights=w, bias=True) for w in weights])
    assert_allclose(variances * weights.sum(axis=1)[:, None], expected.diagonal(0, 1, 2))
    assert_allclose(moments.scatters(X, weights, means), expected, atol=1e-7 * n)
    assert_allclose(moments.pooled_scatter(X, weights, means), expected.sum(axis=0), atol=1e-7 * n)
    assert moments.total_variance(X) == pytest.approx(X.var(axis=0).sum())
