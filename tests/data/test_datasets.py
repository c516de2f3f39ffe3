from collections import Counter

import numpy as np
import pytest

from actlib.data.store import MIRRORS, contents, manifest
from actlib.datasets import ACTION_SETS, load, sfinge_recordings, utkinect_recordings
from actlib.protocols import default_protocol, development_splits, is_cross_subject, make_splits
from actlib.skeleton.named_layouts import LAYOUTS

SIZES = {
    "msr-action3d": (557, 20, 10),
    "utd-mhad": (861, 27, 8),
    "utkinect": (199, 10, 10),
    "g3d": (663, 20, 10),
    "n-ucla": (1484, 10, 10),
}


def by_name(data):
    return dict(zip(data.clips.names, data.clips, strict=True))


@pytest.mark.parametrize("name", SIZES)
def test_every_clip_action_and_subject_is_there(real_data, name):
    data = real_data(name, "skeleton")
    clips, actions, subjects = SIZES[name]
    assert len(data) == len(set(data.clips.names)) == clips
    assert set(data.subjects) == set(range(1, subjects + 1))
    assert len(data.actions) == actions
    assert bool(data.caveat) == (name in ("g3d", "n-ucla"))


@pytest.mark.parametrize("name", SIZES)
def test_skeletons_are_metres_in_kinect_order(real_data, name):
    data = real_data(name, "skeleton")
    frames = np.concatenate(list(data.clips))
    x, y, _ = np.median(frames - frames[:, :1], axis=0).T
    assert y[3] > y[2] > y[1] > y[0] > y[12] > y[13] > y[14] > y[15]
    assert y[0] > y[16] > y[17] > y[18] > y[19]
    assert max(x[[4, 5, 12]]) < 0 < min(x[[8, 9, 16]])
    assert 1.2 < y[3] - y[15] < 1.9
    parents, children = LAYOUTS[data.layout].ends
    lengths = np.median(np.linalg.norm(frames[:, parents] - frames[:, children], axis=2), axis=0)
    assert lengths.max() < 0.55
    assert lengths[np.isin(children, [7, 11, 15, 19])].max() < 0.2


@pytest.mark.parametrize(("name", "odd"), [("msr-action3d", 284), ("utd-mhad", 431)])
def test_depth_and_skeletons_are_of_the_same_takes(real_data, name, odd):
    both, skeletons = real_data(name, "both"), real_data(name, "skeleton")
    assert both.clips.names == skeletons.clips.names
    assert (both.subjects % 2).sum() == odd
    for row in (0, 300, -1):
        depth, skeleton = both.clips[row]
        assert depth.shape[1:] == (240, 320)
        assert abs(len(depth) - len(skeleton)) <= 1
        np.testing.assert_array_equal(skeleton, skeletons.clips[row])


def test_msr_keeps_lost_frames_and_drops_the_customary_ten(real_data):
    clips = by_name(real_data("msr-action3d", "skeleton"))
    assert sum((clip == 0).all(axis=(1, 2)).any() for clip in clips.values()) == 13
    assert "a13_s09_e01" not in clips
    assert ACTION_SETS["AS3"][:3] == ("high throw", "forward kick", "side kick")


def test_utd_is_in_numeric_order_without_three_takes(real_data):
    data = real_data("utd-mhad", "skeleton")
    short = {action for action, count in Counter(data.labels).items() if count < 32}
    assert short == {"draw X", "walk", "squat"}
    assert data.clips.names[32] == "a2_s1_t1"


def test_utkinect_is_cut_by_frame_numbers_as_its_makers_wrote_them(real_data):
    clips = by_name(real_data("utkinect", "skeleton"))
    assert "s10_e02 carry" not in clips
    assert (len(clips["s06_e01 throw"]), len(clips["s03_e01 push"])) == (5, 170)
    (text,) = contents("utkinect", ["joints_s01_e01.txt"])
    rows = np.loadtxt(text.splitlines())
    rows = rows[np.unique(rows[:, 0], return_index=True)[1]]
    # These two share frame 1686.
    for action, first, last in (("push", 1686, 1748), ("pull", 1640, 1686)):
        expected = rows[(first <= rows[:, 0]) & (rows[:, 0] <= last), 1:]
        np.testing.assert_array_equal(clips[f"s01_e01 {action}"].reshape(-1, 60), expected)


