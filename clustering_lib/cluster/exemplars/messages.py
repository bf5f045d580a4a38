"""The messages of affinity propagation.

The rules, each damped as ``new = damping * old + (1 - damping) * rule``, are::

    r(i, k) = s(i, k) - max over k' != k of (a(i, k') + s(i, k'))
    a(i, k) = min(0, r(k, k) + sum over i' not in {i, k} of max(0, r(i', k)))
    a(k, k) = sum over i' != k of max(0, r(i', k))

A row needs nothing from the other rows but one total for each column. So a round passes over the
rows only once, a block at a time: it updates the block's a from the totals of the last round, and
then its r, while the block is still in the processor's cache.
"""

from collections.abc import Iterator

import numpy as np

from clustering_lib.primitives.parallel import sum_blocks
from clustering_lib.validation import FloatArray, IntArray


def pass_messages(
    S: FloatArray, preferences: FloatArray, damping: float
) -> Iterator[tuple[FloatArray, IntArray]]:
    """Yield round after round, without end. ``preferences`` replaces the diagonal of ``S``.

    A round gives each point's evidence ``a(k, k) + r(k, k)``, which is positive for an exemplar;
    and for each point i, the k with the largest ``a(i, k) + s(i, k)`` at the start of the round.
    """
    n, fresh = len(S), 1 - damping
    # R and its totals hold r / fresh, which saves a multiplication. The diagonal of A is unused.
    R, A = np.zeros((n, n)), np.zeros((n, n))
    totals, ceilings, own_a = np.zeros(n), np.zeros(n), np.zeros(n)
    choices = np.empty(n, dtype=np.intp)
    zeros = np.zeros(n)  # np.maximum is twice as fast with a row of zeros as with the number 0.

    @np.errstate()  # Restores the buffer size on the way out.
    def sweep(rows: slice) -> FloatArray:
        np.setbufsize(256)  # With its default size, NumPy copies short rows before broadcasting.
        s, r, a = S[rows], R[rows], A[rows]
        own, starts = slice(rows.start, None, n + 1), np.arange(0, s.size, n)

        # The rule for a, rewritten: min(0, total - max(0, r)) = min(total - r, min(0, total)).
        table = np.subtract(totals, r)
        flat = table.ravel()
        np.minimum(table, ceilings, out=table)
        table *= fresh * fresh
        a *= damping
        a += table

        # The rule for r. The max over k' != k is the row's best, or its second if k is the best.
        np.add(a, s, out=table)
        flat[own] = own_a[rows] + preferences[rows]
        choices[rows] = table.argmax(axis=1)
        chosen = starts + choices[rows]
        best = flat[chosen]
        flat[chosen] = -np.inf
        second = flat[starts + table.argmax(axis=1)]

        np.subtract(s, best[:, None], out=table)
        flat[own] = preferences[rows] - best
        flat[chosen] += best - second
        r *= damping
        r += table

        # What these rows add to each column's total.
        np.maximum(r, zeros, out=table)
        flat[own] = 0
        return np.ones(len(s)) @ table

    while True:
        support = sum_blocks(sweep, n, n)
        own_a = damping * own_a + fresh * fresh * support
        totals = support + R.diagonal()
        ceilings = np.minimum(totals, 0)
        yield own_a + fresh * R.diagonal(), choices.copy()
