import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from sklearn.pipeline import make_pipeline

import actlib
from actlib.data.synthetic import make_dataset
from actlib.skeleton import grassmann, nlds
from actlib.skeleton.named_layouts import LAYOUTS
from actlib.skeleton.nlds import NldsClassifier

# Guessing among four actions gets six of the eight test clips less than once in 100 tries.
BEYOND_CHANCE = 6 / 8


@pytest.fixture(scope="module")
def halves():
    data = make_dataset("skeleton", subjects=6, takes=1)
    data = data.subset(np.isin(data.labels, data.actions[:4]))
    parts = data.subset(data.subjects <= 4), data.subset(data.subjects > 4)
    return [(list(part.clips), part.labels) for part in parts]


@pytest.fixture(scope="module")
def fitted(halves):
    return NldsClassifier().fit(*halves[0])


@pytest.mark.parametrize(
    "settings",
    [
        {},
        *({"form": form} for form in ("2NJP", "2NRBD", "3NJAP", "3NJAD")),
        {"decomposition": "tucker"},
        {"decomposition": "svd", "order": 5, "centre": True},
        {"horizon": 3},
        {"horizon": 3, "rule": "ltbsvm", "order": 5},
        {"atoms_per_class": 2},
        {"atoms_per_class": 2, "horizon": 2},
        {"frames": None, "turn": "frame", "stabiliser": "tanh", "cyclic": False, "ridge": 0},
    ],
    ids=str,
)
def test_each_ablation_recognises_new_people_and_survives_saving(halves, settings, tmp_path):
    train, (clips, labels) = halves
    classifier = NldsClassifier(n_jobs=1, **settings).fit(*train)
    assert classifier.score(clips, labels) >= BEYOND_CHANCE
    actlib.save(classifier, tmp_path / "model")
    scores = actlib.load(tmp_path / "model").decision_function(clips)
    np.testing.assert_allclose(scores, classifier.decision_function(clips))


def test_units_place_and_heading_do_not_matter(fitted, halves):
    clip = halves[1][0][0]
    turned = clip @ Rotation.from_euler("y", 2.0).as_matrix()
    scores = fitted.decision_function([clip, 1000 * clip, clip + 50, turned])
    np.testing.assert_allclose(scores, scores[[0] * 4], atol=1e-6)


def test_scores_ignore_company_and_threads(fitted, halves):
    clips = halves[1][0]
    together = fitted.decision_function(clips)
    np.testing.assert_allclose(fitted.decision_function(clips[3:4])[0], together[3], atol=1e-10)
    serial = NldsClassifier(n_jobs=1).fit(*halves[0])
    np.testing.assert_array_equal(serial.decision_function(clips), together)


def flawed(clip, flaw):
    clip = clip.copy()
    if flaw == "five frames":
        return clip[np.linspace(0, len(clip) - 1, 5).astype(int)]
    if flaw == "very long":
        return np.repeat(clip, 60, axis=0)
    if flaw == "lost":
        clip[0], clip[9], clip[12:14, 6], clip[15, 11] = 0, np.nan, 0, np.nan
    if flaw == "bone of no length":
        clip[:, 15] = clip[:, 14]
    if flaw == "foot far below":
        clip[5, 19, 1] -= 30
    return clip


@pytest.mark.parametrize(
    "flaw", ["five frames", "very long", "lost", "bone of no length", "foot far below"]
)
def test_flawed_clips_keep_their_labels(fitted, halves, flaw):
    clips, labels = halves[1]
    assert fitted.score([flawed(clip, flaw) for clip in clips], labels) >= BEYOND_CHANCE


@pytest.mark.parametrize("decomposition", ["ntd", "tucker", "svd"])
@pytest.mark.parametrize("length", [1, 30])
def test_a_motionless_clip_is_a_system_of_order_one(halves, decomposition, length):
    still = np.repeat(halves[0][0][0][:1], length, axis=0)
    assert grassmann.embed(NldsClassifier(decomposition=decomposition).system(still)).dimension == 1
    with pytest.raises(ValueError, match=r"clip 0: .* does not move"):
        NldsClassifier(decomposition=decomposition, centre=True).describe([still])


