"""What the command prints. Labels and file names are other people's text, and stay text."""

import csv
import re
import sys
import unicodedata
from argparse import Namespace
from collections.abc import Sequence
from functools import partial
from typing import Any

from actlib.cli.arguments import RENAMED
from actlib.errors import Message, Option, parts_of

# Control characters, and those that break a line or reverse the direction of writing.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
# Where spreadsheets split at semicolons, a formula can also start after one.
_FORMULA = re.compile(r"(?:^|(?<=;))(?=[\s\"]*[=+\-@＝＋－＠])")


def inert(text: object) -> str:
    """Spell out the characters that a terminal would obey, such as ``\\x1b``."""
    return _ACTIVE.sub(lambda match: match[0].encode("unicode_escape").decode(), str(text))


def explain(error: BaseException, arguments: Namespace) -> str:
    """An error's message, with a flag only for the options that the running command has."""
    return Message(*parts_of(error)).worded(partial(_spell, arguments=arguments))


def report(level: str, message: str) -> None:
    """Print to standard error."""
    lines = "\n  ".join(map(inert, message.split("\n")))
    print(f"actlib: {level}: {lines}", file=sys.stderr)


def _spell(option: Option, arguments: Namespace) -> str:
    name, value = option
    flag = RENAMED.get(name, "--" + name.replace("_", "-"))
    commands = [command for command, flags in arguments.flags.items() if flag in flags]
    if not commands:
        return f"the Python parameter {name if value is None else option}"
    if arguments.command not in commands:
        where = "train" if "train" in commands else commands[0]
        return f"the {flag[2:]} option of actlib {where}" + f" ({value})" * (value is not None)
    if name in RENAMED or value is None or value is True:
        return flag
    return " ".join([flag, *map(str, value)]) if isinstance(value, tuple) else f"{flag}={value}"


def print_table(rows: Sequence[Sequence[object]], indent: str = "") -> None:
    """Print rows in aligned columns."""
    cells = [[inert(value) for value in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (cell + " " * (n - _width(cell)) for cell, n in zip(row, widths, strict=True))
        print(indent + "  ".join(padded).rstrip())


def print_csv(rows: Sequence[Sequence[Any]]) -> None:
    """Print CSV, with an apostrophe before any text that a spreadsheet would run."""
    csv.writer(sys.stdout, lineterminator="\n").writerows(
        [_FORMULA.sub("'", inert(value)) if isinstance(value, str) else value for value in row]
        for row in rows
    )


def _width(text: str) -> int:
    visible = (letter for letter in text if not unicodedata.combining(letter))
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in visible)
