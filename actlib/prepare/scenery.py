"""Telling the person from walls, floors and bystanders (chapter "A robust depth classifier").

A surface is a connected component of voxels whose neighbours differ little in depth. The person is
the surface that moves most, with whatever lies against it, in any posture. Every test is of a
ratio, so the unit of depth does not matter. Clips have the shape (frames, rows, columns).
"""

import numpy as np

from actlib._kernels.depth import label_surfaces

#: Depths that differ by less than this share lie on one surface.
STEP = 0.03
#: A change of depth by less than this share is noise, and no motion.
NOISE = 0.05
#: Surfaces nearer than this many standard deviations are one body. Boxes that touch are 1.7 to 2.4.
JOINED = 3
# A surface is still if less than this share of it moves. Noise and ragged edges stay below it.
_STILL = 0.3
# A floor shows in this share of the columns, even with furniture on it.
_FLOOR_WIDTH = 0.3


def find_scenery(clip: np.ndarray) -> np.ndarray:
    """Mark the voxels of the floor, and of the surfaces that are no part of the person."""
    floor = find_floor(clip)
    labels = find_surfaces(clip * ~floor)
    if labels.max() < 2:
        return floor
    where = np.flatnonzero(labels > 0)
    surface, depths = labels.take(where), clip.take(where)
    frame, row, column = np.unravel_index(where, clip.shape)
    sizes = np.maximum(np.bincount(surface), 1)

    def mean(values: np.ndarray) -> np.ndarray:
        return np.bincount(surface, values) / sizes

    def distances(body: np.intp) -> np.ndarray:
        """Each surface's distance from the body of its frame, in units of their joint spread."""
        own, squares = surface == body, 0.0
        counts = np.bincount(frame[own])
        times = np.flatnonzero(counts)
        for x in (row, column, np.log(depths, dtype=float) / NOISE):
            centres = np.bincount(frame[own], x[own])[times] / counts[times]
            offsets = mean((x - np.interp(frame, times, centres)) ** 2)
            variances = mean(x**2) - mean(x) ** 2
            squares += np.maximum(offsets - variances, 0) / (variances + offsets[body] + 1)
        return np.sqrt(squares)

    motion, depth = mean(find_motion(clip).take(where)), mean(depths)
    if not motion.any():
        return floor
    # The power keeps a large wall's ragged edge from outweighing a small gesture.
    person = mover = np.argmax(sizes * motion**1.5)
    # A hand may show no arm. Its body is then the nearest far larger surface within reach.
    fills_picture = sizes > 0.6 * clip.size
    bodies = (sizes > 4 * sizes[mover]) & (depth < 1.4 * depth[mover]) & ~fills_picture
    if motion[mover] > _STILL and bodies.any():
        if not is_cropped(labels):
            bodies &= mean(find_walls(clip).take(where)) < 0.5
        person = np.where(bodies, distances(mover), np.inf).argmin() or mover
    distance = distances(person)
    # Dark or shiny things flicker as if they moved, but are small and far from the person.
    flickers = (sizes < sizes[person] / 10) & (distance > 3 * JOINED)
    scenery = flickers | ((motion < _STILL) & (fills_picture | (distance > JOINED)))
    scenery[[0, mover]] = False
    return floor | scenery[labels]


def find_surfaces(clip: np.ndarray, step: float = STEP) -> np.ndarray:
    """Number each voxel's surface from 1. Neighbours are joined within ``step`` of their depth."""
    return label_surfaces(np.ascontiguousarray(clip, np.float32), step)


def find_motion(clip: np.ndarray) -> np.ndarray:
    """Mark the voxels that are nearer than their pixel's median depth, or where it has none."""
    return (clip > 0) & (clip < (1 - NOISE) * _usual_depths(clip))


def find_floor(clip: np.ndarray) -> np.ndarray:
    """Mark the voxels on or under a still plane that recedes from the picture's lower edge.

    On a plane, 1 / depth is linear in the row and the column.
    """
    edge = -1 - clip.shape[1] // 8
    if clip[0, edge:].any(axis=0).mean() > _FLOOR_WIDTH:
        inverse = 1 / _usual_depths(clip)
        pixels = np.dstack([*np.indices(inverse.shape), np.ones(inverse.shape)])
        on = inverse > 0
        on[:edge] = False
        # A narrowing tolerance sheds the feet and the furniture, as the plane grows from the edge.
        for tolerance in STEP * np.array([4, 2, 1, 0.5, 0.5]):
            plane = pixels @ np.linalg.lstsq(pixels[on], inverse[on], rcond=None)[0]
            on = abs(plane - inverse) < tolerance * inverse
        # Up any one column, a body that lies along the edge recedes by its own width at most.
        recedes = (on * plane)[edge:].max(axis=0) > 1.2 * np.where(on, plane, np.inf).min(axis=0)
        if recedes.mean() > _FLOOR_WIDTH:
            return clip * plane > 1 - STEP
    return np.zeros(clip.shape, bool)


def find_walls(clip: np.ndarray) -> np.ndarray:
    """Mark the still surfaces that are wider than a head at the top, and reach half way down."""
    usual = np.nan_to_num(_usual_depths(clip), posinf=0)
    labels = find_surfaces(usual[None])[0]
    top = len(usual) // 30  # A sensor leaves a blank margin.
    wide = np.flatnonzero(np.bincount(labels[top]) > 0.15 * clip.shape[2])
    walls = np.isin(labels, np.intersect1d(wide, labels[len(usual) // 2])) & (labels > 0)
    # A wall is upright, so whatever stands well in front of its top is only joined to it.
    return walls & (clip > (1 - 2 * NOISE) * usual[top]) & ~find_motion(clip)


def is_cropped(clip: np.ndarray) -> bool:
    """Whether the picture may be cropped to the person, whose body then runs along its edges."""
    return bool(clip.shape[1] > clip.shape[2] or clip.any(axis=(0, 1)).mean() > 0.9)


def thumbnails(clip: np.ndarray) -> np.ndarray:
    """Thin a clip out to at most 9 frames of about 60 rows."""
    frames = np.linspace(0, len(clip) - 1, min(len(clip), 9)).round().astype(int)
    step = max(1, min(clip.shape[1:]) // 60)
    return clip[:, ::step, ::step][frames]


def _usual_depths(clip: np.ndarray) -> np.ndarray:
    """Each pixel's median depth, where no reading counts as infinitely far."""
    frames = clip[:: 1 + len(clip) // 16].astype(np.float32)
    frames[frames == 0] = np.inf
    return np.sort(frames, axis=0)[len(frames) // 2]
