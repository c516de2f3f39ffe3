import pickle

import numpy as np
import pytest

from actlib.data.datasets import load
from actlib.data.rendering import FOCAL_LENGTH, render
from actlib.data.synthetic import ACTIONS, FLOOR, depth_clip, make_dataset, perform, skeleton_clip
from actlib.skeleton.named_layouts import LAYOUTS


def test_the_default_set():
    data = load("synthetic")
    assert (len(data), data.kind, data.actions) == (240, "depth", ACTIONS)
    assert set(data.subjects) == set(range(1, 11))
    assert data.clips[0].dtype == np.uint16


def test_a_clip_depends_on_its_own_numbers_alone():
    small = make_dataset("both", subjects=2, takes=1, actions="kick")
    depth, skeleton = pickle.loads(pickle.dumps(small.clips))[1]
    np.testing.assert_array_equal(depth, depth_clip("kick", 2, 1))
    np.testing.assert_array_equal(skeleton, skeleton_clip("kick", 2, 1))
    others = [(2, 1, 0), (3, 1, 0), (2, 2, 0), (2, 1, 1)]
    assert len({skeleton_clip("kick", s, t, seed=seed)[0, 0, 0] for s, t, seed in others}) == 4


@pytest.mark.parametrize("action", ACTIONS)
def test_limbs_are_rigid_and_a_foot_stays_on_the_floor(action):
    joints = perform(action, 3, 1, 0, None)
    parents, children = LAYOUTS["kinect1"].ends
    lengths = np.linalg.norm(joints[:, parents] - joints[:, children], axis=2)
    np.testing.assert_allclose(lengths, np.broadcast_to(lengths[0], lengths.shape))
    np.testing.assert_allclose(joints[:, 15, 1], FLOOR + 0.04, atol=0.01)
    assert 1.3 < joints[0, 3, 1] - FLOOR < 1.9


def test_left_and_right_are_as_a_kinect_has_them():
    for action, raised, idle in (("wave left", 7, 11), ("wave right", 11, 7)):
        x, y, _ = skeleton_clip(action).T
        assert y[raised].max() > y[2].max() > y[idle].max()
        assert (x[4] < x[8]).all()


@pytest.mark.parametrize("action", ACTIONS)
def test_joints_lie_behind_the_surface_in_the_depth_clip(action):
    depth = depth_clip(action, 2, size=(240, 320))
    x, y, z = perform(action, 2, 1, 0, None).transpose(2, 0, 1)
    rows = np.rint(119.5 - FOCAL_LENGTH * 240 * y / z).astype(int)
    columns = np.rint(159.5 + FOCAL_LENGTH * 240 * x / z).astype(int)
    behind = z - depth[np.arange(len(depth))[:, None], rows, columns] / 1000
    assert 0 < behind.min() <= behind.max() < 1
    assert np.median(behind) < 0.12


def test_the_head_is_drawn_as_a_sphere_of_the_right_size():
    joints = np.full((1, 20, 3), [0.0, 0.0, 60.0])
    joints[0, 3, 2] = 2
    frame = render(joints, (480, 640))[0]
    radius = 0.105 * FOCAL_LENGTH * 480 / 2
    assert frame[frame > 0].min() == pytest.approx(2000 - 105, abs=1)
    assert np.count_nonzero(frame) == pytest.approx(np.pi * radius**2, rel=0.01)


def test_any_size_and_length():
    assert depth_clip("clap", frames=1, size=(7, 3)).shape == (1, 7, 3)
    assert skeleton_clip("clap", frames=500).shape == (500, 20, 3)


def test_a_nearest_neighbour_does_well_but_not_perfectly():
    data = make_dataset("skeleton", frames=12)
    features = np.array([(clip - clip[:, :1]).ravel() for clip in data.clips])
    odd = data.subjects % 2 == 1
    nearest = np.linalg.norm(features[~odd, None] - features[odd], axis=2).argmin(axis=1)
    assert 0.6 < np.mean(data.labels[odd][nearest] == data.labels[~odd]) < 0.95


@pytest.mark.parametrize(
    "arguments",
    [{"frames": 0}, {"size": (0, 5)}, {"seed": -1}, {"takes": 1.5}, {"actions": ["swim"]}],
    ids=str,
)
def test_bad_arguments_are_refused_at_once(arguments):
    with pytest.raises(ValueError, match=r"must be"):
        make_dataset(**arguments)
