"""Which files are clips, what each shows and who performs it, as a labels.csv says."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import partial
from os.path import abspath, exists, splitext
from pathlib import Path
from posixpath import normpath

import numpy as np

from actlib.data.paths import Facts, split_named
from actlib.errors import InputError, naming, together
from actlib.io.cells import LABEL, Cells, find_columns, folded, is_missing, to_number
from actlib.io.files import read_text
from actlib.io.table import Table, read_table

_FILES = {
    "file": "(file|clip|recording)(name|path)?s?|paths?",
    "depth": "depth(file|path|clip)?s?",
    "skeleton": "skeleton(file|path|clip)?s?",
}
_SUBJECT = "(subject|person|participant|performer|actor)(id|name|no|number)?s?"
# A whole number as spreadsheets and pandas may write it: 12, 12.0 or 1,2E+01.
_WHOLE = re.compile(r"-?\d{1,15}([.,]0{1,2})?|\d([.,]\d+)?[eE]\+0\d")

#: One spelling for accented letters, which macOS stores as two characters.
composed = partial(unicodedata.normalize, "NFC")


def one_spelling(cells: list[str]) -> list[str]:
    """Write a whole number plainly if it has several spellings, so that 1, 01 and 1.0 are one."""
    plain = {x: f"{to_number(x):.15g}" for x in set(cells) if _WHOLE.fullmatch(x)}
    spellings = Counter(plain.values())
    # A number that is only ever written as 007 stays so.
    return [
        x if x.isdigit() and spellings[plain.get(x, x)] == 1 else plain.get(x, x) for x in cells
    ]


def to_subjects(cells: list[str]) -> np.ndarray:
    """Make integers of subjects that are all whole numbers, and one spelling of each name."""
    names = one_spelling(cells)
    if all(re.fullmatch(r"-?\d{1,15}", name) for name in set(names)):
        return np.array(names).astype(int)
    # Were Ann and ann two people, one could be trained on and the other tested.
    first: dict[str, str] = {}
    return np.array([first.setdefault(folded(name), name) for name in names])


def to_test_fold(cells: list[str]) -> np.ndarray:
    """Mark the test clips 0 and the others -1. Validation clips test only if no others do."""
    parts = list(map(split_named, cells))
    if None in parts:
        cell = cells[parts.index(None)]
        raise InputError(f"the split {cell!r} is not train, validation or test.")
    return np.where(np.array(parts) == ("test" if "test" in parts else "validation"), 0, -1)


def read_labels(path: Path, names: Iterable[str] = ()) -> dict[str, Facts]:
    """Read a labels.csv as each clip's facts, with its files under "file", "depth" or "skeleton".

    ``names`` are the paths in its folder, which it may spell in another case or with no suffix.
    """
    spellings = defaultdict(list)
    for name in names:
        for spelling in {name, splitext(name)[0]}:
            spellings[folded(spelling)].append(name)
    root = abspath(path.parent).replace("\\", "/") + "/"

    def matches(cell: str) -> list[str]:
        name = normpath(cell.replace("\\", "/")).removeprefix(root)
        found = spellings[folded(name)]
        # The table may also name what was not listed, such as a file that was taken for a frame.
        unlisted = not (found or name.startswith(("/", "."))) and exists(root + name)
        return [name] if name in found or unlisted else found

    with naming(path):
        table = read_table(read_text(path), _is_header, lambda row: matches(row[0]), True).filled()
        columns = _columns(table)
        # Among numbers, NA or #REF! is a gap. Among names, it is somebody's initials.
        numbered = any(map(_WHOLE.fullmatch, columns.get("subject", ())))
        clips, errors, listed = {}, [], dict[str, int]()
        for row, cells in enumerate(zip(*columns.values(), strict=True)):
            facts = dict(zip(columns, cells, strict=True))
            try:
                for role, cell in facts.items():
                    gap = is_missing(cell) or cell.startswith("#")
                    if not cell or (gap and role == "subject" and numbered):
                        raise InputError(f"the {role} is missing.")
                    if role == "split":
                        to_test_fold([cell])
                    if role in _FILES:
                        facts[role] = _only(matches(cell), cell)
                        if (first := listed.setdefault(facts[role], row)) != row:
                            raise InputError(f"{cell} is already listed on {table.where(first)}.")
                clips[next(iter(facts.values()))] = facts
            except InputError as error:
                errors.append(InputError(f"{table.where(row)}: ", *error.args))
        if errors or not clips:
            raise together(errors or [InputError("it lists no clips.")])
    return clips


def _only(found: list[str], cell: str) -> str:
    if len(found) > 1:
        raise InputError(f"{cell!r} could be {found[0]} or {found[1]}.")
    if not found:
        raise InputError(f"there is no {cell!r} inside the folder.")
    return found[0]


def _is_header(cells: Cells) -> object:
    return find_columns(cells, *_FILES.values()) and find_columns(cells, *LABEL)


def _columns(table: Table) -> dict[str, list[str]]:
    """The cells of each column that has a role, the files first."""
    if table.header:
        places = {role: table.find(form) for role, form in _FILES.items()}
        if None not in (places["depth"], places["skeleton"]):
            del places["file"]
        elif places["file"] is not None:
            del places["depth"], places["skeleton"]
        places |= {"action": table.find(*LABEL), "subject": table.find(_SUBJECT)}
        # A column of the split has many names, so it is also known by holding several parts.
        others = (n for n in range(table.width) if n not in places.values())
        splits = (n for n in others if len(set(map(split_named, set(table.text(n)))) - {None}) > 1)
        places["split"] = next(splits, table.find("split"))
    elif table.width in (2, 3) and not table.above:
        places = dict(zip(("file", "action", "subject"), range(table.width), strict=False))
    else:
        raise InputError(
            "it needs a header that names the columns file, label and perhaps subject."
        )
    columns = {role: table.text(place) for role, place in places.items() if place is not None}
    for role in ("subject", "split"):
        if all(map(is_missing, columns.get(role, ()))):
            columns.pop(role, None)
    return columns
