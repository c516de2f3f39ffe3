import csv
import io
import json
import os
import subprocess
import sys
from dataclasses import asdict

import numpy as np
import pytest
from PIL import Image

import actlib
from actlib.cli import arguments, evaluate, main
from actlib.cli.output import print_csv
from actlib.data.synthetic import make_dataset
from actlib.protocols import PROTOCOLS
from actlib.skeleton.named_layouts import LAYOUTS

LABELS = {"wave left": "=1+1", "squat": "蹲\x1b[2J"}
DATA = make_dataset("both", subjects=4, takes=1, actions=LABELS, size=(48, 64), frames=16)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Folders of depth, skeletons, both, and variations on them. Clips 0-3 wave and 4-7 squat."""
    home = tmp_path_factory.mktemp("recordings")
    variations = {
        "depth": {"file": lambda d, s: d},
        "room": {"file": lambda d, s: np.where(d > 0, d, 6000)},
        "skeleton": {"file": lambda d, s: s},
        "reversed": {"file": lambda d, s: s[:, ::-1]},
        "seventeen": {"file": lambda d, s: s[:, :17]},
        "both": {"depth": lambda d, s: d, "skeleton": lambda d, s: s},
    }
    for name, columns in variations.items():
        (home / name).mkdir()
        rows = [[*columns, "label", "subject"]]
        for row, pair in enumerate(DATA.clips):
            files = [f"{column[0]}{row}.npy" for column in columns]
            for file, make in zip(files, columns.values(), strict=True):
                np.save(home / name / file, make(*pair))
            rows.append([*files, LABELS[DATA.labels[row]], DATA.subjects[row]])
        with open(home / name / "labels.csv", "w", encoding="utf-8", newline="") as table:
            csv.writer(table).writerows(rows)
    assert main(["train", str(home / "skeleton"), "-o", str(home / "model")]) == 0
    return home


@pytest.fixture
def run(home, capsys, monkeypatch):
    monkeypatch.chdir(home)

    def run(line, *more):
        capsys.readouterr()
        status = main([*line.split(), *map(str, more)])
        out, err = capsys.readouterr()
        assert "\x1b" not in out + err
        return status, out, err

    return run


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "actlib", "train", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "actlib.cli" in done.stderr and "numpy" not in done.stderr
    assert all(
        name in "".join(done.stdout.split()) for name in [*LAYOUTS, *actlib.datasets.NAMES[-3:]]
    )
    assert list(arguments._PROTOCOLS) == list(PROTOCOLS)


@pytest.mark.parametrize(
    ("line", "classifier"),
    [
        ("depth", actlib.StacogClassifier()),
        ("depth --method stacog-robust", actlib.StacogClassifier.robust()),
        ("skeleton", actlib.SkeletonClassifier("kinect1")),
        ("both --method nlds", actlib.NldsClassifier("kinect1")),
    ],
)
def test_evaluate_agrees_with_the_library(run, line, classifier):
    status, out, err = run(f"evaluate {line} --json --protocol first-half --jobs 1")
    data = actlib.datasets.load(line.split()[0], classifier.kind)
    expected = actlib.evaluate(classifier, data, "first-half").to_dict()
    assert (status, err) == (0, "")
    assert json.loads(out) | {"times": 0} == json.loads(json.dumps(expected)) | {"times": 0}


def test_evaluate_prints_a_summary(run):
    status, out, _ = run("evaluate skeleton --per-class")
    assert status == 0 and "100.0% (4 of 4 clips)" in out and "蹲\\x1b[2J  100.0%" in out


def test_train_then_predict(run, tmp_path):
    assert run("train depth -o", tmp_path / "m")[0] == 0
    model = actlib.load(tmp_path / "m")
    data = actlib.datasets.load("depth")
    expected = actlib.StacogClassifier.robust().fit(data.clips, data.labels, data.subjects)
    assert model.get_params() == expected.get_params() and model.sharpness_ == expected.sharpness_
    status, out, _ = run("predict --json", tmp_path / "m", "depth/f0.npy", "depth/f7.npy")
    records = json.loads(out)
    assert status == 0 and [record["label"] for record in records] == list(LABELS.values())
    best = expected.predict_proba(data.clips[[0, 7]]).max(axis=1)
    assert [record["probability"] for record in records] == best.tolist()


def test_an_action_never_trained_on_is_marked_in_every_format(run, tmp_path):
    np.save(new := tmp_path / "new.npy", make_dataset("skeleton", actions=["throw"]).clips[0])
    line = "predict model skeleton/f0.npy"
    assert ["doubtful" in row for row in run(line, new)[1].splitlines()] == [False, False, True]
    assert [row[-1] for row in csv.reader(run(line, new, "--csv")[1].splitlines())][1:] == [
        "yes",
        "no",
    ]
    assert [record["known"] for record in json.loads(run(line, new, "--json")[1])] == [True, False]


def test_a_label_is_explained(run):
    status, out, _ = run("predict model skeleton/f7.npy --explain")
    assert status == 0 and "f7.npy" in out.partition("similarity")[2] and "left_hip" in out
    (record,) = json.loads(run("predict model skeleton/f7.npy --explain --json")[1])
    assert record["nearest"][0]["name"] == "f7.npy"


def test_a_given_test_part_is_not_trained_on(run, tmp_path):
    for row, (_, skeleton) in enumerate(DATA.clips):
        folder = tmp_path / "set" / ("train" if row % 4 else "test") / DATA.labels[row]
        folder.mkdir(parents=True, exist_ok=True)
        np.save(folder / f"{row}.npy", skeleton)
    assert run("train", tmp_path / "set", "-o", tmp_path / "m")[0] == 0
    assert len(actlib.load(tmp_path / "m").targets_) == 6


def test_fusion_takes_pairs(run, tmp_path):
    assert run("train both -o", tmp_path / "m")[0] == 0
    files = ["both/d0.npy", "both/s0.npy", "both/s7.npy", "both/d7.npy"]
    status, out, err = run("predict --csv", tmp_path / "m", *files)
    header, row = csv.reader(io.StringIO(out))
    assert header[:3] == ["depth", "skeleton", "label"] and row[:3] == [*files[:2], "'=1+1"]
    assert status == 1 and "where the model needs depth" in err
    assert "takes pairs" in run("predict", tmp_path / "m", files[0])[2]


def test_unreadable_clips_do_not_stop_the_rest(run, tmp_path):
    (tmp_path / "cut.npy").write_bytes(b"\x93NUMPY")
    np.save(tmp_path / "lost.npy", np.zeros((9, 20, 3)))
    bad = [tmp_path / "cut.npy", tmp_path / "lost.npy", "absent.csv", "seventeen/f0.npy"]
    status, out, err = run("predict model skeleton/f0.npy", *bad, "skeleton/f7.npy")
    assert status == 1
    assert [line.split()[1] for line in out.splitlines()] == ["label", "=1+1", "蹲\\x1b[2J"]
    assert all(str(file) in line for file, line in zip(bad, err.splitlines(), strict=True))
    (record,) = json.loads(run("predict model absent.csv --json")[1])
    assert record["label"] is None and "No such file" in record["error"]


@pytest.mark.parametrize("text", ["=1", "+1", "-1", "@a", " =1", "a;=1", '"=1'])
def test_csv_holds_no_formula(text, capsys):
    print_csv([[text, "\t=1", "a,b", -1]])
    (row,) = csv.reader(io.StringIO(capsys.readouterr().out))
    assert row[0].split(";")[-1][0] == "'" and row[0].replace("'", "") == text
    assert row[1:] == ["\\t=1", "a,b", "-1"]


def test_the_model_remembers_how_files_are_read(run, tmp_path):
    order, model = ",".join(map(str, range(19, -1, -1))), tmp_path / "m"
    assert run(f"train reversed --joint-order {order} -o", model)[::2] == (0, "")
    expected = run("predict model skeleton/f0.npy")[1].split()[-2:]
    assert run("predict", model, "reversed/f0.npy")[1].split()[-2:] == expected
    assert run("predict --joint-order=", model, "skeleton/f0.npy")[1].split()[-2:] == expected


def test_joints_in_a_wrong_order_are_refused(run):
    status, _, err = run("evaluate reversed")
    assert status == 1 and "--joint-order" in err
    _, out, err = run("predict model reversed/f0.npy")
    assert "doubtful" in out and "--joint-order" in err


def test_a_layout_of_your_own(run, tmp_path):
    (tmp_path / "suit.json").write_text(json.dumps(asdict(LAYOUTS["kinect1"]) | {"up": "z"}))
    assert (
        run("train skeleton --up=y -o", tmp_path / "m", "--layout", tmp_path / "suit.json")[0] == 0
    )
    assert actlib.load(tmp_path / "m").layout == LAYOUTS["kinect1"]


@pytest.mark.parametrize("way", ["range", "room.png", "room.npy", "clip.npy"])
def test_removing_the_room(run, tmp_path, way):
    room = np.full((48, 64), 6000, np.uint16)
    Image.fromarray(room).save(tmp_path / "room.png")
    np.save(tmp_path / "room.npy", room)
    np.save(tmp_path / "clip.npy", [room] * 8)
    option = ["--depth-range", 100, 5000] if way == "range" else ["--background", tmp_path / way]
    assert run("train room -o", tmp_path / "m", *option)[0] == 0
    assert "=1+1" in run("predict", tmp_path / "m", "room/f0.npy")[1]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("evaluate nowhere", "neither a folder"),
        ("evaluate room", "--depth-range"),
        ("evaluate seventeen", "--layout"),
        ("evaluate skeleton --layout kinect9", "Unknown layout"),
        ("evaluate skeleton --layout absent.json", "absent.json"),
        ("evaluate skeleton --up=w", "up must be"),
        ("evaluate skeleton --method stacog", "no depth clips"),
        ("evaluate skeleton --depth-range 1 2", "does not apply"),
        ("evaluate skeleton --protocol action-sets", "msr-action3d"),
        ("evaluate depth --depth-range 2 1", "near, far"),
        ("evaluate depth --background absent.png", "absent.png"),
        ("predict absent skeleton/f0.npy", "absent: No such file"),
        ("predict skeleton/f0.npy model", "not an actlib model"),
        ("train nowhere -o absent/model", "absent/model: No such file"),
        ("train nowhere -o depth --force", "folder"),
        ("train nowhere -o model", "--force"),
    ],
)
def test_mistakes_get_one_line(run, line, cause):
    status, out, err = run(line)
    assert (status, out) == (1, "") and cause in err
    assert err.startswith("actlib: error: ") and err.count("\n") == 1


@pytest.mark.parametrize("line", ["", "evaluate --jobs 0", "train skeleton", "evaluate --method x"])
def test_wrong_usage_exits_with_2(run, line):
    with pytest.raises(SystemExit, match="2"):
        run(line)


def test_a_file_is_replaced_only_by_force_and_only_by_a_model(run, tmp_path):
    (file := tmp_path / "thesis").write_text("precious")
    assert run("train skeleton -o", file)[0] == run("train room --force -o", file)[0] == 1
    assert file.read_text() == "precious"
    assert run("train skeleton --force -o", file)[0] == 0 and actlib.load(file).kind == "skeleton"


def test_ctrl_c_is_quiet(run, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(evaluate, "load_data", interrupt)
    assert run("evaluate") == (130, "", "")


def test_a_closed_pipe_is_quiet(home):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "actlib", "predict", "model", "skeleton/f7.npy"]
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run(command, cwd=home, env=environment, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")
