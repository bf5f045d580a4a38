"""The inputs that benchmarks run on."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.datasets import load_digits, load_sample_image
from sklearn.feature_extraction.text import TfidfTransformer

from clustering_lib.validation import FloatArray, IntArray


@dataclass(frozen=True)
class Data:
    """``n`` points in ``d`` dimensions, from ``k`` groups.

    ``kind`` is one of:

    - "separated": unit Gaussian blobs whose nearest centres are about 10 apart;
    - "overlapping": the same, about 3 apart;
    - "photo": runs of ``d`` colour values from a real photograph, grouped by brightness;
    - "digits": the handwritten digits (``d = 64``, ``n`` up to 1797);
    - "text": a sparse TF-IDF matrix of generated articles, with ``d`` words and ``k`` topics.
    """

    size: str
    n: int
    d: int
    kind: str
    k: int = 8

    def __str__(self) -> str:
        return f"{self.n:,} x {self.d} {self.kind}"

    def make(self, seed: int = 0) -> tuple[FloatArray, IntArray]:
        """The points, and the group of each."""
        rng = np.random.default_rng(seed)
        if self.kind == "digits":
            digits, classes = load_digits(return_X_y=True)
            rows = rng.permutation(len(digits))[: self.n]
            return digits[rows], classes[rows]
        if self.kind == "text":
            groups = rng.permutation(self.n) % self.k
            return articles(groups, self.d, rng), groups
        if self.kind == "photo":
            values = load_sample_image("china.jpg").ravel()
            starts = 3 * rng.integers((len(values) - self.d) // 3, size=self.n)
            # Noise below one grey level undoes the rounding to bytes, so no answer hangs on a tie.
            X = (values[starts[:, None] + np.arange(self.d)] + rng.random((self.n, self.d))) / 256
            return X, X.sum(axis=1).argsort().argsort() * self.k // self.n
        centres = rng.random((self.k, self.d))
        gaps = np.sort(np.linalg.norm(centres[:, None] - centres, axis=2), axis=1)[:, 1]
        centres *= {"separated": 10, "overlapping": 3}[self.kind] / np.median(gaps)
        groups = rng.permutation(self.n) % self.k
        return centres[groups] + rng.normal(size=(self.n, self.d)), groups


def articles(groups: IntArray, n_words: int, rng: np.random.Generator) -> Any:
    """A TF-IDF matrix with an article for each label, whose words follow Zipf's law.

    A quarter of an article's words come from a ranking that belongs to its group. The entries of a
    row are not in the order of their columns, just as ``TfidfVectorizer`` leaves them.
    """
    n, length = len(groups), 200
    ranks = (n_words ** rng.random((n, length))).astype(np.int32) - 1
    own = rng.random((n, length)) < 0.25
    words = ((ranks + own * 997 * (1 + groups[:, None])) % n_words).astype(np.int32)
    rows = np.arange(n, dtype=np.int32).repeat(length)
    counts = csr_array((np.ones(words.size), (rows, words.ravel())), shape=(n, n_words))
    weights = csr_array(TfidfTransformer(sublinear_tf=True).fit_transform(counts))
    return weights[:, rng.permutation(n_words)]


def count(groups: IntArray) -> int:
    """The number of groups, which a benchmark gives to a method as its K."""
    return int(groups.max()) + 1


def small(d: int, kind: str, k: int = 4) -> Data:
    """300 points: the size of a classroom example."""
    return Data("small", 300, d, kind, k)


def middle(n: int, d: int, kind: str, k: int = 8) -> Data:
    """A size that is routine for the method."""
    return Data("middle", n, d, kind, k)


def large(n: int, d: int, kind: str, k: int = 8) -> Data:
    """A size at which the user waits for scikit-learn."""
    return Data("large", n, d, kind, k)


TEXT = middle(5_000, 20_000, "text"), large(35_000, 50_000, "text", 20)
