"""Tables that mark when actions happen: plain CSV, and the exports of ELAN, BORIS and Audacity."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, cycle, pairwise, product
from math import inf, isnan
from pathlib import Path
from typing import NamedTuple

from actlib.errors import InputError, Option, naming
from actlib.io.files import FilePath, read_text
from actlib.io.table import (
    LABEL,
    UNITS,
    Cells,
    Table,
    find_columns,
    folded,
    is_missing,
    is_number,
    read_table,
    to_number,
)
from actlib.parameters import one_of, optional

# What each column may be called, the surest first.
_COLUMNS = {
    "file": ("(file|recording|take|clip|video)(name|path)?|path", "mediafile(name|path)?"),
    "observation": ("observationid",),
    "subject": ("(subject|person|participant|performer|actor)(id|name|no|number)?",),
    "tier": ("tier(name)?",),
    "status": ("status", "behaviou?rtype"),
    "fps": ("fps(frames)?",),
    "offset": ("timeoffsets",),
    "videos": ("source",),
    "lengths": ("mediadurations",),
}
_START, _END = "start|begin|onset|from|first", "end|stop|offset|to|last"
# A table has a start and an end, a start and a duration, or one time for each event.
_TIMES = ((_START, _END), (_START, "duration"), ("time", "time"))
_FRAMES = "frames?"
# The forms of a time in a table without a header, and the unit of each.
_FORMS = {r"(\d+:)+\d\d([.,]\d+)?": "s", r"\d+[.,]\d+": "s", r"\d+": "ms"}
# ELAN's lines about the media, and Audacity's about a label's frequencies.
_ASIDE = re.compile(r'^("#file:|\\\t).*', re.MULTILINE)
_ELAN_OWN, _ELAN_ID = re.compile(r"(Begin Time|End Time|Duration) - |File( Path)?$|$"), r" \[a\d+]$"


class Mark(NamedTuple):
    """One action in a table of spans.

    Attributes
    ----------
    start, end : float
        In seconds, or if ``in_frames`` the file's numbers of the first and last frame. They are
        equal for a point event.
    label : str
    names : tuple of str
        What the table calls the recording: its file, and BORIS's observation.
    subject : str
    in_frames : bool
    fps : float or None
        The frame rate, where the table gives it.
    """

    start: float
    end: float
    label: str
    names: tuple[str, ...] = ()
    subject: str = ""
    in_frames: bool = False
    fps: float | None = None


def read_spans(path: FilePath, unit: str | None = None, tier: str | None = None) -> list[Mark]:
    """Read a table of timed labels, saved as UTF-8 text.

    It may be a CSV file with the columns start, end (or duration) and label, and perhaps file and
    subject; ELAN's tab-delimited text, with a row for each annotation or a column for each tier;
    BORIS's aggregated or tabular events; or Audacity's labels. A time is a number, or a clock time
    such as 1:02.5. BORIS's times are moved onto the clock of the video that shows them.

    Parameters
    ----------
    path : path
    unit : {"s", "ms", "frames"}, optional
        For numbers whose header names no unit, as "start_frame" and "Stop (s)" do. By default they
        are seconds.
    tier : str, optional
        Which of ELAN's tiers, or of BORIS's subjects, to read where a recording has several.

    Returns
    -------
    list of Mark
    """
    optional(one_of("s", "ms", "frames")).check(unit=unit)
    with naming(path):
        table = read_table(_ASIDE.sub("", read_text(Path(path))), _time_columns, ragged=True)
        table = table.filled()
        if not table.header:
            table = replace(table, header=_implied_header(table))
        marks = _one_tier(list(_marks(table, unit or "s")), tier)
        spellings: dict[str, str] = {}
        for mark in marks:
            if (other := spellings.setdefault(folded(mark.label), mark.label)) != mark.label:
                raise ValueError(f"{other!r} and {mark.label!r} differ only in case. Use one.")
        return marks


def _time_columns(header: Cells) -> dict[str, tuple[int, str]]:
    """The one or two columns of times by name, each with the pattern of its unit or "".

    There are none if the row is no header.
    """
    for names in _TIMES:
        found: dict[str, tuple[int, str]] = {}
        for name, unit in product(names, (*UNITS, _FRAMES, "")):
            for n in find_columns(header, f"t?({name})(time)?(in)?({unit})|({unit}|time)({name})"):
                found.setdefault(name, (n, unit))
        if len(found) == 2 or ("time" in found and find_columns(header, *LABEL)):
            return found
    return {}


def _implied_header(table: Table) -> Cells:
    """Name the columns of the exports that have no header.

    Audacity's are the start, the end and the label. ELAN's are the tier, perhaps the participant,
    the begin, the end and perhaps the duration in each of up to four forms, the annotation, and
    perhaps the file's name and path.
    """
    cells = list(max(table.cells, key=lambda row: sum(map(bool, row))))
    forms = [next((x for x in _FORMS if re.fullmatch(x, cell)), "") for cell in cells]
    has_three_cells = len(cells) > 2 and not any(cells[3:])
    if table.separator == "\t" and has_three_cells and all(map(is_number, cells[:2])):
        return "start", "end", "label"
    label = max(n for n, x in enumerate(cells) if n == 0 or (x and not x.lower().endswith(".eaf")))
    label += _FORMS.get(forms[label]) == "s"  # Every annotation is empty.
    for form, unit in _FORMS.items():
        found = [n for n in range(1, label) if forms[n] == form]
        # Among milliseconds, a first number may be the participant: the last three then add up.
        if unit == "ms" and len(found) > 2:
            begin, end, duration = (int(cells[n]) for n in found[-3:])
            found = found[-3:] if begin + duration == end else found[-2:]
        # Whole numbers in the fewest columns could be anybody's, in any unit.
        if len(found) > 1 and not forms[0] and (unit == "s" or label > 3):
            names = {0: "tier", 1: "" if forms[1] else "subject", label: "label", label + 1: "file"}
            names |= {found[0]: f"start {unit}", found[1]: f"end {unit}"}
            return tuple(names.get(n, "") for n in range(table.width))
    raise ValueError(
        "it needs a header that names the columns start, end and label, unless it is an export of "
        f"ELAN, BORIS or Audacity. It starts {table.lines[0][:80]!r}."
    )


def _read_times(table: Table, unit: str) -> tuple[list[float], list[float], bool]:
    """Each row's start and end, and whether they are frames and not seconds."""
    columns, times = _time_columns(table.header), []
    named = max(own for _, own in columns.values()) or unit
    in_frames = named in (_FRAMES, "frames")
    for column, own in columns.values():
        if own and (own == _FRAMES) != in_frames:
            raise ValueError("one of its times is in frames, and the other is not.")
        tick = UNITS.get(own or named, 1e-3 if named == "ms" else 1)
        values, on_clock = table.times(column)
        if on_clock and (in_frames or tick != 1):
            raise ValueError("it has clock times where frames or a smaller unit are expected.")
        times.append(values / round(1 / tick))
    ends = times[0] + times[1] - in_frames if "duration" in columns else times[-1]
    return times[0].tolist(), ends.tolist(), in_frames


