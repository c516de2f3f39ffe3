import csv
import io
import json
import re

import numpy as np
import pytest
from PIL import Image

import actlib
from actlib.cli import main
from actlib.data.synthetic import make_dataset
from actlib.models.file import read_model
from actlib.stream import NO_ACTION, StreamRecogniser, load_takes

SQUAT = "=<b>squat\x1b"


def write_take(folder, subject, kind="skeleton"):
    """Save a kick, three squats and an unmarked wave, and give the rows that mark them."""
    actions = ["kick", "squat", "wave left"]
    data = make_dataset(kind, subjects=subject, takes=3, actions=actions, size=(48, 64), frames=40)
    data = data.subset(data.subjects == subject)
    clips = [data.clips[row] for row in (0, 3, 4, 5, 6)]
    parts = {"depth": 0, "skeleton": 1} if kind == "both" else {"": slice(None)}
    for name, part in parts.items():
        (folder / name).mkdir(exist_ok=True)
        np.save(folder / name / f"s{subject}.npy", np.concatenate([clip[part] for clip in clips]))
    labels = enumerate(["kick", *[SQUAT] * 3])
    return [[f"s{subject}.mp4", subject, 2 * n, 2 * n + 1.95, label] for n, label in labels]


def write_table(path, rows):
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["file", "subject", "start", "end", "label"], *rows])


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("takes")
    write_table(home / "spans.csv", [row for n in (1, 2, 3) for row in write_take(home, n)])
    assert main(["train", str(home), "--fps", "20", "-o", str(home / "model")]) == 0
    write_table(home / "truth.csv", write_take(home, 4))
    return home


@pytest.fixture
def run(home, capsys, monkeypatch):
    monkeypatch.chdir(home)

    def run(line, status=0):
        capsys.readouterr()
        assert main(line.split()) == status
        return capsys.readouterr()

    return run


def test_every_format_holds_the_same_spans(run):
    (record,) = json.loads(run("detect model s4.npy --json").out)["recordings"]
    assert record["counts"] == {"kick": 1, SQUAT: 3} and record["seconds"] == 10
    starts = [span["start"] for span in record["spans"]]
    # Moved by a third of its 2 seconds, a span still has the usual intersection over union of 0.5.
    assert starts == pytest.approx([0, 2, 4, 6], abs=2 / 3)

    rows = list(csv.DictReader(io.StringIO(run("detect model s4.npy --csv").out)))
    assert [float(row["start"]) for row in rows] == starts
    assert (rows[3]["label"], rows[3]["repetition"]) == ("'=<b>squat\\x1b", "3")
    for form, mark in (("srt", ","), ("vtt", ".")):
        text = run(f"detect model s4.npy --{form}").out
        cues = re.findall(rf"^\d\n00:00:(\d\d)[{mark}](\d\d\d) --> ", text, re.M)
        assert [float(".".join(cue)) for cue in cues] == starts and "<b>" not in text
        assert text.startswith("WEBVTT") == (form == "vtt")
    table = run("detect model s4.npy")
    assert "Counts: =<b>squat\\x1b 3, kick 1" in table.out and "20 frames a second" in table.err


def test_scores_and_timeline(run):
    line = "detect model s4.npy --truth truth.csv --fps 20 --live"
    scores = json.loads(run(f"{line} --json --timeline t.png").out)["scores"]
    # An action must be reported before the next one, of 2 seconds, is over.
    assert scores["f1"] == 1 and 0 < scores["delay"] < 2 and Image.open("t.png").width > 500
    assert re.search(r"found +4 of 4", run(line).out)


def test_a_bad_recording_does_not_stop_the_others(run):
    printed = run("detect model absent.npy s4.npy", 1)
    assert "absent.npy" in printed.err and "kick 1" in printed.out


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train . -o other", "--fps"),
        ("train . -o other --fps 200", "frame rate wrong"),
        ("train . -o other --fps 20 --unit ms", "under two frames"),
        ("train s1.npy --spans truth.csv -o other --fps 20", "no recording named 's4.mp4'"),
        ("detect model s1.npy --truth truth.csv --fps 20", "no row of --truth"),
        ("detect model s1.npy s2.npy --srt", "one recording"),
        ("detect model s1.npy --timeline s1.npy", "--timeline draws"),
        ("detect model s1.npy --strictness 3", "--strictness must"),
    ],
)
def test_refusals(run, line, cause):
    assert cause in run(line, 1).err


def test_a_table_in_frames_that_is_named_after_its_recording(home, tmp_path):
    (tmp_path / "s2.txt").write_text("first frame\tlast frame\taction\n40\t79\tsquat")
    (take,) = load_takes(home, tmp_path / "s2.txt", fps=20)
    assert np.array_equal(take.clip(*take.spans[0][:2]), np.load(home / "s2.npy")[40:80])


def test_fusion_from_uncut_pairs(run, tmp_path):
    write_table(
        tmp_path / "spans.csv", [r for n in (1, 2) for r in write_take(tmp_path, n, "both")]
    )
    assert "FusionClassifier" in run(f"train {tmp_path} --fps 20 -o {tmp_path}/model").out
    pair = f"{tmp_path}/depth/s1.npy {tmp_path}/skeleton/s1.npy"
    assert "squat\\x1b 3, kick 1" in run(f"detect {tmp_path}/model {pair}").out


