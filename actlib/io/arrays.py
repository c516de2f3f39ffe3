"""Choose the clip among a file's arrays, from their headers, and read it."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from actlib.errors import InputError, Option
from actlib.io.axes import array_poses, reorder_axes, table_poses, transposed
from actlib.io.elimination import Candidate, survivor
from actlib.io.files import MAX_ARRAY_BYTES, MAX_JOINTS, MAX_VALUES, check_size, decoding
from actlib.io.records import Poses, Source

MAX_VARIABLES = 1000
_DEPTH = ("frames", "rows", "columns")
#: The (rows, columns) of common depth cameras.
FRAME_SIZES = {
    (120, 160), (240, 320), (288, 320), (360, 640), (424, 512), (480, 640), (480, 848),
    (512, 512), (576, 640), (720, 1280), (768, 1024), (1024, 1024), (1080, 1920),
}  # fmt: skip


@dataclass(frozen=True, eq=False)
class Variable:
    """An array in an open file."""

    name: str
    shape: tuple[int, ...]
    dtype: np.dtype
    load: Callable[[], np.ndarray]

    @property
    def core(self) -> tuple[int, ...]:
        """The shape, without the axes of length 1 in an array of more than three."""
        return self.shape if len(self.shape) <= 3 else tuple(n for n in self.shape if n != 1)

    @property
    def kind(self) -> str | None:
        """What the shape suggests: "depth", "skeleton", "table" or nothing."""
        core = self.core
        if len(core) == 2 and min(core) > 1:
            return "table"
        if len(core) not in (3, 4) or 0 in core:
            return None
        camera = {core[n : n + 2] for n in range(3)} & FRAME_SIZES
        jointed = any(4 < size <= MAX_JOINTS for size in core) or self.dtype.kind == "f"
        if any(2 <= size <= 4 for size in core) and jointed and not camera:
            return "skeleton" if self.dtype.itemsize > 1 or len(core) == 3 else None
        return "depth" if len(core) == 3 else None

    def read(self) -> np.ndarray:
        """Read the array, in this machine's byte order."""
        check_size(math.prod(self.shape) * self.dtype.itemsize, MAX_ARRAY_BYTES)
        with decoding("an array"):
            array = self.load().reshape(self.shape)
        return array.astype(array.dtype.newbyteorder("="), copy=False)


def numeric(found: Iterable[Variable], what: str) -> list[Variable]:
    """The arrays of real numbers, of which there must be one. ``what`` names the format."""
    with decoding(what):
        variables = list(islice(found, MAX_VARIABLES + 1))
    check_size(len(variables), MAX_VARIABLES, "or more variables")
    if not (kept := [variable for variable in variables if variable.dtype.kind in "fiu"]):
        raise ValueError(
            "it holds no plain array of real numbers. Pickled objects, cells, structs and links "
            "to other files are not read. Frames of unequal size make such objects: save NaN for "
            "what was not seen."
        )
    return kept


def scores_of(keypoints: Variable, variables: list[Variable]) -> Variable | None:
    """The array that holds a score for each of the keypoints, if there is one."""
    fitting = (
        x for x in variables if x.shape == keypoints.shape[:-1] and keypoints.kind != "depth"
    )
    return next((x for x in fitting if re.search("score|conf|visib", x.name.lower())), None)


def candidates(variables: list[Variable], name: str | None) -> list[Variable]:
    """The arrays that could be a clip: that of the name, or all but other arrays' scores."""
    if name is not None:
        return [variable for variable in variables if variable.name == name]
    scores = [scores_of(x, variables) for x in variables if x.kind == "skeleton"]
    return [variable for variable in variables if variable not in scores]


def listing(variables: list[Variable]) -> str:
    """Names and shapes, for a message."""
    return ", ".join(f"{variable.name} {variable.shape}" for variable in variables[:20])


def choose(variables: list[Variable], name: str | None, kinds: Sequence[str | None]) -> Variable:
    """The variable of that name, or else the only one of the first kind that occurs."""
    if not (possible := candidates(variables, name)):
        raise ValueError(f"it has no array {name!r}, only {listing(variables)}.")
    if any(variable.kind in kinds for variable in possible):
        named = [Candidate(x, Option("variable", x.name), str(x.shape)) for x in possible]
        groups = ([x for x in named if x.value.kind == kind][:20] for kind in kinds)
        return survivor("several arrays could be the clip", *groups)
    raise ValueError(
        f"no array has the shape of a {kinds[0]} clip. It holds {listing(variables)}. If that is "
        "one frame, give the folder that holds them all."
    )


def read_clip(variables: list[Variable], source: Source, frames_last: bool) -> Poses | np.ndarray:
    """The clip among a file's arrays. ``frames_last`` is the format's custom for depth."""
    if source.kind == "depth":
        return _read_depth(variables, source, frames_last)
    return read_poses(variables, source)


def read_poses(variables: list[Variable], source: Source) -> Poses:
    """The skeleton among a file's arrays, with the scores, times and rate that lie beside it."""
    others = ["depth"] if source.axes or source.fields else []
    chosen = choose(variables, source.variable, ["skeleton", "table", *others])
    check_size(math.prod(chosen.shape), MAX_VALUES, "values")
    array = chosen.read().astype(float)
    if chosen.kind == "table" and array.ndim == 2:
        poses = table_poses(array, source)
    elif (scores := scores_of(chosen, variables)) and array.shape[-1] in (2, 3):
        array = np.concatenate([array, scores.read()[..., None]], axis=-1)
        poses = array_poses(array, source, "xyz"[: chosen.shape[-1]] + "c")
    else:
        poses = array_poses(array, source)
    frames = np.arange(len(poses.values)) if poses.frames is None or poses.loose else poses.frames
    for variable in variables:
        name, size = variable.name.lower(), math.prod(variable.shape)
        if name in ("fps", "rate", "frame_rate") and size == 1:
            poses.rate = rate if 0 < (rate := float(variable.read().item())) < 1e6 else None
        elif name in ("time", "times", "timestamps") and size == frames.max() + 1:
            poses.clock = variable.read().ravel()[frames].astype(float)
    return poses


def _read_depth(variables: list[Variable], source: Source, frames_last: bool) -> np.ndarray:
    chosen = choose(variables, source.variable, ["depth", "skeleton"])
    skeletal = chosen.kind == "skeleton" and chosen.dtype.kind == "f"
    if len(chosen.core) > 3 or (skeletal and source.axes is None):
        start = f"shape {chosen.shape} looks like a skeleton. If it is depth, give "
        raise InputError(start, Option("axes"), ".")
    array = chosen.read().reshape(chosen.core)
    if source.axes is not None:
        return reorder_axes(array, source.axes, _DEPTH)
    first, last, turned = (transposed(array, x, _DEPTH) for x in ((0, 1, 2), (2, 0, 1), (2, 1, 0)))
    usual, other = (last, first) if frames_last else (first, last)
    size = usual.value.shape[1:]
    for reading in usual, other:
        if reading.value.shape[1:] in FRAME_SIZES:
            return reading.value
    # MATLAB's axes are reversed by some writers, and a strip may be a picture's side and time.
    sideways = frames_last and size[::-1] in FRAME_SIZES
    if sideways or (_is_strip(size) and not _is_strip(other.value.shape[1:])):
        doubt = f"the order of the axes in shape {array.shape} cannot be told"
        return survivor(doubt, [usual, turned if sideways else other])
    return usual.value


def _is_strip(size: tuple[int, ...]) -> bool:
    """Whether a picture is longer than any camera's, which are at most 16 by 9."""
    return max(size) > 2 * min(size)
