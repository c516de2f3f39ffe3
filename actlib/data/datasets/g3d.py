"""G3D: 20 gaming actions by 10 subjects. A clip is a run of files subject/Action/number.json."""

import json
from collections.abc import Sequence

import numpy as np

from actlib.data.dataset import Clips
from actlib.data.datasets.named import NamedSet, Row, listed, numbers_in, words
from actlib.data.store import contents, manifest, packaged


def _runs() -> dict[str, list[str]]:
    """The files of each clip, which takes its name from the first."""
    files = {numbers_in(file)[-1]: file for file in manifest("g3d")}
    spans = (range(int(first), int(last) + 1) for first, last in packaged("g3d-clips"))
    return {
        files[span[0]].removesuffix(".json"): [files[number] for number in span] for span in spans
    }


def _rows() -> list[Row]:
    # The files of one steering clip are filed under SteerCentre, SteerLeft and SteerRight.
    return [
        Row(name, "steer" if "Steer" in name else words(name.split("/")[1]), numbers_in(name)[0])
        for name in _runs()
    ]


def _parse(content: bytes) -> np.ndarray:
    points = [[joint[axis] for axis in "xyz"] for frame in json.loads(content) for joint in frame]
    return np.array(points, float).reshape(-1, 20, 3)


def _skeletons(names: Sequence[str]) -> Clips:
    runs = _runs()
    files = [file for name in names for file in runs[name]]
    pieces = map(_parse, contents("g3d", files))
    return Clips.of(names, [np.concatenate([next(pieces) for _ in runs[name]]) for name in names])


DATA_SET = NamedSet(
    _rows,
    _skeletons,
    actions=listed(
        """punch right, punch left, kick right, kick left, defend, golf swing,
        tennis swing forehand, tennis swing backhand, tennis serve, throw bowling ball,
        aim and fire gun, walk, run, jump, climb, crouch, steer, wave, flap, clap"""
    ),
    citation="G3D: Bloom, Makris and Argyriou (2012). http://dipersec.kingston.ac.uk/G3D/G3D.html",
    fps=30,
    caveat="This copy of G3D is cut from one action's peak to the next, not as in the papers, so "
    "accuracy on it is not comparable with a published figure.",
)
