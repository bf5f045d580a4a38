"""A mixture of Gaussians, and the two steps of EM that fit one.

Tables over components and points have shape (K, n): ``r[k, i]`` is the chapter's ``r_ik``.
The *ridge* is ``reg_covar``, the small number that is added to every variance.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg.lapack import dtrtri as invert_triangular

from clustering_lib.primitives.distances import map_mahalanobis
from clustering_lib.primitives.moments import means_and_variances, pooled_scatter, scatters
from clustering_lib.primitives.nearest import first_least
from clustering_lib.primitives.parallel import serial_blas
from clustering_lib.validation import FloatArray, IntArray

LOG_FLOOR = -500.0
"""Responsibilities stop at exp(-500): no component is ever empty, and nothing underflows."""

RELATIVE_RIDGE = 1e-10
"""Least share of itself that is added to a variance. A fixed ridge vanishes in the rounding of a
large variance, and dependent columns would then make the matrix singular."""


@dataclass(frozen=True)
class Gaussians:
    """The parameters of a mixture: ``pi_k``, ``mu_k`` and ``Sigma_k``.

    Attributes
    ----------
    weights : array of shape (K,)
    means : array of shape (K, d)
    covariances : array of shape (K, d, d), or (K, d) when only the diagonals are free
    """

    weights: FloatArray
    means: FloatArray
    covariances: FloatArray

    @cached_property
    @serial_blas()
    def whiteners(self) -> FloatArray:
        """The ``A_k`` that make ``|A_k (x - mu_k)|`` the Mahalanobis distance.

        ``A_k`` turns the ellipse of a component into a circle. The Cholesky factor of ``Sigma_k``
        is the triangular ``C`` with ``C C^T = Sigma_k``, and ``A_k = C^-1`` has
        ``A_k^T A_k = Sigma_k^-1``.
        For a diagonal ``Sigma_k`` only the diagonal is stored: 1 over each standard deviation.
        """
        if self.covariances.ndim == 2:
            return 1 / np.sqrt(self.covariances)
        factors = np.linalg.cholesky(self.covariances)
        return np.array([invert_triangular(C, lower=1)[0] for C in factors])

    def matrices(self) -> FloatArray:
        """The covariances as matrices, shape (K, d, d)."""
        spread = self.covariances
        return spread if spread.ndim == 3 else spread[:, :, None] * np.eye(spread.shape[1])

    def log_peaks(self) -> FloatArray:
        """``log(pi_k N(mu_k | mu_k, Sigma_k))``, the height of each component, shape (K, 1)."""
        # det Sigma_k = 1 / (det A_k)^2, and a triangular determinant is the diagonal's product.
        log_determinants = -2 * np.log(diagonals(self.whiteners)).sum(axis=1)
        constant = self.means.shape[1] * np.log(2 * np.pi)
        return (np.log(self.weights) - (log_determinants + constant) / 2)[:, None]


def diagonals(matrices: FloatArray) -> FloatArray:
    """The diagonals, shape (K, d), of matrices that are stored whole or as diagonals already."""
    return matrices if matrices.ndim == 2 else matrices.diagonal(axis1=1, axis2=2)


def expectation(X: FloatArray, mixture: Gaussians) -> tuple[FloatArray, FloatArray]:
    """The E step: the responsibilities ``r``, shape (K, n), and ``log p(x)`` for each point."""
    r, log_density = np.empty((len(mixture.weights), len(X))), np.empty(len(X))
    log_peaks = mixture.log_peaks()

    def step(rows: slice, squared_distances: FloatArray) -> None:
        # a_ik = pi_k N(x_i | mu_k, Sigma_k) is the peak of component k times exp(-m_ik^2 / 2).
        log_a = log_peaks - 0.5 * squared_distances
        largest = log_a.max(axis=0)
        log_a -= largest  # The log-sum-exp trick: each point's largest a_ik becomes 1.
        a = np.exp(log_a.clip(LOG_FLOOR, 0, out=log_a), out=log_a)
        total = a.sum(axis=0)
        r[:, rows] = np.multiply(a, 1 / total, out=a)  # r_ik = a_ik / sum_k a_ik
        log_density[rows] = largest + np.log(total)  # p(x_i) = sum_k a_ik

    # This hands ``step`` the squared Mahalanobis distances m_ik^2, a block of points at a time.
    map_mahalanobis(step, X, mixture.means, mixture.whiteners)
    return r, log_density


def maximization(X: FloatArray, r: FloatArray, kind: str, ridge: FloatArray) -> Gaussians:
    """The M step: the shares, means and covariances weighted by the responsibilities ``r``.

    ``kind`` is the type of covariance, and ``ridge`` (d,) is added to the variances. ``X`` should
    lie around the origin, or the means lose digits.
    """
    sizes = r.sum(axis=1)  # n_k
    weights = sizes / sizes.sum()
    if kind in ("diag", "spherical"):
        means, variances = means_and_variances(X, r, ridge)
        if kind == "spherical":
            variances[:] = variances.mean(axis=1, keepdims=True)
        return Gaussians(weights, means, variances)

    means = r @ X / sizes[:, None]
    if kind == "full":
        # S_k = sum_i r_ik (x_i - mu_k) (x_i - mu_k)^T / n_k
        covariances = scatters(X, r, means) / sizes[:, None, None]
    else:
        # "tied": every component takes the one matrix sum_k n_k S_k / n.
        covariances = np.tile(pooled_scatter(X, r, means) / len(X), (len(means), 1, 1))
    j = np.arange(X.shape[1])  # The variances are the entries (j, j).
    covariances[:, j, j] += np.maximum(ridge, RELATIVE_RIDGE * diagonals(covariances))
    return Gaussians(weights, means, covariances)


def most_probable(X: FloatArray, mixture: Gaussians) -> IntArray:
    """The component with the largest ``a_ik`` for each point; the first, in a tie."""
    log_peaks = mixture.log_peaks()

    def choose(rows: slice, squared_distances: FloatArray) -> IntArray:
        return first_least(squared_distances - 2 * log_peaks)  # The k with the least -2 log a_ik.

    return np.concatenate(map_mahalanobis(choose, X, mixture.means, mixture.whiteners))
