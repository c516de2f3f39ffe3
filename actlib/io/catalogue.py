"""The formats that are read, and the way forward for some that are not."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from actlib.errors import naming
from actlib.io.files import MAX_ARRAY_BYTES, check_size
from actlib.io.formats import (
    images,
    json_files,
    kinect,
    matlab,
    npy,
    table,
    ultralytics,
)
from actlib.io.records import Poses, Source


class Format(NamedTuple):
    """A clip in one file. ``read`` gives poses or depth, or None if the file is not of its kind."""

    name: str
    suffixes: tuple[str, ...]
    kinds: tuple[str, ...]
    read: Callable[[Source], Poses | np.ndarray | None]


class FolderFormat(NamedTuple):
    """A clip with a file a frame.

    ``kind_of`` tells the kind of clip that a file is a frame of, if any. ``read`` takes the files
    in order, and the number in each one's name.
    """

    name: str
    suffixes: tuple[str, ...]
    kind: str
    kind_of: Callable[[Path], str | None]
    read: Callable[[Source, list[Path], np.ndarray], Poses | np.ndarray]


def _stacked(read_frame: Callable[[Path], np.ndarray]) -> Callable[..., np.ndarray]:
    def read(source: Source, files: list[Path], numbers: np.ndarray) -> np.ndarray:
        for number, file in enumerate(files):
            with naming(file.name):
                frame = read_frame(file)
            if number == 0:
                check_size(len(files) * frame.nbytes, MAX_ARRAY_BYTES)
                clip = np.empty((len(files), *frame.shape), frame.dtype.newbyteorder("="))
            if frame.shape != clip.shape[1:] or not np.can_cast(frame.dtype, clip.dtype, "equiv"):
                raise ValueError(f"{file.name} differs from {files[0].name} in size or bit depth.")
            clip[number] = frame
        return clip

    return read


IMAGE_SUFFIXES = (".png", ".tif", ".tiff")
_TEXT, _SKELETON, _EITHER = (".csv", ".tsv", ".txt"), ("skeleton",), ("depth", "skeleton")

#: They are tried in this order.
FORMATS = (
    Format("NumPy", (".npy", ".npz"), _EITHER, npy.read),
    Format("UTD-MHAD", (".mat",), _SKELETON, kinect.read_utd),
    Format("MATLAB", (".mat",), _EITHER, matlab.read),
    Format("MSR depth", (".bin",), ("depth",), kinect.read_msr_depth),
    Format("DeepLabCut", _TEXT, _SKELETON, table.read_deeplabcut),
    Format("OptiTrack Motive", _TEXT, _SKELETON, table.read_motive),
    Format("Vicon Nexus", _TEXT, _SKELETON, table.read_vicon),
    Format("TRC", (*_TEXT, ".trc"), _SKELETON, table.read_trc),
    Format("table with a header", _TEXT, _SKELETON, table.read_named),
    Format("MSR-Action3D", _TEXT, _SKELETON, kinect.read_msr_skeleton),
    Format("UTKinect", _TEXT, _SKELETON, kinect.read_utkinect),
    Format("table with no header", _TEXT, _SKELETON, table.read_bare),
    Format("JSON", (".json",), _SKELETON, json_files.read),
    Format("NTU RGB+D", (".skeleton",), _SKELETON, kinect.read_ntu),
    Format("Kinect XML", (".xml",), _SKELETON, kinect.read_xml),
)
FOLDER_FORMATS = (
    FolderFormat("images", IMAGE_SUFFIXES, "depth", lambda _: "depth", _stacked(images.read_frame)),
    FolderFormat("NumPy", (".npy",), "depth", npy.frame_kind, _stacked(npy.read_frame)),
    FolderFormat("NumPy", (".npy",), "skeleton", npy.frame_kind, npy.read_frames),
    FolderFormat("OpenPose", (".json",), "skeleton", json_files.frame_kind, json_files.read_frames),
    FolderFormat(
        "Ultralytics", (".txt",), "skeleton", ultralytics.frame_kind, ultralytics.read_frames
    ),
    FolderFormat("Kinect XML", (".xml",), "skeleton", lambda _: "skeleton", kinect.read_xml_frames),
)
#: What lists the arrays in a file, by its suffix.
ARRAYS = {".npy": npy.open_arrays, ".npz": npy.open_arrays, ".mat": matlab.open_arrays}

_RECIPES = 'The page "From a video or a pickle" shows how to convert it.'
ADVICE = {
    (
        ".pkl",
        ".pickle",
        ".pt",
        ".pth",
    ): f"loading a pickle can run code, so none is read. {_RECIPES}",
    (".mp4", ".avi", ".mov", ".mkv", ".webm"): f"a video needs a pose tracker first. {_RECIPES}",
    (".h5", ".hdf5", ".slp"): "HDF5 tables are not read. Have DeepLabCut or SLEAP export CSV.",
    (".c3d", ".bvh", ".fbx"): "this format is not read. Export the positions as TRC or CSV.",
    (".xls", ".xlsx", ".ods"): "spreadsheets are not read. Save the sheet as CSV.",
    IMAGE_SUFFIXES: "it is one frame. Give the folder that holds them all.",
}
