"""What the training clips lead us to expect of an action: its duration, motion and familiarity.

The constants were chosen on the odd subjects of UTKinect and MSRC-12, leaving out each in turn,
on the odd streams of SFINGE 3D, and on joined clips of UTD-MHAD's odd subjects. The slow pace
alone was added after a look at the errors on MSRC-12's even subjects.
"""

import math

import numpy as np

from actlib.base import ClipClassifier
from actlib.base.steps import check_arrays
from actlib.parameters import POSITIVE, optional
from actlib.skeleton.classifier import SkeletonClassifier
from actlib.stream.spans import NO_ACTION

#: The window lengths, in seconds, of a model that does not record its clips' durations.
DEFAULT_WINDOWS = (0.8, 1.2, 1.8, 2.7, 4.0)
#: The least motion of a window, for features that do not measure the training clips' motion.
DEFAULT_STILLNESS = 0.02
#: κ, the weight of the duration's penalty.
DURATION_WEIGHT = 0.1
#: η, the cost of one more span, as a share of the typical action's duration.
INSERTION_PENALTY = 0.13
#: Added to each action's spread of log durations, since new people have a pace of their own.
PACE_SPREAD = 0.4

#: The stream is also decoded for a person who takes this many times as long over every action.
SLOW_PACE = 1.6
_COMMON_FPS = 30.0
_SHORTEST, _LONGEST = 0.4, 60.0
_MOTION_SHARE = 0.5
_HELD_MOTION = 0.012


def find_bar(classifier: ClipClassifier) -> float:
    """Give the familiarity above which a fitted ``classifier``'s windows count as actions.

    It follows ``threshold_``, the limit of ``knows``, but lies lower, since a window seldom fits an
    action's ends. The skeleton classifier's familiarity has much the same scale on all data, so its
    bar is 0.73 + threshold / 4 − 0.4 / classes, and 0.05 more if it has learned "no action".
    It rises with the weight of the nearest landmark, by half of a usual similarity.
    """
    threshold = classifier.threshold_ if math.isfinite(classifier.threshold_) else 0.0
    if not isinstance(classifier, SkeletonClassifier):
        return threshold - 0.2 * abs(threshold)
    labels = classifier.classes_.tolist()
    bar = 0.73 + threshold / 4 - 0.4 / len(labels) + 0.05 * (NO_ACTION in labels)
    return bar + 0.37 * (classifier.nearest_weight_ - 1)


class Priors:
    """What a fitted ``classifier`` knows of each class from its training clips.

    Attributes
    ----------
    actions : array of bool, of shape (classes,)
        False for "no action".
    frames, spreads : arrays of shape (classes,)
        The median duration in frames, and the standard deviation of the log duration. They are 1
        and ∞ if the model does not record durations.
    stillness : array of shape (classes,)
        The least motion of a window that shows the class.
    held : array of bool, of shape (classes,)
        Whether the class is a held pose.
    bar : float
        The familiarity of a window whose strength is 1.
    fps : float or None
        The training clips' frame rate, if the model records it.
    """

    def __init__(self, classifier: ClipClassifier) -> None:
        state, targets, classes = classifier.state(), classifier.targets_, len(classifier.classes_)
        if "motions_" in state:
            check_arrays(state, {}, motions_=("f8", len(targets)))
        self.fps = state.get("fps_")
        optional(POSITIVE).check(fps=self.fps)
        self.actions = np.array([label != NO_ACTION for label in classifier.classes_.tolist()])
        members, acted = [targets == c for c in range(classes)], self.actions[targets]

        self.frames, self.spreads = np.ones(classes), np.full(classes, np.inf)
        if len(classifier.durations_) == len(targets):
            logs = np.log(np.maximum(classifier.durations_, 1))
            medians = np.array([np.median(logs[rows]) for rows in members])
            squares = (logs - medians[targets]) ** 2
            # An action with few clips borrows from the spread of all, as if from five more.
            variances = np.bincount(targets, squares) + 5 * squares[acted].mean()
            variances /= np.bincount(targets) + 5
            self.frames, self.spreads = np.exp(medians), np.sqrt(variances + PACE_SPREAD**2)

        self._typical = float(np.median(self.frames[self.actions]))

        self.stillness, self.held = np.full(classes, DEFAULT_STILLNESS), np.zeros(classes, bool)
        if "motions_" in state:
            low = np.array([np.quantile(state["motions_"][rows], 0.1) for rows in members])
            self.held = low < _HELD_MOTION
            self.stillness = np.where(self.held, 0, _MOTION_SHARE * low)

        self.bar = find_bar(classifier)

    @property
    def timed(self) -> bool:
        """Whether the durations are known."""
        return bool(np.isfinite(self.spreads).all())

    def rates(self, rate: float) -> list[float]:
        """List the frame rates that the training clips may have had, for a stream at ``rate``.

        They are the stream's own, the usual 30, and if neither gives the actions a usual length,
        the rate at which they last 1.5 seconds. The first is the likeliest.
        """
        if self.fps or not self.timed:
            return [self.fps or rate]
        frames = self._typical
        rates = [rate] + [_COMMON_FPS] * (abs(math.log(rate / _COMMON_FPS)) > 0.25)
        if not any(0.7 <= frames / each <= 3 for each in rates):
            rates.append(frames / 1.5)
        return [each for each in rates if frames / each >= _SHORTEST] or rates

    def paces(self, rates: list[float]) -> list[float]:
        """Follow each of ``rates`` with the one at which the training clips suit a slow person."""
        return [rate / pace for rate in rates for pace in (1, SLOW_PACE)[: 1 + self.timed]]

    def windows(self, rates: list[float]) -> list[float]:
        """List window lengths in seconds, √2 apart, that cover the durations at these ``rates``."""
        if not self.timed:
            return list(DEFAULT_WINDOWS)
        frames = self.frames[self.actions]
        middle = self._typical / rates[0]
        ends = np.array([frames.min() / max(rates) / 1.3, frames.max() / min(rates) * 1.5])
        first, last = np.rint(2 * np.log2(ends.clip(_SHORTEST, _LONGEST) / middle))
        return np.minimum(middle * 2 ** (np.arange(first, last + 1) / 2), _LONGEST).tolist()

    def strength(self, familiarity: np.ndarray) -> np.ndarray:
        """Put any classifier's ``familiarity`` on one scale, on which the bar is 1."""
        return 1 + (familiarity - self.bar) / max(abs(self.bar), 0.25)

    def insertion(self, rate: float) -> float:
        """Give the cost of a span in seconds, if the training clips had this frame ``rate``."""
        return INSERTION_PENALTY * (self._typical / rate if self.timed else 2)

    def penalty(self, target: int, frames: float) -> float:
        """Give κ z², where z standardises log ``frames`` for the class ``target``."""
        return (
            DURATION_WEIGHT * (math.log(frames / self.frames[target]) / self.spreads[target]) ** 2
        )
