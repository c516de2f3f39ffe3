"""Which frames of a clip hold the action (chapter "Rough recordings")."""

import numpy as np

from actlib._kernels.joints import first_dip, idle_frames

#: An end is idle while the body stays within this share of its greatest distance from that pose.
IDLE = 0.1
#: Idle frames are kept up to this share of the active ones, at each end.
MARGIN = 0.15
# Swaying and jitter, as a share of the body's size.
_SWAY = 0.03
# Each trial of a period reads the whole clip.
_TRIALS = 8
# Every multiple of a period fits as well as the period, so the first lag this near the best wins.
_NEAR_BEST = 0.15
# The time to compare all lags grows with the square of the frames, so a longer series is thinned.
_MOST_FRAMES = 600


def find_period(clip: np.ndarray) -> int:
    """Find the length of a clip before it was padded by looping.

    That is the least p for which frame t + p is frame t for every t, bit for bit. A person who
    repeats a movement never does so exactly.

    Parameters
    ----------
    clip : array of shape (frames, ...)

    Returns
    -------
    int
        The clip's own length if it is not looped.

    Examples
    --------
    >>> find_period(np.array([3, 1, 4, 3, 1, 4, 3, 1])), find_period(np.array([3, 1, 4, 3, 5]))
    (3, 5)
    """
    frames = np.ascontiguousarray(clip, float).reshape(len(clip), -1).view(np.int64)
    firsts = frames[:, 0].tolist()
    if firsts.count(firsts[0]) > 1:
        at_start = (frames == frames[0]).all(axis=1)
        leaving = np.flatnonzero(at_start[:-1] & ~at_start[1:])
        for period in (leaving[1 : 1 + _TRIALS] - leaving[:1]).tolist():
            if np.array_equal(frames[period:], frames[:-period]):
                return period
    return len(frames)


def find_active(points: np.ndarray, size: float) -> slice:
    """Find the frames between a clip's idle ends: endpoint detection.

    Let d(t) be the furthest that any point is from its place in the first frame. The action starts
    when d has been above :data:`IDLE` × max d for three frames, and the end is found alike from
    the last frame. Where the movement is small, the limit rises to clear the body's sway.

    Parameters
    ----------
    points : array of shape (frames, points, 3)
    size : float
        The size of the body, in the unit of ``points``.

    Returns
    -------
    slice
        The active frames, with a :data:`MARGIN` on each side. All frames if nothing moves.
    """
    frames, points = len(points), np.ascontiguousarray(points, float)
    if frames < 5 or points.shape[2:] != (3,):
        return slice(0, frames)
    limits = IDLE, _SWAY * size, np.empty(frames)
    before, after = idle_frames(points, False, *limits), idle_frames(points, True, *limits)
    active = frames - before - after + 2
    if active < 3:  # one jump from a still pose to another
        return slice(0, frames)
    margin = 1 + round(MARGIN * active)
    return slice(max(before - margin, 0), min(frames - after + margin, frames))


def find_cycle(series: np.ndarray) -> tuple[int, float]:
    """Find after how many frames a movement repeats itself, and how nearly it does.

    Let d(p) be the mean squared distance between frames that are p apart, and a(p) be d(p) over
    the mean of d(1) … d(p). The period is the first dip of a that is about as deep as any. This is
    the YIN estimator of de Cheveigné and Kawahara (2002); see "Finding and counting actions".

    Parameters
    ----------
    series : array of shape (frames, ...)

    Returns
    -------
    period : int
        In frames. The series' own length where nothing comes back within a little over half of it.
    aperiodicity : float
        a(period): 0 for exact repetitions, and 1 for none.

    Examples
    --------
    >>> period, aperiodicity = find_cycle(np.sin(2 * np.pi * np.arange(100) / 20))
    >>> period, round(aperiodicity, 6)
    (20, 0.0)
    """
    step = -(-len(series) // _MOST_FRAMES)
    rows = np.ascontiguousarray(series[::step], float)
    ratios = np.empty(len(rows) * 3 // 5 + 1)
    lag, aperiodicity = first_dip(rows.reshape(len(rows), -1), _NEAR_BEST, ratios)
    return lag * step or len(series), aperiodicity
