"""What the camera did to a skeleton, judged from the body alone (chapter "Rough recordings").

Matrices are for row vectors: ``joints @ matrix``.
"""

import math

import numpy as np

from actlib._kernels.joints import upright_sum
from actlib.skeleton.layout import Layout
from actlib.skeleton.preprocess import bone_vectors

#: A body that leans further than this, in degrees, is lying down, and is not levelled.
MAX_TILT = 55
#: The frames in which a body is this share of its greatest height count as stretched out.
STRETCHED = 0.95
# Of those, the ones that lean this many degrees more than the most upright are left out.
_CONE = 25
# The triple product of a body of size 1 whose front is 2 cm of an adult's behind it.
_DOUBT = 0.0013
_LEVI_CIVITA = np.cross(np.eye(3)[:, None], np.eye(3))


def in_image_fractions(points: np.ndarray, root: np.ndarray) -> bool:
    """Tell whether points, as recorded, are fractions of a picture.

    Trackers guess at joints outside the picture, so the points need only lie about the unit square.
    A body that lies down may do that in metres too, but then it is centred on the origin.

    Parameters
    ----------
    points : array of shape (..., 2 or 3)
    root : array of shape (frames, 3)
        The place of the body's root.
    """
    if points[..., 1].max() > 5 or abs(root[:, :2].mean(axis=0)).max() < 0.02:
        return False
    points = points.reshape(-1, points.shape[-1])
    x, y, *z = points[np.isfinite(np.einsum("ij,ij->i", points, points)) & (points[:, 0] != 0)].T
    if not len(y) or y.min() < -0.25 or y.max() > 5:
        return False
    return bool(0.02 < x.mean() < 2 and 0.02 < y.mean() < 1.5 and np.abs(z).sum() < len(y))


def find_aspect(joints: np.ndarray, layout: Layout, usual: np.ndarray) -> float:
    """Find the factor on x that gives a body in image fractions its usual proportions.

    A bone (x, y) of usual length l should have u x² + v y² = l². The factor is √(u / v) for the
    u and v that fit all bones and frames best, by least squares. Stretching x divides the factor
    by as much, so a portrait and a landscape video end up alike.

    Parameters
    ----------
    joints : array of shape (..., all joints, 3)
    layout : Layout
    usual : array of shape (bones,)
        The usual lengths. A bone with 0 is left out.

    Returns
    -------
    float
        1 if the bones do not tell.
    """
    known = usual > 0
    squares = bone_vectors(joints, layout)[..., known, :2] ** 2 / usual[known, None]
    rows = squares.reshape(-1, 2)
    (xx, xy), (_, yy) = (rows.T @ rows).tolist()
    x, y = (usual[known] @ squares).reshape(-1, 2).sum(axis=0).tolist()
    u, v = x * yy - y * xy, y * xx - x * xy
    if min(u, v) <= 0:  # one direction explains all, as in a still profile
        u, v = x * yy, y * xx
    return min(max(math.sqrt(u / v), 0.1), 10) if min(u, v) > 0 else 1.0


def find_up(rise: np.ndarray) -> np.ndarray:
    """Find which way is up: along the body, in the frames in which it is stretched out.

    Someone who falls is stretched out both before and after, so only the frames that lean within
    25° of the most upright of them are averaged.

    Parameters
    ----------
    rise : array of shape (frames, 3)
        The vector from the ankles to the shoulders.

    Returns
    -------
    array of shape (3,)
        A unit vector. It is the y axis if the body leans over :data:`MAX_TILT` in all those frames.
    """
    rise = np.ascontiguousarray(rise, float).reshape(len(rise), 3)
    lean, *up = upright_sum(rise, STRETCHED, math.radians(_CONE), np.empty(len(rise)))
    length = math.hypot(*up)
    return np.array([x / length for x in up] if lean <= math.radians(MAX_TILT) else [0.0, 1.0, 0.0])


def square_to(across: np.ndarray) -> np.ndarray:
    """Find up where only the shoulders' line ``across``, of shape (3,), tells it."""
    x, y, z = across.tolist()
    return find_up(np.array([[-x * y, x * x + z * z, -z * y]]))


def levelling(up: np.ndarray) -> np.ndarray:
    """The least rotation that takes the unit vector ``up`` to the y axis: Rodrigues' formula.

    Examples
    --------
    >>> up = np.array([0.6, 0.8, 0.0])
    >>> np.allclose(up @ levelling(up), [0, 1, 0])
    True
    """
    x, y, z = up.tolist()
    k = 1 / (1 + y)
    return np.array([[1 - k * x * x, x, -k * x * z], [-x, y, -z], [-k * x * z, z, 1 - k * z * z]])


def is_reflected(rise: np.ndarray, across: np.ndarray, front: np.ndarray, size: float) -> bool:
    """Tell whether an axis was negated, which no turn undoes: the body is then back to front.

    That is so when the triple product (across × rise) · front, averaged over the frames, is
    positive by more than a little. In doubt the body is taken as it was recorded.

    Parameters
    ----------
    rise, across, front : arrays of shape (frames, 3)
        As :class:`~actlib.prepare.anatomy.Anatomy` defines them.
    size : float
        The size of the body, in their unit.
    """
    # A cross product is the antisymmetric part of an outer one, so one product serves all frames.
    outer = (across.T[:, None] * rise.T).reshape(9, -1) @ front
    return bool(np.vdot(outer, _LEVI_CIVITA) > _DOUBT * size**3 * len(rise))
