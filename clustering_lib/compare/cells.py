"""Numbers and dates as people type them: ``7,5``, ``15.000 đ``, ``31/01/2024``."""

import re
import unicodedata
import warnings
from collections.abc import Collection, Iterable
from datetime import UTC, date, datetime
from typing import Any

import numpy as np
import pandas as pd

MISSING = {"", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "-", "–", "—", "?"}
MISSING |= {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}
# A leading zero, or more digits than a float holds, makes a code and not a number.
CODE = re.compile(r"'?(0\d+|\d{16,})")
UNIT = re.compile(r"(?i)\s*(vn[dđ]|đồng|đ|₫|usd|[$€£¥%])\s*")
DONG = re.compile(r"(?i)vnd|đ|₫")
NUMBER = {
    mark: re.compile(
        rf"[+-]?(([1-9]\d{{0,2}}([{other} '’]\d{{3}})+|\d+)([{mark}]\d*)?|[{mark}]\d+)"
        r"([eE][+-]?\d+)?",
        re.ASCII,
    )
    for mark, other in [(".", ","), (",", ".")]
}
YEAR_FIRST = re.compile(r"(\d{4})[/.-](\d\d?)[/.-](\d\d?)([ T].*)?")
YEAR_LAST = re.compile(r"(\d\d?)[/. -](\d\d?|[A-Za-z]{3})[/. -](\d{4}|\d\d)( .*)?")
MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]


def tidy(text: str) -> str:
    """``text`` in Unicode's composed form, with ordinary spaces and none at its ends."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").strip()


def readings(cell: Any) -> dict[str, float]:
    """The number in ``cell`` under each decimal mark that fits it; empty if there is none."""
    if not isinstance(cell, str):
        number = isinstance(cell, int | float) and not isinstance(cell, bool)
        return dict.fromkeys(NUMBER, float(cell)) if number else {}
    text = UNIT.sub("", unicodedata.normalize("NFKC", cell)).replace("−", "-")
    text = re.sub(r"^\((.*)\)$|^(.*\d)-$", r"-\1\2", text)  # Accountants' negative numbers.
    found = {
        mark: float(re.sub(rf"[^\deE+{mark}-]", "", text).replace(mark, "."))
        / (100 if "%" in cell else 1)
        for mark, pattern in NUMBER.items()
        if pattern.fullmatch(text)
    }
    if len(found) == 2 and DONG.search(cell):  # The dong has no fractions: 15.000 đ is 15,000.
        return dict.fromkeys(NUMBER, max(found.values(), key=abs))
    return found


def is_value(cell: Any) -> bool:
    """Whether ``cell`` holds a number or a date, as a column's name seldom does."""
    return bool(readings(cell)) or _looks_like_date(cell)


def decimal_marks(cells: Iterable[Any]) -> set[str]:
    """The decimal marks shown by cells that can be read in one way only, such as ``7,5``."""
    texts = {cell for cell in cells if isinstance(cell, str) and not DONG.search(cell)}
    return {mark for found in map(readings, texts) if len(found) == 1 for mark in found}


def convert(
    column: pd.Series, marks: Collection[str] = (), dayfirst: bool | None = None
) -> pd.Series:
    """Turn a column of tidy cells into numbers or dates, if most of its cells are such.

    A word among them ("vắng") stays as it is, and the column then has the type ``object``.
    ``marks`` are the decimal marks of the rest of the table, which settle a cell like ``1.234``.
    """
    codes, unique = pd.factorize(column.mask(column.isin(MISSING)))
    cells = unique.tolist()
    values = _plain_numbers(cells)
    if values is None:
        values = cells
        counts = np.bincount(codes[codes >= 0])
        common = np.argsort(-counts, kind="stable")[:1000]

        def mostly(test: Any) -> bool:
            return 2 * sum(counts[i] for i in common if test(cells[i])) > counts[common].sum()

        if any(isinstance(cell, str) and CODE.fullmatch(cell) for cell in cells):
            values = [str(cell).removeprefix("'") for cell in cells]
        elif mostly(_looks_like_date):
            values = _dates(cells, column.name, dayfirst)
        elif mostly(readings):
            values = _numbers(cells, column.name, marks)
    result = pd.Series(values, dtype=None if len(values) else float).reindex(codes)
    if result.dtype.kind == "f" and ((result % 1 == 0) & (result.abs() < 2**53)).all():
        result = result.astype(np.int64)
    return result.set_axis(column.index).rename(column.name)


