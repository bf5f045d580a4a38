"""What every estimator that takes sparse matrices promises."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

import clustering_lib as cl
from clustering_lib.validation import check_data

K_MEANS = ["KMeans", "MiniBatchKMeans", "BisectingKMeans"]
every_sparse_estimator = pytest.mark.parametrize("name", [*K_MEANS, "TruncatedSVD"])


def make(name, k=4):
    return getattr(cl, name)(k, random_state=0)


def counts(n=300, d=40):
    """Whole numbers, mostly zero, in four groups; the last row is empty."""
    rng = np.random.default_rng(0)
    X = rng.poisson(0.1 + 3 * (np.arange(d) % 4 == np.arange(n)[:, None] % 4) * (np.arange(d) < 20))
    X[-1] = 0
    return X


@every_sparse_estimator
@pytest.mark.parametrize(
    "form", [sparse.csr_array, sparse.csc_matrix, sparse.coo_array, sparse.lil_matrix]
)
def test_any_format_gives_the_result_of_the_dense_array(name, form):
    X = counts()
    dense, model = make(name).fit(X), make(name).fit(form(X))
    for method in ("predict", "transform", "score"):
        if hasattr(model, method):
            expected = getattr(dense, method)(X)
            assert_allclose(getattr(model, method)(form(X)), expected, atol=1e-8)
            assert_allclose(getattr(model, method)(X), expected, atol=1e-8)


@pytest.mark.parametrize("name", K_MEANS)
@pytest.mark.parametrize("extreme", ["unix time", "marker"])
def test_huge_values_cost_no_digits(name, extreme):
    X, weights = counts().astype(float), np.arange(300) % 3
    if extreme == "unix time":
        X[:, -1] += 1_760_000_000
    else:
        X[7, -1] = 1e20
    dense, model = (make(name).fit(A, None, weights) for A in (X, sparse.csr_array(X)))
    assert (model.labels_ == dense.labels_).all()
    assert model.inertia_ == pytest.approx(dense.inertia_, rel=1e-6)


@every_sparse_estimator
def test_repeated_entries_add_up_and_the_input_is_unchanged(name):
    half = sparse.csr_array(counts() / 2)
    X = sparse.csr_array((half.data.repeat(2), half.indices.repeat(2), 2 * half.indptr), half.shape)
    assert_allclose(make(name).fit_transform(X), make(name).fit_transform(counts()), atol=1e-8)
    assert (X.data == half.data.repeat(2)).all()


@pytest.mark.parametrize("name", K_MEANS)
@pytest.mark.parametrize("shift", [0, 1_760_000_000])
def test_predict_adds_up_repeats_and_gives_ties_to_the_lowest_centre(name, shift):
    points = np.indices((9, 9)).reshape(2, -1).T + shift
    corners = np.array([[0, 0], [0, 8], [8, 0], [8, 8]]) + shift
    model, half = make(name).fit(corners), sparse.csr_array(points / 2)
    X = sparse.csr_array((half.data.repeat(2), half.indices.repeat(2), 2 * half.indptr), half.shape)
    assert (model.predict(X) == model.predict(points)).all()
    assert (X.data == half.data.repeat(2)).all()


@every_sparse_estimator
def test_unsorted_rows_are_neither_copied_nor_sorted(name):
    X = sparse.csr_array(counts().astype(float))[:, np.arange(40)[::-1]]  # As TfidfVectorizer's.
    indices = X.indices.copy()
    assert not X.has_sorted_indices
    assert np.shares_memory(check_data(X, sparse=True).data, X.data)
    assert_allclose(make(name).fit_transform(X), make(name).fit_transform(X.toarray()), atol=1e-8)
    assert (X.indices == indices).all()


@every_sparse_estimator
def test_the_matrix_is_never_made_dense(name):
    rng, (n, d) = np.random.default_rng(0), (4000, 20_000)
    X = sparse.coo_array((rng.random(9 * n), (np.arange(n).repeat(9), rng.integers(d, size=9 * n))))
    model = make(name, 3).set_params(**{"n_init": 1} if name in K_MEANS else {})
    tracemalloc.start()
    model.fit(X).transform(X)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 8 * n * d / 30


@pytest.mark.parametrize("name", K_MEANS)
@pytest.mark.parametrize("values", [[0.1, 0.7, 0], [0, 0, 0]])
def test_fewer_distinct_rows_than_clusters(name, values):
    X = sparse.csr_array(np.diag(values).repeat(7, axis=0))
    with pytest.warns(ConvergenceWarning, match=f"Found {len(set(values))} clusters"):
        assert make(name, 5).fit(X).inertia_ < 1e-30


def test_sparse_rows_can_be_the_start():
    X = sparse.csr_array(counts())
    labels = [cl.KMeans(4, init=A[:4]).fit_predict(A) for A in (X, counts())]
    assert (labels[0] == labels[1]).all()


@every_sparse_estimator
def test_nan_is_located(name):
    X = sparse.lil_array(counts().astype(float))
    X[5, 17] = np.nan
    with pytest.raises(ValueError, match=r"NaN in column 17 \(row 5"):
        make(name).fit(X)
