"""UTKinect's skeletons: a row of a frame number and 60 coordinates. Some numbers come twice."""

import re

import numpy as np

from actlib.io.formats.table import bare_rows
from actlib.io.records import Poses, Source
from actlib.io.tables import numbers


def read(source: Source) -> Poses | None:
    """Read a whole recording, or return None."""
    rows, columns = bare_rows(source)
    if len(columns) != 61 or source.axes or source.people:
        return None
    steps = np.diff(numbers(rows, columns[:1])[:, 0])
    # Its numbers go up by two or so, where a clock in seconds or a plain count goes up by one.
    like = (
        (steps >= 0).all()
        and (steps % 1 == 0).all()
        and np.isin(steps, (2, 3, 4)).sum() > len(steps) / 2
    )
    if not (like or re.fullmatch(r"joints_s\d\d_e\d\d", source.path.stem.lower())):
        return None
    return Poses(_split(numbers(rows, columns))[1], "xyz", layout="kinect1")


def _split(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if not (np.abs(rows[:, 0]) < 1e15).all():
        raise ValueError("its first column does not hold frame numbers.")
    rows = rows[np.r_[True, rows[1:, 0] != rows[:-1, 0]]]
    return rows[:, 0].astype(int), rows[:, 1:].reshape(-1, 20, 3)
