import json
import pickle
import unicodedata

import numpy as np
import pytest
from PIL import Image

import actlib
from actlib.data.folder import load_folder
from actlib.data.synthetic import skeleton_clip
from actlib.skeleton.named_layouts import LAYOUTS

pytestmark = pytest.mark.filterwarnings("error")


def skeleton(mark, joints=20, size=3):
    return np.arange(joints * size).reshape(joints, size) + np.full((6, 1, 1), mark + 0.5)


def depth(mark):
    return np.full((6, 8, 10), mark + 1, np.uint16)


def save(root, files):
    for name, content in files.items():
        (path := root / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            path.write_bytes(content.encode())
        elif path.suffix == ".npy":
            np.save(path, content)
        else:
            path.mkdir()
            for number, frame in enumerate(content):
                Image.fromarray(frame).save(path / f"{number}.png")
    return root


def test_a_subfolder_for_each_action(tmp_path):
    names = ["007/a.npy", "wave/2.npy", "wave/10.npy", "wave/ann.npy", "挥手 (fast)/a.npy"]
    strays = [".DS_Store", "spans.csv", "wave/._2.npy", "wave/Thumbs.db", "__MACOSX/wave/2.npy",
              ".ipynb_checkpoints/a.csv"]  # fmt: skip
    save(tmp_path, {name: skeleton(n) for n, name in enumerate(names)})
    data = load_folder(save(tmp_path, dict.fromkeys(strays, "Recorded in room 4 on a Tuesday")))
    assert (data.kind, data.layout, data.subjects) == ("skeleton", "kinect1", None)
    assert list(data.clips.names) == names
    assert data.labels.tolist() == ["007", "wave", "wave", "wave", "挥手 (fast)"]
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(data.clips[2:3]))[0], skeleton(2))


def test_folders_of_frames_are_clips(tmp_path):
    files = {
        "clap/a": depth(0),
        "clap/a/times.csv": "0\n33\n",
        "clap/b.npy": depth(1),
        "wave": depth(2),
    }
    with pytest.warns(UserWarning, match="left out 1 .*times.csv"):
        data = load_folder(save(tmp_path, files))
    assert (data.kind, data.layout) == ("depth", None)
    read = {name: clip.max() for name, clip in zip(data.clips.names, data.clips, strict=True)}
    assert read == {"clap/a": 1, "clap/b.npy": 2, "wave": 3}


def test_a_link_back_up_the_tree_is_not_followed(tmp_path):
    save(tmp_path, {"wave/a.npy": skeleton(0)})
    (tmp_path / "wave" / "up").symlink_to(tmp_path)
    assert len(load_folder(tmp_path)) == 1


@pytest.mark.parametrize(
    "name",
    [
        "loose.npy",
        "wave/b.bvh",
        "wave/b.npy.zip",
        "wave/take",
        "wave/a.tif",
        "wave/b/1.jpg",
        "README.md",
        "wave/notes.txt",
        "wave/spans.csv",
    ],
)
def test_no_recording_is_dropped_in_silence(tmp_path, name):
    with pytest.warns(UserWarning, match=f"left out 1 .*{name}"):
        assert len(load_folder(save(tmp_path, {"wave/a.npy": skeleton(0), name: "1 2 3"}))) == 1


def test_a_damaged_clip_is_an_error(tmp_path):
    data = load_folder(save(tmp_path, {"wave/a.txt": "", "wave/b.npy": skeleton(0)}))
    with pytest.raises(ValueError, match=r"a\.txt: the file is empty"):
        data.clips[0]


CLIPS = {"clips/a.npy": skeleton(0), unicodedata.normalize("NFD", "clips/é.npy"): skeleton(1)}


@pytest.mark.parametrize(
    "table",
    [
        'file,label,subject\nclips/a.npy,NA,1\nclips/é.npy,"sit; then, stand",12\n',
        'clips/a.npy,NA,1\nclips/é.npy,"sit; then, stand",12',
        "\ufeffMy clips;;\r\n\r\nSubject ID; LABEL ;File name\r\n01;NA;clips\\A.NPY\r\n;;\r\n"
        '1,2E+01;"sit; then, stand";.\\clips\\é\r\n',
        "\tfile\taction\tperson\tnotes\n0\t{root}/clips/a.npy\tNA\t1\n"
        "1\tclips/é.npy\tsit; then, stand\t12\tok",
    ],
)
def test_labels_csv_as_people_save_it(tmp_path, table):
    data = load_folder(save(tmp_path, CLIPS | {"Labels.CSV": table.format(root=tmp_path)}))
    assert data.labels.tolist() == ["NA", "sit; then, stand"]
    assert data.test_fold is None
    assert data.subjects.tolist() == [1, 12]
    np.testing.assert_array_equal(data.clips[1], skeleton(1))


