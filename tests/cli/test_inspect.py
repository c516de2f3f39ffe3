import re

import numpy as np
import pytest
from PIL import Image

import actlib
from actlib.cli import main


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def command(line):
        status = main(line.split())
        out, err = capsys.readouterr()
        return status, re.sub(" +", " ", out), err

    return command


@pytest.fixture(scope="module")
def data():
    data = actlib.datasets.load("synthetic", "skeleton")
    return data.subset(np.isin(data.labels, data.actions[:2]) & (data.subjects <= 2))


def save(folder, data, write):
    for number, (clip, label) in enumerate(zip(data.clips, data.labels, strict=True)):
        path = folder / "_".join(label.split()) / str(number)
        path.parent.mkdir(parents=True, exist_ok=True)
        write(path, clip)


def test_a_file_is_described_and_drawn(run, data):
    clip = data.clips[0][:20].copy()
    clip[:5, 3] = clip[7] = np.nan
    np.savez("a.npz", joints=clip, fps=30)
    status, out, _ = run("inspect a.npz --plot a.png")
    for fact in ("frames 20", "rate 30", "people 1", "layout kinect1", "head 30%", "frames 1\n"):
        assert fact in out
    assert status == 0 and "Nothing looks wrong" in out
    assert np.asarray(Image.open("a.png")).std() > 5


def test_a_wrong_up_axis_is_reported(run, data):
    np.save("a.npy", data.clips[0][..., [0, 2, 1]])
    assert re.search("Looks wrong\n.*up.*z", run("inspect a.npy")[1])
    assert "Nothing looks wrong" in run("inspect a.npy --up z")[1]


def test_depth_is_described_and_drawn(run):
    np.save("a.npy", np.pad(np.full((3, 100, 40), 2000, "u2"), [(0, 0), (70, 70), (140, 140)]))
    status, out, _ = run("inspect a.npy --plot")
    assert status == 0 and "240 rows × 320 columns" in out and Image.open("inspect.png")


def test_a_folder_is_summed_up_and_every_bad_file_named(run, tmp_path, data):
    save(tmp_path / "set", data, np.save)
    first, *_, last = sorted(tmp_path.glob("set/*/*"))
    for path in first, last:
        path.write_bytes(path.read_bytes()[:300])
    status, out, err = run("inspect set")
    assert status == 1 and f"clips {len(data)}" in out and "actions 2" in out
    assert first.name in err and last.name in err and "actlib inspect" not in err


def test_a_file_that_is_no_clip_is_shown_as_text(run, tmp_path):
    (tmp_path / "a.csv").write_text("name\x1b[2J,age\nAnn,7\n")
    status, out, err = run("inspect a.csv")
    assert status == 1 and "name\\x1b[2J,age" in out and "row of data" in err


def test_markers_with_no_layout_train_on_a_drafted_one(run, tmp_path, data):
    header = ",".join(f"{name}_{axis}" for name in "ABCDEFGHIJKLMNOPQRS" for axis in "xyz")

    def write(path, clip):
        rows = clip[:, :19].reshape(len(clip), -1)
        np.savetxt(f"{path}.csv", rows, "%.4f", ",", header=header, comments="")

    save(tmp_path / "set", data, write)
    assert "--save-layout" in run("train set -o m")[2]
    assert run("inspect set --save-layout layout.json")[0] == 0
    assert "exists" in run("inspect set --save-layout layout.json")[2]
    assert run("train set -o m --layout layout.json")[0] == 0
    take = next(tmp_path.glob("set/*/0.csv"))
    assert f" {take.parent.name} " in run(f"predict m {take}")[1]


def test_the_folders_of_sign_language_tutorials_train_with_no_options(run, tmp_path, data):
    pose = [3] * 11 + [
        4,
        8,
        5,
        9,
        6,
        10,
        7,
        11,
        7,
        11,
        7,
        11,
        12,
        16,
        13,
        17,
        14,
        18,
        14,
        18,
        15,
        19,
    ]

    def write(path, clip):
        path.mkdir()
        image = (clip[::4] - clip[0, 0]) * [0.3, -0.3, 0.3] + [0.5, 0.5, 0]
        for t, joints in enumerate(image):
            body = np.c_[joints[pose] + np.linspace(0, 0.02, 33)[:, None], np.ones(33)]
            hand = joints[11] + np.linspace(0, 0.05, 21)[:, None]
            np.save(path / f"{t}.npy", np.r_[body.ravel(), np.zeros(1404 + 63), hand.ravel()])

    save(tmp_path / "MP_Data", data, write)
    assert run("train MP_Data -o m")[0] == 0
    take = next(tmp_path.glob("MP_Data/*/0"))
    assert f" {take.parent.name} " in run(f"predict m {take}")[1]
