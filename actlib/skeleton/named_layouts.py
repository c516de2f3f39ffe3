"""The skeletons of common trackers."""

from dataclasses import replace

from actlib.errors import InputError
from actlib.skeleton.layout import Layout

# For each joint that has a parent: the parent, and a rough adult length of the bone in metres.
# "*" stands for left or right.
_Parents = dict[str, tuple[str, float]]

_LIMBS: _Parents = {
    "*_elbow": ("*_shoulder", 0.28),
    "*_wrist": ("*_elbow", 0.25),
    "*_hand": ("*_wrist", 0.08),
    "*_hand_tip": ("*_hand", 0.08),
    "*_thumb": ("*_wrist", 0.1),
    "*_hip": ("hip_centre", 0.12),
    "*_knee": ("*_hip", 0.44),
    "*_ankle": ("*_knee", 0.4),
    "*_foot": ("*_ankle", 0.14),
}
_KEYPOINT_TRUNK: _Parents = {
    "shoulder_centre": ("hip_centre", 0.5),
    "*_shoulder": ("shoulder_centre", 0.18),
    "nose": ("shoulder_centre", 0.25),
}
_FACE: _Parents = {"*_eye": ("nose", 0.05), "*_ear": ("*_eye", 0.1)}
_OPENPOSE_TRUNK: _Parents = {
    "neck": ("hip_centre", 0.5),
    "nose": ("neck", 0.25),
    "*_shoulder": ("neck", 0.18),
}
_FEET: _Parents = {
    "*_big_toe": ("*_ankle", 0.17),
    "*_small_toe": ("*_big_toe", 0.06),
    "*_heel": ("*_ankle", 0.06),
}
_CENTRES = {
    "hip_centre": ("left_hip", "right_hip"),
    "shoulder_centre": ("left_shoulder", "right_shoulder"),
}

LAYOUTS: dict[str, Layout] = {}
#: Rough bone lengths for each named layout's ``bones``, to tell a wrong joint order by.
PROPORTIONS: dict[object, list[float]] = {}


def _define(name: str, up: str, joints: str, parents: _Parents, flat: bool = False) -> None:
    recorded = joints.split()
    hipped = "left_hip" in recorded
    derived = [c for c in _CENTRES if c in parents or c == "hip_centre"]
    derived = derived if hipped and "hip_centre" not in recorded else []
    names = recorded + derived
    sided = {
        child.replace("*", side): (parent.replace("*", side), length)
        for child, (parent, length) in (_LIMBS | parents).items()
        for side in ("left", "right")
    }
    children = [child for child in names if child in sided]
    number = names.index
    LAYOUTS[name] = Layout(
        bones=[(number(sided[child][0]), number(child)) for child in children],
        left_hip=number("left_hip") if hipped else None,
        right_hip=number("right_hip") if hipped else None,
        names=names,
        up=up,
        midpoints=[(number(_CENTRES[c][0]), number(_CENTRES[c][1])) for c in derived],
        flat=flat,
    )
    PROPORTIONS[LAYOUTS[name].bones] = [sided[child][1] for child in children]


def _fingers(base: str, thumb: str, finger: str, lengths: list[list[float]]) -> _Parents:
    """Five chains of joints that hang on ``base``. In a joint's name, "#" stands for the finger."""
    parents: _Parents = {}
    for name, bones in zip(("thumb", "index", "middle", "ring", "pinky"), lengths, strict=True):
        chain = (thumb if name == "thumb" else finger).replace("#", name)
        joints = chain.replace("pinky_finger", "pinky").split()
        parents |= dict(zip(joints, zip([base, *joints], bones, strict=False), strict=True))
    return parents


# Microsoft, Kinect for Windows SDK 1: NUI_SKELETON_POSITION_INDEX in NuiSkeleton.h.
_define(
    "kinect1",
    "y",
    """hip_centre spine shoulder_centre head
    left_shoulder left_elbow left_wrist left_hand right_shoulder right_elbow right_wrist right_hand
    left_hip left_knee left_ankle left_foot right_hip right_knee right_ankle right_foot""",
    {
        "spine": ("hip_centre", 0.14),
        "shoulder_centre": ("spine", 0.32),
        "head": ("shoulder_centre", 0.2),
        "*_shoulder": ("shoulder_centre", 0.2),
    },
)

