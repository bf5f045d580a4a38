import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

import clustering_lib as cl
from clustering_lib.cluster.sums import absorb, assign_and_sum, move_centers


@pytest.mark.parametrize("form", [np.asarray, csr_array])
@pytest.mark.parametrize("n", [40, 30_000])
def test_absorbing_a_batch_equals_a_loop(form, n):
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(n, 5)), rng.random(n)
    centers = np.vstack([X[:4], np.full((2, 5), 99.0)])  # The last two are nearest to no row.
    before = np.array([0.0, 3, 50, 0, 0, 7])
    table = cdist(X, centers, "sqeuclidean")
    means, counts, inertia = absorb(form(X), weights, centers, before)
    for k in range(4):
        shares = np.append(before[k], weights * (table.argmin(axis=1) == k))
        assert_allclose(means[k], np.average(np.vstack([centers[k], X]), 0, shares))
        assert counts[k] == pytest.approx(shares.sum())
    assert (means[4:] == 99).all() and (counts[4:] == before[4:]).all()
    assert inertia == pytest.approx(weights @ table.min(axis=1))


def test_totals_by_hand():
    centers = np.array([[0.0], [6.0], [99.0]])
    totals = assign_and_sum(np.array([[0.0], [2.0], [5.0]]), centers, np.array([1.0, 3.0, 2.0]))
    assert totals.tolist() == [[6, 4, 12], [-2, 2, 2], [0, 0, 0]]
    assert move_centers(centers, totals).tolist() == [[1.5], [5], [99]]


@pytest.mark.parametrize("shift", [0, 1e9])
def test_the_totals_of_blocks_add_up_to_one_lloyd_iteration(shift):
    X = np.random.default_rng(0).normal(size=(900, 4)) + shift
    totals = sum(assign_and_sum(block, X[:5]) for block in np.array_split(X, 7))
    assigned, updated, _ = cl.KMeans(5, init=X[:5], max_iter=1).steps(X)
    assert_allclose(move_centers(X[:5], totals) - shift, updated.centers - shift, atol=2e-7)
    assert totals[:, -1].sum() == pytest.approx(assigned.inertia)
