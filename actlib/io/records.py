"""What passes between a format's reader, the shared step and the caller."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from actlib.errors import InputWarning
from actlib.io.files import MAX_PEOPLE, MAX_VALUES, check_size
from actlib.io.header import open_table
from actlib.io.layouts import recognise_layout
from actlib.io.table import Table
from actlib.parameters import POSITIVE, Rule, optional, whole
from actlib.skeleton.layout import Layout
from actlib.skeleton.named_layouts import get_layout

Axes = str | Sequence[str]

_TEXT = Rule("text", lambda x: isinstance(x, str))
_FIELDS = Rule(
    "'xy', 'xyc', 'yxc', 'xyz' or 'xyzc', with '_' for each value to pass over",
    lambda x: isinstance(x, str) and bool(re.fullmatch("(xy|yx)z?_*c?_*", x)),
)


@dataclass
class Source:
    """A file or folder, and what the caller says about it: see :func:`actlib.read_skeleton`."""

    path: Path
    kind: str
    layout: str | Layout | None = None
    variable: str | None = None
    axes: Axes | None = None
    fields: str | None = None
    joint_order: str | Sequence[int] | None = None
    people: int | None = None
    series: str | None = None
    fps: float | None = None

    def __post_init__(self) -> None:
        self.path = self.path.expanduser()
        optional(_FIELDS).check(fields=self.fields)
        optional(whole(1, MAX_PEOPLE)).check(people=self.people)
        optional(POSITIVE).check(fps=self.fps)
        optional(_TEXT).check(variable=self.variable, series=self.series)
        if self.axes is not None and not isinstance(self.axes, str):
            self.axes = ",".join(map(str, self.axes))
        self.tree = None if self.layout is None else get_layout(self.layout)

    @property
    def n_joints(self) -> int | None:
        """How many joints the file should have, if the caller has said."""
        if isinstance(self.joint_order, str):
            return 20
        return self.tree.n_joints if self.tree else None

    @cached_property
    def table(self) -> Table:
        """The file as delimited text, which is read once for all the formats that look at it."""
        return open_table(self.path)


@dataclass
class Poses:
    """What a skeleton file holds, as it stands. Each row is one body at one moment.

    Attributes
    ----------
    values : array of shape (rows, joints, values)
        A frame with nobody in it is a row of NaN.
    fields : str, optional
        What each joint's values are, such as "xyc", if the file says.
    names : sequence of str
        The joints' names, if the file has them.
    frames, clock, ids, labels : arrays of shape (rows,), optional
        Each row's frame number, time, tracking number and action, just as the file gives them.
        Frame numbers count the video's frames, so they may start late and skip.
    loose : bool
        Whether the rows come from a table, in which nothing vouches for their order or for what
        a repeated number means. Otherwise the rows of one frame are different people.
    unnamed : bool
        Whether nothing says that the clock is one, so that it may as well count frames. Give
        such a column as ``clock`` alone, since a repeat in ``frames`` means a second person.
    dated : bool
        Whether the clock gives dates or times of day, and not the time into the recording.
    tick, rate : float, optional
        Seconds in a unit of the clock, and frames in a second, if the file says.
    layout, order : str, optional
        The layout that the format implies, and the name of its own order of joints.
    """

    values: np.ndarray
    fields: str | None = None
    names: Sequence[str] = ()
    frames: np.ndarray | None = None
    clock: np.ndarray | None = None
    ids: np.ndarray | None = None
    labels: np.ndarray | None = None
    loose: bool = False
    unnamed: bool = False
    dated: bool = False
    tick: float | None = None
    rate: float | None = None
    layout: str | None = None
    order: str | None = None
    notes: list[InputWarning] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Reading:
    """A clip, and what was understood about it.

    Attributes
    ----------
    clip : array
        As :func:`actlib.read_depth` or :func:`actlib.read_skeleton` returns it.
    kind : {"depth", "skeleton"}
    format : str
        The name of the file's format.
    stated_layout : str or Layout, optional
        The layout that the caller, the format or the joints' names give.
    names : tuple of str
        The file's names for the clip's joints, if it has any.
    times : array of shape (frames,), optional
        Seconds on the file's own clock, or from the first frame if that gives dates. None if
        neither the file nor the caller's ``fps`` tells.
    rate : float, optional
        The clip's frames in a second, where there are ``times``.
    scores : array of the clip's shape without its last axis, optional
        The tracker's confidence in each joint.
    notes : tuple of InputWarning
        What was left out or put right.
    numbers : array of shape (frames,), optional
        The file's frame numbers, if it has any.
    labels : array of shape (frames,), optional
        Each frame's action, or "" for none, if the file has a column of them.
    """

    clip: np.ndarray
    kind: str
    format: str = ""
    stated_layout: str | Layout | None = None
    names: tuple[str, ...] = ()
    times: np.ndarray | None = None
    rate: float | None = None
    scores: np.ndarray | None = None
    notes: tuple[InputWarning, ...] = ()
    numbers: np.ndarray | None = None
    labels: np.ndarray | None = None

    @cached_property
    def layout(self) -> str | Layout | None:
        """The stated layout, or else the one that the joints' number and places point to."""
        if self.kind == "depth" or self.stated_layout is not None:
            return self.stated_layout
        with np.errstate(all="ignore"):
            return recognise_layout(self.clip, self.names)


def from_bodies(frames: Sequence[Sequence[tuple[object, np.ndarray]]], **known: Any) -> Poses:
    """Gather each frame's (tracking number or None, joints) pairs. ``known`` is set as it is."""
    shapes = {joints.shape for bodies in frames for _, joints in bodies}
    if not shapes:
        raise ValueError("no body is tracked in any frame." if frames else "it has no frames.")
    if len(shapes) > 1:
        raise ValueError(f"its bodies differ in joints or values: {min(shapes)} and {max(shapes)}.")
    nobody = [(None, np.broadcast_to(np.nan, shapes.pop()))]
    check_size(sum(len(x) or 1 for x in frames) * nobody[0][1].size, MAX_VALUES, "values")
    rows = [(n, *body) for n, bodies in enumerate(frames) for body in bodies or nobody]
    numbers, ids, values = zip(*rows, strict=True)
    labels = np.array(["" if label is None else str(label)[:40] for label in ids], object)
    return Poses(np.array(values, float), frames=np.array(numbers), ids=labels, **known)
