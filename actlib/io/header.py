"""Find the header of a table of joints, and what its names say of them."""

import re
from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from actlib.io.files import MAX_JOINTS, read_text
from actlib.io.layouts import in_order
from actlib.io.table import NOTHING, Cells, Table, counts_up, is_number, read_table, split

#: Words for one of several bodies.
BODY = (
    "(person|people|body|skeleton|track|tracker|tracking|user|subject|player|individual|instance"
    "|actor|animal|object|human|participant|performer|detection|hand)"
)
_MAX_COLUMNS = 10_000
_UNIT = re.compile(r"\s*[(\[]([mc]?m|px|pixels?|met(er|re)s?)[)\]]$|_([mc]?m|px)$", re.IGNORECASE)
_SCORE = r"confidence|conf|score|likelihood|visibility|vis|prob|(?:tracking_?)?state"
# As in nose_x, x_nose and NoseX. A field w marks a rotation.
_COLUMN = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?:(?P<joint>.*?)[\W_])??(?P<field>[wxyzcv]|{_SCORE})[)\]]?",
        rf"(?P<field>[wxyzcv]|{_SCORE})(?:[\W_]|(?=\d))(?P<joint>.+)",
        rf"(?P<joint>.+?)(?P<field>[wxyz]|{_SCORE})",
    )
]
_NOT_A_POSITION = re.compile(
    r"(^|[\W_])(b?box|rot|rotation|orientation|vel|velocity|acc|acceleration)($|[\W_])",
    re.IGNORECASE,
)
_OWNER = re.compile(rf"((?:p|{BODY})[\W_]?\d+[\W_]|[^:]+:)(?P<joint>.+)", re.IGNORECASE)
# Vicon Nexus writes several sections, each under a title.
_SECTIONS = re.compile(
    r'(?<![^\r\n])"?(events|devices|joints|model outputs|segments|trajectories)[^\w\r\n]*[\r\n]',
    re.IGNORECASE,
)


class Joints(NamedTuple):
    """Where a table keeps its joints.

    Attributes
    ----------
    people, names : tuple of str
        The prefixes that tell people apart within a row, and the joints that each has.
    fields : str
        "xy" or "xyz".
    coordinates : list of int
        The columns, by person, then joint, then field.
    scores : dict
        The column of each score that there is, by its joint's place among all the people's.
    """

    people: Cells
    names: Cells
    fields: str
    coordinates: list[int]
    scores: dict[int, int]


def open_table(path: Path) -> Table:
    """Read a file as a table of joints, less any row of units and any blank rows at its end."""
    text = read_text(path)
    if _SECTIONS.search(text, 0, 60):
        parts = _SECTIONS.split(text)
        bodies = dict(zip(map(str.lower, parts[1::2]), parts[2::2], strict=True))
        if "trajectories" in bodies:
            text = "Trajectories\n" + bodies["trajectories"]
    table = read_table(text, names_joints, _is_data)
    if table.header and any(
        row[0] and _is_data(row) and len(row) >= table.width for row in table.above
    ):
        raise ValueError("its header is below some of the data.")
    first = split(table.lines[0], table.separator) if table.header and len(table) else ()
    has_units = 2 * sum(map(bool, first)) > len(first) and not any(map(is_number, first))
    end = len(table)
    while end and not table.lines[end - 1].strip(NOTHING):
        end -= 1
    return table.select(range(has_units, end)) if has_units or end < len(table) else table


def _is_data(row: Cells) -> bool:
    """Whether a row is mostly numbers, and not a title or a row of settings."""
    filled = list(filter(None, row))
    numeric = sum(map(is_number, filled[:9]))
    # Spreadsheets and pandas head unnamed columns with their numbers.
    return numeric >= 2 and 2 * numeric > len(filled[:9]) and not counts_up(filled)


@lru_cache(256)
def _named(header: Cells) -> dict[str, dict[str, list[int]]]:
    """For each name that has a coordinate or a score "c", the columns of each such field."""
    found: dict[str, dict[str, list[int]]] = {}
    spellings: dict[str, str] = {}
    for column, cell in enumerate(header[:_MAX_COLUMNS]):
        # pandas tells a repeated name from the first by adding .1 to it.
        repeated = cell[-2:-1] == "." and cell[:-2] in header
        name = _UNIT.sub("", (cell[:-2] if repeated else cell)[:200])
        match = next(filter(None, (pattern.fullmatch(name) for pattern in _COLUMN)), None)
        if match and not _NOT_A_POSITION.search(name):
            joint, field = match["joint"] or "", match["field"].lower()
            fields = found.setdefault(spellings.setdefault(joint.lower(), joint), {})
            fields.setdefault(field if field in "wxyz" else "c", []).append(column)
    return found


def names_joints(header: Cells) -> bool:
    """Whether a row has both the x and the y of something."""
    return any({"x", "y"} <= fields.keys() for fields in _named(header).values())


@lru_cache(256)
def find_joints(header: Cells) -> Joints:
    """Find the joints in a ``header`` that :func:`names_joints`, without rotations."""
    named = {name: fields for name, fields in _named(header).items() if "w" not in fields}
    joints = {name: fields for name, fields in named.items() if {"x", "y"} <= fields.keys()}
    if not joints:
        raise ValueError("its header names rotations, but no positions.")
    for columns in (fields[axis] for fields in joints.values() for axis in "xy"):
        if len(columns) > 1:
            raise ValueError(f"the header has the column {header[columns[0]]!r} twice. Rename one.")
    if "" in joints and len(joints) < 5:  # a row a joint, beside other things with an x and a y
        named = joints = {"": joints[""]}
    ((usual, _),) = Counter(frozenset(x) - {"c"} for x in joints.values()).most_common(1)
    for name, fields in named.items():
        held = fields.keys() - {"c"}
        # A word such as "index" only happens to end in an axis.
        meant = len(held) > 1 or any(not header[fields[x][0]][-2:].isalpha() for x in held)
        if meant and held != usual and len(joints) > 1:
            raise ValueError(f"{name!r} lacks or adds a coordinate, unlike the other joints.")
    if {name for name in joints if name.isdecimal()} == {"1", "2"} and len(joints) > 6:
        # Beside named joints, x1, y1, x2 and y2 are the corners of a box.
        del joints["1"], joints["2"]
    if len(joints) > MAX_JOINTS:  # MediaPipe Holistic's face has 468 points.
        joints = {name: fields for name, fields in joints.items() if "face" not in name.lower()}
    people, names = _owners(list(joints))
    chosen = [joints[person + name] for person in people for name in names]
    axes = "".join(sorted(usual))
    # Of a joint's visibility and confidence, the first is its score.
    scores = {place: fields["c"][0] for place, fields in enumerate(chosen) if "c" in fields}
    return Joints(people, names, axes, [x[axis][0] for x in chosen for axis in axes], scores)


def _owners(names: list[str]) -> tuple[Cells, Cells]:
    """Take p1_nose and p2_nose, or Ann:Head and Bo:Head, for one joint of two people."""
    matches = list(filter(None, map(_OWNER.fullmatch, names)))
    people, joints = (list(dict.fromkeys(x[part] for x in matches)) for part in (1, "joint"))
    all_have_all = len(people) * len(joints) == len(matches) == len(names)
    if all_have_all and min(len(people), len(joints)) > 1:
        return tuple(people), tuple(in_order(joints))
    return ("",), tuple(in_order(names))
