"""Find clips that are copies of each other, which let a test clip into training."""

import warnings
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

from actlib.data.dataset import Dataset
from actlib.errors import InputWarning

_SHOWN = 10


def warn_of_copies(data: Dataset, fingerprints: Iterable[Hashable]) -> None:
    """Name the clips that are identical, yet belong to two subjects or two parts of a split.

    Parameters
    ----------
    data : Dataset
    fingerprints : sequence
        One for each clip, equal where the clips are.
    """
    alike = defaultdict(list)
    for row, fingerprint in enumerate(fingerprints):
        alike[fingerprint].append(row)
    sides = [column for column in (data.subjects, data.test_fold) if column is not None]
    leaks = [
        " = ".join(data.clips.names[row] for row in rows[:_SHOWN])
        for rows in alike.values()
        if any(len(set(side[rows])) > 1 for side in sides)
    ]
    if leaks:
        message = (
            f"{data.name} has identical clips under different subjects or parts, so a test may "
            f"hold a training clip: {listing(leaks)}."
        )
        warnings.warn(InputWarning(message), stacklevel=1)


def listing(names: Sequence[str]) -> str:
    """The first names for a message, and how many more there are."""
    return "; ".join(names[:_SHOWN]) + f"; and {len(names) - _SHOWN} more" * (len(names) > _SHOWN)
