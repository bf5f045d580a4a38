"""Real networks, each as a table of nodes and a symmetric matrix of weights."""

import numpy as np
import pandas as pd

from clustering_lib.datasets.files import read_table
from clustering_lib.validation import FloatArray


def _read_network(name: str) -> tuple[pd.DataFrame, FloatArray]:
    nodes, edges = read_table(f"{name}_nodes.csv"), read_table(f"{name}_edges.csv")
    W = np.zeros((len(nodes), len(nodes)))
    W[edges["i"], edges["j"]] = edges["weight"]
    return nodes, W + W.T


def load_flights() -> tuple[pd.DataFrame, FloatArray]:
    """Flights in 2008 between 276 airports of the contiguous United States.

    Returns
    -------
    airports : DataFrame
        ``code``, ``name``, and ``longitude`` and ``latitude`` in degrees.
    W : array of shape (276, 276)
        The number of flights between two airports, in both directions together.

    Notes
    -----
    Source: the U.S. Bureau of Transportation Statistics and Data.gov, works of the U.S.
    Government, as shipped in ``vega-datasets`` 3.2.1 and extracted by ``tools/data/networks.py``.
    """
    return _read_network("flights")


def load_karate() -> tuple[pd.DataFrame, FloatArray]:
    """The ties between 34 members of a karate club, which later split in two.

    Returns
    -------
    members : DataFrame
        ``faction`` is 0 for those who joined the instructor (row 0), and 1 for those who stayed
        with the administrator (row 33). ``x`` and ``y`` are only places in a drawing.
    W : array of shape (34, 34)
        1 for each of the 78 ties, and 0 elsewhere.

    Notes
    -----
    Source: Zachary (1977), An information flow model for conflict and fission in small groups, as
    shipped in ``networkx`` 3.6.1 (BSD 3-clause) and extracted by ``tools/data/networks.py``.
    """
    return _read_network("karate")
