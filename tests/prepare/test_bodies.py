import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from actlib import Layout
from actlib.data.synthetic import skeleton_clip
from actlib.errors import InputError
from actlib.prepare.bodies import REMEDIES, find_scene, mend
from actlib.prepare.checks import check_skeletons
from actlib.skeleton.faults import damage
from actlib.skeleton.named_layouts import get_layout
from actlib.skeleton.parts import HAND_SCALE, divide
from actlib.skeleton.views import to_standard_length

KINECT, COCO, HOLISTIC = map(get_layout, ["kinect1", "coco17", "mediapipe-holistic"])


@pytest.fixture
def clip():
    return np.array(skeleton_clip("throw", 1, 1))


@pytest.fixture
def keypoints(clip):
    return clip[:, [3] * 5 + [4, 8, 5, 9, 6, 10, 12, 16, 13, 17, 14, 18], :2] * [200, -200] + 400


def scene(clip, layout=KINECT, remedies=REMEDIES):
    return find_scene(mend(clip, layout, remedies), layout, remedies)


def paths(clip, layout=KINECT, remedies=REMEDIES):
    return to_standard_length(scene(clip, layout, remedies).paths())


@pytest.mark.parametrize(
    ("fault", "remedy", "metres"),
    [
        ("idle ends", "idle", 0.02),
        ("camera tilted", "tilt", 1e-9),
        ("camera rolled", "tilt", 1e-9),
        ("points at -1", "lost", 0.002),
        ("low scores", "lost", 0.002),
        ("wild frames", "wild", 0.002),
        ("looped", "loop", 1e-9),
        ("x negated", "reflection", 1e-9),
        ("portrait video", "aspect", 1e-9),
    ],
)
def test_each_fault_is_undone_by_its_remedy_and_by_no_other(clip, fault, remedy, metres):
    good = damage(clip, KINECT, "landscape video") if remedy == "aspect" else clip
    bad, others = damage(clip, KINECT, fault), set(REMEDIES) - {remedy}
    assert abs(paths(bad) - paths(good)).mean() < metres
    assert abs(paths(bad, KINECT, others) - paths(good, KINECT, others)).mean() > metres


def test_a_clip_is_left_as_it_was_and_its_kept_frames_are_told(clip):
    padded = np.concatenate([np.zeros((7, 20, 3)), clip[[0] * 90], clip, clip[[-1] * 90]])
    before = padded.copy()
    kept = scene(padded).kept
    assert 90 < kept.start < 110 and 97 + len(clip) - 12 < kept.stop < 97 + len(clip) + 8
    np.testing.assert_array_equal(padded, before)


def test_two_people_who_were_looped_apart_are_cut_to_the_longer(clip):
    pair = np.stack([np.resize(x, (300, 20, 3)) for x in (clip[:30] + 1, clip)], axis=1)
    assert scene(pair, KINECT, ["loop"]).kept == slice(0, len(clip))


def test_lying_down_stays_lying_down(clip):
    lying = clip @ Rotation.from_euler("x", 90, degrees=True).as_matrix()
    heights = [np.ptp(paths(x)[0, 0, :, 1]) for x in (clip, lying)]
    assert heights[1] < 0.3 * heights[0]


@pytest.mark.parametrize("names", [(), KINECT.names[:12]], ids=["unnamed", "named"])
def test_an_upper_body_is_levelled_turned_and_checked(clip, names):
    upper = Layout(KINECT.bones[:11], names=names)
    moved = clip[:, :12] @ Rotation.from_euler("yzx", [100, 20, 20], degrees=True).as_matrix()
    np.testing.assert_allclose(paths(moved, upper), paths(clip[:, :12], upper), atol=0.02)
    assert "up='-y'" in check_skeletons([clip[:, :12] * [1, -1, 1]], upper)[0]


@pytest.mark.parametrize("flat", [False, True])
def test_a_body_that_is_upside_down_or_out_of_order_is_reported(clip, flat):
    clip = clip[..., :2] if flat else clip
    assert "up='-y'" in check_skeletons([-clip], KINECT)[0]
    disordered = clip[:, [3, 2, 1, 0, *range(4, 20)]]
    assert "hip_centre to left_hip" in check_skeletons([disordered], KINECT)[0]