def _label_columns(table: Table) -> dict[str, int]:
    """The column of labels under the name "", or else that of each of ELAN's tiers."""
    header = table.header
    if any(name.startswith("Begin Time - ") for name in header):
        return {name: n for n, name in enumerate(header) if not _ELAN_OWN.match(name)}
    found = find_columns(header, *LABEL)
    if len(found) > 1:
        raise ValueError(f"{header[found[0]]!r} and {header[found[1]]!r} could both be the label.")
    if not found:
        raise ValueError("it has no column named label.")
    return {"": found[0]}


def _marks(table: Table, unit: str) -> Iterator[tuple[str, Mark]]:
    """Each mark, with its tier."""
    starts, ends, in_frames = _read_times(table, unit)
    are_events = "time" in _time_columns(table.header)
    tiers = {tier: table.text(column) for tier, column in _label_columns(table).items()}
    columns = {role: table.text(table.find(*names)) for role, names in _COLUMNS.items()}
    for title in table.above:  # BORIS 7 has its offset here.
        if title[0] == "Time offset (s)" and len(title) > 1:
            columns["offset"] = [title[1]] * len(table)
    begun: dict[tuple[str, ...], tuple[int, float]] = {}
    for row, (start, end) in enumerate(zip(starts, ends, strict=True)):
        cell = {role: column[row] for role, column in columns.items()}
        subject = "" if cell["subject"] == "No focal subject" else cell["subject"]
        labels = {tier: re.sub(_ELAN_ID, "", column[row]) for tier, column in tiers.items()}
        with naming(table.where(row)):
            if isnan(start + end) or labels.get("") == "":
                raise ValueError(f"{'a time' if isnan(start + end) else 'the label'} is missing.")
            status = cell["status"].upper()
            if are_events and status in ("START", "STOP"):
                key = cell["observation"] or cell["file"], subject, *labels.values()
                if (status == "START") == (key in begun):
                    raise ValueError(f"START and STOP of {key[-1]!r} do not alternate.")
                if status == "START":
                    begun[key] = row, start
                    continue
                start = begun.pop(key)[1]
            for first, last, names, fps in _in_videos(start, end, cell):
                for tier, label in labels.items():
                    if label:
                        mark = Mark(first, last, label, names, subject, in_frames, fps)
                        yield tier or cell["tier"] or subject, mark
    for (*_, label), (row, _) in begun.items():
        raise ValueError(f"{table.where(row)}: {label!r} has a START and no STOP.")


