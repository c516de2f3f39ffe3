"""Check a stream's frames and times, and keep count of what the classifier refuses."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from actlib.depth.dmm import check_clip
from actlib.errors import InputError, InputWarning, Option, parts_of
from actlib.prepare.room import keep_person
from actlib.skeleton.layout import Layout
from actlib.skeleton.named_layouts import get_layout

#: A frame's one array, or two for fusion. None if it is empty.
Parts = list[np.ndarray] | None
# So many stretches must be refused before we say why.
_PATIENCE = 150


class FrameCheck:
    """Holds the frames of one recording to what a fitted ``classifier`` takes.

    With ``skeleton_only``, the depth of a pair is left out.
    """

    def __init__(self, classifier: Any, skeleton_only: bool) -> None:
        self._features, self._paired = classifier.features_, classifier.kind == "both"
        kinds = ["depth", "skeleton"] if self._paired else [classifier.kind]
        self._kinds = ["skeleton"] if skeleton_only else kinds
        self._passed: set[tuple] = set()
        self._shapes: list[tuple[int, ...]] = []

    def copy(self, frame: Any) -> Parts:
        """Check one ``frame``, and copy its arrays."""
        if frame is None:
            return None
        if self._paired and len(frame) != 2:
            raise InputError("A frame for fusion must be a (depth, skeleton) pair.")
        given = frame[-len(self._kinds) :] if self._paired else [frame]
        parts = [np.array(() if part is None else part) for part in given]
        form = tuple([(part.shape, part.dtype) for part in parts])
        if form not in self._passed:
            if not all(part.size for part in parts):
                return None
            self._check_form(parts)
            self._passed.add(form)
        if self._kinds[0] == "depth":
            check_clip(parts[0][None])
        return parts

    def stack(self, frames: Sequence[list[np.ndarray]]) -> tuple[list[np.ndarray], np.ndarray]:
        """Make a clip for each kind from copied ``frames``, and mark those that show somebody."""
        clips = [np.array(part) for part in list(zip(*frames, strict=True))[:-1]]
        last = [frame[-1] for frame in frames]
        if self._kinds[-1] != "skeleton":
            return [np.array(last)], np.ones(len(frames), bool)
        if len({part.shape for part in last}) > 1:
            scenes = concatenate([part.reshape(1, -1, *self._shapes[-1]) for part in last])
        else:
            scenes = np.array(last).reshape(len(last), -1, *self._shapes[-1])
        # Trackers write a frame without a body as zeros, as −1 or as NaN.
        values = scenes.reshape(len(scenes), -1)
        return [*clips, scenes], np.fmax.reduce(values, 1) > np.fmin.reduce(values, 1)

    def _check_form(self, parts: list[np.ndarray]) -> None:
        shapes = [part.shape[-2:] for part in parts]
        for kind, part, shape in zip(self._kinds, parts, shapes, strict=True):
            if not 2 <= part.ndim <= 2 + (kind != "depth") or part.dtype.kind not in "buif":
                raise InputError(
                    "A frame is a 2-D array of numbers, or 3-D for several skeletons, not "
                    f"{part.shape} {part.dtype}."
                )
            member = getattr(self._features, kind, self._features)
            if kind == "depth":
                # Nothing can be wrong with an empty clip, so this checks the settings alone.
                keep_person(np.zeros((1, *shape)), *room_settings(member))
            elif (layout := find_layout(member)) and (shape[0] != layout.n_joints or shape[1] > 4):
                cause = f"The layout needs ({layout.n_joints}, 3 or 2) frames, not {shape}. "
                advice = "A model works only with the ", Option("layout"), " it was trained on."
                raise InputError(cause, *advice)
        if self._shapes not in ([], shapes):
            raise InputError(f"The frames' shape changed from {self._shapes} to {shapes}.")
        self._shapes = shapes


def find_layout(features: Any) -> Layout | None:
    """The layout of a skeleton's ``features``. A user's own may have none."""
    layout = getattr(features, "layout", None) or getattr(features, "data_layout_", None)
    return None if layout is None else get_layout(layout)


def room_settings(features: Any) -> tuple[Any, Any]:
    """The depth range and the background of depth ``features``. A user's own may have neither."""
    return getattr(features, "depth_range", None), getattr(features, "background", None)


def concatenate(clips: Sequence[np.ndarray]) -> np.ndarray:
    """Join ``clips`` in time. Where people come and go, the absent ones are NaN."""
    if len({clip.shape[1:] for clip in clips}) > 1:
        people = max(clip.shape[1] for clip in clips)
        widths = [((0, 0), (0, people - clip.shape[1]), (0, 0), (0, 0)) for clip in clips]
        clips = [
            np.pad(clip.astype(float), width, constant_values=np.nan)
            for clip, width in zip(clips, widths, strict=True)
        ]
    return np.concatenate(clips)


class Refusals:
    """Counts the stretches of a recording that could be used, and those that could not."""

    def __init__(self) -> None:
        self._accepted, self._refused, self._fatal, self._warned = 0, 0, False, False

    def accept(self, count: int = 1) -> None:
        """Note that ``count`` stretches were used."""
        self._accepted += count

    def refuse(self, error: BaseException, count: int = 1, fatal: bool = False) -> None:
        """Note the ``error`` of ``count`` stretches. It is ``fatal`` if no movement explains it."""
        self._refused += count
        self._cause, self._fatal = error.__cause__ or error, self._fatal or fatal
        # A live stream may never finish, and a tracker can go wrong for a while and recover.
        if self._refused > _PATIENCE + 4 * self._accepted:
            self._warn()

    def finish(self) -> None:
        """Say why, if most of the recording was refused."""
        if self._refused > 4 * self._accepted:
            if self._fatal:
                raise self._cause
            self._warn()

    def _warn(self) -> None:
        if not self._warned:
            self._warned, cause = True, parts_of(self._cause)
            message = InputWarning("The frames cannot be used, and count as no action: ", *cause)
            warnings.warn(message, stacklevel=1)
