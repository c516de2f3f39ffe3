"""Labelled stretches of time."""

from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from typing import Any

from actlib.io.takes import NO_ACTION, Span


def count(spans: Iterable[Span]) -> Counter[Any]:
    """Count the repetitions of each action among ``spans``, leaving out "no action".

    Examples
    --------
    >>> count([Span(0, 2, "squat"), Span(2, 4, "squat"), Span(4, 9, "no action")])
    Counter({'squat': 2})
    """
    return Counter(span[2] for span in spans if span[2] != NO_ACTION)


def join(spans: Iterable[Span], only: Any = None) -> list[Span]:
    """Make one span of each run of the same label. It gets the run's highest probability.

    This suits an action such as walking, whose time matters and whose count does not.

    Parameters
    ----------
    spans : iterable of Span
    only : optional
        Join the runs of this label alone.
    """
    joined = []
    for label, group in groupby(spans, lambda span: span.label):
        run = list(group)
        if only is None or label == only:
            surest = max(run, key=lambda span: span.probability or 0)
            run = [surest._replace(start=run[0].start, end=run[-1].end)]
        joined += run
    return joined
