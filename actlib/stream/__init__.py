"""Find and count actions in long and live recordings (chapter "Finding and counting actions").

Frames go through ``clock`` and ``windows`` to the classifier. ``priors`` turns its opinion of each
window into a gain, and ``decoding`` picks the windows that explain the recording best.
"""

from actlib.stream.events import EventScores, evaluate_takes, score_events
from actlib.stream.recogniser import StreamRecogniser
from actlib.stream.spans import NO_ACTION, Span, count, join
from actlib.stream.takes import Take, load_takes
from actlib.stream.training import cut_takes, fit_takes

__all__ = [
    "NO_ACTION",
    "EventScores",
    "Span",
    "StreamRecogniser",
    "Take",
    "count",
    "cut_takes",
    "evaluate_takes",
    "fit_takes",
    "join",
    "load_takes",
    "score_events",
]