@pytest.mark.parametrize(
    ("cells", "subjects"), [(("", ""), None), (("Ann", "ANN"), ["Ann", "Ann"])]
)
def test_subjects_may_be_blank_or_names(tmp_path, cells, subjects):
    table = "file,label,subject\nclips/a.npy,x,{}\nclips/é.npy,y,{}".format(*cells)
    found = load_folder(save(tmp_path, CLIPS | {"labels.csv": table})).subjects
    assert (found if found is None else found.tolist()) == subjects


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("clips/b.npy,y,2", "there is no 'clips/b.npy'"),
        ("../outside.npy,y,2", "there is no"),
        ("clips/a.npy,y,2", "already listed on line 2"),
        ("clips/é.npy,,2", "action is missing"),
        ("clips/é.npy,y,NaN", "subject is missing"),
        ("clips/é.npy,y", "subject is missing"),
        ("clips/é.npy,sit, stand,2", "4 cells"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, cause):
    save(tmp_path, {"outside.npy": skeleton(0)})
    root = save(
        tmp_path / "in", CLIPS | {"labels.csv": f"file,label,subject\nclips/a.npy,x,1\n{row}"}
    )
    with pytest.raises(ValueError, match=f"labels.csv: line 3.*{cause}"):
        load_folder(root)


def test_unlisted_clips_and_near_identical_labels_are_reported(tmp_path):
    with pytest.warns(UserWarning, match="left out 1"):
        load_folder(save(tmp_path, CLIPS | {"labels.csv": "file,label\nclips/a.npy,x"}))
    with pytest.warns(UserWarning, match="differ only in case"):
        load_folder(
            save(tmp_path, {"labels.csv": "file,label\nclips/a.npy,Wave\nclips/é.npy,wave"})
        )


def test_every_bad_row_is_named_at_once(tmp_path):
    table = "file,label\nclips/b,x\nclips/a.npy,x\nclips/é.npy,\nclips/c,y"
    with pytest.raises(ValueError, match=r"(?s)line 2.*clips/b.*line 4.*action.*line 5.*clips/c"):
        load_folder(save(tmp_path, CLIPS | {"labels.csv": table}))


def test_one_cause_in_many_files_is_said_once(tmp_path):
    with pytest.raises(ValueError, match=r"a\.csv, .*b\.csv, .*c\.csv: the file is empty") as error:
        load_folder(save(tmp_path, {f"wave/{name}.csv": "" for name in "abc"}))
    assert str(error.value).count("is empty") == 1


def test_takes_may_be_folders_of_frames_under_people(tmp_path):
    takes = ["ann/clap/0", "ann/wave/0", "bo/clap/0"]
    frames = {
        f"{take}/{frame}.npy": skeleton(10 * mark + frame)[0]
        for mark, take in enumerate(takes)
        for frame in range(4)
    }
    data = load_folder(save(tmp_path, frames), pattern="{subject}/{action}/*")
    assert (data.clips.names, data.subjects.tolist()) == (takes, ["ann", "ann", "bo"])
    assert data.clips[2][:, 0, 0].tolist() == [20.5, 21.5, 22.5, 23.5]


def test_a_folder_of_nothing_but_bad_files_names_them(tmp_path):
    with pytest.raises(ValueError, match=r"(?s)a\.npy.*b\.csv"):
        load_folder(save(tmp_path, {"clap/a.npy": "1 2 3", "wave/b.csv": ""}))


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        ("1 1.0", "1 1"),
        ("2.0 01", "2 01"),
        ("01 1.00", "1 1"),
        ("1.1 1.10", "1.1 1.10"),
        ("NA None", "NA None"),
    ],
)
def test_a_whole_number_is_one_label_however_it_is_written(tmp_path, cells, labels):
    table = "file,label\nclips/a.npy,{}\nclips/é.npy,{}".format(*cells.split())
    assert (
        load_folder(save(tmp_path, CLIPS | {"labels.csv": table})).labels.tolist() == labels.split()
    )


