"""One cell of a table: as a number, as a name, and as the name of a column."""

import csv
import re
import unicodedata
from functools import lru_cache

import numpy as np

Cells = tuple[str, ...]

#: The units of time that a header may name, in seconds.
UNITS = {
    "s|secs?|seconds?|ssmsec|hhmmssms": 1.0,
    "ms|msec|millis(econds?)?": 1e-3,
    "us|usec|micros(econds?)?": 1e-6,
    "ns|nsec": 1e-9,
}
#: What a column of labels may be called, the surest first.
LABEL = ("behaviou?r", "(label|action|class|activity|gesture|exercise|annotation)(name)?s?")
_MISSING = {"", "nan", "na", "n/a", "#n/a", "null", "none"}


def split(line: str, separator: str | None) -> Cells:
    """A ``line``'s stripped cells. The ``separator`` None is any white space."""
    if '"' not in line:
        return tuple(map(str.strip, line.split(separator)))
    line = line if separator else " ".join(line.split())
    try:
        cells = next(csv.reader([line], delimiter=separator or " ", skipinitialspace=True))
    except csv.Error as error:
        raise ValueError(f"a line has a stray quote or a huge cell ({error}).") from error
    return tuple(map(str.strip, cells))


def folded(cell: str) -> str:
    """One form for texts that differ only in case, spacing or the encoding of a letter."""
    return " ".join(unicodedata.normalize("NFKC", cell).casefold().split())


def word(cell: str) -> str:
    """A column's name as its lower-case letters and digits: "Stop (s)" is "stops"."""
    return re.sub(r"[\W_]", "", folded(cell[:200]))


@lru_cache(256)
def find_columns(header: Cells, *patterns: str) -> tuple[int, ...]:
    """The columns of a ``header`` whose :func:`word` fits the first of the patterns that any fits.

    Examples
    --------
    >>> find_columns(("File", "Start (s)", "Class name"), *LABEL)
    (2,)
    """
    words = list(map(word, header))
    fits = ([n for n, name in enumerate(words) if re.fullmatch(x, name)] for x in patterns)
    return tuple(next(filter(None, fits), ()))


def unit_of(name: str) -> float | None:
    """The seconds in the unit that ends a column's ``name``, as in "time_ms" or "Stop (s)"."""
    for spellings, seconds in UNITS.items():
        if re.search(rf"(^|[\W_]|time|stamp)({spellings})\W*$", name.lower()):
            return None if word(name) in ("times", "timestamps") else seconds
    return None


def is_missing(cell: str) -> bool:
    """Whether a cell is blank, or one of the words that programs write for a blank."""
    return cell.lower() in _MISSING


def is_number(cell: str) -> bool:
    """Whether a cell is a number, with a decimal point or comma."""
    try:
        to_number(cell)
    except ValueError:
        return False
    return bool(cell)


def to_number(cell: str) -> float:
    """A cell's value, which is NaN if it is missing. Other text raises ValueError."""
    if "_" in cell:  # Python would read 1_2 as 12.
        raise ValueError(cell)
    try:
        return float(cell)
    except ValueError:
        return np.nan if is_missing(cell) else float(cell.replace(",", ".").replace("−", "-"))


def counts_up(cells: list[str]) -> bool:
    """Whether three or more cells are 0, 1, 2, … or 1, 2, 3, …"""
    return len(cells) > 2 and any(
        all(is_number(x) and to_number(x) == n for n, x in enumerate(cells, start))
        for start in (0, 1)
    )
