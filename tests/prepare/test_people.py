import numpy as np
import pytest
from sklearn.pipeline import make_pipeline

import actlib
from actlib.errors import InputWarning
from actlib.skeleton.preprocess import resample


@pytest.fixture(scope="module")
def halves(real_data):
    data = real_data("utd-mhad", "skeleton")
    data = data.subset(np.isin(data.labels, data.actions[::4]))
    return data.subset(data.subjects % 2 == 1), data.subset(data.subjects % 2 == 0)


def beside(clip, other, seed):
    """The two side by side, in either order. The other has a tracker's jitter."""
    random = np.random.default_rng(seed)
    other = resample(other, len(clip)) + random.normal([1, 0, 0.3], 0.005, clip.shape)
    return np.stack([clip, other][:: random.choice([-1, 1])], axis=1)


def watched(clips, rows=None):
    still = clips[0][:1]
    return [
        beside(clip, still, row) if rows is None or rows[row] else clip
        for row, clip in enumerate(clips)
    ]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("where", ["nowhere", "one action", "everywhere"])
@pytest.mark.parametrize(
    "make",
    [
        actlib.SkeletonClassifier,
        lambda: make_pipeline(actlib.SkeletonFeatures(), actlib.KernelRidgeClassifier()),
    ],
    ids=["classifier", "pipeline"],
)
def test_a_still_bystander_changes_no_score(halves, make, where):
    train, test = halves
    rows = (train.labels == train.actions[0]) & (where != "nowhere") | (where == "everywhere")
    alone = make().fit(train.clips, train.labels).decision_function(test.clips)
    model = make().fit(watched(train.clips, rows), train.labels)
    np.testing.assert_allclose(model.decision_function(watched(test.clips)), alone, atol=1e-3)


def test_a_second_mover_in_one_action_is_reported(halves):
    train, _ = halves
    clips = [
        beside(clip, train.clips[0], 0) if label == train.actions[1] else clip
        for clip, label in zip(train.clips, train.labels, strict=True)
    ]
    with pytest.warns(InputWarning, match=f"number of people: 2 take part in {train.actions[1]},"):
        actlib.SkeletonClassifier().fit(clips, train.labels)


def test_a_third_person_is_left_out_of_a_pair(real_data):
    data = real_data("sbu", "skeleton")
    model = actlib.SkeletonClassifier().fit(data.clips[::2], data.labels[::2])
    pairs = list(data.clips[1::20])
    crowds = [np.concatenate([x[[0] * len(x), :1] + 2, x], axis=1) for x in pairs]
    np.testing.assert_allclose(*map(model.decision_function, (crowds, pairs)), atol=1e-3)


def test_actions_are_found_beside_a_bystander(halves):
    train, test = halves
    model = actlib.SkeletonClassifier().fit(train.clips, train.labels, train.subjects)
    clip = test.clips[0]
    frames = np.concatenate([clip[[0] * 60], clip, clip[[-1] * 60]])
    spans = actlib.StreamRecogniser(model).recognise(beside(frames, clip[:1], 0))
    assert actlib.stream.count(spans) == {test.labels[0]: 1}


def test_two_movers_are_doubtful_to_a_model_of_one(halves):
    train, test = halves
    model = actlib.SkeletonClassifier().fit(train.clips, train.labels)
    with pytest.warns(InputWarning, match="2 of its people move"):
        assert not model.knows([beside(test.clips[0], test.clips[1], 0)])[0]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("frames", [slice(None), slice(3, 5), slice(0, None, 30)])
def test_a_trackers_false_alarm_is_not_the_performer(halves, frames):
    train, test = halves
    model, random = (
        actlib.SkeletonClassifier().fit(train.clips, train.labels),
        np.random.default_rng(0),
    )
    haunted = []
    for clip in test.clips:
        ghost = np.full_like(clip, np.nan)
        ghost[frames] = random.normal(clip[0] + 1, 0.2, clip.shape)[frames]
        haunted.append(np.stack([ghost, clip], axis=1))
    np.testing.assert_array_equal(model.predict(haunted), model.predict(test.clips))
