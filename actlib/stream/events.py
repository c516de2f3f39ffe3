"""How well reported spans match the true ones."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from actlib.errors import InputError, naming
from actlib.io.takes import NO_ACTION, Span, Take
from actlib.parameters import one_of
from actlib.stream.recogniser import StreamRecogniser, count

#: The least intersection over union of a match.
MIN_OVERLAP = 0.25
#: The seconds by which a span may miss a marked moment, and may start early under SFINGE's rule.
POINT_SLACK, EARLY_START = 1 / 3, 1.0


@dataclass(frozen=True)
class EventScores:
    """How a recogniser did on some recordings.

    Attributes
    ----------
    found, missed, false_alarms : int
        True actions with a match, those without, and reported actions without.
    precision, recall, f1 : float
        From 0 to 1: found / reported, found / true, and their harmonic mean.
    false_alarms_a_minute : float
    count_error : float
        The mean of |reported − true| repetitions, over each true action of each recording.
    counted_within_one : float
        The share of those counts that are off by one at most.
    delay : float or None
        The median seconds from the true end of a found action to its report. None unless live.
    """

    found: int
    missed: int
    false_alarms: int
    precision: float
    recall: float
    f1: float
    false_alarms_a_minute: float
    count_error: float
    counted_within_one: float
    delay: float | None


def match(found: Sequence[Span], truth: Sequence[Span], rule: str) -> list[tuple[int, int]]:
    """Pair as many ``found`` spans as ``rule`` allows with ``truth``, each once, as row numbers."""
    ours, theirs = (np.reshape([x[:2] for x in spans], (-1, 2)) for spans in (found, truth))
    (start, end), (true_start, true_end) = ours.T[..., None], theirs.T
    shared = np.minimum(end, true_end) - np.maximum(start, true_start)
    overlap = shared / np.maximum(np.maximum(end, true_end) - np.minimum(start, true_start), 1e-9)
    fits = np.where(true_start == true_end, shared >= -POINT_SLACK, overlap >= MIN_OVERLAP)
    if rule == "start":
        fits = (true_start - EARLY_START - 1e-9 <= start) & (start <= true_end)
    labels = [np.array([str(x[2]) for x in spans], str) for spans in (found, truth)]
    fits &= labels[0][:, None] == labels[1]
    # The overlap only breaks ties between equally many matches.
    pairs = zip(
        *linear_sum_assignment(fits * (len(truth) + 2 + overlap), maximize=True), strict=True
    )
    return [(int(i), int(j)) for i, j in pairs if fits[i, j]]


def score_events(
    found: Sequence[Sequence[Span]],
    truth: Sequence[Sequence[Span]],
    seconds: float,
    *,
    rule: str = "overlap",
    reported_at: Sequence[Sequence[float]] | None = None,
) -> EventScores:
    """Compare reported actions with the true ones. Spans of "no action" are ignored.

    Parameters
    ----------
    found, truth : one sequence of (start, end, label) for each recording
        In seconds. A true span without length marks a moment, which a match must hold or miss by
        at most a third of a second.
    seconds : float
        The length of all the recordings together.
    rule : {"overlap", "start"}
        A match has the right label, and each span has at most one. Under "overlap" the two spans'
        intersection is at least a quarter of their union. "start" is the rule of SFINGE 3D: the
        reported span starts within the true one, or up to a second before it.
    reported_at : one sequence of float for each recording, optional
        When each of the ``found`` spans was reported.

    Returns
    -------
    EventScores

    Examples
    --------
    >>> truth = [Span(1, 3, "squat"), Span(3, 5, "squat")]
    >>> scores = score_events([[Span(1, 5, "squat")]], [truth], seconds=60)
    >>> scores.found, scores.missed, scores.false_alarms, scores.count_error
    (1, 1, 0, 1.0)
    """
    one_of("overlap", "start").check(rule=rule)
    hits = reported = actual = 0
    errors, delays = [], []
    for number, (ours, theirs) in enumerate(zip(found, truth, strict=True)):
        rows = [row for row, span in enumerate(ours) if span[2] != NO_ACTION]
        ours, theirs = [ours[row] for row in rows], [x for x in theirs if x[2] != NO_ACTION]
        pairs = match(ours, theirs, rule)
        hits, reported, actual = hits + len(pairs), reported + len(ours), actual + len(theirs)
        counts = {str(label): n for label, n in count(ours).items()}
        errors += [abs(counts.get(str(label), 0) - n) for label, n in count(theirs).items()]
        if reported_at is not None:
            delays += [reported_at[number][rows[i]] - theirs[j][1] for i, j in pairs]
    return EventScores(
        found=hits,
        missed=actual - hits,
        false_alarms=reported - hits,
        precision=hits / max(reported, 1),
        recall=hits / max(actual, 1),
        f1=2 * hits / max(reported + actual, 1),
        false_alarms_a_minute=60 * (reported - hits) / seconds if seconds else math.nan,
        count_error=float(np.mean(errors or [0])),
        counted_within_one=float(np.mean(np.array(errors or [0]) <= 1)),
        delay=float(np.median(delays)) if delays else None,
    )


def replay(recogniser: StreamRecogniser, take: Take) -> tuple[list[Span], list[float]]:
    """Feed a ``take`` to a ``recogniser`` as if live: the spans, and when each was reported."""
    recogniser.reset()
    spans: list[Span] = []
    reported_at: list[float] = []
    for frame, now in zip(take, take.times.tolist(), strict=True):
        spans += recogniser.feed(frame, now)
        reported_at += [now] * (len(spans) - len(reported_at))
    spans += recogniser.flush()
    return spans, reported_at + [spans[-1].end] * (len(spans) - len(reported_at))


def evaluate_takes(
    recogniser: Any, takes: Iterable[Take], *, live: bool = False, rule: str = "overlap"
) -> EventScores:
    """Run a recogniser on uncut recordings, and score it against their marked spans.

    Parameters
    ----------
    recogniser : StreamRecogniser, or a fitted classifier
        It should not have been trained on the people in the takes.
    takes : iterable of Take
    live : bool
        Feed the frames one by one, and measure the delay. Otherwise each take is decoded whole.
    rule : {"overlap", "start"}
        See :func:`score_events`.

    Returns
    -------
    EventScores
    """
    if not isinstance(recogniser, StreamRecogniser):
        recogniser = StreamRecogniser(recogniser)
    found, when, truth, seconds = [], [], [], 0.0
    for take in takes:
        with naming(take.name):
            spans, times = replay(recogniser, take) if live else (recogniser.recognise(take), [])
        found.append(spans)
        when.append(times)
        truth.append(take.spans)
        seconds += take.seconds
    if not found:
        raise InputError("There are no takes.")
    return score_events(found, truth, seconds, rule=rule, reported_at=when if live else None)
