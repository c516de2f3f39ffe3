"""Save and load fitted classifiers (chapter "Your own recordings").

A model file is an uncompressed zip of ``model.json`` and ``.npy`` arrays. It holds no pickle and
can name only actlib's own estimators, so loading it runs no code.
"""

import io
import json
import math
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import ZIP_STORED, ZipFile, ZipInfo

import numpy as np
from numpy.lib import format as npy
from sklearn.utils.validation import check_is_fitted

from actlib import __version__
from actlib.errors import naming
from actlib.io.files import FilePath, check_size, decoding, file_size, replacing
from actlib.models.encoding import decode, encode

FORMAT_VERSION = 3
MAX_MODEL_BYTES = 2**33
MAX_HEADER_BYTES = 2**22

_FORMAT, _HEADER = "actlib model", "model.json"
_READER_OPTIONS = ("variable", "axes", "fields", "joint_order", "people", "series")


def save(
    classifier: Any, path: FilePath, *, reader_options: Mapping[str, Any] | None = None
) -> None:
    """Write a fitted classifier to a file, which :func:`load` opens in every later release.

    The file appears whole or not at all. One that is already there is replaced only then.

    Parameters
    ----------
    classifier : a fitted actlib estimator, or a pipeline of them
    path : str or path
        Used as it is. The usual suffix is ``.actlib``.
    reader_options : dict, optional
        Arguments of the readers, such as ``joint_order``, for ``actlib predict`` to use.

    Examples
    --------
    >>> import actlib, tempfile
    >>> data = actlib.datasets.load("synthetic", "skeleton", actions=["clap", "squat"])
    >>> classifier = actlib.SkeletonClassifier().fit(data.clips, data.labels, data.subjects)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save(classifier, f"{folder}/moves.actlib")
    ...     load(f"{folder}/moves.actlib").classes_.tolist()
    ['clap', 'squat']
    """
    arrays: dict[str, np.ndarray] = {}
    header = {"format": _FORMAT, "version": FORMAT_VERSION, "model": encode(classifier, arrays)}
    header["actlib_version"] = __version__
    header["reader_options"] = encode(dict(reader_options or {}), arrays)
    check_is_fitted(classifier)
    text = json.dumps(header, indent=1).encode()
    # Nothing is written that would be refused when it is read.
    with naming("The classifier cannot be saved"):
        check_size(len(text), MAX_HEADER_BYTES, "bytes of settings and labels")
        check_size(sum(x.nbytes for x in arrays.values()) + 2 * MAX_HEADER_BYTES, MAX_MODEL_BYTES)
        _assemble(json.loads(text), arrays.__getitem__)

    target = destination(path)
    with blaming(path), replacing(target) as file, ZipFile(file, "w") as archive:
        archive.writestr(ZipInfo(_HEADER), text)
        for name, array in arrays.items():
            with archive.open(ZipInfo(name), "w", force_zip64=True) as member:
                npy.write_array(member, array, (1, 0), allow_pickle=False)


def load(path: FilePath) -> Any:
    """Read a classifier that :func:`save` wrote. It gives the same predictions as the original.

    Raises
    ------
    ValueError
        If the file is damaged, is not a model, is past a limit or needs a newer actlib.
    OSError
        If it cannot be opened.
    """
    return read_model(path)[0]


def read_model(path: FilePath) -> tuple[Any, dict[str, Any]]:
    """Read a model file's classifier and its reader options."""
    path = Path(path).expanduser()
    with naming(path):
        size = file_size(path)
        check_size(size, MAX_MODEL_BYTES)
        with _SmallReads(io.FileIO(path)) as file:
            with decoding("an actlib model"):
                archive = ZipFile(file)
                members = {member.filename: member for member in archive.infolist()}
                if any(member.compress_type != ZIP_STORED for member in members.values()):
                    raise ValueError("a model is not compressed")
                if sum(member.file_size for member in members.values()) > size:
                    raise ValueError("it claims more than the file holds")
                header = json.loads(archive.read(_HEADER))
                version = header["version"]
                if header["format"] != _FORMAT or type(version) is not int or version < 1:
                    raise ValueError("its format is unknown")
            if version > FORMAT_VERSION:
                raise ValueError(
                    f"it has format version {version}, and this actlib reads up to "
                    f"{FORMAT_VERSION}. Upgrade to a newer actlib."
                )
            with decoding("an actlib model"):
                return _assemble(header, partial(_read_array, archive, members))


def destination(path: FilePath) -> Path:
    """The file that saving to ``path`` would write. A link is followed, not replaced."""
    target = Path(os.path.realpath(Path(path).expanduser()))
    if target.exists() and not target.is_file():
        raise OSError(f"{path} is a folder or a device. Name a file for the model.")
    return target


@contextmanager
def blaming(path: FilePath) -> Iterator[None]:
    """Make an OSError name the file that was asked for, and not a temporary one."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error


class _SmallReads(io.BufferedReader):
    """Arrays are read in pieces. Only an oversized header or index asks for much at once."""

    def read(self, size: int | None = -1, /) -> bytes:
        check_size(size or 0, MAX_HEADER_BYTES, "bytes in a header")
        return super().read(size)


def _read_array(archive: ZipFile, unread: dict[str, ZipInfo], name: str) -> np.ndarray:
    # Each member is read once, so the arrays never take more memory than the file's size.
    info = unread.pop(name)
    with archive.open(info) as member:
        if npy.read_magic(member) != (1, 0):
            raise ValueError(f"{name} has an unknown format")
        shape, _, dtype = npy.read_array_header_1_0(member)
        claimed = member.tell() + math.prod(shape) * dtype.itemsize
        if dtype.kind not in "buifUSMm" or not dtype.itemsize or claimed != info.file_size:
            raise ValueError(f"{name} is not the plain array that it claims to be")
        member.seek(0)
        array = npy.read_array(member, allow_pickle=False)
    array = array.astype(dtype.newbyteorder("="), copy=False)
    if dtype.kind == "U" and array.ravel().view(np.uint32).max(initial=0) > 0x10FFFF:
        raise ValueError(f"{name} is not text")
    return array


def _assemble(
    header: dict[str, Any], read_array: Callable[[str], np.ndarray]
) -> tuple[Any, dict[str, Any]]:
    read = partial(decode, read_array=read_array)
    if header["version"] == FORMAT_VERSION:
        model = read(header["model"])
    else:
        from actlib.models.migration import migrate

        model = migrate(header, read)
    check_is_fitted(model)
    options = read(header["reader_options"])
    for name, value in options.items():
        items = value if isinstance(value, list | tuple) else [value]
        if name not in _READER_OPTIONS or not all(isinstance(item, int | str) for item in items):
            raise ValueError(f"{name}={value!r} is not an option of the readers")
    return model, options
