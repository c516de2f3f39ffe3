"""Tell which frame each row of poses belongs to."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import count

import numpy as np

from actlib.errors import InputError, InputWarning, Option
from actlib.io.clock import varies
from actlib.io.files import MAX_PEOPLE
from actlib.io.geometry import mean, separation
from actlib.io.records import Poses

_JUMPS = "its body jumps from row to row, as if people took turns"
_GOES_BACK = "its frame numbers or times start again, or its rows need sorting"


def _occurrences(labels: Iterable[Hashable]) -> np.ndarray:
    """For each label, how often it has come before."""
    counters: dict[Hashable, count[int]] = defaultdict(count)
    return np.array([next(counters[label]) for label in labels])


def assign_frames(points: np.ndarray, poses: Poses, people: int | None) -> np.ndarray:
    """Each row's place in the clip, from 0 and without gaps."""
    rows, ids = np.arange(len(points)), poses.ids
    if not poses.loose:
        return rows if poses.frames is None else np.unique(poses.frames, return_inverse=True)[1]
    counted = varies(poses.frames)
    keys = poses.frames if counted else poses.clock
    if keys is not None and (keys[1:] > keys[:-1]).all():
        return rows
    if ids is not None and not 1 < len(set(ids) - {""}) <= max(len(rows) / 2, 2):
        # A constant says nothing, and a number for every row is not a person's.
        ids = None
    if keys is not None and varies(keys):
        rows, keys = _in_time_order(keys, ids, people, poses.notes)
    elif ids is None:
        # If people take turns, they do so from the first row.
        turns = separation(points[:1], points[1:2]) > 1 and separation(points[1:], points[:-1]) > 1
        return rows // _ask(people, _JUMPS) if turns else rows
    else:
        in_blocks = (ids[1:] != ids[:-1]).sum() < len(set(ids))
        if in_blocks and _ask(people, "its people follow each other, with no frame numbers") == 1:
            return rows
        keys = np.zeros(len(rows))
    # Frame numbers do not repeat for one person, but a coarse clock does.
    if counted:
        turn = np.zeros(len(rows))
    elif ids is None:
        turn = _occurrences(keys) // _rows_a_frame(points[rows], keys, people)
    else:
        turn = _occurrences(zip(keys, ids[rows], strict=True))
    return np.unique(np.c_[keys, turn], axis=0, return_inverse=True)[1].ravel()[np.argsort(rows)]


def _in_time_order(
    keys: np.ndarray, ids: np.ndarray | None, people: int | None, notes: list[InputWarning]
) -> tuple[np.ndarray, np.ndarray]:
    """The rows from first to last, and keys for them that never fall."""
    rows = np.arange(len(keys))
    own = keys if ids is None else keys[ids == ids[0]]
    own = own[np.diff(own, prepend=np.nan) != 0]
    steps, gaps = np.diff(own), np.diff(np.sort(own))
    if varies(own) and (steps < 0).all():
        rows = rows[::-1]
    elif (steps < 0).any():
        # A counter that wraps or starts again repeats itself, or else falls most of the way down
        # and leaves a gap in its numbers.
        if (gaps == 1).all() or (gaps.all() and steps.min() > -np.ptp(own) / 2):
            notes.append(InputWarning("Its rows were put in the order of their frames or times."))
        elif _ask(people, _GOES_BACK) == 1 or own[0] != own.min():
            return rows, np.cumsum(np.diff(keys, prepend=0) != 0)
    rows = rows[np.argsort(keys[rows], kind="stable")]
    return rows, keys[rows]


def _rows_a_frame(points: np.ndarray, keys: np.ndarray, people: int | None) -> int:
    """How many rows of one time make a frame: 1 under a coarse clock, or else all its people."""

    def apart(lag: int) -> float:
        rows = np.flatnonzero(keys[lag:] == keys[:-lag])
        return separation(points[rows], points[rows + lag])

    # One body cannot be in two places, and it takes more than a frame to move by its own radius.
    if not apart(1) > 1:
        return 1
    moments = np.split(points, np.flatnonzero(np.diff(keys)) + 1)
    groups, most = np.array([mean(moment, 0) for moment in moments]), max(map(len, moments))
    # Nor can a group jump, or two bodies be in one place.
    is_group = most <= MAX_PEOPLE and separation(groups[1:], groups[:-1]) <= 1
    if is_group and not any(apart(lag) < 0.25 for lag in range(2, most)):
        return most
    return _ask(people, _JUMPS)


def _ask(people: int | None, cause: str) -> int:
    if people is None:
        raise InputError(
            f"{cause}. Keep one clip a file. Or give ",
            Option("people", 1),
            " if one person goes on in the rows' order, or ",
            Option("people", 2),
            " or more if they are seen at the same time.",
        )
    return people
