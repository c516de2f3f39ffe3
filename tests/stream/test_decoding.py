from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from actlib.stream.decoding import schedule

ROWS = st.lists(st.tuples(st.integers(0, 12), st.integers(1, 5), st.integers(-3, 9)), max_size=8)


def apart(intervals):
    return all(a[1] <= b[0] or b[1] <= a[0] for a, b in combinations(intervals, 2))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(ROWS)
def test_the_schedule_is_the_best_of_all_subsets(rows):
    intervals, gains = [(a, a + n) for a, n, _ in rows], [gain for *_, gain in rows]
    subsets = (x for n in range(len(rows) + 1) for x in combinations(range(len(rows)), n))
    best = max(sum(gains[i] for i in x) for x in subsets if apart([intervals[i] for i in x]))
    chosen = schedule(intervals, gains)
    assert sum(gains[i] for i in chosen) == best and apart([intervals[i] for i in chosen])
