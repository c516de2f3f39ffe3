import copy
import itertools
import tracemalloc

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError

import actlib
from actlib.data.synthetic import depth_clip, make_dataset, skeleton_clip
from actlib.skeleton.preprocess import resample
from actlib.stream import NO_ACTION, Span, StreamRecogniser, count, evaluate_takes, join

ACTIONS = ["wave left", "squat", "kick"]
SIZE = (60, 80)
POSE = skeleton_clip("squat")[0]


@pytest.fixture(scope="module")
def depth_classifier(fitted):
    return fitted(actlib.StacogClassifier.robust(depth_range=(100, 5000)), takes=1)


def recording(make, rest=45):
    """A new subject does each action, and leaves in between. Also gives each action's middle."""
    frames, middles = [], []
    for action in ACTIONS:
        clip = make(action, 9)
        middles.append((len(frames) + rest + len(clip) / 2) / 30)
        frames += [*[clip[0]] * rest, *clip, *[clip[-1]] * rest, *[None] * 40]
    return frames, middles


def squats(n=10):
    return np.concatenate([skeleton_clip("squat", 9, take) for take in range(1, n + 1)])


def actions_in(spans):
    return [span for span in spans if span.label != NO_ACTION]


def check(spans, frames, middles):
    assert [span.label for span in actions_in(spans)] == ACTIONS
    assert all(x.start < t < x.end for x, t in zip(actions_in(spans), middles, strict=True))
    assert spans[0].start == 0 and spans[-1].end == pytest.approx(len(frames) / 30)
    assert all(a.start < a.end == b.start for a, b in itertools.pairwise(spans))


@pytest.mark.parametrize("unit", [1, 1000])
def test_finds_skeleton_actions_in_any_unit(classifier, unit):
    frames, middles = recording(lambda *which: unit * skeleton_clip(*which))
    check(StreamRecogniser(classifier).recognise(frames), frames, middles)


