"""What the K-Means estimators share: a fitted model is a set of centres."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)

from clustering_lib.primitives.expansion import Expansion
from clustering_lib.primitives.moments import total_inertia
from clustering_lib.primitives.nearest import Points, nearest_center
from clustering_lib.validation import (
    FloatArray,
    IntArray,
    Matrix,
    check_data,
    check_n_clusters,
    check_weights,
)


class CentroidModel(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """Base class of the estimators that describe each cluster by its centre.

    They all take arrays, tables, and SciPy's sparse matrices, which are never made dense.
    """

    n_clusters: int
    cluster_centers_: FloatArray
    labels_: IntArray
    inertia_: float

    def predict(self, X: ArrayLike) -> IntArray:
        """Cluster of each row, shape (n,)."""
        return self._assign(check_data(X, self, reset=False, sparse=True, repeats=True))

    def transform(self, X: ArrayLike) -> FloatArray:
        """Euclidean distance from each row to each centre, shape (n, K)."""
        data = check_data(X, self, reset=False, sparse=True)
        squares = Expansion(data, copy=False).table(self.cluster_centers_)
        return np.sqrt(squares, out=squares).T

    def score(self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None) -> float:
        """Minus the inertia of ``X`` around the fitted centres, so that higher is better."""
        data = check_data(X, self, reset=False, sparse=True)
        weights = check_weights(sample_weight, data.shape[0])
        return -total_inertia(data, self.cluster_centers_, self._assign(data), weights)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)

    def _points(self, X: ArrayLike, sample_weight: ArrayLike | None, fitting: bool) -> Points:
        """Check the rows and their weights. Only when ``fitting`` are the columns recorded."""
        data = check_data(X, self if fitting else None, sparse=True)
        n = data.shape[0]
        return Points(data, check_weights(sample_weight, n), check_n_clusters(self.n_clusters, n))

    def _assign(self, X: Matrix) -> IntArray:
        return nearest_center(X, self.cluster_centers_)
