"""Find the frames, people, joints and coordinates in numbers that come without names."""

from collections.abc import Iterator
from itertools import permutations, product
from typing import NamedTuple

import numpy as np

from actlib.errors import InputError, Option
from actlib.io.files import MAX_JOINTS, MAX_PEOPLE, check_size
from actlib.io.formats.holistic import holistic_poses
from actlib.io.geometry import is_smooth, mean, median, sample, seen, step
from actlib.io.records import Axes, Poses, Source
from actlib.io.scores import are_states
from actlib.skeleton.named_layouts import LAYOUTS

_KNOWN_COUNTS = {layout.n_joints for layout in LAYOUTS.values()}
_ONE = ("frames", "joints", "coordinates")
_SEVERAL = ("frames", "people", "joints", "coordinates")
# An axis of more people than a Kinect tracks is likelier to count clips.
_CROWD = 6
# Where those four are in actlib's arrays, pyskl's, ST-GCN's and MATLAB's.
_CUSTOMS = ((0, 1, 2, 3), (1, 0, 2, 3), (1, 3, 2, 0), (0, 3, 1, 2), (3, 2, 0, 1), (2, 3, 0, 1))


def axis_names(axes: Axes, *choices: tuple[str, ...]) -> list[str]:
    """The names in ``axes``, which must be one of the choices in some order."""
    names = str(axes).replace(",", " ").split()
    if sorted(names) not in map(sorted, choices):
        wanted = " or ".join(repr(",".join(choice)) for choice in choices)
        raise InputError(Option("axes"), f" must give {wanted} in the file's order; got {axes!r}.")
    return names


def reorder_axes(array: np.ndarray, axes: Axes, *choices: tuple[str, ...]) -> np.ndarray:
    """Transpose an array whose axes are named by ``axes`` into the order of one of the choices."""
    names = axis_names(axes, *choices)
    if array.ndim > len(names):
        array = array.squeeze()
    if array.ndim != len(names):
        raise InputError(Option("axes", axes), f" does not fit an array of shape {array.shape}.")
    wanted = next(choice for choice in choices if len(choice) == len(names))
    return array.transpose([names.index(name) for name in wanted])


def unknown_axes(shape: tuple[int, ...], usual: str, other: str) -> InputError:
    """The error for an array that can be read in two ways."""
    start = f"the order of the axes in shape {shape} cannot be told. Give it, as in "
    return InputError(start, Option("axes", usual), " or ", Option("axes", other), ".")


def array_poses(array: np.ndarray, source: Source, fields: str | None = None) -> Poses:
    """The poses in an array of three or more axes. Known ``fields`` are along the last."""
    if source.axes is not None:
        array = reorder_axes(array, source.axes, _ONE, _SEVERAL)
    else:
        array = _find_axes(array.squeeze() if array.ndim > 3 else array, source, fields)
    return Poses(array, fields) if array.ndim == 3 else side_by_side(array, fields)


def side_by_side(array: np.ndarray, fields: str | None) -> Poses:
    """The poses in a (frames, people, joints, values) array."""
    if (present := seen(array).any(axis=(0, 2))).sum() == 1:
        return Poses(array[:, present.argmax()], fields)
    frames, ids = np.indices(array.shape[:2]).reshape(2, -1)
    return Poses(array.reshape(-1, *array.shape[2:]), fields, frames=frames, ids=ids.astype(str))


def _find_axes(array: np.ndarray, source: Source, fields: str | None) -> np.ndarray:
    array = array[None] if array.ndim == 2 else array
    orders = _CUSTOMS if array.ndim == 4 else permutations(range(3))
    views = [array.transpose(x) for x in orders if not fields or x[-1] == array.ndim - 1]
    sizes = [len(known)] if (known := fields or source.fields) else [2, 3, 4]
    views = [x for x in views if x.shape[-1] in sizes] or views
    views = [x for x in views if 2 <= x.shape[-1] <= max(4, *sizes) and x.shape[-2] > 4]
    views = [x for x in views if x.ndim == 3 or x.shape[1] <= max(_CROWD, source.people or 0)]
    if array.ndim == 4 and not views:
        raise InputError(
            f"shape {array.shape} looks like many clips. Save one clip a file. If it is one clip "
            "of many people, give ",
            Option("axes", ",".join(_SEVERAL)),
            ", in the file's order.",
        )
    smooth = [x for x in views if is_smooth(x)]
    views = smooth or [x for x in views if x.shape[-2] <= MAX_JOINTS]
    counts = {source.n_joints} if source.n_joints else _KNOWN_COUNTS
    views = [view for view in views if view.shape[-2] in counts] or views
    if array.ndim == 4:
        views.sort(key=_unlikeness)
        if views and views[0].strides != array.strides and len(views) > 1:
            views = [x for x in views if not _unlikeness(views[0]) < 0.7 * _unlikeness(x)]
        if views and (len(views) == 1 or views[0].strides == array.strides):
            return views[0]
        raise unknown_axes(array.shape, ",".join(_SEVERAL), "coordinates,frames,joints,people")
    if views and views[0].shape == array.shape:
        return views[0]
    if len(views) == 1 and (smooth or source.n_joints or array.shape[2] > 4):
        return views[0]
    if array.shape[2] <= 4 and min(array.shape[:2]) > 4:
        check_size(array.shape[1], MAX_JOINTS, "joints along its second axis")
    raise unknown_axes(array.shape, ",".join(_ONE), "joints,coordinates,frames")


