"""Labelled clips that are read on demand, and the check for duplicates among them."""

from __future__ import annotations

import warnings
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from actlib.errors import InputError, InputWarning

if TYPE_CHECKING:
    from actlib.skeleton.layout import Layout


class Clips(Sequence[Any]):
    """A sequence of named clips, each read when it is asked for.

    A whole number reads one clip. A slice, an array of row numbers or a mask gives another
    ``Clips`` and reads nothing, so scikit-learn can split a data set that would not fit in memory.

    Parameters
    ----------
    names : sequence of str
        What errors call each clip.
    readers : sequence of callable
        One for each clip, taking no argument. They must pickle to run in other processes.
    layout : str or Layout, optional
        The skeletons' joints. An estimator that is left at its default layout takes this one.
    fps : float, optional
        The frames a second of every clip. Without it, a reader that returns a
        :class:`~actlib.io.records.Reading` gives its own clip's rate.

    Examples
    --------
    >>> clips = Clips.of(["short", "long"], [np.zeros((5, 20, 3)), np.zeros((90, 20, 3))])
    >>> clips[1].shape, clips[[1]].names
    ((90, 20, 3), ['long'])
    """

    def __init__(
        self,
        names: Iterable[str],
        readers: Iterable[Callable[[], Any]],
        layout: str | Layout | None = None,
        fps: float | None = None,
    ) -> None:
        self.fps = fps
        self.names, self._readers, self.layout = list(names), list(readers), layout
        if len(self.names) != len(self._readers):
            raise InputError(f"There are {len(self._readers)} clips but {len(self.names)} names.")

    @classmethod
    def of(cls, names: Iterable[str], arrays: Iterable[np.ndarray], layout: Any = None) -> Clips:
        """Give ``names`` and a ``layout`` to ``arrays``. Each read gives a copy, safe to change."""
        return cls(names, [partial(np.array, array) for array in arrays], layout)

    def paired_with(self, other: Clips) -> Clips:
        """Give (this clip, the other's clip) for each row."""
        pairs = zip(self._readers, other._readers, strict=True)
        readers = [partial(_read_pair, *pair) for pair in pairs]
        return Clips(self.names, readers, other.layout or self.layout, other.fps or self.fps)

    def timed(self, row: int) -> tuple[Any, float | None]:
        """Read the clip of one ``row``, with its frames a second where they are known."""
        clip, rate = _unwrap(self._readers[row]())
        return clip, self.fps or rate

    def map_named(self, function: Callable[[str, Any], Any]) -> Clips:
        """Give ``function(name, clip)`` for each row, called when that row is read."""
        pairs = zip(self.names, self._readers, strict=True)
        return Clips(
            self.names, [partial(_apply, function, *pair) for pair in pairs], self.layout, self.fps
        )

    @property
    def shape(self) -> tuple[int]:
        """(clips,). scikit-learn indexes whatever has a shape, and would otherwise iterate."""
        return (len(self),)

    def __len__(self) -> int:
        return len(self.names)

    def __iter__(self) -> Iterator[Any]:
        return (_unwrap(read())[0] for read in self._readers)

    def __getitem__(self, rows: Any) -> Any:
        if isinstance(rows, tuple) and len(rows) == 2 and rows[1] is Ellipsis:
            rows = rows[0]
        if isinstance(rows, int | np.integer):
            return self.timed(int(rows))[0]
        rows = range(len(self))[rows] if isinstance(rows, slice) else np.arange(len(self))[rows]
        names = [self.names[row] for row in rows]
        return Clips(names, [self._readers[row] for row in rows], self.layout, self.fps)

    def __repr__(self) -> str:
        shown = self.names if len(self) <= 3 else [*self.names[:2], "…", self.names[-1]]
        return f"<Clips of {len(self)}: {', '.join(shown)}>"


def of_kind(kind: str, clips_of: Callable[[str], Clips]) -> Clips:
    """Give ``clips_of(kind)``, or for "both" the depth clips paired with the skeletons."""
    return clips_of("depth").paired_with(clips_of("skeleton")) if kind == "both" else clips_of(kind)


def _apply(function: Callable[[str, Any], Any], name: str, read: Callable[[], Any]) -> Any:
    return function(name, _unwrap(read())[0])


class Timed(NamedTuple):
    """What a reader of ``Clips`` may return: a clip with its own frames a second."""

    clip: Any
    rate: float | None


