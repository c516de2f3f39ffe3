"""Timed labels from a long recording or a live camera."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from sklearn.utils.validation import check_is_fitted

from actlib.base import ClipClassifier
from actlib.errors import InputError
from actlib.io.takes import Take
from actlib.parameters import number, optional, several
from actlib.stream.clock import Clock
from actlib.stream.decoding import Candidate, Decoder
from actlib.stream.priors import Priors
from actlib.stream.scoring import Opinion, Scorer
from actlib.stream.spans import NO_ACTION, Span, join
from actlib.stream.windows import MAX_GAP, MIN_FRAMES, Windows, find_hop

# The seconds of input from one batch of windows to the next, live and for a whole recording.
_LIVE_BATCH, _WHOLE_BATCH = 0.19, 10.0
# A whole recording is decided this many seconds behind its longest window.
_WHOLE_WAIT = 30.0
# Another pace, or guess at the training clips' frame rate, must gain this much more than the first.
_RATE_DOUBT = 1.15
# After this many spans the best guess is kept, and the others are dropped.
_ENOUGH_SPANS = 20


class StreamRecogniser:
    """Finds each repetition of an action in a stream of frames.

    The classifier labels sliding windows of several lengths. A window of ℓ seconds gains
    ℓ (s − s₀ − κ z²) − η. Its strength s is the familiarity that ``knows`` tests, z says how
    unusual ℓ is for its class, and η is an insertion penalty. The windows that do not overlap and
    gain most in total are the actions, and the rest is "no action". Lengths, strengths and the
    least motion all come from the training clips. Memory does not grow with the stream. The
    chapter "Finding and counting actions" derives the method.

    Parameters
    ----------
    classifier : a fitted actlib classifier
        Cut clips are enough to train it. :func:`actlib.stream.fit_takes` also teaches it the time
        between actions, which gives fewer false alarms.
    fps : float
        Frames a second. It times the frames that are fed without a time.
    windows : sequence of float, optional
        The lengths to try, in seconds, whatever the durations of the training clips.
    strictness : float
        s₀, from 0 to 2. More gives fewer false alarms and more misses. Try steps of 0.05.
    threshold : float, optional
        The least probability of a window's label, between 0 and 1. By default there is none.
    wait : float
        The seconds from the end of a window until :meth:`feed` reports it. A window that is short
        for its action waits until one of the usual length would have ended. More avoids taking
        the first part of an action for the whole, and answers later.
    stillness : float, optional
        A window with less motion than this is not labelled; see :mod:`actlib.motion`. By default
        each action has its own limit, and a held pose has none.

    Attributes
    ----------
    windows : list of float
        The lengths in use, in seconds.

    Notes
    -----
    A classifier keeps its training clips' frame rate as ``fps_``, where their files, their data set
    or ``fit(..., fps=)`` gave one. That is surer and quicker. Without it, the stream is decoded
    under up to three guesses at that rate, and the one that has gained most so far is reported.
    Each guess is also tried for a slow person.

    Examples
    --------
    >>> import actlib
    >>> data = actlib.datasets.load("synthetic", "skeleton", actions=["clap", "kick", "squat"])
    >>> classifier = actlib.SkeletonClassifier().fit(data.clips, data.labels, data.subjects)
    >>> squat = data.clips[data.labels == "squat"][0]
    >>> frames = [*[squat[0]] * 90, *squat, *squat, *squat, *[squat[-1]] * 90]
    >>> actlib.stream.count(StreamRecogniser(classifier, fps=30).recognise(frames))
    Counter({'squat': 3})
    """

    def __init__(
        self,
        classifier: ClipClassifier,
        fps: float = 30.0,
        *,
        windows: Sequence[float] | None = None,
        strictness: float = 1.0,
        threshold: float | None = None,
        wait: float = 0.75,
        stillness: float | None = None,
    ) -> None:
        if not isinstance(classifier, ClipClassifier):
            raise InputError(f"Detection needs an actlib classifier of clips, not {classifier!r}.")
        self._batch = _WHOLE_BATCH if classifier.features_.kind == "skeleton" else _LIVE_BATCH
        optional(several(number(0, 60, "(]"))).check(windows=windows)
        number(2 if windows is None else MIN_FRAMES / max(windows), 1000).check(fps=fps)
        optional(number(0, 1, "()")).check(threshold=threshold)
        number(0, 2).check(strictness=strictness)
        number(0, 60).check(wait=wait)
        optional(number()).check(stillness=stillness)
        check_is_fitted(classifier, "threshold_")
        self._priors, self._labels = Priors(classifier), classifier.classes_.tolist()
        self._given = None if windows is None else sorted(windows)
        self.classifier, self.fps, self.wait, self.stillness = classifier, fps, wait, stillness
        self.strictness, self.threshold = strictness, threshold
        self.reset()

    def reset(self) -> None:
        """Forget the recording so far."""
        self._clock, self._windows = Clock(self.fps), Windows([1])
        self._scorer = Scorer(self.classifier, self._priors, self.stillness)
        self._decoders: list[Decoder] = []
        self._pose: Span | None = None
        self._previous, self._rate_known = (-1, 0.0), bool(self._given)
        self._guesses = [self.fps]
        self._settled = self._scored_at = 0.0
        self._plan()

    @property
    def windows(self) -> list[float]:
        return list(self._windows.lengths)

    @property
    def current(self) -> Any:
        """The best guess at what is happening now. Later frames may overturn it."""
        if path := self._decoders[self._leader()].path:
            return self._labels[path[-1].target]
        return self._pose.label if self._pose else NO_ACTION

    def feed(self, frame: Any, time: float | None = None) -> list[Span]:
        """Take the next frame, and return the spans that it settles. Most frames settle none.

        Each span starts where the last one ended. A repetition is one span, and so is a held pose,
        which is reported once it is let go. A long rest comes in several.

        Parameters
        ----------
        frame : array, a (depth, skeleton) pair of arrays, or None
            Depth is (rows, columns), and a skeleton (joints, values) or (people, joints, values).
            None says that the tracker sees nobody. The frame is copied.
        time : float, optional
            In seconds, for frames that come unevenly. By default 1 / fps after the last, from 0.
            Times in another unit raise ValueError within the first few frames.
        """
        return self._feed(frame, time, _LIVE_BATCH, self.wait)

    def flush(self) -> list[Span]:
        """End the recording: return all that is unsettled, and be ready for another."""
        try:
            if self._clock.now is None:
                return []
            self._clock.measure()
            self._windows.close()
            end = self._clock.now + 1 / self._clock.rate
            spans = self._decide(end, math.inf) + self._rest_until(end)
            self._scorer.finish()
            return spans
        finally:
            self.reset()

    def recognise(self, frames: Iterable[Any], times: Iterable[float] | None = None) -> list[Span]:
        """Decode a whole recording. This is quicker than :meth:`feed`, and has hindsight.

        Parameters
        ----------
        frames : Take, or iterable of frames
            As for :meth:`feed`. They are read one at a time, so a generator needs little memory.
        times : iterable of float, optional
            Each frame's time in seconds. By default a take's own, or else 1 / fps apart, from 0.

        Returns
        -------
        list of Span
            They cover the recording: one for each repetition, and "no action" between them.
        """
        self.reset()
        if times is None and isinstance(frames, Take):
            times = frames.times
        timed = ((f, None) for f in frames) if times is None else zip(frames, times, strict=True)
        spans: list[Span] = []
        for frame, time in timed:
            spans += self._feed(frame, time, self._batch, _WHOLE_WAIT + self._windows.lengths[-1])
        return join(spans + self.flush(), only=NO_ACTION)

    def _plan(self) -> None:
        """Fit the windows and the decoders to the stream's frame rate."""
        self._rate = self._clock.rate
        if not self._rate_known:
            self._guesses = self._priors.rates(self._rate)
        self._rates = [self.fps] if self._given else self._priors.paces(self._guesses)
        usual = self._given or self._priors.windows(self._guesses)
        hop = find_hop(usual, len(self._guesses))
        self._windows.plan(self._given or self._priors.windows(self._rates), hop)
        kept = self._decoders[: len(self._rates)]
        self._decoders = kept + [Decoder() for _ in self._rates[len(kept) :]]

    def _feed(self, frame: Any, time: float | None, batch: float, wait: float) -> list[Span]:
        parts, starting = self._scorer.check(frame), self._clock.now is None
        now = self._clock.advance(time)
        if starting:
            self._settled = self._scored_at = now
        if abs(math.log(self._clock.rate / self._rate)) > 0.1:
            self._plan()
        self._windows.add(parts, now)
        if now - self._scored_at < batch:
            return []
        spans, self._scored_at = self._decide(now, now - wait), now
        # No window that is still to come reaches back beyond the longest.
        open_since = [x.start for decoder in self._decoders for x in decoder.candidates]
        quiet = min([now - self._windows.lengths[-1] - MAX_GAP, *open_since])
        if not self._pose and quiet > self._settled + 1:
            spans += self._rest_until(quiet)
        return spans

    def _decide(self, now: float, until: float) -> list[Span]:
        """Score the waiting windows, and settle the actions that end by ``until``."""
        opinions = list(self._scorer.opinions(self._windows.take()))
        # A decoder that takes the lead may have decided spans that the last leader had not.
        for decoder, rate in zip(self._decoders, self._rates, strict=True):
            decoder.backlog = [x for x in decoder.backlog if x.start + x.end > 2 * self._settled]
            decoder.backlog += decoder.decide(self._candidates(opinions, rate, now), until)
        leader, spans = self._leader(), []
        for candidate in self._decoders[leader].backlog:
            spans += self._settle(candidate)
        if self._pose and until > self._pose.end + MAX_GAP:
            path = self._decoders[leader].path
            if not (path and self._continues(path[0])):
                spans += self._let_go()
        if self._decoders[leader].decided >= _ENOUGH_SPANS and len(self._guesses) > 1:
            best, self._rate_known = leader // 2, True  # Each guess has a decoder for each pace.
            self._guesses, self._decoders = [self._guesses[best]], self._decoders[2 * best :][:2]
            self._plan()
        return spans

    def _candidates(self, opinions: list[Opinion], rate: float, now: float) -> list[Candidate]:
        candidates, insertion = [], self._priors.insertion(rate)
        for first, last, target, probability, strength in opinions:
            end = min(last + 1 / self._clock.rate, now)
            penalty = 0 if self._given else self._priors.penalty(target, (end - first) * rate)
            gain = (end - first) * (strength - self.strictness - penalty) - insertion
            if gain > 0 and probability > (self.threshold or 0):
                due = first + self._priors.frames[target] / rate * (not self._given)
                candidates.append(Candidate(first, end, gain, target, float(probability), due))
        return candidates

    def _leader(self) -> int:
        # Quicker actions have a lower insertion penalty, which must not decide between the rates.
        costs = [self._priors.insertion(rate) for rate in self._rates]
        totals = [
            decoder.total(cost - min(costs))
            for decoder, cost in zip(self._decoders, costs, strict=True)
        ]
        totals[0] *= _RATE_DOUBT
        return totals.index(max(totals))

    def _continues(self, candidate: Candidate) -> bool:
        pose, label = self._pose, self._labels[candidate.target]
        return pose is not None and pose.label == label and candidate.start < pose.end + MAX_GAP

    def _settle(self, candidate: Candidate) -> list[Span]:
        start, end, _, target, probability, _ = candidate
        if self._pose and self._continues(candidate):
            self._settled = max(self._settled, end)
            self._pose = join(
                [self._pose, Span(start, self._settled, self._pose.label, probability)]
            )[0]
            return []
        if (start + end) / 2 < self._settled:  # Another decoder has reported it.
            return []
        # A breath between two repetitions is no rest.
        if self._previous == (target, self._settled) and start - self._settled < MAX_GAP:
            start = self._settled
        spans, self._previous = self._let_go() + self._rest_until(start), (target, end)
        self._pose = Span(self._settled, end, self._labels[target], probability)
        self._settled = end
        return spans if self._priors.held[target] else spans + self._let_go()

    def _let_go(self) -> list[Span]:
        pose, self._pose = self._pose, None
        return [pose] if pose else []

    def _rest_until(self, time: float) -> list[Span]:
        start, self._settled = self._settled, max(time, self._settled)
        return [Span(start, time, NO_ACTION)] if time > start else []
