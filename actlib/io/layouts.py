"""Which layout a clip has, by its joints' names or its bones; drafts; and layouts as files."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from actlib.errors import InputError, Option, naming
from actlib.io.elimination import gaps, mean, misshapen, sample, scrambled, some_poses
from actlib.io.files import FilePath, read_bytes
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
    is_2d_layout = name in LAYOUTS and LAYOUTS[name].flat
    return f"{name}-3d" if is_2d_layout and clip.shape[-1] == 3 else name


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
        Rooted at the most central joint, with no hips. Up is "-y" for 2D clips, and otherwise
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


# The makers' own words for joints that the layouts name alike.
_SYNONYMS = {
    "pelvis": "hipcentre",
    "spinebase": "hipcentre",
    "midhip": "hipcentre",
    "root": "hipcentre",
    "hip": "hipcentre",
    "spinemid": "spine",
    "spinenavel": "spine",
    "spinenaval": "spine",
    "spinechest": "chest",
    "spineshoulder": "shouldercentre",
    "neckbase": "neck",
    "necknose": "neck",
}


@lru_cache(4096)
def _key(name: str) -> str:
    """One spelling for LEFT_HIP, HipLeft, l_hip, LHip and hip.L."""
    name = re.sub(
        r"k4abt|joint_?type|joint|poselandmark|^pose[\W_]|position|(?<![a-z])pos\b",
        "",
        name.lower(),
    )
    name = re.sub(r"^(.*)[\W_]([lr])$", r"\2\1", name)
    name = re.sub(r"[\W_]", "", name).replace("center", "centre").removesuffix("pos")
    name = re.sub(r"^(.*?)(?:(l)eft|(r)ight)", r"\2\3\1", name)
    return _SYNONYMS.get(name, name)


def _keys(names: Sequence[str]) -> list[str]:
    # Motion capture systems put the performer before each marker, as in Ann:LASI.
    bare = [name.rpartition(":")[2] for name in names]
    keys = [_key(name) for name in (bare if len(set(bare)) == len(bare) else names)]
    # Human3.6M has no foot, and calls its ankle one.
    return keys if "lankle" in keys else [re.sub(r"^([lr])foot$", r"\1ankle", key) for key in keys]


def layout_named_by(names: Sequence[str]) -> str | None:
    """The named layout that has exactly these joints, in any order."""
    keys = sorted(_keys(names))
    sized = ((name, x) for name, x in LAYOUTS.items() if x.n_joints == len(keys))
    matching = (name for name, x in sized if sorted(_keys(x.names[: x.n_joints])) == keys)
    return next(matching, None)


def share_known(names: Sequence[str], joints: Sequence[str]) -> float:
    """The share of ``names`` that are among a layout's ``joints``."""
    return len(set(_keys(names)) & set(_keys(joints))) / len(names)


def order_by_name(names: Sequence[str], joints: Sequence[str]) -> list[int] | None:
    """Where each of a layout's ``joints`` is among ``names``. None keeps the file's order."""
    have, wanted = _keys(names), _keys(joints)
    if wanted and all(have.count(key) == 1 for key in wanted):
        return [have.index(key) for key in wanted]
    for number, key in enumerate(have):
        if len(have) == len(wanted) and key in wanted and wanted[number] != key:
            raise InputError(
                f"joint {number} is {names[number]!r} where the layout has "
                f"{joints[number]!r}, and not all names match. Check ",
                Option("layout"),
                ", or give ",
                Option("joint_order"),
                ".",
            )
    return None


def in_order(names: list[str]) -> list[str]:
    """Sort names that differ only in a number, and keep any others as they come."""
    matches = [re.fullmatch(r"(\D*)(\d{1,9})(\D*)", name.lower()) for name in names]
    if all(matches) and len({match.group(1, 3) for match in matches if match}) == 1:
        return sorted(names, key=lambda name: int(re.sub(r"\D", "", name)))
    return names
