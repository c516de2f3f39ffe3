"""Clips of a simulated actor, which need no download.

The actor is a jointed figure in the "kinect1" layout, and a pose is a set of angles in degrees. The
trunk has a lean, a tilt and a twist. Each limb segment hangs straight down at (0, 0), and its two
angles swing it forwards and outwards.
"""

from collections.abc import Iterable
from functools import partial
from itertools import product

import numpy as np

from actlib.data.dataset import Clips, Dataset, of_kind
from actlib.parameters import one_of, optional, several, whole

#: Rows and columns of a depth frame, unless others are asked for.
SIZE = (120, 160)
#: The frames a second, at which an action takes one to two seconds.
FPS = 30

# A tracker is least sure of the ends of the limbs. Standard deviations in metres.
_JITTER = np.array([3, 3, 3, 4, *[4, 6, 9, 12] * 2, *[3, 6, 9, 12] * 2])[:, None] / 1000
_DEPTH_NOISE_MM = 4

#: The floor's height in metres, from the sensor.
FLOOR = -1.0

_SEGMENTS = ("arm", "forearm", "thigh", "shin")
_PARTS = ("trunk", "twist", *(f"{side}_{s}" for side in ("left", "right") for s in _SEGMENTS))
_LEFT_LEG, _RIGHT_LEG = slice(4, 6), slice(8, 10)


def _pose(**parts: tuple[float, float]) -> np.ndarray:
    """(parts, 2) angles. A segment named without its side moves on both."""
    rest = {"arm": (0, 10), "forearm": (12, 6), "thigh": (2, 3), "shin": (-3, 1)}
    angles = rest | parts
    return np.array(
        [angles.get(part, angles.get(part.partition("_")[2], (0, 0))) for part in _PARTS], float
    )


def _wave(side: str) -> list[np.ndarray]:
    swings = [{f"{side}_arm": (95, 55), f"{side}_forearm": (165, out)} for out in (35, -25)]
    return [_pose(**swing) for swing in swings * 2]


_GUARD = _pose(right_arm=(10, 20), right_forearm=(125, -5), twist=(-10, 0))
_APART, _TOGETHER = _pose(arm=(35, 20), forearm=(95, 20)), _pose(arm=(45, 3), forearm=(105, -38))
_SQUAT = _pose(trunk=(28, 0), thigh=(68, 12), shin=(-28, 0), arm=(60, 8), forearm=(75, 0))
_STOOP = _pose(trunk=(52, 0), thigh=(52, 8), shin=(-20, 0), arm=(50, 8), forearm=(62, 0))

#: The poses that each action passes through, between two poses of rest.
KEY_POSES = {
    "wave left": _wave("left"),
    "wave right": _wave("right"),
    "punch": [_GUARD, _pose(right_arm=(85, 0), right_forearm=(92, -8), twist=(18, 0)), _GUARD],
    "throw": [
        _pose(right_arm=(55, 35), right_forearm=(165, 5), twist=(-15, 0)),
        _pose(right_arm=(100, 8), right_forearm=(110, -5), twist=(15, 0), trunk=(8, 0)),
        _pose(right_arm=(35, 5), right_forearm=(70, -15), twist=(8, 0)),
    ],
    "clap": [_APART, _TOGETHER, _APART, _TOGETHER],
    "kick": [
        _pose(right_thigh=(35, 5), right_shin=(-45, 0), arm=(5, 22)),
        _pose(right_thigh=(68, 6), right_shin=(62, 4), arm=(5, 32), trunk=(-10, 0)),
        _pose(right_thigh=(30, 5), right_shin=(-15, 0), arm=(5, 20)),
    ],
    "squat": [_SQUAT, _SQUAT],
    "pick up": [_STOOP, _STOOP],
}
# Some people throw much as others punch, and some pick things up by squatting.
ACTIONS = tuple(KEY_POSES)
_LOOKS_LIKE = {"punch": "throw", "throw": "punch", "squat": "pick up", "pick up": "squat"}
_REST = _pose()


