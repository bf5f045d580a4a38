import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

from clustering_lib.primitives.nearest import (
    HamerlyBounds,
    Points,
    draw_rows,
    first_least,
    nearest_center,
)


def bounds_for(X, centers):
    return HamerlyBounds(Points(X, np.ones(X.shape[0]), len(centers)))


@pytest.fixture(params=["once", "with bounds"])
def nearest(request):
    return nearest_center if request.param == "once" else lambda X, C: bounds_for(X, C)(C)


def squared_distances(X, centers):
    return ((X[:, None] - centers) ** 2).sum(axis=2)


@pytest.mark.parametrize("d", [1, 2, 9, 40])
@pytest.mark.parametrize("scale", [1e-30, 1e-21, 1, 1e17, 1e19, 1e100])
def test_equals_brute_force_at_any_scale(nearest, d, scale):
    rng = np.random.default_rng(d)
    X, centers = scale * rng.normal(size=(3000, d)), scale * rng.normal(size=(33, d))
    assert (nearest(X, centers) == squared_distances(X, centers).argmin(axis=1)).all()


@pytest.mark.parametrize("shift", [0, 1_760_000_000])
def test_the_lowest_index_wins_every_tie(nearest, shift):
    rng = np.random.default_rng(0)
    X, centers = rng.integers(9, size=(60_000, 2)) + 0.0, rng.integers(9, size=(20, 2)) + 0.0
    table = squared_distances(X, centers)
    assert ((table == table.min(axis=1, keepdims=True)).sum(axis=1) > 1).mean() > 0.2
    assert (nearest(X + shift, centers + shift) == table.argmin(axis=1)).all()


def test_differences_too_fine_for_float32_still_decide(nearest):
    centers = np.array([[0.0, 0.0], [2.0, 0.0], [1e6, 0.0], [1e6 + 2, 0.0]])
    offsets = np.random.default_rng(0).uniform(-1e-8, 1e-8, 20_000)
    for base, left in [(1.0, 0), (1e6 + 1, 2)]:
        X = np.column_stack([base + offsets, np.zeros(len(offsets))])
        assert (nearest(X, centers) == left + (X[:, 0] > base)).all()


def test_a_huge_point_or_centre_does_not_disturb_the_rest(nearest):
    rng = np.random.default_rng(0)
    X, centers = rng.normal(size=(9000, 3)), rng.normal(size=(12, 3))
    for huge in (1e9, 1e25):
        far_X, far_centers = np.vstack([X, [huge] * 3]), np.vstack([centers, [huge] * 3])
        for A, B in [(far_X, centers), (X, far_centers), (far_X, far_centers)]:
            table = squared_distances(A, B)
            assert (table[np.arange(len(A)), nearest(A, B)] == table.min(axis=1)).all()


@pytest.mark.parametrize(("d", "k", "spread"), [(1, 2, 1), (2, 300, 1), (16, 8, 1e3), (200, 5, 9)])
def test_a_margin_is_a_close_lower_bound(d, k, spread):
    rng = np.random.default_rng(0)
    centers = spread * rng.normal(size=(k, d))
    X = centers[rng.integers(k, size=2000)] + rng.normal(size=(2000, d))
    bounds = bounds_for(X, centers)
    bounds(centers)
    first, second = np.sort(np.sqrt(squared_distances(X, centers)), axis=1)[:, :2].T
    assert (bounds.expiry <= second - first).all()
    assert np.median(bounds.expiry / (second - first)) > 0.95


@pytest.mark.parametrize("d", [1, 2, 9, 40])
@pytest.mark.parametrize(("scale", "shift"), [(1e-12, 0), (1, 0), (1, 90), (1e11, 0)])
def test_a_large_input_is_exact_however_near_a_point_is_to_a_border(d, scale, shift):
    rng = np.random.default_rng(d)
    centers = scale * (rng.normal(size=(12, d)) + shift)
    a, b = centers[rng.integers(12, size=(2, 50_000))]
    nudges = rng.choice([-1, 1], (50_000, 1)) * 10 ** rng.uniform(-10, -3, (50_000, 1))
    X = a + (0.5 + nudges) * (b - a)
    assert (nearest_center(X, centers) == cdist(X, centers, "sqeuclidean").argmin(axis=1)).all()


@pytest.mark.parametrize("huge", [1e9, 1e30, 1e100])
def test_a_huge_point_does_not_disturb_the_rest_of_a_large_input(huge):
    rng = np.random.default_rng(0)
    X, centers = rng.normal(size=(60_000, 3)), rng.normal(size=(12, 3))
    expected = squared_distances(X, centers).argmin(axis=1)
    assert (nearest_center(np.vstack([X, [huge] * 3]), centers)[:-1] == expected).all()


@pytest.mark.parametrize("form", [np.asarray, csr_array])
def test_bounds_follow_centres_that_creep_and_jump(form):
    rng = np.random.default_rng(0)
    X, centers = rng.normal(size=(3000, 3)), rng.normal(size=(7, 3))
    bounds = bounds_for(form(X), centers)
    for step in [0, 1e-3, 0.1, 1e-9, 1e20, 0.1, 2, 0.01]:
        moved = centers + step * rng.normal(size=centers.shape) * (rng.random((7, 1)) < 0.5)
        assert (bounds(moved) == squared_distances(X, moved).argmin(axis=1)).all()


@pytest.mark.parametrize("shift", [0, 1_760_000_000])
def test_sparse_rows_get_the_labels_of_dense_ones(nearest, shift):
    rng = np.random.default_rng(0)
    X = rng.integers(4, size=(900, 30)) * (rng.random((900, 30)) < 0.1) + shift * np.eye(30)[0]
    assert (nearest(csr_array(X), X[:9]) == squared_distances(X, X[:9]).argmin(axis=1)).all()


@pytest.mark.parametrize("form", [np.asarray, csr_array])
@pytest.mark.parametrize("k", [2, 9])
def test_prepared_points_give_the_labels_and_errors_of_brute_force(form, k):
    rng = np.random.default_rng(k)
    X, centers, weights = rng.normal(size=(900, 3)), rng.normal(size=(k, 3)), rng.random(900)
    points, table = Points(form(X), weights, k), squared_distances(X, centers)
    for rows in (rng.permutation(900)[:500], np.arange(0)):
        assert np.array_equal(points.nearest_center_of(rows, centers), table.argmin(axis=1)[rows])
    labels = rng.integers(k, size=900)
    np.testing.assert_allclose(points.errors(centers, labels), weights * table[range(900), labels])


@pytest.mark.parametrize("n", [1, 512, 3000])
def test_drawn_rows_are_where_the_running_sum_passes_each_number(n):
    rng = np.random.default_rng(n)
    chances, numbers = np.append(rng.integers(3, size=n - 1), 1.0), np.append(rng.random(200), 0)
    expected = chances.cumsum().searchsorted(numbers * chances.sum(), side="right")
    assert (draw_rows(chances, numbers) == expected).all()


@pytest.mark.parametrize("k", [1, 5, 300])
def test_first_least_is_argmin(k):
    table = np.random.default_rng(k).integers(-3, 3, size=(k, 500)) / 2
    assert (first_least(table) == table.argmin(axis=0)).all()