@pytest.mark.parametrize(
    ("column", "folds"),
    [("Split Test TRAIN", [0, -1]), ("usage training val", [-1, 0]), ("set 1 2", None)],
)
def test_a_column_gives_the_split(tmp_path, column, folds):
    table = "file,label,{}\nclips/a.npy,x,{}\nclips/é.npy,y,{}".format(*column.split())
    found = load_folder(save(tmp_path, CLIPS | {"labels.csv": table})).test_fold
    assert (found if found is None else found.tolist()) == folds


def test_an_unknown_part_is_refused(tmp_path):
    table = "file,label,split\nclips/a.npy,x,train\nclips/é.npy,y,1"
    with pytest.raises(ValueError, match="line 3: the split '1'"):
        load_folder(save(tmp_path, CLIPS | {"labels.csv": table}))


def test_folders_give_the_split_and_the_subjects(tmp_path):
    names = [
        "test/p3/clap/a.npy",
        "train/p1/clap/a.npy",
        "train/p1/wave/a.npy",
        "val/p2/wave/a.npy",
    ]
    data = load_folder(save(tmp_path, {name: skeleton(n) for n, name in enumerate(names)}))
    assert data.labels.tolist() == ["clap", "clap", "wave", "wave"]
    assert data.subjects.tolist() == ["p3", "p1", "p1", "p2"]
    assert data.test_fold.tolist() == [0, -1, -1, -1]


def test_a_pattern_adds_to_the_folders_and_names_what_it_leaves_out(tmp_path):
    names = ["clap/ann-1.npy", "wave/bo-2.npy", "wave/spare.npy"]
    save(tmp_path, {name: skeleton(n) for n, name in enumerate(names)})
    with pytest.warns(UserWarning, match="left out 1 .*spare"):
        data = load_folder(tmp_path, pattern="{subject}-{take}")
    assert (data.labels.tolist(), data.subjects.tolist()) == (["clap", "wave"], ["ann", "bo"])


def test_copies_under_two_subjects_are_named_by_an_evaluation(tmp_path):
    files = {
        f"s{subject}/{action}/{take}.npy": skeleton_clip(action, subject, take)
        for subject in (1, 2)
        for action in ("clap", "kick")
        for take in (1, 2)
    }
    files["s2/kick/2.npy"] = files["s1/kick/1.npy"]
    data = load_folder(save(tmp_path, files))
    with pytest.warns(UserWarning, match=r"clip: s1/kick/1.npy = s2/kick/2.npy\.$"):
        actlib.evaluate(actlib.SkeletonClassifier(), data)


def test_every_unused_file_can_be_seen(tmp_path):
    strays = [f"wave/{number}.bvh" for number in range(12)]
    save(tmp_path, {"wave/a.npy": skeleton(0)} | dict.fromkeys(strays, "HIERARCHY"))
    with pytest.warns(UserWarning, match="and 2 more.*`unused` lists them all"):
        assert list(load_folder(tmp_path).unused) == strays


def test_a_session_is_not_taken_for_the_subject(tmp_path):
    save(tmp_path, {"p01/s1/wave/a.npy": skeleton(0), "p02/s1/wave/a.npy": skeleton(1)})
    with pytest.raises(ValueError, match="subject could be p01 or s1"):
        load_folder(tmp_path)
    data = load_folder(tmp_path, pattern="{subject}/*/{action}/*")
    assert data.subjects.tolist() == ["p01", "p02"]


def test_pairs(tmp_path):
    table = "skeleton,depth,label\ns.npy,frames,wave"
    save(tmp_path, {"s.npy": skeleton(0), "frames": depth(0), "labels.csv": table})
    data = load_folder(tmp_path)
    assert (data.kind, data.layout) == ("both", "kinect1")
    for found, expected in zip(data.clips[0], (depth(0), skeleton(0)), strict=True):
        np.testing.assert_array_equal(found, expected)
    np.testing.assert_array_equal(load_folder(tmp_path, "depth").clips[0], depth(0))


