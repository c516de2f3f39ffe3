"""The depth of MSR-Action3D and MSR Daily Activity, and the skeletons of MSR-Action3D."""

import re
import struct
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from actlib.io.axes import stack_rows
from actlib.io.files import MAX_ARRAY_BYTES, check_size, file_size
from actlib.io.formats.table import bare_rows
from actlib.io.geometry import detour, is_smooth
from actlib.io.layouts import JOINT_ORDERS
from actlib.io.records import Poses, Source
from actlib.io.tables import numbers
from actlib.skeleton.named_layouts import LAYOUTS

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
    """Read rows of x, y, z and confidence in MSR's order of joints, or return None."""
    rows, columns = bare_rows(source)
    named = re.fullmatch(r"a\d\d_s\d\d_e\d\d_skeleton(3d)?", source.path.stem.lower())
    if len(columns) != 4 or source.axes or (len(rows) % 20 and not named):
        return None
    try:
        clip = stack_rows(numbers(rows, columns), 20)[..., :3]
    except ValueError:
        if named:
            raise
        return None
    # A renamed file shows its order by its bones, and its 20 joints by moving smoothly.
    kinect = LAYOUTS["kinect1"]
    reordered = detour(clip[:, JOINT_ORDERS["msr"]], kinect) < 0.75 * detour(clip, kinect)
    if named or str(source.joint_order) == "msr" or (reordered and is_smooth(clip)):
        return Poses(clip, "xyz", layout="kinect1", order="msr")
    return None