@pytest.mark.parametrize(("trained", "fps"), [(30, 30), (30, 15), (30, 120), (15, 15), (120, 120)])
def test_counts_ten_squats_at_any_frame_rate(fitted, trained, fps):
    classifier = fitted(actlib.SkeletonClassifier(), lambda x: resample(x, len(x) * trained // 30))
    frames = resample(squats(), len(squats()) * fps // 30)
    assert count(StreamRecogniser(classifier, fps).recognise(frames)) == {"squat": 10}


def test_a_known_training_rate_is_used(fitted):
    classifier = fitted(actlib.SkeletonClassifier(), lambda x: resample(x, len(x) * 2))
    classifier.fps_ = 60
    assert count(StreamRecogniser(classifier, 30).recognise(squats())) == {"squat": 10}


def test_dropped_and_empty_frames_do_no_harm(classifier):
    frames, draws = squats(5), np.random.default_rng(0).random(len(squats(5)))
    frames[draws < 0.05], frames[draws > 0.95] = 0, np.nan
    kept = np.flatnonzero(abs(draws - 0.5) > 0.15)
    assert count(StreamRecogniser(classifier).recognise(frames[kept], kept / 30)) == {"squat": 5}


def test_no_span_crosses_an_absence(classifier):
    times = np.arange(len(squats(2))) / 30
    spans = StreamRecogniser(classifier).recognise([*squats(2)] * 2, [*times, *(times + 1e5)])
    assert count(spans) == {"squat": 4} and all(x.end - x.start < 4 for x in actions_in(spans))


def test_people_may_come_and_go(classifier):
    frames = [
        frame[None] if row % 50 else np.empty((0, 20, 3)) for row, frame in enumerate(squats(3))
    ]
    frames[7], frames[9] = frames[7][0], np.array([frames[9][0], np.full((20, 3), np.nan)])
    assert count(StreamRecogniser(classifier).recognise(frames)) == {"squat": 3}


def test_small_movements_are_found(fitted):
    def shrink(clip):
        return clip[0] + 0.15 * (clip - clip[0])

    classifier = fitted(actlib.SkeletonClassifier(), shrink)
    frames, middles = recording(lambda *which: shrink(skeleton_clip(*which)))
    check(StreamRecogniser(classifier).recognise(frames), frames, middles)


def test_a_held_pose_is_one_span_however_long():
    noise = np.random.default_rng(0)

    def hold(action, subject, frames):
        clip = skeleton_clip(action, subject)
        return clip[len(clip) // 2] + noise.normal(0, 0.004, (frames, 20, 3))

    cases = list(itertools.product(ACTIONS, range(1, 7)))
    labels, subjects = zip(*cases, strict=True)
    classifier = actlib.SkeletonClassifier().fit([hold(*x, 40) for x in cases], labels, subjects)
    frames = [*hold("squat", 9, 300), *hold("kick", 9, 60), *[None] * 90]
    recogniser = StreamRecogniser(classifier)
    for spans in recogniser.recognise(frames), [x for f in frames for x in recogniser.feed(f)]:
        assert [span.label for span in actions_in(spans)] == ["squat", "kick"]
        assert actions_in(spans)[0][:2] == pytest.approx((0, 10), abs=0.5)


def test_finds_depth_actions_in_a_room(depth_classifier):

    def in_room(*which):
        clip = depth_clip(*which, size=SIZE)
        return np.where(clip > 0, clip, 6000)

    frames, middles = recording(in_room, rest=20)
    check(StreamRecogniser(depth_classifier).recognise(frames), frames, middles)


def test_finds_actions_in_pairs(fitted):
    def pairs(*which):
        return list(zip(depth_clip(*which, size=SIZE), skeleton_clip(*which), strict=True))

    frames, middles = recording(pairs, rest=20)
    classifier = fitted(actlib.FusionClassifier(), takes=1)
    check(StreamRecogniser(classifier).recognise(frames), frames, middles)
    without_depth = [pair and (None, pair[1]) for pair in frames]
    check(StreamRecogniser(classifier).recognise(without_depth), frames, middles)


def test_given_windows_are_used(classifier):
    recogniser, (frames, middles) = (
        StreamRecogniser(classifier, windows=[2.2, 1, 1.5]),
        recording(skeleton_clip),
    )
    assert recogniser.windows == [1, 1.5, 2.2]
    check(recogniser.recognise(frames), frames, middles)


def test_answers_live_from_a_reused_buffer(classifier):
    frames = [*[POSE] * 60, *squats(3), *[POSE] * 270]
    recogniser, buffer, spans, guesses = StreamRecogniser(classifier), np.empty((20, 3)), [], set()
    for number, frame in enumerate(frames):
        buffer[:] = frame
        for span in recogniser.feed(buffer, 1.7e9 + number / 30):
            spans.append(span)
            assert number / 30 - (span.end - 1.7e9) < (7 if span.label == NO_ACTION else 1.5)
        guesses.add(recogniser.current)
    assert count(spans) == {"squat": 3} and count(join(spans)) == {"squat": 1}
    assert all(a.end == b.start for a, b in itertools.pairwise(spans))
    assert guesses >= {NO_ACTION, "squat"} and recogniser.current == NO_ACTION


def test_a_recording_that_is_all_action_is_labelled_at_its_end(classifier):
    recogniser = StreamRecogniser(classifier)
    assert recogniser.recognise([]) == []
    for action in ACTIONS:
        assert count(recogniser.recognise(skeleton_clip(action))) == {action: 1}


@pytest.mark.parametrize("level", [0.0, np.nan, 1.0], ids=["zeros", "NaN", "jitter"])
def test_nobody_or_a_still_person_is_no_action(classifier, level):
    frames = level * (POSE + np.random.default_rng(0).normal(0, 0.01, (150, 20, 3)))
    assert StreamRecogniser(classifier).recognise(frames) == [
        (0, pytest.approx(5), NO_ACTION, None)
    ]


def test_an_empty_room_is_no_action_and_a_full_one_an_error(depth_classifier):
    room = np.full((40, *SIZE), 6000)
    assert not count(StreamRecogniser(depth_classifier).recognise(room))
    with pytest.raises(ValueError, match="room"):
        StreamRecogniser(copy.copy(depth_classifier).set_params(depth_range=None)).recognise(room)


def test_frames_that_the_classifier_refuses_are_not_passed_over(classifier):
    with pytest.raises(ValueError, match="layout"):
        StreamRecogniser(classifier).recognise(
            squats(2)[:, np.random.default_rng(0).permutation(20)]
        )
    lone = np.where(np.arange(20)[:, None] == 3, squats(1), np.nan)
    with pytest.warns(UserWarning, match="count as no action"):
        StreamRecogniser(classifier).recognise(lone)


@pytest.mark.parametrize(
    "step", [1000 / 30, 1, 1e9 / 30, 1 / 1800], ids=["ms", "frames", "ns", "minutes"]
)
def test_times_in_another_unit_are_refused(classifier, step):
    with pytest.raises(ValueError, match="seconds"):
        StreamRecogniser(classifier).recognise(squats(1), step * np.arange(len(squats(1))))


@pytest.mark.parametrize("windows", [None, [2]], ids=["phases", "windows"])
def test_memory_does_not_grow(classifier, windows):
    recogniser, peaks = StreamRecogniser(classifier, 15, windows=windows), []
    for seconds in (20, 20, 60):
        frames = itertools.islice(itertools.cycle(squats(2)[::2].copy()), 15 * seconds)
        tracemalloc.start()
        for frame in frames:
            recogniser.feed(frame)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    # The frames of 40 seconds would take twice this.
    assert peaks[2] - peaks[1] < 200_000


def test_bad_input_is_refused_and_the_stream_goes_on(classifier):
    recogniser = StreamRecogniser(classifier)
    recogniser.feed(POSE, 5)
    for frame, time, cause in [
        (POSE[:17], None, "layout needs"),
        (POSE[0], None, "2-D"),
        (POSE[:, :2], None, "changed"),
        (POSE, 4, "in order"),
        (POSE, np.nan, "finite"),
    ]:
        with pytest.raises(ValueError, match=cause):
            recogniser.feed(frame, time)
    recogniser.feed(POSE, 6)
    assert recogniser.flush() == [Span(5, 6 + 1 / 30, NO_ACTION)]


@pytest.mark.parametrize(
    "setting", [{"fps": 0}, {"windows": []}, {"windows": [-1]}, {"threshold": 1}, {"wait": -1}]
)
def test_bad_settings(classifier, setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        StreamRecogniser(classifier, **setting)
    with pytest.raises(NotFittedError):
        StreamRecogniser(actlib.SkeletonClassifier())


def test_a_movement_learned_as_no_action_is_not_reported():
    data = make_dataset("skeleton", subjects=4, takes=2, actions=ACTIONS)
    labels = np.where(data.labels == "squat", NO_ACTION, data.labels)
    classifier = actlib.SkeletonClassifier(n_jobs=1).fit(data.clips, labels, data.subjects)
    spans = StreamRecogniser(classifier).recognise(recording(skeleton_clip)[0])
    assert [span.label for span in actions_in(spans)] == ["wave left", "kick"]


def test_on_uncut_takes_of_an_unseen_subject(real_data):
    data = real_data("utkinect", "skeleton")
    train = data.subset(np.isin(data.subjects, [1, 3, 7, 9]))
    classifier = actlib.SkeletonClassifier(n_jobs=1).fit(train.clips, train.labels, train.subjects)
    scores = evaluate_takes(classifier, actlib.datasets.utkinect_recordings(5))
    # Most actions are found, and most reports are true. Chance would label a tenth rightly.
    assert scores.found > max(scores.missed, scores.false_alarms)


@pytest.mark.parametrize("frames", [5, 10, 16])
def test_a_very_short_recording_has_its_times_checked_too(classifier, frames):
    clip, recogniser = skeleton_clip("squat", 11)[:frames], StreamRecogniser(classifier)
    with pytest.raises(ValueError, match="not in seconds"):
        recogniser.recognise(clip, np.arange(frames) * 33.0)
    assert recogniser.recognise(clip, np.arange(frames) / 10)[-1].end == pytest.approx(frames / 10)
