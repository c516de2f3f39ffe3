"""The depth of MSR-Action3D and MSR Daily Activity, and the skeletons of MSR-Action3D."""

import re
import struct
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from actlib.io.axes import stack_rows
from actlib.io.files import MAX_ARRAY_BYTES, check_size, file_size
from actlib.io.formats.table import bare_numbers
from actlib.io.records import Poses, Source

_BLOCK_BYTES = 2**25


def read_depth(source: Source) -> np.ndarray:
    """Frames, width and height, then each row as int32. Daily Activity adds a byte a pixel."""
    size = file_size(source.path) - 12
    with source.path.open("rb") as file:
        frames, columns, rows = struct.unpack("<3i", file.read(12).ljust(12, b"\0"))
        pixels = frames * rows * columns
        if min(frames, columns, rows) < 1 or size not in (4 * pixels, 5 * pixels):
            raise ValueError(
                f"as an MSR depth file, its header claims {frames} frames of {columns}×{rows}, "
                f"which does not match its {size + 12:,} bytes. No other .bin file is read."
            )
        check_size(4 * pixels, MAX_ARRAY_BYTES)
    clip = np.empty((frames * rows, columns), "<i4")
    row = np.dtype([("depth", "<i4", (columns,)), ("person", "u1", (columns,))])

    def fill(start: int) -> None:
        block = clip[start : start + height]
        with source.path.open("rb") as file:
            file.seek(12 + start * (size // len(clip)))
            if size == 5 * pixels:
                block[:] = np.fromfile(file, row, len(block))["depth"]
            elif file.readinto(block.data) != block.nbytes:
                raise ValueError("it changed while it was being read.")

    height = max(1, _BLOCK_BYTES // (4 * columns))
    if len(starts := range(0, len(clip), height)) == 1:
        fill(0)
    else:
        # A clip that outgrows the processor's cache waits on memory, which serves threads at once.
        with ThreadPoolExecutor(2) as threads:
            list(threads.map(fill, starts))
    return clip.reshape(frames, rows, columns)


def read_skeleton(source: Source) -> Poses | None:
    """Read rows of x, y, z and confidence in MSR's order of joints, or return None.

    The file must have the data set's own name, or the caller must give that order.
    """
    named = re.fullmatch(r"a\d\d_s\d\d_e\d\d_skeleton(3d)?", source.path.stem.lower())
    if source.axes or source.table.header or not (named or str(source.joint_order) == "msr"):
        return None
    if (rows := bare_numbers(source.table.filled())).shape[1] != 4:
        return None
    return Poses(stack_rows(rows, 20)[..., :3], "xyz", layout="kinect1", order="msr")
