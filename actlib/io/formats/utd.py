"""UTD-MHAD's skeletons: the variable d_skel of a MAT file, with the head first."""

from dataclasses import replace

from actlib.io.arrays import read_poses
from actlib.io.formats import matlab
from actlib.io.records import Poses, Source


def read(source: Source) -> Poses | None:
    """Read d_skel, or return None."""
    with matlab.open_arrays(source.path) as variables:
        own = [x for x in variables if x.name == "d_skel" and source.variable in (None, x.name)]
        if not own:
            return None
        if source.axes is None and own[0].shape[:2] == (20, 3):
            source = replace(source, axes="joints,coordinates,frames")
        poses = read_poses(own, source)
    poses.order = "utd" if poses.values.shape[1] == 20 else None
    return poses
