"""From a depth clip to sequences of depth motion maps (chapter "Depth motion maps")."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from actlib._kernels import depth as loops
from actlib.errors import InputError
from actlib.parameters import several, whole

VIEWS = ("front", "side", "top")
#: The rows and columns of each view's motion maps.
MAP_SIZES = ((102, 54), (102, 75), (75, 54))
DEPTH_BINS = 16
# The share of the foreground that may lie outside each face of the person's box.
_STRAY_SHARE = 5e-4
_NATIVE = (np.uint8, np.uint16, np.int16, np.int32, np.float64)


def dmm_sequences(
    clip: ArrayLike,
    windows: Sequence[int] = (5, 10),
    stride: int = 1,
    map_sizes: Sequence[tuple[int, int]] = MAP_SIZES,
    depth_bins: int = DEPTH_BINS,
    min_maps: int = 4,
    *,
    body_box: bool = False,
    relief: bool = False,
    steps: int | None = None,
    equal_motion: bool = True,
) -> list[list[np.ndarray]]:
    """Turn a clip into the volumes of depth motion maps that STACOG describes.

    Parameters
    ----------
    clip : array of shape (frames, rows, columns)
        In any unit of depth, with background 0.
    windows : sequence of int
        The frames that each map spans.
    stride : int
        The frames from one map to the next.
    map_sizes : three (rows, columns)
        The size of the front, side and top maps.
    depth_bins, body_box, relief
        See :func:`project`.
    min_maps : int
        A clip too short for this many maps is padded with still frames.
    steps, equal_motion
        With ``steps``, the clip's motion is first resampled by :func:`resample_motion`.

    Returns
    -------
    list of lists of float32 arrays of shape (maps, rows, columns)
        Indexed [window][view]. Each has a maximum of 1, unless nothing moves in it.

    References
    ----------
    Bulbul and others (2021).

    Examples
    --------
    >>> clip = np.random.default_rng(0).integers(900, 1000, (20, 40, 30))
    >>> [volume.shape for volume in dmm_sequences(clip)[0]]
    [(16, 102, 54), (16, 102, 75), (16, 75, 54)]
    """
    views = project(clip, depth_bins, body_box=body_box, relief=relief)
    # Resizing and summing commute, so the differences are resized once for all windows.
    motions = [frame_motion(view, size) for view, size in zip(views, map_sizes, strict=True)]
    if steps is not None:
        motions = resample_motion(motions, steps, equal_motion)
    volumes = [[window_sums(m, window, stride, min_maps) for m in motions] for window in windows]
    for group in volumes:
        for volume in group:
            volume /= volume.max() or 1
    return volumes


def project(
    clip: ArrayLike, depth_bins: int = DEPTH_BINS, *, body_box: bool = False, relief: bool = False
) -> tuple[np.ndarray, ...]:
    """See the person from the front, the side and the top, in any unit of depth.

    The clip is cropped by :func:`crop_to_person`, and the person's range of depth is cut into
    equal bins. A pixel at row i and column j, in bin z, gives side[i, z] = j + 1 and
    top[z, j] = i + 1. The largest value wins, and the background is 0.

    Parameters
    ----------
    clip : array of shape (frames, rows, columns)
    depth_bins : int
    body_box : bool
        Widen the crop by :func:`pad_to_body_box`.
    relief : bool
        Let the front view hold how far each pixel stands out from the back of the box, as 0.2
        plus a share of the box's depth. A hand before the chest then shows as clearly as one
        beside it. Otherwise the front view holds the depth.

    Returns
    -------
    front : float32 array of shape (frames, rows, columns)
    side : float32 array of shape (frames, rows, depth_bins)
    top : float32 array of shape (frames, depth_bins, columns)
    """
    whole().check(depth_bins=depth_bins)
    front, near, far = crop_to_person(clip)
    if body_box:
        front = pad_to_body_box(front)
    thickness = max(far - near, 1e-3 * far)
    frames, rows, columns = front.shape
    side = np.zeros((frames, rows, depth_bins), np.float32)
    top = np.zeros((frames, depth_bins, columns), np.float32)
    loops.project(front, near, depth_bins / thickness, side, top)
    if relief:
        loops.raise_relief(front.ravel(), np.float32(far), np.float32(1 / thickness))
    return front, side, top


def crop_to_person(clip: ArrayLike) -> tuple[np.ndarray, float, float]:
    """Crop a clip to the box that holds its foreground, stray pixels aside.

    Pixels far behind 95% of the foreground are dropped. Each face of the box then leaves out
    0.05% of the rest, so that a few specks cannot stretch it.

    Parameters
    ----------
    clip : array of shape (frames, rows, columns)

    Returns
    -------
    cropped : float32 array of shape (frames, rows, columns)
    near, far : float
        The box's faces in depth, in the clip's unit.
    """
    clip = check_clip(clip)
    farthest = clip.max(axis=0)
    if not farthest.any():
        raise InputError("The clip is empty: every pixel is background.")
    box = clip[:, _span(farthest.any(axis=1)), _span(farthest.any(axis=0))]
    box = np.array(box, np.float32, order="C")

    step = 1 + int(np.sqrt(np.count_nonzero(farthest))) // 50
    sample = box[:, ::step, ::step]
    depths = np.sort(sample[sample > 0] if sample.any() else box[box > 0])
    near, back = (float(depths[int(share * len(depths))]) for share in (_STRAY_SHARE, 0.95))
    fence = back + max((back - near) / 2, back / 10) * 1.001
    depths = depths[depths <= fence]
    far = float(depths[-1 - int(_STRAY_SHARE * len(depths))])

    counts = np.zeros(box.shape[1:], np.int32)
    loops.drop_and_count(box.reshape(len(box), -1), np.float32(fence), counts.ravel())
    rows, columns = (_span(counts.sum(axis), _STRAY_SHARE) for axis in (1, 0))
    return np.ascontiguousarray(box[:, rows, columns]), near, far


def pad_to_body_box(cropped: np.ndarray) -> np.ndarray:
    """Pad a cropped clip to a box that follows from the body's height h, not from the action.

    The box is 1.25 h tall, and reaches 0.45 h to each side of the body's centre, unless the action
    reaches farther. Each part of the body then falls in the same cell from clip to clip.

    Parameters
    ----------
    cropped : array of shape (frames, rows, columns)
        From :func:`crop_to_person`.

    Returns
    -------
    array of shape (frames, as many rows or more, as many columns or more)
    """
    present = cropped[:: 1 + len(cropped) // 16] > 0
    heights = present.any(axis=2).sum(axis=1)
    if not heights.any():
        return cropped
    height = np.median(heights[heights > 0])
    _, rows, columns = cropped.shape
    centre = np.average(np.arange(columns) + 0.5, weights=present.sum(axis=(0, 1)))
    lacking = 1.25 * height - rows, 0.45 * height - centre, 0.45 * height - (columns - centre)
    above, left, right = (max(round(pixels), 0) for pixels in lacking)
    padded = np.zeros((len(cropped), above + rows, left + columns + right), cropped.dtype)
    padded[:, above:, left : left + columns] = cropped
    return padded


def depth_motion_map(view: ArrayLike) -> np.ndarray:
    """DMM = Σ |p[i+1] − p[i]| over all the frames p of a view (the paper's equation 1).

    Parameters
    ----------
    view : array of shape (frames, rows, columns)

    Returns
    -------
    float32 array of shape (rows, columns)

    Examples
    --------
    >>> depth_motion_map(np.uint16([[[5, 9]], [[7, 9]], [[4, 9]]]))
    array([[5., 0.]], dtype=float32)
    """
    view = _checked_view(view)
    total = np.zeros(view.shape[1:], np.float32)
    loops.add_motion(view.reshape(len(view), -1), total.ravel())
    return total


def frame_motion(view: ArrayLike, size: tuple[int, int] | None = None) -> np.ndarray:
    """The absolute differences |p[i+1] − p[i]| between a view's frames p.

    Parameters
    ----------
    view : array of shape (frames, rows, columns)
    size : (rows, columns), optional
        Resize the differences to this by area averaging.

    Returns
    -------
    float32 array of shape (frames − 1, rows, columns)
    """
    view = _checked_view(view).astype(np.float32, copy=False)
    rows, columns = size = view.shape[1:] if size is None else size
    several(whole(), 2).check(size=size)
    motion = np.zeros((len(view) - 1, rows, view.shape[2]), np.float32)
    loops.add_differences(view, area_weights(view.shape[1], rows), motion)
    resized = motion.reshape(-1, view.shape[2]) @ area_weights(view.shape[2], columns).T
    return resized.reshape(len(motion), rows, columns)


def resample_motion(
    motions: Sequence[np.ndarray], steps: int, equal_motion: bool = True
) -> list[np.ndarray]:
    """Share each view's motion among a fixed number of steps.

    The steps last equally long, or with ``equal_motion`` hold equal parts of the first view's
    motion, measured as the length of each frame's difference. Pauses then shrink, and a quick
    performer and a slow one reach the same pose at the same step.

    Parameters
    ----------
    motions : sequence of arrays of shape (frames − 1, rows, columns)
        From :func:`frame_motion`, one for each view.
    steps : int
    equal_motion : bool

    Returns
    -------
    list of arrays of shape (steps, rows, columns)
    """
    whole().check(steps=steps)
    amounts = np.linalg.norm(motions[0], axis=(1, 2)) if equal_motion else np.ones(len(motions[0]))
    if not amounts.any():
        return [np.zeros((steps, *motion.shape[1:]), np.float32) for motion in motions]
    progress = np.append(0, amounts.cumsum(dtype=float))
    edges = np.interp(np.linspace(0, progress[-1], steps + 1), progress, np.arange(len(progress)))
    return [np.tensordot(_overlaps(edges, len(amounts)), motion, 1) for motion in motions]


def window_sums(motion: ArrayLike, window: int, stride: int = 1, min_maps: int = 1) -> np.ndarray:
    """Sum the ``window − 1`` differences in each window of frames (the paper's equation 1).

    Parameters
    ----------
    motion : array of shape (frames − 1, rows, columns)
        From :func:`frame_motion`.
    window : int
        The frames that each map spans.
    stride : int
        The frames from one map to the next.
    min_maps : int
        Still frames are added at both ends until there are this many maps.

    Returns
    -------
    float32 array of shape (maps, rows, columns)
    """
    whole(2).check(window=window)
    whole().check(stride=stride, min_maps=min_maps)
    motion = np.ascontiguousarray(motion, np.float32)
    if motion.ndim != 3:
        raise InputError(f"Motion has the shape (frames − 1, rows, columns), not {motion.shape}.")
    missing = (min_maps - 1) * stride + window - 1 - len(motion)
    if missing > 0:
        motion = np.pad(motion, ((missing // 2, missing - missing // 2), (0, 0), (0, 0)))
    maps = np.zeros(((len(motion) - window + 1) // stride + 1, *motion.shape[1:]), np.float32)
    loops.add_windows(
        motion.reshape(len(motion), -1), window - 1, stride, maps.reshape(len(maps), -1)
    )
    return maps


def area_weights(old: int, new: int) -> np.ndarray:
    """The matrix that resizes an axis by area averaging.

    Parameters
    ----------
    old, new : int
        The axis's length before and after.

    Returns
    -------
    float32 array of shape (new, old)
        The share of each new pixel that lies in each old one.
    """
    return _overlaps(np.arange(new + 1) * old / new, old) * (new / old)


def _checked_view(view: ArrayLike) -> np.ndarray:
    """Give a view in one of the few types that the loops are compiled for."""
    view = np.asarray(view)
    if view.ndim != 3 or view.size == 0:
        raise InputError(f"A view has the shape (frames, rows, columns), not {view.shape}.")
    return np.ascontiguousarray(view, view.dtype if view.dtype in _NATIVE else np.float32)


def _overlaps(edges: np.ndarray, length: int) -> np.ndarray:
    """How much of each unit interval [k, k + 1] lies between each pair of neighbouring edges."""
    return np.diff(np.clip(edges[:, None] - np.arange(length), 0, 1), axis=0).astype(np.float32)


def _span(counts: np.ndarray, left_out: float = 0.0) -> slice:
    """The shortest slice that leaves out at most this share of the total at each end."""
    running = counts.cumsum()
    allowed = int(left_out * running[-1])
    return slice(
        running.searchsorted(allowed, "right"), running.searchsorted(running[-1] - allowed) + 1
    )


def check_clip(clip: ArrayLike) -> np.ndarray:
    """Return ``clip`` as (frames, rows, columns) of finite depths ≥ 0, or raise InputError."""
    clip = np.asarray(clip)
    if clip.ndim != 3:
        raise InputError(f"A depth clip has the shape (frames, rows, columns), not {clip.shape}.")
    if clip.dtype.kind not in "buif":
        raise InputError(f"A depth clip holds real numbers, not {clip.dtype}.")
    if clip.size == 0:
        raise InputError(f"The clip is empty: its shape is {clip.shape}.")
    if clip.shape[2] <= 3 < clip.shape[1]:
        raise InputError(
            f"The clip's shape, {clip.shape}, is that of a skeleton or a colour image."
        )
    if clip.dtype.kind in "if":
        lowest, highest = clip.min(), clip.max()
        if clip.dtype.kind == "f" and not (np.isfinite(lowest) and np.isfinite(highest)):
            raise InputError("The clip holds NaN or infinity. Mark a missing depth with 0.")
        if lowest < 0:
            raise InputError(f"The clip holds a negative depth, {lowest}. The background is 0.")
        if clip.dtype.kind == "f" and not (highest == 0 or 1e-30 < float(highest) < 1e30):
            raise InputError(f"The clip's depths reach {highest}, a distance in no usual unit.")
    return clip