# Microsoft, Kinect for Windows SDK 2: JointType in Kinect.h, and "CameraSpacePoint Structure" for
# the axes. SpineBase, SpineMid and SpineShoulder are hip_centre, spine and shoulder_centre here.
# The bones are those that NTU RGB+D's makers draw in show_skeleton_on_depthmaps.m.
_define(
    "kinect2",
    "y",
    """hip_centre spine neck head
    left_shoulder left_elbow left_wrist left_hand right_shoulder right_elbow right_wrist right_hand
    left_hip left_knee left_ankle left_foot right_hip right_knee right_ankle right_foot
    shoulder_centre left_hand_tip left_thumb right_hand_tip right_thumb""",
    {
        "spine": ("hip_centre", 0.29),
        "shoulder_centre": ("spine", 0.21),
        "neck": ("shoulder_centre", 0.07),
        "head": ("neck", 0.14),
        "*_shoulder": ("shoulder_centre", 0.18),
        "*_thumb": ("*_hand", 0.07),
    },
)

# Microsoft, "Azure Kinect body tracking joints", k4abt_joint_id_t in k4abttypes.h, and "Azure
# Kinect DK coordinate systems". PELVIS, SPINE_NAVEL and SPINE_CHEST are the first three here.
_define(
    "azure",
    "-y",
    """hip_centre spine chest neck
    left_clavicle left_shoulder left_elbow left_wrist left_hand left_hand_tip left_thumb
    right_clavicle right_shoulder right_elbow right_wrist right_hand right_hand_tip right_thumb
    left_hip left_knee left_ankle left_foot right_hip right_knee right_ankle right_foot
    head nose left_eye left_ear right_eye right_ear""",
    {
        "spine": ("hip_centre", 0.18),
        "chest": ("spine", 0.15),
        "neck": ("chest", 0.22),
        "head": ("neck", 0.09),
        "nose": ("head", 0.16),
        "*_eye": ("head", 0.14),
        "*_ear": ("head", 0.12),
        "*_clavicle": ("chest", 0.19),
        "*_shoulder": ("*_clavicle", 0.14),
    },
)

# Google, MediaPipe: PoseLandmark in mediapipe/python/solutions/pose.py. Its POSE_CONNECTIONS has
# loops and no neck, so the trunk here runs between two derived centres.
_POSE = """nose left_eye_inner left_eye left_eye_outer right_eye_inner right_eye right_eye_outer
    left_ear right_ear left_mouth right_mouth
    left_shoulder right_shoulder left_elbow right_elbow left_wrist right_wrist
    left_pinky right_pinky left_index right_index left_thumb right_thumb
    left_hip right_hip left_knee right_knee left_ankle right_ankle
    left_heel right_heel left_foot_index right_foot_index"""
_POSE_TREE = _KEYPOINT_TRUNK | {
    "*_eye_inner": ("nose", 0.05),
    "*_eye": ("*_eye_inner", 0.02),
    "*_eye_outer": ("*_eye", 0.02),
    "*_ear": ("*_eye_outer", 0.1),
    "*_mouth": ("nose", 0.05),
    "*_pinky": ("*_wrist", 0.09),
    "*_index": ("*_wrist", 0.1),
    "*_heel": ("*_ankle", 0.06),
    "*_foot_index": ("*_ankle", 0.17),
}
_define("mediapipe", "-y", _POSE, _POSE_TREE)

# COCO: the "keypoints" of the person category in its annotation files, in image coordinates.
_COCO = """nose left_eye right_eye left_ear right_ear
    left_shoulder right_shoulder left_elbow right_elbow left_wrist right_wrist
    left_hip right_hip left_knee right_knee left_ankle right_ankle"""
_define("coco17", "-y", _COCO, _KEYPOINT_TRUNK | _FACE, flat=True)

# The 17 of Human3.6M's 32 joints that VideoPose3D keeps (common/h36m_dataset.py), in the data
# set's world coordinates, in which the cameras stand about 1.5 m up the z axis.
_define(
    "h36m",
    "z",
    """hip_centre right_hip right_knee right_ankle left_hip left_knee left_ankle
    spine thorax neck head
    left_shoulder left_elbow left_wrist right_shoulder right_elbow right_wrist""",
    {
        "spine": ("hip_centre", 0.24),
        "thorax": ("spine", 0.25),
        "neck": ("thorax", 0.12),
        "head": ("neck", 0.12),
        "*_shoulder": ("thorax", 0.15),
    },
)

# Google, MediaPipe: HandLandmark in mediapipe/python/solutions/hands.py. Its HAND_CONNECTIONS runs
# round the palm, so here each finger hangs on the wrist.
_HAND = _fingers(
    "wrist",
    "thumb_cmc thumb_mcp thumb_ip thumb_tip",
    "#_finger_mcp #_finger_pip #_finger_dip #_finger_tip",
    [
        [0.035, 0.037, 0.032, 0.027],
        [0.092, 0.04, 0.024, 0.021],
        [0.089, 0.044, 0.027, 0.022],
        [0.085, 0.041, 0.026, 0.021],
        [0.081, 0.032, 0.02, 0.019],
    ],
)
_define("mediapipe-hand", "-y", " ".join(["wrist", *_HAND]), _HAND)

