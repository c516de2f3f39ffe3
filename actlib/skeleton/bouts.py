"""Measuring a bout of repetitions against itself (chapter "Finding and counting actions")."""

import numpy as np
from scipy.ndimage import gaussian_filter1d, uniform_filter1d

from actlib.prepare.timing import find_cycle

#: As the regularity rises from the first of these to the second, the bout counts more and more.
REGULARITY = (0.55, 0.8)
#: From this mean score on, a class needs no help.
CERTAIN = 0.7
#: What a frame of a bout gains, whatever its phase.
BONUS = 0.1
#: In a bout of a shorter period than this, in frames, each frame counts for more.
QUICK = 30
#: The principal components of the movement that are kept.
COMPONENTS = 3
# The frames over which drift is removed, a class's level is averaged, and regularity is at least.
_DRIFT_FRAMES, _LEVEL_FRAMES, _REGULARITY_FRAMES = 75, 90, 30
# A tracker's jitter, as a squared change of direction. It keeps a still person from being regular.
_JITTER = 0.01


def find_regularity(series: np.ndarray, period: int) -> np.ndarray:
    """Tell for each frame of a centred (frames, values) ``series`` how well it repeats.

    That is 1 − Σ ‖x_t − x_{t±p}‖² / Σ (‖x_t‖² + ‖x_{t±p}‖²), over the neighbouring frames, for the
    ``period`` p and the better of the two signs. It is 1 for exact repetitions and 0 for none.
    """
    regularity = np.zeros(len(series))
    if period < len(series):
        later, earlier = series[period:], series[:-period]
        sums = np.array([(later - earlier) ** 2, later**2 + earlier**2]).sum(axis=2) + _JITTER
        apart, energy = uniform_filter1d(sums, max(period, _REGULARITY_FRAMES))
        regularity[period:] = 1 - apart / energy
        regularity[:-period] = np.maximum(regularity[:-period], 1 - apart / energy)
    return regularity


def bout_gains(poses: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Give what a bout's own movement adds to the phase scores of some seconds.

    A new person or viewpoint may score weakly and still repeat plainly. Each class's swing, out and
    back, is therefore projected on the bout's principal components, and scaled to the bout's own
    range. It counts where the movement is regular and the scores are in doubt. There a class also
    loses what its mean score lacks of the best one's, which keeps one label for the bout.

    Parameters
    ----------
    poses : array of shape (frames, values)
        The bones' directions.
    scores : array of shape (frames, classes, K)

    Returns
    -------
    array of shape (frames, classes, K)
    """
    moves = gaussian_filter1d(poses, 1, axis=0) - uniform_filter1d(poses, _DRIFT_FRAMES, axis=0)
    components = moves @ np.linalg.eigh(moves.T @ moves)[1][:, -COMPONENTS:]
    period, _ = find_cycle(components)
    weights = np.interp(find_regularity(components, period), REGULARITY, (0, 1))
    if not weights.any():
        return np.zeros_like(scores)

    out_and_back = -np.cos(2 * np.pi * (np.arange(scores.shape[2]) + 0.5) / scores.shape[2])
    swings = components @ (components.T @ (scores @ out_and_back))
    low, high = np.sort(swings, axis=0)[[len(swings) // 20, -1 - len(swings) // 20]]
    swings = ((2 * swings - low - high) / (high - low + 1e-9)).clip(-1, 1)

    levels = uniform_filter1d(scores.max(axis=2), _LEVEL_FRAMES, axis=0)[..., None]
    best = levels.max(axis=1, keepdims=True)
    doubt = (1 - best / CERTAIN).clip(0)
    # A quick repetition has fewer frames in which to pay the same cost.
    own = (swings[..., None] * out_and_back + BONUS) * max(QUICK / period, 1)
    gains = doubt * own + levels - best
    return weights[:, None, None] * gains
