"""Load a data set by name or from a folder (chapter "The data")."""

from actlib.data.dataset import Clips, Dataset
from actlib.data.datasets import NAMES, load
from actlib.data.datasets.msr_action3d import ACTION_SETS
from actlib.data.datasets.sfinge import sfinge_recordings
from actlib.data.datasets.utkinect import utkinect_recordings
from actlib.data.store import DataUnavailableError, data_folder

__all__ = [
    "ACTION_SETS",
    "NAMES",
    "Clips",
    "DataUnavailableError",
    "Dataset",
    "data_folder",
    "load",
    "sfinge_recordings",
    "utkinect_recordings",
]
