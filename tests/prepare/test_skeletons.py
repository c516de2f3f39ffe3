import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import actlib
from actlib import PrepareSkeletons
from actlib.cli import main
from actlib.errors import InputError, InputWarning
from actlib.skeleton.faults import damage
from actlib.skeleton.named_layouts import get_layout
from actlib.skeleton.preprocess import resample

KINECT = get_layout("kinect1")


@pytest.fixture(scope="module")
def actor():
    return actlib.datasets.load("synthetic", "skeleton", actions=["clap", "kick", "squat"])


def as_channels(clips):
    return np.array([resample(clip, 24).reshape(24, -1).T for clip in clips])


@pytest.mark.parametrize("seed", range(5))
def test_the_camera_and_the_unit_leave_no_trace(actor, seed):
    random, clip = np.random.default_rng(seed), actor.clips[seed]
    turn = Rotation.from_euler("yxz", random.uniform(-1, 1, 3) * [180, 20, 20], degrees=True)
    moved = clip @ turn.as_matrix() * random.uniform(1, 1000) + random.normal(size=3)
    np.testing.assert_allclose(*PrepareSkeletons().transform([moved, clip]), atol=1e-9)


def test_keypoints_keep_their_layout_and_lose_their_scores(actor):
    joints = [3] * 5 + [4, 8, 5, 9, 6, 10, 12, 16, 13, 17, 14, 18]
    pixels = actor.clips[0][:, joints, :2] * [200, -200] + 400
    scored = np.dstack([pixels, np.full(pixels.shape[:2], 0.9)])
    (clip,) = PrepareSkeletons("coco17").transform([scored])
    assert clip.shape[1:] == (17, 2)
    assert clip[0, 0, 1] < 0 < clip[0, 16, 1]


def test_unseen_legs_are_drawn_from_the_training_clips(actor):
    step = PrepareSkeletons().fit(actor.clips, actor.labels)
    whole, legless = step.transform([actor.clips[0], damage(actor.clips[0], KINECT, "no legs")])
    assert abs(legless[0] - whole[0]).max() < 0.2


def test_it_goes_before_aeon(real_data):
    from aeon.classification.distance_based import KNeighborsTimeSeriesClassifier

    data = real_data("utkinect", "skeleton")
    train, test = data.subset(data.subjects % 2 == 1), data.subset(data.subjects % 2 == 0)
    rough = [damage(clip, KINECT, "camera rolled", row) for row, clip in enumerate(test.clips)]
    peer = FunctionTransformer(as_channels), KNeighborsTimeSeriesClassifier(distance="euclidean")
    model = make_pipeline(PrepareSkeletons(), *peer).fit(train.clips, train.labels)
    np.testing.assert_array_equal(model.predict(rough), model.predict(test.clips))


@pytest.mark.parametrize(("task", "name"), [("desk", "lean"), ("walk", "heading")])
def test_what_the_classes_differ_by_stays_in_the_clips(trial, task, name):
    clips, found = trial("postures")
    data = actlib.Dataset(task, "skeleton", clips, found["labels"], found["subjects"])
    data = data.subset(found["task"] == task)
    rows = FunctionTransformer(lambda clips: as_channels(clips).reshape(len(clips), -1))
    model = make_pipeline(PrepareSkeletons(), rows, actlib.KernelRidgeClassifier())
    assert actlib.evaluate(model, data).accuracy >= 0.95
    assert model.fit(data.clips, data.labels)[0].restored_ == [name]
    if name == "lean":
        np.testing.assert_allclose(
            *model[0].transform([clips[0], clips[0] * [-1, 1, 1]]), atol=1e-9
        )


def test_a_pair_stays_a_pair_and_the_step_is_saved(real_data, baseline, tmp_path):
    data = real_data("sbu", "skeleton")
    model = make_pipeline(PrepareSkeletons(), actlib.SkeletonClassifier())
    model.fit(data.clips[::2], data.labels[::2])
    assert model[0].transform(data.clips[:1])[0].shape[1:] == (2, 15, 3)
    actlib.save(model, tmp_path / "model")
    given = actlib.load(tmp_path / "model").predict(data.clips[1::2])
    # Saving changes no label, and the prepared pairs tell more than raw joints do.
    np.testing.assert_array_equal(given, model.predict(data.clips[1::2]))
    plain = baseline(data.clips[::2], data.labels[::2], data.clips[1::2], data.labels[1::2])
    assert np.mean(given == data.labels[1::2]) > plain


