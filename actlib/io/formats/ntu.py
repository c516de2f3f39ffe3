"""NTU RGB+D's .skeleton files, as its makers' read_skeleton_file.m reads them."""

import io
from collections.abc import Iterator

import numpy as np

from actlib.io.files import check_size, decode, decoding, read_bytes
from actlib.io.records import Poses, Source, from_bodies


def read(source: Source) -> Poses:
    """Every body of every frame, in metres."""
    lines = filter(str.strip, io.StringIO(decode(read_bytes(source.path)), newline=None))
    with decoding("an NTU .skeleton file"):
        frames = [list(_bodies(lines)) for _ in range(int(_next_line(lines)))]
        if next(lines, None) is not None:
            raise ValueError("it holds more frames than its header claims")
    return from_bodies(frames, fields="xyz", layout="kinect2", rate=30.0)


def _next_line(lines: Iterator[str]) -> str:
    if (line := next(lines, None)) is None:
        raise ValueError("its header claims more than the file holds")
    check_size(len(line), 10_000, "characters in one line")
    return line.replace(",", ".")


def _bodies(lines: Iterator[str]) -> Iterator[tuple[str, np.ndarray]]:
    for _ in range(int(_next_line(lines))):
        identity = _next_line(lines).split()[0]
        if int(_next_line(lines)) != 25:
            raise ValueError("a body does not have 25 joints")
        rows = [_next_line(lines).split() for _ in range(25)]
        if any(len(row) != 12 for row in rows):
            raise ValueError("a joint does not have 12 values")
        yield identity, np.array([row[:3] for row in rows], dtype=float)
