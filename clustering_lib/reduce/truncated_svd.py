"""The truncated singular value decomposition, for dense or sparse data."""

from contextlib import nullcontext
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lu, qr, svd
from scipy.sparse import issparse

from clustering_lib.primitives.expansion import product
from clustering_lib.primitives.moments import total_variance
from clustering_lib.primitives.parallel import serial_blas
from clustering_lib.reduce.base import Reducer, check_codes, check_components
from clustering_lib.reduce.eigen import fix_signs
from clustering_lib.validation import FloatArray, Matrix, Seed, check_data, check_int, check_rng


class TruncatedSVD(Reducer):
    r"""The best approximation of ``X`` by a few directions through the origin.

    .. math:: X \approx U_r \Sigma_r V_r^\top

    This is PCA without the centring, which would fill in every zero of a sparse matrix. On a
    TF-IDF matrix it is known as latent semantic analysis. Random directions are multiplied by
    :math:`X^\top X` a few times, which turns them towards the leading singular vectors, and the
    SVD is then taken within their span. For :math:`m` stored entries, time is :math:`O(m r)` a
    round and memory is :math:`O(m + (n + d) r)`.

    The result is approximate where singular values are close together; more rounds improve it.

    Parameters
    ----------
    n_components : int
        r, at most min(n, d).
    n_iter : int
        Rounds of multiplication.
    n_oversamples : int
        Directions to carry beyond r, which make the first r more accurate.
    random_state : int, Generator or None

    Attributes
    ----------
    components_ : array of shape (r, d)
        Orthonormal directions. The entry of largest magnitude in each is positive.
    singular_values_ : array of shape (r,)
    explained_variance_, explained_variance_ratio_ : arrays of shape (r,)
        The variance of each coordinate, and its share of the total. The first direction mostly
        points at the mean, so these need not be falling.
    n_components_ : int

    References
    ----------
    N. Halko, P. G. Martinsson and J. A. Tropp (2011). Finding structure with randomness. SIAM
    Review 53(2), 217-288.
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        n_iter: int = 5,
        n_oversamples: int = 10,
        random_state: Seed = None,
    ) -> None:
        self.n_components = n_components
        self.n_iter = n_iter
        self.n_oversamples = n_oversamples
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Find the directions of ``X``, an array or a SciPy sparse matrix of shape (n, d)."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: ArrayLike, y: Any = None) -> FloatArray:
        """Find the directions of ``X`` and return its coordinates, shape (n, r)."""
        data = check_data(X, self, sparse=True)
        count = check_components(self.n_components, *data.shape)
        width = min(count + check_int("n_oversamples", self.n_oversamples, 0), *data.shape)
        n_iter, rng = check_int("n_iter", self.n_iter, 0), check_rng(self.random_state)
        with serial_blas() if issparse(data) else nullcontext():  # Our threads need the cores.
            return self._decompose(data, leading_span(data, width, n_iter, rng), count)

    def _decompose(self, data: Matrix, basis: FloatArray, count: int) -> FloatArray:
        # Within the span of the basis the SVD is small: the codes have the singular values of R.
        codes = product(basis.T, data).T
        _, values, turn = svd(qr(codes, mode="r")[0][: basis.shape[1]])
        self.n_components_, self.singular_values_ = count, values[:count]
        self.components_ = fix_signs(turn[:count] @ basis.T)
        codes = codes @ (self.components_ @ basis).T
        self.explained_variance_ = codes.var(axis=0)
        self.explained_variance_ratio_ = self.explained_variance_ / (total_variance(data) or 1.0)
        return codes

    def transform(self, X: ArrayLike) -> FloatArray:
        """Coordinates of ``X`` along the directions, shape (n, r)."""
        data = check_data(X, self, reset=False, sparse=True, repeats=True)
        return product(self.components_, data).T

    def inverse_transform(self, X: ArrayLike) -> FloatArray:
        """The dense rows, shape (n, d), that have coordinates ``X``."""
        return check_codes(X, self) @ self.components_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def leading_span(X: Matrix, width: int, n_iter: int, rng: np.random.Generator) -> FloatArray:
    """Orthonormal columns, shape (d, width), that nearly span the first right singular vectors."""
    lines = product(rng.standard_normal((X.shape[0], width)).T, X.T)
    for _ in range(n_iter):
        lines = product(_apart(product(_apart(lines), X)), X.T)
    return qr(lines.T, mode="economic", check_finite=False)[0]


@serial_blas()
def _apart(lines: FloatArray) -> FloatArray:
    """Other rows with the same span, so that they do not all turn into the first vector."""
    return lu(lines.T, permute_l=True, overwrite_a=True, check_finite=False)[0].T
