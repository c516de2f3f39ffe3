"""Which rows of a table are frames, in what order, and which are people."""

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from actlib import read_skeleton
from actlib.io.assembly import assemble_reading
from actlib.io.reading import read
from actlib.io.records import Poses, Source
from actlib.skeleton.named_layouts import LAYOUTS

NAMES = LAYOUTS["coco17"].names[:17]
JOINTS = [f"{name}_{axis}" for name in NAMES for axis in "xy"]
T = np.arange(12)


def rows(clip, *columns):
    return [[*front, *pose.ravel()] for pose, *front in zip(clip, *columns, strict=True)]


@pytest.fixture
def pair(coco):
    return np.stack([coco, coco[::-1] + np.array([300, 10])], axis=1)


# The column's name and cells, then the rate and the first time.
CLOCKS = {
    "seconds": ("time", 2 + T / 30, 30, 2),
    "Unix milliseconds": ("timestamp", 1_700_000_000_000 + 40 * T, 25, 0),
    "Unix microseconds": ("timestamp", 1_700_000_000_000_000 + 125_000 * T, 8, 0),
    "microseconds from the start": ("timestamp", 5_000_000 + 40_000 * T // 2, 50, 5),
    "a named unit": ("time (ms)", 2 * T, 500, 0),
    "3 or 30 a second": ("timestamp", 333_333 * T, None, None),
    "whole seconds": ("time", T // 5, 5, 0),
    "whole seconds, from part way": ("time", (T + 3) // 5, 5, 0.6),
    "a repeated time": ("time_ms", 50 * np.where(T == 6, 5, T), 20, 0),
    "a stopped clock": ("time", 0 * T, None, None),
    "names of pictures": ("frame", [f"img_{t}.jpg" for t in T], None, None),
    "a constant id": ("id", 0 * T + 7, None, None),
    "an id for each row": ("id", T, None, None),
}


@pytest.mark.parametrize("name", CLOCKS)
def test_any_clock_keeps_every_frame_in_order(table, coco, name):
    title, clock, rate, start = CLOCKS[name]
    path = table([[title, *JOINTS]], rows(coco, clock))
    reading = read(path)
    assert_array_equal(reading.clip, coco)
    assert reading.rate == (rate and pytest.approx(rate, rel=1e-3))
    if rate:
        assert_allclose(reading.times, start + T / rate, atol=1e-4)
    else:
        assert reading.times is None
    given = read(path, fps=12)
    assert given.rate == 12
    assert_allclose(np.diff(given.times), 1 / 12, atol=1e-4)


def test_a_date_counts_from_the_first_frame_and_labels_follow_their_rows(tmp_path, coco):
    labels = np.repeat(["down", "up"], 6)
    poses = Poses(coco[::-1], "xy", clock=(36_000 + T / 10)[::-1], labels=labels[::-1])
    poses.loose = poses.dated = True
    reading = assemble_reading(poses, Source(tmp_path, "skeleton"), "table")
    assert_allclose(reading.times, T / 10, atol=1e-9)
    assert_array_equal(reading.labels, labels)


def test_skipped_frames_keep_their_times(table, coco):
    numbers = np.r_[30:36, 100:106]
    reading = read(table([["frame", *JOINTS]], rows(coco, numbers)), fps=30)
    assert_array_equal(reading.clip, coco)
    assert_array_equal(reading.numbers, numbers)
    assert_allclose(reading.times, numbers / 30)
    assert reading.rate == 30


def test_the_rate_is_that_of_the_frames_that_were_kept(table, coco):
    assert read(table([["frame", *JOINTS]], rows(coco, 5 * T)), fps=30).rate == pytest.approx(6)


def test_unnamed_whole_numbers_give_no_rate(table, coco):
    path = table(rows(coco, 5 * T))
    reading = read(path)
    assert reading.rate is None and "fps=" in str(reading.notes[0])
    assert_allclose(read(path, fps=8).times, T / 8)


def test_frame_numbers_sorted_as_text_do_not_wrap(table, coco):
    body = sorted(rows(coco, T + 1), key=lambda row: str(row[0]))
    assert_array_equal(read_skeleton(table([["frame", *JOINTS]], body)), coco)


def test_a_path_may_start_at_home(table, coco, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    table([JOINTS], rows(coco))
    assert_array_equal(read("~/clip.csv").clip, coco)


@pytest.mark.parametrize("clock", [T / 30, T // 5, T])
def test_the_newest_row_may_come_first(table, coco, clock):
    assert_array_equal(read_skeleton(table([["time", *JOINTS]], rows(coco, clock)[::-1])), coco)
    assert_array_equal(read_skeleton(table(rows(coco, clock)[::-1])), coco)


GOING_BACK = {
    "wrapping at a minute": ("time", (59.8 + T / 25) % 60),
    "wrapping several times": ("ms", (100 + 210 * T) % 1000),
    "a counter that wraps": ("frame", (250 + T) % 256),
    "durations": ("time", np.random.default_rng(0).uniform(0.02, 0.04, 12)),
    "a second take that starts lower": ("frame", np.r_[2:5, :9]),
}


@pytest.mark.parametrize("name", GOING_BACK)
def test_a_clock_that_goes_back_sorts_nothing(table, coco, name):
    title, clock = GOING_BACK[name]
    path = table([[title, *JOINTS]], rows(coco, clock))
    with pytest.raises(ValueError, match=r"start again.*people=1"):
        read(path)
    reading = read(path, people=1)
    assert_array_equal(reading.clip, coco)
    assert reading.times is None


def test_two_people_under_a_clock_that_wraps(table, pair):
    body = rows(pair.reshape(24, 17, 2), ((59.8 + T / 25) % 60).repeat(2), [1, 2] * 12)
    assert_array_equal(read_skeleton(table([["time", "id", *JOINTS]], body), people=2), pair)


def test_a_row_that_came_late_is_put_in_its_place(table, coco):
    body = rows(coco, T / 30)
    body[4], body[5] = body[5], body[4]
    assert_array_equal(read_skeleton(table([["time", *JOINTS]], body)), coco)


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.permutations(range(24)))
def test_numbered_rows_of_two_people_may_come_in_any_order(table, pair, order):
    body = rows(pair.reshape(24, 17, 2), T.repeat(2), [1, 2] * 12)
    found = read_skeleton(table([["frame", "id", *JOINTS]], [body[row] for row in order]))
    assert_array_equal(found[:, np.argsort(found[0, :, 0, 0])], pair)


@pytest.mark.parametrize("title", ["id", "Person", "track_id", "BodyIndex", "player", "who", None])
@pytest.mark.parametrize("key", ["frame", "time"])
def test_people_are_told_apart_by_any_column_or_by_none(table, pair, title, key):
    swapped = np.where((T % 3 == 2)[:, None, None, None], pair[:, ::-1], pair)
    ids = np.where((T % 3 == 2)[:, None], [9, 4], [4, 9]).ravel()
    columns = [T.repeat(2), ids][: 1 + bool(title)]
    body = rows(swapped.reshape(24, 17, 2), *columns)
    header = [key, title][: len(columns)] + JOINTS
    assert_array_equal(read_skeleton(table([header], body)), pair)
    assert_array_equal(read_skeleton(table(body)), pair)


@pytest.mark.parametrize("title", ["person", "who"])
def test_two_people_with_a_row_a_joint(table, pair, title):
    body = [[t, p, NAMES[j], *pair[t, p, j]] for t, p, j in np.ndindex(12, 2, 17)]
    assert_array_equal(read_skeleton(table([["frame", title, "joint", "x", "y"]], body)), pair)


def test_two_people_side_by_side_in_a_row(table, pair):
    header = [f"p{person}_{name}" for person in (1, 2) for name in JOINTS]
    assert_array_equal(read_skeleton(table([header], rows(pair))), pair)
    assert_array_equal(read_skeleton(table(rows(pair)), layout="coco17", people=2), pair)


def test_two_people_under_a_coarse_clock(table, pair):
    body = rows(pair.reshape(24, 17, 2), T.repeat(2) // 6, [1, 2] * 12)
    assert_array_equal(read_skeleton(table([["time", "id", *JOINTS]], body)), pair)


@pytest.mark.parametrize("clock", [0 * T, T // 6])
def test_rows_that_only_take_turns_need_the_option(table, pair, clock):
    path = table([["time", *JOINTS]], rows(pair.reshape(24, 17, 2), clock.repeat(2)))
    with pytest.raises(ValueError, match=r"took turns.*people=2"):
        read_skeleton(path)
    assert_array_equal(read_skeleton(path, people=2), pair)


def test_frame_numbers_that_start_again_have_two_readings(table, pair):
    blocks = pair.swapaxes(0, 1).reshape(24, 17, 2)
    path = table([["frame", *JOINTS]], rows(blocks, [*T, *T]))
    with pytest.raises(ValueError, match=r"start again.*people=1.*people=2"):
        read_skeleton(path)
    assert_array_equal(read_skeleton(path, people=1), blocks)
    assert_array_equal(read_skeleton(path, people=2), pair)
    named = table([["frame", "id", *JOINTS]], rows(blocks, [*T, *T], np.repeat([1, 2], 12)))
    assert_array_equal(read_skeleton(named), pair)


def test_a_person_who_comes_late_is_nan_until_then(table, pair):
    body = rows(pair.reshape(24, 17, 2), T.repeat(2))
    pair[:4, 1] = np.nan
    assert_array_equal(read_skeleton(table([["frame", *JOINTS]], body[:8:2], body[8:])), pair)


@pytest.mark.parametrize("repeat", [JOINTS, [f"{name}.1" for name in JOINTS]])
def test_a_repeated_column_is_named(table, pair, repeat):
    with pytest.raises(ValueError, match="'nose_x' twice"):
        read_skeleton(table([JOINTS + repeat], rows(pair)))


def test_a_repeated_frame_column_must_agree(table, coco):
    header = [["frame", "frame", *JOINTS]]
    assert_array_equal(read_skeleton(table(header, rows(coco, T, T))), coco)
    with pytest.raises(ValueError, match="'frame' twice"):
        read_skeleton(table(header, rows(coco, T[::-1], T)))


@pytest.mark.parametrize("row", [0, 5, 11])
def test_one_blank_time_does_not_lose_the_order(table, coco, row):
    clock = np.where(row == T, np.nan, T / 30)
    reading = read(table([["time", *JOINTS]], rows(coco, clock)[::-1]))
    assert_array_equal(reading.clip, coco)
    assert_allclose(reading.times, T / 30)


def test_a_row_of_totals_is_no_frame(table, coco):
    totals = [["Total", *coco.sum(axis=0).ravel()]]
    with pytest.raises(ValueError, match="line 14 has 'Total'"):
        read_skeleton(table([["frame", *JOINTS]], rows(coco, T), totals))


def test_a_fast_body_under_a_coarse_clock_is_not_taken_for_several(table, coco):
    header, running, leaping = (
        [["time", *JOINTS]],
        *(coco + x * T[:, None, None] for x in (40, 150)),
    )
    assert_array_equal(read_skeleton(table(header, rows(running, T // 4))), running)
    path = table(header, rows(leaping, T // 4))
    with pytest.raises(ValueError, match="people=1"):
        read_skeleton(path)
    assert_array_equal(read_skeleton(path, people=1), leaping)


def test_a_short_clip_before_a_long_one_is_not_merged_with_it(table, coco):
    path = table([["frame", *JOINTS]], rows(coco, np.r_[:3, :9]))
    with pytest.raises(ValueError, match="start again"):
        read_skeleton(path)
    assert_array_equal(read_skeleton(path, people=1), coco)
