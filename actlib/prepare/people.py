"""Who takes part in an action, and who is a bystander (chapter "Rough recordings")."""

import warnings
from collections.abc import Sequence

import numpy as np

from actlib.errors import InputWarning, Option
from actlib.prepare.bodies import Person, spread
from actlib.skeleton.preprocess import norms

#: A person takes part if some joint ranges over this share of the body's size, 22 cm on an adult.
#: That is three times what a standing person sways.
TAKING_PART = 0.1


def count_participants(people: Sequence[Person]) -> int:
    """Count the performer, who is the first of the ``people``, and those who also move."""
    moving = (norms(spread(x.joints)).max() > TAKING_PART * x.size for x in people[1:])
    return 1 + sum(moving)


def usual_participants(counts: np.ndarray, labels: np.ndarray | None) -> int:
    """Find how many people to keep of each clip: the most that any action usually has.

    Parameters
    ----------
    counts : array of shape (clips,)
        From :func:`count_participants`.
    labels : array of shape (clips,), or None
        Without them, all the clips are taken as one action.
    """
    labels = np.zeros(len(counts)) if labels is None else np.asarray(labels)
    return max(usual_counts(counts, labels).values())


def usual_counts(counts: np.ndarray, labels: np.ndarray) -> dict[object, int]:
    """For each of the ``labels``, the median of its clips' ``counts``, rounded up."""
    return {
        label: int(np.quantile(counts[labels == label], 0.5, method="higher"))
        for label in np.unique(labels).tolist()
    }


def warn_if_uneven(compared: np.ndarray, labels: np.ndarray) -> None:
    """Warn if the ``labels`` can be told by how many people of each clip are ``compared``."""
    usual = usual_counts(compared, labels)
    most = max(usual.values())
    crowded = [str(label) for label, count in usual.items() if count == most]
    if len(crowded) < len(usual):
        message = (
            f"The classes differ in their number of people: {most} take part in "
            f"{', '.join(crowded)}, and fewer in the others. So the number of people will help to "
            "decide a label. If the others are passers-by, read the clips with "
        )
        warnings.warn(InputWarning(message, Option("people", 1), "."), stacklevel=2)