def test_a_clip_at_its_own_length_limits_the_order(halves):
    clip, classifier = flawed(halves[0][0][0], "five frames"), NldsClassifier(frames=None)
    assert grassmann.embed(classifier.system(clip)).dimension == 4
    with pytest.raises(ValueError, match="one frame"):
        classifier.describe([clip[:1]])


@pytest.mark.parametrize("layout", [*LAYOUTS, actlib.Layout([(0, 1)], 0, 1)], ids=str)
@pytest.mark.parametrize("axes", [2, 3])
def test_any_tree_in_two_or_three_dimensions(layout, axes):
    rng = np.random.default_rng(0)
    pose, *swings = rng.standard_normal((3, LAYOUTS.get(layout, layout).n_joints, axes))
    wave = np.sin(np.linspace(0, 6, 25))[:, None, None]
    clips = [pose + size * wave * swing for size in (0.3, 0.35) for swing in swings]
    described = NldsClassifier(layout, check=False).describe(clips)
    table = grassmann.kernel(grassmann.Points(described["nlds_A"], described["nlds_C"]))
    assert table[2:, :2].argmax(axis=1).tolist() == [0, 1]


def test_many_clips_get_a_dictionary_of_bounded_size(halves, monkeypatch):
    monkeypatch.setattr(nlds, "MAX_TABULATED_CLIPS", 10)
    monkeypatch.setattr(nlds, "_LEARNED_ATOMS", 8)
    classifier = NldsClassifier().fit(*halves[0])
    assert classifier.head_.gram_.shape == (8, 8)
    assert classifier.score(*halves[1]) >= BEYOND_CHANCE
    with pytest.raises(ValueError, match="at most 10"):
        NldsClassifier(rule="ltbsvm", horizon=2).fit(*halves[0])


def test_the_dictionary_is_learned_once(halves, monkeypatch):
    rounds, real = [], nlds.learn_dictionary
    monkeypatch.setattr(nlds, "learn_dictionary", lambda *a: rounds.append(a[3]) or real(*a))
    NldsClassifier(atoms_per_class=2).fit(*halves[0])
    assert np.count_nonzero(rounds) == 4 < len(rounds)


def test_the_steps_in_a_pipeline_equal_the_classifier(halves, fitted):
    head = actlib.SparseCodingClassifier(0.3, "precomputed")
    pipeline = make_pipeline(actlib.NldsFeatures(), actlib.GrassmannKernel(), head).fit(*halves[0])
    clips = halves[1][0]
    np.testing.assert_allclose(
        pipeline.decision_function(clips) / 10 - 1, fitted.decision_function(clips), atol=1e-8
    )
    with pytest.raises(ValueError, match="order=4"):
        actlib.GrassmannKernel(4).fit(actlib.NldsFeatures().transform(clips))


@pytest.mark.parametrize(
    "settings",
    [
        {"form": "4D"},
        {"order": 0},
        {"order": 2.5},
        {"radius": 1},
        {"penalty": float("nan")},
        {"ranks": (18, 9, 10)},
        {"ranks": (25, 9)},
        {"rule": "ltbsvm"},
        {"layout": "kinect9"},
    ],
    ids=str,
)
def test_a_bad_setting_is_named(halves, settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        NldsClassifier(**settings).fit(*halves[0])


@pytest.mark.parametrize(
    ("name", "floors"),
    [
        ("msr-action3d", {"action-sets": 0.895, "ten-splits": 0.84}),
        ("utkinect", {"leave-one-out": 0.93}),
        ("g3d", {"ten-splits": 0.83}),
    ],
)
def test_accuracy_on_the_benchmarks(real_data, name, floors):
    data, classifier = real_data(name, "skeleton"), NldsClassifier()
    described = classifier.describe(data.clips)
    for protocol, floor in floors.items():
        assert actlib.evaluate(classifier, data, protocol, described).accuracy >= floor


def test_flat_clips_are_refused_by_a_model_of_solid_ones(halves, fitted):
    with pytest.raises(ValueError, match="2 coordinates"):
        fitted.predict([halves[1][0][0][..., :2]])
