"""From a depth recording to the person alone (chapter "A robust depth classifier")."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike

from actlib.base import estimator
from actlib.depth.dmm import check_clip
from actlib.errors import InputError, Option
from actlib.parameters import FLAG, optional
from actlib.prepare.base import Preparation
from actlib.prepare.room import RANGE, keep_person
from actlib.prepare.scenery import find_motion, find_scenery, find_walls, is_cropped, thumbnails


@estimator()
class PrepareDepth(Preparation):
    """Depth clips → the same clips with the person alone, on a background of 0.

    A clip is a (frames, rows, columns) array in any unit of depth. A clean one is left as it is.

    Parameters
    ----------
    depth_range, background
        How to remove a whole room. See :func:`actlib.prepare.room.keep_person`.
    check_room : bool
        Refuse a clip that still shows the room. False takes every clip to show the person alone.
    tidy : bool
        Remove still bystanders and parts of the room, and the specks that ``depth_range`` or
        ``background`` leave. What the person touches, the floor aside, counts as a part of them.

    Examples
    --------
    >>> from actlib.data.synthetic import depth_clip
    >>> alone = depth_clip("clap")
    >>> wall = 4000 * (np.arange(alone.shape[2]) < 80)
    >>> 4000 in PrepareDepth().prepare_clip(np.where(alone > 0, alone, wall))
    False
    """

    depth_range: Annotated[tuple[float, float] | None, optional(RANGE)] = None
    background: ArrayLike | str | None = None
    check_room: Annotated[bool, FLAG] = True
    tidy: Annotated[bool, FLAG] = True

    kind = "depth"

    def prepare_clip(self, clip: Any) -> np.ndarray:
        if self.depth_range is None and self.background is None:
            clip = check_clip(clip)
        else:
            clip = keep_person(clip, self.depth_range, self.background, tidy=self.tidy)
        if not self.check_room:
            return clip
        small = thumbnails(clip)
        glimpsed = check_segmented(small)
        if self.tidy and _matters(glimpsed, small):
            # Thumbnails can break a body into pieces, so the whole clip decides.
            scenery = find_scenery(clip)
            _check_wall(small, thumbnails(scenery))
            if _matters(thumbnails(scenery), small):
                return clip * ~scenery
        return clip


def check_segmented(clip: np.ndarray) -> np.ndarray:
    """Raise InputError if ``clip`` shows a whole room. Otherwise mark its thumbnails' scenery."""
    small = thumbnails(clip)
    scenery = find_scenery(small)
    runs_across = scenery.mean() > 0.15 and scenery.mean(axis=(0, 2)).max() > 0.7
    # A closely cropped hand fills its picture too, but it moves.
    is_frozen = np.mean(small > 0) > 0.88 and np.mean((small > 0) & ~find_motion(small)) > 0.88
    if runs_across or is_frozen:
        raise _room_error(f"{np.mean(small > 0):.0%} of the picture has a depth")
    _check_wall(small, scenery)
    return scenery


def _check_wall(clip: np.ndarray, scenery: np.ndarray) -> None:
    reaches_top = clip[:, clip.shape[1] // 30].any() and not is_cropped(clip)
    if reaches_top and np.mean(find_walls(clip) & ~scenery) > 0.2:
        raise _room_error("a wall lies too close to the person to be told from them")


def _matters(scenery: np.ndarray, clip: np.ndarray) -> bool:
    """Whether the scenery is over 2% of the readings, or would stretch the crop."""
    if not scenery.any():
        return False
    rest = ((clip > 0) & ~scenery).any(axis=0)
    rows, columns = (np.convolve(rest.any(axis), np.ones(7))[3:-3] > 0 for axis in (1, 0))
    apart = scenery[:, ~np.outer(rows, columns)].sum() > len(clip)
    return bool(apart or scenery.sum() > 0.02 * np.count_nonzero(clip))


def _room_error(evidence: str) -> InputError:
    return InputError(
        f"The clip seems to show the room: {evidence}, and the method needs the person alone on a "
        "background of 0. Give the person's nearest and farthest distance as ",
        *(Option("depth_range"), ", or a frame of the empty room as ", Option("background")),
        *(", or use ", Option("background", "still"), ". If this is the person alone, use "),
        *(Option("check_room", False), "."),
    )
