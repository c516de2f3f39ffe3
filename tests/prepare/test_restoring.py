import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import actlib
from actlib.data.dataset import Clips
from actlib.prepare.restoring import choose_restored
from actlib.skeleton.preprocess import resample

CHANGES = {
    "lean": lambda clip: clip @ Rotation.from_euler("z", 20, degrees=True).as_matrix(),
    "heading": lambda clip: clip @ Rotation.from_euler("y", 90, degrees=True).as_matrix(),
    "tempo": lambda clip: resample(clip, 3 * len(clip)),
}


def split_in_two(data, action, change):
    """Every other clip of an action is changed, and becomes a class of its own."""
    changed = (data.labels == action) & (np.arange(len(data)) % 2 == 0)
    clips = [change(x) if flag else x for x, flag in zip(data.clips, changed, strict=True)]
    return actlib.Dataset(
        "x", "skeleton", clips, np.where(changed, "new", data.labels), data.subjects
    )


def fit_and_score(data, groups=True):
    train, test = data.subset(data.subjects % 2 == 1), data.subset(data.subjects % 2 == 0)
    model = actlib.SkeletonClassifier()
    model.fit(train.clips, train.labels, train.subjects if groups else None)
    return model, model.predict(test.clips) == test.labels


def beats_a_model_that_restores_nothing(right, data, monkeypatch, groups=True):
    """Whether more clips are ``right`` than without restoring, on the same split."""
    monkeypatch.setattr("actlib.skeleton.classifier.choose_restored", lambda *_: {})
    _, plain = fit_and_score(data, groups)
    return right.sum() > plain.sum()


@pytest.mark.parametrize("actions", [1, 8])
@pytest.mark.parametrize("name", CHANGES)
def test_what_parts_two_classes_is_given_back_and_saved(
    real_data, name, actions, tmp_path, monkeypatch
):
    data = real_data("utd-mhad", "skeleton")
    data = data.subset(np.isin(data.labels, data.actions[:actions]))
    data = split_in_two(data, data.actions[0], CHANGES[name])
    model, right = fit_and_score(data)
    assert list(model.restored_) == [name]
    assert beats_a_model_that_restores_nothing(right, data, monkeypatch)
    actlib.save(model, tmp_path / "model")
    np.testing.assert_array_equal(
        actlib.load(tmp_path / "model").decision_function(data.clips[:4]),
        model.decision_function(data.clips[:4]),
    )


@pytest.mark.parametrize("groups", [True, False])
@pytest.mark.parametrize(
    ("task", "name"), [("desk", "lean"), ("walk", "heading"), ("floor", "lean")]
)
def test_postures_and_directions_are_told_apart(trial, task, name, groups, monkeypatch):
    clips, found = trial("postures")
    data = actlib.Dataset(task, "skeleton", clips, found["labels"], found["subjects"])
    data = data.subset(found["task"] == task)
    model, right = fit_and_score(data, groups)
    assert list(model.restored_) == [name]
    assert beats_a_model_that_restores_nothing(right, data, monkeypatch, groups)


@pytest.mark.parametrize("name", ["msr-action3d", "utd-mhad", "utkinect", "g3d"])
def test_nothing_is_given_back_where_the_movements_differ(real_data, name):
    assert fit_and_score(real_data(name, "skeleton"))[0].restored_ == {}


def test_a_vector_of_noise_is_seldom_chosen():
    random, targets, chosen = np.random.default_rng(0), np.arange(40) % 2, 0
    folds = np.arange(40).reshape(5, 8)
    for _ in range(100):
        rows = random.normal(size=(40, 30))
        kernel = np.exp(-((rows[:, None] - rows) ** 2).mean(axis=2) / 4)
        chosen += len(
            choose_restored(kernel, {"r": random.normal(size=(40, 2))}, targets, folds, 0.02)
        )
    assert chosen <= 5


def test_tempo_is_in_seconds_where_the_rates_are_known(real_data):
    data = real_data("utd-mhad", "skeleton")
    data = data.subset(data.labels == data.actions[0])
    data = split_in_two(data, data.actions[0], CHANGES["tempo"])
    model = actlib.SkeletonClassifier().fit(data.clips, data.labels, data.subjects, fps=30)
    assert model.fps_ == 30
    for fps, label in (30, "new"), (90, data.labels[1]):
        assert model.predict(Clips(["a"], [lambda: data.clips[0]], fps=fps)).tolist() == [label]
    assert not hasattr(model.fit(data.clips, data.labels), "fps_")