def make_dataset(
    kind: str = "depth",
    *,
    subjects: int = 10,
    takes: int = 3,
    actions: Iterable[str] = ACTIONS,
    frames: int | None = None,
    size: tuple[int, int] = SIZE,
    seed: int = 0,
) -> Dataset:
    """Have each subject perform each action several times. Clips are made when they are read.

    The defaults give ``actlib.datasets.load("synthetic")``. Subjects differ in build, speed and
    style, and are numbered from 1. A clip does not depend on how many others are asked for.

    Parameters
    ----------
    kind : {"depth", "skeleton", "both"}
    subjects, takes : int
    actions : list of str
        Some of ``ACTIONS``.
    frames, size, seed
        As for :func:`depth_clip`.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> make_dataset("skeleton", subjects=250, takes=5)
    <synthetic: 10000 skeleton clips, 8 actions, 250 subjects>
    """
    one_of("depth", "skeleton", "both").check(kind=kind)
    actions = (actions,) if isinstance(actions, str) else tuple(actions)
    _check(actions, seed, frames, size, subjects=subjects, takes=takes)
    rows = list(product(actions, range(1, subjects + 1), range(1, takes + 1)))
    names = [f"{action} s{subject:02}_t{take}" for action, subject, take in rows]
    makers = {"depth": partial(depth_clip, size=size), "skeleton": partial(skeleton_clip)}

    def clips_of(part: str) -> Clips:
        return Clips(names, [partial(makers[part], *row, frames=frames, seed=seed) for row in rows])

    return Dataset(
        name="synthetic",
        kind=kind,
        clips=of_kind(kind, clips_of),
        labels=np.array([action for action, _, _ in rows]),
        subjects=np.array([subject for _, subject, _ in rows]),
        layout=None if kind == "depth" else "kinect1",
        fps=FPS,
        caveat="These clips are simulated, so accuracy on them says nothing about real recordings.",
    )


def skeleton_clip(
    action: str, subject: int = 1, take: int = 1, *, frames: int | None = None, seed: int = 0
) -> np.ndarray:
    """One performance as a tracker reports it: (frames, 20, 3) metres in the "kinect1" layout.

    Parameters
    ----------
    action, subject, take, frames, seed
        As for :func:`depth_clip`. The same ones give the same performance.
    """
    _check([action], seed, frames, SIZE, subject=subject, take=take)
    joints = perform(action, subject, take, seed, frames)
    return joints + _JITTER * _sensor(action, subject, take, seed).standard_normal(joints.shape)


def depth_clip(
    action: str,
    subject: int = 1,
    take: int = 1,
    *,
    frames: int | None = None,
    size: tuple[int, int] = SIZE,
    seed: int = 0,
) -> np.ndarray:
    """One performance as a depth camera sees it: (frames, rows, columns) uint16 millimetres.

    Parameters
    ----------
    action : str
        One of ``ACTIONS``.
    subject, take : int
        Any numbers from 1.
    frames : int, optional
        By default about 25 to 60, by the action and the subject's speed.
    size : (rows, columns)
    seed : int
        Another seed gives other people.
    """
    from actlib.data.rendering import render

    _check([action], seed, frames, size, subject=subject, take=take)
    girth = np.random.RandomState([seed, subject, 0]).uniform(0.9, 1.2)
    depth = render(perform(action, subject, take, seed, frames), size, girth)
    body = depth > 0
    limits = -_DEPTH_NOISE_MM, _DEPTH_NOISE_MM + 1
    distances = depth[body]
    depth[body] = distances + _sensor(action, subject, take, seed).randint(*limits, len(distances))
    return depth


def _sensor(action: str, subject: int, take: int, seed: int) -> np.random.RandomState:
    return np.random.RandomState([seed, subject, ACTIONS.index(action) + 1, take, 1])


def _check(
    actions: Iterable[str], seed: int, frames: int | None, size: tuple[int, int], **counts: int
) -> None:
    for action in actions:
        one_of(*ACTIONS).check(action=action)
    whole(0).check(seed=seed)
    optional(whole(1)).check(frames=frames)
    several(whole(1), 2).check(size=size)
    whole(1).check(**counts)


