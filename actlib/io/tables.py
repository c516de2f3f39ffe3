"""Delimited text as spreadsheets and scripts save it: rows of cells, and cells as numbers."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from actlib.io.files import MAX_VALUES, check_size, decode

#: How many rows are searched for the header and the separator.
PREAMBLE = 30

_SEPARATORS = "\t;,| "
_MISSING = {"", "nan", "na", "n/a", "#n/a", "null", "none"}
# A spreadsheet's #N/A or #DIV/0! is a cell, not a comment.
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]?$)")
_PLAIN = re.compile(r"[-+.0-9eE]*")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


class Row(NamedTuple):
    """The cells of a row, and its line number in the file."""

    line: int
    cells: list[str]


def read_rows(content: bytes, expected: Callable[[str], int]) -> list[Row]:
    """Split text into rows that are not blank, and strip each cell.

    The separator is the one that yields the most ``expected`` cells in the first rows.
    """
    text = decode(content)
    start = text[: 2**17]

    def score(separator: str) -> float:
        try:
            rows = islice(_split(start, separator, strict=False), PREAMBLE)
            found = sum(expected(cell) for row in rows for cell in row.cells)
            # Spaces also find the odd number in a title, and would close up blank cells.
            return found * (0.8 if separator == " " else 1)
        except ValueError:
            return -1

    # The separators that do not occur all leave the lines whole, so the first speaks for them.
    absent = [mark for mark in _SEPARATORS if mark not in start and mark != " "]
    separator = max((mark for mark in _SEPARATORS if mark not in absent[1:]), key=score)
    # Spaces may be padding, so those cells can only be counted as they come.
    check_size(text.count(separator) * (separator != " "), MAX_VALUES, "or more cells")
    rows, cells = [], 0
    for row in _split(text, separator, strict=True):
        cells += len(row.cells)
        check_size(cells, MAX_VALUES, "or more cells")
        rows.append(row)
    if not rows:
        raise ValueError("the file is empty.")
    return rows


def _split(text: str, separator: str, strict: bool) -> Iterator[Row]:
    lines: Iterable[str] = io.StringIO(text, newline=None)
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(_bounded(lines), delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        for cells in reader:
            if any(cells := list(map(str.strip, cells))):
                yield Row(reader.line_num, cells)
    except csv.Error as error:
        raise ValueError(
            f"line {reader.line_num} has a stray quote or a huge cell ({error})."
        ) from error


def _bounded(lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        check_size(len(line), 2**20, "characters in one line")
        yield line


def align(rows: list[Row], width: int) -> None:
    """Check that each row has ``width`` cells, and drop empty ones beyond them."""
    for line, cells in rows:
        if len(cells) < width or any(cells[width:]):
            raise ValueError(
                f"line {line} has {len(cells)} cells where {width} are expected. A table needs "
                "the same number in every row: is it cut short, or does a cell hold the separator?"
            )
        del cells[width:]


def folded(cell: str) -> str:
    """One form for texts that differ only in case, spacing or the encoding of a letter."""
    return " ".join(unicodedata.normalize("NFKC", cell).casefold().split())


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


def numbers(rows: list[Row], columns: Sequence[int]) -> np.ndarray:
    """Some columns as a (rows, columns) array. Blank cells are NaN."""
    cells = [row.cells[column] for row in rows for column in columns]

    def where(cell: str) -> str:
        return f"line {rows[cells.index(cell) // len(columns)].line} has {cell[:40]!r}"

    # Most tables hold only plain numbers, which Python's own conversion reads several times faster.
    text = "".join(cells)
    plain = all(cells) and _PLAIN.fullmatch(text)
    try:
        values = np.fromiter(map(float if plain else to_number, cells), float, len(cells))
    except ValueError:
        cell = next(cell for cell in cells if cell and not is_number(cell))
        raise ValueError(f"{where(cell)}, which is not a plain number.") from None
    for mark in ",.":
        marked = (cell for cell in cells if mark in cell)
        # 1,234 among values such as 987 or 0.5 may well be a thousand and more.
        if mark in text and all(map(_GROUPED.fullmatch, marked)):
            others = [cell for cell in cells if mark not in cell]
            first = next(cell for cell in cells if mark in cell)
            if any(re.fullmatch(r"-?\d{3}|.*[.,].*", cell) for cell in others):
                raise ValueError(
                    f"{where(first)}, where {mark!r} may mark decimals or thousands. Save the "
                    "numbers without thousands separators."
                )
    return values.reshape(len(rows), len(columns))


def is_data(row: Row) -> bool:
    """Whether a row is mostly numbers, and not a header, a comment or a row of settings."""
    filled = [cell for cell in row.cells if cell]
    # Spreadsheets and pandas head unnamed columns with their numbers.
    if len(filled) > 2 and counts_up(filled):
        return False
    numeric = sum(map(is_number, filled))
    return numeric >= 2 and numeric > len(filled) / 2 and not _COMMENT.match(filled[0])


def counts_up(cells: list[str]) -> bool:
    """Whether cells are 0, 1, 2, … or 1, 2, 3, …"""
    if not all(map(is_number, cells)):
        return False
    return {to_number(cell) - number for number, cell in enumerate(cells)} in ({0}, {1})


def without_comments(rows: list[Row]) -> list[Row]:
    """The rows that are not comments, of which there must be one."""
    rows = [row for row in rows if not _COMMENT.match(row.cells[0])]
    if not rows:
        raise ValueError("there is no row of coordinates in it.")
    return rows


def find_row(rows: Iterable[Row], *starts: str) -> int | None:
    """The number of the first row whose first cell is one of ``starts``, in any case."""
    return next((n for n, row in enumerate(rows) if row.cells[0].lower() in starts), None)
