import os
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

import actlib


@pytest.fixture(scope="session")
def real_data():
    """Load a real data set, fetching it if need be, or skip and say why."""
    from actlib.datasets import DataUnavailableError

    @cache
    def load(name, kind):
        try:
            return actlib.datasets.load(name, kind)
        except DataUnavailableError as error:
            return error

    def load_or_skip(name, kind):
        data = load(name, kind)
        if isinstance(data, DataUnavailableError):
            pytest.skip(str(data))
        return data

    return load_or_skip


@pytest.fixture(scope="session")
def shared():
    """The folder above ACTLIB_DATA, where it holds reference outputs of other people's code."""
    folder = Path(os.environ.get("ACTLIB_DATA", ".")).resolve().parent
    if not (folder / "methods" / "stacog-reference.npz").exists():
        pytest.skip("The reference files are not ours to ship, and are not beside ACTLIB_DATA.")
    return folder


@pytest.fixture(scope="session")
def trial(shared):
    """Load other people's recordings: their clips, and all the file's arrays by name."""

    def load(name):
        found = dict(np.load(shared / "datasets" / "trials" / f"{name}.npz"))
        return np.split(found["joints"].astype(float), np.cumsum(found["lengths"])[:-1]), found

    return load


@pytest.fixture(scope="session")
def waving():
    """Make a (frames, 60, 80) clip in millimetres: a body, and a hand that moves one way."""

    def make(direction=(1, 0), frames=16, seed=0):
        random = np.random.default_rng(seed)
        clip = np.zeros((frames, 60, 80), np.uint16)
        clip[:, 12:56, 32:46] = 2500 + 7 * np.arange(14) + random.integers(0, 20, (44, 14))
        start = random.integers((26, 46), (31, 51))
        for frame, progress in zip(clip, np.linspace(0, 1, frames), strict=True):
            row, column = (start + 18 * progress * np.array(direction)).astype(int)
            frame[row : row + 6, column : column + 6] = 2400 - 300 * progress
        return clip

    return make


@pytest.fixture(scope="session")
def in_a_room():
    """Put a clip before a flickering wall with holes, on a floor. Also give the empty room."""

    def place(clip):
        random = np.random.default_rng(1)
        frames, rows, columns = clip.shape
        below_horizon = np.maximum(np.arange(rows) - rows / 2, 1e-9)[:, None]
        room = np.minimum(2700 * 0.44 * rows / below_horizon, 4000) * np.ones(columns)
        room = room * random.normal(1, 0.004, (frames + 5, rows, columns))
        room = (room * (random.random(room.shape) > 0.02)).astype(np.uint16)
        return np.where(clip > 0, clip, room[:frames]), room[frames:]

    return place


@pytest.fixture(scope="session")
def baseline():
    """The accuracy of the nearest neighbour on eight raw poses, which uses no code of ours."""

    def poses(clips):
        rows = [clip[np.linspace(0, len(clip) - 1, 8).astype(int)] for clip in clips]
        return [(row - row[..., :1, :]).ravel() for row in rows]

    def score(train, train_labels, test, test_labels):
        nearest = KNeighborsClassifier(1).fit(poses(train), train_labels)
        return nearest.score(poses(test), test_labels)

    return score
