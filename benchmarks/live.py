"""How fast the recogniser takes frames from a person who never rests, and in how much memory."""

import tracemalloc
from collections.abc import Iterator
from functools import partial
from itertools import cycle, islice
from typing import Any

import numpy as np

import actlib
from actlib.base import ClipClassifier
from actlib.data.synthetic import make_dataset
from actlib.stream import StreamRecogniser
from benchmarks import inputs
from benchmarks.measure import Rows, duration, pick, size, timed, verdict

CAMERA_FPS = 30


def row(classifier: ClipClassifier, large: bool = False) -> list[str]:
    kind = classifier.kind
    train = inputs.dataset(kind, pick(288 if kind == "skeleton" else 48, 16))
    scene = make_dataset(
        kind, subjects=1, takes=1, size=inputs.picture(large), seed=inputs.SEED + 1
    )
    acted: Any = iter(scene.clips)
    if kind == "both":
        acted = (zip(*pair, strict=True) for pair in acted)
    frames = list(islice((frame for clip in acted for frame in clip), pick(240, 30)))

    classifier.fit(train.clips, train.labels, train.subjects).predict(train.clips[:1])
    recogniser = StreamRecogniser(classifier, CAMERA_FPS)
    times = [timed(partial(recogniser.feed, frame)).seconds for frame in frames]
    # The work is greatest once the longest window has filled.
    steady = times[pick(int(max(recogniser.windows, default=3) * CAMERA_FPS), 0) :]
    rate = len(steady) / sum(steady)
    return [
        f"{rate:.0f} frames/s",
        f"slowest frame {duration(max(steady))}",
        f"≥ {CAMERA_FPS}",
        verdict(rate >= CAMERA_FPS),
    ]


def endless(minutes: float) -> Iterator[np.ndarray]:
    """Yield the frames of ten new people, who do one action after another."""
    scene = make_dataset("skeleton", takes=1, seed=inputs.SEED + 1).clips
    return islice(cycle(np.concatenate(list(scene))), round(60 * CAMERA_FPS * minutes))


def hour() -> list[str]:
    """Time an hour on one core, and compare its peak memory with that of five minutes."""
    train = inputs.dataset("skeleton", pick(288, 16))
    classifier = actlib.SkeletonClassifier(n_jobs=1).fit(train.clips, train.labels, train.subjects)
    recogniser = StreamRecogniser(classifier, CAMERA_FPS)

    peaks, minutes = [], pick(60, 0.1)
    for length in (minutes / 12, minutes):
        frames = endless(length)
        tracemalloc.start()
        recogniser.recognise(frames)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    seconds = timed(partial(recogniser.recognise, endless(minutes))).seconds
    return [
        f"{duration(seconds)}, {size(peaks[1])}",
        f"five minutes: {size(peaks[0])}",
        "≤ 30 s, ≤ 1.5× the memory",
        verdict(seconds <= 30 and peaks[1] <= 1.5 * peaks[0]),
    ]


ROWS: Rows = {
    "Detection: an hour of 20 joints at once, on one core": hour,
    "Live: `SkeletonClassifier`, 20 joints": partial(row, actlib.SkeletonClassifier()),
    "Live: `NldsClassifier`, 20 joints": partial(row, actlib.NldsClassifier()),
    "Live: `StacogClassifier.robust`, 640×480": partial(
        row, actlib.StacogClassifier.robust(), True
    ),
    "Live: `FusionClassifier`, 320×240 and 20 joints": partial(row, actlib.FusionClassifier()),
}
