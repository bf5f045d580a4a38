"""What ``compare_methods`` returns."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.pipeline import Pipeline

from clustering_lib.compare import evidence, report
from clustering_lib.compare.columns import LABEL_COLUMN
from clustering_lib.compare.saving import save_tables
from clustering_lib.compare.table import cluster_profile, cluster_traits
from clustering_lib.validation import FloatArray, IntArray, check_option


@dataclass(frozen=True, repr=False)
class Comparison:
    """What ``compare_methods`` found. Printed or shown in a notebook, it is a Vietnamese report.

    Attributes
    ----------
    scores : DataFrame
        One row a method: ``n_clusters``, ``smallest`` (the size of the smallest cluster),
        ``noise`` (a share), ``silhouette``, ``davies_bouldin`` and ``stability`` (mean ARI on
        random 80% parts). A score that does not apply is NaN.
    labels : DataFrame
        One column a method, with the table's index. "Auto" is the recommended one. Clusters are
        numbered from the largest.
    n_clusters : int
        The K of "Auto", also given to the methods that need one.
    table : DataFrame
        A copy of the table, with every column.
    data : array
        What the methods saw: the prepared columns, or the Gower matrix if ``mixed``.
    mixed : bool
        Whether the table has a category or a date, apart from names, codes and constants.
    rows : array
        The positions of the rows in ``data``: all, or 5,000 of a larger mixed table.
    pipeline : Pipeline
        The fitted steps "prepare", "fill" and "cluster" (an ``AutoCluster``).
    curve : DataFrame
        One row for each K: K-Means's ``silhouette``, the same on a ``null`` table, and the
        mixture's ``icl`` above its least value.
    leak, null_leak : float
        The least leak (see ``AutoCluster``) found in the table, and in single blobs like it.
    """

    scores: pd.DataFrame
    labels: pd.DataFrame
    n_clusters: int
    table: pd.DataFrame
    data: FloatArray
    mixed: bool
    rows: IntArray
    pipeline: Pipeline
    curve: pd.DataFrame
    leak: float
    null_leak: float

    @property
    def has_structure(self) -> bool:
        """Whether the clusters are clearly better apart than any cut through a single blob."""
        return self.leak < evidence.MARGIN * self.null_leak

    @cached_property
    def observed(self) -> pd.DataFrame:
        """The table without names and codes, with numbers as numbers and nothing filled in."""
        prepare = self.pipeline["prepare"]
        names = [name for name, plan in prepare.columns_.items() if plan.describes]
        return prepare.observed(self.table, names).set_axis(self.table.index)

    @cached_property
    def decisions(self) -> pd.DataFrame:
        """One row a column of the table: its ``role``, and a ``note`` on what was done and why."""
        plans = self.pipeline["prepare"].columns_
        rows = [
            (plan.role, plan.reason if plan.role == "ignore" else "; ".join(plan.notes))
            for plan in plans.values()
        ]
        return pd.DataFrame(rows, self.table.columns, ["role", "note"])

    @cached_property
    def traits(self) -> pd.DataFrame:
        """What sets each recommended cluster apart: up to three rows for each, strongest first.

        ``inside`` and ``outside`` are the ``summary`` (median, mean, or share of ``value``) of
        ``column`` in the cluster and in all other rows, in the table's own units.
        """
        return cluster_traits(self.observed, self.labels["Auto"].to_numpy())

    @cached_property
    def gap_columns(self) -> list[Hashable]:
        """The used columns whose empty cells the recommended clusters largely follow."""
        labels, used = self.labels["Auto"].to_numpy(), self.pipeline["prepare"].used_
        return [name for name in used if evidence.follows_gaps(self.observed[name], labels)]

    def profile(self, method: str = "Auto") -> pd.DataFrame:
        """The ``cluster_profile`` of one method's clusters, from observed values only."""
        check_option("method", method, list(self.labels))
        return cluster_profile(self.observed, self.labels[method])

    def predict(self, table: Any) -> pd.Series:
        """The recommended cluster of each row of a new table, which needs only the used columns."""
        renumber = np.zeros(self.n_clusters, dtype=np.intp)
        renumber[self.pipeline["cluster"].labels_] = self.labels["Auto"]
        with config_context(transform_output="default"):
            labels = renumber[self.pipeline.predict(table)]
        return pd.Series(labels, table.index if hasattr(table, "iloc") else None, name="Auto")

    def save(self, path: str | Path) -> None:
        """Write every row and column of the table, and the recommended label in a column "Cụm".

        An xlsx file also gets the profile and the report, on sheets of their own. A CSV file is
        UTF-8 as Excel expects it, with an apostrophe before any text that Excel would run.
        """
        table, index = self.table, self.table.index
        if index.names != [None] or not index.equals(pd.RangeIndex(len(table))):
            table = table.reset_index(allow_duplicates=True)
        names = [LABEL_COLUMN, *(f"{LABEL_COLUMN} {i + 2}" for i in range(table.shape[1]))]
        name = next(name for name in names if name not in table.columns)
        profile = self.profile().rename(columns={"n_rows": "Số hàng"}).rename_axis(name)
        sheets = {
            "Dữ liệu": table.assign(**{name: self.labels["Auto"].to_numpy()}),
            "Hồ sơ cụm": profile.reset_index(allow_duplicates=True),
            "Báo cáo": pd.DataFrame({"Báo cáo": repr(self).splitlines()}),
        }
        save_tables(Path(path).expanduser(), sheets)

    def __repr__(self) -> str:
        return report.as_text(self)

    def _repr_html_(self) -> str:
        return report.as_html(self)
