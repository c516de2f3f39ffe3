"""NumPy's .npy and .npz files, which hold a clip or one frame of it. Nothing is unpickled."""

import math
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np
from numpy.lib import format as npy

from actlib.errors import naming
from actlib.io.arrays import FRAME_SIZES, Variable, numeric, read_clip
from actlib.io.axes import FIELDS_OF_SHAPE, table_poses
from actlib.io.elimination import sample, scrambled
from actlib.io.files import MAX_INFLATION, MAX_JOINTS, MAX_VALUES, check_size, file_size
from actlib.io.layouts import is_known_body
from actlib.io.records import Poses, Source, from_bodies


@contextmanager
def open_arrays(path: Path) -> Iterator[list[Variable]]:
    """List the arrays of real numbers in a file."""
    size = file_size(path)
    with path.open("rb") as file:
        yield numeric(_variables(path, file, size), f"a {path.suffix.lower()} file")


def read(source: Source) -> Poses | np.ndarray:
    """Read a clip of either kind."""
    with open_arrays(source.path) as variables:
        return read_clip(variables, source, frames_last=False)


def frame_kind(path: Path) -> str | None:
    """The kind of clip of which a .npy file is one frame, or None if it is not a frame."""
    with open_arrays(path) as (variable,):
        shape = variable.shape
        core = tuple(size for size in shape if size != 1)
        posed = len(shape) > 1 and 4 < shape[-2] <= MAX_JOINTS and 2 <= shape[-1] <= 4
        # Ultralytics gives (people, joints, 3). More than a few of those are a clip's frames.
        if len(core) == 1 or (posed and math.prod(shape[:-2]) <= 3):
            return "skeleton"
        if len(core) != 2 or min(core) <= 4:
            return None
        if core in FRAME_SIZES:
            return "depth"
        rows = sample(variable.read().reshape(core), 64).astype(float)
    # No depth is negative, and the columns of a picture do not take turns as x and y do.
    joints = (rows.reshape(len(rows), -1, n) for n in (2, 3, 4) if core[1] % n == 0)
    tabular = (rows < 0).any() or scrambled(rows[..., None]) or any(map(is_known_body, joints))
    return None if tabular else "depth"


def read_frame(path: Path) -> np.ndarray:
    """One frame of depth."""
    with open_arrays(path) as (variable,):
        if len([size for size in variable.shape if size != 1]) != 2:
            raise ValueError(f"shape {variable.shape} is not that of one frame of depth.")
        return variable.read().squeeze()


def read_frames(source: Source, files: list[Path], numbers: np.ndarray) -> Poses:
    """A skeleton with a file a frame, each a row of numbers or ([people,] joints, values)."""
    frames, total = [], 0
    for file in files:
        with naming(file.name), open_arrays(file) as (variable,):
            total += math.prod(variable.shape)
            check_size(total, MAX_VALUES, "or more values")
            frames.append(variable.read().astype(float))
    usual = max(frames, key=np.size)
    flat = usual.squeeze().ndim < 2
    for file, frame in zip(files, frames, strict=True):
        if frame.size and frame.shape[-2:] != usual.shape[-2:]:
            raise ValueError(f"{file.name} has shape {frame.shape}, and others {usual.shape}.")
    if flat:
        check_size(len(frames) * usual.size, MAX_VALUES, "values")
        rows = [frame.ravel() if frame.size else np.full(usual.size, np.nan) for frame in frames]
        return table_poses(np.array(rows), source)
    shape = usual.shape[-2:]
    bodies = [[(None, body) for body in x.reshape(-1, *shape)] for x in frames]
    return from_bodies(bodies, fields=FIELDS_OF_SHAPE.get(usual.shape))


def _npy(name: str, opener: Callable[[], IO[bytes]], size: int) -> Variable:
    with opener() as file:
        first = npy.read_magic(file) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if first else npy.read_array_header_2_0)(file)
        claimed = file.tell() + math.prod(shape) * dtype.itemsize
    if min(shape, default=0) < 0 or (claimed > size and not dtype.hasobject):
        raise ValueError(f"the header of {name!r} claims more than the file holds")

    def load() -> np.ndarray:
        with opener() as file:
            return npy.read_array(file, allow_pickle=False)

    return Variable(name, shape, dtype, load)


def _variables(path: Path, opened: IO[bytes], size: int) -> Iterator[Variable]:
    if path.suffix.lower() == ".npy":
        yield _npy(path.stem, lambda: path.open("rb"), size)
        return
    archive = zipfile.ZipFile(opened)
    for member in archive.infolist():
        if not member.filename.endswith(".npy"):
            continue
        # zipfile bounds what it unpacks at a time only for the two methods that NumPy writes.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("NumPy does not compress this way")
        room = min(member.file_size, size * MAX_INFLATION)
        with archive.open(member) as file:
            # NumPy would unpack a header of any length before refusing it.
            if (start := file.read(12))[6:7] != b"\x01" and any(start[10:]):
                raise ValueError("an array's header is too long")
        yield _npy(member.filename[:-4], partial(archive.open, member), room)
