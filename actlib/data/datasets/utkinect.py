"""UTKinect-Action: 10 actions by 10 subjects, cut from 20 long takes."""

import re
from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from actlib.data.dataset import Clips, Timed
from actlib.data.datasets.named import NamedSet, Row, chosen, listed, numbers_in, words
from actlib.data.store import contents
from actlib.io.takes import Span, Take

# The frame numbers go up by this many a second, though far fewer frames were recorded.
_TICKS = 60


def utkinect_recordings(subjects: Iterable[int] | int | None = None) -> list[Take]:
    """Load UTKinect's 20 uncut takes, with the makers' labels.

    A frame's time is its number over 60. Rows that repeat a number are dropped, and frames without
    a tracked body were never recorded, so the times are uneven. Spans are in the makers' order and
    unedited: some overlap, and the push of s03_e01 starts so early that it holds the whole throw.

    Parameters
    ----------
    subjects : int or list of int, optional
        Load only the two takes of each of these, from 1 to 10.

    Returns
    -------
    list of Take
        In the "kinect1" layout. Each span runs from its first recorded frame to its last.
    """
    marks = _marks()
    names = np.array(list(marks))
    names = names[chosen(names, [numbers_in(name)[0] for name in names], None, subjects)].tolist()
    texts, takes = contents("utkinect", [f"joints_{name}.txt" for name in names]), []
    for name, text in zip(names, texts, strict=True):
        rows = np.loadtxt(text.splitlines())
        numbers, firsts = np.unique(rows[:, 0], return_index=True)
        times, joints = numbers / _TICKS, rows[firsts, 1:].reshape(-1, 20, 3)
        spans = []
        for label, first, last in marks[name]:
            inside = times[(first <= numbers) & (numbers <= last)].tolist()
            spans.append(Span(inside[0], inside[-1], label))
        takes.append(Take(joints, times, spans, numbers_in(name)[0], name, "kinect1"))
    return takes


def _marks() -> dict[str, list[tuple[str, int, int]]]:
    """For each take, its actions with their first and last frame numbers."""
    (text,) = contents("utkinect", ["actionLabel.txt"])
    parts = re.split(r"(s\d+_e\d+)", text.decode())[1:]
    # One action has "NaN NaN" for its frames, and so does not match.
    return {
        take: [(words(a), int(b), int(c)) for a, b, c in re.findall(r"(\w+): +(\d+) +(\d+)", lines)]
        for take, lines in zip(parts[::2], parts[1::2], strict=True)
    }


def _rows() -> list[Row]:
    return [
        Row(f"{take} {label}", label, numbers_in(take)[0])
        for take, marks in _marks().items()
        for label, _, _ in marks
    ]


def _skeletons(names: Sequence[str]) -> Clips:
    readers = {
        f"{take.name} {span.label}": partial(
            _timed, take.clip(span.start, span.end), span.end - span.start
        )
        for take in utkinect_recordings({numbers_in(name)[0] for name in names})
        for span in take.spans
    }
    return Clips(names, [readers[name] for name in names])


def _timed(clip: np.ndarray, seconds: float) -> Timed:
    """The frames come unevenly, so each clip has the mean rate of its own."""
    return Timed(clip.copy(), (len(clip) - 1) / seconds)


DATA_SET = NamedSet(
    _rows,
    _skeletons,
    actions=listed(
        "walk, sit down, stand up, pick up, carry, throw, push, pull, wave hands, clap hands"
    ),
    citation="UTKinect-Action: Xia, Chen and Aggarwal (2012). "
    "http://cvrc.ece.utexas.edu/KinectDatasets/HOJ3D.html",
)
