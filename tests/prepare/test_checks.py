from dataclasses import replace

import numpy as np
import pytest

import actlib
from actlib.errors import InputError, InputWarning
from actlib.io.layouts import JOINT_ORDERS
from actlib.prepare.checks import check_skeletons
from actlib.skeleton.named_layouts import LAYOUTS

KINECT = LAYOUTS["kinect1"]
# The same tree as a user would give it, so that no usual proportions are known.
CUSTOM = replace(KINECT, bones=KINECT.bones[::-1], names=())


@pytest.fixture(scope="module")
def clips():
    return list(actlib.datasets.load("synthetic", "skeleton").clips[::9])


@pytest.mark.parametrize("name", ["msr-action3d", "utd-mhad", "utkinect", "g3d"])
def test_real_data_pass_and_their_raw_orders_do_not(real_data, name):
    clips = real_data(name, "skeleton").clips
    assert check_skeletons(clips, "kinect1") == []
    clips = list(clips[:: len(clips) // 24])
    assert check_skeletons(clips, CUSTOM) == []
    assert check_skeletons([clip[..., :2] for clip in clips], "kinect1") == []
    for order in JOINT_ORDERS.values():
        assert check_skeletons([clip[:, np.argsort(order)] for clip in clips], "kinect1")


@pytest.mark.parametrize("layout", [KINECT, CUSTOM])
def test_shuffled_joints_are_reported_in_any_unit(clips, layout):
    rng = np.random.default_rng(0)
    for unit in (1, 1000) * 5:
        order = rng.permutation(20)
        assert check_skeletons([unit * clip for clip in clips], layout) == []
        assert "order" in check_skeletons([unit * clip[:, order] for clip in clips], layout)[0]


def test_the_bones_at_fault_are_named(clips):
    (message,) = check_skeletons([clip[:, JOINT_ORDERS["utd"]] for clip in clips], "kinect1")
    assert "hip_centre to left_hip" in message and "left_elbow" not in message


def test_a_bone_that_stretches_is_reported(clips):
    stretched = [clip.copy() for clip in clips]
    for clip in stretched:
        clip[len(clip) // 2 :, 3, 1] += 0.3
    assert (
        "change length as the body moves: joint 2 to joint 3."
        in check_skeletons(stretched, CUSTOM)[0]
    )


@pytest.mark.parametrize("claimed", ["y", "-y", "z", "-x"])
@pytest.mark.parametrize(
    ("up", "axes", "sign"), [("y", [0, 1, 2], 1), ("-y", [0, 1, 2], -1), ("z", [0, 2, 1], 1)]
)
def test_the_true_up_axis_is_named(clips, claimed, up, axes, sign):
    found = check_skeletons([sign * c[..., axes] for c in clips], replace(KINECT, up=claimed))
    assert found == [] if claimed == up else f"up={up!r}" in found[0]


@pytest.mark.parametrize("name", ["coco17", "mediapipe", "h36m", "azure", "kinect2"])
@pytest.mark.parametrize("angle", [0, 0.8, 1.57])
def test_keypoints_seen_from_any_side_pass(clips, name, angle):
    layout = LAYOUTS[name]
    stand_in = {"thorax": 2, "neck": 2, "chest": 1, "left_clavicle": 2, "right_clavicle": 2}
    for side, hand, foot in ("left", 7, 15), ("right", 11, 19):
        stand_in |= {f"{side}_{x}": hand for x in ("pinky", "index", "thumb", "hand_tip")}
        stand_in |= {f"{side}_{x}": foot for x in ("heel", "foot_index")}
    stand_in |= {joint: number for number, joint in enumerate(KINECT.names)}
    joints = [stand_in.get(joint, 3) for joint in layout.names[: layout.n_joints]]
    camera = 200 * np.array(
        [[np.cos(angle), 0], [0, 1 if layout.up == "y" else -1], [np.sin(angle), 0]]
    )
    assert check_skeletons([clip[:, joints] @ camera + 300 for clip in clips], layout) == []


def test_a_wrong_joint_count_is_reported_once(clips):
    (message,) = check_skeletons(clips, "kinect2")
    assert "20 joints" in message
    assert check_skeletons([], "kinect1") == []


def test_pairs_and_unseen_limbs_pass_and_so_does_one_upside_down_clip(clips):
    pairs = [np.stack([clip, clip + 1], axis=1) for clip in clips[:6]]
    for pair in pairs:
        pair[:, :, 13:16] = np.nan
    assert check_skeletons(pairs, "kinect1") == []
    assert check_skeletons([*pairs, -pairs[0]], "kinect1") == []


@pytest.fixture(scope="module", params=[actlib.SkeletonClassifier, actlib.NldsClassifier])
def trained(request):
    data = actlib.datasets.load("synthetic", "skeleton", actions=["clap", "squat"])
    return request.param, data, request.param().fit(data.clips, data.labels)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda clip: clip * [1, -1, -1], r"points along -y.*up='-y'"),
        (lambda clip: clip[:, JOINT_ORDERS["utd"]], "hip_centre to left_hip.*layout="),
    ],
    ids=["upside down", "out of order"],
)
def test_one_odd_clip_is_doubtful_and_a_whole_set_is_refused(trained, spoil, cause):
    kind, data, model = trained
    good = list(data.clips[::6])
    with pytest.warns(InputWarning, match=f"clip 1: .*{cause}"):
        assert model.knows([good[0], spoil(good[0])]).tolist() == [True, False]
    with pytest.raises(InputError, match=cause):
        model.predict([spoil(clip) for clip in good])
    with pytest.raises(InputError, match=cause):
        kind().fit([spoil(clip) for clip in data.clips], data.labels)
    with pytest.warns(InputWarning, match=f"clip {len(data)}: .*{cause}"):
        model = kind().fit([*data.clips, spoil(good[0])], [*data.labels, "clap"])
    with pytest.raises(InputError, match=cause):
        model.predict([spoil(clip) for clip in good])


@pytest.mark.filterwarnings("error")
def test_what_was_trained_on_is_normal(trained):
    kind, data, _ = trained
    handstands = [clip * [1, -1, -1] for clip in data.clips[data.labels == "clap"]]
    labels = [*data.labels, *["handstand"] * len(handstands[4:])]
    model = kind().fit([*data.clips, *handstands[4:]], labels)
    assert set(model.predict(handstands[:4])) == {"handstand"}


def test_world_landmarks_are_told_from_image_landmarks(trial):
    world, found = trial("videos")
    rows = np.flatnonzero(found["source"] == "gym")
    world, labels = [world[row] for row in rows], found["labels"][rows]
    image = [clip * [0.2, 0.35, 0.2, 1] + [0.5, 0.5, 0, 0] for clip in world]
    for train, new in (image, world), (world, image):
        model = actlib.SkeletonClassifier("mediapipe").fit(train, labels)
        with pytest.raises(InputError, match=r"49 of 49 clips.*world landmarks"):
            model.predict(new)
