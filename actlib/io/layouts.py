"""Which layout a clip has, a draft of one where none is known, and layouts as JSON files."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path

import numpy as np

from actlib.errors import naming
from actlib.io.elimination import misshapen, scrambled, some_poses
from actlib.io.files import FilePath, read_bytes
from actlib.io.geometry import gaps, mean, sample
from actlib.io.joint_names import order_by_name, share_known
from actlib.skeleton.layout import Layout
from actlib.skeleton.named_layouts import LAYOUTS
from actlib.skeleton.preprocess import are_scores

#: Where each joint of the Kinect order is in a data set's own order.
JOINT_ORDERS = {
    "msr": (6, 3, 2, 19, 0, 7, 9, 11, 1, 8, 10, 12, 4, 13, 15, 17, 5, 14, 16, 18),
    "utd": (3, 2, 1, 0, *range(4, 20)),
}
#: What a bare number of joints means, with each number of coordinates.
JOINT_COUNTS = {
    2: {17: "coco17", 18: "coco18", 25: "body25", 133: "coco-wholebody"},
    3: {20: "kinect1", 25: "kinect2", 32: "azure"},
}
_IN_EITHER = {21: "mediapipe-hand", 33: "mediapipe", 75: "mediapipe-holistic"}
# As many joints as these layouts have are also saved in other orders, so the bones must fit.
_RIVALLED = {*JOINT_COUNTS[2].values(), "mediapipe-holistic"}
# The named layouts all list their joints well short of a random order, which would give 1.
_ALONG_LIMBS = 0.8


def is_known_body(clip: np.ndarray) -> bool:
    """Whether everybody in (frames, [people,] joints, values) could be of one named layout."""
    # Two hands in a row are one performer's, so several bodies need hips.
    layouts = [x for x in _sized(clip.shape[-2]) if clip.ndim == 3 or x.hips]
    if not layouts:
        return False
    people = [some_poses(x) for x in (clip.swapaxes(0, 1) if clip.ndim == 4 else [clip])]
    people = [x[..., : 2 if x.shape[2] > 2 and are_scores(x) else 3] for x in people if len(x)]
    shaped = (not any(misshapen(poses, layout) for poses in people) for layout in layouts)
    return bool(people) and any(shaped) and not any(scrambled(x, _ALONG_LIMBS) for x in people)


@cache
def _sized(count: int) -> list[Layout]:
    return [layout for layout in LAYOUTS.values() if layout.n_joints == count]


def for_clip(name: str, clip: np.ndarray) -> str:
    """A layout's name, with "-3d" where the clip's z would otherwise be taken for a score."""
    return name + "-3d" * (clip.shape[-1] == 3 and name in LAYOUTS and LAYOUTS[name].flat)


def recognise_layout(clip: np.ndarray, names: Sequence[str] = ()) -> str | None:
    """The named layout that the number and places of a clip's joints point to, if any."""
    count, size = clip.shape[-2:]
    name = _IN_EITHER.get(count) or JOINT_COUNTS.get(size, {}).get(count)
    poses = clip.reshape(-1, count, size)
    if name is None or (name in _RIVALLED and misshapen(some_poses(poses), LAYOUTS[name])):
        return None
    # Markers have names of their own, and only happen to be as many as a tracker's joints.
    numbered = all(any(map(str.isdigit, joint)) for joint in names)
    if not numbered and share_known(names, LAYOUTS[name].names) < 0.2:
        return None
    try:
        order_by_name(names, LAYOUTS[name].names[:count])
    except ValueError:
        return None
    return name


def draft_layout(clips: Sequence[np.ndarray], names: Sequence[str] = ()) -> Layout:
    """Join the joints by the shortest tree, as a first layout for a skeleton that has none.

    Parameters
    ----------
    clips : sequence of arrays of shape (frames, [people,] joints, 2 or 3)
    names : sequence of str, optional
        The joints' names.

    Returns
    -------
    Layout
        Rooted at the most central joint, with no hips. Up is "-y" for flat clips, and otherwise
        y or z, whichever the body is longer in.
    """
    from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree

    poses = np.concatenate([sample(x.reshape(-1, *x.shape[-2:]), 31) for x in clips])
    poses = sample(poses, 101)
    lengths = gaps(poses[:, :, None], poses[:, None])
    # A bone is short, and keeps its length.
    apart = mean(lengths, 0) + 10 * mean(abs(lengths - mean(lengths, 0)), 0)
    apart = np.nan_to_num(apart, nan=2 * np.nanmax(apart, initial=1)) + 1e-6
    root = int(apart.sum(axis=1).argmin())
    order, parents = breadth_first_order(minimum_spanning_tree(apart), root, directed=False)
    spread = mean(abs(poses - mean(poses, 1)[:, None]), (0, 1))
    up = "-y" if len(spread) == 2 else "z" if spread[2] > spread[1] else "y"
    return Layout([(parents[joint], joint) for joint in order[1:]], names=names, up=up)


def layout_json(layout: Layout) -> str:
    """A layout as the text that :func:`read_layout` reads, with a line for each argument."""
    lines = (f'  "{name}": {json.dumps(value)}' for name, value in asdict(layout).items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def read_layout(path: FilePath) -> Layout:
    """Read a JSON object that holds the arguments of :class:`actlib.Layout`."""
    with naming(path):
        try:
            return Layout(**json.loads(read_bytes(Path(path), 2**16)))
        except (TypeError, RecursionError, OverflowError, json.JSONDecodeError) as error:
            raise ValueError(f"it is not a layout ({error}).") from error
