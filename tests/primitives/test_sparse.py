import numpy as np
import pytest
from scipy.sparse import csc_array, csr_array

from clustering_lib.primitives import sparse

# The sizes give one product, a share of the lines for each thread, and blocks of rows.
any_size = pytest.mark.parametrize("n", [1, 50, 9_000, 100_000])


@pytest.fixture(autouse=True)
def three_threads(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")


def whole_numbers(n, k):
    """Rows, of which every seventh and the last are empty, and k lines. Their sums are exact."""
    rng = np.random.default_rng(n)
    X = rng.integers(3, size=(n, 20)) + 0.0
    X[::7] = X[-1] = 0
    return X, rng.integers(9, size=(k, 20)) + 0.0


@any_size
@pytest.mark.parametrize("k", [2, 9, 50])
@pytest.mark.parametrize("form", [csr_array, csc_array])
def test_a_product_equals_the_dense_one(n, k, form):
    X, lines = whole_numbers(n, k)
    assert np.array_equal(sparse.sparse_product(lines, form(X)), lines @ X.T)


@any_size
@pytest.mark.parametrize("index", [np.int32, np.int64])
def test_lengths_sums_and_dots_equal_the_dense_ones(n, index):
    X, centers = whole_numbers(n, 6)
    labels, weights, rows = (np.arange(n) % 5).astype(np.uint8), np.arange(n) % 3.0, csr_array(X)
    rows.indices, rows.indptr = rows.indices.astype(index), rows.indptr.astype(index)
    sums = [weights[labels == k] @ X[labels == k] for k in range(6)]
    assert np.array_equal(sparse.sparse_norms(rows), (X**2).sum(axis=1))
    assert np.array_equal(sparse.sparse_sums(rows, labels, 6, weights), sums)
    assert np.array_equal(sparse.own_dots(rows, centers, labels), np.vecdot(X, centers[labels]))


@pytest.mark.parametrize("n", [50, 100_000])
def test_one_repeat_among_unsorted_rows_is_found(n):
    X = csr_array(whole_numbers(n, 1)[0])[:, np.arange(20)[::-1]]
    assert sparse.without_repeats(X) is X
    X.indices[-1] = X.indices[-3]
    merged = sparse.without_repeats(X)
    assert merged.nnz == X.nnz - 1
    assert np.array_equal(merged.toarray(), X.toarray())
