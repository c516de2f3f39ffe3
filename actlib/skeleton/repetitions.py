"""The single repetitions that a model keeps of its training clips, to learn detection from.

People often film a whole set, and not one squat. See the chapter "Finding and counting actions".
"""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import uniform_filter1d

from actlib.base import Descriptors
from actlib.base.steps import check_arrays
from actlib.prepare.timing import find_cycle
from actlib.ridge import spread_over_classes
from actlib.skeleton.comparison import keep_people
from actlib.skeleton.parts import Body
from actlib.skeleton.preprocess import MAX_PEOPLE
from actlib.skeleton.views import FRAMES, to_standard_length

#: How many cycles of a clip are kept, and how many repetitions in all.
CYCLES, MOST_REPETITIONS = 3, 1000
#: A clip is plainly a set if its aperiodicity is under a tenth of its number of cycles, within
#: these limits, since many cycles seldom agree by chance. That parts the sets of RepCount's
#: training videos and of Weizmann from one wave of the hands by UTKinect's odd subjects.
APERIODICITY = (0.25, 0.75)


def cut_cycles(groups: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
    """Cut the paths of a clip's ``groups`` of people at the period of the first, the performer.

    Each group is an array of shape (people, frames, markers, 3).

    Returns
    -------
    dict of arrays
        "cycles" (rows, 3, 32, markers, 3) are from the middle of the clip, and start in the pose
        that is most like its first. "period" is in frames. "is_set" marks a plain set.
    """
    poses = uniform_filter1d(groups[0][0], 5, axis=0, mode="nearest")
    poses[:, 1:] -= poses[:, :1].copy()
    period, aperiodicity = find_cycle(poses)
    period = period if aperiodicity < APERIODICITY[1] else len(poses)
    cycles = np.zeros((sum(map(len, groups)), CYCLES, FRAMES, *poses.shape[1:]), np.float16)
    if period < len(poses):
        unlike_first = np.square(poses[: len(poses) - period] - poses[0]).sum(axis=(1, 2))
        for number, start in enumerate(np.linspace(0, len(unlike_first), CYCLES + 2)[1:-1]):
            earliest = max(int(start) - period // 2, 0)
            first = earliest + unlike_first[earliest : earliest + period].argmin()
            cuts = (paths[:, min(first, paths.shape[1] - 1) :][:, : period + 1] for paths in groups)
            cycles[:, number] = np.concatenate([to_standard_length(cut) for cut in cuts])
    is_set = period < len(poses) and aperiodicity < max(len(poses) / period / 10, APERIODICITY[0])
    return {"cycles": cycles, "period": np.array(period), "is_set": np.array(is_set)}


def keep_repetitions(
    described: Descriptors, targets: np.ndarray, people: int, retiming: np.ndarray
) -> Descriptors:
    """Choose the repetitions among ``described`` training clips.

    A class's usual length is the median over its clips of the period, for a plain set, or else of
    the whole length. A plain set, or a clip over three times that long, gives its cycles if they
    are nearer to that length than it is itself.

    Parameters
    ----------
    described : Descriptors
    targets : array of shape (clips,)
    people : int
        How many take part.
    retiming : array of shape (clips,)
        The model's frames for one of each clip's own.

    Returns
    -------
    Descriptors
        With a row for each repetition: "paths" (people, 32, markers, 3), "seen" (people, markers),
        "lean", "heading", "target", its length in "frames", and whether it "is_cycle".
    """
    whole, period = np.diff(described["kept"])[:, 0] * retiming, described["period"] * retiming
    plain = np.where(described["is_set"], period, whole)
    usual = np.array([np.median(plain[targets == c]) for c in range(targets.max() + 1)])[targets]
    is_nearer = (period < whole) & (usual**2 < whole * period)
    is_cycle = is_nearer & (described["is_set"] | (whole > CYCLES * usual))
    keys = described["fingerprint"][:, -1]
    rows = spread_over_classes(targets, max(MOST_REPETITIONS, targets.max() + 1), keys)
    rows = rows[np.lexsort([targets[rows], keys[rows]])]
    cut, uncut = rows[is_cycle[rows]], rows[~is_cycle[rows]]
    cycles = keep_people(described[cut], "cycles", people).swapaxes(1, 2)
    paths = keep_people(described[uncut], "paths", people).astype(np.float16)
    rows = np.concatenate([uncut, cut.repeat(CYCLES)])
    arrays = {
        "paths": np.concatenate([paths, cycles.reshape(-1, *paths.shape[1:])]),
        "seen": keep_people(described[rows], "seen", people),
        "lean": described["lean"][rows],
        "heading": described["heading"][rows],
        "target": targets[rows].astype(np.int64),
        "frames": np.where(is_cycle, period, whole)[rows],
        "is_cycle": is_cycle[rows],
    }
    return Descriptors(arrays)


def check_repetitions(kept: Descriptors, body: Body, classes: int) -> None:
    """Raise ValueError unless ``kept`` repetitions, read from a file, fit the model."""
    lengths, markers = {"classes": classes}, len(body.inner)
    check_arrays(
        kept,
        lengths,
        paths=("f2", "n", "people", FRAMES, markers, 3),
        seen=("?", "n", "people", markers),
        lean=("f8", "n", 3),
        heading=("f8", "n", 3),
        target=("class", "n"),
        frames=("f8", "n"),
        is_cycle=("?", "n"),
    )
    if kept["frames"].min() <= 0 or not 1 <= lengths["people"] <= MAX_PEOPLE:
        raise ValueError("a repetition has no frames, or an impossible number of people")


def align_cycles(kept: Descriptors) -> np.ndarray:
    """Give the ``kept`` repetitions' paths, with each cycle rolled to start as its class does.

    A film may start anywhere in a set. So each class's cycles are matched, a few times over, to its
    first repetition and then to their mean.
    """
    paths, targets, is_cycle = kept["paths"].astype(np.float32), kept["target"], kept["is_cycle"]
    shifts = (np.arange(FRAMES)[:, None] + np.arange(FRAMES)) % FRAMES
    for target in np.unique(targets[is_cycle]):
        rows = np.flatnonzero(targets == target)
        for model in rows[:1], rows, rows:
            poses = paths[model, 0] - paths[model, 0, :, :1]
            template = poses.mean(axis=0) - poses.mean(axis=(0, 1))
            for row in rows[is_cycle[rows]]:
                rolled = (paths[row, 0] - paths[row, 0, :, :1])[shifts]
                paths[row] = paths[row][:, shifts[np.tensordot(rolled, template, 3).argmax()]]
    return paths
