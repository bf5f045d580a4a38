import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

from clustering_lib.primitives.expansion import Expansion, dense_rows


@pytest.mark.parametrize("form", ["float64", "float32", "sparse"])
@pytest.mark.parametrize("d", [1, 3, 200])
@pytest.mark.parametrize(
    ("scale", "shift"), [(1e-30, 0), (1e-9, 0), (1, 1e9), (1e17, 0), (1e99, 0)]
)
@pytest.mark.parametrize("far", [1, 1e4, 1e25])
def test_the_true_square_lies_between_the_bounds(form, d, scale, shift, far):
    rng = np.random.default_rng(d)
    X = scale * rng.normal(size=(200, d)) + shift
    Y = np.vstack([X[:20], X[:20] * (1 + 1e-7), X[:20] * far])
    points = Expansion(csr_array(X) if form == "sparse" else X, single=form == "float32")
    truth = cdist(Y, X, "sqeuclidean")
    lower = points.squares(Y, lower=True)
    assert (lower <= truth).all()
    assert (truth <= points.upper(lower, points.norms)).all()
    if form != "sparse" or not shift:  # Sparse rows are not moved to an origin amid them.
        assert np.median(np.abs(lower[:20] - truth[:20]) / truth[:20].mean()) < 1e-3


@pytest.mark.parametrize("d", [2, 40])
@pytest.mark.parametrize("form", [np.asarray, csr_array])
@pytest.mark.parametrize("shift", [0, 1e9])
def test_a_table_has_ten_digits_and_exact_zeros(d, form, shift):
    X = np.random.default_rng(0).normal(size=(3000, d)) + shift
    X[::2] += 1e4
    table = Expansion(form(X), copy=False).table(X[:7], caps=np.full(3000, 1e8))
    np.testing.assert_allclose(table, cdist(X[:7], X, "sqeuclidean").clip(max=1e8), rtol=1e-8)


@pytest.mark.parametrize("d", [2, 20])
def test_chosen_rows_give_their_columns_of_the_table(d):
    X, rows = np.random.default_rng(0).normal(size=(50, d)), np.array([7, 3, 3, 40])
    points = Expansion(X)
    table = points.squares(X[10:15], rows)
    np.testing.assert_allclose(table, cdist(X[10:15], X[rows], "sqeuclidean"))


def test_dense_rows_of_a_sparse_matrix():
    X, rows = np.random.default_rng(0).integers(3, size=(30, 4)), np.array([7, 3, 3, 29])
    X[3] = 0
    assert (dense_rows(csr_array(X), rows) == X[rows]).all()
