"""Check a stream's frames, and ask the classifier about its windows."""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from actlib.base import ClipClassifier
from actlib.depth.checks import check_clip
from actlib.errors import InputError, InputWarning, Option, parts_of
from actlib.motion import depth_motion, skeleton_motion
from actlib.prepare.depth import check_segmented
from actlib.prepare.room import keep_person
from actlib.skeleton.features import SkeletonFeatures
from actlib.skeleton.named_layouts import get_layout
from actlib.stream.priors import DEFAULT_STILLNESS, Priors
from actlib.stream.windows import MIN_FRAMES, Window

_MOTION_FRAMES = 12
# Four seconds of 240 × 320 frames fit in this many pixels.
_WINDOW_PIXELS = 10**7
# So many windows must be refused before we say why.
_PATIENCE = 150


class Opinion(NamedTuple):
    """A window's likeliest class, between the times of its ``first`` and ``last`` active frames.

    Its ``strength`` is its familiarity, on a scale where the classifier's bar is 1.
    """

    first: float
    last: float
    target: int
    probability: float
    strength: float


class Scorer:
    """Stands between one recording and a fitted ``classifier`` with these ``priors``.

    ``stillness`` replaces the least motion that the priors give each action.
    """

    def __init__(self, classifier: ClipClassifier, priors: Priors, stillness: float | None) -> None:
        self.classifier, self.priors, self.stillness = classifier, priors, stillness
        self.features = features = classifier.features_
        self.members = (
            [features.depth, features.skeleton] if features.kind == "both" else [features]
        )
        self._shapes: list[tuple[int, ...]] = []
        self._accepted, self._refused, self._warned = 0, 0, False
        self._shows_room = self._misfit = False
        self._cause: BaseException = ValueError()

    def check(self, frame: Any) -> list[np.ndarray] | None:
        """Copy a ``frame``'s one or two arrays. Gives None if nobody is in it."""
        paired = len(self.members) == 2
        if paired and frame is not None and len(frame) != 2:
            raise InputError("A frame for fusion must be a (depth, skeleton) pair.")
        given = frame if paired and frame is not None else [frame]
        if any(part is None for part in given):
            return None
        parts = [np.array(part) for part in given]
        if not all(part.size for part in parts):
            return None
        for member, part in zip(self.members, parts, strict=False):
            if not 2 <= part.ndim <= 2 + (member.kind != "depth") or part.dtype.kind not in "buif":
                raise InputError(
                    "A frame is a 2-D array of numbers, or 3-D for several skeletons, not "
                    f"{part.shape} {part.dtype}."
                )
            if member.kind == "depth":
                check_clip(part[None])
        shapes = [part.shape[-2:] for part in parts]
        if shapes != self._shapes:
            self._check_shapes(shapes)
        # Trackers write a frame without a body as zeros, as −1 or as NaN.
        if self.members[-1].kind == "skeleton":
            return (
                parts if np.fmax.reduce(parts[-1], None) > np.fmin.reduce(parts[-1], None) else None
            )
        return parts

    def _check_shapes(self, shapes: list[tuple[int, ...]]) -> None:
        for member, shape in zip(self.members, shapes, strict=True):
            if member.kind == "depth":
                # Nothing can be wrong with an empty clip, so this checks the settings alone.
                keep_person(np.zeros((1, *shape)), member.depth_range, member.background)
            elif shape[0] != (joints := get_layout(member.layout).n_joints) or shape[1] > 4:
                raise InputError(
                    f"The layout needs ({joints}, 3 or 2) frames, not {shape}. A model works only "
                    "with the ",
                    Option("layout"),
                    " that it was trained on.",
                )
        if self._shapes:
            raise InputError(f"The frames' shape changed from {self._shapes} to {shapes}.")
        self._shapes = shapes

    def opinions(self, windows: Sequence[Window]) -> Iterator[Opinion]:
        """Label ``windows``, and pass on those that show an action with enough motion."""
        windows = [w for w in windows if all(map(self._moves, self.members, w.parts))]
        if not windows:
            return
        clips: list[Any] = [tuple(map(_thinned, self.members, w.parts)) for w in windows]
        try:
            clips = clips if len(self.members) == 2 else [clip for (clip,) in clips]
            described = self.features.describe(clips, skip_unusable=True)
        except ValueError as error:
            self._refuse(_cause(self.features, clips[0]) or error, len(clips))
            return
        # A person may lie down for a while. Only what no movement explains is refused.
        odd = self.features.find_odd(described, self.classifier.normal_)
        misfits = {row: cause for row, cause in odd.items() if isinstance(cause, InputError)}
        self._misfit = self._misfit or bool(misfits)
        for refusal in (misfits | described.errors).values():
            self._refuse(refusal)
        usable = [row for row in range(len(clips)) if row not in odd | described.errors]
        self._accepted += len(usable)
        if not usable:
            return
        _, probabilities, familiarity, _ = self.classifier.assess(described[usable])
        targets = probabilities.argmax(axis=1)
        strengths = self.priors.strength(familiarity)
        least = self.priors.stillness if self.stillness is None else self.stillness
        least = np.broadcast_to(least, len(self.priors.actions))
        for i, row in enumerate(usable):
            times, target = windows[row].times, int(targets[i])
            if "kept" in described.source:
                first, stop = described.source["kept"][row]
                if stop - first < MIN_FRAMES or described.source["motion"][row] < least[target]:
                    continue
                times = times[first:stop]
            if self.priors.actions[target]:
                yield Opinion(times[0], times[-1], target, probabilities[i, target], strengths[i])

    def finish(self) -> None:
        """Say why, if the classifier has refused most of the recording."""
        if self._refused > 4 * self._accepted:
            if self._misfit or (self._shows_room and not self._accepted):
                raise self._cause
            self._warn()

    def _refuse(self, error: BaseException, windows: int = 1) -> None:
        self._refused += windows
        self._cause = error.__cause__ or error
        # A live stream may never finish, and a tracker can go wrong for a while and recover.
        if self._refused > _PATIENCE + 4 * self._accepted:
            self._warn()

    def _warn(self) -> None:
        if not self._warned:
            self._warned, cause = True, parts_of(self._cause)
            message = InputWarning("The frames cannot be used, and count as no action: ", *cause)
            warnings.warn(message, stacklevel=1)

    def _moves(self, member: Any, clip: np.ndarray) -> bool:
        """Spare the slow features a still window. The quick ones measure its motion themselves."""
        least = DEFAULT_STILLNESS if self.stillness is None else self.stillness
        if isinstance(member, SkeletonFeatures):
            return True
        if member.kind == "depth":
            clip = clip[:: 1 + len(clip) // _MOTION_FRAMES]
            if member.depth_range is not None or member.background is not None:
                try:
                    clip = keep_person(
                        clip, member.depth_range, member.background, tidy=member.tidy
                    )
                except ValueError:  # The room is empty.
                    return False
        try:
            if member.kind == "skeleton":
                return skeleton_motion(clip, get_layout(member.layout)) > least
            if member.check_room:
                check_segmented(clip)
        except ValueError as error:
            self._shows_room = member.kind == "depth"
            self._refuse(error)
            return False
        return depth_motion(clip) > least


def _cause(features: Any, clip: Any) -> ValueError | None:
    """What is wrong with a window, without its number in a batch."""
    try:
        features.describe_clip(clip)
    except ValueError as error:
        return error
    return None


def _thinned(member: Any, clip: np.ndarray) -> np.ndarray:
    """Of many large frames, features that resample in time need only some."""
    steps = getattr(member, "steps", None) if member.kind == "depth" else None
    return (
        clip[:: max(min(1 + clip.size // _WINDOW_PIXELS, len(clip) // steps), 1)] if steps else clip
    )
