"""Read a CSV, TSV or xlsx file, and find the table among its titles, totals and signatures."""

import csv
import io
import json
import re
import warnings
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from clustering_lib.compare.cells import MISSING, convert, decimal_marks, is_value, readings, tidy
from clustering_lib.validation import check_int, check_option

MARGIN = 30  # Titles and signatures are looked for in this many rows at each end.
SAMPLE = 500  # Rows from which the kind of each column is judged.
TOTAL = re.compile(r"(?i)(tổng( cộng| số)?|cộng|(grand |sub)?totals?|sum) ?(:.*)?")
AVERAGE = re.compile(r"(?i)((điểm )?trung bình|tb|average|mean) ?:?")


def read_table(
    path: Any,
    *,
    sheet: str | None = None,
    header: int | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    dayfirst: bool | None = None,
    encoding: str | None = None,
    as_text: bool = False,
) -> pd.DataFrame:
    """Read a CSV, TSV or xlsx file as people save it.

    Titles above the header, empty rows and columns, totals and signatures are left out, and
    ``table.attrs["notes"]`` lists those that held something. ``7,5``, ``15.000 đ`` and ``12%``
    become numbers, ``31/01/2024`` a date and ``#DIV/0!`` a gap. A code with a leading zero stays
    text. The options are needed only when an error or a warning asks for one.

    Parameters
    ----------
    path : str, Path or open file
    sheet : str, optional
        The sheet of an xlsx file. By default, the first visible one that is not a mere cover.
    header : int, optional
        The row that holds the column names, counted from 1 as in a spreadsheet; 0 if none does.
    sep : str, optional
        The separator of a text file.
    decimal : {".", ","}, optional
        The decimal mark, for a file in which every number could be read both ways (``1.234``).
    dayfirst : bool, optional
        Whether ``01/02/2024`` is in February. By default the column's other dates decide; if
        they cannot, the day comes first and a warning says so.
    encoding : str, optional
        For a text file that is neither UTF-8 nor UTF-16, such as "cp1258".
    as_text : bool
        Convert nothing: every cell is a string, and an empty cell is "".
    """
    notes: list[str] = []
    rows, workbook = _rows(path, sheet, sep, encoding, notes)
    width = max(map(len, rows), default=0)
    padded = [row + [""] * (width - len(row)) for row in rows]
    grid = pd.DataFrame(padded, index=range(1, len(rows) + 1), dtype=object)
    filled = grid != ""
    grid = grid.loc[filled.any(axis=1), filled.any(axis=0)]
    if grid.empty:
        raise ValueError("The file is empty.")

    names, body = _split_header(grid, header)
    body = _without_footer(body)
    if body.empty:
        raise ValueError(f"The file has the column names {names} but no rows below them.")
    if not workbook and body.index[0] > grid.index[0]:
        _refuse_long_rows(rows, body.index)
    for number, row in grid.drop(body.index).iterrows():
        if not set(row) <= {"", *names}:
            text = " | ".join(str(cell) for cell in row if cell != "")
            notes.append(f"Dòng {number} không phải dữ liệu: {text[:60]}")
    used = [bool(name) or (body[c] != "").any() for name, c in zip(names, body, strict=True)]
    table = body.loc[:, used].reset_index(drop=True)
    table.columns = _distinct([name for name, keep in zip(names, used, strict=True) if keep])
    if as_text:
        table = table.map(str)
    else:
        marks = decimal_marks(table.head(SAMPLE).to_numpy().ravel())
        if decimal is not None:
            marks = {check_option("decimal", decimal, [".", ","])}
        table = pd.DataFrame({name: convert(table[name], marks, dayfirst) for name in table})
    table.attrs["notes"] = notes
    return table


def read_cells(path: Any) -> list[list[str]]:
    """Every row of a CSV, TSV or xlsx file as text, with no search for a header or for types."""
    return [[str(cell) for cell in row] for row in _rows(path, None, None, None, [])[0]]


def _rows(
    path: Any, sheet: str | None, sep: str | None, encoding: str | None, notes: list[str]
) -> tuple[list[list[Any]], bool]:
    """The file's rows, and whether it is a workbook."""
    content = path.read() if hasattr(path, "read") else Path(path).expanduser().read_bytes()
    if content[:4] == b"PK\x03\x04":
        return _sheet_rows(content, sheet, notes), True
    return _text_rows(content, sep, encoding), False


