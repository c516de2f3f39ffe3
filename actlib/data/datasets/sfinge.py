"""SFINGE 3D: 13 hand gestures from a Leap Motion, as cut clips and as uncut streams."""

from collections.abc import Iterable

import numpy as np

from actlib.data.datasets.named import NamedSet, Row, listed, numbers_in
from actlib.data.store import contents
from actlib.io.takes import Span, Take
from actlib.parameters import several, whole

ACTIONS = listed(
    "one, two, three, four, OK, pinch, grab, expand, tap, swipe left, swipe right, swipe V, swipe O"
)
_TAKES, _TAKES_PER_FOLD, _STREAMS, _FPS = 36, 6, 72, 20
# Each of the 20 joints has a position and then a quaternion.
_POSITIONS = np.arange(20 * 7).reshape(20, 7)[:, :3].ravel()


def sfinge_recordings(streams: Iterable[int] | int | None = None) -> list[Take]:
    """Load SFINGE 3D's 72 uncut streams, which hold 278 gestures, with the makers' labels.

    The makers' protocol trains on the cut clips, ``load("sfinge")``, and detects gestures in these
    streams. A detection counts if its label is right and it starts inside the true span, or up
    to 20 frames before it.

    Parameters
    ----------
    streams : int or list of int, optional
        Load only these, from 1 to 72.

    Returns
    -------
    list of Take
        In the "leap" layout, at 20 frames a second, with no subject. Two spans that the makers
        end one frame after their stream end with it here.
    """
    streams = range(1, _STREAMS + 1) if streams is None else streams
    numbers = list(streams) if isinstance(streams, Iterable) else [streams]
    several(whole(1, _STREAMS)).check(streams=numbers)
    names = [f"Sequences/{number}" for number in numbers]
    table, *texts = contents("sfinge", ["Sequences/sequencesGT.csv", *(f"{n}.txt" for n in names)])
    marks = {row[0]: row[2:] for row in map(numbers_in, table.decode().split())}
    takes = []
    for number, name, text in zip(numbers, names, texts, strict=True):
        joints = _parse(text, delimiter=",")
        times = np.arange(len(joints)) / _FPS
        spans = [
            Span(start / _FPS, (min(stop, len(joints)) - 1) / _FPS, ACTIONS[label - 1])
            for label, start, stop in np.reshape(marks[number], (-1, 3)).tolist()
        ]
        takes.append(Take(joints, times, spans, name=name, layout="leap"))
    return takes


def _rows() -> list[Row]:
    # The hand's size changes about every sixth take, so runs of six come nearest to people.
    return [
        Row(f"Dictionary/{number}/{take + 1}", label, None, take // _TAKES_PER_FOLD)
        for number, label in enumerate(ACTIONS, 1)
        for take in range(_TAKES)
    ]


def _parse(content: bytes, delimiter: str = ";") -> np.ndarray:
    lines = content.splitlines()
    return np.loadtxt(lines, delimiter=delimiter, usecols=_POSITIONS.tolist()).reshape(-1, 20, 3)


DATA_SET = NamedSet(
    rows=_rows,
    skeletons=("sfinge", ".txt", _parse),
    actions=ACTIONS,
    fps=_FPS,
    layout="leap",
    citation="SFINGE 3D: Caputo, Giachetti, Giannini, Lupinetti, Monti, Pegoraro and Ranieri "
    "(2020). https://github.com/SFINGE3D/DatasetV1",
    caveat="SFINGE's makers name no subjects and give no split of the cut clips. actlib's standard "
    "one has six folds of consecutive takes, which may share people.",
)
