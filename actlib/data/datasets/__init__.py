"""The public data sets, one module each, and :func:`load`, which also takes a folder."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from actlib.data.dataset import Dataset
from actlib.data.datasets import g3d, msr_action3d, n_ucla, sbu, sfinge, utd_mhad, utkinect
from actlib.data.datasets.named import chosen
from actlib.errors import InputError, Option
from actlib.io.files import FilePath
from actlib.parameters import POSITIVE, optional

__all__ = ["NAMES", "load"]

_PUBLIC = {
    "msr-action3d": msr_action3d.DATA_SET,
    "utd-mhad": utd_mhad.DATA_SET,
    "utkinect": utkinect.DATA_SET,
    "g3d": g3d.DATA_SET,
    "n-ucla": n_ucla.DATA_SET,
    "sbu": sbu.DATA_SET,
    "sfinge": sfinge.DATA_SET,
}
#: The data sets that :func:`load` knows by name.
NAMES = (*_PUBLIC, "synthetic")


def load(
    name: FilePath,
    kind: str | None = None,
    *,
    actions: Iterable[str] | str | None = None,
    subjects: Iterable[Any] | int | str | None = None,
    fps: float | None = None,
    **options: Any,
) -> Dataset:
    """Load a data set, downloading it if the clips asked for are not on this machine.

    Parameters
    ----------
    name : str or path
        "msr-action3d", "utd-mhad", "utkinect", "g3d", "n-ucla", "sbu", "sfinge", "synthetic", or a
        folder of your own clips. For a folder with one of those names, write "./g3d" or pass a
        ``Path``.
    kind : {"depth", "skeleton", "both"}, optional
        By default depth where there is depth, and for a folder what it holds.
    actions, subjects : list, optional
        Keep only these actions, by name, and these subjects. No other clip is read.
    fps : float, optional
        The frames a second of every clip, in place of what the makers or the files say.
    **options
        For a folder: the arguments of :func:`actlib.data.folder.load_folder`.

    Returns
    -------
    Dataset
        The named sets' skeletons are in metres with y up, in the layout ``data.layout``. Frames
        in which tracking was lost stay zero. Depth clips are read on demand.

    Raises
    ------
    DataUnavailableError
        If any clip is missing or damaged and cannot be downloaded. With ``ACTLIB_DATA`` set,
        files are read from that folder and nothing is downloaded.

    Examples
    --------
    >>> load("synthetic", "skeleton", actions=["clap", "squat"], subjects=[1, 2, 3])
    <synthetic: 18 skeleton clips, 2 actions, 3 subjects>
    """
    optional(POSITIVE).check(fps=fps)
    known = name.lower() if isinstance(name, str) and name.lower() in NAMES else None
    if name and name != known and os.path.isdir(Path(name).expanduser()):
        from actlib.data.folder import load_folder

        data = load_folder(name, kind, fps=fps, **options)
    elif known is None:
        raise InputError(f"'{name}' is neither a folder nor one of {', '.join(NAMES)}.")
    elif options:
        raise InputError(Option(min(options)), f" can be given for a folder, but not for {known}.")
    elif known == "synthetic":
        from actlib.data.synthetic import make_dataset

        data = make_dataset(kind or "depth")
    else:
        data = _PUBLIC[known].load(known, kind, actions, subjects)
        return replace(data, fps=fps or data.fps)
    data = data.subset(chosen(data.labels, data.subjects, actions, subjects))
    return replace(data, fps=fps or data.fps)
