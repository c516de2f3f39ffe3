"""Tell a joint's score from its coordinates, and lose the joints that the tracker doubted."""

import numpy as np

from actlib.errors import InputError, Option
from actlib.io.elimination import Candidate, survivor
from actlib.io.layouts import recognise_layout
from actlib.prepare.lost import drop_doubtful
from actlib.skeleton.layout import Layout
from actlib.skeleton.named_layouts import get_layout
from actlib.skeleton.preprocess import are_scores

# The joint counts of 2D trackers, whose keypoints often come as (x, y, score), and MediaPipe's,
# whose fractions of an image may come with a visibility in the place of z.
_SCORED_COUNTS, _MEDIAPIPE_COUNTS = (17, 18, 26, 133), (21, 33, 75)


def are_states(values: np.ndarray) -> bool:
    """Whether values could all be scores or tracking states (0 to 3), perhaps smoothed."""
    return not (abs(values - 1.5) > 1.75).any()


def settle_scores(
    values: np.ndarray, fields: str | None, given: str | None, layout: Layout | None
) -> tuple[np.ndarray, np.ndarray | None]:
    """Split (rows, joints, values) into points and scores.

    ``fields`` is what the file says that the values are, and ``given`` what the caller says.
    """
    size = values.shape[2]
    if given and (len(given) == size or not fields):
        fields = given
    fields = fields or _find_fields(values, layout)
    if len(fields) != size:
        raise InputError(f"each joint has {size} values, unlike ", Option("fields", fields), ".")
    points = values[..., [fields.index(axis) for axis in "xyz" if axis in fields]]
    if "c" not in fields:
        return points, None
    scores = values[..., fields.index("c")].copy()
    return drop_doubtful(points, scores), scores


def _find_fields(values: np.ndarray, layout: Layout | None) -> str:
    size, last, plane = values.shape[2], values[..., -1], values[..., :2]
    if size == 4 and not are_states(last):
        cause = "each joint has a fourth value that is no confidence. To pass over it, give "
        raise InputError(cause, Option("fields", "xyz_"), ".")
    if size != 3 or not (are_scores(values) and (last > 0).any()):
        return "xyzc"[: max(size, 2)]
    if layout:
        # This is the rule for an array in memory.
        return "xyc" if layout.flat else "xyz"
    depth, score = (Candidate(x, Option("fields", x)) for x in ("xyz", "xyc"))
    in_pixels = plane.max(where=np.isfinite(plane), initial=0) > 50
    in_fractions = np.mean(abs(plane - 0.5) > 0.6) < 0.1
    if in_pixels:
        # A body is not as thin as a pixel, but larger values could be metres from the camera.
        possible = [depth, score] if np.nanmax(last) > 1.5 else [score]
    elif in_fractions and (name := recognise_layout(plane)) and get_layout(name).flat:
        possible = [score]
    else:
        counts = _SCORED_COUNTS + (_MEDIAPIPE_COUNTS if in_fractions else ())
        possible = [depth, score] if values.shape[1] in counts else [depth]
    return survivor("each joint's third value may be z or a confidence", possible)