# MediaPipe Holistic without the face: the pose, then the left hand, then the right.
_HANDS = {"*_hand_wrist": ("*_wrist", 0.02)} | {
    f"*_hand_{name}": (f"*_hand_{parent}", length) for name, (parent, length) in _HAND.items()
}
_BOTH_HANDS = " ".join(name.replace("*", side) for side in ("left", "right") for name in _HANDS)
_define("mediapipe-holistic", "-y", f"{_POSE} {_BOTH_HANDS}", _POSE_TREE | _HANDS)

# CMU, OpenPose: POSE_BODY_25_BODY_PARTS and POSE_BODY_PART_PAIRS in poseParameters.cpp, without
# the pairs from shoulder to ear. MidHip is hip_centre here.
_define(
    "body25",
    "-y",
    """nose neck right_shoulder right_elbow right_wrist left_shoulder left_elbow left_wrist
    hip_centre right_hip right_knee right_ankle left_hip left_knee left_ankle
    right_eye left_eye right_ear left_ear
    left_big_toe left_small_toe left_heel right_big_toe right_small_toe right_heel""",
    _OPENPOSE_TRUNK | _FACE | _FEET,
    flat=True,
)

# CMU, OpenPose: POSE_COCO_BODY_PARTS in poseParameters.cpp.
_define(
    "coco18",
    "-y",
    """nose neck right_shoulder right_elbow right_wrist left_shoulder left_elbow left_wrist
    right_hip right_knee right_ankle left_hip left_knee left_ankle
    right_eye left_eye right_ear left_ear""",
    _OPENPOSE_TRUNK | _FACE,
    flat=True,
)

# COCO-WholeBody, as in MMPose's coco_wholebody.py: COCO's 17, the feet, 68 points of the face, and
# the left and right hands. The face has no bones, so its points hang on the nose.
_FACE_POINTS = {f"face_{number}": ("nose", 0.05) for number in range(68)}
_define(
    "coco-wholebody",
    "-y",
    f"""{_COCO} left_big_toe left_small_toe left_heel right_big_toe right_small_toe right_heel
    {" ".join(_FACE_POINTS)} {_BOTH_HANDS}""",
    _KEYPOINT_TRUNK | _FACE | _FEET | _FACE_POINTS | _HANDS,
    flat=True,
)

# PrimeSense, OpenNI 1: the 15 tracked joints of XnSkeletonJoint in XnTypes.h, in its order, which
# SBU Kinect Interaction keeps. NiTE 2 lists the same joints in another order.
_define(
    "openni",
    "y",
    """head neck torso left_shoulder left_elbow left_hand right_shoulder right_elbow right_hand
    left_hip left_knee left_foot right_hip right_knee right_foot""",
    {
        "torso": ("hip_centre", 0.22),
        "neck": ("torso", 0.22),
        "head": ("neck", 0.22),
        "*_shoulder": ("neck", 0.15),
        "*_hand": ("*_elbow", 0.32),
        "*_foot": ("*_knee", 0.42),
    },
)

# A Leap Motion hand as SFINGE 3D records it: the README of SFINGE3D/DatasetV1. Its "palm" lies at
# the wrist.
_LEAP = _fingers(
    "palm",
    "thumb_a thumb_b thumb_end",
    "#_a #_b #_c #_end",
    [
        [0.074, 0.028, 0.021],
        [0.094, 0.035, 0.02, 0.015],
        [0.09, 0.04, 0.023, 0.017],
        [0.085, 0.037, 0.023, 0.018],
        [0.081, 0.029, 0.016, 0.014],
    ],
)
_define("leap", "y", " ".join(["palm", *_LEAP]), _LEAP)

_IN_3D = {f"{name}-3d": replace(tree, flat=False) for name, tree in LAYOUTS.items() if tree.flat}


def get_layout(layout: str | Layout | None) -> Layout:
    """Look up a layout by name.

    Parameters
    ----------
    layout : str, Layout or None
        A key of ``LAYOUTS``. A 2D tracker's name with "-3d" added, such as "coco17-3d", says
        that the third value is z and not a score. A ``Layout`` is returned as it is. None is
        "kinect1".

    Examples
    --------
    >>> get_layout("coco17").flat, get_layout("coco17-3d").flat
    (True, False)
    """
    if isinstance(layout, Layout):
        return layout
    layout = "kinect1" if layout is None else layout
    if not isinstance(layout, str) or not (found := LAYOUTS.get(layout) or _IN_3D.get(layout)):
        raise InputError(f"Unknown layout {layout!r}. Use {', '.join(LAYOUTS)} or a Layout.")
    return found
