"""Tell a joint's score from its coordinates, and lose the joints that the tracker doubted."""

import numpy as np

from actlib.errors import InputError, Option
from actlib.io.layouts import recognise_layout
from actlib.prepare.lost import drop_doubtful
from actlib.skeleton.layout import Layout
from actlib.skeleton.named_layouts import get_layout
from actlib.skeleton.preprocess import are_scores

# The joint counts of 2D trackers, whose keypoints often come as (x, y, score).
_SCORED_COUNTS = (17, 18, 26, 133)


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
    in_pixels = plane.max(where=np.isfinite(plane), initial=0) > 50
    in_fractions = np.mean(abs(plane - 0.5) > 0.6) < 0.1
    # A body is not as thin as a pixel, and a 2D tracker's skeleton has no z.
    thin = in_pixels and np.nanmax(last) <= 1.5
    if thin or (in_fractions and (name := recognise_layout(plane)) and get_layout(name).flat):
        return "xyc"
    if in_pixels or in_fractions or values.shape[1] in _SCORED_COUNTS:
        cause = "each joint's third value may be z or a confidence. Give "
        raise InputError(cause, Option("fields", "xyz"), " or ", Option("fields", "xyc"), ".")
    return "xyz"
