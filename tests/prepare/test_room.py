import numpy as np
import pytest
from scipy import ndimage

from actlib.data.synthetic import depth_clip
from actlib.prepare.depth import check_segmented
from actlib.prepare.room import empty_room, keep_person


def test_a_view_of_the_empty_room_removes_the_room(waving, in_a_room):
    clip = waving()
    recorded, room = in_a_room(clip)
    # The feet are as far away as the floor that they stand on.
    np.testing.assert_array_equal(keep_person(recorded, background=room)[:, :55], clip[:, :55])


def test_holes_in_one_frame_of_the_room_let_nothing_through(waving, in_a_room):
    clip = waving()
    recorded, room = in_a_room(clip)
    np.testing.assert_array_equal(keep_person(recorded, background=room[0]) * (clip == 0), 0)


def test_a_room_out_of_the_sensors_range_hides_nobody(waving):
    clip = waving()
    np.testing.assert_array_equal(keep_person(clip, background=np.zeros((60, 80))), clip)


def test_a_depth_range_removes_the_wall_and_the_floor(waving, in_a_room):
    clip = waving()
    kept = keep_person(in_a_room(clip)[0], depth_range=(1500, 3000))
    np.testing.assert_array_equal(kept[:, :53], clip[:, :53])
    assert not kept[clip == 0].any()


def test_a_still_background_keeps_what_moves(waving, in_a_room):
    clip = waving((0, 1))
    kept = keep_person(in_a_room(clip)[0], background="still")
    np.testing.assert_array_equal(kept, clip * (clip < 2450))


def test_a_still_background_may_be_out_of_range(waving):
    clip = waving((0, 1))
    kept = keep_person(clip, background="still")
    np.testing.assert_array_equal(kept[:, :, 56:], clip[:, :, 56:])


def test_a_reduced_room_serves_as_well_as_its_frames(waving, in_a_room):
    recorded, room = in_a_room(waving())
    room[:, :20, :20] = recorded[:, :20, :20] = 0
    expected = keep_person(recorded, background=room)
    np.testing.assert_array_equal(keep_person(recorded, background=empty_room(room)), expected)


def test_the_room_is_noticed_and_a_person_is_not(waving, in_a_room):
    clip = waving()
    recorded, _ = in_a_room(clip)
    bordered = np.pad(recorded, ((0, 0), (9, 9), (15, 15)))
    for room in (recorded, recorded * (recorded < 3900), recorded[:, :, 20:60], bordered):
        with pytest.raises(ValueError, match="depth_range"):
            check_segmented(room)
    check_segmented(clip)
    check_segmented(clip[:, 12:56, 32:56])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"depth_range": (1.5, 3.0)}, "run from 2100 to"),
        ({"depth_range": (3000, 1500)}, "near, far"),
        ({"depth_range": 3000}, "near, far"),
        ({"tolerance": 1}, "tolerance"),
        ({"background": "wall"}, "still"),
        ({"background": np.ones((80, 60))}, "shape"),
    ],
)
def test_bad_settings_are_refused(waving, settings, message):
    with pytest.raises(ValueError, match=message):
        keep_person(waving(), **settings)


def test_a_closely_cropped_hand_is_no_room():
    t, y, x = np.indices((20, 48, 64))
    palm = (abs(y - 26) / 24) ** 4 + (abs(x - 32) / 32) ** 4 < 1
    spread = (y < 18) & ((x + t // 4) % 12 < t / 4)  # gaps open between the fingers
    hand = (palm & ~spread) * (500 + (y - 26) ** 2 / 30 - t * np.maximum(18 - y, 0) / 8)
    assert (hand > 0).mean() > 0.75
    check_segmented(hand)


def test_a_wall_that_the_person_leans_on_is_refused():
    clip = depth_clip("wave right", frames=16)
    wall = clip.max() * (abs(np.arange(160) - 80) < 30)
    with pytest.raises(ValueError, match="room"):
        check_segmented(np.where(clip > 0, clip, wall))


def test_a_real_room_leaves_one_clean_person(shared):
    with np.load(shared / "datasets" / "trials" / "room.npz") as file:
        recorded = file["depth"]
    with pytest.raises(ValueError, match="room"):
        check_segmented(recorded)
    kept = keep_person(recorded, background="still")
    check_segmented(kept)
    assert not kept[:, :, :110].any() and not kept[:, :, 270:].any() and not kept[:, 200:].any()
    for frame in kept:
        areas = np.bincount(ndimage.label(frame)[0][frame > 0])
        assert areas.max() > max(1000, 0.85 * areas.sum())
    # With a range of depths, the furniture and the curtain go and the legs stay.
    ranged = keep_person(recorded, (23000, 47500))[22]
    assert ((ranged > 0) != (kept[22] > 0)).sum() < 0.15 * np.count_nonzero(kept[22])


def test_without_tidying_the_floor_goes_by_whole_rows_as_saved_models_expect(waving, in_a_room):
    clip = waving()
    kept = keep_person(in_a_room(clip)[0], (1500, 3500), tidy=False)
    # The floor lies at 71,280 / (row - 30), and so comes into the range at row 51.
    np.testing.assert_array_equal(kept, clip * (np.arange(60) < 51)[:, None])


def test_a_body_whose_rim_joins_a_wall_within_the_range_is_kept():
    clip = depth_clip("wave right", frames=16)
    recorded = np.where(clip > 0, clip, 1.2 * clip.max())
    recorded[:, 61, 80:100] = np.linspace(clip[0, 61, 80], 1.2 * clip.max(), 20)
    kept = keep_person(recorded, (1, 2.0 * clip.max()))
    assert np.count_nonzero(kept != clip) < 0.03 * np.count_nonzero(clip)
