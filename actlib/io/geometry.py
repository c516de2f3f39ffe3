"""Rough measures of bodies, by which one reading of a file is told from another."""

import numpy as np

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


def radius(poses: np.ndarray) -> float:
    """How far a joint typically is from the middle of its body."""
    poses = sample(poses)
    poses = np.where(seen(poses)[..., None], poses, np.nan)
    return median(mean(np.linalg.norm(poses - mean(poses, -2)[..., None, :], axis=-1), -1))


def separation(first: np.ndarray, second: np.ndarray) -> float:
    """How far apart the middles of matching poses typically are, in radii of the body."""
    shift = np.where((seen(first) & seen(second))[..., None], first - second, np.nan)
    return np.divide(median(np.linalg.norm(mean(shift, -2), axis=-1)), radius(first))
