"""Gower's distance, for tables that mix numbers and categories."""

from collections.abc import Collection, Hashable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from clustering_lib.primitives.parallel import map_blocks
from clustering_lib.validation import FloatArray, refuse_quadratic

NUMERIC = "fiumM"  # NumPy's kinds for numbers, durations and dates.


def gower_distances(
    table: Any,
    others: Any = None,
    *,
    categorical: Collection[Hashable] = (),
    weights: ArrayLike | None = None,
) -> FloatArray:
    """Gower's distance between every two rows of a mixed table.

    It is the weighted mean over the columns of a number between 0 and 1:
    ``|x - y| / (max - min)`` for a numeric column (0 if the column is constant), and for a
    category, 0 if the two values are equal and 1 if not. A column in which either row has a gap
    is left out of that pair's mean. Two rows with no column in common are at distance 1.

    Parameters
    ----------
    table : DataFrame or array of shape (n, d)
        At most 20,000 rows. Dates and durations count as numbers, and an ordered category as the
        ranks of its values. Any other column that does not hold numbers is a category.
    others : DataFrame or array of shape (m, d), optional
        New rows to measure against ``table``. The ranges still come from ``table`` alone.
    categorical : collection of column names (positions, for an array)
        Numeric columns to treat as categories, such as postal codes.
    weights : array of shape (d,), default equal

    Returns
    -------
    array of shape (n, n), or (m, n) with ``others``
        Ready for any estimator with ``metric="precomputed"``.
    """
    frame = as_frame(table)
    new = frame if others is None else as_frame(others)
    refuse_quadratic(max(len(frame), len(new)), "gower_distances", "a random sample of the rows")
    gower = Gower(frame, categorical, weights)
    rows = gower.encode(frame)
    return gower.between(rows) if others is None else gower.between(gower.encode(new), rows)


class TableCodes:
    """Turns tables with the columns of ``frame`` into numbers, with NaN for the gaps.

    A category becomes its rank among the column's values in text order, or -1 if it is new.
    """

    def __init__(self, frame: pd.DataFrame, categorical: Collection[Hashable] = ()) -> None:
        self.dtypes = frame.dtypes
        self.categories = {
            j: pd.Index(pd.Series(sorted(_distinct(column), key=str), dtype=object))
            for j, (name, column) in enumerate(frame.items())
            if name in categorical or not has_order(column.dtype)
        }

    def encode(self, frame: pd.DataFrame) -> FloatArray:
        """The numbers, shape (n, d), stored by column."""
        rows = np.empty(frame.shape, order="F")
        for j, (name, column) in enumerate(frame.items()):
            if j in self.categories:
                codes = self.categories[j].get_indexer(column.astype(object))
                rows[:, j] = np.where(column.isna(), np.nan, codes)
                continue
            if self.dtypes.iloc[j] == "category":
                column = column.astype(object).astype(self.dtypes.iloc[j])
            if not has_order(column.dtype) and column.notna().any():
                raise ValueError(f"Column {name!r} is numeric in the first table, but not here.")
            rows[:, j] = as_numbers(column)
        return rows


def _distinct(column: pd.Series) -> Any:
    return column.dropna().astype(object).unique()


