"""Tell which frame each row of poses belongs to."""

from collections import Counter
from collections.abc import Hashable, Iterable

import numpy as np

from actlib.errors import InputError, InputWarning, Option
from actlib.io.clock import possible_ticks, unwrap, varies
from actlib.io.files import MAX_PEOPLE
from actlib.io.geometry import mean, separation
from actlib.io.records import Poses

_JUMPS = "its body jumps from row to row, as if people took turns"


def occurrences(labels: Iterable[Hashable]) -> np.ndarray:
    """For each label, how often it has come before."""
    seen: Counter[Hashable] = Counter()
    counts = []
    for label in labels:
        counts.append(seen[label])
        seen[label] += 1
    return np.array(counts, int)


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
        rows, keys = _in_time_order(keys, ids, counted, poses, people)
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
        turn = occurrences(keys) // _rows_a_frame(points[rows], keys, people)
    else:
        turn = occurrences(zip(keys, ids[rows], strict=True))
    return np.unique(np.c_[keys, turn], axis=0, return_inverse=True)[1].ravel()[np.argsort(rows)]


def _in_time_order(
    keys: np.ndarray, ids: np.ndarray | None, counted: bool, poses: Poses, people: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """The rows from first to last, and keys for them that never fall."""
    newest_first = np.sign(np.diff(keys)).sum() < 0
    rows = np.arange(len(keys))[:: -1 if newest_first else 1]
    ordered = keys[rows]
    own = ordered if ids is None else ordered[ids[rows] == ids[0]]
    falls = np.diff(own) < 0
    if own[0] == own.min() and own[0] in own[1:][falls]:
        if _ask(people, "its frame numbers or times start again") == 1:
            return rows, np.cumsum(np.diff(ordered, prepend=0) != 0)
    elif unwrap(own) is not own:
        poses.notes.append(InputWarning("Its clock or frame number wraps round."))
        ordered = unwrap(ordered)
    elif falls.any():
        if not (counted or possible_ticks(np.ptp(own) / len(own), poses.tick)):
            # Sorted, they would be no camera's times. They may be durations.
            return np.arange(len(keys)), np.cumsum(np.diff(keys, prepend=0) != 0)
        poses.notes.append(InputWarning("Its rows were put in the order of their frames or times."))
    order = np.argsort(ordered, kind="stable")
    return rows[order], ordered[order]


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
            " if one person goes on, or ",
            Option("people", 2),
            " or more if they are seen at the same time.",
        )
    return people
