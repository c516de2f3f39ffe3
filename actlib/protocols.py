"""Which clips train and which test (chapter "How far to trust a number")."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from actlib.data.dataset import Dataset
from actlib.errors import InputError, Option
from actlib.parameters import one_of

#: What each protocol does, by name.
PROTOCOLS = {
    "standard": "the data set's own training and test parts",
    "odd-even": "odd subjects train, even subjects test",
    "first-half": "the first half of the subjects train",
    "ten-splits": "ten fixed half-and-half splits of the subjects",
    "all-splits": "every half-and-half split of the subjects",
    "action-sets": "MSR-Action3D's three sets of eight actions, over the ten splits",
    "leave-one-out": "each clip is tested on all the others",
    "leave-subject-out": "each subject is tested on all the others",
}
MAX_SPLITS = 5000

# The skeleton paper does not list its ten splits. These were drawn at random, once.
_TEN_SPLITS_OF_TEN = (
    (3, 4, 5, 7, 8),
    (1, 3, 4, 7, 10),
    (1, 5, 6, 9, 10),
    (3, 5, 6, 7, 8),
    (1, 2, 3, 8, 9),
    (3, 4, 5, 7, 9),
    (1, 7, 8, 9, 10),
    (1, 3, 7, 8, 9),
    (1, 2, 4, 6, 7),
    (2, 5, 6, 7, 8),
)


class Split(NamedTuple):
    """Which clips train and which test.

    Attributes
    ----------
    train, test : array of int
        Row numbers in the data set.
    part : str
        The action set that they belong to, if any.
    """

    train: np.ndarray
    test: np.ndarray
    part: str = ""


class Splits(list[Split]):
    """A list of :class:`Split` that scikit-learn also takes as ``cv``."""

    def split(self, X: Any = None, y: Any = None, groups: Any = None) -> Iterator[tuple[Any, Any]]:
        """Give each split's training and test rows. The arguments are not used."""
        return ((split.train, split.test) for split in self)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Count the splits. The arguments are not used."""
        return len(self)

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return Splits(found) if isinstance(index, slice) else found


def default_protocol(data: Dataset) -> str:
    """Name the protocol to use when none is asked for.

    Parameters
    ----------
    data : Dataset

    Returns
    -------
    str
        "standard" where the data set has a split of its own, and otherwise "odd-even".
    """
    return "standard" if _standard_splits(data) else "odd-even"


def make_splits(data: Dataset, protocol: str | None = None) -> Splits:
    """List the splits of a protocol.

    Subjects that are not whole numbers count as 1, 2, … in sorted order. Where there are no
    subjects, each class's clips are dealt over ten groups that stand in for them.

    Parameters
    ----------
    data : Dataset
    protocol : str, optional
        A name from :data:`PROTOCOLS`. By default that of :func:`default_protocol`.

    Returns
    -------
    Splits
        A list of :class:`Split`, for :func:`actlib.evaluate` or for scikit-learn's ``cv``.

    Examples
    --------
    >>> import actlib
    >>> data = actlib.datasets.load("synthetic", "skeleton")
    >>> (split,) = make_splits(data, "odd-even")
    >>> np.unique(data.subjects[split.test]).tolist()
    [2, 4, 6, 8, 10]
    """
    protocol = default_protocol(data) if protocol is None else protocol
    one_of(*PROTOCOLS).check(protocol=protocol)
    if protocol == "standard":
        if splits := _standard_splits(data):
            return splits
        raise InputError(
            f"{data.name} has no training and test parts of its own.", *_use("odd-even")
        )
    if protocol == "action-sets":
        return _action_set_splits(data)
    subjects = np.arange(len(data)) if protocol == "leave-one-out" else _subject_numbers(data)
    people = np.unique(subjects)
    if len(people) < 2:
        raise InputError(f"{protocol} needs two subjects or more.", *_use("leave-one-out"))
    if protocol.startswith("leave"):
        _check_count(len(people), protocol)
        return _split_by(subjects, (people[people != person] for person in people))
    half = len(people) // 2
    if protocol == "all-splits":
        _check_count(math.comb(len(people), half), protocol)
        return _split_by(subjects, combinations(people, half))
    if protocol == "ten-splits":
        return _split_by(subjects, (people[list(rows)] for rows in _ten_halves(len(people))))
    if protocol == "first-half":
        return _split_by(subjects, [people[:half]])
    if len(np.unique(people % 2)) < 2:
        raise InputError("odd-even needs both odd and even subjects.", *_use("leave-subject-out"))
    return _split_by(subjects, [people[people % 2 == 1]])


def resolve_splits(data: Dataset, protocol: str | Sequence[Split] | None) -> list[Split]:
    """List a named protocol's splits, or check that given ones keep training and test apart.

    Parameters
    ----------
    data : Dataset
    protocol : str, sequence of (train, test) row numbers, or None
        A name or None is as for :func:`make_splits`.
    """
    if protocol is None or isinstance(protocol, str):
        return make_splits(data, protocol)
    splits = [Split(np.asarray(train), np.asarray(test), *part) for train, test, *part in protocol]
    if not splits:
        raise ValueError("There are no splits.")
    for number, (train, test, _) in enumerate(splits):
        if any(rows.size == 0 or rows.dtype.kind not in "iu" for rows in (train, test)):
            raise ValueError(f"Split {number} needs row numbers both to train and to test on.")
        if np.isin(test, train).any():
            raise ValueError(f"Split {number} tests on clips that it trains on.")
    return splits


def development_splits(data: Dataset) -> Splits:
    """Cross-validate inside the training part, to choose settings without seeing the test part.

    The training part is the odd subjects, and each split holds out two of them. A data set with
    one standard split has its own training part, whose subjects are held out in five groups. With
    several standard folds, the first is set aside and each of the others is held out in turn.
    Only that first fold is then a test that the choice has not seen.

    Parameters
    ----------
    data : Dataset

    Returns
    -------
    Splits

    Examples
    --------
    >>> import actlib
    >>> data = actlib.datasets.load("synthetic", "skeleton")
    >>> train, test, _ = development_splits(data)[0]
    >>> np.unique(data.subjects[train]), np.unique(data.subjects[test])
    (array([1, 3, 5]), array([7, 9]))
    """
    if standard := _standard_splits(data):
        rows = standard[0].train
        part = data.subset(rows)
        inner = _standard_splits(part)
        if len(inner) < 2:
            subjects = _subject_numbers(part)
            if len(np.unique(subjects)) < 2:
                subjects = _subject_numbers(replace(part, subjects=None))
            inner = _hold_out(np.unique(subjects, return_inverse=True)[1] % 5)
    else:
        subjects = _subject_numbers(data)
        rows = np.flatnonzero(subjects % 2 == 1)
        odd = np.unique(subjects[rows])
        if len(odd) < 3:
            raise InputError("Development splits need at least three odd subjects.")
        inner = _split_by(subjects[rows], combinations(odd, len(odd) - 2))
    return Splits(Split(rows[split.train], rows[split.test]) for split in inner)


def is_cross_subject(data: Dataset, splits: Iterable[Split]) -> bool:
    """Tell whether every split is known to test only on people that it does not train on.

    Parameters
    ----------
    data : Dataset
    splits : list of Split
    """
    if data.subjects is None or data.subjects_overlap:
        return False
    return not any(np.isin(data.subjects[s.test], data.subjects[s.train]).any() for s in splits)


def _standard_splits(data: Dataset) -> Splits:
    return Splits() if data.test_fold is None else _hold_out(data.test_fold)


def _hold_out(folds: np.ndarray) -> Splits:
    """Test on each fold from 0 in turn. A subset may hold one fold alone, and then has no split."""
    present = np.unique(folds)
    tested = [fold for fold in present if fold >= 0 and len(present) > 1]
    return _split_by(folds, (present[present != fold] for fold in tested))


def _use(protocol: str) -> tuple[str, Option, str]:
    return " Use ", Option("protocol", protocol), "."


def _subject_numbers(data: Dataset) -> np.ndarray:
    if data.subjects is None:
        return np.argsort(np.argsort(data.labels, kind="stable")) % 10 + 1
    subjects = np.asarray(data.subjects)
    if subjects.dtype.kind in "iu":
        return subjects
    return np.unique(subjects, return_inverse=True)[1] + 1


def _split_by(subjects: np.ndarray, training_groups: Iterable[Iterable[int]]) -> Splits:
    masks = (np.isin(subjects, list(group)) for group in training_groups)
    return Splits(Split(np.flatnonzero(mask), np.flatnonzero(~mask)) for mask in masks)


def _ten_halves(people: int) -> list[tuple[int, ...]]:
    if people == 10:
        return [tuple(subject - 1 for subject in half) for half in _TEN_SPLITS_OF_TEN]
    # RandomState's stream is frozen, so these splits are the same under every NumPy.
    random = np.random.RandomState(0)
    halves: set[tuple[int, ...]] = set()
    while len(halves) < min(10, math.comb(people, people // 2)):
        halves.add(tuple(sorted(random.permutation(people)[: people // 2])))
    return sorted(halves)


def _action_set_splits(data: Dataset) -> Splits:
    from actlib.datasets import ACTION_SETS

    splits = Splits()
    for name, actions in ACTION_SETS.items():
        if not np.isin(actions, data.labels).all():
            raise InputError(f"action-sets needs the 20 actions of msr-action3d, not {data.name}.")
        member = np.isin(data.labels, actions)
        for train, test, _ in make_splits(data, "ten-splits"):
            splits.append(Split(train[member[train]], test[member[test]], name))
    return splits


def _check_count(splits: int, protocol: str) -> None:
    if splits > MAX_SPLITS:
        raise InputError(
            f"{protocol} would take {splits} splits, and the limit is {MAX_SPLITS}.",
            *_use("ten-splits"),
        )


class Published(NamedTuple):
    """An accuracy in percent, with the paper's protocol and the clips in the whole data set."""

    percent: float
    protocol: str
    clips: int


#: By classifier and data set.
PUBLISHED = {
    ("StacogClassifier", "msr-action3d"): [Published(93.4, "odd subjects train", 557)],
    ("StacogClassifier", "utd-mhad"): [Published(87.7, "odd subjects train", 861)],
    ("NldsClassifier", "msr-action3d"): [
        Published(97.63, "three action sets, ten unlisted splits", 557),
        Published(96.97, "20 actions; its splits are not given", 557),
    ],
    ("NldsClassifier", "utkinect"): [Published(98.23, "leave one clip out", 199)],
    ("NldsClassifier", "g3d"): [Published(92.56, "ten unlisted splits, other cuts", 663)],
}
