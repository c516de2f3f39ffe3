"""Find clips that are copies of each other, which let a test clip into training."""

import os
import warnings
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress

from actlib.data.dataset import Dataset
from actlib.errors import InputWarning
from actlib.io.files import MAX_ARRAY_BYTES

_SHOWN = 10


def warn_of_copies(data: Dataset, fingerprints: Iterable[Hashable]) -> None:
    """Name the clips that are identical, yet belong to two subjects or two parts of a split.

    Parameters
    ----------
    data : Dataset
    fingerprints : sequence
        One for each clip, equal where the clips are.
    """
    sides = [column for column in (data.subjects, data.test_fold) if column is not None]
    leaks = [
        " = ".join(data.clips.names[row] for row in rows[:_SHOWN])
        for rows in _repeated(fingerprints)
        if any(len(set(side[rows])) > 1 for side in sides)
    ]
    if leaks:
        message = (
            f"{data.name} has identical clips under different subjects or parts, so a test may "
            f"hold a training clip: {listing(leaks)}."
        )
        warnings.warn(InputWarning(message), stacklevel=1)


def listing(names: Sequence[str]) -> str:
    """The first names for a message, and how many more there are."""
    return "; ".join(names[:_SHOWN]) + f"; and {len(names) - _SHOWN} more" * (len(names) > _SHOWN)


def file_fingerprints(clips: Sequence[Sequence[str]]) -> list[Hashable]:
    """Fingerprint clips by the bytes of their files, reading in full only those that look alike."""
    prints = [_digest(files[len(files) // 2], 2**14) for files in clips]
    for rows in _repeated(prints):
        for row in rows:
            prints[row] = tuple(map(_digest, clips[row]))
    return prints


def _repeated(keys: Iterable[Hashable]) -> list[list[int]]:
    rows = defaultdict(list)
    for row, key in enumerate(keys):
        rows[key].append(row)
    return [group for group in rows.values() if len(group) > 1]


def _digest(path: str, most: int = MAX_ARRAY_BYTES) -> Hashable:
    """A file's size, and a hash of up to ``most`` bytes from its middle."""
    # A pipe has no size, so is never opened. What cannot be read is like no other file.
    with suppress(OSError):
        if size := os.stat(path).st_size:
            with open(path, "rb") as file:
                file.seek(max(size - most, 0) // 2)
                return size, hash(file.read(min(size, most)))
    return path