def test_a_third_value_is_a_score_only_for_a_flat_tracker_and_if_it_can_be(keypoints):
    scored = np.dstack([keypoints, np.full(keypoints.shape[:2], 0.8)])
    np.testing.assert_array_equal(paths(scored, COCO), paths(keypoints, COCO))
    assert mend(scored, get_layout("coco17-3d"))[0].coordinates == 3
    for depth in -0.8, 500:
        scored[..., 2] = depth
        assert mend(scored, COCO)[0].coordinates == 3


@pytest.mark.parametrize("first", [11, 13], ids=["from the hips", "from the knees"])
def test_unseen_legs_are_marked_and_leave_the_rest_its_size(keypoints, first):
    whole = paths(keypoints, COCO)
    keypoints[:, first:] = -1
    cut = paths(keypoints, COCO)
    legs = ["hip" in name for name in divide(COCO).names]
    assert mend(keypoints, COCO)[0].anatomy.markers.tolist() == [
        first == 13,
        *(not leg for leg in legs[1:]),
    ]
    arms = [np.linalg.norm(x[0, 0, -1] - x[0, 0, -2]) for x in (whole, cut)]
    assert arms[1] == pytest.approx(arms[0], rel=0.15)


def test_a_hip_that_the_other_hides_leaves_the_root_in_place(keypoints):
    keypoints[:, 11] = np.nan
    np.testing.assert_allclose(*mend(keypoints, COCO)[0].joints[:, [12, 17]].swapaxes(0, 1))


def test_a_hand_that_comes_and_goes_stays_on_its_arm_and_is_enlarged():
    random = np.random.default_rng(0)
    body = np.repeat(random.uniform(100, 400, (1, 75, 2)), 30, axis=0)
    body[:, [15, *range(33, 54)], 1] += 30 * np.sin(np.arange(30) / 4)[:, None]
    gappy = body.copy()
    gappy[:5, 33:54] = gappy[10:25, 33:54] = gappy[:, 54:] = 0
    (cleaned,) = mend(gappy, HOLISTIC)
    np.testing.assert_allclose(cleaned.joints[:, :54, :2] * [1, -1], body[:, :54])
    assert np.flatnonzero(~cleaned.anatomy.joints).tolist() == list(range(54, 75))
    plain, large = (paths(body, HOLISTIC, remedies)[0, 0] for remedies in ((), ("hands",)))
    np.testing.assert_allclose(large[16] - large[15], HAND_SCALE * (plain[16] - plain[15]))
    np.testing.assert_allclose(large[:15], plain[:15])


def test_people_may_come_in_any_order_and_each_faces_the_other(clip):
    other = clip[[0] * len(clip)] * [-1, 1, -1] + [2, 0, 6]
    other[..., 0] -= np.linspace(0, 1, len(clip))[:, None]
    pair = np.stack([clip, other], axis=1)
    result = paths(pair)
    np.testing.assert_allclose(paths(pair[:, ::-1]), result, atol=1e-12)
    turned = pair @ Rotation.from_euler("y", 2).as_matrix()
    np.testing.assert_allclose(paths(turned), result, atol=1e-12)
    thrower, walker = result[:, :, 0, 2]
    assert walker[0] - walker[-1] > 0.5 > np.ptp(thrower) and thrower.min() > 0


@pytest.mark.parametrize("mark", [0, np.nan, -1])
def test_a_person_who_is_never_seen_is_left_out(clip, mark):
    np.testing.assert_allclose(paths(np.stack([np.full_like(clip, mark), clip], 1)), paths(clip))


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (np.zeros((9, 20, 3)), "no joint is tracked"),
        (np.ones((9, 20, 3)), "no size"),
        (np.ones((0, 20, 3)), "0 frames"),
        (np.ones((9, 0, 20, 3)), "0 people"),
        (np.ones((9, 99, 20, 3)), "99 people"),
        (np.ones(9), "shape"),
        (np.full((9, 20, 3), "a"), "real numbers"),
        (np.full((9, 20, 3), 1e200), "beyond"),
    ],
)
def test_bad_clips_name_their_fault(bad, cause):
    with pytest.raises(InputError, match=cause):
        scene(bad, replace(KINECT, up="-y"))


def test_memory_grows_in_line_with_the_length(clip):
    paths(clip)
    long = np.resize(clip, (20_000, 20, 3)) + np.linspace(0, 1, 20_000)[:, None, None]
    tracemalloc.start()
    paths(long)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6 * long.nbytes


def test_real_exercises_on_the_floor_are_not_taken_for_image_fractions(trial):
    clips, _ = trial("videos")
    assert all(mend(clip, get_layout("mediapipe"))[0].is_3d for clip in clips)