def _unlikeness(clip: np.ndarray) -> float:
    """How much the people's mean poses differ. Two people are more alike than x is to y."""
    poses = mean(np.where(seen(clip)[..., None], clip, np.nan), 0)
    poses = (poses - mean(poses, 1)[:, None])[seen(poses).any(axis=1)]
    if not len(poses) or not np.nan_to_num(poses[..., :2]).any(axis=(0, 1)).all():
        return np.inf
    return float(mean(abs(np.diff(poses, axis=0))) / mean(abs(poses))) if len(poses) > 1 else 0


def table_poses(table: np.ndarray, source: Source) -> Poses:
    """The poses in a table with no header, and with a row a frame or a row a joint."""
    rows, width = table.shape
    if source.axes is not None:
        return Poses(_unfold(table, source.axes, source.fields))
    if poses := holistic_poses(table):
        return poses
    if width <= 4:
        return Poses(stack_rows(table, source.n_joints))
    down, across = (x[..., None] for x in (table, table.T))
    if 4 * step(across) < step(down) and rows > 9:
        raise InputError(
            "its columns change more smoothly than its rows. If each column is a frame, give ",
            Option("axes", "joints,coordinates,frames"),
            ".",
        )
    split = _split(table, source)
    values = split.of(table)
    if source.n_joints and values.shape[1] > source.n_joints and source.joint_order is None:
        return side_by_side(values.reshape(rows, -1, source.n_joints, split.size), None)
    poses = Poses(values, loose=True)
    for column in table[:, : split.skip].T:
        whole = (column % 1 == 0).all()
        # A person's number goes to and fro between a few values.
        both_ways = min((np.diff(column) < 0).sum(), (np.diff(column) > 0).sum()) > rows / 5
        if whole and both_ways and len(set(column)) <= min(MAX_PEOPLE, rows / 2):
            poses.ids = column.astype(str)
        elif whole and poses.frames is None and abs(np.diff(column)).max(initial=0) > 0:
            poses.frames = column
            poses.clock = column if poses.clock is None else poses.clock
        elif np.ptp(column) > 0:
            poses.clock = column
    poses.frames, poses.unnamed = None if poses.frames is poses.clock else poses.frames, True
    return poses


def stack_rows(table: np.ndarray, n_joints: int | None) -> np.ndarray:
    """Reshape a table with a row a joint to (frames, joints, values)."""
    if n_joints is None:
        raise InputError(
            "it has a row for each joint but no frame numbers, so the number of joints cannot be "
            "told. Give ",
            Option("layout"),
            ", or ",
            Option("joint_order", "msr"),
            " for MSR-Action3D.",
        )
    if len(table) % n_joints:
        raise ValueError(f"its {len(table)} rows are not whole frames of {n_joints} joints.")
    return table.reshape(-1, n_joints, table.shape[1])


class _Split(NamedTuple):
    """A way to read a row: columns to pass over in front, then joints of so many values."""

    skip: int
    joints: int
    size: int

    def of(self, table: np.ndarray) -> np.ndarray:
        return table[:, self.skip :][:, : self.joints * self.size].reshape(-1, *self[1:])


def _splits(table: np.ndarray, fields: str | None) -> Iterator[_Split]:
    """Up to three columns in front, may hold a count or a time, and one behind a label."""
    front = next((n for n in range(3) if not _may_count(table[:, n], table[:, 3:])), 3)
    last = table[:, -1]
    spare = (last % 1 == 0).all() and _may_count(last, table)
    spare = spare and not (last == table[:, -5:-1].T).all(axis=1).any()
    sizes = [len(fields)] if fields else [2, 3, 4]
    for skip, tail, size in product(range(front + 1), range(1 + spare), sizes):
        joints, rest = divmod(table.shape[1] - skip - tail, size)
        if rest == 0 and 4 < joints <= MAX_JOINTS:
            split = _Split(skip, joints, size)
            if size < 4 or fields or are_states(split.of(table)[..., 3]):
                yield split


