from datetime import date, time
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from clustering_lib import gower_distances


def test_negative_values_use_the_range():
    assert gower_distances([[-8], [-2], [0]])[np.triu_indices(3, 1)].tolist() == [0.75, 1, 0.25]


def test_mixed_table_matches_the_definition():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "income": rng.normal(1e7, 3e6, 30),
            "city": rng.choice(["Huế", "Vinh", "Hà Nội"], 30),
            "postcode": rng.choice([10000, 70000, 53000], 30),
            "constant": 4,
            "joined": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 99, 30), "D"),
        }
    )
    days = np.ptp(table.joined)
    expected = [
        [
            2 * abs(a.income - b.income) / np.ptp(table.income)
            + (a.city != b.city)
            + 3 * (a.postcode != b.postcode)
            + abs(a.joined - b.joined) / days
            for b in table.itertuples()
        ]
        for a in table.itertuples()
    ]
    result = gower_distances(table, categorical=["postcode"], weights=[2, 1, 3, 1, 1])
    np.testing.assert_allclose(result, np.array(expected) / 8)


def test_lists_and_object_arrays_keep_their_numbers():
    rows = [[0, "a"], [1, "a"], [4, "b"]]
    for table in (rows, np.array(rows, dtype=object)):
        assert gower_distances(table)[0].tolist() == [0, 0.125, 1]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (pd.DataFrame({"age": [1, np.inf]}), {}, "infinity in column 'age'"),
        ([1, 2], {}, "rows and columns"),
        ([[1], [2]], {"categorical": ["x"]}, "lacks"),
        ([[1], [2]], {"weights": [-1]}, "weights"),
        (np.zeros((20_001, 1)), {}, "at most 20,000"),
    ],
)
def test_bad_input_names_its_cause(table, options, message):
    with pytest.raises(ValueError, match=message):
        gower_distances(table, **options)


def test_new_rows_are_measured_with_the_ranges_of_the_table():
    table = [[0, "a"], [4, "b"]]
    assert gower_distances(table, [[8, "c"], [1, "a"]]).tolist() == [[1.5, 1], [0.125, 0.875]]
    with pytest.raises(ValueError, match="numeric in the first table, but not here"):
        gower_distances(table, [["8", "a"]])
    with pytest.raises(ValueError, match="needs the columns"):
        gower_distances(table, [[8]])


def test_a_gap_leaves_its_column_out_of_the_mean():
    table = pd.DataFrame({"x": [0, 4, None, 1], "y": [0, 1, 2, None], "c": ["a", "b", None, "a"]})
    expected = [
        [0, (1 + 0.5 + 2) / 4, 1, 0.25 / 3],
        [(1 + 0.5 + 2) / 4, 0, 0.5, (0.75 + 2) / 3],
        [1, 0.5, 0, 1],
        [0.25 / 3, (0.75 + 2) / 3, 1, 0],
    ]
    np.testing.assert_allclose(gower_distances(table, weights=[1, 1, 2]), expected)
    new = pd.DataFrame({"x": [None], "y": [1], "c": [None]})
    np.testing.assert_allclose(gower_distances(table, new), [[0.5, 0, 0.5, 1]])


DAYS = pd.Series(pd.to_datetime(["2024-01-01", "2024-01-02", "2024-01-05", None]))


@pytest.mark.parametrize(
    "column",
    [
        [Decimal(20), Decimal(21), Decimal(24), None],
        [Fraction(0), Fraction(1, 4), Fraction(1), None],
        pd.array([0, 1, 4, None], dtype="Int64"),
        pd.Series([0, 1.0, 4, pd.NA], dtype=object),
        pd.arrays.SparseArray([0, 1, 4, np.nan]),
        pd.Categorical(["S", "M", "XXL", None], ["S", "M", "L", "XL", "XXL"], ordered=True),
        [date(2024, 1, 1), date(2024, 1, 2), date(2024, 1, 5), None],
        [time(8), time(9), time(12), None],
        DAYS,
        DAYS.dt.tz_localize("UTC"),
        DAYS.dt.to_period("D"),
        DAYS - DAYS[0],
    ],
)
def test_every_ordered_type_keeps_its_order(column):
    table = pd.DataFrame({"x": column})
    before = table.copy()
    np.testing.assert_allclose(gower_distances(table)[0], [0, 0.25, 1, 1])
    np.testing.assert_allclose(gower_distances(table, table[1:2]), [[0.25, 0, 0.75, 1]])
    assert table.equals(before)


@pytest.mark.parametrize("dtype", ["category", "string", "boolean"])
def test_unordered_types_are_categories(dtype):
    table = pd.DataFrame({"x": pd.Series([True, False, True]).astype(dtype)})
    assert gower_distances(table)[0].tolist() == [0, 1, 0]


def test_an_array_that_numpy_turned_into_text_keeps_its_numbers():
    rows = [[0.1, "a"], [5.2, "a"], [1.0, "b"]]
    np.testing.assert_array_equal(gower_distances(np.array(rows)), gower_distances(rows))
