"""The recipes of the book, as printed. Stand-ins give what each tracker's source says it gives."""

import pickle
import re
import sys
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace as Fields
from unittest.mock import MagicMock

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import actlib
from actlib.io.reading import read

PAGE = (Path(__file__).parents[2] / "book" / "recipes.md").read_text(encoding="utf-8")
MEDIAPIPE, ULTRALYTICS, PYSKL = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)


@pytest.fixture(autouse=True)
def video(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "cv2", cv2 := MagicMock())
    frames = [(True, "picture")] * 12 + [(False, None)]
    cv2.VideoCapture = lambda file: Fields(get=lambda key: 25.0, read=iter(frames).__next__)
    for name in ("subject1/wave/1.mp4", "subject2/sit down/1.MOV", "subject2/notes.txt"):
        Path("videos", name).parent.mkdir(parents=True, exist_ok=True)
        Path("videos", name).touch()


def last_recording():
    """Check that the folder loads with its subjects, and read the last video's result."""
    data = actlib.datasets.load("recordings")
    assert sorted(data.labels) == ["sit down", "wave"] and len(set(data.subjects)) == 2
    return read("recordings/subject2/sit down/1.json")


def test_mediapipe(monkeypatch, solid):
    clip, times = solid[:, np.arange(33) % 20], []

    def detect_for_video(image, timestamp_ms):
        body = [Fields(x=x, y=y, z=z, visibility=0.9) for x, y, z in clip[len(times)]]
        times.append(timestamp_ms)
        return Fields(pose_world_landmarks=[body] * (len(times) != 6))

    def create(options):
        times.clear()
        return nullcontext(Fields(detect_for_video=detect_for_video))

    monkeypatch.setitem(sys.modules, "mediapipe", mp := MagicMock())
    mp.tasks.vision.PoseLandmarker.create_from_options = create
    exec(MEDIAPIPE, {})
    reading = last_recording()
    clip[5] = np.nan
    assert_array_equal(reading.clip, clip)
    assert (reading.layout, reading.rate, times) == ("mediapipe", 25, list(range(0, 480, 40)))


def test_ultralytics(monkeypatch, scored, coco):
    pair = np.stack([coco, coco[::-1] + 300], axis=1)
    found = [x[:: (-1) ** t][: 2 * (t != 5)] for t, x in enumerate(scored(pair))]
    monkeypatch.setitem(sys.modules, "ultralytics", ultralytics := MagicMock())
    ultralytics.YOLO().predict.return_value = [Fields(keypoints=Fields(data=x)) for x in found]
    exec(ULTRALYTICS, {})
    reading = last_recording()
    pair[5] = np.nan
    assert_array_equal(reading.clip, pair)
    assert (reading.layout, reading.rate) == ("coco17", 25)


def test_pyskl(coco):
    pair = np.stack([coco, coco[::-1] + 300]).astype("f2")
    clips = [pair[: 1 + n % 2] + n for n in range(5)]
    annotations = [
        {"frame_dir": f"v{n}", "label": n % 2, "keypoint": x, "keypoint_score": 0 * x[..., 0] + 1}
        for n, x in enumerate(clips)
    ]
    split = {"xsub_train": ["v0", "v1"], "xsub_val": ["v2", "v3"]}
    Path("ntu60_hrnet.pkl").write_bytes(pickle.dumps({"split": split, "annotations": annotations}))
    exec(PYSKL, {})
    data = actlib.datasets.load("ntu")
    assert (data.layout, data.test_fold.tolist()) == ("coco17", [-1, -1, 0, 0])
    assert data.labels.tolist() == ["0", "1", "0", "1"]
    assert_array_equal(data.clips[0], clips[0][0])
    assert_array_equal(data.clips[3], clips[3].swapaxes(0, 1))
