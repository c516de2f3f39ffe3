import numpy as np
import pytest

from actlib import SkeletonFeatures
from actlib.data.synthetic import skeleton_clip
from actlib.skeleton.comparison import Comparison, Gallery, coarsening
from actlib.skeleton.named_layouts import get_layout
from actlib.skeleton.parts import divide
from actlib.skeleton.views import VIEWS, describe_paths
from actlib.skeleton.warping import warping_distances

LAYOUT = get_layout("kinect1")
BODY = divide(LAYOUT)


def comparison(people):
    return Comparison(LAYOUT, (True,) * 12, people, 12, 0.5, 16, 2.0, False)


def plain_distances(ours, theirs):
    """(views, n, m) between single people, with no folding and no rounding."""
    a, b = (describe_paths(paths, BODY) for paths in (ours, theirs))
    series = (coarsening(16, 2.0) @ views["path"][..., :36] for views in (a, b))
    others = [((a[name][:, None] - b[name]) ** 2).sum(axis=2) for name in VIEWS[1:]]
    return np.array([warping_distances(*series), *others])


@pytest.fixture(scope="module")
def crowd():
    """Clips of one, two and three people."""
    people = [skeleton_clip(name, 1, 1)[:20] for name in ("wave left", "kick", "punch", "throw")]
    places = np.array([[0, 0, 0], [1.5, 0, 0], [0, 0, 2]])[:, None]
    casts = (0,), (1, 2), (3, 0, 1), (2,), (2, 3, 1)
    clips = [np.stack([people[i] for i in cast], 1) + places[: len(cast)] for cast in casts]
    return SkeletonFeatures().describe(clips)


@pytest.mark.parametrize("people", [1, 2, 3])
def test_distances_are_sums_over_matched_people_on_both_sides(crowd, people):
    distances = Gallery(crowd[1:], comparison(people)).distances(crowd)
    paths = np.zeros_like(crowd["paths"][:, :people])
    for row, count in enumerate(np.minimum([1, 2, 3, 1, 3], people)):
        paths[row, :count] = crowd["paths"][row, [[0], [1, 2], [3, 4, 5]][count - 1]]
    for side, image in enumerate([paths, paths[..., BODY.mirror, :] * [-1, 1, 1]]):
        for order in range(people):
            wanted = sum(plain_distances(image[:, p], paths[1:, p - order]) for p in range(people))
            np.testing.assert_allclose(distances[:, side, order], wanted, rtol=2e-3, atol=0.02)


@pytest.mark.parametrize("people", [1, 3])
def test_half_the_work_gives_the_same_bits(crowd, people):
    many = crowd[np.arange(70) % 5]
    gallery = Gallery(many, comparison(people))
    whole = gallery.distances(many, n_jobs=1)
    np.testing.assert_allclose(gallery.distances(None, n_jobs=2), whole, rtol=1e-6 * (people > 2))
    np.testing.assert_array_equal(gallery.distances(many[3:4]), whole[..., 3:4, :])


def test_all_the_frames_unsharpened_are_the_series_itself():
    np.testing.assert_array_equal(coarsening(32, 0), np.eye(32))
    np.testing.assert_allclose(
        coarsening(16, 2.0)[2:-2] @ np.arange(32), np.arange(4.5, 28, 2), 1e-4
    )
