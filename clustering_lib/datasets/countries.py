"""Income and life expectancy around the world."""

import pandas as pd

from clustering_lib.datasets.files import read_table


def load_countries() -> pd.DataFrame:
    """Income and life expectancy in 187 countries and territories.

    Published by the Gapminder Foundation under CC BY 4.0. This copy comes from the
    ``vega-datasets`` package, which does not give its year; the figures are not current.

    Returns
    -------
    DataFrame
        Columns ``country`` (in English), ``income`` (GDP per person, in dollars at purchasing
        power parity) and ``life_expectancy`` (in years).
    """
    return read_table("countries.csv")
