import pytest

from actlib.skeleton.named_layouts import LAYOUTS, get_layout
from actlib.skeleton.parts import divide, enlarge_hands


@pytest.mark.parametrize(
    ("name", "joints", "hips", "left_wrist", "up"),
    [
        ("kinect1", 20, (12, 16), 6, "y"),
        ("kinect2", 25, (12, 16), 6, "y"),
        ("azure", 32, (18, 22), 7, "-y"),
        ("mediapipe", 33, (23, 24), 15, "-y"),
        ("coco17", 17, (11, 12), 9, "-y"),
        ("coco18", 18, (11, 8), 7, "-y"),
        ("coco-wholebody", 133, (11, 12), 9, "-y"),
        ("h36m", 17, (4, 1), 13, "z"),
    ],
)
def test_the_makers_numbers(name, joints, hips, left_wrist, up):
    layout = get_layout(name)
    assert (layout.n_joints, (layout.left_hip, layout.right_hip), layout.up) == (joints, hips, up)
    assert layout.names[left_wrist] == "left_wrist"
    assert layout.names[layout.root] == "hip_centre"
    assert layout.root < joints or layout.midpoints[layout.root - joints] == hips


@pytest.mark.parametrize(
    ("name", "parents"),
    [
        ("kinect1", "0 1 2 2 4 5 6 2 8 9 10 0 12 13 14 0 16 17 18"),
        ("kinect2", "0 20 2 20 4 5 6 20 8 9 10 0 12 13 14 0 16 17 18 1 7 7 11 11"),
        ("azure", "0 1 2 2 4 5 6 7 8 7 2 11 12 13 14 15 14 0 18 19 20 0 22 23 24 3 26 26 26 26 26"),
        ("h36m", "0 1 2 0 4 5 0 7 8 9 8 11 12 8 14 15"),
    ],
)
def test_the_makers_parents(name, parents):
    assert LAYOUTS[name].bones == tuple((int(p), n) for n, p in enumerate(parents.split(), 1))


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(ValueError, match=r"'openpose'.*mediapipe"):
        get_layout("openpose")


@pytest.mark.parametrize(
    ("name", "joints", "numbers"),
    [
        (
            "mediapipe-hand",
            21,
            {0: "wrist", 4: "thumb_tip", 8: "index_finger_tip", 17: "pinky_mcp"},
        ),
        (
            "mediapipe-holistic",
            75,
            {15: "left_wrist", 33: "left_hand_wrist", 54: "right_hand_wrist"},
        ),
        ("body25", 25, {1: "neck", 4: "right_wrist", 8: "hip_centre", 21: "left_heel"}),
        ("coco18", 18, {1: "neck", 4: "right_wrist", 14: "right_eye", 17: "left_ear"}),
        (
            "coco-wholebody",
            133,
            {17: "left_big_toe", 23: "face_0", 91: "left_hand_wrist", 112: "right_hand_wrist"},
        ),
        ("openni", 15, {2: "torso", 5: "left_hand", 12: "right_hip"}),
        ("leap", 20, {0: "palm", 3: "thumb_end", 4: "index_a", 19: "pinky_end"}),
    ],
)
def test_the_makers_names(name, joints, numbers):
    layout = get_layout(name)
    assert layout.n_joints == joints
    assert {number: layout.names[number] for number in numbers} == numbers


def test_openposes_pairs():
    pairs = "1,8 1,2 1,5 2,3 3,4 5,6 6,7 8,9 9,10 10,11 8,12 12,13 13,14 1,0 0,15 15,17 0,16 16,18 "
    pairs += "14,19 19,20 14,21 11,22 22,23 11,24"
    wanted = {frozenset(map(int, pair.split(","))) for pair in pairs.split()}
    assert set(map(frozenset, LAYOUTS["body25"].bones)) == wanted


@pytest.mark.parametrize(
    ("name", "shoulders", "fingers"),
    [("coco18", [5, 2], []), ("coco-wholebody", [5, 6], [*range(92, 112), *range(113, 133)])],
)
def test_arms_hands_and_a_mirror_are_found(name, shoulders, fingers):
    layout = get_layout(name)
    body = divide(layout)
    assert body.mirror is not None
    assert [arm[0][0] for arm in body.arms] == shoulders
    enlarged = (enlarge_hands(layout) > body.markers).any(axis=0)
    assert enlarged.nonzero()[0].tolist() == fingers
