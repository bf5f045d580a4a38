"""Decide what each column of a table is, and turn the table into numbers fit for clustering."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.stats import skew
from sklearn.base import BaseEstimator, TransformerMixin

from clustering_lib.cluster.auto import fences
from clustering_lib.compare.cells import convert, decimal_marks, tidy
from clustering_lib.compare.table import flat_names
from clustering_lib.gower import as_frame, as_numbers, has_order
from clustering_lib.primitives.parallel import blocks
from clustering_lib.validation import FloatArray, check_option

ROLES = ("number", "log", "category", "ignore")
LABEL_COLUMN = "Cụm"
MAX_GAPS = 0.8  # A column that is emptier than this would be mostly filled-in values.
MAX_CATEGORIES = 20
MAX_SKEW = 1.5
FEW_VALUES = 10  # A column with no more values than this is a scale or a count, not a measurement.
MAX_DONORS = 1_000  # Rows from which gaps are filled. The time to fill one grows with it.
CODE_NAME = re.compile(
    r"^(mã|ma)\b(?! lực)|\b(id|stt|mssv|msv|mshs|sbd|cccd|cmnd|sđt|sdt|code|zip|zipcode|postcode)\b"
    r"|^(tt|phone|điện thoại|unnamed: 0)$|số (báo danh|thứ tự|điện thoại)|phone number"
)
MARKER = re.compile(r"-?99+|1e\+\d\d+")  # What people type for "unknown": -999, 9999, 1e20.


@dataclass
class Column:
    """What was decided about one column."""

    role: str
    reason: str = ""
    """Why it is ignored, in Vietnamese."""
    describes: bool = True
    """Whether it belongs in a profile, as a name or a code does not."""
    notes: list[str] = field(default_factory=list)
    markers: list[float] = field(default_factory=list)
    dtype: Any = None
    values: list[Any] = field(default_factory=list)
    """A category's values."""
    knee: float = 0.0
    """For the role "log", the s of arcsinh(x / s): it is a logarithm above s, and a line near 0."""
    limits: tuple[float, float] = (-np.inf, np.inf)


