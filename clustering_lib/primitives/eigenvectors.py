"""The smallest eigenpairs of a normalised Laplacian, ``L = I - D^-1/2 W D^-1/2``.

Lanczos iteration needs only products with ``W``, but converges slowly when the eigenvalues crowd
near 0. Shift-and-invert iterates with ``L^-1`` instead, which spreads the eigenvalues out at the
price of factorising ``L``. A full decomposition serves small graphs, and is the last resort.
"""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import cho_factor, eigh
from scipy.linalg.blas import dsymv, dtrsv
from scipy.sparse.csgraph import breadth_first_order
from scipy.sparse.linalg import ArpackNoConvergence, LinearOperator, eigsh, splu

from clustering_lib.primitives.parallel import serial_blas
from clustering_lib.validation import FloatArray, refuse_quadratic

Product = Callable[[FloatArray], FloatArray]

MIN_ITERATED = 128
"""Up to this many nodes, or eight for each eigenvector, a full decomposition is the fastest."""

MAX_DECOMPOSED = 8_000
"""A full decomposition of more nodes would take minutes."""

MAX_FILL = 12
"""A sparse graph is factorised if ``_fill`` is at most this. Neighbour graphs on a surface give 1
to 10. Those of a solid, whose factors grow much faster than n, pass only while they are small."""

FIRST_NODES = 1_000
"""``_fill`` discounts about this many nodes: every graph looks solid close to its start."""

MAX_SOLVES = 600
"""If shift-and-invert needs more steps, the last eigenvalue is nearly tied with many others."""

SHIFT = 1e-8
"""Added to the diagonal of ``L`` to make it invertible. Lanczos iteration on ``W`` cannot be
trusted to separate eigenvalues below ten times this."""


def smallest_eigenpairs(
    W: Any, scale: FloatArray, null: FloatArray, count: int, start: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """The ``count`` smallest eigenvalues of ``L``, rising, and their unit eigenvectors.

    ``scale`` is the diagonal of ``D^-1/2``. The columns of ``null`` are the eigenvectors with
    eigenvalue 0, which are left out. ``start`` is a random vector.
    """
    n, is_sparse = len(scale), sparse.issparse(W)

    def largest(apply: Product, steps: int) -> tuple[Any, Any]:
        def outside_null(u: FloatArray) -> FloatArray:
            u = apply(u - null @ (u @ null))
            return u - null @ (u @ null)

        operator, width = LinearOperator((n, n), outside_null, dtype=np.float64), 2 * count + 18
        restarts = max(1, steps // (width - count))
        # Only dense products are long enough for BLAS threads to pay.
        with serial_blas() if is_sparse else nullcontext():
            values, vectors = eigsh(
                operator, count, which="LA", v0=start, ncv=width, maxiter=restarts, tol=1e-10
            )
        return values[::-1], vectors[:, ::-1]

    if n > max(MIN_ITERATED, 8 * count):
        in_largest_piece = int(null[:, null.sum(axis=0).argmax()].argmax())
        if not is_sparse or _fill(W, in_largest_piece) > MAX_FILL:
            times_W = W.dot if is_sparse else partial(dsymv, 1.0, W.T)
            steps = n if is_sparse else 60 + n // 30  # About the cost of a dense factorisation.
            with suppress(ArpackNoConvergence):
                values, vectors = largest(lambda u: u + scale * times_W(scale * u), steps)
                if 2 - values[0] > 10 * SHIFT:  # These are the eigenvalues of 2I - L.
                    return 2 - values, vectors
        with suppress(ArpackNoConvergence):
            values, vectors = largest(_solver(_shifted_laplacian(W, scale)), MAX_SOLVES)
            return np.maximum(1 / values - SHIFT, 0), vectors
    refuse_quadratic(n, "Finding these eigenvectors", "fewer clusters", MAX_DECOMPOSED)
    L = _shifted_laplacian(W.toarray() if is_sparse else W, scale)
    L += 3 * null @ null.T  # Lifts the known eigenvalues above all others, which are at most 2.
    values, vectors = eigh(L, subset_by_index=(0, count - 1), check_finite=False)
    return np.maximum(values - SHIFT, 0), vectors


def _fill(W: Any, start: int) -> float:
    """An estimate of how many times larger than a sparse graph its factors are.

    Each front of a breadth-first search cuts the graph, and a cut of w nodes becomes a dense block
    of w^2 entries. The estimate is the largest ratio of that block to the edges behind the front.
    """
    order, parent = breadth_first_order(W, start)
    visited, place = np.arange(len(order)), np.empty(W.shape[0])
    place[order] = visited
    front = visited[1:] - place[parent[order[1:]]]
    return np.max(front**2 / (visited[1:] + FIRST_NODES), initial=0) * W.shape[0] / W.nnz


def _shifted_laplacian(W: Any, scale: FloatArray) -> Any:
    if sparse.issparse(W):
        scaling = sparse.diags_array(scale)
        return (1 + SHIFT) * sparse.eye_array(len(scale)) - scaling @ W @ scaling
    L = W * scale
    L *= -scale[:, None]
    np.fill_diagonal(L, 1 + SHIFT)
    return L


def _solver(L: Any) -> Product:
    """Factorise ``L``, which is positive definite, and return the function ``u -> L^-1 u``."""
    if sparse.issparse(L):
        symmetric = {"diag_pivot_thresh": 0, "options": {"SymmetricMode": True}}
        return splu(L.tocsc(), "MMD_AT_PLUS_A", panel_size=1, relax=1, **symmetric).solve
    factor, _ = cho_factor(L.T, lower=True, overwrite_a=True, check_finite=False)
    return lambda u: dtrsv(factor, dtrsv(factor, u, lower=1), lower=1, trans=1)
