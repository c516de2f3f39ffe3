"""From overlapping windows to one span a repetition."""

from bisect import bisect_right
from collections.abc import Sequence


def schedule(intervals: Sequence[tuple[float, float]], gains: Sequence[float]) -> list[int]:
    """Choose intervals that do not overlap, with the greatest total gain.

    This is weighted interval scheduling, the Viterbi recursion of a semi-Markov model. With the
    intervals in the order of their ends, V[i] = max(V[i − 1], V[p(i)] + g[i]), where p(i) is the
    last interval that ends by the start of i. It takes O(n log n). The chapter "Finding and
    counting actions" derives it.

    Parameters
    ----------
    intervals : sequence of (start, end)
    gains : sequence of float

    Returns
    -------
    list of int
        The places of the chosen intervals, in the order of time.

    Examples
    --------
    >>> schedule([(0, 2), (1, 3), (2, 4)], [2, 3, 2])
    [0, 2]
    """
    order = sorted(range(len(intervals)), key=lambda row: intervals[row][1])
    ends = [intervals[row][1] for row in order]
    before = [bisect_right(ends, intervals[row][0], hi=i) for i, row in enumerate(order)]
    best = [0.0]
    for row, earlier in zip(order, before, strict=True):
        best.append(max(best[-1], best[earlier] + gains[row]))
    chosen, i = [], len(order)
    while i:
        if best[i] > best[i - 1]:
            chosen.append(order[i - 1])
            i = before[i - 1]
        else:
            i -= 1
    return chosen[::-1]
