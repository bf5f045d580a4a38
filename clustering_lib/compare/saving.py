"""Write tables so that Excel shows their text as it is, and runs none of it."""

import io
from datetime import date, time, timedelta
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

MAX_SHEET_ROWS = 1_048_575  # Excel's limit, less the header.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def save_tables(path: Path, sheets: dict[str, pd.DataFrame]) -> None:
    """Write all the tables to an xlsx file, or the first to a CSV file."""
    table = next(iter(sheets.values()))
    if path.suffix.lower() == ".csv":
        safe = table.apply(lambda c: c.map(_inert) if c.dtype.kind in "OU" else c)
        content = safe.rename(columns=_inert).to_csv(index=False).encode("utf-8-sig")
    elif path.suffix.lower() != ".xlsx":
        raise ValueError(f"The file's name must end in .xlsx or .csv, got {path.name!r}.")
    elif len(table) > MAX_SHEET_ROWS:
        raise ValueError(f"A sheet holds at most {MAX_SHEET_ROWS:,} rows. Save as .csv.")
    else:
        content = _workbook(sheets)
    path.write_bytes(content)  # Only now, so that an error above leaves an older file whole.


def _inert(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell


def _workbook(sheets: dict[str, pd.DataFrame]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell
    from openpyxl.utils import get_column_letter

    def cell(sheet: Any, value: Any) -> Any:
        if isinstance(value, date | time | timedelta) and not getattr(value, "tzinfo", None):
            return value
        # Excel keeps 15 digits of a number, so a longer code must be text.
        exact = isinstance(value, float) or (
            isinstance(value, Real) and -1e15 < float(value) < 1e15
        )
        if value is None or (exact and np.isfinite(float(value))):
            return value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", str(value)))
        text.data_type = "s"  # Otherwise a leading = would make it a formula.
        return text

    book = Workbook(write_only=True)
    for title, table in sheets.items():
        sheet = book.create_sheet(title)
        sheet.freeze_panes = "A2"
        for position, (name, column) in enumerate(table.head(100).items(), 1):
            width = max(len(str(value)) for value in [name, *column])
            sheet.column_dimensions[get_column_letter(position)].width = min(width + 2, 60)
        sheet.append([cell(sheet, str(name)) for name in table.columns])
        for row in np.where(table.isna(), None, table.astype(object)):
            sheet.append([cell(sheet, value) for value in row])
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()
