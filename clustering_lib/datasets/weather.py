"""Four years of daily weather in one city."""

import pandas as pd

from clustering_lib.datasets.files import read_table


def load_weather() -> pd.DataFrame:
    """The weather in Seattle on each of the 1,461 days from 2012 to 2015.

    Measured by NOAA, and a work of the US Government. This copy comes from the ``vega-datasets``
    package.

    Returns
    -------
    DataFrame
        Columns ``date``, ``precipitation`` (in mm), ``temp_max`` and ``temp_min`` (in degrees
        Celsius), and ``wind``. The package gives the wind's unit as km/h, but its values are
        more plausible as m/s.
    """
    return read_table("weather.csv", parse_dates=["date"])
