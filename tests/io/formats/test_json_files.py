"""Frame numbers, rates and layouts in JSON."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from actlib.io.reading import read


def detections(path, names, poses):
    """Write AlphaPose's list, which has an entry for each person in each image."""
    entries = zip(names, poses, strict=True)
    path.write_text(
        json.dumps([{"image_id": n, "keypoints": x.ravel().tolist()} for n, x in entries])
    )
    return path


@pytest.mark.parametrize("form", ["{}.jpg", "cam2_{:06}.png"])
def test_images_named_by_their_frame_keep_their_place(tmp_path, scored, coco, form):
    numbers = np.r_[30:36, 100:106]
    reading = read(detections(tmp_path / "a.json", map(form.format, numbers), scored(coco)), fps=30)
    shown = ~np.isnan(reading.clip).all(axis=(1, 2))
    assert_array_equal(reading.clip[shown], coco)
    assert_allclose(reading.times[shown], numbers / 30)


@pytest.mark.parametrize("form", ["09_15_{:09.6f}.png", "17000000{:06.3f}.png"])
def test_images_named_by_the_time_stay_in_the_files_order(tmp_path, scored, coco, form):
    names = map(form.format, 10.037 + 0.211 * np.arange(12))
    assert_array_equal(read(detections(tmp_path / "a.json", names, scored(coco))).clip, coco)


@pytest.mark.parametrize(("fps", "rate"), [("10", 10), (10, 10), ("fast", None), (None, None)])
def test_a_rate_may_be_text(tmp_path, solid, fps, rate):
    (path := tmp_path / "a.json").write_text(json.dumps({"fps": fps, "frames": solid.tolist()}))
    assert read(path).rate == rate


def test_nobody_need_be_seen_for_a_long_time(tmp_path, solid):
    (path := tmp_path / "a.json").write_text(json.dumps([[]] * 450 + solid.tolist()))
    assert_array_equal(read(path).clip, np.r_[np.full((450, 20, 3), np.nan), solid])


def test_openposes_coco_model(tmp_path, scored, body25):
    clip = np.delete(body25[:, :19], 8, axis=1)
    for number, pose in enumerate(scored(clip)):
        frame = {"people": [{"pose_keypoints_2d": pose.ravel().tolist()}]}
        (tmp_path / f"v_{number:012}_keypoints.json").write_text(json.dumps(frame))
    assert_array_equal(read(tmp_path).clip, clip)
    assert read(tmp_path).layout == "coco18"