def test_a_few_unusable_clips_are_skipped_and_all_are_listed(actor):
    clips, rows = list(actor.clips), list(range(0, len(actor), 3))
    for row in rows:
        clips[row] = np.zeros((9, 20, 3))
    with pytest.warns(InputWarning) as caught:
        model = actlib.SkeletonClassifier().fit(clips, actor.labels, actor.subjects)
    assert model.skipped_ == rows
    assert all(f"clip {row}: no joint" in str(caught[0].message) for row in rows)
    kept = actor.subset(np.setdiff1d(range(len(actor)), rows))
    direct = actlib.SkeletonClassifier().fit(kept.clips, kept.labels, kept.subjects)
    np.testing.assert_allclose(*(x.predict_proba(actor.clips[:5]) for x in (model, direct)))


def test_training_stops_if_an_action_or_most_clips_are_lost(actor):
    for bad, cause in (actor.labels == "kick", "no usable clip"), (np.arange(999) % 4, "no joint"):
        clips = [clip * (not flag) for clip, flag in zip(actor.clips, bad, strict=False)]
        with pytest.raises(InputError, match=cause):
            actlib.SkeletonClassifier().fit(clips, actor.labels)


def test_real_video_trains_with_no_options_and_files_equal_arrays(trial, tmp_path, capsys):
    clips, found = trial("videos")
    files, arrays, labels = [], [], []
    for row in np.flatnonzero(found["source"] == "gym"):
        frames = [[] if np.isnan(frame).all() else [frame.tolist()] for frame in clips[row]]
        path = tmp_path / "gym" / found["labels"][row] / f"take-{row}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"layout": "mediapipe", "fps": 30, "frames": frames}))
        files.append(str(path)), arrays.append(clips[row]), labels.append(found["labels"][row])
    model = str(tmp_path / "gym.actlib")
    assert main(["train", str(tmp_path / "gym"), "-o", model]) == 0
    assert capsys.readouterr().err == ""
    assert main(["predict", model, "--json", *files]) == 0
    records = json.loads(capsys.readouterr().out)
    assert [record["label"] for record in records] == labels
    from_files = [list(record["probabilities"].values()) for record in records]
    np.testing.assert_allclose(actlib.load(model).predict_proba(arrays), from_files)


def test_train_says_what_it_kept(actor, tmp_path, capsys):
    for row, clip in enumerate(actor.clips[actor.labels == "clap"]):
        folder = tmp_path / "clips" / ["quick", "slow"][row % 2]
        folder.mkdir(parents=True, exist_ok=True)
        np.save(folder / f"{row}.npy", resample(clip, len(clip) * (1 + 2 * (row % 2))))
    (folder / "broken.npy").write_bytes(b"not an array")
    assert main(["train", str(tmp_path / "clips"), "-o", str(tmp_path / "model")]) == 0
    printed = capsys.readouterr()
    assert "differ by tempo" in printed.out and "broken.npy" in printed.err


def test_an_upper_body_stays_one_for_the_next_step(trial):
    clips, found = trial("postures")
    data = actlib.Dataset("desk", "skeleton", clips, found["labels"], found["subjects"])
    model = make_pipeline(PrepareSkeletons(), actlib.SkeletonClassifier())
    data = data.subset(found["task"] == "desk")
    # The classifier prepares clips itself, so doing it beforehand must lose nothing.
    assert actlib.evaluate(model, data).accuracy >= actlib.evaluate(model[-1], data).accuracy


def test_a_2d_clip_among_3d_ones_is_skipped(actor):
    clips = [actor.clips[0][..., :2], *actor.clips[1:]]
    with pytest.warns(InputWarning, match="clip 0: its joints have 2 coordinates"):
        assert actlib.SkeletonClassifier().fit(clips, actor.labels).skipped_ == [0]
