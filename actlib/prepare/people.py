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


def count_participants(people: Sequence[Person]) -> np.ndarray:
    """Count the ``people`` who take part, and all of them. The first is the performer."""
    moving = (
        x.credibility * norms(spread(x.joints)).max() > TAKING_PART * x.size for x in people[1:]
    )
    return np.array([1 + sum(moving), len(people)])


def usual_participants(participants: np.ndarray, labels: np.ndarray | None) -> int:
    """Find how many people to keep of each clip: the most that usually take part in any action.

    Parameters
    ----------
    participants : array of shape (clips, 2)
        From :func:`count_participants`.
    labels : array of shape (clips,), or None
        Without them, all the clips are taken as one action.

    Warns
    -----
    InputWarning
        If some actions usually show fewer people than that.
    """
    labels = np.zeros(len(participants)) if labels is None else np.asarray(labels)
    actions = np.unique(labels)
    moving, present = np.transpose(
        [np.sort(participants[labels == x], axis=0)[np.sum(labels == x) // 2] for x in actions]
    )
    if present.min() < moving.max():
        crowded = ", ".join(map(str, actions[moving == moving.max()]))
        message = (
            f"The classes differ in their number of people: {moving.max()} take part in {crowded}, "
            "and fewer in some others. So the number of people will help to decide a label. If "
            "the extra people are passers-by, read the clips with "
        )
        warnings.warn(InputWarning(message, Option("people", 1), "."), stacklevel=2)
    return int(moving.max())
