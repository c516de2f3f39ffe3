"""Find the frames, people, joints, coordinates and scores in numbers that come without names."""

from collections.abc import Iterator
from itertools import permutations, product

import numpy as np

from actlib.errors import InputError, Option
from actlib.io.elimination import Candidate, leaps, sample, scrambled, seen, some_poses, survivor
from actlib.io.files import MAX_JOINTS, MAX_PEOPLE, check_size
from actlib.io.layouts import is_known_body, recognise_layout
from actlib.io.records import Axes, Poses, Source
from actlib.prepare.lost import drop_doubtful
from actlib.skeleton.layout import Layout
from actlib.skeleton.named_layouts import get_layout
from actlib.skeleton.preprocess import are_scores

#: What the values are in arrays whose last axes only one tracker writes: MoveNet.
FIELDS_OF_SHAPE = {(1, 1, 17, 3): "yxc"}

_ONE = ("frames", "joints", "coordinates")
_SEVERAL = ("frames", "people", "joints", "coordinates")
# Where those four are in actlib's arrays, pyskl's, ST-GCN's and MATLAB's.
_CUSTOMS = ((0, 1, 2, 3), (1, 0, 2, 3), (1, 3, 2, 0), (0, 3, 1, 2), (3, 2, 0, 1), (2, 3, 0, 1))
# An axis of more people than a Kinect tracks counts clips.
_CROWD = 6


def reorder_axes(array: np.ndarray, axes: Axes, *choices: tuple[str, ...]) -> np.ndarray:
    """Transpose an array whose axes are named by ``axes`` into the order of one of the choices."""
    names = str(axes).replace(",", " ").split()
    if not (wanted := next((x for x in choices if sorted(x) == sorted(names)), None)):
        allowed = " or ".join(repr(",".join(choice)) for choice in choices)
        raise InputError(Option("axes"), f" must give {allowed} in the file's order; got {axes!r}.")
    if array.ndim > len(names):
        array = array.squeeze()
    if array.ndim != len(names):
        raise InputError(Option("axes", axes), f" does not fit an array of shape {array.shape}.")
    return array.transpose([names.index(name) for name in wanted])


def transposed(array: np.ndarray, order: tuple[int, ...], names: tuple[str, ...]) -> Candidate:
    """The reading in which the axes called ``names`` are at the places in ``order``."""
    axes = ",".join(names[order.index(place)] for place in range(len(order)))
    return Candidate(array.transpose(order), Option("axes", axes))


def array_poses(array: np.ndarray, source: Source, fields: str | None = None) -> Poses:
    """The poses in an array of three or more axes. Known ``fields`` are along the last."""
    fields = fields or FIELDS_OF_SHAPE.get(array.shape[-4:])
    if source.axes is not None:
        return _poses(reorder_axes(array, source.axes, _ONE, _SEVERAL), fields)
    array = array.squeeze() if array.ndim > 3 else array
    array = array[None] if array.ndim == 2 else array
    orders, names = (_CUSTOMS, _SEVERAL) if array.ndim == 4 else (permutations(range(3)), _ONE)
    views = [transposed(array, x, names) for x in orders if not fields or x[-1] == array.ndim - 1]
    views = [x for x in views if _fits(x.value.shape, source)]
    if not views and array.ndim == 4:
        cause = f"shape {array.shape} looks like many clips. Save one clip a file, or give "
        raise InputError(cause, Option("axes", ",".join(_SEVERAL)), " in the file's order.")
    if not views:
        check_size(array.shape[1], MAX_JOINTS, "joints along its second axis")
        raise InputError(f"shape {array.shape} is not that of a clip. Give ", Option("axes"), ".")
    views = [x for x in views if x.value.shape[-2] == source.n_joints] or views
    usual = [x for x in views if x.option.value == ",".join(names)]
    doubt = f"the order of the axes in shape {array.shape} cannot be told"
    bodies = [(x for x in group if is_known_body(x.value)) for group in (usual, views)]
    steady = (x for x in usual if not leaps(x.value))
    return _poses(survivor(doubt, *bodies, steady, views), fields)


def _fits(shape: tuple[int, ...], source: Source) -> bool:
    _, *people, joints, size = shape
    crowded = people and people[0] > max(_CROWD, source.people or 0)
    sized = 2 <= size <= 4 or size == len(source.fields or "")
    most = np.inf if source.joint_order is not None else MAX_JOINTS
    return sized and 4 < joints <= most and not crowded


def _poses(array: np.ndarray, fields: str | None = None) -> Poses:
    """The poses in a (frames, [people,] joints, values) array."""
    if array.ndim == 3:
        return Poses(array, fields)
    if (present := seen(array).any(axis=(0, 2))).sum() == 1:
        return Poses(array[:, present.argmax()], fields)
    frames, ids = np.indices(array.shape[:2]).reshape(2, -1)
    return Poses(array.reshape(-1, *array.shape[2:]), fields, frames=frames, ids=ids.astype(str))


