"""Points that a tracker lost, doubted or misplaced (chapter "Rough recordings").

The file readers use this module, so it loads numba only in the function that needs it.
"""

import numpy as np
from numpy.typing import ArrayLike

from actlib.skeleton.layout import Layout
from actlib.skeleton.preprocess import unpack

#: A point is lost when its score is at most this share of the clip's highest.
DOUBTFUL = 0.15
#: A point is an outlier when it is this share of the body's size from where it should be.
OUTLIER = 0.16
# MediaPipe Holistic leaves the scores of its hands, which follow the pose's 33 joints, at 0.
_HOLISTIC_JOINTS, _HANDS = 75, np.s_[..., 33:]


def mark_lost(clip: ArrayLike, layout: Layout) -> np.ndarray:
    """Give a ``clip`` as (frames, people, joints, 2 or 3), with NaN for −1 and for low scores.

    The ``layout`` tells scores from coordinates.
    """
    points, scores = unpack(clip, layout)
    if (points[..., 0] == -1).any():
        points = np.where((points[..., :2] == -1).all(axis=-1, keepdims=True), np.nan, points)
    return points if scores is None else drop_doubtful(points, scores)


def drop_doubtful(points: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Write NaN for each point whose score is near 0, on whatever scale the tracker scores.

    Files and arrays both pass through here, so they lose the same points.

    Parameters
    ----------
    points : array of shape (..., joints, 2 or 3)
    scores : array of shape (..., joints)
        Scores that are all 0 or NaN were never filled in, and drop nothing.

    Examples
    --------
    >>> drop_doubtful(np.array([[3.0, 4.0], [5.0, 6.0]]), np.array([0.9, 0.02])).tolist()
    [[3.0, 4.0], [nan, nan]]
    """
    highest = scores.max(where=np.isfinite(scores), initial=0)
    doubtful = (scores <= DOUBTFUL * highest) & (highest > 0)
    if scores.shape[-1] == _HOLISTIC_JOINTS:
        doubtful[_HANDS] &= (scores[_HANDS] > 0).any()
    return np.where(doubtful[..., None], np.nan, points)


def park_unseen(joints: np.ndarray, seen: np.ndarray, layout: Layout) -> np.ndarray:
    """Put each joint that is never seen on its parent, and such a root amid the nearest joints.

    Parameters
    ----------
    joints : array of shape (frames, all joints, 3)
    seen : array of bool, of shape (all joints,)
    layout : Layout
    """
    source = np.arange(len(seen))
    for parent, child in (layout.bones[number] for number in layout.outward):
        source[child] = child if seen[child] else source[parent]
    parked = joints.take(source, axis=1)
    if not seen[layout.root]:
        depths = np.where(seen, layout.paths.sum(axis=1), np.inf)
        parked[:, source == layout.root] = joints[:, depths == depths.min()].mean(1, keepdims=True)
    return parked


def find_outliers(joints: np.ndarray, size: float) -> np.ndarray:
    """Mark the points that jump away for a frame or two: a Hampel filter with a fixed limit.

    An outlier is over :data:`OUTLIER` × ``size`` from its median over five frames. So is a whole
    frame in which a third of the points are half as far.

    Parameters
    ----------
    joints : array of shape (frames, joints, 3)
    size : float
        The size of the body, in the unit of ``joints``.

    Returns
    -------
    array of bool, of shape (frames, joints)
    """
    from actlib._kernels.joints import spikes

    strays, limit = np.zeros(joints.shape[:2]), OUTLIER * size
    if len(joints) < 5 or joints.shape[2:] != (3,):
        return strays > 0
    if spikes(np.ascontiguousarray(joints, float), limit / 2, strays) <= limit:
        return strays > limit
    thrown = (strays > limit / 2).sum(axis=1, keepdims=True) > joints.shape[1] / 3
    return (strays > limit) | thrown
