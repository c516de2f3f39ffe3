"""SBU Kinect Interaction: 8 things that two people do together, by 21 pairings of 7 people."""

import numpy as np

from actlib.data.datasets.named import NamedSet, Row, listed
from actlib.data.store import manifest

ACTIONS = listed(
    "approaching, departing, kicking, pushing, shaking hands, hugging, exchanging, punching"
)
_FOLDS = (
    "s01s02 s03s04 s05s02 s06s04",
    "s02s03 s02s07 s03s05 s05s03",
    "s01s03 s01s07 s07s01 s07s03",
    "s02s01 s02s06 s03s02 s03s06",
    "s04s02 s04s03 s04s06 s06s02 s06s03",
)
_ENDING = "/skeleton_pos.txt"


def _row(file: str) -> Row:
    pair, action, *_ = file.split("/")
    (fold,) = (number for number, pairs in enumerate(_FOLDS) if pair in pairs)
    return Row(file.removesuffix(_ENDING), ACTIONS[int(action) - 1], pair, fold)


def _parse(content: bytes) -> np.ndarray:
    """Undo the makers' normalisation, to give (frames, 2, 15, 3) metres with y up."""
    normalised = np.loadtxt(content.splitlines(), delimiter=",")[:, 1:].reshape(-1, 2, 15, 3)
    return normalised * [-2.56, -1.92, 10 / 7.8125] + [1.28, 0.96, 0]


DATA_SET = NamedSet(
    rows=lambda: [_row(file) for file in manifest("sbu")],
    skeletons=("sbu", _ENDING, _parse),
    actions=ACTIONS,
    fps=15,
    layout="openni",
    citation="SBU Kinect Interaction: Yun, Honorio, Chattopadhyay, Berg and Samaras (2012). "
    "https://www3.cs.stonybrook.edu/~kyun/research/kinect_interaction/index.html",
    caveat="SBU's subjects are pairings of the same seven people, so its five standard folds "
    "share people. They test a new pairing, not a new person.",
    subjects_overlap=True,
)
