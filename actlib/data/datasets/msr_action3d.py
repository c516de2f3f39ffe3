"""MSR-Action3D: 20 actions by 10 subjects, as depth and as skeletons."""

import numpy as np

from actlib.data.datasets.named import NamedSet, listed, numbered_rows
from actlib.io.layouts import JOINT_ORDERS

ACTIONS = listed(
    """high arm wave, horizontal arm wave, hammer, hand catch, forward punch, high throw, draw X,
    draw tick, draw circle, hand clap, two hand wave, side boxing, bend, forward kick, side kick,
    jogging, tennis swing, tennis serve, golf swing, pick up and throw"""
)
#: MSR-Action3D's three customary sets of eight actions.
ACTION_SETS = {
    name: tuple(ACTIONS[number - 1] for number in numbers)
    for name, numbers in {
        "AS1": (2, 3, 5, 6, 10, 13, 18, 20),
        "AS2": (1, 4, 7, 8, 9, 11, 12, 14),
        "AS3": (6, 14, 15, 16, 17, 18, 19, 20),
    }.items()
}
# The ten of the 567 clips that papers leave out.
_DROPPED = listed(
    """a02_s03_e02, a04_s03_e01, a07_s04_e01, a13_s09_e01, a13_s09_e02, a13_s09_e03, a14_s03_e01,
    a20_s07_e01, a20_s07_e03, a20_s10_e03"""
)


def _parse(content: bytes) -> np.ndarray:
    """A frame is 20 rows of x, y, z and confidence."""
    return np.loadtxt(content.splitlines()).reshape(-1, 20, 4)[:, JOINT_ORDERS["msr"], :3]


DATA_SET = NamedSet(
    rows=lambda: [
        row for row in numbered_rows("msr-action3d-depth", ACTIONS) if row.name not in _DROPPED
    ],
    skeletons=("msr-action3d-skeleton", "_skeleton3D.txt", _parse),
    depth=("msr-action3d-depth", "_sdepth.mat"),
    actions=ACTIONS,
    fps=15,
    citation="MSR-Action3D: Li, Zhang and Liu (2010). "
    "https://sites.google.com/view/wanqingli/data-sets/msr-action3d",
)
