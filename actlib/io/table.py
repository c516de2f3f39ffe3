"""Delimited text as people save it: the one reader of tables of joints, spans and labels."""

import csv
import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from actlib.io.files import MAX_VALUES, check_size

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


#: How many lines are searched for the header.
PREAMBLE = 30

# The rarer a character is within a cell, the earlier it is tried. None is any white space.
_SEPARATORS = ("\t", ";", "|", ",", None)
# A spreadsheet's #N/A or #DIV/0! is a cell, not a comment.
_COMMENT = re.compile(r"\s*#(?![A-Z/0]+[!?]?\s*([\t;|,]|$))")
_OPEN_QUOTE, _LONGEST_LINE = re.compile(r'(^|[\t;|, ])"'), 2**20
#: What a row of blank cells is made of.
NOTHING = '\t;|," '
_WORD = re.compile(r"[a-df-zA-DF-Z]")
_IN_NUMBERS = "0123456789.-+ eEnNaA"
_BLANK = {x: re.compile(rf"(?<![^{x}])(?![^{x}])") for x in "\t;|,"}
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):(\d\d(?:[.,]\d+)?)(?![\d:])")
# Between commas, this is the end of one number with a decimal comma and the start of the next.
_STRADDLING = re.compile(r",\d+ +-?\d+,")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_NOT_GROUPED = re.compile(r"\.(?!\d{3}\b)|(\b0|\d{4})\.")


@dataclass
class Table:
    """The text of a table, split only as far as it is asked for.

    Attributes
    ----------
    header : tuple of str
        The columns' names. It is empty if there are none.
    above : list of tuples of str
        The rows of titles and settings above the header, or above the first row of data.
    lines : list of str
        The rest, with each line's number in the file in ``numbering``. Comments and empty lines
        are left out. A row of nothing but separators stays if it is as wide as the table, since
        that is how pandas writes a lost frame.
    width : int
        The number of columns.
    ragged : bool
        Whether cells may be left off the end of a row.
    """

    header: Cells
    above: list[Cells]
    lines: list[str]
    numbering: list[int]
    separator: str | None
    width: int
    ragged: bool = False

    def __len__(self) -> int:
        return len(self.lines)

    def where(self, row: int) -> str:
        """Name a ``row`` for a message."""
        return f"line {self.numbering[row]}"

    def select(self, rows: Sequence[int]) -> "Table":
        """Give a table of these ``rows`` alone."""
        lines, numbering = [self.lines[n] for n in rows], [self.numbering[n] for n in rows]
        return replace(self, lines=lines, numbering=numbering)

    def filled(self) -> "Table":
        """Give the table without its rows of nothing but separators."""
        rows = [row for row, line in enumerate(self.lines) if line.strip(NOTHING)]
        return self.select(rows) if len(rows) < len(self) else self

    @cached_property
    def cells(self) -> np.ndarray:
        """Every cell as stripped text, in an object array of shape (rows, width)."""
        cells = np.full((len(self), self.width), "", object)
        for row, line in enumerate(self.lines):
            found = split(line, self.separator)
            if any(found[self.width :]) or (len(found) < self.width and not self.ragged):
                raise ValueError(
                    f"{self.where(row)} has {len(found)} cells where {self.width} are expected. A "
                    "table needs the same number in every row: is it cut short, or does a cell "
                    "hold the separator?"
                )
            cells[row, : len(found)] = found[: self.width]
        return cells

    def find(self, *patterns: str) -> int | None:
        """Give the column of the first pattern that :func:`find_columns` finds, or None.

        Raises
        ------
        ValueError
            If it finds two of one name that hold different things.
        """
        found = find_columns(self.header, *patterns)
        for other in found[1:]:
            same_name = word(self.header[found[0]]) == word(self.header[other])
            if same_name and self.text(found[0]) != self.text(other):
                raise ValueError(f"the header has the column {self.header[other]!r} twice.")
        return found[0] if found else None

    def text(self, column: int | None) -> list[str]:
        """Give a ``column``'s cells with their spaces tidied. For None, each is ""."""
        if column is None:
            return [""] * len(self)
        if self._is_regular:
            cells = [line.split(self.separator, column + 1)[column] for line in self.lines]
        else:
            cells = self.cells[:, column].tolist()
        tidy = {cell: " ".join(unicodedata.normalize("NFC", cell).split()) for cell in set(cells)}
        return [tidy[cell] for cell in cells]

    def numbers(self, columns: Sequence[int]) -> np.ndarray:
        """Give some ``columns`` as a (rows, columns) array. Blank cells are NaN."""
        with suppress(KeyError):
            values, places = self._plain
            return values[:, [places[column] for column in columns]]
        cells = self.cells[:, columns]
        try:
            values = np.fromiter(map(to_number, cells.flat), float, cells.size)
        except ValueError:
            row, column = np.argwhere(~np.vectorize(is_number)(cells) & (cells != ""))[0]
            cause = f"{self.where(row)} has {cells[row, column][:40]!r}"
            raise ValueError(f"{cause}, which is not a plain number.") from None
        for mark in "," if self.separator == "," else ",.":
            self._refuse_thousands(cells, mark)
        return values.reshape(cells.shape)

    def times(self, column: int) -> tuple[np.ndarray, bool]:
        """Give a ``column`` of numbers or of clock times such as 1:02.5, and whether it has those.

        Clock times become seconds, and blank cells NaN.
        """
        if column in self._plain[1]:
            return self.numbers([column])[:, 0], False
        values, others = np.empty(len(self)), []
        for row, cell in enumerate(self.cells[:, column]):
            if clock := _CLOCK.search(cell[:60]):
                values[row] = np.dot(list(map(to_number, clock.groups("0"))), (3600, 60, 1))
            else:
                others.append(row)
        values[others] = self.select(others).numbers([column])[:, 0]
        return values, len(others) < len(self)

    @cached_property
    def _is_regular(self) -> bool:
        """Whether splitting each line at the separator gives just its cells."""
        mark = self.separator
        widths = {line.count(mark) + 1 if mark else len(line.split()) for line in self.lines}
        return widths == {self.width} and '"' not in "".join(self.lines)

    @cached_property
    def _plain(self) -> tuple[np.ndarray, dict[int, int]]:
        """The columns of plain numbers, which NumPy reads far faster, and their places."""
        mark = self.separator
        text = "" if mark == "," else "\n".join(self.lines)
        may_group = "." in text and not _NOT_GROUPED.search(text)
        if self._is_regular and not may_group:
            columns = [
                n for n, cell in enumerate(self.lines[0].split(mark)) if not cell.strip(_IN_NUMBERS)
            ]
            # NumPy refuses a blank cell, and looking for one takes as long as reading.
            for lines in self.lines, (_BLANK[mark or ","].sub("nan", line) for line in self.lines):
                with suppress(ValueError):
                    values = np.loadtxt(
                        lines, comments=None, delimiter=mark, usecols=columns, ndmin=2
                    )
                    return values, {column: place for place, column in enumerate(columns)}
        return np.empty((len(self), 0)), {}

    def _refuse_thousands(self, cells: np.ndarray, mark: str) -> None:
        """1,234 among values such as 987 or 0.5 may well be a thousand and more."""
        marked = (cell for cell in cells.flat if mark in cell)
        first = next(marked, "")
        others = (re.fullmatch(r"-?\d{3}|.*[.,].*", x) for x in cells.flat if mark not in x)
        if _GROUPED.fullmatch(first) and all(map(_GROUPED.fullmatch, marked)) and any(others):
            raise ValueError(
                f"{self.where(np.argwhere(cells == first)[0, 0])} has {first!r}, where {mark!r} "
                "may mark decimals or thousands. Save the numbers without thousands separators."
            )


