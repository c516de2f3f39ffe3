"""Find and read uncut recordings, with the actions that somebody marked in them."""

import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby, takewhile
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from actlib.errors import InputError, InputWarning, Option, parts_of
from actlib.io.files import FilePath, list_folder
from actlib.io.reading import CLIP_SUFFIXES, clip_kinds, frames_of, read
from actlib.io.records import Reading
from actlib.io.spans import Mark, read_spans
from actlib.io.table import folded
from actlib.io.takes import Span, Take

#: The table that speaks for every recording in its folder.
SPANS_FILE = "spans.csv"
#: The path of a recording's "depth", its "skeleton", or both.
Files = dict[str, Path]
#: The parts of a path from its end, as :func:`path_key` gives them.
Key = tuple[str, ...]


def read_take(
    files: Files, marks: Sequence[Mark] = (), model_fps: float | None = None, **options: Any
) -> Take:
    """Read one recording, on its own clock.

    Parameters
    ----------
    files : dict
        The path of its "depth", its "skeleton", or both. Two are taken to last equally long, and
        each skeleton frame is paired with the nearest depth frame.
    marks : sequence of Mark
        Without any, the spans are the runs of the file's own labels, if it has one on each row.
    model_fps : float, optional
        Used with a warning, where neither the file, ``fps`` nor the marks give a frame rate.
    **options
        For :func:`actlib.io.reading.read`, with ``fps`` among them.
    """
    readings = [read(files[kind], kind, **options) for kind in sorted(files)]
    notes = [note for reading in readings for note in reading.notes]
    main, name = readings[-1], str(files[max(files)])
    frames: Any = main.clip
    if len(readings) == 2:
        rows = np.linspace(0, len(readings[0].clip) - 1, len(frames)).round().astype(int)
        frames = readings[0].clip[rows], frames
    numbers = _frame_numbers(main)
    rate = main.rate or next((mark.fps for mark in marks if mark.fps), None)
    if rate is None:
        advice = " Give its frame rate with ", Option("fps"), "."
        if model_fps is None:
            raise InputError(f"{name}: its frames' times are not known.", *advice)
        rate = model_fps
        assumed = f"A recording without times is given the model's {rate:.3g} frames a second."
        notes.append(InputWarning(assumed, *advice))
    times = numbers / rate if main.times is None else main.times
    spans = []
    for mark in marks or marks_of_rows(main):
        ends = np.array(mark[:2], float)
        if mark.in_frames:
            beyond = ends - ends.clip(numbers[0], numbers[-1])
            ends = np.interp(ends, numbers, times) + beyond / rate
        spans.append(Span(float(ends[0]), float(ends[1]), mark.label))
    for note in notes:
        warnings.warn(note, stacklevel=2)
    subject = next((mark.subject for mark in marks if mark.subject), None)
    return Take(frames, times, spans, subject, name, main.layout, tuple(notes))


def _frame_numbers(reading: Reading) -> np.ndarray:
    return np.arange(len(reading.clip)) if reading.numbers is None else reading.numbers


def marks_of_rows(reading: Reading) -> list[Mark]:
    """Give a mark for each run of frames with one label, where a ``reading`` has labels."""
    if reading.labels is None:
        return []
    marks, rows = [], zip(reading.labels.tolist(), _frame_numbers(reading).tolist(), strict=True)
    # A frame that the tracker lost has no row, and so no label. It does not end a run.
    lost = np.isnan(reading.clip).reshape(len(reading.clip), -1).all(axis=1)
    kept = (row for row, is_lost in zip(rows, lost, strict=True) if row[0] or not is_lost)
    for label, group in groupby(kept, lambda row: row[0]):
        numbers = [number for _, number in group]
        if label:
            marks.append(Mark(numbers[0], numbers[-1], str(label), in_frames=True))
    return marks


