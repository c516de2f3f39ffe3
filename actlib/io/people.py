"""Follow each person through the frames."""

import numpy as np

from actlib.errors import InputWarning, Option
from actlib.io.files import MAX_PEOPLE, check_size
from actlib.io.geometry import distance, gaps, mean, radius, seen

_MAX_TRACKS = 1000


def assign_people(
    points: np.ndarray,
    frames: np.ndarray,
    ids: np.ndarray | None,
    most: int | None,
    notes: list[InputWarning],
) -> list[np.ndarray]:
    """The rows of each person, in the order in which they appear. Keep the ``most`` who move most.

    Where bodies are never seen side by side, a new tracking number is the same person again.
    """
    rows = np.argsort(frames, kind="stable")
    rows = rows[seen(points[rows]).any(axis=1)]
    if not rows.size:
        raise ValueError("no body is tracked in any frame.")
    check_size(np.bincount(frames[rows]).max(), MAX_PEOPLE, "people in one frame")
    points = np.where(seen(points)[..., None], points, np.nan)
    labels = np.full(len(rows), "") if ids is None else ids[rows]
    if "" not in labels and len(set(zip(frames[rows], labels, strict=True))) == len(rows):
        check_size(len(set(labels)), _MAX_TRACKS, "tracking numbers")
        tracks = [rows[labels == label] for label in set(labels)]
    else:
        tracks = _follow(points, frames, rows)

    def motion(track: np.ndarray) -> float:
        poses = points[track]
        # Measured from a pose of its own, a frozen body's variance is exactly 0.
        poses = poses - np.fmin.reduce(poses)
        return np.nansum((poses - mean(poses, 0)) ** 2)

    tracks = sorted(_join(points, frames, tracks), key=motion, reverse=True)
    kept = tracks[:most] if most else [track for track in tracks if motion(track)] or tracks
    if not most and len(kept) < len(tracks):
        option = Option("people", min(len(tracks), MAX_PEOPLE))
        notes.append(InputWarning("Bodies that never move were left out. ", option, " keeps them."))
    return sorted(kept, key=lambda track: (frames[track[0]], track[0]))


def _follow(points: np.ndarray, frames: np.ndarray, rows: np.ndarray) -> list[np.ndarray]:
    """Give each body of a frame to the track whose last pose is nearest."""
    from scipy.optimize import linear_sum_assignment

    groups = np.split(rows, np.flatnonzero(np.diff(frames[rows])) + 1)
    last = np.full((max(map(len, groups)), *points.shape[1:]), np.nan)
    tracks: list[list[int]] = [[] for _ in last]
    for group in groups:
        apart = mean(gaps(points[group, None], last), -1)
        # An unused track costs more than any that is in use.
        apart = np.nan_to_num(apart, nan=2 * np.nanmax(apart, initial=0) + 1)
        for body, track in zip(*linear_sum_assignment(apart), strict=True):
            tracks[track].append(group[body])
            np.copyto(last[track], points[group[body]], where=~np.isnan(points[group[body]]))
    return [np.array(track) for track in tracks]


def _join(points: np.ndarray, frames: np.ndarray, tracks: list[np.ndarray]) -> list[np.ndarray]:
    """Join each track to the nearest person who is not elsewhere at the time."""
    people: list[np.ndarray] = []
    # The longest go first, so that a stray detection cannot take a person's place.
    for track in sorted(tracks, key=lambda track: (-len(track), track[0])):
        choices, size = [], radius(points[track])
        for number, person in enumerate(people):
            nearest = person[np.searchsorted(frames[person][:-1], frames[track])]
            lag = abs(frames[nearest] - frames[track])
            closest, shared = lag == lag.min(), (lag == 0).sum()
            apart = distance(points[nearest[closest]], points[track[closest]]) / size
            # Two bodies cannot be in one place, so one is a copy. As a tracker renumbers someone,
            # a rougher copy may last for a few frames.
            if not shared or apart < (0.5 if shared <= 5 else 0.1):
                choices.append((np.nan_to_num(apart, nan=np.inf), number, track[lag > 0]))
        if choices:
            _, number, rest = min(choices)
            joined = np.r_[people[number], rest]
            people[number] = joined[np.argsort(frames[joined])]
        else:
            people.append(track)
            check_size(len(people), 2 * MAX_PEOPLE, "or more people")
    return people
