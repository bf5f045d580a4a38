import numpy as np
import pytest
from scipy.sparse.linalg import splu

from clustering_lib.cluster.graph.similarity import neighbor_graph
from clustering_lib.primitives import eigenvectors


def solve(W, count):
    root = np.sqrt(W.sum(axis=1))
    null, start = root[:, None] / np.linalg.norm(root), np.random.default_rng(0).random(len(root))
    return eigenvectors.smallest_eigenpairs(W, 1 / root, null, count, start)


@pytest.mark.parametrize("dense", [False, True])
@pytest.mark.parametrize(("n", "d"), [(60, 2), (500, 2), (500, 20)])
def test_eigenpairs_equal_a_full_decomposition(n, d, dense):
    W = neighbor_graph(np.random.default_rng(n).normal(size=(n, d)), 10)
    L = np.eye(n) - W.toarray() / np.sqrt(np.outer(W.sum(axis=1), W.sum(axis=1)))
    values, vectors = solve(W.toarray() if dense else W, 4)
    np.testing.assert_allclose(values, np.linalg.eigvalsh(L)[1:5], atol=1e-9)
    np.testing.assert_allclose(L @ vectors, vectors * values, atol=1e-7)


@pytest.mark.parametrize(("depth", "factorised"), [(1, False), (1e-4, True)])
def test_a_surface_is_factorised_but_a_solid_is_not(depth, factorised, monkeypatch):
    """The factors of a solid's Laplacian take gigabytes at 150,000 points."""
    calls = []
    monkeypatch.setattr(eigenvectors, "splu", lambda *a, **k: calls.append(1) or splu(*a, **k))
    X = np.random.default_rng(0).normal(size=(15_000, 3)) * [1, 1, depth]
    solve(neighbor_graph(X, 10), 2)
    assert bool(calls) == factorised
