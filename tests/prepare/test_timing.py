import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from actlib.prepare.timing import MARGIN, find_active, find_period


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(3, 30), st.integers(4, 100), st.integers(0, 2), st.booleans())
def test_the_period_of_a_looped_clip_is_its_length(frames, padding, held, returns):
    clip = np.random.default_rng(frames).normal(size=(frames, 4, 2))
    clip[1, 2] = np.nan
    clip = np.concatenate([clip[[0] * held], clip, clip[[0] * returns]])
    assert find_period(clip) == len(clip)
    assert find_period(np.resize(clip, (len(clip) + padding, 4, 2))) == len(clip)


def test_a_repeated_movement_and_a_still_one_are_no_loops():
    wave = np.tile(np.sin(np.arange(10)), 5) + np.random.default_rng(0).normal(0, 1e-6, 50)
    assert (find_period(wave), find_period(np.ones((9, 3)))) == (50, 9)


@pytest.mark.parametrize(("before", "after"), [(100, 40), (30, 300)])
def test_idle_ends_are_cut_to_the_margin(before, after):
    height = np.pad(np.minimum(np.arange(1, 41), np.arange(40, 0, -1)).clip(0, 5), (before, after))
    points = np.random.default_rng(0).normal(0, 0.005, (len(height), 3, 3))
    points[:, 0, 1] += height / 5
    points[5, 1] += 0.2
    margin = 1 + round(MARGIN * 42)
    assert find_active(points, 2.2) == slice(before - margin, before + 40 + margin)


@pytest.mark.parametrize("frames", [1, 4, 50])
def test_a_still_body_keeps_all_its_frames(frames):
    assert find_active(np.ones((frames, 3, 3)), 1.0) == slice(0, frames)
