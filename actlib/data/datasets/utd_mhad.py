"""UTD-MHAD: 27 actions by 8 subjects, as depth and as skeletons."""

from functools import partial
from io import BytesIO

import numpy as np

from actlib.data.datasets.named import NamedSet, listed, numbered_rows
from actlib.data.source import Source
from actlib.data.store import depth_clips, skeleton_clips
from actlib.io.layouts import JOINT_ORDERS

_MIRROR = "woo-chia-wei/kinect-sequence-classification", "65e9b13950d7971c8d1e49e960f6796bd0dc9257"
DEPTH = Source("utd-mhad-depth", *_MIRROR, "data/Depth/", archive_mb=147)
SKELETONS = Source("utd-mhad-skeleton", *_MIRROR, "data/Skeleton/", archive_mb=147)
ACTIONS = listed(
    """swipe left, swipe right, wave, clap, throw, arm cross, basketball shoot, draw X,
    draw circle clockwise, draw circle counterclockwise, draw triangle, bowling, boxing,
    baseball swing, tennis swing, arm curl, tennis serve, push, knock, catch, pick up and throw,
    jog, walk, sit to stand, stand to sit, lunge, squat"""
)


def _parse(content: bytes) -> np.ndarray:
    from scipy.io import loadmat  # Slow to import, and only this set's skeletons need it.

    joints = loadmat(BytesIO(content))["d_skel"].transpose(2, 0, 1)
    return joints[:, JOINT_ORDERS["utd"]].astype(float)


DATA_SET = NamedSet(
    rows=lambda: numbered_rows(DEPTH, ACTIONS),
    skeletons=partial(skeleton_clips, SKELETONS, "_skeleton.mat", _parse),
    depth=partial(depth_clips, DEPTH, "_depth.mat"),
    actions=ACTIONS,
    fps=30,
    citation="UTD-MHAD: Chen, Jafari and Kehtarnavaz (2015). "
    "https://personal.utdallas.edu/~kehtar/UTD-MHAD.html",
)