def test_utkinect_recordings_hold_the_clips(real_data):
    clips = by_name(real_data("utkinect", "skeleton"))
    recordings = utkinect_recordings()
    assert (len(recordings), sum(len(take.spans) for take in recordings)) == (20, 199)
    assert all((np.diff(take.times) > 0).all() for take in recordings)
    # The makers' labels put this push at frames 1686 to 1748.
    assert recordings[0].spans[6][:3] == (1686 / 60, 1748 / 60, "push")
    _, take = utkinect_recordings(subjects=4)
    start, end, label, _ = take.spans[1]
    assert (take.name, take.subject, take.layout, label) == ("s04_e02", 4, "kinect1", "sit down")
    np.testing.assert_array_equal(take.clip(start, end), clips["s04_e02 sit down"])


@pytest.mark.parametrize(
    ("name", "fps"),
    {
        "msr-action3d": 15,
        "utd-mhad": 30,
        "g3d": 30,
        "sbu": 15,
        "sfinge": 20,
        "n-ucla": None,
    }.items(),
)
def test_a_set_states_its_makers_frame_rate(real_data, name, fps):
    data = real_data(name, "skeleton")
    assert data.fps == data.clips[::2].timed(0)[1] == fps


def test_each_utkinect_clip_lasts_as_long_as_its_label_says(real_data):
    data = real_data("utkinect", "skeleton")
    clip, rate = data.clips.timed(data.clips.names.index("s01_e01 push"))
    assert data.fps is None
    assert (len(clip) - 1) / rate == pytest.approx((1748 - 1686) / 60)
    assert load("utkinect", subjects=1, fps=12).clips.timed(0)[1] == 12


def test_a_given_frame_rate_wins():
    assert (load("synthetic").fps, load("synthetic", "both", fps=12).clips.fps) == (30, 12)
    with pytest.raises(ValueError, match="fps"):
        load("synthetic", fps=0)


def test_g3d_files_are_joined_into_clips(real_data):
    data = real_data("g3d", "skeleton")
    clips = by_name(data)
    assert sum(map(len, clips.values())) == 59842
    assert (len(clips["7/Clap/259"]), len(clips["10/SteerCentre/75"])) == (80, 278)
    unusual = {action: count for action, count in Counter(data.labels).items() if count != 30}
    assert unusual == {"aim and fire gun": 90, "jump": 33, "crouch": 31, "throw bowling ball": 29}


def test_n_ucla_is_tested_on_its_third_view(real_data):
    data = real_data("n-ucla", "skeleton")
    (split,) = make_splits(data)
    assert (len(split.train), len(split.test)) == (1020, 464)
    assert all(name.endswith("v03") for name in data.clips[split.test].names)
    assert not is_cross_subject(data, [split])
    assert all(np.isin(np.r_[s.train, s.test], split.train).all() for s in development_splits(data))
    assert data.labels[data.clips.names.index("a11_s01_e00_v01")] == "throw"


def test_n_uclas_caveat_counts_its_copied_clips(real_data):
    data = real_data("n-ucla", "skeleton")
    training = {clip.tobytes() for clip in data.clips[data.test_fold < 0]}
    test = data.subset(data.test_fold == 0)
    copied = np.array([clip.tobytes() in training for clip in test.clips])
    assert f"{copied.sum()} of the {len(test)} test clips" in data.caveat
    assert (copied == np.isin(test.labels, ["pick up with two hands", "drop trash"])).all()


def test_sbu_is_two_upright_people_in_metres(real_data):
    data = real_data("sbu", "skeleton")
    assert {clip.shape[1:] for clip in data.clips} == {(2, 15, 3)}
    # The file has 0.21496, 0.32665, 1.7849 for this head.
    np.testing.assert_allclose(data.clips[0][0, 0, 0], [0.72970, 0.33283, 2.28467], atol=1e-5)
    frames = np.concatenate(list(data.clips))
    assert 1.2 < np.median(frames[..., 0, 1] - frames[..., 11, 1]) < 1.8
    gaps = [np.linalg.norm(clip[:, 0, 2] - clip[:, 1, 2], axis=1) for clip in data.clips]
    change = np.array([gap[-1] - gap[0] for gap in gaps])
    assert (
        change[data.labels == "approaching"].mean() < 0 < change[data.labels == "departing"].mean()
    )


