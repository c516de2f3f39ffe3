import numpy as np
import pytest
from sklearn.pipeline import make_pipeline

import actlib
from actlib import PrepareDepth
from actlib.data.synthetic import depth_clip


def cropped(clip):
    rows, columns = (np.flatnonzero(clip.any(axis=(0, axis))) for axis in (2, 1))
    return clip[:, rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


def turned(clip, quarters=1):
    return np.rot90(clip, quarters, axes=(1, 2))


VIEWS = {
    "as recorded": lambda clip: clip,
    "turned left": turned,
    "turned right": lambda clip: turned(clip, 3),
    "upside down": lambda clip: turned(clip, 2),
    "cropped": cropped,
    "on the lower edge": lambda clip: np.pad(cropped(clip), ((0, 0), (40, 0), (20, 20))),
    "in a corner": lambda clip: np.pad(cropped(clip), ((0, 0), (0, 60), (0, 60))),
    "larger": lambda clip: clip.repeat(2, axis=1).repeat(2, axis=2),
    "smaller": lambda clip: clip[:, ::2, ::2],
    "in metres": lambda clip: clip / 1000,
}


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("name", ["lying-erased", "lying-refused"])
def test_a_person_who_lies_down_is_kept_whole(shared, name, view):
    with np.load(shared / "inputs" / "open" / f"{name}.npz") as file:
        clip = VIEWS[view](file["depth"])
    np.testing.assert_array_equal(PrepareDepth().prepare_clip(clip), clip)


@pytest.mark.parametrize("name", ["msr-action3d", "utd-mhad"])
def test_real_people_are_kept_whole_in_any_view(real_data, name):
    clips = real_data(name, "depth").clips
    for row in range(0, len(clips), 150):
        clip = clips[row]
        for view in (change(clip) for change in VIEWS.values()):
            assert PrepareDepth().prepare_clip(view) is view


def test_a_person_who_lies_on_a_floor_is_told_from_it():
    person = np.zeros((16, 120, 160))
    body = turned(cropped(depth_clip("wave right", frames=16)))
    person[:, 100 - body.shape[1] : 100, 30 : 30 + body.shape[2]] = body
    floor = 41 * person.max() / np.maximum(np.arange(120)[:, None] - 60, 20) * np.ones(160)
    prepare = PrepareDepth(depth_range=(1, 1.5 * person.max()))
    kept = prepare.prepare_clip(np.where(person > 0, person, floor))
    assert np.count_nonzero(kept != person) < 0.02 * np.count_nonzero(person)


@pytest.mark.parametrize("quarters", [0, 1])
def test_a_still_bystander_is_removed(real_data, quarters):
    clips = real_data("utd-mhad", "depth").clips
    performer, other = cropped(clips[0]), cropped(clips[20][:1])[0]
    alone = np.pad(performer, ((0, 0), (30, 0), (40, 120)))
    both = alone.copy()
    both[:, -len(other) :, -110 : other.shape[1] - 110] = other
    kept = PrepareDepth().prepare_clip(turned(both, quarters))
    assert np.count_nonzero(kept != turned(alone, quarters)) < 0.002 * np.count_nonzero(alone)


@pytest.mark.parametrize("quarters", [0, 1])
def test_still_legs_that_a_dark_belt_cuts_off_are_kept(quarters):
    clip = depth_clip("wave right", frames=16)
    clip[:, 68:73] = 0
    clip = turned(clip, quarters)
    assert PrepareDepth().prepare_clip(clip) is clip


def test_it_serves_in_a_pipeline_that_is_evaluated_and_saved(tmp_path):
    data = actlib.datasets.load("synthetic", "depth")
    data = data.subset(np.isin(data.labels, data.actions[:2]) & (data.subjects <= 4))
    room = np.full(data.clips[0].shape[1:], 9000)
    recorded = [np.where(clip > 0, clip, room) for clip in data.clips]
    pipeline = make_pipeline(PrepareDepth(background=room), actlib.StacogClassifier())
    # Removing the room must give the labels of clips that never had one.
    bare = actlib.StacogClassifier()
    ours, wanted = (actlib.evaluate(each, data, "leave-subject-out") for each in (pipeline, bare))
    np.testing.assert_array_equal(ours.predictions, wanted.predictions)
    actlib.save(pipeline.fit(recorded[::2], data.labels[::2]), tmp_path / "model.actlib")
    np.testing.assert_array_equal(
        actlib.load(tmp_path / "model.actlib").predict(recorded[1::2]),
        bare.fit(data.clips[::2], data.labels[::2]).predict(data.clips[1::2]),
    )


def test_a_refusal_names_the_clip_or_the_setting(waving, in_a_room):
    with pytest.raises(ValueError, match=r"clip 1.*room"):
        PrepareDepth().transform([waving(), in_a_room(waving())[0]])
    with pytest.raises(ValueError, match="near, far"):
        PrepareDepth(depth_range=(3, 1)).fit([])