class Prepare(TransformerMixin, BaseEstimator):
    """The first step of ``compare_methods``'s pipeline: from a table to a matrix with gaps.

    Parameters
    ----------
    columns, scale
        As in ``compare_methods``.
    """

    def __init__(self, columns: Any = None, scale: bool = True) -> None:
        self.columns = columns
        self.scale = scale

    def fit(self, table: Any, y: Any = None) -> Self:
        """Decide each column's role and limits."""
        frame = as_frame(table)
        roles: Any = {} if self.columns is None else self.columns
        if isinstance(roles, str):
            raise ValueError(f"columns must be a list or a dict, such as [{roles!r}].")
        if unknown := [name for name in roles if name not in frame.columns]:
            raise ValueError(f"columns names {unknown}, but the table has {list(frame.columns)}.")
        if isinstance(roles, Mapping):
            roles = {c: check_option(f"The role of {c!r}", r, ROLES) for c, r in roles.items()}
        else:
            roles = {name: "use" if name in list(roles) else "ignore" for name in frame}
        self.marks_ = decimal_marks(frame.head(500).to_numpy().ravel())
        self.columns_ = {}
        for name, column in frame.items():
            role = roles.get(name)
            self.columns_[name] = _decide(self._typed(column, role), role, self.scale)
        if not self.used_:
            raise ValueError(
                "No column is left to cluster on: each is constant, almost empty, a name or a "
                "code. Name the ones to use with columns=[...]."
            )
        features = self.features(frame).select_dtypes("float")
        self.mean_, self.deviation_ = features.mean(), features.std(ddof=0).replace(0, 1.0)
        return self

    @property
    def used_(self) -> list[Hashable]:
        """The columns that the methods see."""
        return [name for name, plan in self.columns_.items() if plan.role != "ignore"]

    def observed(self, table: Any, names: list[Hashable]) -> pd.DataFrame:
        """These columns in their own units, with a gap for each word or marker among numbers."""
        frame = as_frame(table).reset_index(drop=True)
        if frame.columns.nlevels > 1:
            frame.columns = flat_names(frame.columns)
        frame = frame.rename(columns={c: n for n in names for c in frame if _same_name(c, n)})
        if lacking := [name for name in names if name not in frame.columns]:
            raise ValueError(f"The table lacks the columns {lacking}.")
        result = {}
        for name in names:
            plan = self.columns_[name]
            column = self._typed(frame[name], None if has_order(plan.dtype) else "category")
            if has_order(plan.dtype):
                column = _as_type(column, plan.dtype)
            result[name] = column.mask(column.isin(plan.markers)) if plan.markers else column
        return pd.DataFrame(result)

    def features(self, table: Any) -> pd.DataFrame:
        """The used columns, after logarithms and limits."""
        frame = self.observed(table, self.used_)
        for name in self.used_:
            plan = self.columns_[name]
            if plan.role == "category":
                frame[name] = frame[name].astype(object).astype("category")
            else:
                values = as_numbers(frame[name]).clip(*plan.limits)
                frame[name] = np.arcsinh(values / plan.knee) if plan.knee else values
        return frame

    def transform(self, table: Any) -> FloatArray:
        """Scaled numbers, and a column of 0 and 1 for each value of a category. Gaps are NaN."""
        parts = []
        for name, column in self.features(table).items():
            if (plan := self.columns_[name]).role == "category":
                values = _indicated(plan.values)
                known = column.isin(plan.values)
                parts += [np.where(known, column.astype(object) == v, np.nan) for v in values]
            else:
                parts.append((column - self.mean_[name]) / (self.deviation_[name] ** self.scale))
        return np.column_stack(parts)

    def gower_table(self, table: Any, filled: FloatArray) -> pd.DataFrame:
        """The ``features``, with their numbers taken from ``transform``'s matrix once it is filled.

        Two rows with few numbers in common could otherwise look equal, and bridge two clusters.
        """
        frame, start = self.features(table), 0
        for name in frame:
            if (plan := self.columns_[name]).role == "category":
                start += len(_indicated(plan.values))
            else:
                frame[name], start = filled[:, start], start + 1
        return frame.rename(columns=repr)

    def _typed(self, column: pd.Series, role: str | None) -> pd.Series:
        """A column of text, tidied, and read as numbers or dates if that is what it holds."""
        if column.dtype.kind == "f":
            return column.mask(np.isinf(column.to_numpy(float, na_value=np.nan)))
        if column.dtype.kind not in "OU" or column.dtype == "category":
            return column
        codes, cells = pd.factorize(column)
        cells = [(tidy(cell) or None) if isinstance(cell, str) else cell for cell in cells]
        column = pd.Series(
            np.array([*cells, None], object)[codes], column.index, object, column.name
        )
        return column if role == "category" else convert(column, self.marks_)


class FillGaps(TransformerMixin, BaseEstimator):
    """Fill each gap from the most similar row that has that column, among 1,000 random rows."""

    def __init__(self, random_state: int = 0) -> None:
        self.random_state = random_state

    def fit(self, X: FloatArray, y: Any = None) -> Self:
        """Choose the rows that lend their values."""
        self.donors_ = X[np.random.default_rng(self.random_state).permutation(len(X))[:MAX_DONORS]]
        self.mean_, self.variance_ = np.nanmean(X, axis=0), np.nanvar(X, axis=0)
        return self

    def transform(self, X: FloatArray) -> FloatArray:
        """A copy of ``X`` without gaps.

        Similarity is the squared distance over the columns that the row has. Where a donor has a
        gap, its expected value is used: the squared distance to the mean, plus the variance.
        """
        lacks = np.isnan(self.donors_)
        donors = np.where(lacks, 0, self.donors_ - self.mean_)
        squares = donors**2 + lacks * self.variance_
        filled, gappy = X.copy(), np.flatnonzero(np.isnan(X).any(axis=1))
        for part in blocks(len(gappy), len(donors)):
            rows = X[gappy[part]]
            gaps = np.isnan(rows)
            # The row's own squared length is the same for every donor, so it is left out.
            cost = ~gaps @ squares.T - 2 * np.where(gaps, 0, rows - self.mean_) @ donors.T
            for j in np.flatnonzero(gaps.any(axis=0)):
                best = np.where(lacks[:, j], np.inf, cost[gaps[:, j]]).argmin(axis=1)
                rows[gaps[:, j], j] = self.mean_[j] if lacks[:, j].all() else self.donors_[best, j]
            filled[gappy[part]] = rows
        return filled


