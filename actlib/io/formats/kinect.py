"""The public Kinect sets' own files: MSR, UTKinect, UTD-MHAD, G3D and NTU RGB+D."""

import io
import re
import struct
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from actlib.errors import naming
from actlib.io.arrays import read_poses
from actlib.io.axes import stack_rows
from actlib.io.files import MAX_ARRAY_BYTES, check_size, decode, decoding, file_size, read_bytes
from actlib.io.formats import matlab
from actlib.io.formats.table import bare_numbers
from actlib.io.layouts import order_by_name
from actlib.io.records import Poses, Source, from_bodies
from actlib.skeleton.named_layouts import LAYOUTS

_BLOCK_BYTES = 2**25


def read_msr_depth(source: Source) -> np.ndarray:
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


def read_msr_skeleton(source: Source) -> Poses | None:
    """Read rows of x, y, z and confidence in MSR's order of joints, or return None.

    The file must have the data set's own name, or the caller must give that order.
    """
    named = re.fullmatch(r"a\d\d_s\d\d_e\d\d_skeleton(3d)?", source.path.stem.lower())
    in_msr_order = named or str(source.joint_order) == "msr"
    if source.axes or source.table.header or not in_msr_order:
        return None
    if (rows := bare_numbers(source.table.filled())).shape[1] != 4:
        return None
    return Poses(stack_rows(rows, 20)[..., :3], "xyz", layout="kinect1", order="msr")


# The seconds from one of UTKinect's frame numbers to the next.
_UTKINECT_TICK = 1 / 60


def read_utkinect(source: Source) -> Poses | None:
    """Read rows of a tick and 60 coordinates, or return None if the name is not UTKinect's.

    Of rows that repeat a tick, the first is kept.
    """
    if not re.fullmatch(r"joints_s\d\d_e\d\d", source.path.stem.lower()):
        return None
    if (rows := bare_numbers(source.table.filled())).shape[1] != 61:
        return None
    rows = rows[np.r_[True, np.diff(rows[:, 0]) != 0]]
    joints = rows[:, 1:].reshape(-1, 20, 3)
    return Poses(joints, "xyz", clock=rows[:, 0], tick=_UTKINECT_TICK, layout="kinect1")


def read_utd(source: Source) -> Poses | None:
    """Read UTD-MHAD's variable d_skel, which has the head first, or return None."""
    with matlab.open_arrays(source.path) as variables:
        own = [x for x in variables if x.name == "d_skel" and source.variable in (None, x.name)]
        if not own:
            return None
        if source.axes is None and own[0].shape[:2] == (20, 3):
            source = replace(source, axes="joints,coordinates,frames")
        poses = read_poses(own, source)
    poses.order = "utd" if poses.values.shape[1] == 20 else None
    return poses


MAX_XML_BYTES = 2**20


def read_xml(source: Source) -> Poses:
    """One frame of the Kinect SDK's six body slots as XML, as G3D has them."""
    return from_bodies([list(_xml_bodies(source.path))], fields="xyz", layout="kinect1")


def read_xml_frames(source: Source, files: list[Path], numbers: np.ndarray) -> Poses:
    """The tracked bodies of each XML file, in metres."""
    frames = []
    for file in files:
        with naming(file.name):
            frames.append(list(_xml_bodies(file)))
    return from_bodies(frames, fields="xyz", layout="kinect1")


def _xml_bodies(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    text = decode(read_bytes(path, MAX_XML_BYTES))
    if "<!DOCTYPE" in text:
        raise ValueError("it has a DOCTYPE, which is refused because entities can expand.")
    with decoding("XML"):
        root = ElementTree.fromstring(text.lstrip())
    if not root.tag.endswith("ArrayOfSkeleton"):
        raise ValueError("its root is not the Kinect SDK's ArrayOfSkeleton. No other XML is read.")
    for number, slot in enumerate(root.findall("{*}Skeleton")):
        if slot.findtext("{*}TrackingState", "").strip().lower() != "tracked":
            continue
        joints = slot.findall("{*}Joints/{*}Joint")
        names = [joint.findtext("{*}JointType", "")[:200] for joint in joints]
        if (order := order_by_name(names, LAYOUTS["kinect1"].names)) is None:
            raise ValueError("a tracked body lacks some of the 20 joints.")
        places = [[joints[n].findtext(f"{{*}}Position/{{*}}{a}", "") for a in "XYZ"] for n in order]
        yield slot.findtext("{*}TrackingId", str(number)).strip(), np.array(places, float)


def read_ntu(source: Source) -> Poses:
    """Every body of an NTU RGB+D .skeleton file, in metres, as its makers' reader gives them."""
    lines = filter(str.strip, io.StringIO(decode(read_bytes(source.path)), newline=None))
    with decoding("an NTU .skeleton file"):
        frames = [list(_ntu_bodies(lines)) for _ in range(int(_next_line(lines)))]
        if next(lines, None) is not None:
            raise ValueError("it holds more frames than its header claims")
    return from_bodies(frames, fields="xyz", layout="kinect2", rate=30.0)


def _next_line(lines: Iterator[str]) -> str:
    if (line := next(lines, None)) is None:
        raise ValueError("its header claims more than the file holds")
    check_size(len(line), 10_000, "characters in one line")
    return line.replace(",", ".")


def _ntu_bodies(lines: Iterator[str]) -> Iterator[tuple[str, np.ndarray]]:
    for _ in range(int(_next_line(lines))):
        identity = _next_line(lines).split()[0]
        if int(_next_line(lines)) != 25:
            raise ValueError("a body does not have 25 joints")
        rows = [_next_line(lines).split() for _ in range(25)]
        if any(len(row) != 12 for row in rows):
            raise ValueError("a joint does not have 12 values")
        yield identity, np.array([row[:3] for row in rows], dtype=float)
