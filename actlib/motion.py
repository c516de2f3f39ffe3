"""How much a person moves in a clip, whatever its unit (chapter "Finding and counting actions")."""

import numpy as np
from scipy.ndimage import binary_erosion, median_filter

from actlib.prepare.bodies import mend
from actlib.skeleton.layout import Layout
from actlib.skeleton.preprocess import norms

# A depth camera's noise is about 1% of the distance.
_DEPTH_CHANGE = 0.04
# Pixels are thinned until the body covers about this many.
_BODY_PIXELS = 1500


def skeleton_motion(clip: np.ndarray, layout: Layout) -> float:
    """The standard deviation of the performer's liveliest joint, as a share of the body's size.

    That is max_j √(mean_t ‖x_tj − x̄_j‖²) / size. A median over three frames first removes the
    tracker's single outliers.

    Parameters
    ----------
    clip : array of shape (frames, joints, values) or (frames, people, joints, values)
    layout : Layout
    """
    performer = mend(clip, layout, ["lost"])[0]
    steady = median_filter(performer.joints, size=(3, 1, 1), mode="mirror")
    return float(norms(steady.std(axis=0)).max() / performer.size)


def depth_motion(clip: np.ndarray) -> float:
    """The area whose depth changes by over 4%, as a share of the body's. The background is 0.

    Specks and thin lines do not count, since a still body's outline flickers.

    Parameters
    ----------
    clip : array of shape (frames, rows, columns)
    """
    step = 1 + int(np.sqrt(np.count_nonzero(clip) / len(clip) / _BODY_PIXELS))
    thinned = clip[:, ::step, ::step]
    changed = thinned.min(axis=0) < (1 - _DEPTH_CHANGE) * thinned.max(axis=0)
    body = max(np.count_nonzero(thinned, axis=(1, 2)).max(), _BODY_PIXELS / 20)
    return float(binary_erosion(changed, np.ones((3, 3))).sum() / body)
