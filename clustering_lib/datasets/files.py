"""The small data files that ship with the library. Nothing is ever downloaded."""

from pathlib import Path
from typing import Any

import pandas as pd

DATA = Path(__file__).parent / "data"


def read_table(name: str, **options: Any) -> pd.DataFrame:
    """Read the CSV file ``name``; ``options`` go to ``pandas.read_csv``."""
    return pd.read_csv(DATA / name, **options)
