"""People, frozen bodies and new tracking numbers, in NTU's format."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from actlib.io.reading import read


@pytest.fixture
def person(solid):
    return solid[:, [*range(20), 2, 7, 7, 11, 11]]


@pytest.fixture
def ntu(table):
    def write_and_read(*tracks, **options):
        lines = [[12]]
        for t in range(12):
            bodies = [(number, clip[t]) for number, clip, frames in tracks if t in frames]
            lines.append([len(bodies)])
            for number, pose in bodies[:: (-1) ** t]:
                lines += [[number, *[0] * 9], [25], *([*joint, *[0.5] * 8, 2] for joint in pose)]
        return read(table(lines, name="a.skeleton", separator=" "), **options)

    return write_and_read


ALL = range(12)
RNG = np.random.default_rng(0)
OTHERS = {
    "brief": (lambda x: x + 1, range(3, 5)),
    "lying down": (lambda x: x[..., [1, 0, 2]] + 1, ALL),
    "small": (lambda x: x / 4 + 1, ALL),
}


@pytest.mark.parametrize("name", OTHERS)
def test_whoever_moves_is_kept(ntu, person, name):
    change, frames = OTHERS[name]
    reading = ntu((2, person, ALL), (1, change(person), frames))
    assert_array_equal(reading.clip[:, 0], person)
    assert_array_equal(reading.clip[frames, 1], change(person)[frames])
    assert not reading.notes


@pytest.mark.parametrize("frames", [ALL, [4]])
def test_a_body_that_never_moves_is_left_out_with_a_note(ntu, person, frames):
    tracks = (1, 0 * person + person[0] + 1, frames), (2, person, ALL)
    reading = ntu(*tracks)
    assert_array_equal(reading.clip, person)
    assert "people=2" in str(reading.notes[0])
    assert ntu(*tracks, people=2).clip.shape == (12, 2, 25, 3)


def test_whoever_moves_is_kept_in_a_crowd(ntu, person):
    tracks = (1, person, ALL), *((n, person + n, [3, 4]) for n in range(2, 12))
    assert ntu(*tracks).clip.shape == (12, 11, 25, 3)
    assert_array_equal(ntu(*tracks, people=1).clip, person)


def test_a_stray_detection_does_not_split_a_renumbered_person(ntu, person):
    tracks = (1, person, range(5)), (2, person + 1, [5, 6]), (3, person, range(6, 12))
    clip = ntu(*tracks).clip
    assert_array_equal(np.delete(clip[:, 0], 5, 0), np.delete(person, 5, 0))


@pytest.mark.parametrize("number", [1, 2])
def test_a_body_that_is_written_twice_is_one_person(ntu, person, number):
    assert_array_equal(ntu((1, person, ALL), (number, person, ALL)).clip, person)


def test_two_people_are_both_kept_unless_one_is_asked_for(ntu, person):
    idle = (person[0] + [1, 0, 0] + RNG.normal(0, 0.003, person.shape)).round(4)
    tracks = (1, idle, ALL), (2, person, ALL)
    assert_array_equal(ntu(*tracks).clip, np.stack([idle, person], axis=1))
    assert_array_equal(ntu(*tracks, people=1).clip, person)


@pytest.mark.parametrize("second", [range(6, 12), range(5, 12)])
def test_a_new_number_goes_to_the_nearest_person(ntu, person, second):
    other = person[::-1] + np.array([1, 0, 0])
    tracks = (1, person, range(6)), (2, other, range(6)), (3, other, second), (4, person, second)
    assert_array_equal(ntu(*tracks).clip, np.stack([person, other], axis=1))
