"""Each clip's action, subject and part of a split, from a labels.csv or from its path."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from os.path import abspath, exists, splitext
from pathlib import Path
from posixpath import normpath

import numpy as np

from actlib.errors import InputError, Option, naming, together
from actlib.io.files import read_text
from actlib.io.table import (
    LABEL,
    Cells,
    Table,
    find_columns,
    folded,
    is_missing,
    read_table,
    to_number,
    word,
)

Facts = dict[str, str]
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


#: What is known of a clip, under "action", "subject" and "split".

_SPLIT = r"(train|test|val|valid|validation|dev)(ing)?(set|data|split)?"
# The names that say what a level of folders stands for. Any other level could be the action.
_LEVELS = {
    "split": _SPLIT,
    "subject": r"(s|p|u|sub|subj|subject|person|participant|user|signer|actor|volunteer"
    r"|patient)\d+",
    "occasion": r"(t|take|trial|rep|repetition|run|clip|video|vid|seq|sequence|sample|recording"
    r"|session|day|v|view|cam|camera)\d+|depth|skeletons?|keypoints|labels|frames|20\d{6,}",
}
_ROLES = {role: role for role in ("action", "subject", "split")}
_ROLES |= {"label": "action", "class": "action", "person": "subject"}


def split_named(text: str) -> str | None:
    """Give "train", "validation" or "test" for the usual names of those parts."""
    if match := re.fullmatch(_SPLIT, word(text)):
        return match[1] if match[1] in ("train", "test") else "validation"
    return None


def by_pattern(names: Sequence[str], pattern: str) -> dict[str, Facts]:
    """Read the paths that fit a pattern such as "{subject}/{action}_{take}".

    A path that fits in two ways is an error.
    """
    greedy, lazy = _compile(pattern, ""), _compile(pattern, "?")
    found = {}
    for name in names:
        # A folder of frames has no suffix, though its name may hold a dot.
        if match := greedy.search(splitext(name)[0]) or greedy.search(name):
            found[name] = match.groupdict()
            if (other := lazy.search(match.string)) and other.groupdict() != found[name]:
                raise InputError(
                    Option("pattern", pattern),
                    f" can read {name} as {found[name]} or as {other.groupdict()}. Write out more "
                    "of the name, or mark a field of digits as in {take:d}.",
                )
    if names and not found:
        raise InputError(Option("pattern", pattern), f" fits no clip. One is named {names[0]}.")
    return found


def _compile(pattern: str, lazy: str) -> re.Pattern[str]:
    pieces = re.split(r"(\{\w*(?::d)?\}|\*\*?)", pattern.replace("\\", "/"))
    forms = {"**": ".*", "*": "[^/]*", "action": "[^/]+"}
    roles, parts = [], list(map(re.escape, pieces))
    for place in range(1, len(pieces), 2):
        field, _, digits = pieces[place].strip("{}").lower().partition(":")
        role = _ROLES.get(field, field)
        # Only the action may hold the marks that divide it from its neighbours, as sit_down does.
        beside = pieces[place - 1].split("/")[-1] + pieces[place + 1].split("/")[0]
        marks = re.escape(re.sub(r"[^\W_]", "", beside))
        parts[place] = r"(?<!\d)\d+(?!\d)" if digits else forms.get(role, f"[^/{marks}]+") + lazy
        if role in _ROLES:
            parts[place] = f"(?P<{role}>{parts[place]})"
            roles.append(role)
    stray_brace = re.search("[{}]", "".join(pieces[::2]))
    if len(set(roles)) < len(roles) or stray_brace or len(pieces) > 25:
        raise InputError(
            Option("pattern", pattern),
            " may hold {action}, {subject} and {split} once each, among at most 12 fields, as in "
            "'{subject}/{action}_{take}'.",
        )
    return re.compile(f"(?:^|/){''.join(parts)}$")


def by_folders(clips: dict[str, Facts]) -> dict[str, Facts]:
    """Add to what is known of each clip what the levels of its folders stand for.

    A level whose names all say what it is, as train, s01 and take2 do, is not the action. Where
    the action is not yet known, exactly one level must be left.
    """
    # A folder of frames at the top is the one clip of its action.
    paths = [name.split("/")[:-1] or [name] for name in clips]
    actions = tuple(facts.get("action") for facts in clips.values())
    example, known = next(iter(clips.items()))
    columns: dict[str, tuple[str, ...]] = {}
    open_levels = {}
    for level, folders in enumerate(zip(*paths, strict=False)):
        words = set(map(word, set(folders)))
        roles = [x for x, form in _LEVELS.items() if all(re.fullmatch(form, w) for w in words)]
        if not roles:
            open_levels[level] = folders
        elif folders != actions:
            # In p01/s1, the second may well be a session.
            if roles[0] == "subject" and "subject" in columns and "subject" not in known:
                raise InputError(
                    f"in {example}, the subject could be {columns['subject'][0]} or {folders[0]}. "
                    "Put {subject} in its place in a ",
                    Option("pattern"),
                    ".",
                )
            columns[roles[0]] = folders
    if None in actions:
        _require_one_reading(list(clips), list(map(len, paths)), list(open_levels))
        (columns["action"],) = open_levels.values()
    return {
        name: {role: column[row] for role, column in columns.items()} | facts
        for row, (name, facts) in enumerate(clips.items())
    }


def _require_one_reading(names: list[str], depths: list[int], levels: list[int]) -> None:
    """Raise InputError, with a pattern for each reading, unless one level can be the action."""
    shallow, deep = (names[depths.index(pick(depths))] for pick in (min, max))
    if shallow != deep:
        cause = f"the clips lie at uneven depths, as {shallow} and {deep} do"
        patterns = ["*/" * level + "{action}/**" for level in levels] + ["{action}/*"]
    elif len(levels) > 1:
        cause = f"in {deep}, the action could be " + " or ".join(deep.split("/")[n] for n in levels)
        patterns = ["*/" * level + "{action}" + "/*" * (depths[0] - level) for level in levels]
    elif not levels:
        cause = f"no folder of {deep} is named like an action"
        patterns = ["{action}/*", "{action}_{take}"]
    else:
        return
    options = [part for pattern in patterns for part in (" or ", Option("pattern", pattern))]
    raise InputError(
        f"{cause}. Give ",
        *options[1:],
        ", with {subject} in place of any * that stands for a person.",
    )