def _same_name(a: Any, b: Any) -> bool:
    return isinstance(a, str) and isinstance(b, str) and tidy(a) == tidy(b)


def _as_type(column: pd.Series, dtype: Any) -> pd.Series:
    """The column as numbers, dates or ranks, with gaps for the words in it."""
    if dtype == "category":
        return column.astype(object).where(column.isin(dtype.categories)).astype(dtype)
    if column.dtype.kind == "O" or column.isna().all():
        read = {"M": pd.to_datetime, "m": pd.to_timedelta}.get(dtype.kind, pd.to_numeric)
        words = column.map(lambda cell: isinstance(cell, str)).astype(bool)
        return read(column.astype(object).mask(words), errors="coerce")
    if (column.dtype.kind == "M") != (dtype.kind == "M"):
        raise ValueError(f"Column {column.name!r} holds {column.dtype}, but was fitted as {dtype}.")
    return column


def _decide(column: pd.Series, role: str | None, scale: bool) -> Column:
    """Give a column its role, and note all that is done to its cells.

    ``role`` is the caller's wish: one of ``ROLES``, "use" for any but "ignore", or None.
    """
    notes = []
    if column.dtype == object and role != "category":
        is_word = column.map(lambda cell: isinstance(cell, str)).astype(bool)
        rest = as_frame(column.mask(is_word).to_frame()).iloc[:, 0]
        if rest.notna().sum() > is_word.sum() > 0 and has_order(rest.dtype):
            notes.append(f"{is_word.sum()} ô chữ (như “{column[is_word].iloc[0]}”) coi là trống")
            column = rest
    seen, ordered = column.dropna(), has_order(column.dtype)
    if role in ("number", "log") and not ordered:
        raise ValueError(f"Column {column.name!r} cannot have the role {role!r}: it holds text.")
    natural = "number" if ordered else "category"
    plan = Column(role if role in ROLES else natural, notes=notes, dtype=column.dtype)
    if role == "ignore":
        plan.reason, plan.describes = "theo yêu cầu", not _names_rows(seen)
    elif seen.nunique() < 2:
        plan.reason = "chỉ có một giá trị" if len(seen) else "không có giá trị nào"
    elif role is None:
        if re.fullmatch(rf"{LABEL_COLUMN}( \d+)?", str(column.name)):
            plan.reason, plan.describes = "nhãn của một lần phân cụm trước", False
        elif _names_rows(seen):
            plan.reason, plan.describes = "là tên hoặc mã", False
        elif len(seen) < (1 - MAX_GAPS) * len(column):
            plan.reason = f"trống {1 - len(seen) / len(column):.0%} số ô"
        elif not ordered and seen.nunique() > MAX_CATEGORIES:
            plan.reason = f"có tới {seen.nunique()} giá trị khác nhau"
    if plan.reason:
        plan.role = "ignore"
        return plan

    if plan.role == "category":
        plan.values, plan.dtype = list(pd.unique(seen.astype(object))), np.dtype(object)
    else:
        _plan_numbers(plan, seen, may_log=scale and role != "number")
    if gaps := int((column.isna() | column.isin(plan.markers)).sum()):
        plan.notes.append(f"điền {gaps} ô trống theo hàng giống nhất")
    return plan


