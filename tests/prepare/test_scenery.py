import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis.extra.numpy import arrays
from hypothesis.strategies import sampled_from
from scipy import ndimage

from actlib import PrepareDepth
from actlib._kernels.depth import label_surfaces
from actlib.data.synthetic import depth_clip
from actlib.prepare.room import remove_specks

remove_scenery = PrepareDepth().prepare_clip


@pytest.fixture(scope="module")
def actor():
    return depth_clip("wave right", frames=16)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(arrays(np.float32, (3, 4, 5), elements=sampled_from([0.0, 100.0, 102.0, 200.0])))
def test_surfaces_are_the_connected_components_of_each_depth(clip):
    near, count = ndimage.label((clip > 0) & (clip < 150))
    expected = np.where(clip > 150, ndimage.label(clip > 150)[0] + count, near)
    labels = label_surfaces(clip, 0.03)
    pairs = set(zip(labels.flat, expected.flat, strict=True))
    assert len(pairs) == len(np.unique(labels)) == len(np.unique(expected))
    np.testing.assert_array_equal(labels > 0, clip > 0)


@pytest.mark.parametrize("unit", [1, 1e-3])
@pytest.mark.parametrize(
    ("place", "distance"),
    [(np.s_[:, :45], 1.4), (np.s_[:80, 40:120], 1.15), (np.s_[30:45, 5:20], 1)],
    ids=["beside", "behind", "level"],
)
def test_part_of_a_noisy_wall_is_removed(actor, place, distance, unit):
    random, wall = np.random.default_rng(0), np.zeros(actor.shape)
    wall[:, *place] = distance * actor.max()
    wall *= random.normal(1, 0.005, wall.shape) * (random.random(wall.shape) > 0.02)
    kept = PrepareDepth().prepare_clip(unit * np.where(actor > 0, actor, wall))
    assert np.count_nonzero(kept != unit * actor) < 0.002 * np.count_nonzero(actor)


def test_a_floor_does_not_join_the_person_to_the_wall(actor):
    rows, columns = np.indices(actor.shape[1:])
    room = np.minimum(4500, 135_000 / np.maximum(rows - 60, 1)) * (columns < 95)
    kept = remove_scenery(np.where(actor > 0, actor, room))
    assert not kept[actor == 0].any()
    np.testing.assert_array_equal(kept[:, :100], actor[:, :100])


def test_a_clean_clip_is_left_alone_even_if_the_hand_is_cut_off(actor, waving):
    for clip in (actor, waving(), actor[:1], 0 * actor):
        assert remove_scenery(clip) is clip


def test_a_wall_that_one_frame_joins_to_the_person_is_refused(actor):
    wall = 1.1 * actor.max() * (abs(np.arange(160) - 80) < 25)
    clip = np.where(actor > 0, actor, wall)
    clip[1, 61, 75:95] = np.linspace(clip[1, 61, 75], wall.max(), 20)
    with pytest.raises(ValueError, match="too close"):
        remove_scenery(clip)


@pytest.mark.parametrize("settings", [{"tidy": False}, {"check_room": False}])
def test_the_removal_can_be_switched_off(actor, settings):
    clip = np.where(actor > 0, actor, 4000 * (np.arange(160) < 40))
    assert PrepareDepth(**settings).prepare_clip(clip) is clip


def test_specks_go_and_thin_limbs_stay(actor):
    specks = np.random.default_rng(0).random(actor.shape) < 0.1
    np.testing.assert_array_equal(remove_specks(np.where(actor > 0, actor, 5000 * specks)), actor)


def test_a_real_lunge_is_not_taken_for_scenery(real_data):
    data = real_data("utd-mhad", "depth")
    for row, name in enumerate(data.clips.names):
        if name.startswith(("a26_s4", "a12_s6_t1")):
            clip = data.clips[row]
            assert PrepareDepth().prepare_clip(clip) is clip
