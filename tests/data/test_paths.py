import re
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from actlib.data.labels import by_folders, by_pattern
from actlib.errors import InputError, Option


def tree(levels):
    """ "a,b/c" stands for the paths a/c and b/c."""
    return ["/".join(path) for path in product(*(level.split(",") for level in levels.split("/")))]


def read(names):
    return by_folders({name: {} for name in names})


@pytest.mark.parametrize(
    ("levels", "first"),
    [
        ("oui,non/1.csv,2.csv", {"action": "oui"}),
        ("P01,P02/oui,non/1.csv", {"subject": "P01", "action": "oui"}),
        ("oui,non/subject 1,subject 2/1.csv", {"action": "oui", "subject": "subject 1"}),
        ("oui,non/take1,take2/body.csv", {"action": "oui", "occasion": "take1"}),
        ("2024-05-01,2024-05-02/oui,non/1.csv", {"action": "oui", "occasion": "2024-05-01"}),
        ("Train,Test/oui,non/1.csv", {"split": "Train", "action": "oui"}),
        ("oui,non/training_set,val/1.csv", {"split": "training_set", "action": "oui"}),
        ("bus,test,train/1.csv", {"action": "bus"}),
    ],
)
def test_what_each_level_of_folders_stands_for(levels, first):
    assert read(tree(levels))[tree(levels)[0]] == first


@pytest.mark.parametrize(
    ("names", "cause", "actions"),
    [
        (["curl/sitting/1.npy", "press/standing/1.npy"], "curl or sitting", ["curl", "sitting"]),
        (tree("squat/correct,wrong/1.csv"), "squat or correct", ["squat", "correct"]),
        (tree("original,augmented/squat/1.csv"), "could be", ["original", "squat"]),
        (tree("train,test/ann,bo/day1/oui,non/1.csv"), "ann or oui", ["ann", "oui"]),
        (["wave/left/1.csv", "wave/right/1.csv", "clap/1.csv"], "uneven", ["wave", "left"]),
        (["test/wave/left/1.csv", "train/clap/1.csv"], "uneven", ["wave", "left"]),
        (tree("s1,s2/oui_1.csv,non_1.csv"), "no folder", ["s1", "oui"]),
    ],
)
def test_two_readings_are_refused_with_a_pattern_for_each(names, cause, actions):
    with pytest.raises(InputError, match=cause) as error:
        read(names)
    patterns = [part.value for part in error.value.args if isinstance(part, Option)]
    readings = [by_folders(by_pattern(names, pattern)) for pattern in patterns]
    assert all(list(reading) == names for reading in readings)
    assert [reading[names[0]]["action"] for reading in readings] == actions


def test_subjects_are_not_invented():
    names = tree("original,augmented/squat,clap/1.csv")
    assert by_folders(by_pattern(names, "*/{action}/*"))[names[0]] == {"action": "squat"}
    assert by_folders(by_pattern(["p1/a.csv"], "{action}/*")) == {"p1/a.csv": {"action": "p1"}}


@pytest.mark.parametrize(
    ("name", "pattern", "facts"),
    [
        ("x/a02_s10_e01_skeleton3D.txt", "a{action}_s{subject}_*", ("02", "10")),
        ("sit_down_bo_1.txt", "{action}_{subject}_*", None),
        ("S001C002P003R002A013.skeleton", "*P{subject}R*A{action}", ("013", "003")),
        ("bo/wave12.csv", "{person}\\{label}{take:d}.csv", ("wave", "bo")),
        ("bo/wave12.csv", "{subject}/{action}{take}", None),
        ("(bo) wave v1.2", "({subject}) {action} v1.2", ("wave", "bo")),
    ],
)
def test_a_pattern_gives_one_reading_or_refuses(name, pattern, facts):
    if facts is None:
        with pytest.raises(ValueError, match=f"can read {re.escape(name)}"):
            by_pattern([name], pattern)
    else:
        assert by_pattern([name], pattern) == {name: {"action": facts[0], "subject": facts[1]}}


@pytest.mark.parametrize("pattern", ["{action}{label}", "{action", "(?P<action>.*)", "x{action}"])
def test_a_pattern_that_cannot_be_used_is_refused(pattern):
    with pytest.raises(ValueError, match="pattern="):
        by_pattern(["wave.csv"], pattern)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.text("ab_ é(", min_size=1), st.text("ab1-", min_size=1), st.integers(0, 99))
def test_a_pattern_reads_back_what_it_writes(action, subject, take):
    pattern = "{action}_{subject}_{take}"
    name = pattern.format(action=action, subject=subject, take=take) + ".csv"
    assert by_pattern([name], pattern) == {name: {"action": action, "subject": subject}}
