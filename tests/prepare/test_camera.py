import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from actlib import Layout
from actlib.prepare import camera


def leaning(*degrees):
    angles = np.radians(degrees)
    return np.column_stack([np.sin(angles), np.cos(angles), 0 * angles])


@pytest.mark.parametrize("seed", range(5))
def test_levelling_is_scipys_least_rotation(seed):
    up = np.random.default_rng(seed).normal([0, 2, 0])
    up /= np.linalg.norm(up)
    wanted = Rotation.align_vectors([0, 1, 0], up)[0].as_matrix().T
    np.testing.assert_allclose(camera.levelling(up), wanted, atol=1e-12)


@pytest.mark.parametrize(
    ("rise", "wanted"),
    [
        (leaning(20, 20, 0) * [[1], [1], [0.6]], 20),
        (leaning(10, 10, 100, 100, 100), 10),
        (leaning(70, 90), 0),
        (np.zeros((3, 3)), 0),
    ],
    ids=["crouches", "falls", "lies", "has no size"],
)
def test_up_is_along_a_body_that_stands_stretched_out(rise, wanted):
    np.testing.assert_allclose(camera.find_up(rise), leaning(wanted)[0], atol=1e-12)


def test_shoulders_alone_tell_the_roll():
    np.testing.assert_allclose(camera.square_to(leaning(110)[0]), leaning(20)[0], atol=1e-12)


@pytest.mark.parametrize("aspect", [9 / 16, 1, 16 / 9])
def test_the_aspect_of_a_figure_with_known_bones_comes_back(aspect):
    layout, usual = Layout([(0, 1), (1, 2), (2, 3)]), np.array([0.5, 0.3, 0.2])
    angles = np.random.default_rng(0).uniform(0, 6, (10, 3))
    bones = np.stack([np.cos(angles) / aspect, np.sin(angles), 0 * angles], 2) * usual[:, None]
    assert camera.find_aspect(0.7 * layout.paths @ bones, layout, usual) == pytest.approx(aspect)


def test_only_the_unit_square_is_taken_for_a_picture():
    points = np.random.default_rng(0).random((50, 3)) - [0, 0, 0.5]
    points[:5], points[5:30] = np.nan, 0
    root = points[-1:]
    assert camera.in_image_fractions(points, root)
    assert camera.in_image_fractions(points[:, :2], root)
    for other in 480 * points, points - 0.5, points + np.array([0, 0, 3]):
        assert not camera.in_image_fractions(other, root)
    assert not camera.in_image_fractions(points, np.zeros((1, 3)))


@pytest.mark.parametrize("seed", range(5))
def test_a_reflection_is_told_from_any_turn(seed):
    axes = np.array([[0, 1.3, 0], [0.6, 0, 0], [0, 0, -0.2]])
    axes = (axes @ Rotation.random(rng=seed).as_matrix())[:, None]
    assert not camera.is_reflected(*axes, 2.2)
    assert camera.is_reflected(*axes * [-1, 1, 1], 2.2)
