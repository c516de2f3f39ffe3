"""The times of a stream's frames, and its frame rate."""

import math
from collections import deque

import numpy as np

from actlib.errors import InputError
from actlib.io.takes import SHORTEST_STEP, frame_rate

# The rate is measured after this many steps, and again each time that their number doubles.
_FIRST_STEPS = 8


class Clock:
    """Checks each frame's time, and measures the frames a second.

    Parameters
    ----------
    fps : float
        The rate of frames that come without a time.

    Attributes
    ----------
    now : float or None
        The latest time, in seconds.
    rate : float
        One over the usual step, which dropped frames hardly change. At first it is ``fps``.
    """

    def __init__(self, fps: float) -> None:
        self.fps = self.rate = fps
        self.now: float | None = None
        self._steps: deque[float] = deque(maxlen=256)
        self._until_check = self._period = _FIRST_STEPS

    def advance(self, time: float | None) -> float:
        """Move on to ``time``, or by one frame if that is None, and return the time."""
        if time is None:
            time = 0.0 if self.now is None else self.now + 1 / self.fps
        now = float(time)
        if not math.isfinite(now) or (self.now is not None and now < self.now):
            raise InputError(f"Times must be finite and in order; got {now} after {self.now}.")
        if self.now is not None:
            self._steps.append(now - self.now)
            self._until_check -= 1
        self.now = now
        if self._until_check <= 0:
            self.measure()
            self._until_check = self._period = min(2 * self._period, 2048)
        return now

    def measure(self) -> None:
        """Update ``rate``, or refuse times that are not seconds."""
        steps = np.array(self._steps)
        # A camera may deliver its first frames in one burst.
        if len(steps) >= 2 * _FIRST_STEPS or (len(steps) > 3 and steps.mean() >= SHORTEST_STEP):
            self.rate = frame_rate(steps, self.fps)
