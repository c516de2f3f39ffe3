"""Turn frame numbers and a clock's readings into seconds."""

from typing import Any, TypeGuard

import numpy as np

from actlib.errors import InputWarning, Option
from actlib.io.records import Poses

# Seconds, milliseconds, microseconds, Windows' ticks and nanoseconds.
_TICKS = (1, 1e-3, 1e-6, 1e-7, 1e-9)
# In seconds, Unix time passed this in 2001. No recording is so long.
_DATE = 1e9


def timing(poses: Poses, rows: np.ndarray, fps: float | None) -> dict[str, Any]:
    """The ``times``, ``rate`` and ``numbers`` of a Reading whose frames are these ``rows``."""
    numbers, clock = (_rising(column, rows) for column in (poses.frames, poses.clock))
    if clock is None and varies(poses.clock):
        poses.notes.append(InputWarning("Its times are out of order, and were not used."))
    times, stated = None, fps or poses.rate
    if clock is not None:
        if not poses.loose and np.array_equal(numbers, np.arange(len(rows))):  # type: ignore[arg-type]
            numbers = None  # These are places in a list, and the clock says more.
        may_count = poses.unnamed and _may_count_frames(clock)
        clock = _spread(clock)
        step = _usual_step(clock)
        if may_count and step == 1 and numbers is None:
            numbers = clock
        tick = poses.tick or (None if may_count else _find_tick(clock[0], step))
        if poses.dated or clock[0] * (tick or 1) > _DATE:
            clock = clock - clock[0]
        if tick and not fps:
            times = clock * tick
        elif stated and numbers is None:
            times = clock / (step * stated)
        elif not stated and step != 1:
            cause = "Its clock's unit is not known, so nor is its frame rate. Give "
            poses.notes.append(InputWarning(cause, Option("fps"), "."))
    if times is None and stated:
        times = (np.arange(len(rows)) if numbers is None else numbers) / stated
    rate = stated if times is None or len(rows) < 2 else 1 / _usual_step(times)
    # Rounded times give the stated rate only roughly.
    if stated and rate and abs(rate / stated - 1) < 0.01:
        rate = stated
    return {"times": times, "rate": rate, "numbers": numbers}


def varies(column: np.ndarray | None) -> TypeGuard[np.ndarray]:
    """Whether there is a column of finite numbers that are not all the same."""
    return column is not None and bool(0 < column.max() - column.min() < np.inf)


def _rising(column: np.ndarray | None, rows: np.ndarray) -> np.ndarray | None:
    """A column's values in these rows, or None if they do not go forward."""
    if column is None:
        return None
    column = column[rows].astype(float)
    return column if varies(column) and (column[1:] >= column[:-1]).all() else None


def _may_count_frames(column: np.ndarray) -> bool:
    """Frame numbers are whole, are no dates, and do not mostly repeat."""
    repeats = np.count_nonzero(column[1:] == column[:-1])
    return bool(column[0] < _DATE and repeats < len(column) / 3 and not (column % 1).any())


def _spread(clock: np.ndarray) -> np.ndarray:
    """Space evenly the frames that share a time."""
    if (ticked := clock[1:] > clock[:-1]).all():
        return clock
    rows, starts = np.arange(len(clock)), np.flatnonzero(ticked) + 1
    # The recording may begin and end part of the way through a tick.
    if len(starts) > 1:
        step = np.median(np.diff(clock[starts]) / np.diff(starts))
    else:
        step = np.ptp(clock) / max(starts[0], len(clock) - starts[0])
    spread = step * rows + np.interp(rows, starts, (clock - step * rows)[starts])
    return spread + max(clock[0] - spread[0], 0)


def _usual_step(times: np.ndarray) -> float:
    """The mean step, without the pauses in which frames were dropped."""
    steps = np.sort(times[1:] - times[:-1])
    usual = steps[steps < 1.75 * steps[(len(steps) - 1) // 2]]
    return float(usual.sum() / len(usual))


def _find_tick(first: float, step: float) -> float | None:
    """The seconds in a clock's unit, if only one unit is possible. A Unix time's size tells it."""
    # A camera takes over 1 and up to 250 frames a second.
    ticks = [tick for tick in _TICKS if 0.00399 < step * tick < 1]
    ticks = [tick for tick in ticks if _DATE < first * tick < 4 * _DATE] or ticks
    return ticks[0] if len(ticks) == 1 else None
