import os
from functools import cache
from pathlib import Path

import numpy as np
import pytest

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
