"""Joints in delimited text, with a header of the user's own or with none."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from actlib.io.axes import stack_rows, table_poses
from actlib.io.cells import counts_up, is_number
from actlib.io.columns import pivot, table_columns
from actlib.io.records import Poses, Source
from actlib.io.table import Table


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
