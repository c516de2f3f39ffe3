"""What actlib understands of a file or a folder, and what looks wrong: ``actlib inspect``."""

import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from actlib.data.dataset import Clips, Dataset
from actlib.data.folder import load_folder
from actlib.data.takes import find_takes, holds_takes, marks_of_rows, read_take
from actlib.errors import InputError, InputWarning, Option, naming, parts_of
from actlib.io.arrays import listing
from actlib.io.catalogue import ARRAYS
from actlib.io.elimination import seen
from actlib.io.files import FilePath, decode, list_folder, read_bytes
from actlib.io.layouts import draft_layout
from actlib.io.reading import CLIP_SUFFIXES, POINTER, frames_of, read
from actlib.io.records import Reading
from actlib.io.spans import Mark
from actlib.prepare.checks import find_doubts
from actlib.prepare.depth import PrepareDepth
from actlib.skeleton.layout import Layout
from actlib.skeleton.named_layouts import get_layout

#: How many clips of a folder are read, evenly spaced.
MOST_CLIPS = {"skeleton": 2000, "depth": 200}
_SHOWN = 12


@dataclass
class Inspection:
    """What :func:`inspect` found.

    Attributes
    ----------
    facts : list of (str, str)
        What was understood, as a heading and its text.
    notes : list of Exception
        What the readers left out or put right.
    doubts : list of Exception
        What can be read, but looks wrong.
    errors : list of Exception
        What cannot be read.
    example : array, optional
        The first clip that could be read.
    layout : Layout, optional
        The skeletons' layout. Where they have none, a draft made from the clips.
    """

    facts: list[tuple[str, str]] = field(default_factory=list)
    notes: list[Exception] = field(default_factory=list)
    doubts: list[Exception] = field(default_factory=list)
    errors: list[Exception] = field(default_factory=list)
    example: np.ndarray | None = None
    layout: Layout | None = None

    @property
    def frame(self) -> int:
        """The frame of the example that shows most, nearest the middle."""
        clip = np.asarray(self.example)
        shown = (
            np.zeros(len(clip)) if self.layout is None else seen(clip).reshape(len(clip), -1).sum(1)
        )
        return int((shown - abs(np.linspace(-0.5, 0.5, len(clip)))).argmax())


class _Settings(NamedTuple):
    """How the clips would be prepared."""

    up: str | None
    check: bool
    depth: PrepareDepth


def inspect(
    path: FilePath,
    kind: str | None = None,
    *,
    pattern: str | None = None,
    up: str | None = None,
    check: bool = True,
    prepare_depth: PrepareDepth | None = None,
    spans: FilePath | Sequence[FilePath] | None = None,
    unit: str | None = None,
    tier: str | None = None,
    **options: Any,
) -> Inspection:
    """Read a clip, a folder or uncut takes, and say what was understood and what looks wrong.

    Parameters
    ----------
    path : str or path
    kind : {"depth", "skeleton", "both"}, optional
        Needed only to pick one kind where there are two.
    pattern : str, optional
        As for :func:`actlib.data.folder.load_folder`.
    up : str, optional
        Another up axis for the layout.
    check : bool
        False accepts skeletons that seem to be upside down, or to have their joints out of order.
    prepare_depth : PrepareDepth, optional
        What it can mend in a depth clip does not look wrong.
    spans, unit, tier : optional
        As for :func:`actlib.stream.load_takes`.
    **options
        For :func:`actlib.read_depth` or :func:`actlib.read_skeleton`, and ``fps``.

    Examples
    --------
    >>> import tempfile, actlib
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     np.save(f"{folder}/a.npy", actlib.datasets.load("synthetic", "skeleton").clips[0])
    ...     found = inspect(f"{folder}/a.npy")
    >>> dict(found.facts)["layout"], found.doubts
    ('kinect1', [])
    """
    path, found = Path(path), Inspection()
    path.stat()
    settings = _Settings(up, check, prepare_depth or PrepareDepth())
    settings.depth.check_parameters()
    if spans or (not pattern and holds_takes(path, **options)):
        with warnings.catch_warnings(record=True, action="always") as caught:
            try:
                takes = find_takes(path, spans, kind, unit, tier, **options)
            except ValueError as error:
                return Inspection(errors=[_without_pointer(error)])
        found.notes += [_without_pointer(InputWarning(*parts_of(x.message))) for x in caught]  # type: ignore[arg-type]
        _add_takes(found, path, takes, settings, options)
        return found
    if not path.is_dir() or frames_of(path):
        _add_clips(found, {str(path): path}, kind, settings, options)
        if found.errors:
            found.facts += _contents(path)
        return found
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            data = load_folder(path, kind, pattern=pattern, **options)
        except ValueError as error:
            found.errors.append(_without_pointer(error))
            # The clips are worth describing, whatever is wrong with their labels.
            files = {x.name: x for x in list_folder(path) if x.suffix.lower() in CLIP_SUFFIXES}
            _add_clips(found, files, kind, settings, options)
            return found
    found.doubts += [InputWarning(*parts_of(x.message)) for x in caught]  # type: ignore[arg-type]
    _add_labels(found, data)
    for part in ("depth", "skeleton") if data.kind == "both" else (data.kind,):
        with warnings.catch_warnings(action="ignore"):
            each = (
                load_folder(path, part, pattern=pattern, **options) if part != data.kind else data
            )
        files = {name: path / name for name in each.clips.names}
        _add_clips(found, files, part, settings, options | {"layout": each.layout})
    return found