def table_poses(table: np.ndarray, source: Source) -> Poses:
    """The poses in a table with no header, and with a row a frame or a row a joint."""
    if source.axes is not None:
        return Poses(_unfold(table, source.axes, source.fields))
    if poses := holistic_poses(table):
        return poses
    if table.shape[1] <= 4:
        return Poses(stack_rows(table, source.n_joints))
    values, front = _split(table, source)
    poses = _poses(values)
    if poses.frames is not None:
        front = front[poses.frames]
    poses.loose = poses.frames is None
    for column in front.T:
        steps = np.diff(column)
        # A person's number goes to and fro between a few values.
        to_and_fro = min((steps < 0).sum(), (steps > 0).sum()) > len(column) / 5
        if to_and_fro and len(set(column)) <= MAX_PEOPLE:
            poses.ids = column.astype(str)
        elif poses.frames is None and (abs(steps) == 1).all():
            poses.frames = column
        elif steps.any():
            poses.clock, poses.unnamed = column, True
    return poses


def _split(table: np.ndarray, source: Source) -> tuple[np.ndarray, np.ndarray]:
    """The joints in a table's rows, and the columns in front of them."""
    columns = f"its {table.shape[1]} unnamed columns"
    splits = list(_splits(table, source))
    alone = [x for x in splits if x.value[0].ndim == 3]
    known = [x for x in alone if is_known_body(x.value[0])]
    known = known or [x for x in splits if x.value[0].ndim == 4 and is_known_body(x.value[0])]
    if not known and len(table) % 3 == 0 and is_known_body(table.T.reshape(table.shape[1], -1, 3)):
        cause = f"each of {columns} holds a body. If those are the frames, give "
        raise InputError(cause, Option("axes", "joints,coordinates,frames"), ".")
    if not splits:
        cause = f"{columns} cannot be split into {source.n_joints or 'whole'} joints. Give "
        raise InputError(cause, Option("fields"), ", or add a header such as x0,y0,z0,x1,y1,z1.")
    alone = alone or splits
    ordered = [] if known else [x for x in alone if not scrambled(some_poses(x.value[0]))]
    # Some data sets keep a 3D tracker's joints in an order of their own.
    counted = (x for x in ordered if x.value[0].shape[-1] == 3 and recognise_layout(x.value[0]))
    return survivor(f"{columns} can be read in several ways", known, counted, ordered, alone)


def _splits(table: np.ndarray, source: Source) -> Iterator[Candidate]:
    """Each way to cut the rows into (joints, columns in front of them).

    Up to three columns in front may hold a count, a time or a person, and one behind a label.
    """
    rows = sample(table, 100)
    rows = rows[~np.isnan(rows[:, 0])] if np.isfinite(rows[:, 0]).any() else rows
    steps = rows[1:, :3] - rows[:-1, :3]
    # Whole numbers stand out only in a table of fractions.
    whole = (rows == np.rint(rows)).all(axis=0)
    whole &= whole.mean() < 0.5
    # A clock runs one way, but for the odd time that it wraps round.
    one_way = np.minimum((steps < 0).sum(axis=0), (steps > 0).sum(axis=0)) <= 1 + len(rows) / 50
    may_lead = (rows[:, :3] >= 0).all(axis=0) & (whole[:3] | one_way)
    # No joint goes on in every frame by whole units, or by exactly the same step.
    counts = len(rows) > 4 and (whole[0] or len(set(steps[:, 0])) == 1) and (steps[:, 0] > 0).all()
    skips = [n for n in range(bool(counts and may_lead[0]), 4) if may_lead[:n].all()]
    sizes = [len(source.fields)] if source.fields else [2, 3, 4]
    count = source.n_joints if isinstance(source.joint_order, str | None) else None
    groups = {1, source.people or 2}
    for skip, tail, size, people in product(skips, range(1 + whole[-1]), sizes, groups):
        joints, rest = divmod(table.shape[1] - skip - tail, size * people)
        if rest or not 4 < joints <= MAX_JOINTS or count not in (None, joints):
            continue
        values = table[:, skip : table.shape[1] - tail].reshape(len(table), people, joints, size)
        if size == 4 and not source.fields and not are_states(values[..., 3]):
            continue
        name = f"{people} × " * (people > 1) + f"{joints} × {size}" + f" after {skip}" * (skip > 0)
        option = Option("layout") if source.fields else Option("fields", "xyzc"[:size])
        yield Candidate((values if people > 1 else values[:, 0], table[:, :skip]), option, name)


