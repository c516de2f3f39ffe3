import copy
import math
from pathlib import Path

import numpy as np
import pytest

import actlib
from actlib.base import ClipClassifier, ClipTransformer
from actlib.base.classifier import Scores
from actlib.data.synthetic import depth_clip, make_dataset, skeleton_clip
from actlib.stream import StreamRecogniser, join
from actlib.stream.windows import WindowDetector

ACTIONS = ["wave left", "squat", "kick"]
SIZE = (60, 80)
SCENE = 120  # frames, after which the person leaves
SAVED = Path(__file__).parents[1] / "models"


class Spread(ClipTransformer):
    def describe_clip(self, clip):
        return {"spread": clip.reshape(len(clip), -1).std(axis=0)}


class NearestMean(ClipClassifier):
    """A user's own classifier, which names no layout, and has scores in a unit of its own."""

    kind = "skeleton"

    def __init__(self, unit=1.0, origin=0.0, n_jobs=1):
        self.unit, self.origin, self.n_jobs = unit, origin, n_jobs

    def make_features(self):
        return Spread()

    def learn(self, described, targets):
        self.means_ = np.array([described["spread"][targets == c].mean(0) for c in set(targets)])

    def score_classes(self, described):
        distances = np.linalg.norm(described["spread"][:, None] - self.means_, axis=2)
        scores = self.origin - self.unit * distances
        return Scores(scores, scores.max(axis=1))


@pytest.fixture(scope="module")
def depth_classifier(fitted):
    return fitted(actlib.StacogClassifier.robust(depth_range=(100, 5000)), takes=1)


def perform(kind, size=SIZE, rest=30):
    """A new subject does each action in a scene of its own. Also gives each action's middle."""
    parts, middles = [], []
    for action in ACTIONS:
        clips = {"depth": depth_clip(action, 9, size=size), "skeleton": skeleton_clip(action, 9)}
        length = len(clips["depth"])
        rows = np.arange(-rest, SCENE - rest).clip(0, length - 1)
        both = [clips["depth"][rows], clips["skeleton"][rows, None]]
        parts.append({"depth": both[:1], "skeleton": both[1:], "both": both}[kind])
        middles.append((len(middles) * SCENE + rest + length / 2) / 30)
    return [np.concatenate(part) for part in zip(*parts, strict=True)], middles


def detect(classifier, parts, block=40, strictness=1.0, stillness=None, lengths=None):
    detector = WindowDetector(classifier, 30, strictness, stillness, lengths)
    times = np.arange(len(parts[0])) / 30
    for first in range(0, len(times), block):
        detector.extend(times[first : first + block], [x[first : first + block] for x in parts])
        if (first + block) % SCENE == 0:
            detector.close()
    detector.close()
    spans = detector.decide(math.inf)
    assert detector.open_since == math.inf and detector.current is None
    detector.refusals.finish()
    return spans


def check(classifier, spans, middles):
    assert [classifier.classes_[span.label] for span in spans] == ACTIONS
    assert all(x.start < t < x.end for x, t in zip(spans, middles, strict=True))


def test_finds_depth_actions_in_a_room(depth_classifier):
    (clip,), middles = perform("depth")
    check(depth_classifier, detect(depth_classifier, [np.where(clip > 0, clip, 6000)]), middles)


@pytest.mark.parametrize("name", ["skeleton", "nlds", "stacog", "fusion"])
def test_models_of_format_1_detect(name):
    classifier = actlib.load(SAVED / f"{name}.actlib")
    parts, middles = perform(
        classifier.kind, np.load(SAVED / "predictions.npz")["depth_clips"].shape[-2:]
    )
    check(classifier, detect(classifier, parts), middles)


def test_an_own_classifier_detects_whatever_the_unit_of_its_scores(fitted):
    parts, middles = perform("skeleton")
    plain, other = fitted(NearestMean()), fitted(NearestMean(unit=3, origin=50))
    # These features ignore the order of frames, so half an action can pass for a whole one.
    check(plain, join(detect(plain, parts)), middles)
    assert [x[:3] for x in detect(other, parts)] == [x[:3] for x in detect(plain, parts)]