def count_labels(data: Dataset) -> list[tuple[str, str]]:
    """List the actions and the subjects of ``data`` with their numbers of clips, under headings."""
    columns = {"actions": data.labels, "subjects": data.subjects}
    return [
        (heading, "not given" if x is None else f"{len(set(x))}: {_tally(x.tolist())}")
        for heading, x in columns.items()
    ]


def _add_takes(
    found: Inspection,
    root: Path,
    takes: list[tuple[dict[str, Path], list[Mark]]],
    settings: _Settings,
    options: dict[str, Any],
) -> None:
    def name_of(path: Path) -> str:
        return path.name if path == root else path.relative_to(root).as_posix()

    labels, rows = [], []
    for files, marks in takes:
        kind, path = max(files.items())
        try:
            reading = read(path, kind, **options)
        except (ValueError, OSError):
            continue  # It is reported with the clips below.
        marks = marks or marks_of_rows(reading)
        labels += [mark.label for mark in marks]
        rows.append((name_of(path), _some(list(map(_span_text, marks))) or 'all "no action"'))
        try:
            with warnings.catch_warnings(action="ignore"):
                read_take(files, marks, **options)
        except (ValueError, OSError) as error:
            found.doubts.append(_without_pointer(error))
    found.facts += [
        ("takes", str(len(takes))),
        ("spans", f"{len(labels)}: {_tally(labels)}"),
        *rows,
    ]
    for kind in ("depth", "skeleton"):
        if paths := {name_of(files[kind]): files[kind] for files, _ in takes if kind in files}:
            _add_clips(found, paths, kind, settings, options)


def _span_text(mark: Mark) -> str:
    stretch = f"{mark.start:g} to {mark.end:g}"
    return f"{mark.label} in frames {stretch}" if mark.in_frames else f"{mark.label} {stretch} s"


def _add_labels(found: Inspection, data: Dataset) -> None:
    counts = Counter(data.labels.tolist())
    found.facts += [("clips", str(len(data))), *count_labels(data)]
    if data.test_fold is not None:
        tested = int((data.test_fold >= 0).sum())
        found.facts.append(("split", f"{len(data) - tested} train, {tested} test"))
    if len(counts) < 2:
        found.doubts.append(InputWarning("There is one action, and training needs two."))
    elif single := [action for action, count in counts.items() if count == 1]:
        found.doubts.append(InputWarning(f"These actions have one clip each: {_some(single)}."))


def _add_clips(
    found: Inspection,
    files: dict[str, Path],
    kind: str | None,
    settings: _Settings,
    options: dict[str, Any],
) -> None:
    names = list(files)
    if len(names) > (most := MOST_CLIPS.get(kind or "", MOST_CLIPS["depth"])):
        names = [names[row] for row in np.linspace(0, len(names) - 1, most).astype(int)]
        found.facts.append(("read", f"{most} of them, evenly spaced"))
    facts: dict[str, list[Any]] = {}
    skeletons: dict[str, Reading] = {}
    notes: dict[str, list[tuple[str, InputWarning]]] = {}
    for name in names:
        try:
            reading = read(files[name], kind, **options)
        except (ValueError, OSError) as error:
            found.errors.append(_without_pointer(error))
            continue
        for heading, value in _facts(reading).items():
            facts.setdefault(heading, []).append(value)
        for note in reading.notes:
            notes.setdefault(str(note), []).append((name, note))
        if reading.kind == "skeleton":
            skeletons[name] = reading
            continue
        found.example = reading.clip if found.example is None else found.example
        try:
            with naming(name):
                settings.depth.prepare_clip(reading.clip)
        except ValueError as error:
            found.doubts.append(error)
    found.facts += [(heading, _summary(values)) for heading, values in facts.items()]
    for same in notes.values():
        where = f"{_some([name for name, _ in same], 3)}: " if len(files) > 1 else ""
        found.notes.append(InputWarning(where, *same[0][1].args))
    if skeletons:
        _add_skeletons(found, skeletons, settings)