def path_key(name: FilePath) -> Key:
    """What a video, its joints and its table share: the stem of ``name``, then its folders."""
    path = PureWindowsPath(name)
    folders = map(folded, reversed(path.parent.parts))
    return folded(path.stem), *(x for x in folders if x not in ("depth", "skeleton"))


def _shared(key: Key, other: Key) -> int:
    """How many parts two paths have in common at their ends."""
    return sum(takewhile(bool, map(str.__eq__, key, other)))


def marks_by_recording(
    tables: Sequence[FilePath], recordings: Sequence[Path], unit: str | None, tier: str | None
) -> tuple[dict[Path, list[Mark]], list[str]]:
    """Read ``tables`` in this ``unit`` and ``tier``, and share them out among ``recordings``.

    A row belongs to the recording whose path ends most like the name in the row, whatever the
    suffix. One that names none belongs to the recording that is named like its table, or to the
    only one. A row that fits two recordings equally is an error.

    Returns
    -------
    marks : dict
        For each of the recordings, and empty where it has none.
    strays : list of str
        A message for each name that belongs to none of the recordings.
    """
    keys = {path: path_key(os.path.abspath(path)) for path in recordings}
    by_stem: dict[str, dict[Key, Path]] = {}
    for path, key in keys.items():
        by_stem.setdefault(key[0], {})[key] = path
    only = list(keys.values()) if len(set(keys.values())) == len(tables) == 1 else []
    named: dict[Key, list[Mark]] = {}
    strays: dict[Key, str] = {}
    for table in tables:
        rows = read_spans(table, unit, tier)
        alone = len({mark.names for mark in rows}) == 1
        for mark in rows:
            # The name "take.1" may have no suffix.
            names = [path_key(name + suffix) for name in mark.names for suffix in (".x", "")]
            names += [path_key(os.path.abspath(table))] * alone
            names += [] if mark.names else only
            name = next((x for x in names if x[0] in by_stem), names[0] if names else ("",))
            named.setdefault(name, []).append(mark)
            strays[name] = (
                f"{table}: there is no recording named {(mark.names or [Path(table).stem])[0]!r}. "
                "Name each row's recording in a column 'file', or name the table after it."
            )
    claims: dict[Key, list[Key]] = {}
    for name in named:
        if best := _closest(name, list(by_stem.get(name[0], ()))):
            claims.setdefault(best, []).append(name)
    marks: dict[Key, list[Mark]] = {}
    for key, names in claims.items():
        # Rows for a/take and for b/take do not both belong to b/take, though it is the only one.
        closest = _closest(key, names)
        for name in names:
            if name == closest or _shared(name, key) == len(name):
                marks.setdefault(key, []).extend(named[name])
                del strays[name]
    return {path: marks.get(key, []) for path, key in keys.items()}, list(strays.values())


def _closest(key: Key, others: list[Key]) -> Key | None:
    """The one of ``others`` that ends most like ``key``. Of equals, one that fits whole."""
    fits = {other: (_shared(key, other), key[: len(other)] == other) for other in others}
    most = max(fits.values(), default=None)
    best = [other for other in others if fits[other] == most]
    if len(best) > 1:
        name, first, second = ("/".join(x[2::-1]) for x in (key, *best[:2]))
        raise InputError(
            f"{name!r} could be {first!r} or {second!r}. In the table's column 'file', give enough "
            "of each recording's path to tell it from the others."
        )
    return best[0] if best else None


