"""``actlib detect``."""

import html
import json
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import actlib
from actlib.cli.options import files_by_kind, open_model
from actlib.cli.output import explain, inert, print_csv, print_table, report
from actlib.data.takes import marks_by_recording, read_take
from actlib.errors import InputError, Option, naming
from actlib.io.files import replacing
from actlib.stream import NO_ACTION, EventScores, Span, StreamRecogniser, count, score_events
from actlib.stream.events import replay

_PICTURES = (".png", ".svg", ".pdf")
_MAX_TIMELINES = 20


class _Result(NamedTuple):
    file: str
    start: float
    seconds: float
    spans: list[Span]
    reported_at: list[float]
    truth: list[Span]


def run(arguments: Namespace) -> int:
    """Print the actions in every recording that can be read, and report the others."""
    classifier, options = open_model(arguments)
    recogniser = StreamRecogniser(classifier, strictness=arguments.strictness)
    recordings = _recordings(arguments, classifier.kind)
    marks, _ = marks_by_recording(
        arguments.truth or [],
        [files[max(files)] for files in recordings],
        arguments.unit,
        arguments.tier,
    )
    model_fps = getattr(classifier, "fps_", None)
    results, failures = [], []
    for files in recordings:
        path = files[max(files)]
        try:
            take = read_take(files, marks[path], model_fps, **options)
            if arguments.truth and not take.spans:
                raise InputError(f"{path}: no row of ", Option("truth"), " names this recording.")
            with naming(path):
                if arguments.live:
                    spans, when = replay(recogniser, take)
                else:
                    spans = recogniser.recognise(take)
                    when = [0.0] * len(spans)
        except (ValueError, OSError, MemoryError) as error:
            report("error", explain(error, arguments))
            failures.append({"file": str(path), "error": explain(error, arguments)})
            continue
        rows = [row for row, span in enumerate(spans) if span.label != NO_ACTION]
        actions, when = [spans[row] for row in rows], [when[row] for row in rows]
        results.append(
            _Result(str(path), take.times[0], take.seconds, actions, when, list(take.spans))
        )

    scores = None
    if marked := [result for result in results if result.truth]:
        _, _, seconds, found, reported_at, truth = zip(*marked, strict=True)
        scores = score_events(
            found, truth, sum(seconds), reported_at=reported_at if arguments.live else None
        )
    _print(arguments.format, results, failures, scores)
    if arguments.timeline and results:
        _draw(results, Path(arguments.timeline))
    return int(bool(failures))


def _recordings(arguments: Namespace, kind: str) -> list[dict[str, Path]]:
    """Each recording's files. This also refuses, before any work, options that cannot be met."""
    files = files_by_kind(arguments.recordings, kind)
    rows = zip(*files.values(), strict=True)
    recordings = [dict(zip(files, map(Path, row), strict=True)) for row in rows]
    if arguments.format in ("srt", "vtt") and len(recordings) > 1:
        raise InputError("Subtitles are for one recording at a time.")
    if arguments.truth and arguments.format not in (None, "json"):
        raise InputError("The scores against ", Option("truth"), " come as a table or as JSON.")
    if picture := arguments.timeline and Path(arguments.timeline):
        if picture.suffix.lower() not in _PICTURES or len(recordings) > _MAX_TIMELINES:
            limits = f" draws up to {_MAX_TIMELINES} recordings in a {', '.join(_PICTURES)} file."
            raise InputError(Option("timeline"), limits)
        picture.parent.stat()
    return recordings


def _numbered(spans: list[Span]) -> Iterator[dict[str, Any]]:
    so_far = Counter[Any]()
    for start, end, label, probability in spans:
        so_far[label] += 1
        yield {
            "start": round(start, 3),
            "end": round(end, 3),
            "label": label,
            "repetition": so_far[label],
            "probability": round(probability or 0, 4),
        }


