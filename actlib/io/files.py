"""Files on disk: size limits, errors that name the file, listings, and atomic writing."""

import os
import re
import secrets
import shutil
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from decimal import Decimal
from pathlib import Path
from typing import BinaryIO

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


if sys.platform != "win32":
    import fcntl


@contextmanager
def replacing(path: Path, durable: bool = True) -> Iterator[BinaryIO]:
    """Open a new file that takes the place of ``path`` when the block ends without an error.

    Until then it is a hidden ``.part`` file beside ``path``. A process that is killed cannot
    remove its own, so the next write into that folder does.

    Parameters
    ----------
    path : Path
        If it exists, its permissions are kept.
    durable : bool
        Wait until the content is on the disk. A file that can be made again need not.
    """
    _remove_abandoned(path.parent)
    part, file = _create(path.parent)
    try:
        with file:
            with suppress(FileNotFoundError):
                shutil.copymode(path, part)
            yield file
            file.flush()
            if durable:
                os.fsync(file.fileno())
            if sys.platform == "win32":  # which cannot rename an open file
                file.close()
            part.replace(path)
    finally:
        part.unlink(missing_ok=True)


def _create(folder: Path) -> tuple[Path, BinaryIO]:
    """Open a part, with a lock that ends when its process does."""
    while True:
        part = folder / f".actlib-{secrets.token_hex(8)}.part"
        file = part.open("xb")
        if sys.platform != "win32":
            with suppress(OSError):  # Some file systems have no locks.
                fcntl.flock(file, fcntl.LOCK_EX)
        # Another writer may have removed it in the moment before it was locked.
        if part.exists():
            return part, file
        file.close()


def _remove_abandoned(folder: Path) -> None:
    for part in folder.glob(".actlib-*.part"):
        with suppress(OSError):
            if sys.platform != "win32":
                with part.open("r+b") as file:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    part.unlink()
            elif time.time() - part.stat().st_mtime > 60:
                part.unlink()  # Windows refuses this while its writer has it open.
