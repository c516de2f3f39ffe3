"""Whatever a message advises can be done with the command that printed it."""

import ast
import json
import re
from pathlib import Path

import numpy as np
import pytest

import actlib
from actlib.cli import main
from actlib.cli.arguments import make_parser
from actlib.cli.output import explain
from actlib.data.synthetic import make_dataset
from actlib.errors import InputError, Option

pytestmark = pytest.mark.filterwarnings("default::actlib.errors.InputWarning")

ROOT = Path(actlib.__file__).parent
TREES = {
    path.relative_to(ROOT).as_posix(): ast.parse(path.read_text(encoding="utf-8"))
    for path in ROOT.rglob("*.py")
}
LINES = {
    "evaluate": "evaluate",
    "train": "train folder -o model",
    "predict": "predict model clip",
    "detect": "detect model take",
    "inspect": "inspect clip",
}
FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]*")
PARSER = make_parser()
DATA = make_dataset(
    "both", subjects=4, takes=1, actions=["wave left", "squat"], size=(48, 64), frames=40
)
LABELS = DATA.labels.tolist()


def accepts(command, flag):
    """Ask the parser's own table, which also rules out a flag that only abbreviates another."""
    (commands,) = (action for action in PARSER._actions if action.dest == "command")
    return flag in commands.choices[command]._option_string_actions


def advised_names():
    """Each name in Option("name"), and each that a rule's check(name=...) or a field may give."""
    for node in (node for tree in TREES.values() for node in ast.walk(tree)):
        if isinstance(node, ast.AnnAssign) and "Annotated" in ast.unparse(node.annotation):
            yield ast.unparse(node.target)
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(".check"):
            yield from (keyword.arg for keyword in node.keywords if keyword.arg)
        elif isinstance(node, ast.Call) and ast.unparse(node.func) == "Option":
            yield from (x.value for x in node.args[:1] if isinstance(x, ast.Constant))


def spelled(command, name, value=None):
    return explain(InputError(Option(name, value)), PARSER.parse_args(LINES[command].split()))


@pytest.mark.parametrize("command", LINES)
def test_an_option_is_a_flag_only_where_the_command_has_it(command):
    names = set(advised_names())
    assert {"up", "check_room", "horizon", "fps", "gamma"} <= names
    for name in names:
        for value in (None, "x"):
            text = spelled(command, name, value)
            assert all(accepts(command, flag) for flag in FLAG.findall(text)), text
        if accepts(command, flag := "--" + name.replace("_", "-")):
            assert spelled(command, name) == flag
    for name in ("up", "check", "depth_range", "background", "check_room", "joint_order"):
        assert FLAG.fullmatch(spelled(command, name))


def test_other_settings_are_said_to_be_elsewhere():
    assert spelled("predict", "layout") == "the layout option of actlib train"
    assert spelled("train", "rule", "ltbsvm") == "the Python parameter rule='ltbsvm'"


def test_a_flag_in_plain_text_exists_on_each_command_that_can_print_it():
    only = {f"cli/{command}.py": [command] for command in LINES} | {"inspection.py": ["inspect"]}
    seen = set()
    for file in TREES.keys() - {"cli/arguments.py"}:
        nodes = list(ast.walk(TREES[file]))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        for node in nodes:
            if not isinstance(node, ast.Constant) or node in docstrings:
                continue
            for flag in FLAG.finditer(text := str(node.value)):
                # A flag that is part of a whole command line belongs to that command.
                named = re.findall(rf"actlib ({'|'.join(LINES)}) [^.]*$", text[: flag.start()])
                for command in named or only.get(file, LINES):
                    assert accepts(command, flag[0]), f"{file}:{node.lineno}: {command} {flag[0]}"
                seen.add(flag[0])
    assert {"--force", "--save-layout"} <= seen


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("advice")
    for row, (depth, skeleton) in enumerate(DATA.clips):
        np.save(home / f"depth{row}.npy", depth)
        np.save(home / f"room{row}.npy", np.where(depth > 0, depth, 6000))
        np.save(home / f"upright{row}.npy", skeleton)
        np.save(home / f"turned{row}.npy", skeleton * [1, -1, -1])
    np.save(home / "empty.npy", np.full((48, 64), 6000, np.uint16))
    fusion = actlib.FusionClassifier().fit(DATA.clips, DATA.labels, DATA.subjects)
    nlds = actlib.NldsClassifier().fit([pair[1] for pair in DATA.clips], DATA.labels)
    models = {"fusion": fusion, "depth": fusion.depth_, "skeleton": fusion.skeleton_, "nlds": nlds}
    for name, model in models.items():
        actlib.save(model, home / name)
    return home