def _print(
    form: str | None, results: list[_Result], failures: list[dict], scores: EventScores | None
) -> None:
    if form == "json":
        records = [
            {
                "file": x.file,
                "seconds": round(x.seconds, 3),
                "spans": list(_numbered(x.spans)),
                "counts": {str(label): n for label, n in count(x.spans).items()},
            }
            for x in results
        ]
        whole = {"recordings": records + failures, "scores": scores and asdict(scores)}
        print(json.dumps(whole, indent=2, default=str))
    elif form == "csv":
        rows = [[x.file, *row.values()] for x in results for row in _numbered(x.spans)]
        print_csv([["file", "start", "end", "label", "repetition", "probability"], *rows])
    elif form:
        print("WEBVTT\n\n" * (form == "vtt"), end="")
        for number, row in enumerate((row for x in results for row in _numbered(x.spans)), 1):
            print(number, _cue(row, form), "", sep="\n")
    else:
        for result in results:
            _print_result(result)
        if scores:
            _print_scores(scores)


def _cue(row: dict[str, Any], form: str) -> str:
    stamps = []
    for ms in (max(round(1000 * row[end]), 0) for end in ("start", "end")):
        clock = f"{ms // 3600000:02}:{ms // 60000 % 60:02}:{ms // 1000 % 60:02}"
        stamps.append(f"{clock}{',' if form == 'srt' else '.'}{ms % 1000:03}")
    # Players obey <tags> and {codes}. SubRip has no escapes, so they get look-alikes there.
    text = inert(row["label"])
    text = (
        html.escape(text, False) if form == "vtt" else text.translate(str.maketrans("<>{}", "‹›()"))
    )
    return f"{' --> '.join(stamps)}\n{text} ({row['repetition']})"


def _print_result(result: _Result) -> None:
    print(inert(f"{result.file} ({result.seconds:.1f} seconds)"))
    rows = [
        (
            f"{x['start']:7.2f}",
            f"{x['end']:7.2f}",
            x["label"],
            x["repetition"],
            f"{x['probability']:.2f}",
        )
        for x in _numbered(result.spans)
    ]
    if rows:
        print_table([("  start", "    end", "label", "repetition", "probability"), *rows], "  ")
    counts = ", ".join(f"{label} {n}" for label, n in count(result.spans).most_common())
    print(inert(f"  Counts: {counts}" if counts else "  No action was found."))


def _print_scores(scores: EventScores) -> None:
    print("Against the true spans")
    rows = [
        ("found", f"{scores.found} of {scores.found + scores.missed}"),
        ("false alarms", f"{scores.false_alarms} ({scores.false_alarms_a_minute:.2f} a minute)"),
        ("precision", f"{scores.precision:.1%}"),
        ("recall", f"{scores.recall:.1%}"),
        ("F1", f"{scores.f1:.1%}"),
        ("count error", f"{scores.count_error:.2f} ({scores.counted_within_one:.0%} within one)"),
        (
            "delay",
            "measured with --live" if scores.delay is None else f"{scores.delay:.2f} seconds",
        ),
    ]
    print_table(rows, "  ")


def _draw(results: list[_Result], path: Path) -> None:
    from matplotlib.figure import Figure

    rows = [3 + len({str(span.label) for span in x.spans + x.truth}) for x in results]
    figure = Figure((9, 0.6 + 0.3 * sum(rows)), layout="constrained")
    for result, (ax,) in zip(
        results, figure.subplots(len(rows), squeeze=False, height_ratios=rows), strict=True
    ):
        tracks: Any = (
            {"true": result.truth, "found": result.spans} if result.truth else result.spans
        )
        actlib.plot.timeline(tracks, "time (s)", ax)
        ax.set_xlim(result.start, result.start + result.seconds)
        ax.set_title(inert(Path(result.file).name), loc="left", parse_math=False)
    picture = BytesIO()
    figure.savefig(picture, format=path.suffix[1:].lower())
    with replacing(path, durable=False) as file:
        file.write(picture.getvalue())