def _facts(reading: Reading) -> dict[str, Any]:
    clip = reading.clip
    facts = {
        "format": f"{reading.format} ({reading.kind})",
        "frames": len(clip),
        "rate": "not given" if reading.rate is None else f"{reading.rate:.3g} frames a second",
    }
    if reading.kind == "depth":
        depths = clip[:: len(clip) // 8 + 1]
        return facts | {
            "axes": f"frames × {clip.shape[1]} rows × {clip.shape[2]} columns, {clip.dtype}",
            "nearest": depths.min(where=depths > 0, initial=depths.max()).item(),
            "farthest": depths.max().item(),
        }
    layout = reading.layout
    values = ", ".join("xyz"[: clip.shape[-1]]) + " and a score" * (reading.scores is not None)
    return facts | {
        "people": clip.shape[1] if clip.ndim == 4 else 1,
        "joints": clip.shape[-2],
        "layout": "your own" if isinstance(layout, Layout) else layout or "not known",
        "axes": f"{clip.shape[-1]}D: {values}",
    }


def _add_skeletons(found: Inspection, readings: dict[str, Reading], settings: _Settings) -> None:
    first, up = next(iter(readings.values())), settings.up
    alike = {
        name: x.clip for name, x in readings.items() if x.clip.shape[-2:] == first.clip.shape[-2:]
    }
    if odd := [name for name in readings if name not in alike]:
        found.doubts.append(InputWarning(f"These differ from the first in shape: {_some(odd)}."))
    if first.layout is not None:
        layout = get_layout(first.layout)
    else:
        layout = draft_layout(list(alike.values()), first.names)
        found.doubts.append(
            InputWarning(
                "No named layout is known to fit these joints. Give ",
                Option("layout"),
                " if one does. If not, add --save-layout layout.json to draft your own, and check "
                "it with --plot.",
            )
        )
    found.example, found.layout = first.clip, replace(layout, up=up or layout.up)
    names = first.names or [layout.joint_name(joint) for joint in range(layout.n_joints)]
    lost = [~seen(clip).reshape(-1, clip.shape[-2]) for clip in alike.values()]
    shares = np.concatenate(lost).mean(axis=0)
    worst = [f"{names[j]} {shares[j]:.0%}" for j in np.argsort(-shares, kind="stable") if shares[j]]
    empty = sum(int((~seen(x).reshape(len(x), -1).any(axis=1)).sum()) for x in alike.values())
    found.facts += [
        ("up", found.layout.up + " (a guess)" * (first.layout is None and not up)),
        *[("names", _some(first.names))] * bool(first.names),
        ("lost joints", f"{shares.mean():.1%}: {_some(worst, 6)}" if worst else "none"),
        ("empty frames", str(empty or "none")),
    ]
    if first.layout is not None:
        found.doubts += find_doubts(
            Clips.of(list(alike), list(alike.values())), found.layout, settings.check
        )


def _contents(path: Path) -> list[tuple[str, str]]:
    """What can be said of a file that is no clip."""
    if path.is_dir():
        return [("files", _some([file.name for file in frames_of(path)], 6))]
    with suppress(ValueError, OSError):
        if path.suffix.lower() in ARRAYS:
            with ARRAYS[path.suffix.lower()](path) as variables:
                return [("arrays", listing(variables))]
        lines = decode(read_bytes(path)).splitlines()
        starts = [
            (f"line {n}", line[:70] + "…" * (len(line) > 70)) for n, line in enumerate(lines[:5], 1)
        ]
        return [("lines", str(len(lines))), *starts]
    return [("bytes", f"{path.stat().st_size:,}")]


def _without_pointer(error: Exception) -> InputError:
    return InputError(*(part for part in parts_of(error) if part != POINTER))


def _summary(values: list[Any]) -> str:
    """One text for a fact about many clips."""
    if isinstance(values[0], str):
        return values[0] if len(set(values)) == 1 else _tally(values)
    low, high = min(values), max(values)
    return f"{low:g}" if low == high else f"{low:g} to {high:g}"


def _tally(values: Iterable[object]) -> str:
    return _some([f"{value} ({count})" for value, count in Counter(values).items()], 30)


def _some(items: Sequence[object], most: int = _SHOWN) -> str:
    more = f" and {len(items) - most} more" * (len(items) > most)
    return ", ".join(map(str, items[:most])) + more
