"""Rough measures of bodies, by which one reading of a file is told from another."""

import numpy as np

from actlib.skeleton.layout import Layout

#: No measure needs more poses than this.
_POSES = 500


def sample(poses: np.ndarray, most: int = _POSES) -> np.ndarray:
    """At most so many evenly spaced rows."""
    return poses[:: max(1, -(-len(poses) // most))]


def median(values: np.ndarray) -> float:
    """The median of the finite values, or NaN."""
    # On a few values, sorting is several times faster than np.median.
    values = np.sort(values[np.isfinite(values)])
    middle = len(values) // 2
    return float(values[middle] + values[~middle]) / 2 if values.size else np.nan


def seen(points: np.ndarray) -> np.ndarray:
    """Mark the points that are neither NaN nor at the origin."""
    return np.isfinite(points).all(axis=-1) & points.any(axis=-1)


def gaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The distances between matching points, with NaN for lost ones."""
    return np.where(seen(first) & seen(second), np.linalg.norm(first - second, axis=-1), np.nan)


def mean(values: np.ndarray, axis: int | tuple[int, ...] | None = None) -> np.ndarray:
    """The mean of the finite values, or NaN."""
    finite = np.isfinite(values)
    with np.errstate(all="ignore"):
        return values.sum(axis, where=finite) / finite.sum(axis)


def distance(first: np.ndarray, second: np.ndarray) -> float:
    """The median distance between matching points."""
    return median(gaps(sample(first), sample(second)))


def step(poses: np.ndarray, lag: int = 1) -> float:
    """How far a joint typically is from its place ``lag`` rows before."""
    return distance(poses[lag:], poses[:-lag])


def spacing(poses: np.ndarray) -> float:
    """How far a joint typically is from the next one in the file."""
    return distance(poses[..., 1:, :], poses[..., :-1, :])


def is_smooth(poses: np.ndarray) -> bool:
    """Whether joints move less from row to row than they lie apart, as in any real clip."""
    return 2 * step(poses) < spacing(poses)


def centred(poses: np.ndarray) -> np.ndarray:
    """Each pose about its own middle, with NaN for lost points."""
    poses = np.where(seen(poses)[..., None], poses, np.nan)
    return poses - mean(poses, -2)[..., None, :]


def radius(poses: np.ndarray) -> float:
    """How far a joint typically is from the middle of its body."""
    return median(mean(np.linalg.norm(centred(sample(poses)), axis=-1), -1))


def separation(first: np.ndarray, second: np.ndarray) -> float:
    """How far apart the middles of matching poses typically are, in radii of the body."""
    shift = np.where((seen(first) & seen(second))[..., None], first - second, np.nan)
    return np.divide(median(np.linalg.norm(mean(shift, -2), axis=-1)), radius(first))


def detour(poses: np.ndarray, layout: Layout) -> float:
    """A layout's mean bone as a share of the mean distance between any two joints.

    It is near 1 for joints in a random order, and from 0.2 to 0.5 for a body in the right one.
    """
    poses = sample(poses.reshape(-1, *poses.shape[-2:]), 31)
    middles = [poses[:, list(pair)].mean(axis=1, keepdims=True) for pair in layout.midpoints]
    poses = np.concatenate([poses, *middles], axis=1)
    apart = gaps(poses[:, :, None], poses[:, None])
    with np.errstate(all="ignore"):
        return float(mean(apart[:, *layout.ends]) / mean(apart))
