"""UTKinect's skeletons, which are known by their names: a tick and 60 coordinates a row."""

import re

import numpy as np

from actlib.io.formats.table import bare_numbers
from actlib.io.records import Poses, Source

#: The seconds from one of its frame numbers to the next.
TICK = 1 / 60


def read(source: Source) -> Poses | None:
    """Read a whole recording, or return None. Of rows that repeat a tick, the first is kept."""
    if not re.fullmatch(r"joints_s\d\d_e\d\d", source.path.stem.lower()):
        return None
    if (rows := bare_numbers(source.table.filled())).shape[1] != 61:
        return None
    rows = rows[np.r_[True, np.diff(rows[:, 0]) != 0]]
    joints = rows[:, 1:].reshape(-1, 20, 3)
    return Poses(joints, "xyz", clock=rows[:, 0], tick=TICK, layout="kinect1")
