"""What each module of a public data set provides, and the choice of some of its clips."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from actlib.data.dataset import Clips, Dataset, of_kind
from actlib.data.store import contents, depth_readers, manifest
from actlib.errors import InputError
from actlib.parameters import one_of


class Row(NamedTuple):
    """One clip of a data set, before it is read. ``test_fold`` is as in ``Dataset``."""

    name: str
    label: str
    subject: int | str | None
    test_fold: int | None = None


class NamedSet:
    """A public data set.

    Parameters
    ----------
    rows : callable
        Lists its clips.
    skeletons : (source, ending, parse), or callable
        A clip is the file ``name + ending`` of the source, and ``parse`` takes its bytes. Where
        clips are not single files, a function gives the ``Clips`` for a list of names.
    depth : (source, ending), optional
    layout, **fields
        As for ``Dataset``.
    """

    def __init__(
        self,
        rows: Callable[[], list[Row]],
        skeletons: Any,
        depth: Any = None,
        layout: str = "kinect1",
        **fields: Any,
    ) -> None:
        self.rows, self.skeletons, self.depth = rows, skeletons, depth
        self.layout, self.fields = layout, fields

    def load(self, name: str, kind: str | None, actions: Any, subjects: Any) -> Dataset:
        """Read only the clips of some ``actions`` and ``subjects``."""
        kinds = ("depth", "skeleton", "both") if self.depth else ("skeleton",)
        kind = kind or kinds[0]
        one_of(*kinds).check(kind=kind)
        columns = list(zip(*self.rows(), strict=True))
        keep = chosen(columns[1], columns[2], actions, subjects)
        kept: list[Any] = [None if None in x else np.array(x)[keep] for x in columns]
        names, labels, people, folds = kept
        clips = of_kind(kind, partial(self._clips, names.tolist()))
        layout = None if kind == "depth" else self.layout
        return Dataset(
            name, kind, clips, labels, people, layout=layout, test_fold=folds, **self.fields
        )

    def _clips(self, names: list[str], kind: str) -> Clips:
        if kind == "depth":
            source, ending = self.depth
            return Clips(names, depth_readers(source, [name + ending for name in names]))
        if callable(self.skeletons):
            return self.skeletons(names)
        source, ending, parse = self.skeletons
        return Clips.of(names, map(parse, contents(source, [name + ending for name in names])))


def listed(text: str) -> tuple[str, ...]:
    """Split names at their commas."""
    return tuple(name.strip() for name in text.split(","))


def words(camel_case: str) -> str:
    """Turn "PunchRight" into "punch right"."""
    return re.sub(r"(?<=.)(?=[A-Z])", " ", camel_case).lower()


def numbers_in(name: str) -> list[int]:
    """Turn "a02_s10_e03" into [2, 10, 3]."""
    return [int(number) for number in re.findall(r"\d+", name)]


def numbered_rows(source: str, actions: Sequence[str]) -> list[Row]:
    """List the clips of files that are named by action, subject and take, in that order."""
    names = sorted((file.rpartition("_")[0] for file in manifest(source)), key=numbers_in)
    return [Row(name, actions[numbers_in(name)[0] - 1], numbers_in(name)[1]) for name in names]


def chosen(labels: Any, performers: Any, actions: Any, subjects: Any) -> np.ndarray:
    """Mark the clips of some actions and subjects. A name that fits no clip is an error."""
    keep = np.ones(len(labels), bool)
    for what, values, asked in (("action", labels, actions), ("subject", performers, subjects)):
        if asked is None:
            continue
        if values is None or None in values:
            raise InputError("This data set does not say who the subjects are.")
        values = np.asarray(values).tolist()
        asked = [asked] if np.isscalar(asked) else list(asked)
        for value in asked:
            if value not in values:
                known = ", ".join(map(repr, sorted(set(values))))
                raise InputError(f"There is no {what} {value!r}. The {what}s are {known}.")
        keep &= [value in asked for value in values]
    if not keep.any():
        raise InputError("No clip has one of those actions and one of those subjects.")
    return keep