def _split(table: np.ndarray, source: Source) -> _Split:
    """The only way that fits a table's rows, or else InputError."""
    width, splits = table.shape[1], list(_splits(table, source.fields))
    counts = _KNOWN_COUNTS
    if source.n_joints and (source.joint_order is None or isinstance(source.joint_order, str)):
        counts = {source.n_joints, source.n_joints * (source.people or 1)}
        splits = [x for x in splits if x.joints in counts]
    # A column of whole numbers at an end of a table of fractions is no coordinate.
    whole = (table % 1 == 0).all(axis=0)
    counting = len(table) > 2 and (abs(np.diff(table[:, 0])) == 1).all()
    if counting or (whole[0] and table[:, :2].any() and not whole[3:8].any()):
        splits = [x for x in splits if x.skip] or splits
    elif whole[-1] and not whole[-5:-1].any():
        splits = [x for x in splits if x.skip + x.joints * x.size < width] or splits
    # With the right size, a column is like the others that stand for the same coordinate.
    spread = {x: _spread(x.of(table)) for x in splits}
    jumps = {x: _jump(x.of(table)) for x in splits}
    pairs = min((spread[x] for x in splits if x.size == 2), default=np.inf)
    shapeless = _spread(table[:, 3:, None])
    splits = [
        x
        for x in splits
        if not any(min(measure.values()) < 0.75 * measure[x] for measure in (spread, jumps))
        # Four values that are no more alike than pairs are two pairs.
        and not (x.size == 4 and pairs < 1.1 * spread[x])
        and (x.joints in counts or x.joints * x.size == width or spread[x] < 0.9 * shapeless)
    ]
    known = [x for x in splits if x.joints in counts]
    # Pairs are not preferred to triples only because some tracker has that many joints.
    if len(known) == 1 and (known[0].size > 2 or all(x.size == 2 for x in splits)):
        return known[0]
    if len(splits) == 1:
        return splits[0]
    if len(splits) > 1:
        ways = (f"{x.joints} × {x.size}" + f" after {x.skip}" * bool(x.skip) for x in splits)
        cause = f"could be {' or '.join(ways)} (joints × values)"
    else:
        cause = f"cannot be split into {source.n_joints or 'whole'} joints"
    raise InputError(
        f"its {width} unnamed columns {cause}. Give ",
        Option("layout"),
        " or ",
        Option("fields"),
        ", or add a header such as x0,y0,z0,x1,y1,z1.",
    )


def _may_count(column: np.ndarray, others: np.ndarray) -> bool:
    """Whether a column could be a frame number, a clock that may wrap, or a person's number."""
    steps = np.diff(column)
    if not (column >= 0).all():
        return False
    if (column % 1 == 0).all() and np.mean(others % 1 > 0) > 0.25:
        return True
    # A coordinate may only rise too, but not at a steady pace.
    wraps = abs(steps) > np.ptp(column) / 2
    ticks = steps[~wraps & (steps != 0)]
    steady = not median(abs(ticks / median(ticks) - 1)) > 0.25
    return wraps.sum() <= 1 + len(steps) / 10 and steady and len(set(np.sign(ticks))) < 2


def _spread(values: np.ndarray) -> float:
    """How far the values of (rows, joints, size) lie from the middle of their own coordinate."""
    phases = np.moveaxis(sample(values, 20), 2, 0)
    return float(np.mean([mean(abs(phase - median(phase))) for phase in phases]))


def _jump(values: np.ndarray) -> float:
    """How far a value is from that of the next joint. Pairs may go from left to right and back."""
    values = sample(values, 20)
    lags = (1, 2) if values.shape[2] == 2 else (1,)
    return min(float(mean(abs(values[:, lag:] - values[:, :-lag]))) for lag in lags)


def _unfold(table: np.ndarray, axes: Axes, fields: str | None) -> np.ndarray:
    """Reshape a table whose values run in the order of ``axes``, with the last the fastest."""
    names, size = axis_names(axes, _ONE), len(fields or "xyz")
    frames = table.shape[0 if names[0] == "frames" else 1]
    if names[1] == "frames" or table.size % (frames * size) or table.shape[1] <= 4:
        raise InputError(Option("axes", axes), f" does not fit a table of shape {table.shape}.")
    lengths = {"frames": frames, "joints": -1, "coordinates": size}
    return reorder_axes(table.reshape([lengths[name] for name in names]), axes, _ONE)
