"""Axes, joints and scores in numbers that have no names."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from actlib import read_skeleton
from actlib.io.axes import table_poses
from actlib.io.reading import clip_kinds, read
from actlib.io.records import Source
from actlib.prepare.lost import mark_lost
from actlib.skeleton.named_layouts import get_layout


@pytest.fixture
def saved(tmp_path):
    def save(array):
        np.save(tmp_path / "a.npy", array)
        return tmp_path / "a.npy"

    return save


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (1, 0, 2, 3), (3, 0, 2, 1)])
@pytest.mark.parametrize("flat", [False, True])
def test_people_in_actlibs_pyskls_and_st_gcns_order(saved, solid, coco, order, flat):
    clip = coco if flat else solid
    pair = np.stack([clip, clip[::-1] + 0.7 * clip.std()], axis=1)
    assert_array_equal(read_skeleton(saved(pair.transpose(order))), pair)
    names = np.array(["frames", "people", "joints", "coordinates"])[list(order)]
    assert_array_equal(read_skeleton(saved(pair.transpose(order)), axes=names), pair)
    for alone in pair * [[[1]], [[0]]], pair[:, :1]:
        assert_array_equal(read_skeleton(saved(alone.transpose(order))), clip)


@pytest.mark.parametrize("high", [1, 1.2])
def test_a_score_may_pass_one(saved, scored, coco, high):
    values = scored(coco, high)
    values[3, 9] = 1279, 3, 0
    reading, expected = read(saved(values)), coco.copy()
    expected[3, 9] = np.nan
    assert_array_equal(reading.clip, expected)
    assert_array_equal(reading.scores, values[..., 2])
    assert reading.layout == "coco17"


def test_fractions_of_an_image_with_scores_are_not_a_kinect(saved, scored, body25):
    reading = read(saved(scored(body25 / 1280)))
    assert_array_equal(reading.clip, body25 / 1280)
    assert reading.layout == "body25"


def test_the_caller_says_whether_a_third_value_is_z(saved, coco):
    values = np.dstack([coco / 100, np.linspace(0.2, 0.9, 17) + 0 * coco[..., 0]])
    with pytest.raises(ValueError, match="fields='xyz' or fields='xyc'"):
        read(saved(values))
    assert read(saved(values), layout="coco17").clip.shape == (12, 17, 2)
    assert read(saved(values), layout="coco17-3d").clip.shape == (12, 17, 3)
    assert read(saved(values), layout="coco17", fields="xyz").layout == "coco17-3d"


def test_a_3d_joint_is_lost_at_a_low_score_as_in_an_array(saved, scored, solid):
    values, expected = scored(solid), solid.copy()
    values[:, 4, 3], values[2, 5, 3], expected[2, 5] = 0.3, 0.01, np.nan
    assert_array_equal(read_skeleton(saved(values)), expected)
    values[..., 3] = 0
    assert_array_equal(read_skeleton(saved(values)), solid)


def test_scores_and_a_rate_beside_the_keypoints(tmp_path, coco):
    scores, expected = np.ones((1, 12, 17)), coco.copy()
    scores[0, 2, 3], expected[2, 3] = 0, np.nan
    np.savez(path := tmp_path / "a.npz", keypoint=coco[None], keypoint_score=scores, fps=25)
    assert clip_kinds(path) == {"skeleton"}
    assert_array_equal(read(path).clip, expected)
    assert read(path).rate == 25


def test_a_known_number_of_joints_does_not_decide_for_pairs(table, solid):
    clip = solid[:, [*range(20), 0, 1]]
    assert_array_equal(read_skeleton(table(clip.reshape(12, 66))), clip)
    angles = np.linspace(0, 3, 66) + np.linspace(0, 0.01, 12)[:, None]
    with pytest.raises(ValueError, match="fields='xy' for 33 × 2 or fields='xyz' for 22 × 3"):
        read_skeleton(table(np.sin(angles) - 2))


def test_pairs_are_not_taken_for_half_as_many_scored_points(table, coco):
    clip = coco[:, np.arange(42) % 17] / [1280, 3000]
    with pytest.raises(ValueError, match=r"42 × 2 or .* 21 × 4"):
        read_skeleton(table(clip.reshape(12, 84)))
    assert_array_equal(read_skeleton(table(clip.reshape(12, 84)), fields="xy"), clip)


def test_smoothed_states_and_a_last_column_of_zeros(table, solid):
    # The first coordinate rises steadily, but is no clock.
    clip = solid + np.linspace(-2, -1, 12)[:, None, None] * [1, 0, 0]
    values = np.dstack([clip, np.random.default_rng(0).uniform(0.9, 2.02, (12, 20))])
    assert_array_equal(read_skeleton(table(np.c_[values.reshape(12, 80), np.zeros(12)])), clip)


def test_fields_pass_over_a_quaternion(table, solid):
    values = np.dstack([solid, np.full((12, 20, 4), -0.5)]).reshape(12, 140)
    assert_array_equal(read_skeleton(table(values), fields="xyz____"), solid)


def test_a_small_z_beside_pixels_is_not_a_score(saved, solid, coco):
    z = solid[:, :17, 2:]
    about_the_hips = np.dstack([coco, z - z.mean()])
    assert_array_equal(read_skeleton(saved(about_the_hips)), about_the_hips)
    with pytest.raises(ValueError, match="fields='xyz' or fields='xyc'"):
        read(saved(np.dstack([coco, z])))


@pytest.mark.parametrize("layout", ["coco17", "coco17-3d", "h36m"])
@pytest.mark.parametrize("high", [1, 4, 40])
def test_a_file_and_an_array_lose_the_same_joints(saved, scored, coco, layout, high):
    values = scored(coco, high)
    values[3, 9, 2] = 0.001
    expected = mark_lost(values, get_layout(layout))[:, 0]
    assert_array_equal(read_skeleton(saved(values), layout=layout), expected)


def test_movenet_puts_y_first(tmp_path, saved, scored, coco):
    clip = coco / 1280
    values = scored(clip[..., ::-1])
    assert_array_equal(read_skeleton(saved(values), fields="yxc"), clip)
    assert_array_equal(read_skeleton(saved(values[:1, None])), clip[:1])
    reading = read(path := saved(values[:, None, None]))
    assert_array_equal(reading.clip, clip)
    assert reading.layout == "coco17"
    assert_array_equal(read_skeleton(path, fields="xyc"), clip[..., ::-1])
    (folder := tmp_path / "frames").mkdir()
    for number, frame in enumerate(values):
        np.save(folder / f"{number}.npy", frame[None, None])
    assert_array_equal(read_skeleton(folder), clip)


def test_two_bodies_in_a_row_are_two_people(table, solid):
    pair = np.stack([solid, solid[::-1] + 1], axis=1)
    assert_array_equal(read_skeleton(table(pair.reshape(12, 120))), pair)
    assert_array_equal(read_skeleton(table(np.c_[1:13, pair.reshape(12, 120)])), pair)


@pytest.mark.parametrize("front", [[], [0], [1], [0, 1]])
@pytest.mark.parametrize("kind", ["solid", "coco", "body25"])
def test_a_count_and_a_clock_may_lead_the_joints(request, kind, front):
    clip = request.getfixturevalue(kind)
    columns = np.c_[np.arange(12), 5 + np.arange(12) ** 1.1 / 30]
    rows = np.c_[columns[:, front], clip.reshape(12, -1)]
    poses = table_poses(rows, Source(Path("clip.csv"), "skeleton"))
    assert_array_equal(poses.values, clip)
    assert_array_equal(poses.frames, columns[:, 0] if 0 in front else None)
    assert_array_equal(poses.clock, columns[:, 1] if 1 in front else None)
    assert poses.unnamed == (1 in front)


def test_seventeen_joints_in_another_order_are_not_coco(saved, solid):
    human36m = solid[:, [0, 16, 17, 18, 12, 13, 14, 1, 2, 2, 3, 4, 5, 6, 8, 9, 10], :2]
    assert read(saved(human36m)).layout is None


def test_a_batch_of_clips_is_not_a_crowd(saved, solid):
    with pytest.raises(ValueError, match="many clips"):
        read(saved(np.stack([solid] * 9)))


def test_the_corners_of_a_box_are_not_joints(table, coco):
    header = ["x1", "y1", "x2", "y2", *(f"kp{j}_{axis}" for j in range(17) for axis in "xy")]
    body = np.c_[coco.min(axis=1), coco.max(axis=1), coco.reshape(12, 34)]
    assert_array_equal(read_skeleton(table([header], body)), coco)


@pytest.mark.parametrize("count", [9, 14, 19])
def test_joints_before_frames_are_not_read_as_frames(saved, solid, count):
    clip = solid[:, :count]
    assert_array_equal(read_skeleton(saved(clip)), clip)
    with pytest.raises(ValueError, match="axes='joints,frames,coordinates'"):
        read(path := saved(clip.swapaxes(0, 1)))
    assert_array_equal(read_skeleton(path, axes="joints,frames,coordinates"), clip)


def test_a_score_beside_fractions_of_an_image_is_not_taken_for_z(saved, scored, coco):
    clip = coco[:, :13] / 1280
    with pytest.raises(ValueError, match="fields='xyz' or fields='xyc'"):
        read(path := saved(scored(clip)))
    assert_array_equal(read_skeleton(path, fields="xyc"), clip)