class Gower(TableCodes):
    """What the distance needs to know of a table: each column's weight, and its range or values."""

    def __init__(
        self,
        frame: pd.DataFrame,
        categorical: Collection[Hashable] = (),
        weights: ArrayLike | None = None,
    ) -> None:
        if unknown := [name for name in categorical if name not in frame.columns]:
            raise ValueError(f"categorical names columns that the table lacks: {unknown}.")
        d = frame.shape[1]
        shares = np.ones(d) if weights is None else np.asarray(weights, dtype=np.float64)
        if shares.shape != (d,) or not (shares.min() >= 0 and 0 < shares.sum() < np.inf):
            raise ValueError(f"weights must be {d} non-negative numbers, not all zero.")
        super().__init__(frame, categorical)
        self.shares, self.lows, self.spans = shares / shares.sum(), np.zeros(d), np.ones(d)
        for j, (_, column) in enumerate(frame.items()):
            if j not in self.categories and len(values := as_numbers(column.dropna())):
                self.lows[j], self.spans[j] = values.min(), np.ptp(values) or 1.0

    def encode(self, frame: pd.DataFrame) -> FloatArray:
        """Numbers scaled to the range 0 to 1, categories as codes, and NaN for the gaps."""
        if list(frame.columns) != (names := list(self.dtypes.index)):
            raise ValueError(f"others needs the columns {names}, got {list(frame)}.")
        return (super().encode(frame) - self.lows) / self.spans

    def between(self, A: FloatArray, B: FloatArray | None = None) -> FloatArray:
        """Distances from the encoded rows ``A`` to the encoded rows ``B``, or among ``A``."""
        C = A if B is None else B
        gappy = np.isnan(A.sum(axis=0) + C.sum(axis=0))
        whole = [j for j in np.flatnonzero(~gappy) if j not in self.categories]
        A_whole, C_whole = A[:, whole] * self.shares[whole], C[:, whole] * self.shares[whole]
        known_in_A, known_in_C = ~np.isnan(A) * self.shares, 1.0 * ~np.isnan(C)
        result, by_column = np.empty((len(A), len(C))), np.asfortranarray(C)

        def fill(rows: slice) -> None:
            total = cdist(A_whole[rows], C_whole, "cityblock", out=result[rows])
            for j in np.setdiff1d(np.arange(A.shape[1]), whole):
                a, c = A[rows, j, None], by_column[:, j]
                if j in self.categories:  # Comparisons with the NaN of a gap are False.
                    total += self.shares[j] * ((a < c) | (a > c))
                else:
                    total += self.shares[j] * np.fmax(np.abs(a - c), 0)  # fmax turns NaN into 0.
            if gappy.any():
                shared = known_in_A[rows] @ known_in_C.T
                total[:] = np.divide(total, shared, out=np.ones_like(total), where=shared > 0)

        map_blocks(fill, len(A), len(C))
        if B is None:
            np.fill_diagonal(result, 0)
        return result


def as_frame(table: Any) -> pd.DataFrame:
    """Any table as a DataFrame whose numbers and dates have the types of numbers and dates."""
    names = getattr(table, "column_names", getattr(table, "columns", None))
    if names is not None and not hasattr(table, "iloc"):  # A table of Polars or Arrow.
        table = pd.DataFrame({name: np.asarray(table[name]) for name in names})
    shape = table.shape if hasattr(table, "shape") else np.array(table, dtype=object).shape
    if len(shape) != 2 or 0 in shape:
        raise ValueError(f"A table must have rows and columns, got shape {shape}.")
    frame = pd.DataFrame(table).infer_objects().copy(deep=False)
    all_text = isinstance(table, np.ndarray) and table.dtype.kind in "US"
    for j, (_, column) in enumerate(frame.items()):
        if column.dtype == "category" or column.dtype.kind in "fiub":
            continue
        kind = pd.api.types.infer_dtype(column, skipna=True)
        if all_text or kind in ("decimal", "integer", "floating", "mixed-integer-float", "mixed"):
            with suppress(ValueError, TypeError):  # It is a category after all.
                frame.isetitem(j, column.to_numpy(object, na_value=np.nan).astype(np.float64))
        elif kind == "date":
            frame.isetitem(j, pd.to_datetime(column))
        elif kind == "period":
            frame.isetitem(j, column.dt.to_timestamp())
        elif kind == "time":
            frame.isetitem(j, pd.to_timedelta(column.map(str, na_action="ignore")))
    return frame


def has_order(dtype: Any) -> bool:
    """Whether a column of this type holds numbers, dates, durations or an ordered category."""
    return dtype.kind in NUMERIC or bool(getattr(dtype, "ordered", False))


def as_numbers(column: pd.Series) -> FloatArray:
    """An ordered column as floats, with NaN for its gaps. Dates and durations are in days."""
    if column.dtype == "category":
        column = column.cat.codes.where(column.notna())
    elif column.dtype.kind in "mM":
        unit = f"{'datetime' if column.dtype.kind == 'M' else 'timedelta'}64[us]"
        moments = column.to_numpy(unit, na_value=np.array("NaT", unit)[()])
        return np.where(np.isnat(moments), np.nan, moments.astype(np.int64) / 86_400e6)
    values = column.to_numpy(np.float64, na_value=np.nan)
    if np.isinf(values).any():
        raise ValueError(f"The table contains infinity in column {column.name!r}.")
    return values
