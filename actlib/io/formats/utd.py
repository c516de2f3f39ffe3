"""UTD-MHAD's skeletons: the variable d_skel of a MAT file, with the head first."""

from actlib.io.arrays import read_poses
from actlib.io.files import MAX_VALUES, check_size
from actlib.io.formats import matlab
from actlib.io.geometry import detour
from actlib.io.layouts import JOINT_ORDERS
from actlib.io.records import Poses, Source
from actlib.skeleton.named_layouts import LAYOUTS


def read(source: Source) -> Poses | None:
    """Read d_skel, or return None."""
    with matlab.open_arrays(source.path) as variables:
        own = [x for x in variables if x.name == "d_skel" and source.variable in (None, x.name)]
        if not own:
            return None
        if source.axes or len(own[0].shape) != 3 or own[0].shape[:2] != (20, 3):
            poses = read_poses(own, source)
        else:
            check_size(60 * own[0].shape[2], MAX_VALUES, "values")
            poses = Poses(own[0].read().transpose(2, 0, 1).astype(float), "xyz")
    clip, kinect = poses.values, LAYOUTS["kinect1"]
    # The file may have been put in Kinect order already.
    if clip.shape[1] == 20 and not (
        detour(clip, kinect) < 0.9 * detour(clip[:, JOINT_ORDERS["utd"]], kinect)
    ):
        poses.order = "utd"
    return poses
