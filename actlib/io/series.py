"""Put in order the files of a clip that is stored a frame a file."""

import re
from decimal import Decimal
from pathlib import Path

import numpy as np

from actlib.errors import InputError, Option
from actlib.io.files import MAX_FRAME_FILES, check_size

_CAMERA = re.compile(r"([a-z]|(cam|camera|kinect|sensor|view|device|take|clip|video)[\W_])$")


def in_series(files: list[Path], series: str | None) -> tuple[list[Path], np.ndarray]:
    """The frames of one camera in order, and the number in each name that changes most.

    ``series`` is text that only that camera's names have.
    """
    if series is not None:
        pattern = re.compile(rf"(?<!(?<=\d)(?=\d)){re.escape(series)}(?!(?<=\d)\d)", re.IGNORECASE)
        if not (chosen := [file for file in files if pattern.search(file.name)]):
            raise InputError("no frame's name fits ", Option("series", series), ".")
        files = chosen
    check_size(len(files), MAX_FRAME_FILES, "frames")
    stems = [file.stem.casefold() for file in files]
    # Programs write 0.1 or 0.100 for a time. Both 3.9 and 3.10 are two counters.
    fractions = re.findall(r"\d\.(\d+)", " ".join(stems))
    counters = len(set(map(len, fractions))) > 1 and any(x[1:].endswith("0") for x in fractions)
    parts = [re.split(r"(\d+)" if counters else r"(\d+(?:\.\d+)?)", stem) for stem in stems]
    named: dict[tuple[Decimal, ...], Path] = {}
    for file, part in zip(files, parts, strict=True):
        twin = named.setdefault(tuple(map(Decimal, part[1::2])), file)
        if twin != file or part[::2] != parts[0][::2]:
            raise _two_series(files[0] if twin == file else twin, file)
    keys = sorted(named)
    counts = [len(set(column)) for column in zip(*keys, strict=True)]
    counter = len(counts) - 1 - counts[::-1].index(max(counts))
    for place, count in enumerate(counts):
        if place != counter and 1 < count <= len(files) / 2:
            # A second number of few values is a camera if it is so named, or if the rest repeats.
            rest = {key[:place] + key[place + 1 :] for key in keys}
            if len(rest) <= 0.75 * len(files) or _CAMERA.search(parts[0][2 * place]):
                other = next(key for key in keys if key[place] != keys[0][place])
                raise _two_series(named[keys[0]], named[other])
    return [named[key] for key in keys], np.array([key[counter] for key in keys], float)


def _two_series(first: Path, second: Path) -> InputError:
    return InputError(
        f"{first.name} and {second.name} are not of one series. Keep one clip a folder, or give ",
        Option("series"),
        " with text that only one camera's names have.",
    )