def perform(action: str, subject: int, take: int, seed: int, frames: int | None) -> np.ndarray:
    """The true joints of one performance: (frames, 20, 3) metres, y up and z from the sensor."""
    # RandomState's stream is frozen, so a seed gives the same clip under every NumPy.
    number = list(KEY_POSES).index(action)
    person = np.random.RandomState([seed, subject])
    habit = np.random.RandomState([seed, subject, number + 1])
    chance = np.random.RandomState([seed, subject, number + 1, take])

    rest = _REST + person.normal(0, 2, _REST.shape)
    rest[_RIGHT_LEG] = rest[_LEFT_LEG]
    script, other = (np.array(KEY_POSES[a]) for a in (action, _LOOKS_LIKE.get(action, action)))
    blend = habit.uniform(0, 0.3) + chance.uniform(0, 0.25)
    moves = script + blend * (other - script) - _REST
    moves *= person.uniform(0.85, 1.1) * habit.normal(1, 0.11, _REST.shape)
    # A part that moves far also strays far from the script.
    slack = 1.5 + 0.07 * np.abs(moves).max(axis=(0, 2))[:, None]
    moves += slack * (habit.normal(0, 1, moves.shape) + chance.normal(0, 0.7, moves.shape))
    if action != "kick":
        moves[:, _RIGHT_LEG] = moves[:, _LEFT_LEG]
    keys = rest + np.pad(moves, ((1, 1), (0, 0), (0, 0)))

    pace = person.uniform(0.8, 1.25) * chance.uniform(0.85, 1.15)
    frames = frames or round(pace * (26 + 4 * len(moves)))
    gaps = habit.uniform(0.7, 1.3, len(keys) - 1) * chance.uniform(0.8, 1.2, len(keys) - 1)
    gaps[[0, -1]] *= 1.5
    times = np.r_[0, gaps.cumsum()] / gaps.sum()
    waits = chance.uniform(0.02, 0.15, 2)
    place = np.interp(np.linspace(-waits[0], 1 + waits[1], frames), times, np.arange(len(keys)))
    key = np.minimum(place.astype(int), len(keys) - 2)
    eased = (1 - np.cos(np.pi * (place - key)))[:, None, None] / 2
    angles = np.radians(keys[key] + eased * (keys[key + 1] - keys[key]))

    joints = person.uniform(0.88, 1.08) * _joints(angles, *person.uniform(0.93, 1.07, 3))
    facing = np.radians(person.normal(0, 9) + chance.normal(0, 5))
    spot = np.array(
        [chance.normal(0, 0.12), FLOOR, person.uniform(2.7, 3.1) + chance.normal(0, 0.05)]
    )
    return _turned(joints, facing, 0, 2) + spot


def _joints(angles: np.ndarray, arms: float, legs: float, width: float) -> np.ndarray:
    """Stand a figure of 1.75 m on the origin, facing −z with its left at −x as a Kinect sees it."""
    part = dict(zip(_PARTS, angles.transpose(1, 2, 0), strict=True))
    joints = np.zeros((len(angles), 20, 3))
    joints[:, 1:4, 1] = 0.12, 0.46, 0.66
    for side, sign, shoulder, hip in (("left", -1, 4, 12), ("right", 1, 8, 16)):
        arm, forearm, thigh, shin = (_direction(part[f"{side}_{s}"], sign) for s in _SEGMENTS)
        joints[:, shoulder] = 0.18 * width * sign, 0.39, 0
        joints[:, hip] = 0.09 * width * sign, -0.07, 0
        upper = 0.29 * arms * arm, 0.25 * arms * forearm, 0.08 * arms * forearm
        lower = 0.43 * legs * thigh, 0.41 * legs * shin, np.array([0.02 * sign, -0.04, -0.11])
        for start, bones in ((shoulder, upper), (hip, lower)):
            for joint, bone in enumerate(bones, start):
                joints[:, joint + 1] = joints[:, joint] + bone
    lean, tilt, twist = (angle[:, None] for angle in (*part["trunk"], part["twist"][0]))
    twisted = _turned(joints[:, 1:12], -twist, 0, 2)
    joints[:, 1:12] = _turned(_turned(twisted, tilt, 0, 1), lean, 2, 1)
    # No action lifts the left foot, so it stays on the floor and the hips move over it.
    joints[..., 1:] += [0.04, joints[0, 15, 2]] - joints[:, 15:16, 1:]
    return joints


def _direction(angles: np.ndarray, side: int) -> np.ndarray:
    forwards, outwards = angles
    level = np.cos(outwards)
    return np.stack(
        [side * np.sin(outwards), -level * np.cos(forwards), -level * np.sin(forwards)], axis=-1
    )


def _turned(points: np.ndarray, angle: np.ndarray, first: int, second: int) -> np.ndarray:
    """Rotate in the plane of two axes, from the first towards the second."""
    cos, sin, turned = np.cos(angle), np.sin(angle), points.copy()
    turned[..., first] = cos * points[..., first] - sin * points[..., second]
    turned[..., second] = sin * points[..., first] + cos * points[..., second]
    return turned
