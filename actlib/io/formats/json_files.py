"""Skeletons in JSON: OpenPose's, Azure Kinect's, MediaPipe's landmarks and their like.

They nest frames, bodies and joints in the same way, under different keys.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from actlib.errors import naming
from actlib.io.axes import table_poses
from actlib.io.files import MAX_VALUES, check_size, decode, file_size, read_bytes
from actlib.io.records import Poses, Source, from_bodies
from actlib.skeleton.named_layouts import LAYOUTS

_FRAMES = ("frames", "skeletons", "instance_info")
_BODIES = ("people", "bodies", "instances")
# Each key of a body's joints, and what a joint's values are if they come in one flat list.
_JOINTS = {
    "pose_keypoints_3d": "xyzc",
    "pose_keypoints_2d": "xyc",
    "pose_keypoints": "xyc",
    "keypoints": "xyc",
    "joint_positions": "xyz",
    "pose_landmarks": "",
    "landmarks": "",
    "joints": "",
}
_IDS = ("body_id", "person_id", "track_id", "id")
_SCORES = ("visibility", "confidence", "score")
_CLOCKS = {"timestamp_usec": 1e-6, "timestamp_ms": 1e-3, "timestamp": None, "time": None}
_NUMBERS = ("frame_id", "frame", "frame_index", "image_id")
# As in 30, 30.jpg or take2_000030.png. A longer number, or one after "10.", is part of a time.
_COUNTED = re.compile(r"(?P<stem>|.*\D)(?<!\d[.:])0*(?P<count>\d{1,7})(\.0|\D*)")


class _Body(NamedTuple):
    identity: object
    joints: np.ndarray
    fields: str | None
    names: tuple[str, ...] = ()


def parse_json(content: bytes) -> Any:
    """Parse JSON of a bounded size."""
    text = decode(content)
    check_size(sum(map(text.count, ",[{")), MAX_VALUES, "values")
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is not one whole JSON document ({error}).") from error


def read(source: Source) -> Poses:
    """A clip in one file."""
    document = parse_json(read_bytes(source.path))
    frames = document
    if isinstance(document, dict):
        key = next((key for key in (*_FRAMES, *_JOINTS) if key in document), None)
        frames = [document] if key is None else document[key]
    if not isinstance(frames, list):
        raise _unknown()
    if frames and all(isinstance(row, list) and row and _is_number(row[0]) for row in frames):
        return table_poses(_array(frames, 2), source)
    poses = _poses([list(_bodies(frame)) for frame in frames])
    about = document if isinstance(document, dict) else {}
    rate, layout = about.get("fps", 0), about.get("layout")
    poses.layout = layout if isinstance(layout, str) and layout in LAYOUTS else None
    with suppress(TypeError, ValueError, OverflowError):
        poses.rate = float(rate) if 0 < float(rate) < 1e6 else None
    if all(isinstance(frame, dict) for frame in frames):
        _add_clock(poses, frames)
    return poses


def _add_clock(poses: Poses, entries: list[dict[str, Any]]) -> None:
    """Give each row the time and the frame number of its entry in the file."""
    rows = np.asarray(poses.frames)
    for key, tick in _CLOCKS.items():
        if poses.clock is None and all(_is_number(entry.get(key)) for entry in entries):
            poses.clock, poses.tick = _array([entry[key] for entry in entries], 1)[rows], tick
    if key := next((x for x in _NUMBERS if all(x in entry for entry in entries)), ""):
        poses.frames = _frame_numbers([str(entry[key]) for entry in entries])[rows]
        # A list of detections has an entry for each person of a frame, in any order.
        poses.loose = len(rows) == len(entries)


def _frame_numbers(names: list[str]) -> np.ndarray:
    """The numbers in names that differ in a count alone, or else each name's place in the file."""
    counted = [match for name in names if (match := _COUNTED.fullmatch(name[-200:]))]
    if len(counted) == len(names) and len({match["stem"] for match in counted}) == 1:
        return np.array([int(match["count"]) for match in counted])
    places = {name: place for place, name in enumerate(dict.fromkeys(names))}
    return np.array([places[name] for name in names])