def test_mixed_kinds_need_a_choice(tmp_path):
    save(tmp_path, {"wave/s.npy": skeleton(0), "wave/d.npy": depth(0)})
    with pytest.raises(ValueError, match="kind="):
        load_folder(tmp_path)
    with pytest.warns(UserWarning, match="wave/s.npy"):
        assert list(load_folder(tmp_path, "depth").clips.names) == ["wave/d.npy"]


@pytest.mark.parametrize(
    ("joints", "size", "layout"),
    [(20, 3, "kinect1"), (33, 2, "mediapipe"), (15, 3, None)],
)
def test_the_layout_follows_from_the_count_only_where_that_is_enough(
    tmp_path, joints, size, layout
):
    assert load_folder(save(tmp_path, {"a/a.npy": skeleton(0, joints, size)})).layout == layout


@pytest.mark.parametrize(
    ("names", "layout"),
    [
        (LAYOUTS["h36m"].names, "h36m"),
        (LAYOUTS["coco17"].names[:17], "coco17-3d"),
        (["nose", "neck", *"abcdefghijklmnopqrstuvw"], None),
    ],
)
def test_the_layout_follows_from_the_names(tmp_path, names, layout):
    table = "joint,x,y,z\n" + "".join(f"{name},1,2,3\n" for name in names)
    assert load_folder(save(tmp_path, {"a/a.csv": table})).layout == layout


def test_an_empty_or_missing_folder(tmp_path):
    with pytest.raises(ValueError, match="no labelled clips"):
        load_folder(tmp_path)
    with pytest.raises(FileNotFoundError):
        load_folder(tmp_path / "absent")


def test_a_json_clip_that_starts_with_nobody_is_read(tmp_path):
    clip = skeleton(0, 33)
    frames = [[]] * 450 + [[dict(zip("xyz", x, strict=True)) for x in f] for f in clip.tolist()]
    data = load_folder(save(tmp_path, {"wave/a.json": json.dumps(frames)}))
    np.testing.assert_allclose(data.clips[0][-6:], clip)


def test_a_pattern_picks_the_files_that_lie_beside_pictures(tmp_path):
    table = "\n".join(" ".join(map(str, frame.ravel())) for frame in skeleton(0))
    for take in ("gesture_1/subject_1/essai_1", "gesture_2/subject_1/essai_1"):
        save(tmp_path, {take: depth(0), f"{take}/in_world.txt": table, f"{take}/image.txt": "1 2"})
    with pytest.warns(UserWarning, match="left out 4 .*image.txt"):
        data = load_folder(tmp_path, layout="kinect1", pattern="{action}/{subject}/*/in_world.txt")
    assert data.labels.tolist() == ["gesture_1", "gesture_2"]
    assert data.subjects.tolist() == ["subject_1"] * 2
    np.testing.assert_array_equal(data.clips[1], skeleton(0))


def test_a_run_of_unreadable_files_does_not_stop_loading(tmp_path):
    files = {f"clap/{n}.csv": "" for n in range(25)} | {
        f"wave/{n}.npy": skeleton(n) for n in range(9)
    }
    data = load_folder(save(tmp_path, files))
    assert (len(data), data.layout) == (34, "kinect1")


def test_the_home_folder_and_a_given_rate(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    save(tmp_path, {"mine/wave/a.npy": skeleton(0)})
    assert load_folder("~/mine").clips.timed(0)[1] is None
    assert load_folder("~/mine", fps=12).clips.timed(0)[1] == pytest.approx(12)


def test_a_header_with_no_label_is_not_taken_for_a_title(tmp_path):
    with pytest.raises(ValueError, match="needs a header"):
        load_folder(
            save(tmp_path, CLIPS | {"labels.csv": "file,subject\nclips/a.npy,1\nclips/é.npy,2"})
        )


def test_the_kind_picks_between_frames_and_the_file_beside_them(tmp_path):
    save(tmp_path, {"wave/take1": depth(0), "wave/take1/body.npy": skeleton(0)})
    for kind, name in (("depth", "wave/take1"), ("skeleton", "wave/take1/body.npy")):
        with pytest.warns(UserWarning, match="left out"):
            assert load_folder(tmp_path, kind).clips.names == [name]
