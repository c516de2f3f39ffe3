"""Tell a joint's score from its coordinates, and lose the joints that the tracker doubted."""

import numpy as np

from actlib.errors import InputError, Option
from actlib.io.geometry import median, spacing, step
from actlib.io.layouts import flat_tracker
from actlib.prepare.lost import drop_doubtful
from actlib.skeleton.layout import Layout
from actlib.skeleton.preprocess import are_scores


def are_states(values: np.ndarray) -> bool:
    """Whether values could all be scores or tracking states, perhaps smoothed like the joints."""
    return not (abs(values - 1.5) > 1.75).any()


def settle_scores(
    values: np.ndarray, fields: str | None, given: str | None, layout: Layout | None
) -> tuple[np.ndarray, np.ndarray | None]:
    """Split (rows, joints, values) into points and scores.

    ``fields`` is what the file says that the values are, and ``given`` what the caller says.
    """
    fields = fields or given or _find_fields(values, layout)
    if len(fields) != values.shape[2]:
        raise InputError(
            f"each joint has {values.shape[2]} values, which does not fit ",
            Option("fields", fields),
            ".",
        )
    points = values[..., : 2 + ("z" in fields)]
    if "c" not in fields:
        return points, None
    scores = values[..., fields.index("c")].copy()
    return drop_doubtful(points, scores), scores


def _find_fields(values: np.ndarray, layout: Layout | None) -> str:
    size, last = values.shape[2], values[..., -1]
    if size == 4 and not are_states(last):
        raise InputError(
            "each joint has a fourth value that is no confidence. If the first three are x, y "
            "and z, give ",
            Option("fields", "xyz_"),
            ".",
        )
    if size != 3 or not (last > 0).any():
        return "xyzc"[: max(size, 2)]
    if not are_scores(values):
        return "xyz"
    flat = values[..., :2]
    if layout and layout.flat:
        return "xyc"
    if spacing(flat) > 5:
        steady = np.nanmax(last) > 1.5 and step(values[..., 2:]) < median(last) / 50
        return "xyz" if steady else "xyc"
    if layout and layout.n_joints != 33:
        return "xyz"
    # Scores flicker, where z moves as smoothly as x and y do.
    flicker = step(values[..., 2:]) > 4 * step(flat)
    in_image = np.mean(abs(flat - 0.5) > 0.6) < 0.1
    if in_image and (flat_tracker(flat) or (flicker and values.shape[1] in (17, 18, 25, 26, 33))):
        return "xyc"
    if values.shape[1] == 17 or (in_image and (flicker or values.shape[1] in (18, 26, 33))):
        raise InputError(
            "each joint's third value may be z or a confidence. Give ",
            Option("fields", "xyz"),
            " or ",
            Option("fields", "xyc"),
            ".",
        )
    return "xyz"
