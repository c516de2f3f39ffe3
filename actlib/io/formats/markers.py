"""Tables whose joints are named in rows above the header: DeepLabCut, Motive, Vicon Nexus and TRC.

Each reader returns None for a table of another kind.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

from actlib.io.cells import Cells, is_number, split, to_number
from actlib.io.columns import table_columns
from actlib.io.formats.table import with_joint_names
from actlib.io.records import Poses, Source
from actlib.io.table import Table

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
