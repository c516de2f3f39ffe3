"""Read by elimination: list the readings that fit, drop the impossible, take the one left."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from actlib.errors import InputError, Option
from actlib.skeleton.layout import Layout
from actlib.skeleton.named_layouts import PROPORTIONS

# The share of a skeleton's length that may lie in the wrong bones. Real Kinect, Leap and MediaPipe
# clips have about 0.1 in 2D or 3D, and Human3.6M's order read as COCO's has 0.21 or more.
_MISPLACED = 0.2
# The mean squared step from joint to joint, over that between any two joints. It is 1 for joints
# in a random order, and tends to 1.5 or 2 where triples are read as pairs or pairs as triples.
_SCRAMBLED = 1.2
# How many times as far as the next joint is a joint may typically move in a frame.
_LEAP = 2
_POSES = 8


class Candidate(NamedTuple):
    """One way to read some numbers: the result, the option that asks for it, and its name."""

    value: Any
    option: Option
    name: str = ""


def survivor(doubt: str, *groups: Iterable[Candidate]) -> Any:
    """The value of the only possible reading, or else InputError with the option for each.

    Each group yields those of its readings that are not impossible. The customary ones are
    first, and a group is looked at only if those before it are empty.
    """
    left = next(filter(None, map(list, groups)), [])
    if len(left) == 1:
        return left[0].value
    offers = [part for x in left for part in (" or ", x.option, x.name and f" for {x.name}")]
    raise InputError(doubt, *([". Give ", *offers[1:]] if left else []), ".")


def some_poses(values: np.ndarray) -> np.ndarray:
    """A few of the (frames, joints, values) that show anyone, with NaN for lost joints."""
    if not (abs(poses := sample(values, _POSES)) > 0).all():
        poses = sample(values[(abs(values[..., 0]) > 0).any(axis=1)], _POSES)
        poses = np.where(seen(poses[..., :2])[..., None], poses, np.nan)
    return poses


def misshapen(poses: np.ndarray, layout: Layout) -> bool:
    """Whether :func:`some_poses` cannot be a body of a named ``layout``.

    Bones have known proportions, which a pose or a camera's view changes only so far.
    """
    if layout.midpoints:
        poses = np.concatenate([poses, poses[:, np.array(layout.midpoints)].mean(axis=2)], axis=1)
    parents, children = poses.swapaxes(0, 1)[layout.ends]
    lengths = mean(np.linalg.norm(parents - children, axis=2), 1)
    known = np.isfinite(lengths)
    lengths, usual = lengths[known], np.array(PROPORTIONS[layout.bones])[known]
    if len(lengths) < len(known) / 3 or not lengths.any():
        return True
    return abs(lengths / lengths.sum() - usual / usual.sum()).sum() / 2 > _MISPLACED


def scrambled(poses: np.ndarray, limit: float = _SCRAMBLED) -> bool:
    """Whether each of the (frames, joints, values) is further from the next than from any other.

    Trackers list joints along the limbs. Only a row cut into the wrong lengths, which puts x in
    the place of y at every other joint, makes neighbours the furthest apart.
    """
    between_any = 2 * mean((poses - mean(poses, 1)[:, None]) ** 2)
    return bool(mean((poses[:, 1:] - poses[:, :-1]) ** 2) > limit * between_any)


def leaps(clip: np.ndarray) -> bool:
    """Whether the joints of (frames, ..., joints, values) move by several bones in most frames.

    No body does. It is how a clip looks when its joints are taken for its frames.
    """
    plane = clip[..., :2]
    return distance(plane[1:], plane[:-1]) > _LEAP * distance(plane[..., 1:, :], plane[..., :-1, :])


# No measure needs more poses than this.
_MEASURED_POSES = 500


def sample(poses: np.ndarray, most: int = _MEASURED_POSES) -> np.ndarray:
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