def _recordings(path: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """The files and folders of frames at or below ``path``. A link may lead back up the tree."""
    if not path.is_dir():
        if not above or path.suffix.lower() in CLIP_SUFFIXES:
            yield path
    elif frames_of(path):
        yield path
    elif path.resolve() not in above:
        for entry in list_folder(path):
            yield from _recordings(entry, (*above, path.resolve()))


def holds_takes(path: Path, **options: Any) -> bool:
    """Whether ``path`` has a spans.csv, or tables that label their own rows.

    The first recording, read with these ``options``, speaks for all. If it lies in a subfolder and
    has one label throughout, it is a cut clip.
    """
    if (path / SPANS_FILE).is_file():
        return True
    if path.exists() and not (path / "labels.csv").exists():
        with suppress(ValueError, OSError, StopIteration):
            first = next(_recordings(path))
            if first.is_file() and (labels := read(first, **options).labels) is not None:
                return path in (first, first.parent) or len(set(labels) - {""}) > 1
    return False


def find_takes(
    root: Path,
    spans: FilePath | Sequence[FilePath] | None,
    kind: str | None,
    unit: str | None,
    tier: str | None,
    **options: Any,
) -> list[tuple[Files, list[Mark]]]:
    """Give each recording's files and marks. The arguments are those of :func:`load_takes`."""
    root.stat()
    tables = [spans] if isinstance(spans, str | os.PathLike) else list(spans or ())
    own_table = root / SPANS_FILE
    tables = tables or [own_table] * own_table.is_file()
    paths = [path for path in _recordings(root) if not any(map(path.samefile, tables))]
    marks, strays = marks_by_recording(tables, paths, unit, tier)
    if strays:
        raise InputError(strays[0])
    speaks_for_all = own_table.is_file() and any(map(own_table.samefile, tables))
    groups: dict[Key, list[Path]] = {}
    for path in paths:
        if marks[path] or ((speaks_for_all or not tables) and _is_take(path, tables, options)):
            groups.setdefault(path_key(path), []).append(path)
    if not groups:
        raise InputError(f"{root} has no recordings.")
    return [(_by_kind(x, kind, options.get("variable")), marks[x[0]]) for x in groups.values()]


def _is_take(path: Path, tables: Sequence[FilePath], options: dict[str, Any]) -> bool:
    """Whether to use a file that no row of the ``tables`` names. A warning says what is assumed."""
    try:
        labelled = read(path, **options).labels is not None
    except ValueError as error:
        warnings.warn(InputWarning("This is left out. ", *parts_of(error)), stacklevel=1)
        return False
    if not labelled:
        outcome = 'is all "no action"' if tables else "is left out"
        warnings.warn(InputWarning(f"{path}: nothing is marked, so it {outcome}."), stacklevel=1)
    return labelled or bool(tables)


def _by_kind(paths: list[Path], kind: str | None, variable: str | None) -> Files:
    files: Files = {}
    for path in paths:
        for held in clip_kinds(path, variable):
            if kind in (None, "both", held) and files.setdefault(held, path) != path:
                raise InputError(f"{files[held]} and {path} could be the same recording. Keep one.")
    if not files or (kind == "both" and len(files) < 2):
        wanted = {None: "clip", "both": "depth and skeleton"}.get(kind, kind)
        raise InputError(f"{paths[0]}: there is no {wanted} of this name.")
    return files


def load_takes(
    recordings: FilePath,
    spans: FilePath | Sequence[FilePath] | None = None,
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
        One recording, or a folder that has them at any depth. Depth and a skeleton with the same
        stem, such as a.npy and a.csv or depth/a and skeleton/a, are a pair.
    spans : path, or sequence of paths, optional
        The tables; see :func:`actlib.io.spans.read_spans`. A row belongs to the recording whose
        path ends most like the name in it, whatever the suffix, or else to the one that is named
        like the table. Only recordings with rows are read. The default is the folder's spans.csv,
        which speaks for them all: one with no rows is all "no action". Without that file, each
        recording needs a label on each of its rows.
    kind : {"depth", "skeleton", "both"}, optional
        By default, whatever there is.
    fps : float, optional
        The frames a second, whatever the files say. Those that hold no times need it.
    unit, tier : str, optional
        For the tables.
    **options
        For :func:`actlib.read_skeleton` and :func:`actlib.read_depth`.

    Returns
    -------
    list of Take
    """
    found = find_takes(Path(recordings), spans, kind, unit, tier, fps=fps, **options)
    return [read_take(files, marks, fps=fps, **options) for files, marks in found]
