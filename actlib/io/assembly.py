"""The one step that makes a clip of what any format's reader found."""

from collections.abc import Sequence

import numpy as np

from actlib.errors import InputError, Option
from actlib.io.axes import split_scores
from actlib.io.files import MAX_JOINTS, MAX_VALUES, check_size
from actlib.io.frames import assign_frames, assign_people, timing
from actlib.io.layouts import JOINT_ORDERS, for_clip, layout_named_by, order_by_name
from actlib.io.records import Poses, Reading, Source
from actlib.skeleton.named_layouts import get_layout


def assemble_reading(poses: Poses, source: Source, format: str) -> Reading:
    """Order the joints, split off the scores, and assign the rows to frames and people."""
    if poses.values.size == 0:
        raise ValueError("it has no frames.")
    implied = poses.layout or layout_named_by(poses.names)
    if implied and (count := get_layout(implied).n_joints) != poses.values.shape[1]:
        raise ValueError(f"it has {poses.values.shape[1]} joints, but {implied} has {count}.")
    order = _joint_order(poses, source, implied)
    check_size(len(order), MAX_JOINTS, "joints")
    if source.tree and len(order) != source.tree.n_joints:
        raise ValueError(f"it has {len(order)} joints, but the layout has {source.tree.n_joints}.")
    # A chosen order is no longer the file's, and nor is its layout.
    implied = implied if source.joint_order is None else None
    layout = source.layout or implied
    tree = None if layout is None else get_layout(layout)
    points, scores = split_scores(poses.values[:, order], poses.fields, source.fields, tree)
    if "msr" in (poses.order, str(source.joint_order)):
        _refuse_screen_coordinates(points)
    frames = assign_frames(points, poses, source.people)
    first = np.unique(frames, return_index=True)[1]
    alone = len(first) == len(frames)
    people = [] if alone else assign_people(points, frames, poses.ids, source.people, poses.notes)
    when = timing(poses, first, source.fps)

    def arrange(values: np.ndarray) -> np.ndarray:
        if alone:
            return values[first].astype(float, copy=False)
        shape = (len(first), len(people), *values.shape[1:])
        check_size(int(np.prod(shape)), 2 * MAX_VALUES, "values")
        clip = np.full(shape, np.nan)
        for person, rows in enumerate(people):
            clip[frames[rows], person] = values[rows]
        return clip if len(people) > 1 else clip[:, 0]

    return Reading(
        arrange(points),
        "skeleton",
        format,
        for_clip(layout, points) if isinstance(layout, str) else layout,
        tuple(poses.names[joint] for joint in order) if poses.names else (),
        scores=None if scores is None else arrange(scores),
        notes=tuple(poses.notes),
        labels=None if poses.labels is None else poses.labels[first],
        **when,
    )


def _refuse_screen_coordinates(joints: np.ndarray) -> None:
    """Raise ValueError for an MSR-Action3D clip in pixels, in which the head has the least y."""
    has_raw_depths = (joints[..., 2:] > 50).sum() > joints[..., 0].size / 4
    head_y, hip_y = joints[:, 3, 1], joints[:, 0, 1]
    if has_raw_depths and (head_y < hip_y).mean() > 0.25:
        raise ValueError(
            "it holds MSR-Action3D's screen coordinates (pixels and raw depth), not metres. Use "
            "the makers' real-world files, whose names end in skeleton3D.txt."
        )


def _joint_order(poses: Poses, source: Source, implied: str | None) -> Sequence[int]:
    """For each joint of the clip, its number in the file."""
    count = poses.values.shape[1]
    order = poses.order if source.joint_order is None else source.joint_order
    if order is None:
        # A format's own layout names its joints, so that another layout can pick from them.
        names = poses.names or (get_layout(implied).names[:count] if implied else ())
        tree = source.tree or (get_layout(implied) if implied else None)
        # A caller's own names for such joints are not held against the file.
        if not poses.names and not isinstance(source.layout, str):
            names = ()
        return (tree and order_by_name(names, tree.names[: tree.n_joints])) or list(range(count))
    if isinstance(order, str) and count == 20:
        order = JOINT_ORDERS.get(order, order)
    chosen = np.asarray(order)
    listed = chosen.ndim == 1 and chosen.dtype.kind in "iu"
    if not listed or len(set(order) & set(range(count))) != len(order):
        raise InputError(
            Option("joint_order"),
            f" must list different joints from 0 to {count - 1}. For 20, it may be 'msr' or 'utd'.",
        )
    return chosen.tolist()
