"""Each tracker's own files, written here as its makers' docs or source describe them."""

import json
import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from actlib import read_depth, read_skeleton
from actlib.io.reading import read

MARKERS = ["LASI", "RASI", "L.Knee", "R Knee", "Toe", "Heel"]


def without(clip, place):
    clip = clip.copy()
    clip[place] = np.nan
    return clip


def test_openpose(tmp_path, scored, body25):
    pair = np.stack([body25, body25[::-1] + 300], axis=1)
    for t, bodies in enumerate(scored(pair)):
        bodies[0, 7] *= t != 2
        people = [
            {"person_id": [-1], "pose_keypoints_2d": x.ravel().tolist(), "pose_keypoints_3d": []}
            for x in bodies[:: (-1) ** t]
        ]
        frame = {"version": 1.3, "people": people * (t != 5)}
        (tmp_path / f"take_{t:012}_keypoints.json").write_text(json.dumps(frame))
    assert_array_equal(read_skeleton(tmp_path), without(without(pair, 5), (2, 0, 7)))
    assert read(tmp_path).layout == "body25"


def test_azure_kinect(tmp_path, solid):
    clip = 1000 * solid[:, np.arange(32) % 20]
    frames = [
        {
            "bodies": [{"body_id": 1 + t // 6, "joint_positions": pose.tolist()}] * (t != 3),
            "frame_id": t,
            "timestamp_usec": 10**6 + 66_667 * t,
        }
        for t, pose in enumerate(clip)
    ]
    (path := tmp_path / "a.json").write_text(json.dumps({"bone_list": [], "frames": frames}))
    reading = read(path)
    assert_array_equal(reading.clip, without(clip, 3))
    assert (reading.layout, round(reading.rate)) == ("azure", 15)


@pytest.mark.parametrize("empty", [[], None])
def test_mediapipe_landmarks_with_an_empty_frame(tmp_path, solid, empty):
    clip = solid[:, np.arange(33) % 20]
    frames = [[dict(zip("xyz", p, strict=True), visibility=0.9) for p in pose] for pose in clip]
    frames[0] = frames[5] = empty
    (path := tmp_path / "a.json").write_text(json.dumps(frames))
    assert_array_equal(read_skeleton(path), without(clip, [0, 5]))


@pytest.mark.parametrize("extras", [(), (0.9,), ("id",), (0.9, "id")])
@pytest.mark.parametrize("size", [2, 3])
def test_ultralytics_labels(tmp_path, table, scored, coco, extras, size):
    pair = np.stack([coco, coco[::-1] + np.array([300, 0])], axis=1) / [1280, 720]
    for t in set(range(12)) - {0, 6}:
        rows = [
            [0, *(x.max(0) + x.min(0)) / 2, *np.ptp(x, axis=0), *scored(x)[:, :size].ravel()]
            + [person + 1 if extra == "id" else extra for extra in extras]
            for person, x in enumerate(pair[t])
        ]
        table(rows[:: -((-1) ** t)], name=f"wave_{t + 1}.txt", separator=" ")
    reading = read(tmp_path)
    assert_array_equal(reading.clip, without(pair, [0, 6]))
    assert reading.layout == "coco17"


def test_deeplabcut(table, scored, coco):
    pair = np.stack([coco, coco[::-1] + 200], axis=1)[:, :, 5:11]
    header = [
        ["scorer", *["DLC_resnet50"] * 39],
        ["individuals", *np.repeat(["black", "white"], 18), *["single"] * 3],
        ["bodyparts", *np.repeat([*MARKERS, *MARKERS, "feeder"], 3)],
        ["coords", *["x", "y", "likelihood"] * 13],
    ]
    body = [[t, *values.ravel(), 5, 5, 1] for t, values in enumerate(scored(pair))]
    reading = read(table(header, body))
    assert_array_equal(reading.clip, pair)
    assert (reading.names, reading.layout) == (tuple(MARKERS), None)
    alone = [row[:19] for row in [header[0], *header[2:], *body]]
    assert_array_equal(read_skeleton(table(alone)), pair[:, 0])


def spread(names):
    return [cell for name in names for cell in (name, "", "")]


@pytest.fixture
def markers(solid):
    return without(without(solid[:, :6], (3, 2)), (4, 5))


def test_trc(table, markers):
    header = [
        ["PathFileType", 4, "(X/Y/Z)", "walk 1.trc"],
        ["DataRate", "CameraRate", "NumFrames", "NumMarkers", "Units"],
        [60.0, 60.0, 12, 6, "m"],
        ["Frame#", "Time", *spread(MARKERS)],
        ["", "", *(f"{axis}{n}" for n in range(1, 7) for axis in "XYZ")],
        [],
    ]
    body = [[t + 1, round(t / 60, 3), *pose.ravel()] for t, pose in enumerate(markers)]
    del body[4][-3:]
    reading = read(table(header, body, name="a.trc", separator="\t"))
    assert_array_equal(reading.clip, markers)
    assert (reading.names, reading.rate) == (tuple(MARKERS), 60)
    with pytest.raises(ValueError, match="line 18 has 18 cells"):
        read(table(header, body[:-1], [body[-1][:-2]], name="a.trc", separator="\t"))


def test_vicon_among_other_sections(table, markers):
    names = [f"Ann:{name}" for name in MARKERS]
    devices = [["Devices"], [1000], ["Frame", "Sub Frame", "Fx"], *[[1, n, 0.5] for n in range(40)]]
    header = [["Trajectories"], [100], ["", "", *spread(names)], ["Frame", "Sub Frame", *"XYZ" * 6]]
    body = [[t + 7, 0, *pose.ravel()] for t, pose in enumerate(markers)]
    reading = read(table(devices, header, [["", "", *["mm"] * 18]], body, [[]], devices))
    assert_array_equal(reading.clip, markers)
    assert_allclose(reading.times, np.arange(7, 19) / 100)
    assert reading.names == tuple(names)


def test_motive_keeps_positions_and_not_rotations(table, markers):
    header = [
        ["Format Version", 1.23, "Export Frame Rate", 120.0],
        [],
        ["", "Type", *["Rigid Body"] * 7, *["Marker"] * 15],
        ["", "Name", *[MARKERS[0]] * 4, *np.repeat(MARKERS, 3)],
        ["", "ID", *["1"] * 22],
        ["", "", *["Rotation"] * 4, *["Position"] * 18],
        ["Frame", "Time (Seconds)", *"XYZW", *"XYZ" * 6],
    ]
    body = [[t, t / 120, 0, 0, 0, 1, *pose.ravel()] for t, pose in enumerate(markers)]
    reading = read(table(header, body))
    assert_array_equal(reading.clip, markers)
    assert (reading.names, reading.rate) == (tuple(MARKERS), 120)


def test_a_row_of_units_under_any_header(table, solid):
    header = [f"{axis}{joint}" for joint in range(20) for axis in "xyz"]
    assert_array_equal(read_skeleton(table([header, ["m"] * 60], solid.reshape(12, 60))), solid)


@pytest.mark.parametrize("extra", [b"", b"\1" * 32])
@pytest.mark.parametrize("block", [1000, 2**25])
def test_msr_depth_with_and_without_daily_activitys_bytes(monkeypatch, tmp_path, extra, block):
    monkeypatch.setattr("actlib.io.formats.kinect._BLOCK_BYTES", block)
    clip = np.arange(6 * 24 * 32).reshape(6, 24, 32)
    rows = (row.astype("<i4").tobytes() + extra for row in clip.reshape(-1, 32))
    (path := tmp_path / "a.bin").write_bytes(struct.pack("<3i", 6, 32, 24) + b"".join(rows))
    assert_array_equal(read_depth(path), clip)


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("a.pkl", "x", "pickle can run code"),
        ("a.mp4", "x", "pose tracker"),
        ("a.json", '{"name": "wave", "takes": 3}', "no joints were found"),
        ("a.xml", "<notes/>", "No other XML"),
        ("a.mat", "# Created by Octave", "save -v7"),
        ("a.bin", "x" * 99, "No other .bin"),
    ],
)
def test_a_sound_file_of_another_kind_is_not_called_damaged(tmp_path, name, content, advice):
    (tmp_path / name).write_text(content)
    with pytest.raises(ValueError, match=f"{name}: .*{advice}.*actlib inspect") as caught:
        read(tmp_path / name)
    assert "damaged" not in str(caught.value)


@pytest.mark.parametrize(
    ("name", "shape", "layout"),
    [
        ("made/whole-seconds.csv", (40, 20, 3), "kinect1"),
        ("made/two-people.csv", (12, 2, 17, 2), "coco17"),
        ("made/channels-frames-joints-people.npy", (40, 25, 3), "kinect2"),
        ("made/new-body-id.skeleton", (55, 25, 3), "kinect2"),
        ("public/ui-prmd.txt", (20, 22, 3), None),
        ("public/kimore.csv", (20, 25, 3), "kinect2"),
        ("public/deeplabcut-two.csv", (20, 2, 14, 2), None),
        ("public/optitrack.csv", (20, 13, 3), None),
        ("public/vicon.csv", (20, 51, 3), None),
        ("public/walk.trc", (151, 41, 3), None),
        ("public/mediapipe-normalised.csv", (20, 33, 3), "mediapipe"),
        ("public/holistic", (8, 75, 3), "mediapipe-holistic"),
    ],
)
def test_other_peoples_files(shared, name, shape, layout):
    reading = read(shared / "inputs" / name)
    assert (reading.clip.shape, reading.layout) == (shape, layout)
