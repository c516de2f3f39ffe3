"""Folders that hold one clip, with a file a frame."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

from actlib import read_depth, read_skeleton
from actlib.io.reading import frames_of, read

DEPTH = np.zeros((12, 24, 32), np.uint16)
DEPTH[:, 4:20, 10:20] = 2000 + np.arange(12)[:, None, None]


def save(folder, name, frames):
    for number, frame in enumerate(frames):
        np.save(folder / f"{name(number)}.npy", frame)
    return folder


@pytest.mark.parametrize(
    "name",
    [
        str,
        lambda t: f"depth_{t:04}",
        lambda t: str(round(t / 30, 3)),
        lambda t: f"{t / 30:.3f}",
        lambda t: f"take1.{t + 1}",
        lambda t: f"{t + 5}_{1700000000000 + 33 * t}",
        lambda t: f"10-15-{7 + t * 170 // 1000}-{t * 170 % 1000}",
    ],
)
@pytest.mark.parametrize("dtype", ["u2", "f4"])
def test_frames_of_depth_come_in_order(tmp_path, name, dtype):
    assert_array_equal(read(save(tmp_path, name, DEPTH.astype(dtype))).clip, DEPTH)


@pytest.mark.parametrize(
    ("form", "series"),
    [
        ("cam{c}_{t}", "cam1"),
        ("{t:04}_{c}0", "_10"),
        ("{t}_{side}", "right"),
        ("kinect_{c}_{clock}", "kinect_1"),
    ],
)
def test_two_cameras_are_not_interleaved(tmp_path, form, series):
    for c, side in enumerate(["left", "right"]):
        for t, frame in enumerate(DEPTH + 100 * c):
            np.save(tmp_path / form.format(c=c, t=t, side=side, clock=33 * t + c), frame)
    with pytest.raises(ValueError, match=r"not of one series.*series="):
        read_depth(tmp_path)
    assert_array_equal(read_depth(tmp_path, series=series), DEPTH + 100)


@pytest.mark.parametrize("shape", [(17, 3), (1, 17, 3), (51,)])
def test_a_skeleton_with_a_file_a_frame(tmp_path, scored, coco, shape):
    frames, expected = list(scored(coco).reshape(12, *shape)), coco.copy()
    frames[4], expected[4] = np.zeros(0), np.nan
    assert_array_equal(read(save(tmp_path, str, frames)).clip, expected)


@pytest.mark.parametrize("shape", [(12, 20, 3), (12, 60)])
def test_whole_clips_are_not_frames(tmp_path, table, solid, shape):
    save(tmp_path, str, [(solid + 2).reshape(shape)] * 3)
    for number in range(4):
        table(
            np.c_[range(12), solid.reshape(12, 60) / 9 + 0.5], name=f"{number}.txt", separator=" "
        )
    assert frames_of(tmp_path) == []


def test_mediapipe_holistic_as_tutorials_save_it(tmp_path, scored):
    rng = np.random.default_rng(0)
    pose, face, hand = (rng.random((8, count, 3)) for count in (33, 468, 21))
    parts = scored(pose), face, 0 * hand, hand
    save(tmp_path, str, np.hstack([part.reshape(8, -1) for part in parts]))
    assert_array_equal(read_skeleton(tmp_path), np.hstack([pose, hand * np.nan, hand]))
    assert read(tmp_path).layout == "mediapipe-holistic"
    assert_array_equal(read_skeleton(tmp_path, layout="mediapipe"), pose)
    with pytest.raises(ValueError, match="give the folder"):
        read_skeleton(tmp_path / "0.npy")


def test_frames_of_depth_keep_the_numbers_in_their_names(tmp_path):
    numbers = np.r_[30:36, 100:106]
    assert read(save(tmp_path, numbers.__getitem__, DEPTH)).times is None
    reading = read(tmp_path, fps=30)
    assert_array_equal(reading.numbers, numbers)
    assert_array_equal(reading.times, numbers / 30)


def test_pictures_beside_a_skeleton_clip_are_frames_only_on_request(tmp_path, table, solid):
    for number, frame in enumerate(DEPTH):
        Image.fromarray(frame).save(tmp_path / f"{number}_depth.png")
    table(np.c_[range(12)], name="times.txt")
    assert len(frames_of(tmp_path)) == 12
    table(solid.reshape(12, 60), name="skeletons_world.txt", separator=" ")
    assert frames_of(tmp_path) == []
    assert len(frames_of(tmp_path, "depth")) == 12
