"""Files as trackers and people save them, each with the result that its notes give."""

import numpy as np
import pytest

from actlib.cli import main
from actlib.io.reading import read
from actlib.io.spans import read_spans

SHAPES = {
    "made/whole-seconds.csv": (40, 20, 3),
    "made/two-people.csv": (12, 2, 17, 2),
    "made/newest-first.csv": (12, 17, 2),
    "made/confidence-zero.csv": (12, 17, 2),
    "made/scores-over-one.npy": (12, 17, 2),
    "made/keypoints-and-scores.npz": (12, 17, 2),
    "made/channels-frames-joints-people.npy": (40, 25, 3),
    "made/body25-normalised.npy": (12, 25, 2),
    "made/openpose": (12, 25, 2),
    "made/azure.json": (32, 3),
    "made/mediapipe-empty-frame.json": (33, 3),
    "made/new-body-id.skeleton": (55, 25, 3),
    "made/daily-activity.bin": (6, 24, 32),
    "public/ui-prmd.txt": (22, 3),
    "public/kimore.csv": (25, 3),
    "public/deeplabcut-two.csv": (2, 14, 2),
    "public/optitrack.csv": (13, 3),
    "public/vicon.csv": (51, 3),
    "public/walk.trc": (151, 41, 3),
    "public/mediapipe-normalised.csv": (33, 3),
    "open/frames-gap.csv": (20, 17, 2),
    "open/alphapose-gap.json": (20, 17, 2),
    "open/blank-frames.csv": (24, 20, 3),
    "open/movenet-yx.npy": (17, 2),
    "open/pku-two.txt": (12, 2, 25, 3),
    "open/yolo-run-twice": (12, 17, 2),
    "open/openpose-coco18": (12, 18, 2),
    "open/per-frame-labels.csv": (12, 17, 2),
}


@pytest.fixture
def inputs(shared):
    return shared / "inputs"


@pytest.mark.parametrize("name", SHAPES)
def test_each_reads_with_no_options(inputs, name):
    assert read(inputs / name).clip.shape[-len(SHAPES[name]) :] == SHAPES[name]
    assert main(["inspect", str(inputs / name)]) == 0


@pytest.mark.parametrize("name", ["frames-gap.csv", "alphapose-gap.json"])
def test_skipped_frames_keep_their_times(inputs, name):
    assert read(inputs / "open" / name).rate is None
    times = read(inputs / "open" / name, fps=30).times
    np.testing.assert_allclose(times[[0, 10]], [1, 10 / 3])


@pytest.mark.parametrize("name", ["microseconds-8fps.csv", "every-fifth-frame.csv"])
def test_no_rate_is_invented(inputs, name):
    assert read(inputs / "open" / name).rate is None
    assert read(inputs / "open" / name, fps=8).rate == pytest.approx(8)


def test_clocks(inputs):
    assert read(inputs / "open/late-start.csv").times[0] == 2
    assert read(inputs / "open/one-repeated-time.csv").rate == pytest.approx(15, rel=0.05)


def test_values(inputs):
    lost = np.isnan(read(inputs / "open/blank-frames.csv").clip).all(axis=(1, 2))
    assert np.flatnonzero(lost).tolist() == list(range(6, 16))
    noses = read(inputs / "open/alphapose-clock-names.json").clip[:, 0, 0]
    assert noses.tolist() == list(range(300, 312))
    nose = read(inputs / "open/movenet-yx.npy").clip[0, 0]
    np.testing.assert_allclose(nose, [0.469, 0.354], atol=1e-3)
    assert read(inputs / "open/openpose-coco18").layout == "coco18"
    assert read(inputs / "open/per-frame-labels.csv").labels.tolist() == ["down"] * 6 + ["up"] * 6


def test_tables_of_spans(inputs):
    boris, offset, elan, audacity = (
        read_spans(inputs / "open" / name)
        for name in ("boris9.tsv", "boris9-offset.csv", "elan-ids.txt", "audacity.txt")
    )
    assert len(boris) == 3 and boris[0][:3] == (1.5, 3.0, "wave")
    assert [mark[:3] for mark in offset] == [pytest.approx(mark[:3]) for mark in boris]
    assert [mark.label for mark in elan] == ["wave", "wave", "squat"]
    assert len(audacity) == 2
