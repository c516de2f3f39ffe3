"""Northwestern-UCLA: 10 actions by 10 subjects, seen by three cameras at once."""

import json

import numpy as np

from actlib.data.datasets.named import NamedSet, Row, listed, numbers_in
from actlib.data.store import manifest

ACTIONS = listed(
    """pick up with one hand, pick up with two hands, drop trash, walk around, sit down, stand up,
    donning, doffing, throw, carry"""
)
_ACTION_NUMBERS = (1, 2, 3, 4, 5, 6, 8, 9, 11, 12)


def _row(file: str) -> Row:
    action, subject, _, view = numbers_in(file)
    label = ACTIONS[_ACTION_NUMBERS.index(action)]
    return Row(file.removesuffix(".json"), label, subject, test_fold=0 if view == 3 else -1)


def _parse(content: bytes) -> np.ndarray:
    return np.array(json.loads(content)["skeletons"], float)


DATA_SET = NamedSet(
    rows=lambda: [_row(file) for file in manifest("n-ucla")],
    skeletons=("n-ucla", ".json", _parse),
    actions=ACTIONS,
    citation="Northwestern-UCLA Multiview Action3D: Wang, Nie, Xia, Wu and Zhu (2014). "
    "https://wangjiangb.github.io/my_data.html",
    caveat="The standard split of N-UCLA trains on two cameras and tests on the third. The same "
    "people are on both sides, so it tests a new view, not a new person. In this copy, 95 of the "
    "464 test clips are identical to training clips, which raises any accuracy on that split.",
)
