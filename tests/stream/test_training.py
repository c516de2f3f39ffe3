import numpy as np
import pytest

import actlib
from actlib.data.synthetic import skeleton_clip
from actlib.stream import NO_ACTION, Take, cut_takes, evaluate_takes, fit_takes


def workout(subject):
    """Squats are marked. The kicks and waves between them are not."""
    frames, spans = [], []
    for number, action in enumerate(["kick", "squat", "wave left", "squat", "squat", "kick"], 1):
        clip = skeleton_clip(action, subject, number)
        if action == "squat":
            spans.append((len(frames) / 30, (len(frames) + len(clip) - 1) / 30, action))
        frames += list(clip)
    return Take(frames, np.arange(len(frames)) / 30, spans, subject)


def test_one_action_is_learned_against_the_gaps_and_survives_saving(tmp_path):
    takes = [workout(subject) for subject in (1, 2, 3)]
    takes[0].frames[:45] = 0
    actlib.save(fit_takes(actlib.SkeletonClassifier(n_jobs=1), takes), tmp_path / "model")
    classifier = actlib.load(tmp_path / "model")
    assert classifier.fps_ == pytest.approx(30)
    scores = evaluate_takes(classifier, [workout(9)], live=True)
    assert (scores.found, scores.false_alarms) == (3, 0) and 0 < scores.delay < 1.5


def test_clips_are_the_marked_frames_and_gaps_hold_little_of_them():
    frames = np.arange(200.0)[:, None, None] * np.ones((20, 3))
    data = cut_takes([Take(frames, np.arange(200) / 10, [(5, 7, "a"), (12, 14, "b")])])
    rows = [clip[:, 0, 0] for clip in data.clips]
    assert rows[0].tolist() == list(range(50, 71)) and set(data.labels[2:]) == {NO_ACTION}
    assert all(np.isin(gap, [*rows[0], *rows[1]]).mean() < 0.3 for gap in rows[2:])


@pytest.mark.parametrize(
    ("times", "spans", "cause"),
    [
        (np.arange(90), [], "not in seconds"),
        (np.arange(90) / 30, [(500, 1500, "a")], "milliseconds"),
        (np.arange(90) / 30, [(1, 1, "a")], "under two frames"),
        (np.arange(90) / 30, [], "No action is marked"),
        (np.arange(80) / 30, [], "one time for each"),
    ],
)
def test_marks_that_cannot_be_learned_from(times, spans, cause):
    with pytest.raises(ValueError, match=cause):
        cut_takes([Take(np.ones((90, 20, 3)), times, spans)])