def _names_rows(seen: pd.Series) -> bool:
    """Whether a column holds names or codes, judged by its heading and its values."""
    heading = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", tidy(str(seen.name))).lower()
    if seen.dtype.kind not in "fiu":
        text = not has_order(seen.dtype) and seen.dtype.kind != "b"
        return text and (bool(CODE_NAME.search(heading)) or seen.nunique() > len(seen) / 2)
    values = as_numbers(seen)
    if (values % 1).any() or len(distinct := np.unique(values)) < 2:
        return False
    steps, repeats = np.diff(distinct), len(values) - len(distinct)
    # Measurements that lay this close together would often coincide. Serial numbers do not.
    repeats_if_measured = np.log(2) / 2 * len(distinct) / np.median(steps)
    in_order = bool((np.diff(values) > 0).all())
    long_and_alike = (
        distinct[0] >= 1e6 and distinct[-1] < 1.25 * distinct[0] and (values % 10).any()
    )
    return bool(
        CODE_NAME.search(heading)
        or repeats_if_measured >= max(10, 10 * repeats)
        or (not repeats and (steps.mean() < 1.25 or (in_order and np.median(steps) <= 10)))
        or (not repeats and long_and_alike and not 1e9 <= distinct[0] < 2e9)  # Not Unix times.
    )


def _plan_numbers(plan: Column, seen: pd.Series, may_log: bool) -> None:
    """Find a column's markers, whether it needs a logarithm, and its far outliers."""
    values, plain = as_numbers(seen), seen.dtype.kind in "fiu"
    ends = list(np.unique(values)[[0, 1, -2, -1]]) if plain else []
    suspects = {end for end in ends if MARKER.fullmatch(f"{end:.15g}")}
    if suspects and len(np.unique(rest := values[~np.isin(values, list(suspects))])) > 1:
        low, high = rest.min() - np.ptp(rest), rest.max() + np.ptp(rest)
        far = [v for v in suspects if not low <= v <= high or v < 0 <= rest.min()]
        plan.markers = sorted(far)
        for marker in plan.markers:
            plan.notes.append(f"{(values == marker).sum()} ô ghi {marker:.15g} coi là trống")
        values = values[~np.isin(values, plan.markers)]

    if plan.role == "log" or (may_log and plain and len(np.unique(values)) > FEW_VALUES):
        knee = np.quantile(np.abs(values[values != 0]), 0.1)
        bulk = values[_inside(values)]
        before, after = skew(bulk - bulk[0]), skew(np.arcsinh(bulk / knee))
        # A small cluster far from the rest also skews a column, but gives it no long tail.
        q10, q50, q90, q99 = np.quantile(bulk, [0.1, 0.5, 0.9, 0.99])
        long_tail = q10 >= 0 and q99 - q90 > (q90 - q50) / 2
        if plan.role == "log" or (long_tail and before > MAX_SKEW and abs(after) < before):
            plan.role, plan.knee = "log", knee
            plan.notes.append(f"lấy logarit (độ lệch {before:.1f} còn {after:z.1f})")
    inside = _inside(np.arcsinh(values / plan.knee) if plan.knee else values)
    kept = values[inside]
    if not inside.all():
        plan.notes.append(f"{(~inside).sum()} giá trị quá xa được kéo về mép của phần còn lại")
    # A side with no outlier is open, so that new rows may go beyond it.
    plan.limits = (
        kept.min() if values.min() < kept.min() else -np.inf,
        kept.max() if values.max() > kept.max() else np.inf,
    )


def _inside(values: FloatArray) -> Any:
    low, high = fences(values)
    return ((low <= values) & (values <= high)) | (low == high)


def _indicated(values: Any) -> Any:
    """The values of a category that get a column of 0 and 1. Of two values, one is enough."""
    return values[:1] if len(values) == 2 else values
