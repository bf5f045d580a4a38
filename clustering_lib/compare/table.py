"""Checks on a whole table, and descriptions of its clusters in the table's own units."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from clustering_lib.gower import NUMERIC, as_frame, as_numbers
from clustering_lib.metrics.labels import check_labels
from clustering_lib.validation import IntArray

MAX_TRAITS = 3
MIN_EFFECT = 0.3  # In standard deviations. A smaller difference does not set a cluster apart.


def check_table(table: Any) -> pd.DataFrame:
    """Return a copy of ``table`` as a DataFrame, unless it was plainly read wrongly from a file."""
    frame = as_frame(table).copy()
    frame.attrs = dict(getattr(table, "attrs", {}))
    if frame.columns.nlevels > 1:  # As pivot_table leaves them.
        frame.columns = flat_names(frame.columns)
    if len(frame) < 10:
        raise ValueError(f"The table needs 10 or more rows and a column, got shape {frame.shape}.")
    if not frame.columns.is_unique:
        raise ValueError(f"Column {frame.columns[frame.columns.duplicated()][0]!r} appears twice.")
    if frame.shape[1] == 1 and any(mark in str(frame.columns[0]) for mark in ";\t|"):
        raise ValueError(
            f"The table has the single column {frame.columns[0]!r}. Read the file with "
            "read_table, which finds its separator."
        )
    unnamed = [name for name in frame.columns[1:] if str(name).startswith("Unnamed: ")]
    if 2 * frame[unnamed].notna().any().sum() >= frame.shape[1]:
        raise ValueError(
            "The columns have no names ('Unnamed'), so a title may stand above the header. Read "
            "the file with read_table, which skips titles."
        )
    numbers = frame.loc[:, [dtype.kind in "fiu" for dtype in frame.dtypes]]
    if len(numbers.columns):
        _check_first_and_last_row(numbers.astype(np.float64))
    return frame


def flat_names(columns: pd.Index) -> list[str]:
    """One name for each column of a header with several levels."""
    return [" ".join(map(str, name)).strip() for name in columns]


def _check_first_and_last_row(numbers: pd.DataFrame) -> None:
    names, above, last = list(numbers.columns), numbers.iloc[:-1], numbers.iloc[-1]
    counting = any(names == [str(i + start) for i in range(len(names))] for start in (0, 1))
    if all(isinstance(name, str) for name in names) and not counting:
        as_row = pd.to_numeric(pd.Series(names), errors="coerce").to_numpy()
        if ((numbers.mean() - as_row).abs() <= numbers.max() - numbers.min()).all():
            raise ValueError(
                f"The column names {names} look like a row of data. If the file has no header, "
                "give read_csv header=None; otherwise rename the columns."
            )
    # Centred columns add up to 0, and small counts can match a sum by chance.
    totals = np.isclose(last, above.sum(), rtol=1e-6, atol=0) & (last > 3 * above.abs().max())
    if totals.any():
        raise ValueError(
            f"The last row holds the total of column {names[totals.argmax()]!r}. "
            "Drop it with table.iloc[:-1], or read the file with read_table."
        )


def cluster_profile(table: Any, labels: ArrayLike) -> pd.DataFrame:
    """Describe each cluster in the table's own units.

    Returns
    -------
    DataFrame
        One row a cluster, noise (-1) included. The column ``n_rows`` holds its size. Each column
        of ``table`` follows, with its median if it holds numbers or dates, and otherwise its most
        common value (the first in order, on a tie). Gaps are skipped. Where medians would hide
        the differences, the mean is given: for a column of 0 and 1, or of True and False, and
        for one that is 0 in most rows.
    """
    frame, names = as_frame(table), check_labels(labels)
    if len(frame) != len(names):
        raise ValueError(f"The table has {len(frame)} rows but there are {len(names)} labels.")
    summaries = {"mean": "mean", "median": "median", "mode": _most_common}
    columns = [c.groupby(names).agg(summaries[_summary(c)]) for _, c in frame.items()]
    sizes = frame.groupby(names).size().rename("n_rows")
    return pd.concat([sizes, *columns], axis=1).copy().rename_axis("cluster")


def _summary(column: pd.Series) -> str:
    if column.dtype.kind in "fiub":
        values = column.dropna().astype(np.float64)
        if values.isin([0, 1]).all() or (values == 0).mean() > 0.5:
            return "mean"
    return "median" if column.dtype.kind in NUMERIC else "mode"


def cluster_traits(table: pd.DataFrame, labels: IntArray) -> pd.DataFrame:
    """Up to three columns in which each cluster differs most from all other rows.

    A category is judged by the share of one of its values. ``effect`` is the difference of the
    mean ranks (or shares) in standard deviations, so that no outlier decides it.
    """
    found = []
    for name, column in table.items():
        seen = column.notna().to_numpy()
        column, clusters = column[seen], labels[seen]
        if column.dtype.kind in NUMERIC:
            kind = _summary(column)
            kind = "share" if kind == "mean" and column.isin([0, 1]).all() else kind
            views = [(None, kind, column, pd.Series(as_numbers(column)).rank().to_numpy())]
        else:
            common = column.value_counts(sort=False).nlargest(20).index
            views = [(v, "share", column == v, (column == v).to_numpy(float)) for v in common]
        for k in np.unique(clusters):
            inside = clusters == k
            if inside.all() or not (views := [view for view in views if view[3].std() > 0]):
                continue
            effects = [(x[inside].mean() - x[~inside].mean()) / x.std() for *_, x in views]
            value, kind, shown, _ = views[best := int(np.argmax(effects))]
            typical = "median" if kind == "median" else "mean"
            own, rest = shown[inside].agg(typical), shown[~inside].agg(typical)
            if own == rest and shown.dtype.kind in "fiu":  # As with marks from 1 to 5.
                kind, own, rest = "mean", shown[inside].mean(), shown[~inside].mean()
            if abs(effects[best]) >= MIN_EFFECT and inside.sum() >= (labels == k).sum() / 10:
                found.append((k, name, value, kind, own, rest, effects[best]))
    names = ["cluster", "column", "value", "summary", "inside", "outside", "effect"]
    found.sort(key=lambda row: (row[0], -round(abs(row[-1]), 9)))
    traits = pd.DataFrame(found, columns=names, dtype=object).astype(
        {"cluster": int, "effect": float}
    )
    return traits.groupby("cluster").head(MAX_TRAITS).reset_index(drop=True)


def _most_common(values: pd.Series) -> Any:
    return next(iter(values.mode()), None)
