"""Checks on data and parameters, with errors that name the cause."""

import math
import warnings
from collections.abc import Collection
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import coo_array, csr_array, issparse
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.utils.validation import check_array, validate_data

from clustering_lib.primitives.parallel import blocks, thread_map
from clustering_lib.primitives.sparse import without_repeats

FloatArray = NDArray[np.float64]
IntArray = NDArray[np.intp]
BoolArray = NDArray[np.bool_]
Matrix = Any
"""A ``FloatArray`` of shape (n, d), or a CSR matrix of float64."""
Seed = int | np.random.Generator | np.random.RandomState | None

MAX_VALUE = 1e150
"""The square of a larger value could overflow."""

MAX_PAIRWISE_SAMPLES = 20_000
"""Most rows for which an n x n matrix is built: 3.2 GB of float64, which fits in Colab."""

MATRIX_ROUNDING = 1e-6
"""A precomputed matrix may be off by this share of its largest entry, as float32 would leave it."""

SCANNED_VALUES = 2**20
"""Values that one thread checks at a time. Reading fewer takes less time than waking it."""

SYMMETRY_STRIP = 32
"""A matrix is compared with its transpose in strips of this many rows, which stay in cache."""


def check_data(
    X: Any,
    estimator: Any = None,
    *,
    reset: bool = True,
    min_samples: int = 1,
    sparse: bool = False,
    repeats: bool = False,
) -> Matrix:
    """Return ``X`` as a finite, C-contiguous float64 matrix of shape (n, d).

    The result may be the caller's own array, so it must never be written to.

    Parameters
    ----------
    estimator : estimator, optional
        With ``reset=True`` (in ``fit``) it records the number and names of the columns. With
        ``reset=False`` (in ``predict``) it must be fitted, and on the same columns.
    min_samples : int
        Fewest rows that the caller can work with.
    sparse : bool
        Accept SciPy's sparse matrices too, and return them as CSR with no repeated entry.
    repeats : bool
        Leave in the entries that are stored twice. Only products with ``X`` add them up.
    """
    if estimator is not None and not reset:
        check_fitted(estimator)
    names = list(getattr(X, "column_names", None) or getattr(X, "columns", []))
    columns = X.items() if isinstance(X, pd.DataFrame) else ((name, X[name]) for name in names)
    data = np.transpose([_numbers(c, name) for name, c in columns]) if names else _array_values(X)
    data = check_array(
        data,
        accept_sparse=sparse and "csr",
        dtype=np.float64,
        order="C",
        ensure_all_finite=False,
        ensure_min_samples=min_samples,
    )
    if issparse(data):
        data = csr_array(data) if repeats else without_repeats(csr_array(data))
    _refuse_non_finite(data, names or range(data.shape[1]))
    if estimator is not None:
        validate_data(estimator, X if names else data, reset=reset, skip_check_array=True)
    return data


def _numbers(column: Any, name: Any) -> NDArray[Any]:
    """A column of pandas, polars or pyarrow as numbers, with NaN for each missing value."""
    values = np.asarray(column)
    if values.ndim == 1 and values.dtype.kind in "fiubc":
        return values
    if values.dtype == object:
        cells = np.where(pd.isna(values), np.nan, values)
        if all(isinstance(cell, Real | Decimal | np.bool_) for cell in cells):
            return cells.astype(np.float64)
    raise ValueError(
        f"Column {name!r} is not numeric (its type is {getattr(column, 'dtype', values.dtype)}). "
        "Convert or drop it, or use gower_distances for a table with categories."
    )


def _array_values(X: Any) -> Any:
    """``X`` with NaN for each missing date or object, which NumPy would turn into a number."""
    if np.ma.is_masked(X):
        raise ValueError("X has masked (missing) values. Drop those rows or fill them in.")
    values = X if issparse(X) else np.asarray(X)
    if values.dtype.kind not in "mMO":
        return values
    cells = values if values.dtype == object else values.astype(float)
    return np.where(pd.isna(values), np.nan, cells)


def _refuse_non_finite(data: Matrix, columns: Any) -> None:
    values = data.data if issparse(data) else data.ravel()

    @np.errstate(over="ignore", invalid="ignore")
    def is_finite(part: slice) -> bool:
        x = values[part]  # The sum of squares finds NaN, infinity and huge values in one pass.
        return x.dot(x) < MAX_VALUE**2 or np.abs(x).max() < MAX_VALUE

    if all(thread_map(is_finite, blocks(len(values), 1, SCANNED_VALUES))):
        return
    cells = coo_array(data)
    first = np.argmin(np.abs(cells.data) < MAX_VALUE)
    row, column, value = cells.row[first], int(cells.col[first]), cells.data[first]
    what = "NaN" if np.isnan(value) else "infinity" if np.isinf(value) else "a value beyond 1e150"
    raise ValueError(
        f"X contains {what} in column {columns[column]!r} (row {row}, counted from 0). "
        "Drop such rows or fill them in."
    )


def check_fitted(estimator: Any) -> None:
    """Raise ``NotFittedError`` unless ``estimator`` has seen data."""
    if not hasattr(estimator, "n_features_in_"):
        raise NotFittedError(f"This {type(estimator).__name__} is not fitted yet. Call fit first.")