def _in_videos(
    start: float, end: float, cell: dict[str, str]
) -> Iterator[tuple[float, float, tuple[str, ...], float | None]]:
    """The part of a span that each video shows: its start, end, names and frame rate.

    BORIS adds an offset to its clock, which runs on through the videos of the first player.
    """
    offset = 0 if is_missing(cell["offset"]) else to_number(cell["offset"])
    start, end = round(start - offset, 9), round(end - offset, 9)
    if not 0 <= start <= end < inf:
        raise ValueError(f"the span from {start:g} to {end:g} is impossible.")
    videos, lengths, rates = (
        cell[x].split("|")[0].split(";") for x in ("videos", "lengths", "fps")
    )
    names = [tuple(x for x in (cell["file"], cell["observation"]) if not is_missing(x))]
    if len(lengths) > 1:
        names = [(video.removeprefix("player #1:"),) for video in videos]
    if len(names) != len(lengths):
        raise ValueError("its videos and their durations differ in number.")
    edges = [0, *accumulate(map(to_number, lengths[:-1])), inf]
    for own, (begin, stop), rate in zip(names, pairwise(edges), cycle(rates)):
        if begin <= start < stop or start < begin < end:
            fps = to_number(rate) if re.fullmatch(r"\d+([.,]\d+)?", rate) else None
            yield max(start, begin) - begin, min(end, stop) - begin, own, fps or None


def _one_tier(marks: list[tuple[str, Mark]], tier: str | None) -> list[Mark]:
    if not marks:
        raise ValueError("it marks no actions.")
    tiers = list(dict.fromkeys(name for name, _ in marks))
    recordings = {mark.names for _, mark in marks}
    crowded = len({(name, mark.names) for name, mark in marks}) > len(recordings)
    if (tier is None and crowded) or tier not in (None, *tiers):
        listed = ", ".join(map(repr, tiers[:20]))
        raise InputError(
            f"it has the tiers or subjects {listed}. Choose one with ", Option("tier"), "."
        )
    return [mark for name, mark in marks if tier in (None, name)]