class MeanHeights(ClipTransformer):
    def describe_clip(self, clip):
        _, joints, _ = clip.shape  # as in training, with no axis of people
        return {"spread": clip[:, :, 1].std(axis=0).reshape(joints)}


class NearestHeights(NearestMean):
    def make_features(self):
        return MeanHeights()


def test_an_own_classifier_works_in_a_recogniser(fitted):
    (clip,), middles = perform("skeleton")
    spans = StreamRecogniser(fitted(NearestHeights())).recognise(clip[:, 0])
    # So crude a classifier also takes the ends of one action for another.
    assert [x.label for x in spans for t in middles if x.start <= t < x.end] == ACTIONS


def test_an_empty_room_is_no_action_and_a_room_left_in_an_error(depth_classifier):
    room = np.full((60, *SIZE), 6000)
    assert detect(depth_classifier, [room]) == []
    with pytest.raises(ValueError, match="room"):
        detect(copy.copy(depth_classifier).set_params(depth_range=None), [room])


def test_a_still_depth_window_is_not_described(depth_classifier, monkeypatch):
    monkeypatch.setattr(type(depth_classifier.features_), "describe", None)
    assert detect(depth_classifier, [depth_clip("squat", size=SIZE)[[0] * 90]]) == []


def test_a_wrong_layout_is_an_error(classifier):
    (clip,), _ = perform("skeleton")
    with pytest.raises(ValueError, match="layout"):
        detect(classifier, [clip[:, :, np.random.default_rng(0).permutation(20)]])


def test_the_size_of_the_blocks_does_not_matter(classifier):
    parts, middles = perform("skeleton")
    whole = detect(classifier, parts, block=SCENE)
    check(classifier, whole, middles)
    assert [x[:3] for x in detect(classifier, parts, block=5)] == [x[:3] for x in whole]


def test_the_settings_are_used(classifier):
    parts, _ = perform("skeleton")
    assert detect(classifier, parts, stillness=5) == []
    assert len(detect(classifier, parts, strictness=2)) < len(ACTIONS)
    short = detect(classifier, parts, strictness=0, lengths=[0.7])
    assert short and all(x.end - x.start <= 0.7 for x in short)


def test_live_repetitions_come_once_and_nothing_old_stays_open(classifier):
    frames = np.concatenate([skeleton_clip("squat", 9, take) for take in range(1, 9)])[:, None]
    detector, times = WindowDetector(classifier, 30, 1, None, None), np.arange(len(frames)) / 30
    spans, guesses = [], set()
    for first in range(0, len(frames), 6):
        detector.extend(times[first : first + 6], [frames[first : first + 6]])
        promised = detector.open_since
        guesses.add(detector.current)
        final = detector.decide(times[first] - 0.75)
        assert all(x.start >= promised for x in final)
        assert detector.open_since > times[first] - 3 * detector.lengths[-1]
        spans += final
    assert len(spans) >= 6
    detector.close()
    squat = classifier.classes_.tolist().index("squat")
    assert [x.label for x in spans + detector.decide(math.inf)] == [squat] * 8 and squat in guesses


def test_a_held_pose_needs_no_motion():
    def crouch(clip):
        return clip[[len(clip) // 2] * 45] + np.random.default_rng(0).normal(
            0, 1e-3, clip[:1].shape
        )

    data = make_dataset("skeleton", subjects=4, takes=2, actions=["kick", "squat"])
    clips = [crouch(x) if y == "squat" else x for x, y in zip(data.clips, data.labels, strict=True)]
    classifier = actlib.SkeletonClassifier(n_jobs=1).fit(clips, data.labels, data.subjects)
    assert WindowDetector(classifier, 30, 1, None, None).held.tolist() == [False, True]
    assert {x.label for x in detect(classifier, [crouch(skeleton_clip("squat", 9))[:, None]])} == {
        1
    }
