"""Giving back what a remedy removes, where the training classes differ by it.

A remedy takes a short vector r from each clip, such as its lean. A kernel k that cannot see r is
replaced by k(a, b) (1 − w + w exp(−‖r_a − r_b‖² / s)), if that labels held-out clips clearly
better. The chapter "Rough recordings" derives it. The constants were chosen within the training
subjects of nine data sets, with and without an action split in two by its lean or its tempo.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit

from actlib.ridge import indicators, leave_out_scores

#: w. A little parts two classes that are otherwise alike, and more blurs all the others.
WEIGHT = 0.15
#: A gain must lie this many standard deviations from chance, and remove this share of the errors.
SIGNIFICANT, WORTHWHILE = 2, 0.1
#: A clip whose own class leads the next by this much counts as a quarter of an error or so.
SOFTNESS = 0.1


def agreement(first: np.ndarray, second: np.ndarray, scale: float) -> np.ndarray:
    """The factor 1 − w + w exp(−‖r_a − r_b‖² / s), from 1 for equal vectors down to 1 − w.

    Parameters
    ----------
    first, second : arrays of shape (n, length) and (m, length)
    scale : float
        s.

    Returns
    -------
    array of shape (n, m)

    Examples
    --------
    >>> agreement(np.array([[0.0]]), np.array([[0.0], [1.0], [9.0]]), 1.0).round(2).tolist()
    [[1.0, 0.91, 0.85]]
    """
    return 1 - WEIGHT + WEIGHT * np.exp(cdist(first, second, "sqeuclidean") / -scale)


def soft_errors(scores: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """1 / (1 + exp(m / :data:`SOFTNESS`)), where m is the lead of each clip's own class.

    It is near 0 for a clear success and 1 for a clear error. Lucky guesses count too, so a few
    clips say more by it than by their number of errors.

    Parameters
    ----------
    scores : array of shape (clips, classes)
    targets : array of shape (clips,)
    """
    own = targets[:, None] == np.arange(scores.shape[1])
    return expit((scores.max(axis=1, where=~own, initial=-np.inf) - scores[own]) / SOFTNESS)


def choose_restored(
    kernel: np.ndarray,
    removed: Mapping[str, np.ndarray],
    targets: np.ndarray,
    folds: Sequence[np.ndarray],
    ridge: float,
) -> dict[str, float]:
    """Choose what to give back, by forward selection with a paired test.

    A factor lowers each held-out clip's :func:`soft_errors` by some dᵢ. If it were of no use, each
    dᵢ could as well have the other sign, and z = Σ dᵢ / √(Σ dᵢ²) would be about normal. For whole
    errors that is McNemar's test. The factor of the highest z is kept if it is :data:`SIGNIFICANT`
    and worthwhile, and then the rest are tried again.

    Parameters
    ----------
    kernel : array of shape (clips, clips)
        Among the prepared training clips.
    removed : mapping
        For each name, r as an array of shape (clips, length).
    targets : array of shape (clips,)
        Classes 0, 1, …
    folds : sequence of arrays
        The rows that are held out together.
    ridge : float
        λ of the kernel ridge regression that labels them.

    Returns
    -------
    dict
        For each name that is kept, s: the mean of ‖r_a − r_b‖² among the clips.
    """

    def find_errors(trial: np.ndarray) -> np.ndarray:
        return soft_errors(leave_out_scores(trial, indicators(targets), ridge, folds), targets)

    scales = {name: float(2 * vectors.var(axis=0).sum()) for name, vectors in removed.items()}
    factors = {
        name: agreement(r, r, scales[name]) for name, r in removed.items() if scales[name] > 1e-9
    }
    restored, errors = {}, find_errors(kernel)
    # Less than one error in all leaves nothing to gain.
    while factors and errors.sum() > 1:
        falls = {name: errors - find_errors(kernel * factor) for name, factor in factors.items()}
        z = {name: fall.sum() / (np.linalg.norm(fall) + 1e-12) for name, fall in falls.items()}
        best = max(z, key=z.__getitem__)
        if z[best] < SIGNIFICANT or falls[best].sum() < WORTHWHILE * errors.sum():
            break
        restored[best] = scales[best]
        errors, kernel = errors - falls[best], kernel * factors.pop(best)
    return restored
