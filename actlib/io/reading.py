"""Read a clip: find its format, let that read it, and assemble what it found."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from decimal import Decimal
from pathlib import Path
from stat import S_ISDIR
from typing import Any

import numpy as np

from actlib.errors import InputError, Option, naming
from actlib.io.arrays import candidates, choose
from actlib.io.assembly import assemble_reading
from actlib.io.catalogue import (
    ADVICE,
    ARRAYS,
    FOLDER_FORMATS,
    FORMATS,
    IMAGE_SUFFIXES,
    FolderFormat,
)
from actlib.io.files import MAX_FRAME_FILES, FilePath, check_size, list_folder
from actlib.io.formats import images
from actlib.io.frames import timing
from actlib.io.records import Axes, Poses, Reading, Source
from actlib.parameters import one_of, optional
from actlib.skeleton.layout import Layout

#: The suffixes of files that hold a whole clip.
CLIP_SUFFIXES = tuple({s: 0 for x in FORMATS for s in x.suffixes if s != ".xml"})
#: The last part of every error about a file.
POINTER = " See what it holds with: actlib inspect"


def read_skeleton(
    path: FilePath,
    *,
    layout: str | Layout | None = None,
    variable: str | None = None,
    axes: Axes | None = None,
    fields: str | None = None,
    joint_order: str | Sequence[int] | None = None,
    people: int | None = None,
    series: str | None = None,
) -> np.ndarray:
    """Read a skeleton clip.

    The benchmarks' own files come back in Kinect order, and named joints in their layout's order.
    The other arguments are for what a file leaves open; an error says which is needed.

    Parameters
    ----------
    path : str or path
        A table, array, JSON, TRC or NTU file, or a folder with a file a frame. The page "File
        formats and layouts" lists the trackers.
    layout : str or Layout, optional
        The tracker's skeleton. It picks named joints from a larger set. A clip with another
        number of joints is refused.
    variable : str, optional
        Which array to read, where several could be the clip.
    axes : str, optional
        The array's axes in the file's order, such as ``"joints,coordinates,frames"`` or
        ``"coordinates,frames,joints,people"``.
    fields : str, optional
        What each joint's unnamed values are: "xy", "xyc", "xyz" or "xyzc", where "c" is a score.
        Each "_" after the coordinates passes over a value.
    joint_order : "msr", "utd" or sequence of int, optional
        For each joint of the layout, its number in the file, from 0.
    people : int, optional
        Keep at most this many people: those who move most. By default, all but frozen bodies.
    series : str, optional
        In a folder with two cameras' frames, text that only the wanted ones' names have.

    Returns
    -------
    float array of shape (frames, joints, 3), or (frames, joints, 2) for keypoints in an image
        In the file's unit, and without scores. Several people give (frames, people, joints, 2 or
        3). Blank cells, absent people and joints that score near 0 are NaN.

    Raises
    ------
    ValueError
        If the file is damaged, ambiguous or past a limit. The message names it and the cause.
    OSError
        If it cannot be opened.

    Examples
    --------
    >>> import tempfile, actlib
    >>> from actlib.data.synthetic import skeleton_clip
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     np.save(f"{folder}/wave.npy", skeleton_clip("clap", frames=40))
    ...     actlib.read_skeleton(f"{folder}/wave.npy").shape
    (40, 20, 3)
    """
    options = layout, variable, axes, fields, joint_order, people, series
    return _read(Source(Path(path), "skeleton", *options)).clip


def read_depth(
    path: FilePath,
    *,
    variable: str | None = None,
    axes: Axes | None = None,
    series: str | None = None,
) -> np.ndarray:
    """Read a depth clip.

    Parameters
    ----------
    path : str or path
        A ``.mat`` (version 5 to 7.3), ``.npy``, ``.npz`` or MSR ``.bin`` file, or a folder of
        numbered PNG, TIFF or ``.npy`` frames.
    variable : str, optional
        Which array to read, where several could be the clip.
    axes : str, optional
        The array's axes in the file's order, such as ``"rows,columns,frames"``.
    series : str, optional
        In a folder with two cameras' frames, text that only the wanted ones' names have.

    Returns
    -------
    array of shape (frames, rows, columns)
        In the file's unit and stored type, and not always contiguous. NaN, which cameras write
        for no reading, becomes 0. A clip may take up to 1 GiB.

    Raises
    ------
    ValueError
        If the file is damaged, ambiguous or past a limit. The message names it and the cause.
    OSError
        If it cannot be opened.

    Examples
    --------
    >>> import tempfile, actlib
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     np.save(f"{folder}/wave.npy", np.ones((240, 320, 5), np.uint16))
    ...     actlib.read_depth(f"{folder}/wave.npy").shape
    (5, 240, 320)
    """
    return _read(Source(Path(path), "depth", variable=variable, axes=axes, series=series)).clip


def read(
    path: FilePath, kind: str | None = None, *, fps: float | None = None, **options: Any
) -> Reading:
    """Read a clip of either kind, with its layout, times, scores and the notes on it.

    Parameters
    ----------
    path : str or path
    kind : {"depth", "skeleton"}, optional
        Needed only for a file that holds both.
    fps : float, optional
        Frames a second, which wins over the file. Frame numbers are divided by it. Without them,
        a clock is scaled so that its usual step is 1 / fps.
    **options
        As for :func:`read_skeleton` or :func:`read_depth`. Depth ignores those for skeletons.
    """
    optional(one_of("depth", "skeleton")).check(kind=kind)
    path = Path(path)
    kinds = {kind} if kind else clip_kinds(path, options.get("variable"))
    if len(kinds) > 1:
        with _about(path):
            raise InputError(
                "it holds both depth and a skeleton. Choose with ", Option("kind"), "."
            )
    # Where neither kind fits, the attempt to read a skeleton says why.
    return _read(Source(path, min(kinds, default="skeleton"), fps=fps, **options))


def read_frame(path: FilePath) -> np.ndarray | None:
    """One frame of depth from an image or an array, or None if the path holds a whole clip."""
    path = Path(path).expanduser()
    with naming(path):
        if path.suffix.lower() in IMAGE_SUFFIXES:
            return images.read_frame(path)
        if path.suffix.lower() in ARRAYS:
            with ARRAYS[path.suffix.lower()](path) as variables:
                if all(variable.kind != "depth" for variable in variables):
                    return np.nan_to_num(choose(variables, None, ["table"]).read().squeeze())
    return None


def frames_of(folder: Path, kind: str | None = None) -> list[Path]:
    """The files that make a folder one clip. There are none if it is not one.

    Pictures beside a skeleton clip in a file of its own are frames only if ``kind`` is "depth".
    """
    frames = [file for _, files in _folder_formats(folder) for file in files]
    if kind != "depth" and frames and frames[-1].suffix.lower() in IMAGE_SUFFIXES:
        for file in list_folder(folder, CLIP_SUFFIXES)[:5]:
            with suppress(ValueError, OSError):
                read(file, "skeleton")
                return []
    return frames


def clip_kinds(path: Path, variable: str | None = None) -> set[str]:
    """Which of "depth" and "skeleton" a file or folder may hold, from little more than headers."""
    path, suffix = path.expanduser(), path.suffix.lower()
    if path.is_dir():
        return {format.kind for format, _ in _folder_formats(path)}
    if suffix not in ARRAYS:
        return {kind for format in FORMATS if suffix in format.suffixes for kind in format.kinds}
    with _about(path), ARRAYS[suffix](path) as variables:
        kinds = {x.kind for x in candidates(variables, variable) if x.kind}
    return kinds - {"table"} or ({"skeleton"} if kinds else set())


@contextmanager
def _about(path: Path) -> Iterator[None]:
    try:
        with naming(path), np.errstate(all="ignore"):
            yield
    except InputError as error:
        error.args += (POINTER,)
        raise


def _read(source: Source) -> Reading:
    reader = _read_folder if S_ISDIR(source.path.stat().st_mode) else _read_file
    with _about(source.path):
        name, found, stamps = reader(source)
        # Depth has a clock and notes just as poses do.
        poses = found if isinstance(found, Poses) else Poses(found)
        if stamps is not None and poses.clock is None and not poses.loose:
            poses.clock = stamps if poses.frames is None else stamps[poses.frames]
            poses.unnamed = True
        if isinstance(found, Poses):
            return assemble_reading(found, source, name)
        if found.dtype.kind == "f":
            found[np.isnan(found)] = 0
        when = timing(poses, np.arange(len(found)), source.fps)
        return Reading(found, "depth", name, notes=tuple(poses.notes), **when)


def _read_file(source: Source) -> tuple[str, Poses | np.ndarray, None]:
    suffix = source.path.suffix.lower()
    for format in FORMATS:
        fits = suffix in format.suffixes and source.kind in format.kinds
        if fits and (found := format.read(source)) is not None:
            return format.name, found, None
    for suffixes, advice in ADVICE.items():
        if suffix in suffixes:
            raise ValueError(advice)
    raise ValueError(
        f"it is in no {source.kind} format that is read. Clips are {', '.join(CLIP_SUFFIXES)} "
        "files, or folders with a file a frame."
    )


def _read_folder(source: Source) -> tuple[str, Poses | np.ndarray, np.ndarray | None]:
    """The format's name, what it found, and the frame number or time in each file's name."""
    for format, files in _folder_formats(source.path):
        if format.kind == source.kind:
            files, numbers = in_series(files, source.series)
            found = format.read(source, files, numbers)
            # Ultralytics' reader numbers the frames itself, since a lost one has no file.
            stamps = None if format.name == "Ultralytics" else numbers
            return f"{format.name}, a file a frame", found, stamps
    raise ValueError(
        f"the folder is not one {source.kind} clip, which has a numbered file for each frame."
    )


def _folder_formats(folder: Path) -> list[tuple[FolderFormat, list[Path]]]:
    """The formats in which a folder is one clip, each with its files. Those of depth are first."""
    folder = folder.expanduser()
    found = []
    for format in FOLDER_FORMATS:
        files = _numbered(folder, format.suffixes)
        kinds = []
        # A few files speak for all. One that cannot be read is named when the clip is.
        for file in files[:: len(files) // 5 + 1]:
            with suppress(ValueError, OSError), np.errstate(all="ignore"):
                kinds.append(format.kind_of(file))
        if kinds.count(format.kind) > len(kinds) / 2:
            found.append((format, [file for file in files if not file.is_dir()]))
    frames = {file for _, files in found for file in files}
    clips = set(_numbered(folder, CLIP_SUFFIXES) if found else []) - frames
    # Frames outnumber the odd file of timestamps beside them. Previews do not outnumber clips.
    found = [(format, files) for format, files in found if len(files) > len(clips)]
    # Pictures beside a tracker's files are its drawings.
    if len(found) > 1 and found[0][0].name == "images":
        with suppress(ValueError):
            images.read_frame(found[0][1][0])
            return found
        return found[1:]
    return found


def _numbered(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    return [file for file in list_folder(folder, suffixes) if re.search(r"\d", file.stem)]


_CAMERA = re.compile(r"([a-z]|(cam|camera|kinect|sensor|view|device|take|clip|video)[\W_])$")


def in_series(files: list[Path], series: str | None) -> tuple[list[Path], np.ndarray]:
    """The frames of one camera in order, and the number in each name that changes most.

    ``series`` is text that only that camera's names have.
    """
    if series is not None:
        pattern = re.compile(rf"(?<!(?<=\d)(?=\d)){re.escape(series)}(?!(?<=\d)\d)", re.IGNORECASE)
        if not (chosen := [file for file in files if pattern.search(file.name)]):
            raise InputError("no frame's name fits ", Option("series", series), ".")
        files = chosen
    check_size(len(files), MAX_FRAME_FILES, "frames")
    stems = [file.stem.casefold() for file in files]
    # Programs write 0.1 or 0.100 for a time. Both 3.9 and 3.10 are two counters.
    fractions = re.findall(r"\d\.(\d+)", " ".join(stems))
    counters = len(set(map(len, fractions))) > 1 and any(x[1:].endswith("0") for x in fractions)
    parts = [re.split(r"(\d+)" if counters else r"(\d+(?:\.\d+)?)", stem) for stem in stems]
    named: dict[tuple[Decimal, ...], Path] = {}
    for file, part in zip(files, parts, strict=True):
        namesake = named.setdefault(tuple(map(Decimal, part[1::2])), file)
        if namesake != file or part[::2] != parts[0][::2]:
            raise _two_series(files[0] if namesake == file else namesake, file)
    keys = sorted(named)
    counts = [len(set(column)) for column in zip(*keys, strict=True)]
    counter = len(counts) - 1 - counts[::-1].index(max(counts))
    for place, count in enumerate(counts):
        if place != counter and 1 < count <= len(files) / 2:
            # A second number of few values is a camera if it is so named, or if the rest repeats.
            rest = {key[:place] + key[place + 1 :] for key in keys}
            if len(rest) <= 0.75 * len(files) or _CAMERA.search(parts[0][2 * place]):
                other = next(key for key in keys if key[place] != keys[0][place])
                raise _two_series(named[keys[0]], named[other])
    return [named[key] for key in keys], np.array([key[counter] for key in keys], float)


def _two_series(first: Path, second: Path) -> InputError:
    return InputError(
        f"{first.name} and {second.name} are not of one series. Keep one clip a folder, or give ",
        Option("series"),
        " with text that only one camera's names have.",
    )
