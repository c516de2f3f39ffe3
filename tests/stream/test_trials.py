"""The figures that the detection chapter states for recordings that actlib does not ship."""

import re
from pathlib import Path

import numpy as np
import pytest

import actlib
from actlib.stream import Take, evaluate_takes

CHAPTER = Path(__file__).parents[2] / "notebooks" / "detection.ipynb"


def check_row(name, scores, recordings):
    """Another processor may round one recording's count the other way."""
    row = re.search(rf"\| \[{name}\].*?\| (\d+)% \| (\d+)%", CHAPTER.read_text("utf-8"))
    assert 100 * scores.f1 == pytest.approx(int(row[1]), abs=1.5)
    assert 100 * scores.counted_within_one == pytest.approx(int(row[2]), abs=0.5 + 100 / recordings)


def test_msrc_12(trial):
    recordings, found = trial("msrc12")
    cuts, takes = [], []
    for number, frames in enumerate(recordings):
        label, subject = found["labels"][number], found["subjects"][number]
        moments = found["point_frame"][found["point_take"] == number]
        if subject in (1, 3, 5):
            gap = min(np.median(np.diff(moments)), 120)
            rows = (slice(max(int(x - 0.5 * gap), 0), int(x + 0.4 * gap)) for x in moments)
            cuts += [(frames[row], label, subject) for row in rows]
        elif subject in (2, 4, 6):
            marks = [(x / 30, x / 30, label) for x in moments if x < len(frames)]
            takes.append(Take(frames, np.arange(len(frames)) / 30, marks))
    model = actlib.SkeletonClassifier().fit(*zip(*cuts, strict=True), fps=30)
    check_row("MSRC-12", evaluate_takes(model, takes), len(takes))


def test_repcount(trial):
    videos, found = trial("repcount")
    cuts, takes = [], []
    for place, number in enumerate(np.argsort(found["labels"], kind="stable")):
        frames, label = videos[number] / 255, found["labels"][number]
        spans = found["spans"][found["spans"][:, 0] == number, 1:]
        if place % 2 == 0:
            clips = (frames[first : last + 1] for first, last in spans)
            cuts += [(x, label, number) for x in clips if x.any(axis=(1, 2)).sum() >= 5]
        elif len(spans):
            marks = [(first / 30, min(last, len(frames) - 1) / 30, label) for first, last in spans]
            takes.append(Take(frames, np.arange(len(frames)) / 30, marks))
    model = actlib.SkeletonClassifier("mediapipe").fit(*zip(*cuts, strict=True), fps=30)
    check_row("RepCount", evaluate_takes(model, takes), len(takes))
