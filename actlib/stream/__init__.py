"""Find and count actions in long and live recordings (chapter "Finding and counting actions").

``recogniser`` passes checked ``frames`` to a detector: ``chains`` of phases for skeletons, or else
sliding ``windows``.
"""

from actlib.data.takes import load_takes
from actlib.io.takes import NO_ACTION, Span, Take
from actlib.stream.events import EventScores, evaluate_takes, score_events
from actlib.stream.recogniser import StreamRecogniser, count, join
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