def _plain_numbers(cells: list[Any]) -> Any:
    """The cells as floats if a program wrote them, which is ten times quicker to read."""
    text = "\n" + "\n".join(map(str, cells)) + "\n"
    if re.search(r"[^\d.eE+\n-]|\n0\d|\n\d{16,}\n", text):
        return None
    if "." in text and not re.search(r"\.(\d{1,2}|\d{4,})\n|\n-?0\.", text):
        return None  # Every point may separate thousands.
    try:
        return np.array(cells, dtype=np.float64)
    except ValueError:
        return None


def _numbers(cells: list[Any], name: Any, marks: Collection[str]) -> np.ndarray:
    marks = decimal_marks(cells) or marks
    values = []
    for cell in cells:
        found = readings(cell)
        options = set(found.values())
        if len(options) == 2 and len(marks) != 1:
            raise ValueError(
                f"In column {name!r}, {cell!r} may be {min(options):g} or {max(options):g}. "
                "Give read_table the decimal mark: decimal=',' or decimal='.'."
            )
        number = found[next(iter(marks))] if len(options) == 2 else next(iter(options), None)
        whole = number is not None and number.is_integer() and abs(number) < 2**53
        values.append(cell if number is None else int(number) if whole else number)
    words = any(isinstance(value, str) for value in values)
    return np.array(values, dtype=object if words else np.float64)


def _looks_like_date(cell: Any) -> bool:
    if isinstance(cell, str):
        return bool(YEAR_FIRST.fullmatch(cell) or YEAR_LAST.fullmatch(cell))
    return isinstance(cell, date)


def _dates(cells: list[Any], name: Any, dayfirst: bool | None) -> list[Any]:
    day_first = [_date(cell, True) for cell in cells]
    month_first = [_date(cell, False) for cell in cells]
    if dayfirst is None and day_first != month_first:
        pairs = list(zip(cells, day_first, month_first, strict=True))
        only_day = [cell for cell, a, b in pairs if a and not b]
        only_month = [cell for cell, a, b in pairs if b and not a]
        if only_day and only_month:
            raise ValueError(
                f"Column {name!r} has the day first in {only_day[0]!r} and the month first in "
                f"{only_month[0]!r}. Correct the file, or give read_table dayfirst=True or False."
            )
        if not only_day and not only_month:
            example = next(cell for cell, a, b in pairs if a != b)
            warnings.warn(
                f"In column {name!r}, {example!r} is read with the day first. Give read_table "
                "dayfirst=True to confirm this, or dayfirst=False if the month comes first.",
                stacklevel=2,
            )
        dayfirst = not only_month
    chosen = month_first if dayfirst is False else day_first
    return [value or cell for value, cell in zip(chosen, cells, strict=True)]


def _date(cell: Any, dayfirst: bool) -> datetime | None:
    if not isinstance(cell, str):
        return cell if isinstance(cell, datetime) else None
    if match := YEAR_FIRST.fullmatch(cell):
        year, month, day, clock = match.groups("")
    elif match := YEAR_LAST.fullmatch(cell):
        day, month, year, clock = match.groups("")
        if month.lower() in MONTHS:
            month = str(MONTHS.index(month.lower()) + 1)
        elif not dayfirst:
            day, month = month, day
        if len(year) == 2:
            year = str(datetime.strptime(year, "%y").year)
    else:
        return None
    if half := re.fullmatch(r"(?i) (\d\d?)(:[\d:]+) ?(AM|PM|SA|CH)", clock):
        clock = f" {int(half[1]) % 12 + 12 * (half[3].upper() in ('PM', 'CH'))}{half[2]}"
    clock = re.sub(r"^ (\d):", r" 0\1:", clock)
    try:
        moment = datetime.fromisoformat(f"{year}-{month:0>2}-{day:0>2}{clock}")
    except ValueError:
        return None
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
