"""UTD-MHAD: 27 actions by 8 subjects, as depth and as skeletons."""

from io import BytesIO

import numpy as np

from actlib.data.datasets.named import NamedSet, listed, numbered_rows
from actlib.io.layouts import JOINT_ORDERS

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
    rows=lambda: numbered_rows("utd-mhad-depth", ACTIONS),
    skeletons=("utd-mhad-skeleton", "_skeleton.mat", _parse),
    depth=("utd-mhad-depth", "_depth.mat"),
    actions=ACTIONS,
    fps=30,
    citation="UTD-MHAD: Chen, Jafari and Kehtarnavaz (2015). "
    "https://personal.utdallas.edu/~kehtar/UTD-MHAD.html",
)