def frame_kind(path: Path) -> str | None:
    """Return "skeleton" for one frame of OpenPose's."""
    file_size(path)
    with path.open("rb") as file:
        return "skeleton" if re.match(rb'[^\[]*"people"\s*:', file.read(1024)) else None


def read_frames(source: Source, files: list[Path], numbers: np.ndarray) -> Poses:
    """A clip with a file a frame."""
    frames, total = [], 0
    for file in files:
        with naming(file.name):
            frames.append(list(_bodies(parse_json(read_bytes(file)))))
        total += sum(body.joints.size for body in frames[-1])
        check_size(total, MAX_VALUES, "or more values")
    return _poses(frames)


def _poses(frames: list[list[_Body]]) -> Poses:
    kinds = {(body.fields, body.names) for bodies in frames for body in bodies}
    if len(kinds) > 1:
        raise ValueError("its bodies differ in their joints' names or values.")
    fields, names = kinds.pop() if kinds else (None, ())
    return from_bodies([[b[:2] for b in bodies] for bodies in frames], fields=fields, names=names)


def _bodies(node: Any, identity: object = None, flat: str = "", depth: int = 0) -> Iterator[_Body]:
    """The bodies in a frame, or in any part of one."""
    if not node:
        return
    if depth > 4 or not isinstance(node, list | dict):
        raise _unknown()
    if isinstance(node, dict):
        identity = next((node[key] for key in _IDS if key in node), identity)
        # OpenPose writes [-1] where it does not track.
        identity = None if identity in (-1, [-1]) else identity
        if keys := [key for key in (*_BODIES, *_JOINTS) if key in node]:
            key = next((key for key in keys if node[key]), keys[0])
            for body in _bodies(node[key], identity, _JOINTS.get(key, ""), depth + 1):
                if "keypoint_scores" in node and not body.fields:
                    if len(scores := _array(node["keypoint_scores"], 1)) != len(body.joints):
                        raise ValueError("a body has more or fewer scores than keypoints.")
                    joints = np.c_[body.joints, scores]
                    body = _Body(identity, joints, "xyz"[: body.joints.shape[1]] + "c")
                yield body
        else:
            yield _points(list(node.values()), identity)._replace(names=tuple(node))
    elif (
        flat
        and not any(isinstance(item, list | dict) for item in node)
        and not len(node) % len(flat)
    ):
        yield _Body(identity, _array(node, 1).reshape(-1, len(flat)), flat)
    elif _is_point(next((point for point in node if point), None)):
        yield _points(node, identity)
    else:
        for body in node:
            yield from _bodies(body, identity, flat, depth + 1)


def _points(points: list[Any], identity: object) -> _Body:
    """A body from a list or an object for each joint. A null is a lost joint."""
    first = next(filter(None, points), None)
    if not all(_is_point(x) and type(x) is type(first) for x in filter(None, points)) or not first:
        raise _unknown()
    if isinstance(first, list):
        return _Body(identity, _array([x or [None] * len(first) for x in points], 2), None)
    keys = [key for key in "xyz" if key in first] + [key for key in _SCORES if key in first][:1]
    joints = _array([[(point or {}).get(key) for key in keys] for point in points], 2)
    names = tuple(str(point["name"])[:200] for point in points if point and point.get("name"))
    fields = "".join(key if key in "xyz" else "c" for key in keys)
    return _Body(identity, joints, fields, names if len(names) == len(points) else ())


def _is_number(node: Any) -> bool:
    return isinstance(node, int | float)


def _is_point(node: Any) -> bool:
    if isinstance(node, dict):
        return "x" in node and "y" in node
    return isinstance(node, list) and 2 <= len(node) <= 8 and not isinstance(node[0], list | dict)


def _array(node: Any, axes: int) -> np.ndarray:
    try:
        array = np.array(node, dtype=float)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"its joints are not all numbers of one shape ({error}).") from error
    if array.ndim != axes:
        raise _unknown()
    return array


def _unknown() -> ValueError:
    return ValueError(
        "it is JSON, but no joints were found in it. Save a list of frames, each a list of "
        '[x, y, z] or {"x": …, "y": …, "z": …}.'
    )
