import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import median_filter

from actlib import Layout
from actlib.prepare import lost
from actlib.skeleton.preprocess import fill_gaps

CHAIN = Layout([(0, 1), (1, 2), (2, 3)])


@pytest.mark.parametrize("scale", [1, 100])
def test_scores_are_judged_on_their_own_scale(scale):
    points = lost.drop_doubtful(np.ones((5, 2)), scale * np.array([0.9, 0.3, 0.05, 0, np.nan]))
    assert np.isnan(points[:, 0]).tolist() == [False, False, True, True, False]


def test_scores_that_were_never_filled_in_drop_nothing():
    assert np.isfinite(lost.drop_doubtful(np.ones((5, 2)), np.zeros(5))).all()


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(1, 12))
def test_gaps_are_filled_with_numpys_interpolation_of_the_bones(seed, frames):
    random = np.random.default_rng(seed)
    joints, gone = random.normal(size=(frames, 4, 3)), random.random((frames, 4)) < 0.5
    gone[random.integers(frames, size=4), range(4)] = False
    wanted, times = np.zeros((frames, 5, 3)), np.arange(frames)
    for joint, seen in enumerate(~gone.T):
        offsets = joints[seen, joint] - wanted[seen, joint - 1]
        filled = [np.interp(times, times[seen], axis) for axis in offsets.T]
        wanted[:, joint] = wanted[:, joint - 1] + np.transpose(filled)
    damaged = np.where(gone[..., None], np.nan, joints)
    np.testing.assert_allclose(fill_gaps(damaged, gone, CHAIN), wanted[:, :4], atol=1e-12)


def test_unseen_joints_lie_on_the_nearest_that_is_seen():
    joints = np.arange(12.0).reshape(1, 4, 3)
    parked = lost.park_unseen(joints, np.array([False, True, False, False]), CHAIN)
    assert (parked == joints[:, [1]]).all()


@pytest.mark.parametrize("seed", range(5))
def test_outliers_are_those_far_from_scipys_median(seed):
    random = np.random.default_rng(seed)
    joints = np.cumsum(random.normal(0, 0.01, (30, 12, 3)), axis=0)
    joints[random.choice(30, 8, replace=False), random.integers(12, size=8), 1] += 0.3
    strays = np.linalg.norm(joints - median_filter(joints, (5, 1, 1), mode="mirror"), axis=2)
    assert (strays > lost.OUTLIER).sum() >= 5
    assert (lost.find_outliers(joints, 1.0) == (strays > lost.OUTLIER)).all()


def test_a_fast_stroke_is_no_outlier_but_a_thrown_frame_is_wholly():
    joints = np.arange(10.0)[:, None, None].clip(3, 6) * np.ones((6, 3))
    assert not lost.find_outliers(joints, 1.0).any()
    joints[8, :3] += 1
    assert lost.find_outliers(joints, 1.0).all(axis=1).nonzero()[0].tolist() == [8]
