"""Uncut recordings, with the actions that somebody marked in them."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from actlib.errors import InputError, InputWarning, Option
from actlib.io.files import FilePath, list_folder
from actlib.io.reading import CLIP_SUFFIXES, clip_kinds, frames_of, read
from actlib.io.spans import Mark, read_spans
from actlib.io.tables import folded
from actlib.io.takes import Span, Take
from actlib.parameters import POSITIVE, optional


def read_take(
    files: dict[str, Path],
    marks: Sequence[Mark] = (),
    fps: float | None = None,
    usual_fps: float | None = None,
    **options: Any,
) -> Take:
    """Read one recording.

    Parameters
    ----------
    files : dict
        The path of its "depth", its "skeleton", or both. Two are taken to last equally long, and
        each skeleton frame is paired with the nearest depth frame.
    marks : sequence of Mark
    fps, usual_fps : float, optional
        For a recording that holds no times. The marks' frame rate comes between the two. The
        second is a guess, and comes with a warning.
    **options
        For :func:`actlib.read_skeleton` and :func:`actlib.read_depth`.
    """
    optional(POSITIVE).check(fps=fps)
    readings = [read(files[kind], kind, **options) for kind in sorted(files)]
    for note in (note for reading in readings for note in reading.notes):
        warnings.warn(note, stacklevel=2)
    main, name = readings[-1], str(files[max(files)])
    frames: Any = main.clip
    if len(readings) == 2:
        rows = np.linspace(0, len(readings[0].clip) - 1, len(frames)).round().astype(int)
        frames = readings[0].clip[rows], frames
    times = main.times
    if times is None:
        rate = main.rate or fps or next((mark.fps for mark in marks if mark.fps), None)
        if rate is None:
            advice = " Give its frame rate with ", Option("fps"), "."
            if usual_fps is None:
                raise InputError(f"{name}: it holds no times.", *advice)
            rate, guess = (
                usual_fps,
                f"A recording without times is taken to have {usual_fps:.3g} frames a second.",
            )
            warnings.warn(InputWarning(guess, *advice), stacklevel=1)
        times = np.arange(len(main.clip)) / rate
    spans = []
    for mark in marks:
        ends: Any = mark[:2]
        if mark.in_frames:
            if mark.end > len(times):
                raise InputError(f"{name}: frame {mark.end:g} is marked, but it has {len(times)}.")
            ends = np.interp(ends, np.arange(len(times)), times).tolist()
        spans.append(Span(ends[0], ends[1], mark.label))
    subject = next((mark.subject for mark in marks if mark.subject), None)
    return Take(frames, times, spans, subject, name, main.layout)


def marks_by_recording(
    tables: Sequence[FilePath], recordings: Sequence[Path], unit: str | None, tier: str | None
) -> tuple[dict[str, list[Mark]], list[str]]:
    """Read ``tables`` in this ``unit`` and ``tier``, and share them out among ``recordings``.

    A row belongs to the recording that it names, whatever the folder and suffix. One that names
    none belongs to the recording that is named like its table, or to the only one.

    Returns
    -------
    marks : dict
        For the :func:`stem` of each recording that has any.
    strays : list of str
        A message for each row that belongs to none of the recordings.
    """
    stems = {stem(path) for path in recordings}
    marks: dict[str, list[Mark]] = {}
    strays = []
    for table in tables:
        rows = read_spans(table, unit, tier)
        alone = len({mark.names for mark in rows}) == 1
        for mark in rows:
            names = [key for name in mark.names for key in (folded(name), stem(name))]
            names += [stem(table)] * alone
            names += [*stems] * (len(stems) == len(tables) == 1 and not mark.names)
            if key := next((name for name in names if name in stems), None):
                marks.setdefault(key, []).append(mark)
            else:
                wanted = (mark.names or [Path(table).stem])[0]
                strays.append(
                    f"{table}: there is no recording named {wanted!r}. "
                    "Name each row's recording in a column 'file', or name the table after it."
                )
    return marks, strays


def stem(name: FilePath) -> str:
    """The part of a file's ``name`` that a video, its joints and its table have in common."""
    return folded(PureWindowsPath(name).stem)


def load_takes(
    recordings: FilePath,
    spans: FilePath | Sequence[FilePath],
    kind: str | None = None,
    *,
    fps: float | None = None,
    unit: str | None = None,
    tier: str | None = None,
    **options: Any,
) -> list[Take]:
    """Read uncut recordings together with the tables that mark their actions.

    Parameters
    ----------
    recordings : path
        One recording, or a folder of them. Only those that a table mentions are read. Depth and a
        skeleton with the same stem, such as a.npy and a.csv or depth/a and skeleton/a, are a pair.
    spans : path, or sequence of paths
        The tables; see :func:`actlib.io.spans.read_spans`. A row belongs to the recording that it
        names, whatever the suffix, or else to the one that is named like the table.
    kind : {"depth", "skeleton", "both"}, optional
        By default, whatever there is.
    fps : float, optional
        The frame rate of recordings that hold no times.
    unit, tier : str, optional
        For the tables.
    **options
        For :func:`actlib.read_skeleton` and :func:`actlib.read_depth`.

    Returns
    -------
    list of Take
    """
    root = Path(recordings)
    root.stat()
    tables = [spans] if isinstance(spans, str | os.PathLike) else list(spans)
    paths = [root]
    if root.is_dir() and not frames_of(root):
        folders = [root, *(x for x in list_folder(root) if x.name.lower() in ("depth", "skeleton"))]
        paths = [
            path
            for folder in folders
            for path in list_folder(folder)
            if (path.is_dir() or path.suffix.lower() in CLIP_SUFFIXES)
            and not any(map(path.samefile, tables))
        ]
    marks, strays = marks_by_recording(tables, paths, unit, tier)
    if strays:
        raise InputError(strays[0])
    takes = []
    for key, own in marks.items():
        files: dict[str, Path] = {}
        for path in (path for path in paths if stem(path) == key):
            for held in clip_kinds(path, options.get("variable")):
                if kind in (None, "both", held) and files.setdefault(held, path) != path:
                    raise InputError(f"{files[held]} and {path} could both be {key!r}. Keep one.")
        if not files or (kind == "both" and len(files) < 2):
            wanted = {None: "clip", "both": "depth and skeleton"}.get(kind, kind)
            raise InputError(f"{root} has no {wanted} named {key!r}.")
        takes.append(read_take(files, own, fps, **options))
    return takes
