"""Removing a room that the user describes (chapter "A robust depth classifier")."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from actlib.depth.dmm import check_clip
from actlib.errors import InputError, Option
from actlib.parameters import FLAG, Rule, number, several
from actlib.prepare.scenery import (
    STEP,
    find_floor,
    find_scenery,
    find_surfaces,
    find_walls,
)

RANGE = Rule(
    "(near, far)",
    lambda x: several(Rule("", lambda end: isinstance(end, Real)), 2).accepts(x) and x[0] < x[1],
)


def keep_person(
    clip: ArrayLike,
    depth_range: tuple[float, float] | None = None,
    background: ArrayLike | str | None = None,
    tolerance: float = 0.04,
    tidy: bool = True,
) -> np.ndarray:
    """Set the room to 0, given the person's distance or a view of the room without them.

    Parameters
    ----------
    clip : array of shape (frames, rows, columns)
    depth_range : (near, far), optional
        Keep these depths, in the clip's unit, apart from the floor that runs through them.
    background : array of shape (rows, columns) or (frames, rows, columns), or "still", optional
        Keep what stands in front of this view of the empty room. "still" takes each pixel's
        farthest depth in the clip for the room, and so also drops whatever never moves aside.
    tolerance : float
        How far in front of the background a pixel must be, as a share of the background's depth.
    tidy : bool
        Also drop the specks that noise leaves, and the scenery within ``depth_range``.
        Otherwise the floor is taken to be every well-filled row in the lower half of a landscape
        picture, which may cut off the legs.

    Returns
    -------
    array of the same shape and type

    Examples
    --------
    >>> clip = np.full((1, 5, 8), 4000)
    >>> clip[:, :, 2:6] = 2500
    >>> keep_person(clip, background=np.full((5, 8), 4000))[0, 0]
    array([   0,    0, 2500, 2500, 2500, 2500,    0,    0])
    """
    number(0, 1, "[)").check(tolerance=tolerance)
    FLAG.check(tidy=tidy)
    clip = check_clip(clip)
    keep = clip > 0
    if background is not None:
        room = _room(clip, background, tidy)
        keep &= (clip < (1 - tolerance) * room) | (room == 0)
    if depth_range is not None:
        RANGE.check(depth_range=depth_range)
        keep &= (clip >= depth_range[0]) & (clip <= depth_range[1])
        floor = find_floor(clip) if tidy else _floor_rows(keep)[:, None]
        keep &= ~floor
    kept = clip * keep
    if tidy and depth_range is not None:
        kept *= ~find_walls(kept)
        kept *= ~find_scenery(kept)
    if tidy and (background is not None or depth_range is not None):
        kept = remove_specks(kept)
    if clip.any() and not kept.any():
        raise InputError(
            *("Nothing is left once the room is removed. Check ", Option("depth_range"), " and "),
            Option("background"),
            f": the clip's depths run from {clip[clip > 0].min():g} to {clip.max():g}.",
        )
    return kept


def empty_room(frames: ArrayLike) -> np.ndarray:
    """Reduce a recording of the empty room to one frame.

    Parameters
    ----------
    frames : array of shape (frames, rows, columns)

    Returns
    -------
    array of shape (rows, columns)
        0 where the room is never seen.
    """
    from scipy.ndimage import minimum_filter

    frames = check_clip(frames)
    # The nearest reading, so that the room's own flicker is never taken for a person.
    nearest = np.where(frames > 0, frames, np.float32(np.inf)).min(axis=0)
    # A small hole takes its neighbours' depth. A large one is out of the sensor's range.
    filled = np.where(np.isinf(nearest), minimum_filter(nearest, 7), nearest)
    return np.nan_to_num(filled, posinf=0)


def remove_specks(clip: np.ndarray) -> np.ndarray:
    """Keep each frame's surfaces that have a solid core: an opening by reconstruction."""
    from scipy.ndimage import binary_erosion

    cleaned = np.zeros_like(clip)
    for frame, kept in zip(clip[:, None], cleaned[:, None], strict=True):
        core = binary_erosion(frame > 0, np.ones((1, 3, 3)), border_value=1)
        labels = find_surfaces(frame, 3 * STEP)  # A limb's rim is steep.
        cores = np.bincount(labels[core], minlength=labels.max() + 1)
        kept[:] = frame * (cores > max(cores.max() / 100, frame.size / 2000))[labels]
    # A piece that never touches the rest, and is under 3% of the largest, is a flicker.
    pieces = find_surfaces(cleaned > 0)
    sizes = np.bincount(pieces[pieces > 0], minlength=1)
    return cleaned * (sizes > 0.03 * sizes.max())[pieces]


def _floor_rows(keep: np.ndarray) -> np.ndarray:
    """Mark the well-filled rows in the lower half of a landscape picture."""
    rows, columns = keep.shape[1:]
    coverage = np.median(keep[:: 1 + len(keep) // 5].sum(axis=2), axis=0) / columns
    coverage[: (rows + 1) // 2] = 0
    shows_floor = columns > rows and coverage.max() > 0.7
    # The floor's far edge is ragged, so a row counts as floor well before it is full.
    return (coverage > 0.35) & shows_floor


def _room(clip: np.ndarray, background: ArrayLike | str, tidy: bool) -> np.ndarray:
    if isinstance(background, str):
        Rule("an array or 'still'", lambda x: x == "still").check(background=background)
        # Where there is seldom a reading, the room lies beyond everything that was seen.
        farthest = clip.max(axis=0)
        seen, beyond = np.count_nonzero(clip, axis=0) > len(clip) / 2, farthest.max()
        if tidy:  # The very farthest readings are noise, which would let the true ones through.
            ranked = np.sort(clip[:: 1 + len(clip) // 50], axis=0)
            farthest = ranked[-1 - len(ranked) // 12]
        return np.where(seen, farthest, beyond)
    frames = np.asarray(background)
    if frames.ndim not in (2, 3) or frames.shape[-2:] != clip.shape[1:]:
        raise InputError(
            f"The background has the shape {frames.shape}, but a frame has {clip.shape[1:]}."
        )
    return empty_room(frames.reshape(-1, *clip.shape[1:]))