def write_joints(path, clip, **columns):
    """Save a table of joints, with these columns in front."""
    header = [*columns, *(f"j{joint}_{axis}" for joint in range(20) for axis in "xyz")]
    rows = zip(*columns.values(), *clip.reshape(len(clip), -1).round(4).T, strict=True)
    path.parent.mkdir(exist_ok=True)
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])


def starts_of(printed):
    return [span["start"] for span in json.loads(printed.out)["recordings"][0]["spans"]]


def test_results_are_on_the_clock_of_a_file_that_starts_late_and_skips(run, tmp_path):
    frames = np.arange(200) + 300 + 100 * (np.arange(200) >= 40)
    write_joints(tmp_path / "a.csv", np.load("s4.npy"), frame=frames, time_s=frames / 20)
    line = f"detect model {tmp_path}/a.csv"
    starts = starts_of(run(f"{line} --json"))
    assert starts == pytest.approx([15, 22, 24, 26], abs=0.6)
    assert re.match(r"1\n00:00:15,", run(f"{line} --srt").out)
    run(f"{line} --timeline {tmp_path}/t.svg")
    assert "<!-- 26 -->" in (tmp_path / "t.svg").read_text("utf-8")
    assert starts_of(run(f"{line} --json --fps 25"))[0] == pytest.approx(12, abs=0.6)

    (tmp_path / "a.txt").write_text("start_frame,end_frame,label\n440,479,squat")
    (take,) = load_takes(tmp_path / "a.csv", tmp_path / "a.txt")
    assert take.spans[0][:2] == pytest.approx((22, 23.95))
    spans = StreamRecogniser(actlib.load("model")).recognise(take)
    assert [x.start for x in spans if x.label != NO_ACTION] == pytest.approx(starts, abs=1e-3)


def test_a_model_without_a_rate_asks_for_one(run, tmp_path):
    data = make_dataset("skeleton", subjects=2, takes=1, actions=["kick", "squat"])
    actlib.save(actlib.SkeletonClassifier().fit(list(data.clips), data.labels), tmp_path / "m")
    assert "--fps" in run(f"detect {tmp_path}/m s4.npy", 1).err


def test_recordings_of_one_name_are_told_apart_by_their_folders(run, tmp_path):
    for folder in "abc":
        (tmp_path / folder).mkdir()
        np.save(tmp_path / folder / "take.npy", np.load("s4.npy"))
    rows = [["a/take.mp4", 1, 0, 2, "kick"], ["C:\\videos\\b\\take.mp4", 2, 2, 4, SQUAT]]
    write_table(tmp_path / "spans.csv", rows)
    with pytest.warns(UserWarning, match='c.take.npy: .*all "no action"'):
        takes = load_takes(tmp_path, fps=20)
    assert [[span.label for span in take.spans] for take in takes] == [["kick"], [SQUAT], []]
    shown = re.sub(" +", " ", run(f"inspect {tmp_path} --fps 20").out)
    assert "a/take.npy kick 0 to 2 s" in shown and 'c/take.npy all "no action"' in shown
    printed = run(f"train {tmp_path} --fps 20 -o {tmp_path}/m").out
    assert re.search(r"actions +3: kick \(1\).*\nsubjects +3: 1 ", printed)

    line = f"detect model --fps 20 --json --truth {tmp_path}/spans.csv -- {tmp_path}"
    scores = json.loads(run(f"{line}/b/take.npy").out)["scores"]
    assert (scores["found"], scores["missed"]) == (1, 0)
    assert "could be" in run(f"{line}/c/take.npy", 1).err
    write_table(tmp_path / "spans.csv", [["take", 1, 0, 2, "kick"]])
    assert "could be" in run(f"{line}/a/take.npy {tmp_path}/b/take.npy", 1).err


def test_a_table_with_a_label_on_each_row_is_a_take(run, tmp_path):
    labels = ["kick"] * 40 + ["squat"] * 120 + [""] * 40
    for n in (1, 2):
        write_joints(tmp_path / "set" / f"{n}.csv", np.load(f"s{n}.npy"), label=labels)
    shown = run(f"inspect {tmp_path}/set/1.csv").out
    assert "kick in frames 0 to 39, squat in frames 40 to 159" in shown
    assert "kick (2), squat (2)" in run(f"train {tmp_path}/set --fps 20 -o {tmp_path}/m").out
    scores = json.loads(run(f"detect model {tmp_path}/set/1.csv --json").out)["scores"]
    assert scores["found"] + scores["missed"] == 2 and scores["found"] == 1


def test_evaluate_counts_what_it_found_and_train_keeps_the_rate(run, tmp_path):
    data = make_dataset("skeleton", subjects=2, takes=2, actions=["kick", "squat"])
    for n, (clip, label, who) in enumerate(
        zip(data.clips, data.labels, data.subjects, strict=True)
    ):
        np.save(tmp_path / f"{label}_{who}_{n}.npy", clip)
    given = f"{tmp_path} --pattern {{action}}_{{subject}}_{{take}} --fps 12"
    printed = run(f"evaluate {given}").out
    assert "2: kick (4), squat (4)" in printed and "2: 1 (4), 2 (4)" in printed
    run(f"train {given} -o {tmp_path}/m.actlib")
    classifier, remembered = read_model(tmp_path / "m.actlib")
    assert classifier.fps_ == 12 and "fps" not in remembered
