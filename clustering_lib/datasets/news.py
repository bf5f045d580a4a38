"""Vietnamese sentences in the style of news, and their embeddings."""

import numpy as np
import pandas as pd

from clustering_lib.datasets.files import DATA, read_table
from clustering_lib.validation import FloatArray


def load_news() -> pd.DataFrame:
    """400 short Vietnamese sentences in the style of news, on six topics of about equal size.

    The sentences are model-written and model-labelled, for this book, and share its CC BY 4.0
    licence. They report no real events and are no medical or financial advice.

    Returns
    -------
    DataFrame
        ``topic``; ``text``, in Unicode NFC; and ``words``, the text as segmented by pyvi 0.1.1,
        mistakes included, with an underscore between the syllables of a word.
    """
    return read_table("news.csv")


def load_news_embeddings() -> FloatArray:
    """The embedding of each sentence of :func:`load_news`, in the same order.

    Returns
    -------
    array of shape (400, 384)
        As the model gives them, rounded to float16. The rows do not have length 1.

    Notes
    -----
    ``tools/data/news.py`` makes them with the model
    ``sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2`` (Apache 2.0).
    """
    with np.load(DATA / "news_embeddings.npz") as stored:
        if stored["texts"].tolist() != load_news()["text"].tolist():
            raise ValueError("The embeddings are of other sentences. Run tools/data/news.py.")
        return stored["vectors"].astype(np.float64)