def _unwrap(found: Any) -> Timed:
    return Timed(found.clip, found.rate) if hasattr(found, "rate") else Timed(found, None)


def _read_pair(depth: Callable[[], Any], skeleton: Callable[[], Any]) -> Timed:
    first, second = _unwrap(depth()), _unwrap(skeleton())
    return Timed((first.clip, second.clip), second.rate)


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Clips with their actions and the people who performed them.

    Attributes
    ----------
    name : str
    kind : {"depth", "skeleton", "both"}
    clips : Clips
        Depth is (frames, rows, columns), a skeleton (frames, joints, 2 or 3), and several people
        (frames, people, joints, 2 or 3). For "both", a clip is a (depth, skeleton) pair. Any
        other sequence of clips is turned into ``Clips``.
    labels : array of str, shape (clips,)
        Each clip's action.
    subjects : array of shape (clips,), or None
        Who performed each clip, where that is known.
    actions : tuple of str
        The actions that occur, in the makers' order.
    layout : str, Layout or None
        The skeleton's joints.
    citation : str
        Whom to credit.
    caveat : str
        What to say beside any accuracy on this data set. Usually empty.
    test_fold : array of int, shape (clips,), or None
        The data set's own splits, which the protocol "standard" gives. Each entry is the number
        of the split that tests on the clip, or -1 for a clip that only trains, as in
        scikit-learn's ``PredefinedSplit``.
    subjects_overlap : bool
        Whether two subjects may have a person in common, as pairs of people do.
    fps : float, optional
        The frames a second of every clip, where they share one rate and it is known.
    unused : tuple of str
        For a folder, every file that was left out.

    Examples
    --------
    >>> clips = np.zeros((3, 30, 20, 3))
    >>> data = Dataset("mine", "skeleton", clips, ["wave", "clap", "wave"], subjects=[1, 1, 2])
    >>> data.subset(data.subjects == 1)
    <mine: 2 skeleton clips, 2 actions, 1 subject>
    """

    name: str
    kind: str
    clips: Clips
    labels: np.ndarray
    subjects: np.ndarray | None = None
    actions: tuple[str, ...] = ()
    layout: str | Layout | None = None
    citation: str = ""
    caveat: str = ""
    test_fold: np.ndarray | None = None
    subjects_overlap: bool = False
    fps: float | None = None
    unused: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        assign = partial(object.__setattr__, self)
        for name, values in self._columns().items():
            if len(values) != len(self):
                raise InputError(f"There are {len(self)} clips but {len(values)} {name}.")
            assign(name, np.asarray(values))
        if not isinstance(self.clips, Clips):
            names = [f"clip {row}" for row in range(len(self))]
            assign("clips", Clips(names, [partial(_given, clip) for clip in self.clips]))
        assign("layout", self.layout or self.clips.layout)
        assign("clips", self.clips[:])
        assign("fps", self.fps or self.clips.fps)
        self.clips.layout, self.clips.fps = self.layout, self.fps
        present = dict.fromkeys(self.labels.tolist())
        assign(
            "actions", tuple(a for a in dict.fromkeys([*self.actions, *present]) if a in present)
        )

    def _columns(self) -> dict[str, Any]:
        """The fields that have a value for each clip."""
        columns = {name: getattr(self, name) for name in ("labels", "subjects", "test_fold")}
        return {name: values for name, values in columns.items() if values is not None}

    def __len__(self) -> int:
        return len(self.clips)

    def subset(self, rows: Any) -> Dataset:
        """Select clips by row numbers, a mask or a slice, without reading them."""
        rows = np.atleast_1d(np.arange(len(self))[rows])
        columns = {name: values[rows] for name, values in self._columns().items()}
        return replace(self, clips=self.clips[rows], **columns)

    def __repr__(self) -> str:
        kind = "depth and skeleton" if self.kind == "both" else self.kind
        counts = {f"{kind} clip": len(self), "action": len(self.actions)}
        if self.subjects is not None:
            counts["subject"] = len(np.unique(self.subjects))
        parts = (f"{count} {what}{'s' * (count != 1)}" for what, count in counts.items())
        return f"<{self.name}: {', '.join(parts)}>"


def _given(clip: Any) -> Any:
    return clip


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
    shown = "; ".join(names[:_SHOWN])
    return f"{shown}; and {len(names) - _SHOWN} more" if len(names) > _SHOWN else shown
