"""The label files of Ultralytics' pose models, as Results.save_txt writes them.

A row is a person: class, box (x, y, width, height), keypoints, then perhaps the box's confidence
and a tracking number. All are fractions of the image. A frame with nobody in it has no file.
A second run appends its rows to those of the first.
"""

import re
from pathlib import Path

import numpy as np

from actlib.errors import InputError, InputWarning, Option, naming
from actlib.io.files import MAX_FRAME_FILES, MAX_PEOPLE, MAX_VALUES, check_size, read_text
from actlib.io.records import Poses, Source, from_bodies
from actlib.io.table import to_number

_MAX_BYTES = 2**17


def frame_kind(path: Path) -> str | None:
    """Return "skeleton" if each row has a class, a box within the image, and keypoints."""
    if path.stat().st_size > _MAX_BYTES:
        return None
    if not (rows := _rows(path)):
        raise ValueError("an empty file shows nothing.")
    boxed = all(len(x) > 14 and x[0] % 1 == 0 and abs(x[1:5] - 0.5).max() < 0.51 for x in rows)
    # A table's first column counts frames.
    counted = len({row[0] for row in rows}) == len(rows) > 1
    return "skeleton" if boxed and not counted and len(rows) <= MAX_PEOPLE else None


def read_frames(source: Source, files: list[Path], numbers: np.ndarray) -> Poses:
    """The people in each frame, from the video's first."""
    # A video's frames are written as name_1.txt, name_2.txt and so on. Pictures keep their names.
    video = all(re.search(r"_[1-9]\d{0,4}$", file.stem) for file in files)
    places = numbers - (1 if video else numbers.min())
    if not (video or (np.diff(numbers) == 1).any()):
        places = np.arange(len(files))
    check_size(int(places.max()) + 1, MAX_FRAME_FILES, "frames")
    frames: list[list[tuple[object, np.ndarray]]] = [[] for _ in range(int(places.max()) + 1)]
    total = 0
    for file, place in zip(files, places, strict=True):
        with naming(file.name):
            for row in _rows(file):
                check_size(total := total + len(row), MAX_VALUES, "or more values")
                frames[int(place)].append(_person(row[5:], source))
    poses = from_bodies(frames)
    poses.fields = "xyc"[: poses.values.shape[2]]
    poses.layout = "coco17" if poses.values.shape[1] == 17 else None
    # Older releases write a doubtful point at the origin.
    poses.values[~poses.values[..., :2].any(axis=2)] = np.nan
    poses.notes.append(InputWarning("x and y are fractions of the image's width and height."))
    return poses


def _rows(path: Path) -> list[np.ndarray]:
    lines = read_text(path, _MAX_BYTES).splitlines() if path.stat().st_size else []
    return [np.fromiter(map(to_number, line.split()), float) for line in lines if line.strip()]


def _person(values: np.ndarray, source: Source) -> tuple[float | None, np.ndarray]:
    """A row's tracking number, if it has one, and its keypoints."""
    sizes = [len(source.fields)] if source.fields else [3, 2]
    for joints in [source.n_joints or 17, 17, 21]:
        for size in sizes:
            if 0 <= (extra := len(values) - joints * size) <= 2:
                tracked = extra and values[-1] >= 1 and values[-1] % 1 == 0
                return values[-1] if tracked else None, values[: joints * size].reshape(-1, size)
    raise InputError(
        f"a row has {len(values)} values after its box, which are not 17 keypoints. For a model "
        "of your own, give ",
        Option("layout"),
        ".",
    )
