"""Read by elimination: list the readings that fit, drop the impossible, take the one left."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from actlib.errors import InputError, Option
from actlib.io.geometry import distance, mean, sample, seen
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