@pytest.fixture
def run(home, capsys, monkeypatch):
    monkeypatch.chdir(home)

    def run(line):
        capsys.readouterr()
        return main(line.split()), *capsys.readouterr()

    return run


def files(*stems):
    return " ".join(f"{stem}{row}.npy" for row in range(len(DATA)) for stem in stems)


def labels(run, line):
    status, out, _ = run(f"predict --json {line}")
    assert status == 0
    return [record["label"] for record in json.loads(out)]


@pytest.mark.parametrize("model", ["skeleton", "nlds", "fusion"])
def test_predict_follows_its_advice_on_the_up_axis(run, model):
    line = f"{model} {files(*['depth'] * (model == 'fusion'), 'turned')}"
    assert "--up=-y" in run(f"predict {line}")[2]
    assert labels(run, f"{line} --up=-y") == LABELS


@pytest.mark.parametrize("model", ["depth", "fusion"])
@pytest.mark.parametrize("remedy", ["--depth-range 100 5000", "--background empty.npy"])
def test_predict_follows_its_advice_on_the_room(run, model, remedy):
    line = f"{model} {files('room', *['upright'] * (model == 'fusion'))}"
    status, _, err = run(f"predict {line}")
    assert status == 1 and remedy.split()[0] in err
    assert labels(run, f"{line} {remedy}") == LABELS


def test_the_checks_can_be_switched_off(run):
    for line, flag in (
        (f"depth {files('room')}", "--no-room-check"),
        (f"skeleton {files('turned')}", "--no-body-check"),
    ):
        assert flag in run(f"predict {line}")[2]
        assert len(labels(run, f"{line} {flag}")) == len(DATA)


@pytest.mark.parametrize(
    ("model", "good", "bad", "remedy"),
    [
        ("skeleton", "upright", "turned", "--up=-y"),
        ("depth", "depth", "room", "--background=empty.npy"),
    ],
)
def test_detect_follows_its_advice(run, model, good, bad, remedy):
    for stem in (good, bad):
        np.save(f"{stem}.npy", np.concatenate([np.load(file) for file in files(stem).split()]))
    line = f"detect {model} --fps 20 --json"
    assert remedy.split("=")[0] in run(f"{line} {bad}.npy")[2]
    (expected,), (found,) = (
        json.loads(run(f"{line} {more}")[1])["recordings"]
        for more in (f"{good}.npy", f"{bad}.npy {remedy}")
    )
    assert found["counts"] == expected["counts"] != {}


@pytest.mark.parametrize(
    "remedy", ["--depth-range 100 5000", "--background empty.npy", "--no-room-check"]
)
def test_inspect_follows_its_advice_on_the_room(run, remedy, tmp_path):
    for row in (0, 1, 4, 5):
        (folder := tmp_path / LABELS[row]).mkdir(exist_ok=True)
        np.save(folder / f"{row}.npy", np.load(f"room{row}.npy"))
    for path in ("room0.npy", tmp_path):
        assert remedy.split()[0] in run(f"inspect {path}")[1]
        assert "Nothing looks wrong" in run(f"inspect {path} {remedy}")[1]


def test_inspect_tries_the_remedy(run):
    assert "Nothing is left" in run("inspect room0.npy --depth-range 1 2")[1]
    assert "Looks wrong" in run("inspect turned0.npy")[1]
    assert "Nothing looks wrong" in run("inspect turned0.npy --no-body-check")[1]


def test_an_option_for_the_other_kind_of_clip_is_refused(run):
    assert "--up does not apply" in run("predict depth depth0.npy --up=z")[2]


@pytest.mark.parametrize("model", ["skeleton", "nlds"])
def test_a_2d_clip_does_not_stop_the_3d_ones(run, model):
    np.save("flat.npy", np.load("upright0.npy")[..., :2])
    records = json.loads(run(f"predict {model} --json flat.npy upright7.npy")[1])
    assert [record["label"] for record in records] == [None, LABELS[7]]


def test_each_clip_has_its_own_error_when_none_is_usable(run):
    first, second = json.loads(run("predict skeleton --json absent.npy depth0.npy")[1])
    assert "No such file" in first["error"] and "No such file" not in second["error"]


def test_an_option_that_cannot_reach_the_background_is_not_advised(run):
    np.savez("rooms.npz", hall=np.load("empty.npy"), gym=np.load("empty.npy"))
    status, _, err = run("predict depth room0.npy --background rooms.npz")
    assert status == 1 and "on its own" in err and not FLAG.search(err)
