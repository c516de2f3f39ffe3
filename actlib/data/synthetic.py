"""Clips of a simulated actor, which need no download."""

from collections.abc import Iterable
from functools import partial
from itertools import product

import numpy as np

from actlib.data.actor import KEY_POSES, perform
from actlib.data.dataset import Clips, Dataset, of_kind
from actlib.parameters import one_of, optional, several, whole

ACTIONS = tuple(KEY_POSES)
#: Rows and columns of a depth frame, unless others are asked for.
SIZE = (120, 160)
#: The frames a second, at which an action takes one to two seconds.
FPS = 30

# A tracker is least sure of the ends of the limbs. Standard deviations in metres.
_JITTER = np.array([3, 3, 3, 4, *[4, 6, 9, 12] * 2, *[3, 6, 9, 12] * 2])[:, None] / 1000
_DEPTH_NOISE_MM = 4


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