def test_sbu_has_five_folds_that_share_people(real_data):
    data = real_data("sbu", "skeleton")
    splits = make_splits(data, "standard")
    assert [len(set(data.subjects[split.test])) for split in splits] == [4, 4, 4, 4, 5]
    assert set(data.subjects[splits[2].test]) == {"s01s03", "s01s07", "s07s01", "s07s03"}
    assert sum(len(split.test) for split in splits) == 282
    assert not is_cross_subject(data, splits)


def test_sfinge_has_cut_clips_and_streams(real_data):
    data = real_data("sfinge", "skeleton")
    assert (data.subjects, default_protocol(data)) == (None, "standard")
    assert [len(split.test) for split in make_splits(data)] == [78] * 6
    np.testing.assert_array_equal(data.clips[0][0, 1], [0.1665644, 2.3897, 0.3189481])
    streams = sfinge_recordings()
    assert (len(streams), sum(len(stream.spans) for stream in streams)) == (72, 278)
    assert all(stream.spans[-1].end <= stream.times[-1] for stream in streams)
    (third,) = sfinge_recordings(3)
    in_frames = [
        (label, round(start * 20), round(end * 20)) for start, end, label, _ in third.spans
    ]
    assert in_frames == [("three", 31, 56), ("swipe right", 79, 107), ("swipe V", 135, 165)]
    assert (third.layout, third.rate) == ("leap", pytest.approx(20))
    with pytest.raises(ValueError, match="from 1 to 72"):
        sfinge_recordings([73])


@pytest.mark.parametrize("name", SIZES)
def test_filters_give_the_same_clips_as_a_subset(real_data, name):
    data = real_data(name, "skeleton")
    actions = data.actions[5], data.actions[2]
    part = load(name, "skeleton", actions=actions, subjects=np.array([3, 8]))
    expected = data.subset(np.isin(data.labels, actions) & np.isin(data.subjects, [3, 8]))
    assert (part.clips.names, part.actions) == (expected.clips.names, actions[::-1])
    assert all(map(np.array_equal, part.clips, expected.clips))


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("msr", {}, "neither a folder nor one of msr-action3d"),
        ("", {}, "neither a folder"),
        ("g3d", {"kind": "depth"}, "kind= must be one of 'skeleton'"),
        ("synthetic", {"kind": "rgb"}, "kind.* must be"),
        ("g3d", {"actions": ["wave", "swim"]}, "no action 'swim'.*'walk'"),
        ("utd-mhad", {"subjects": [9]}, "no subject 9"),
        ("sfinge", {"subjects": 1}, "does not say who"),
        ("utd-mhad", {"subjects": []}, "No clip"),
        ("utd-mhad", {"layout": "kinect2"}, "layout= can be given for a folder"),
    ],
)
def test_a_mistake_is_named_before_any_file_is_needed(
    name, arguments, message, monkeypatch, tmp_path
):
    monkeypatch.setenv("ACTLIB_DATA", str(tmp_path))
    with pytest.raises(ValueError, match=message):
        load(name, **arguments)


def test_a_folder_is_a_data_set(tmp_path):
    data = load("Synthetic", "skeleton", subjects=1)
    for name, label, clip in zip(data.clips.names, data.labels, data.clips, strict=True):
        (tmp_path / label).mkdir(exist_ok=True)
        np.save(tmp_path / label / name, clip)
    mine = load(tmp_path, actions="kick")
    assert (mine.kind, list(mine.labels)) == ("skeleton", ["kick"] * 3)


def test_the_manifests_and_archives_are_whole():
    sizes = [len(manifest(source)) for source in MIRRORS]
    assert sizes == [567, 567, 21, 861, 861, 1464, 1484, 282, 541]
    assert MIRRORS["n-ucla"].archive.endswith("/data/NW-UCLA/all_sqe.zip")