def check_precomputed(matrix: FloatArray, *, kind: str = "distance") -> FloatArray:
    """Check that ``matrix``, from ``check_data``, is square, non-negative and symmetric.

    A ``"distance"`` matrix must also have a zero diagonal; a ``"similarity"`` matrix need not.
    Rounding errors are forgiven, and ``without_rounding`` removes them.
    """
    n = len(matrix)
    if matrix.shape != (n, n):
        raise ValueError(f"A precomputed {kind} matrix must be square, got shape {matrix.shape}.")
    tolerance = MATRIX_ROUNDING * check_not_negative(matrix, kind).max()
    if kind == "distance" and matrix.diagonal().max() > tolerance:
        raise ValueError(
            "A precomputed distance matrix must have zeros on its diagonal. "
            "Is this a similarity matrix?"
        )
    for rows in blocks(n, 1, SYMMETRY_STRIP):
        if np.abs(matrix[: rows.stop, rows] - matrix[rows, : rows.stop].T).max() > tolerance:
            raise ValueError(f"A precomputed {kind} matrix must be symmetric.")
    return np.maximum(matrix, 0) if kind == "similarity" and matrix.min() < 0 else matrix


def check_not_negative(matrix: FloatArray, kind: str = "distance") -> FloatArray:
    """Return a precomputed ``matrix`` if no entry is below zero by more than rounding."""
    if (least := matrix.min()) < 0 and least < -MATRIX_ROUNDING * matrix.max():
        raise ValueError(f"Negative values in data: a precomputed {kind} cannot be below 0.")
    return matrix


def without_rounding(distances: FloatArray) -> FloatArray:
    """A checked distance matrix, with zeros for the entries that are only rounding error.

    ``1 - cosine_similarity(X)`` holds values such as -2e-16. Its negative and diagonal entries
    show how large that error is. A matrix with none is returned itself.
    """
    error = max(-distances.min(), distances.diagonal().max())
    return np.where(distances > 2 * error, distances, 0.0) if error > 0 else distances


def check_int(name: str, value: Any, minimum: int = 1) -> int:
    """Return the parameter ``name`` as an int that is at least ``minimum``."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise ValueError(f"{name} must be an integer of at least {minimum}, got {value!r}.")
    return int(value)


def check_real(
    name: str, value: Any, low: float = 0.0, high: float = math.inf, *, closed: str = "left"
) -> float:
    """Return the parameter ``name`` as a float between ``low`` and ``high``.

    ``closed`` says which ends are allowed: "left", "right", "both" or "neither".
    """
    left, right = closed in ("left", "both"), closed in ("right", "both")
    if isinstance(value, Real) and not isinstance(value, bool):
        number = float(value)
        if low < number < high or (left and number == low) or (right and number == high):
            return number
    interval = f"{'[' if left else '('}{low:g}, {high:g}{']' if right else ')'}"
    raise ValueError(f"{name} must be a number in {interval}, got {value!r}.")


def check_option(name: str, value: Any, options: Collection[str]) -> str:
    """Return the parameter ``name`` if it is one of ``options``."""
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}; got {value!r}.")
    return value


def check_n_clusters(value: Any, n_samples: int, name: str = "n_clusters") -> int:
    """Return a number of clusters (or components) between 1 and ``n_samples``."""
    count = check_int(name, value)
    if count > n_samples:
        raise ValueError(f"{name}={count} is more than the number of rows, n_samples={n_samples}.")
    return count


def check_array_shape(name: str, value: Any, shape: tuple[int, ...]) -> FloatArray:
    """Return a float64 copy of the parameter ``name``, which must be finite and of this shape."""
    array = np.array(value.toarray() if issparse(value) else value, dtype=np.float64)
    if array.shape != shape:
        raise ValueError(f"{name} must have shape {shape}, got shape {array.shape}.")
    if not np.abs(array).max() < MAX_VALUE:
        raise ValueError(f"{name} contains NaN, infinity or a value beyond 1e150.")
    return array


def check_weights(sample_weight: ArrayLike | None, n_samples: int) -> FloatArray:
    """Return one non-negative weight for each row; ``None`` means all ones."""
    if sample_weight is None:
        return np.ones(n_samples)
    weights = np.asarray(sample_weight, dtype=np.float64)
    if weights.ndim == 0:
        weights = np.full(n_samples, weights)
    if weights.shape != (n_samples,):
        raise ValueError(f"sample_weight must have shape ({n_samples},), got {weights.shape}.")
    if not np.isfinite(weights).all() or weights.min() < 0:
        raise ValueError("sample_weight must be finite and non-negative.")
    if not weights.any():
        raise ValueError("sample_weight must contain at least one non-zero weight.")
    return weights


def check_rng(random_state: Seed) -> np.random.Generator:
    """Turn ``random_state`` into a generator; NumPy's global state is never used."""
    if isinstance(random_state, np.random.RandomState):
        return np.random.default_rng(random_state.randint(2**31 - 1))
    if random_state is None or isinstance(random_state, np.random.Generator):
        return np.random.default_rng(random_state)
    return np.random.default_rng(check_int("random_state", random_state, minimum=0))


def refuse_quadratic(
    n_samples: int, method: str, instead: str, limit: int = MAX_PAIRWISE_SAMPLES
) -> None:
    """Refuse, before any work, an input too large for a method that needs n x n memory."""
    if n_samples > limit:
        raise ValueError(
            f"{method} needs an n x n matrix and accepts at most {limit:,} rows, got "
            f"{n_samples:,}. For data of this size, use {instead}."
        )


def warn_convergence(message: str, stacklevel: int = 2) -> None:
    """Warn that a fit fell short of what was asked. ``stacklevel`` counts from the caller."""
    warnings.warn(message, ConvergenceWarning, stacklevel=stacklevel + 1)


def warn_if_fewer(labels: IntArray, n_clusters: int) -> None:
    """Warn, from ``fit``, if ``labels`` name fewer clusters than were asked for."""
    if (found := np.count_nonzero(np.bincount(labels))) < n_clusters:
        cause = "X has no more distinct rows of positive weight than that"
        warn_convergence(f"Found {found} clusters, not n_clusters={n_clusters}: {cause}.", 3)