def stack_rows(table: np.ndarray, n_joints: int | None) -> np.ndarray:
    """Reshape a table with a row a joint to (frames, joints, values)."""
    if n_joints is None:
        cause = "it has a row for each joint, but nothing tells how many make a frame. Give "
        msr = Option("joint_order", "msr")
        raise InputError(cause, Option("layout"), ", or ", msr, " for MSR-Action3D.")
    if len(table) % n_joints:
        raise ValueError(f"its {len(table)} rows are not whole frames of {n_joints} joints.")
    return table.reshape(-1, n_joints, table.shape[1])


def _unfold(table: np.ndarray, axes: Axes, fields: str | None) -> np.ndarray:
    """Reshape a table whose values run in the order of ``axes``, with the last the fastest."""
    names, size = str(axes).replace(",", " ").split(), len(fields or "xyz")
    frames = table.shape[0 if names[:1] == ["frames"] else 1]
    if sorted(names) == sorted(_ONE):
        if names[1] == "frames" or table.size % (frames * size) or table.shape[1] <= 4:
            raise InputError(Option("axes", axes), f" does not fit a table of shape {table.shape}.")
        lengths = {"frames": frames, "joints": -1, "coordinates": size}
        table = table.reshape([lengths[name] for name in names])
    return reorder_axes(table, axes, _ONE)


# The joint counts of 2D trackers, whose keypoints often come as (x, y, score).
_SCORED_COUNTS = (17, 18, 26, 133)


def are_states(values: np.ndarray) -> bool:
    """Whether values could all be scores or tracking states (0 to 3), perhaps smoothed."""
    return not (abs(values - 1.5) > 1.75).any()


def split_scores(
    values: np.ndarray, fields: str | None, given: str | None, layout: Layout | None
) -> tuple[np.ndarray, np.ndarray | None]:
    """Split (rows, joints, values) into points and scores.

    ``fields`` is what the file says that the values are, and ``given`` what the caller says.
    """
    size = values.shape[2]
    if given and (len(given) == size or not fields):
        fields = given
    fields = fields or _find_fields(values, layout)
    if len(fields) != size:
        raise InputError(f"each joint has {size} values, unlike ", Option("fields", fields), ".")
    points = values[..., [fields.index(axis) for axis in "xyz" if axis in fields]]
    if "c" not in fields:
        return points, None
    scores = values[..., fields.index("c")].copy()
    return drop_doubtful(points, scores), scores


def _find_fields(values: np.ndarray, layout: Layout | None) -> str:
    size, last, plane = values.shape[2], values[..., -1], values[..., :2]
    if size == 4 and not are_states(last):
        cause = "each joint has a fourth value that is no confidence. To pass over it, give "
        raise InputError(cause, Option("fields", "xyz_"), ".")
    if size != 3 or not (are_scores(values) and (last > 0).any()):
        return "xyzc"[: max(size, 2)]
    if layout:
        # This is the rule for an array in memory.
        return "xyc" if layout.flat else "xyz"
    in_pixels = plane.max(where=np.isfinite(plane), initial=0) > 50
    in_fractions = np.mean(abs(plane - 0.5) > 0.6) < 0.1
    # A body is not as thin as a pixel, and a 2D tracker's skeleton has no z.
    thin = in_pixels and np.nanmax(last) <= 1.5
    if thin or (in_fractions and (name := recognise_layout(plane)) and get_layout(name).flat):
        return "xyc"
    if in_pixels or in_fractions or values.shape[1] in _SCORED_COUNTS:
        cause = "each joint's third value may be z or a confidence. Give "
        raise InputError(cause, Option("fields", "xyz"), " or ", Option("fields", "xyc"), ".")
    return "xyz"


#: For each length of row: the values of a pose landmark, which may end in its visibility.
_POSE_VALUES = {258: 4, 1662: 4, 1692: 4, 1629: 3, 1659: 3}


def holistic_poses(table: np.ndarray) -> Poses | None:
    """The pose and hands in a table with a row a frame, or None. The face is left out."""
    size = _POSE_VALUES.get(table.shape[1])
    if size is None:
        return None
    values = np.full((len(table), 75, 4), np.nan)
    values[:, :33, :size] = table[:, : 33 * size].reshape(-1, 33, size)
    values[:, 33:, :3] = table[:, -126:].reshape(-1, 42, 3)
    # A script may put the parts in another order, and then these are no visibilities.
    if (abs(values[:, :33, 3] - 0.5) > 0.7).mean() > 0.02:
        return None
    values[~values[..., :3].any(axis=2)] = np.nan
    # Only the visibility shows that the pose comes first. Without it, the bones must.
    layout = "mediapipe-holistic" if size == 4 else None
    return Poses(values[..., :size], "xyzc"[:size], layout=layout)