def read_table(
    text: str,
    is_header: Callable[[Cells], object],
    is_data: Callable[[Cells], object] = bool,
    ragged: bool = False,
) -> Table:
    """Find a table's separator, its header and its rows.

    Parameters
    ----------
    text : str
        From :func:`actlib.io.files.read_text`.
    is_header : callable
        Tells from a row's cells whether it names the columns. The separator is the first that
        yields such a row. Without a header, it is the first that every last line has.
    is_data : callable
        Tells the first row of a table that has no header from the titles above it.
    ragged : bool
        As for :class:`Table`.
    """
    numbered = _records(text)
    for row, (_, line) in enumerate(numbered[:PREAMBLE]):
        for separator in _SEPARATORS if _WORD.search(line) else ():
            # numpy.savetxt puts a # before its header.
            if (separator or " ") in line and is_header(
                cells := split(line.lstrip("# "), separator)
            ):
                header = cells[: max(n for n, cell in enumerate(cells) if cell) + 1]
                return _table(header, numbered[:row], numbered[row + 1 :], separator, ragged)
    last = [x for _, x in numbered[-PREAMBLE:] if x.strip(NOTHING) and not _COMMENT.match(x)][-3:]
    separator = next(
        mark
        for mark in _SEPARATORS
        if mark is None or all(mark in line and not _STRADDLING.search(line) for line in last)
    )
    for row, (_, line) in enumerate(numbered):
        if not _COMMENT.match(line) and is_data(split(line, separator)):
            return _table((), numbered[:row], numbered[row:], separator, ragged)
    raise ValueError("it has neither a header nor a row of data." if last else "the file is empty.")


def _records(text: str) -> list[tuple[int, str]]:
    """The lines that are not empty, with their numbers. A quoted cell may run over several."""
    if len(text) > MAX_VALUES:
        check_size(sum(map(text.count, ",;\t| ")), MAX_VALUES, "or more cells")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    lines = text.split("\n")
    check_size(max(map(len, lines)), _LONGEST_LINE, "characters in one line")
    for row in range(len(lines)) if '"' in text else ():
        if _OPEN_QUOTE.search(lines[row]) and lines[row].count('"') % 2:
            if row + 1 == len(lines) or len(lines[row]) > 2**14:
                raise ValueError(f"a stray quote is still open on line {row + 1}.")
            lines[row : row + 2] = "", f"{lines[row]} {lines[row + 1]}"
    return [(number, line) for number, line in enumerate(lines, 1) if line.strip(" ")]


def _table(
    header: Cells,
    above: list[tuple[int, str]],
    below: list[tuple[int, str]],
    separator: str | None,
    ragged: bool,
) -> Table:
    rows = (split(line, separator) for _, line in below[: PREAMBLE if ragged else 1])
    width = len(header) or max(map(len, rows))
    below = [
        (number, line)
        for number, line in below
        if not ("#" in line and _COMMENT.match(line))
        and (line.strip(NOTHING) or len(split(line, separator)) >= width)
    ]
    titles = [split(line, separator) for _, line in above[-PREAMBLE:] if line.strip(NOTHING)]
    lines, numbering = [line for _, line in below], [number for number, _ in below]
    return Table(header, titles, lines, numbering, separator, width, ragged)
