"""What every reader shares: size limits, errors that name the file, and listing a folder."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path

FilePath = str | os.PathLike[str]

MAX_ARRAY_BYTES = 2**30
MAX_TEXT_BYTES = 2**27
#: The most cells in a text file, and the most numbers in a skeleton clip.
MAX_VALUES = 10_000_000
MAX_LINES = 1_000_000
MAX_FRAME_FILES = 100_000
MAX_JOINTS = 200
MAX_PEOPLE = 20
#: DEFLATE cannot shrink anything by more than this, so a header that claims more is false.
MAX_INFLATION = 1032

_NUMBER = re.compile(r"(\d{9,}\.\d+|\d+)")
_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx", "__pycache__", "icon\r"}


@contextmanager
def decoding(what: str) -> Iterator[None]:
    """Make one ValueError of the many exceptions that libraries raise for a damaged file."""
    try:
        yield
    except (MemoryError, PermissionError, ImportError):
        raise
    except Exception as error:
        raise ValueError(f"it is cut short, damaged or not {what} ({error}).") from error


def check_size(size: int, limit: int, unit: str = "bytes") -> None:
    """Refuse what is past a limit."""
    if size > limit:
        raise ValueError(f"it has {size:,} {unit}, and the limit is {limit:,}.")


def file_size(path: Path) -> int:
    """The size of a file with something in it. A pipe or device might never end, so is refused."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise ValueError("it is not a regular file.")
    if status.st_size == 0:
        raise ValueError("the file is empty.")
    return status.st_size


def read_bytes(path: Path, limit: int = MAX_TEXT_BYTES) -> bytes:
    """The content of a file of at most ``limit`` bytes."""
    check_size(file_size(path), limit)
    return path.read_bytes()


def decode(content: bytes) -> str:
    """UTF-8 text, with or without a byte-order mark."""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise ValueError(f"byte {error.start} is not UTF-8. Save the file as UTF-8.") from error
    if "\0" in text:
        raise ValueError("it is binary or UTF-16, not UTF-8 text. Save the file as UTF-8.")
    check_size(max(text.count("\n"), text.count("\r")), MAX_LINES, "lines")
    return text


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    """The text of a file of at most ``limit`` bytes."""
    return decode(read_bytes(path, limit))


def natural_order(path: Path) -> tuple[list[str | Decimal], str]:
    """A sort key that puts frame2 before frame10, and Unix times with fractions in order."""
    parts = _NUMBER.split(path.name.casefold())
    parts[1::2] = map(Decimal, parts[1::2])
    return parts, path.name


def list_folder(folder: Path, suffixes: tuple[str, ...] = ("",)) -> list[Path]:
    """The entries with these ``suffixes`` in natural order, without hidden and system files."""
    names = (name for name in os.listdir(folder) if name.lower().endswith(suffixes))
    shown = (x for x in names if not x.startswith((".", "~$")) and x.lower() not in _SYSTEM_FILES)
    return sorted((folder / name for name in shown), key=natural_order)
