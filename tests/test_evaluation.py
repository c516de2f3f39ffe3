import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import (
    GridSearchCV,
    LeaveOneGroupOut,
    cross_val_predict,
    cross_val_score,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import actlib
from actlib import CRCClassifier, SkeletonClassifier, SkeletonFeatures, evaluate
from actlib.datasets import Clips
from actlib.protocols import make_splits
from actlib.skeleton import grassmann
from actlib.skeleton.named_layouts import get_layout


@pytest.fixture(scope="module")
def data():
    everyone = actlib.datasets.load("synthetic", "skeleton")
    return everyone.subset(everyone.subjects <= 4)


def test_agrees_with_fitting_each_split_in_scikit_learn(data):
    # One weak view, so that there are errors to agree on.
    classifier = SkeletonClassifier(weights=(0, 0, 1), ridge=10)
    result = evaluate(classifier, data, "leave-subject-out")
    theirs = cross_val_predict(
        classifier, data.clips, data.labels, groups=data.subjects, cv=LeaveOneGroupOut()
    )
    right = theirs == data.labels
    by_subject = [right[data.subjects == subject].mean() for subject in (1, 2, 3, 4)]
    assert not right.all()
    assert (result.accuracy, result.spread) == pytest.approx(
        (np.mean(by_subject), np.std(by_subject))
    )
    assert result.per_class == {name: right[data.labels == name].mean() for name in data.actions}
    wanted = confusion_matrix(data.labels, theirs, labels=data.actions)
    assert json.loads(json.dumps(result.to_dict()))["confusion"] == wanted.tolist()
    assert not hasattr(classifier, "classes_")


@pytest.mark.parametrize("piped", [False, True])
def test_clips_are_described_once(data, monkeypatch, piped):
    calls, real = [], SkeletonFeatures.describe_clip
    monkeypatch.setattr(SkeletonFeatures, "describe_clip", lambda *a: calls.append(1) or real(*a))
    model = make_pipeline(SkeletonFeatures(), CRCClassifier()) if piped else SkeletonClassifier()
    evaluate(model, data, "all-splits")
    assert len(calls) == len(data)


def test_pairs_are_compared_once(data, monkeypatch):
    calls, real = [], grassmann.kernel
    monkeypatch.setattr(grassmann, "kernel", lambda *a: calls.append(1) or real(*a))
    evaluate(actlib.NldsClassifier(decomposition="svd"), data, "all-splits")
    assert len(calls) == 1


def mean_pose(clips):
    return [clip.mean(axis=0).ravel() for clip in clips]


@pytest.mark.parametrize("first", [SkeletonFeatures(), FunctionTransformer(mean_pose)], ids=type)
def test_a_pipeline_scores_as_in_scikit_learn(data, first):
    pipeline = make_pipeline(first, StandardScaler(), KNeighborsClassifier(3))
    folds = make_splits(data, "leave-subject-out")
    theirs = cross_val_score(pipeline, data.clips, data.labels, cv=folds)
    assert evaluate(pipeline, data, folds).accuracies.tolist() == theirs.tolist()


def test_a_search_chooses_within_the_training_subjects(data):
    search = GridSearchCV(SkeletonClassifier(), {"gamma": [0.3, 0.6]}, cv=LeaveOneGroupOut())
    data = data.subset(np.isin(data.labels, data.actions[:3]))
    (given,) = evaluate(search, data).predictions
    # The same search, run by hand on the odd subjects.
    odd = data.subjects % 2 == 1
    search.fit(data.clips[odd], data.labels[odd], groups=data.subjects[odd])
    np.testing.assert_array_equal(given, search.predict(data.clips[~odd]))


def test_the_layout_of_the_data_is_used(data):
    upright = replace(get_layout("kinect1"), up="z")
    clips = [clip[..., [0, 2, 1]] * [1, -1, 1] for clip in data.clips]
    turned = replace(data, clips=clips, layout=upright)
    for model in SkeletonClassifier(), make_pipeline(SkeletonFeatures(), CRCClassifier()):
        np.testing.assert_array_equal(
            evaluate(model, turned).predictions, evaluate(model, data).predictions
        )
    fitted = SkeletonClassifier().fit(turned.clips, turned.labels)
    assert fitted.features_.layout == upright and fitted.score(clips, data.labels) == 1


def test_an_unusable_clip_is_named_and_counts_as_wrong(data):
    spoilt = [np.flatnonzero(data.subjects == subject)[0] for subject in (1, 2)]
    clips = [clip * (row not in spoilt) for row, clip in enumerate(data.clips)]
    result = evaluate(SkeletonClassifier(), replace(data, clips=clips))
    rest = evaluate(SkeletonClassifier(), data.subset(np.delete(np.arange(len(data)), spoilt)))
    tested = len(result.splits[0].test)
    assert result.accuracy == pytest.approx(rest.accuracy * (tested - 1) / tested)
    assert list(result.unusable) == spoilt and f"clip {spoilt[1]}: " in str(result)
    assert None in json.loads(json.dumps(result.to_dict()))["splits"][0]["predictions"]


def test_the_labels_of_test_clips_cannot_reach_training(data):
    shuffled = data.labels.copy()
    even = data.subjects % 2 == 0
    shuffled[even] = np.random.default_rng(0).permutation(shuffled[even])
    honest = evaluate(SkeletonClassifier(), data)
    blind = evaluate(SkeletonClassifier(), replace(data, labels=shuffled))
    np.testing.assert_array_equal(honest.predictions, blind.predictions)


def test_a_class_that_only_the_test_subjects_perform_counts_as_wrong(data):
    missing = data.actions[0]
    some = data.subset((data.labels != missing) | (data.subjects % 2 == 0))
    result = evaluate(SkeletonClassifier(), some)
    assert result.per_class[missing] == 0
    # The other classes score as they do without it, and its clips only add to the total.
    rest = evaluate(SkeletonClassifier(), data.subset(data.labels != missing)).confusion.trace()
    assert result.accuracy == pytest.approx(rest / np.sum(data.subjects % 2 == 0))


def test_stale_descriptors_are_refused(data):
    descriptors = pickle.loads(pickle.dumps(SkeletonClassifier().describe(data.clips)))
    one_changed = [clip + (row == 7) for row, clip in enumerate(data.clips)]
    shared = evaluate(SkeletonClassifier(ridge=1), data, descriptors=descriptors)
    assert shared.accuracy == evaluate(SkeletonClassifier(ridge=1), data).accuracy
    for classifier, clips in [
        (SkeletonClassifier("azure"), data),
        (actlib.NldsClassifier(), data),
        (SkeletonClassifier(), replace(data, clips=Clips.of(data.clips.names, one_changed))),
        (SkeletonClassifier(), data.subset(slice(None, None, -1))),
    ]:
        with pytest.raises(ValueError, match="Call describe again"):
            evaluate(classifier, clips, descriptors=descriptors)


@pytest.mark.parametrize(
    ("known", "protocol", "cross_subject"),
    [(True, "odd-even", True), (True, "leave-one-out", False), (False, "odd-even", False)],
)
def test_it_says_when_it_is_not_cross_subject(data, known, protocol, cross_subject):
    result = evaluate(
        SkeletonClassifier(), data if known else replace(data, subjects=None), protocol
    )
    assert ("Not cross-subject" not in str(result)) == result.cross_subject == cross_subject


def test_names_stay_text_in_a_notebook(data):
    page = evaluate(SkeletonClassifier(), replace(data, name="<script>"))._repr_html_()
    assert "&lt;script&gt;" in page
    assert "<script>" not in page


def test_mistakes_are_named(data):
    with pytest.raises(ValueError, match="one action"):
        evaluate(SkeletonClassifier(), data.subset(data.labels == data.actions[0]))
    with pytest.raises(ValueError, match="joints"):
        evaluate(SkeletonClassifier("azure"), data)
    with pytest.raises(ValueError, match="loaded as 'skeleton'"):
        evaluate(actlib.StacogClassifier(), data)
    with pytest.raises(ValueError, match="tests on clips that it trains on"):
        evaluate(SkeletonClassifier(), data, [([0, 1, 2], [2, 3])])
