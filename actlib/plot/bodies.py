"""Pictures of skeletons."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from actlib.plot.animation import Animation, animate, spread_over, titled
from actlib.plot.style import COLOURS, STYLE, new_axes
from actlib.prepare.bodies import mend, tracked_frames
from actlib.skeleton.layout import Layout
from actlib.skeleton.named_layouts import get_layout

SIDES = {"left": COLOURS["blue"], "right": COLOURS["orange"]}


def skeleton(
    clip: ArrayLike,
    layout: str | Layout = "kinect1",
    names: bool = False,
    frame: int = 0,
    turn: float = 0,
    ax: Axes | None = None,
) -> Axes:
    """Draw one frame, with the left side blue and the right orange.

    Parameters
    ----------
    clip : skeleton clip, or one pose
        It may hold several people. Joints that are never seen are not drawn.
    layout : str or Layout
    names : bool
        Number and name each joint, which shows at once a wrong joint order or up axis.
    frame : int
    turn : float
        Degrees to walk round the body: 0 looks along z, and 90 along x.
    ax : Axes, optional
    """
    layout = get_layout(layout)
    points = _project(clip, layout, turn)[frame]
    ax = new_axes(ax, *((6.0, max(5.0, layout.n_joints / 10)) if names else (3.2, 3.8)))
    _draw(ax, points, layout)
    _fit(ax, points)
    ax.set(xlabel="across", ylabel="up")
    if names:
        _name_joints(ax, points, layout)
    return ax


def poses(
    clip: ArrayLike,
    layout: str | Layout = "kinect1",
    count: int = 6,
    turn: float = 0,
    ax: Axes | None = None,
) -> Axes:
    """Draw evenly spaced frames from left to right.

    Parameters
    ----------
    clip : skeleton clip, or one pose
        It may hold several people. Joints that are never seen are not drawn.
    layout : str or Layout
    count : int
        How many frames.
    turn : float
        Degrees to walk round the body: 0 looks along z, and 90 along x.
    ax : Axes, optional
    """
    layout = get_layout(layout)
    points = _project(clip, layout, turn)
    frames = spread_over(len(points), count)
    points = points[frames]
    points[..., 0] -= (np.nanmin(points[..., 0], 1) + np.nanmax(points[..., 0], 1))[:, None] / 2
    width, height = np.ptp(_drawn(points), axis=0)
    several = points.shape[1] > len(layout.bones) + 1
    places = np.arange(len(frames)) * (width + 0.15 * max(height, 3 * width * several))
    points[..., 0] += places[:, None]
    ax = new_axes(ax, 7.2, 2.6)
    for pose in points:
        _draw(ax, pose, layout)
    _fit(ax, points)
    ax.set_xticks(places, frames.astype(str))
    ax.set(xlabel="frame", yticks=[], frame_on=False)
    return ax


def bones(
    values: ArrayLike,
    clip: ArrayLike,
    layout: str | Layout = "kinect1",
    label: str | None = None,
    limits: tuple[float, float] | None = None,
    frame: int = 0,
    turn: float = 0,
    ax: Axes | None = None,
) -> Axes:
    """Paint one value for each bone on a frame of a clip. Larger is darker and thicker.

    Parameters
    ----------
    values : array of shape (bones,)
        In the order of ``layout.bones``. A mask of booleans shows a part of the body.
    clip : skeleton clip, or one pose
        It may hold several people. Joints that are never seen are not drawn.
    layout : str or Layout
    label : str, optional
        The title of a colour bar. Without it there is none.
    limits : (float, float), optional
        The ends of the scale.
    frame : int
    turn : float
        Degrees to walk round the body: 0 looks along z, and 90 along x.
    ax : Axes, optional
    """
    layout = get_layout(layout)
    values = np.asarray(values, dtype=float)
    if values.shape != (len(layout.bones),) or not np.isfinite(values).all():
        raise ValueError(
            f"values must be {len(layout.bones)} finite numbers, one a bone; "
            f"got shape {values.shape}."
        )
    points = _project(clip, layout, turn)[frame]
    low, high = limits or (min(0, values.min()), values.max())
    scale = mpl.colors.Normalize(low, high, clip=True)
    ax = new_axes(ax, 2.8, 3.4)
    lines = LineCollection(
        _segments(points, layout),
        array=np.tile(values, len(points) // (len(values) + 1)),
        norm=scale,
        cmap=mpl.colors.LinearSegmentedColormap.from_list("", ["#c8c8c8", COLOURS["red"], "#400"]),
        linewidths=1.5 + 4.5 * scale(values),
        capstyle="round",
    )
    ax.add_collection(lines)
    _fit(ax, points)
    ax.set(xticks=[], yticks=[], frame_on=False)
    if label is not None:
        ax.figure.colorbar(lines, ax=ax, shrink=0.7).set_label(label, parse_math=False)
    return ax


def animate_skeleton(
    clips: ArrayLike | Mapping[str, ArrayLike],
    layout: str | Layout = "kinect1",
    alt: str = "A moving skeleton.",
    turn: float = 0,
    fps: float = 15,
) -> Animation:
    """Play a clip, or a dict from titles to clips side by side. Shorter ones wait at the end.

    Parameters
    ----------
    clips : skeleton clip, or dict of them
        All are drawn to one scale, so they should share a unit.
    layout : str or Layout
    alt : str
        What the animation shows, for someone who cannot see it.
    turn : float
        Degrees to walk round the body: 0 looks along z, and 90 along x.
    fps : float
        Frames a second.
    """
    layout = get_layout(layout)
    tracks = {title: _project(clip, layout, turn) for title, clip in titled(clips).items()}
    for track in tracks.values():
        track -= (_drawn(track).min(axis=0) + _drawn(track).max(axis=0)) / 2
    everywhere = np.concatenate([_drawn(track) for track in tracks.values()])
    with mpl.rc_context(STYLE):
        figure = Figure((min(7.2, 0.4 + 2.2 * len(tracks)), 3.0))
        row = figure.subplots(1, len(tracks), squeeze=False)[0]
        bodies = []
        for ax, (title, track) in zip(row, tracks.items(), strict=True):
            bodies.append(_draw(ax, track[0], layout))
            _fit(ax, everywhere)
            ax.set_axis_off()
            ax.set_title(title, parse_math=False)
        counter = figure.supxlabel("frame 0", fontsize="small")

    def update(frame: int) -> list[Artist]:
        for (lines, dots), track in zip(bodies, tracks.values(), strict=True):
            points = track[min(frame, len(track) - 1)]
            lines.set_segments(_segments(points, layout))
            dots.set_data(*points.T)
        counter.set_text(f"frame {frame}")
        return [counter, *(artist for body in bodies for artist in body)]

    return animate(figure, update, max(map(len, tracks.values())), alt, fps)


def _project(clip: Any, layout: Layout, turn: float) -> np.ndarray:
    """The place of each joint on the page, as (frames, people × all joints, 2).

    A joint that is never seen is NaN, which Matplotlib does not draw.
    """
    joints = np.asarray(clip)
    if joints.ndim == 2:
        joints = joints[None]
    if layout.midpoints and joints.shape[-2:] == (len(layout.bones) + 1, 3):
        # Only a prepared clip has the midpoints, and it is upright already.
        layout = replace(layout, midpoints=(), up="y", flat=False)
    people = mend(joints, layout, ["lost"])
    shown = [np.where(person.anatomy.joints[:, None], person.joints, np.nan) for person in people]
    joints = np.stack(shown, axis=1)[tracked_frames(people)]
    x, y, z = np.moveaxis(joints.reshape(len(joints), -1, 3), 2, 0)
    angle = np.radians(turn)
    return np.stack([x * np.cos(angle) + z * np.sin(angle), y], axis=2)


def _segments(points: np.ndarray, layout: Layout) -> list[np.ndarray]:
    """The two ends of each bone of each person."""
    people = points.reshape(-1, len(layout.bones) + 1, 2)
    return list(people[:, layout.ends.T].reshape(-1, 2, 2))


def _colour(layout: Layout, joint: int) -> str:
    hips = {layout.left_hip: "left", layout.right_hip: "right"}
    name = hips.get(joint, layout.joint_name(joint)).lower()
    return next((colour for side, colour in SIDES.items() if side in name), COLOURS["grey"])


def _draw(ax: Axes, points: np.ndarray, layout: Layout) -> tuple[LineCollection, Line2D]:
    colours = [_colour(layout, child) for _, child in layout.bones]
    lines = LineCollection(_segments(points, layout), colors=colours, lw=2.5, capstyle="round")
    ax.add_collection(lines)
    (dots,) = ax.plot(*points.T, "o", color="#222222", markersize=2.5)
    return lines, dots


def _drawn(points: np.ndarray) -> np.ndarray:
    return points[np.isfinite(points[..., 0])]


def _fit(ax: Axes, points: np.ndarray) -> None:
    flat = _drawn(points)
    margin = 0.05 * np.ptp(flat, axis=0).max() or 1
    (left, bottom), (right, top) = flat.min(axis=0) - margin, flat.max(axis=0) + margin
    ax.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")


def _name_joints(ax: Axes, points: np.ndarray, layout: Layout) -> None:
    """Write the names in a column on each side of the body, where they cannot overlap."""
    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    room = 0.4 * max(top - bottom, right - left)
    first = points[: len(layout.bones) + 1]
    halves = np.array_split(np.argsort(first[:, 0])[: len(_drawn(first))], 2)
    for joints, x, align in zip(halves, (left, right), ("right", "left"), strict=True):
        heights = np.linspace(bottom, top, len(joints) + 2)[1:-1]
        for joint, y in zip(joints[np.argsort(points[joints, 1])], heights, strict=True):
            text = f"{joint} {layout.names[joint]}" if layout.names else str(joint)
            ax.plot([x, points[joint, 0]], [y, points[joint, 1]], c="#bbbbbb", lw=0.6, zorder=0)
            ax.text(x, y, text, ha=align, va="center", fontsize="small", parse_math=False)
    ax.set_xlim(left - room, right + room)
