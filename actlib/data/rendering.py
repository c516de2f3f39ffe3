"""What a depth camera sees of a skeleton with flesh on it."""

import numpy as np

from actlib._kernels.depth import draw_spheres

#: A Kinect's focal length, as a multiple of its picture's height.
FOCAL_LENGTH = 1.19

# Each piece of flesh runs between two joints, with a radius in metres at each end.
_MIDDLE = ((0, 2, 0.12, 0.05), (2, 3, 0.05, 0.05), (3, 3, 0.105, 0.105))
_LEFT = (
    *((2, 4, 0.05, 0.06), (4, 5, 0.055, 0.042), (5, 6, 0.042, 0.03), (6, 7, 0.03, 0.042)),
    *((12, 13, 0.095, 0.06), (13, 14, 0.06, 0.04), (14, 15, 0.04, 0.04)),
)
_SPHERES_PER_PIECE = 16


def _spheres() -> tuple[np.ndarray, np.ndarray]:
    """The body as overlapping spheres: (spheres, 20) weights on the joints, and the radii."""
    joint = np.eye(20)
    mirrored = joint[[0, 1, 2, 3, 8, 9, 10, 11, 4, 5, 6, 7, 16, 17, 18, 19, 12, 13, 14, 15]]
    pieces = [(joint[a], joint[b], *radii) for a, b, *radii in _MIDDLE]
    for side in (joint, mirrored):
        pieces += [(side[a], side[b], *radii) for a, b, *radii in _LEFT]
        chest = 0.45 * side[4] + 0.35 * side[2] + 0.2 * side[0]
        pieces.append(((side[12] + side[1]) / 2, chest, 0.105, 0.105))
    weights = [np.linspace(start, end, _SPHERES_PER_PIECE) for start, end, _, _ in pieces]
    radii = [np.linspace(start, end, _SPHERES_PER_PIECE) for _, _, start, end in pieces]
    return np.concatenate(weights), np.concatenate(radii)


_WEIGHTS, _RADII = _spheres()


def render(joints: np.ndarray, size: tuple[int, int], girth: float = 1.0) -> np.ndarray:
    """Draw (frames, 20, 3) joints in metres as (frames, rows, columns) uint16 millimetres.

    A point (x, y, z) falls f·x/z right of the picture's centre and f·y/z above it, where f is
    ``FOCAL_LENGTH`` × rows.
    """
    depth = np.zeros((len(joints), *size), np.uint16)
    draw_spheres(_WEIGHTS @ joints, girth * _RADII, FOCAL_LENGTH * size[0], depth)
    return depth