def _text_rows(content: bytes | str, sep: str | None, encoding: str | None) -> list[list[str]]:
    if isinstance(content, bytes):
        try:
            content = content.decode(encoding or json.detect_encoding(content))
        except UnicodeDecodeError as error:
            raise ValueError(
                "The file is neither an xlsx workbook nor UTF-8 or UTF-16 text. Save it as "
                "'CSV UTF-8' or as xlsx without a password, or give its encoding, such as "
                "encoding='cp1258'. The old xls format is not read."
            ) from error
    text = content.removeprefix("\ufeff")
    # The longer lines are the table's own; titles and blank lines would mislead the sniffer.
    lines = sorted(filter(str.strip, text[:100_000].splitlines()[:40]), key=len)
    sample = "\n".join(lines[len(lines) // 2 :])
    sniffer = csv.Sniffer()
    sniffer.preferred = ["\t", ";", ",", "|"]
    try:
        if sep is None and re.search(r"[\t;,|]", sample):
            sep = sniffer.sniff(sample, "".join(sniffer.preferred)).delimiter
        stream = io.StringIO(text, newline=None)
        rows = list(csv.reader(stream, delimiter=sep or ",", skipinitialspace=True))
    except csv.Error as error:
        raise ValueError(
            f"The lines cannot be split into columns ({error}). Check the file's quotation marks, "
            "or give its separator, such as sep=';'."
        ) from error
    if runaway := [c for row in rows[-1:] for c in row if c.count("\n") > 1 and c[-1] == "\n"]:
        raise ValueError(f"A quotation mark before {runaway[0][:30]!r} is never closed.")
    return [[tidy(cell) for cell in row] for row in rows]


def _refuse_long_rows(rows: list[list[str]], numbers: pd.Index) -> None:
    """Refuse a line with more cells than the header: its values are in the wrong columns."""
    width = max(map(len, rows[: numbers[0] - 1]))
    for number in numbers:
        if any(rows[number - 1][width:]):
            raise ValueError(
                f"Row {number} has {len(rows[number - 1])} cells but the header has {width}. Put "
                "quotation marks around a value that holds the separator, or give sep=."
            )


def _sheet_rows(content: bytes, sheet: str | None, notes: list[str]) -> list[list[Any]]:
    from openpyxl import load_workbook

    try:
        book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    except (BadZipFile, KeyError, OSError) as error:
        raise ValueError("The file is damaged or not an xlsx workbook. Save it as xlsx.") from error
    visible = [page.title for page in book.worksheets if page.sheet_state == "visible"]
    pages = {}
    for name in visible if sheet is None else [check_option("sheet", sheet, book.sheetnames)]:
        book[name].reset_dimensions()  # Some programs record a wrong size.
        pages[name] = [[_cell_value(cell) for cell in row] for row in book[name].iter_rows()]
    # A cover or a page of remarks is far smaller than the table.
    sizes = {name: sum(len(row) - row.count("") for row in rows) for name, rows in pages.items()}
    first, *others = (name for name in pages if 4 * sizes[name] >= max(sizes.values()))
    if others:
        warnings.warn(
            f"The sheet {first!r} is read. For one of {others}, give sheet=.", stacklevel=4
        )
    if len(pages) > 1:
        notes.append(f"Tệp có {len(pages)} trang tính; trang được đọc là {first}.")
    return pages[first]


def _cell_value(cell: Any) -> Any:
    value = cell.value
    if value is None or isinstance(value, str | bool):
        return "" if value is None else tidy(str(value))
    if isinstance(value, int) and re.fullmatch("00+", cell.number_format):
        return str(value).zfill(len(cell.number_format))  # A code, shown with leading zeros.
    return value


def _split_header(grid: pd.DataFrame, header: int | None) -> tuple[list[str], pd.DataFrame]:
    """The column names, with "" for a column that has none, and the rows below them."""
    if header is not None:
        if check_int("header", header, minimum=0) == 0:
            return [""] * grid.shape[1], grid
        if header not in grid.index:
            raise ValueError(f"header={header}, but that row of the file is empty.")
        return [str(cell) for cell in grid.loc[header]], grid.loc[header + 1 :]

    cells = grid.head(SAMPLE).to_numpy()
    filled, values = cells != "", np.vectorize(is_value, otypes=[bool])(cells)
    numeric = 2 * values.sum(axis=0) >= filled.sum(axis=0).clip(1)
    # A title fills a cell or two. The header fills most of the columns that are in regular use,
    # not counting the first, which may number the rows and have no name.
    regular = np.flatnonzero(filled.sum(axis=0) >= filled.sum(axis=0).max() / 2)
    regular = regular[1:] if len(regular) > 1 else regular
    first = last = int(np.argmax(filled[:MARGIN, regular].mean(axis=1) > 0.5))
    # A row of words that fills the header's gaps is its second row.
    while last + 2 < len(cells) and numeric.any() and not values[last + 1].any():
        if not (filled[last + 1] & ~filled[last] & numeric).any():
            break
        last += 1
    if first == last > 0 and filled[first - 1].sum() > 1:
        first -= 1
    names = _join_names(cells[first : last + 1])
    _refuse_data_as_names(names, cells[last + 1 :], numeric)

    start = last + 1
    if start + 1 < len(cells):  # Units, or the column numbers (1), (2), ... of a printed form.
        below = [str(cell) for cell in cells[start] if cell != ""]
        units = not values[start].any() and set(cells[start, ~numeric]) <= MISSING
        units &= not any(cell in cells[start + 1 :] for cell in set(below) - MISSING)
        start += (units and numeric.any()) or below[:2] == ["(1)", "(2)"]
    return names, grid.iloc[start:]


def _join_names(rows: np.ndarray) -> list[str]:
    """Each column's lowest name, after the name of its group if it would otherwise repeat."""
    names, groups, group = [], [], ""
    for column in rows.T:
        parts = [" ".join(str(cell).split()) for cell in column if cell != ""]
        group = parts[0] if len(parts) > 1 else group
        names.append(parts[-1] if parts else "")
        groups.append(group)
    return [
        f"{group} {name}".strip() if name and names.count(name) > 1 else name
        for name, group in zip(names, groups, strict=True)
    ]


def _refuse_data_as_names(names: list[str], rows: np.ndarray, numeric: np.ndarray) -> None:
    """Refuse a header whose cells would fit into the columns of numbers below them."""
    fits = []
    for position in np.flatnonzero(numeric):
        name = names[position]
        below = [number for cell in rows[:, position] for number in readings(cell).values()]
        if not is_value(name):
            return
        if below and (own := readings(name)):
            fits.append(any(abs(x - np.mean(below)) <= np.ptp(below) for x in own.values()))
    counting = any(names == [str(i + start) for i in range(len(names))] for start in (0, 1))
    if fits and all(fits) and not counting:
        raise ValueError(
            f"The column names {names} look like a row of data. Give read_table header=0 if the "
            "file has no header, or else the number of the header's row, such as header=1."
        )


def _without_footer(body: pd.DataFrame) -> pd.DataFrame:
    """Drop the rows of totals, and the notes and signatures below the table."""
    if len(body) < 2:
        return body
    cells = body.to_numpy()
    filled = cells != ""
    regular = filled.mean(axis=0) >= 0.5
    values = np.vectorize(is_value, otypes=[bool])(cells[:SAMPLE])
    numeric = 2 * values.sum(axis=0) > filled[:SAMPLE].sum(axis=0)
    labels = [str(cell) for cell in cells[np.arange(len(cells)), filled.argmax(axis=1)]]
    totals = np.array([bool(TOTAL.fullmatch(label)) for label in labels])
    totals[:-MARGIN] &= ~filled[:-MARGIN, regular].all(axis=1)
    end = len(cells)
    while end > max(1, len(cells) - MARGIN):
        row, has = cells[end - 1], filled[end - 1]
        words = not any(map(is_value, row[numeric])) and has[regular].mean() <= 0.5
        detached = (np.diff(body.index[max(0, end - 4) : end]) > 1).any()
        note = words and (detached or has[numeric].any() or not has[regular.argmax()])
        if not (note or totals[end - 1] or _sums_up(cells[:end, numeric], labels[end - 1])):
            break
        end -= 1
    return body.iloc[:end][~totals[:end]]


def _sums_up(cells: np.ndarray, label: str) -> bool:
    """Whether the last row holds a column's sum, or is called an average and holds its mean."""
    for column in cells.T:
        for mark, last in readings(column[-1]).items():
            average = AVERAGE.fullmatch(label)
            near = [abs(readings(cell).get(mark, 0)) for cell in column[:-1][-SAMPLE:]]
            if not average and not abs(last) > 3 * max(near):  # Small counts can match by chance.
                continue
            above = [found[mark] for found in map(readings, column[:-1]) if mark in found]
            if above and np.isclose(last, np.sum(above), rtol=1e-6, atol=0):
                return True
            if above and average and np.isclose(last, np.mean(above), rtol=0.01):
                return True
    return False


def _distinct(names: list[str]) -> list[str]:
    result: list[str] = []
    for position, name in enumerate(names, 1):
        name = name or f"Cột {position}"
        result.append(f"{name} (cột {position})" if name in result else name)
    return result
