"""Joints in delimited text: a header of the user's own, none, or a tracker's.

DeepLabCut, Motive, Vicon and TRC name their joints in rows above the header. Each of their
readers returns None for a table of another kind.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from actlib.io.axes import stack_rows, table_poses
from actlib.io.columns import pivot, table_columns
from actlib.io.records import Poses, Source
from actlib.io.table import Cells, Table, counts_up, is_number, split, to_number


def read_named(source: Source) -> Poses | None:
    """Read a table whose header names coordinates, or return None."""
    if not source.table.header:
        return None
    poses = table_columns(with_joint_names(source.table))
    if poses.values.shape[1] == 1:
        return Poses(stack_rows(poses.values[:, 0], source.n_joints), poses.fields)
    return poses


def with_joint_names(table: Table) -> Table:
    """Give a header of x, y, z, x, y, z, … the joints' names on the row above, or else numbers."""
    if table.header.count("x") + table.header.count("X") < 2:
        return table
    above = table.above[-1] if table.above and len(table.above[-1]) > 2 else ()
    starts = [column for column, cell in enumerate(table.header) if cell in ("x", "X")]
    header = list(table.header)
    for number, (start, stop) in enumerate(pairwise([*starts, starts[-1] + starts[1] - starts[0]])):
        name = "".join(above[start : start + 1])
        name = name if name and not is_number(name) else str(number)
        header[start:stop] = (f"{name} {cell}" for cell in header[start:stop])
    return replace(table, header=tuple(header))


def bare_numbers(table: Table) -> np.ndarray:
    """All the numbers of a table with no header."""
    values = table.numbers(range(table.width))
    # One empty column at either edge comes from a spare separator. More are a lost joint.
    empty = np.isnan(values).all(axis=0).tolist()
    return values[:, empty[:2] == [True, False] : table.width - (empty[-2:] == [False, True])]


def read_bare(source: Source) -> Poses:
    """Read a table with no header."""
    table = source.table
    if table.width <= 7 and (poses := _read_by_joint(table.filled())):
        return poses
    values = bare_numbers(table)
    lost = np.isnan(values).all(axis=1)
    # A row of blanks is a lost frame only where nothing but its place could say so.
    if lost.any() and (values.shape[1] <= 4 or (np.diff(values[~lost, 0]) % 1 == 0).all()):
        values = values[~lost]
    return table_poses(values, source)


def _read_by_joint(table: Table) -> Poses | None:
    """Read a row a joint that starts with its frame's number, its own number or name, or both."""
    columns, roles = [n for n in range(table.width) if any(table.cells[:, n])], {}
    first = table.text(columns[0])
    # No coordinate is the same for five joints, and then never falls.
    if len(columns) > 2 and len(set(first[:5])) == 1 < len(table) and all(map(is_number, first)):
        steps = np.diff(table.numbers(columns[:1])[:, 0])
        if steps.min() >= 0 and (steps.any() or len(columns) > 4):
            roles["frame"] = columns.pop(0)
    first = table.text(columns[0])[:5]
    if len(columns) > 2 and (counts_up(first) or not any(is_number(x or "0") for x in first)):
        roles["joint"] = columns.pop(0)
    return pivot(table.numbers(columns), table, roles) if roles else None


_TYPES = {"rigid body", "rigid body marker", "bone", "bone marker", "marker"}


def read_deeplabcut(source: Source) -> Poses | None:
    """Read every individual. The points of "single", which belong to nobody, are left out."""
    table, rows = source.table, _titled(source.table)
    if "bodyparts" not in rows:
        return None
    owners = rows.get("individuals", [""] * table.width)
    several = len({owner.lower() for owner in owners[1:]} - {"single", ""}) > 1
    header = [
        "" if owner.lower() == "single" else f"{owner}:" * several + f"{part} {field}"
        for owner, part, field in zip(owners, rows["bodyparts"], table.header, strict=False)
    ]
    return _poses(table, ["frame", *header[1:]])


def read_motive(source: Source) -> Poses | None:
    """Read OptiTrack's positions. Above the axes are rows for type, name, perhaps ID, and kind."""
    table = source.table
    typed = (n for n, row in enumerate(table.above[:-2]) if _TYPES & set(map(str.lower, row[2:3])))
    if (types := next(typed, None)) is None:
        return None
    settings = dict(pairwise(cell.lower() for row in table.above[:types] for cell in row))
    names, kinds = table.above[types + 1], table.above[-1]
    cells = enumerate(zip(names, kinds, table.header, strict=False))
    # A marker's own position comes after the one that its rigid body predicts, and replaces it.
    starts = {name: n for n, (name, kind, axis) in cells if (kind + axis).lower() == "positionx"}
    header = ["frame", "time_s", *[""] * (table.width - 2)]
    for name, column in starts.items():
        header[column : column + 3] = (f"{name} {axis}" for axis in "xyz")
    return _poses(table, header, settings.get("export frame rate", ""))


def read_vicon(source: Source) -> Poses | None:
    """Read the section Trajectories. Its rows are the rate, the names, the axes and the units."""
    table = source.table
    if "trajectories" not in _titled(table) or len(table.above) < 3:
        return None
    return _poses(table, with_joint_names(table).header, table.above[-2][0])


def read_trc(source: Source) -> Poses | None:
    """Read a track row column file, in which each name heads three columns."""
    table, rows = source.table, _titled(source.table)
    if not rows.keys() >= {"datarate", "frame#"}:
        return None
    names = filter(None, rows["frame#"][2:])
    header = ["frame", "time_s", *(f"{name} {axis}" for name in names for axis in "xyz")]
    return _poses(table, header, table.above[table.above.index(rows["datarate"]) + 1][0])


def _titled(table: Table) -> dict[str, Cells]:
    """The rows above a table's header, by their first cell in lower case."""
    return {row[0].lower(): row for row in table.above}


def _poses(table: Table, header: Iterable[str], rate: str = "") -> Poses:
    header, mark, lines = tuple(header), table.separator or " ", []
    for line in table.lines:
        # Markers that are lost at the end of a row may be left off it, but only whole ones.
        missing = len(header) - len(split(line, table.separator))
        lines.append(line + f"{mark}nan" * missing if missing % 3 == 0 else line)
    poses = table_columns(replace(table, header=header, width=len(header), lines=lines))
    poses.rate = to_number(rate) if is_number(rate) and 0 < to_number(rate) < 1e6 else None
    return poses
