import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

import actlib
from actlib import StacogClassifier
from actlib.crc import crc_residuals
from actlib.logp import logp

DIRECTIONS = {"down": (1, 0), "out": (0, 1), "up": (-1, 0)}
SETTINGS = pytest.mark.parametrize("make", [StacogClassifier, StacogClassifier.robust])


@pytest.fixture(scope="module")
def clips(waving):
    """Four clips of each class, in the order down, out, up, down, …"""
    return [waving(d, 14 + seed, seed) for seed in range(4) for d in DIRECTIONS.values()]


LABELS = np.array([*DIRECTIONS] * 4)


@SETTINGS
def test_it_labels_new_clips(make, clips):
    classifier = make().fit(clips[:9], LABELS[:9])
    np.testing.assert_array_equal(classifier.predict(clips[9:]), LABELS[9:])
    alone = classifier.set_params(n_jobs=1).decision_function(clips[-1:])
    np.testing.assert_allclose(alone, classifier.decision_function(clips)[-1:], atol=1e-9)


@pytest.mark.parametrize("centre", [False, True])
def test_it_equals_the_steps_done_on_vectors(clips, centre):
    classifier = StacogClassifier(centre=centre, cells=(1, 1, 1)).fit(clips[:9], LABELS[:9])
    expected = []
    for vectors in np.stack([classifier.features(clip) for clip in clips], axis=1):
        pca = PCA(8, svd_solver="full").fit(vectors[:9])
        points = normalize(pca.transform(vectors) if centre else vectors @ pca.components_.T)
        expected.append(crc_residuals(points[:9], LABELS[:9], points[9:]))
    np.testing.assert_allclose(classifier.residuals(clips[9:]), expected, atol=1e-6)
    order = classifier.decision_function(clips[9:]).argsort()
    np.testing.assert_array_equal(order, logp(expected).argsort())


def test_one_window_can_be_heeded_alone(clips):
    pooled = StacogClassifier(pooled_windows=(10,)).fit(clips[:6], LABELS[:6])
    alone = StacogClassifier(windows=(10,)).fit(clips[:6], LABELS[:6])
    np.testing.assert_allclose(pooled.residuals(clips[6:8]), alone.residuals(clips[6:8]))


def test_probabilities_of_two_classes_differ_between_clips(clips, waving):
    rows = np.flatnonzero(LABELS != "up")
    classifier = StacogClassifier().fit([clips[row] for row in rows], LABELS[rows])
    clear, doubtful = classifier.predict_proba([waving((1, 0)), waving((0.7, 0.7))]).max(axis=1)
    assert clear > doubtful + 0.01


@SETTINGS
def test_duplicate_and_single_training_clips(make, clips):
    twice = make().fit(clips[:3] * 2, [*LABELS[:3]] * 2)
    np.testing.assert_array_equal(twice.predict(clips[:3]), LABELS[:3])
    once = make().fit(clips[:2], LABELS[:2])
    np.testing.assert_array_equal(once.predict(clips[:2]), LABELS[:2])
    same = make().fit(clips[:1] * 2, LABELS[:2])
    np.testing.assert_allclose(same.predict_proba(clips[:1]), 0.5)


@SETTINGS
def test_unit_type_and_memory_order_do_not_matter(make, clips):
    clip, classifier = clips[0], make()
    expected = classifier.features(clip)
    metres = clip / 1000
    for same in (
        metres,
        metres.astype("f4"),
        clip.astype(">i4") * 37,
        np.asfortranarray(clip),
        clip.tolist(),
        np.pad(clip, ((0, 0), (5, 0), (3, 8))),
    ):
        assert np.vecdot(classifier.features(same), expected) == pytest.approx(1, abs=1e-5)


@SETTINGS
def test_the_smallest_clips_get_finite_features(make, waving):
    speck = np.zeros((2, 9, 9))
    speck[0, 4, 4] = 1
    for clip in (
        waving(frames=2),
        speck,
        waving()[
            :,
            30:31,
            :,
        ][:, :, 20:],
    ):
        assert np.linalg.norm(make().features(clip), axis=1) == pytest.approx(1)


@SETTINGS
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda clip: clip[:0], "empty"),
        (lambda clip: clip * 0, "empty"),
        (lambda clip: clip[:1], "Nothing moves"),
        (lambda clip: clip[[0] * 20], "Nothing moves"),
        (lambda clip: clip[0], "shape"),
        (lambda clip: clip[..., None], "shape"),
        (lambda clip: clip[:, :20, 32:35], "skeleton"),
        (lambda clip: clip - 1.0, "negative"),
        (lambda clip: np.where(clip, clip, np.nan), "NaN"),
        (lambda clip: np.where(clip, clip, np.inf), "infinity"),
        (lambda clip: clip * 1e100, "unit"),
        (lambda clip: clip.astype(str), "real numbers"),
        (lambda clip: np.where(clip, clip, 4000), "depth_range"),
    ],
)
def test_a_bad_clip_is_named_with_the_cause(make, clips, spoil, cause):
    with pytest.raises(ValueError, match=f"clip 1: .*{cause}"):
        make().describe([clips[0], spoil(clips[0])])


@pytest.mark.parametrize(
    "setting",
    [
        *({"windows": ()}, {"windows": 5}, {"windows": (1,)}, {"stride": 0}, {"steps": 0}),
        *({"map_sizes": ((9, 9),)}, {"map_sizes": ((2, 9),) * 3}, {"cells": (3, 2)}),
        *({"pooled_windows": (7,)}, {"variance": 0}, {"regularisation": -1}, {"order": 2}),
    ],
)
def test_a_bad_setting_is_named(clips, setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        StacogClassifier(**setting).fit(clips[:3], LABELS[:3])


@pytest.mark.parametrize("remedy", ["range", "room", "still"])
def test_clips_that_show_the_room_are_labelled_once_it_is_removed(clips, in_a_room, remedy):
    recorded, rooms = zip(*map(in_a_room, clips), strict=True)
    remedies = {
        "range": {"depth_range": (1500, 3000)},
        "room": {"background": rooms[0]},
        "still": {"background": "still"},
    }
    classifier = StacogClassifier.robust(**remedies[remedy]).fit(recorded[:9], LABELS[:9])
    np.testing.assert_array_equal(classifier.predict(recorded[9:]), LABELS[9:])


@SETTINGS
def test_284_clips_fit_in_120_megabytes(make, clips):
    kept = make().fit(clips[:2], LABELS[:2], calibrate=False).train_
    stored = sum(array.nbytes for array in kept.source.values()) / 2
    matrices = 2 * 4 * 284**2 * 8
    assert 284 * stored + matrices < 120e6


def test_real_clips_of_new_people(real_data):
    data = real_data("msr-action3d", "depth")
    data = data.subset(np.isin(data.labels, data.actions[9:14]))
    # Five actions must be no harder than all twenty, on which the paper reports 93.4%.
    assert actlib.evaluate(StacogClassifier.robust(), data).accuracy > 0.934
