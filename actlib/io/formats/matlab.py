"""MATLAB's files: version 5 to 7 through SciPy, and version 7.3 through h5py.

SciPy trusts a file's sizes and type codes, and one wrong code ends the process. So each array's
header is checked here, and SciPy is shown that array alone.
"""

import io
import math
import struct
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from actlib.io.arrays import Variable, numeric, read_clip
from actlib.io.files import MAX_ARRAY_BYTES, MAX_INFLATION, check_size, file_size
from actlib.io.records import Poses, Source

_MATRIX, _COMPRESSED = 14, 15
_NUMERIC_CLASSES = range(6, 16)
_COMPLEX_OR_LOGICAL = 0xA00
_TYPES = dict(zip((1, 2, 3, 4, 5, 6, 7, 9, 12, 13), "bBhHiIfdqQ", strict=True))
_MAX_CHUNKS = 100_000


@contextmanager
def open_arrays(path: Path) -> Iterator[list[Variable]]:
    """List the arrays of real numbers in a file. No link is followed."""
    file_size(path)
    with path.open("rb") as file, arrays_in(file) as variables:
        yield variables


@contextmanager
def arrays_in(file: BinaryIO) -> Iterator[list[Variable]]:
    """Do as :func:`open_arrays`, for a file that is open."""
    header, size = file.read(520), file.seek(0, 2)
    order = {b"IM": "<", b"MI": ">"}.get(header[126:128], "")
    # Other programs that write version 7.3 may leave out the version's bytes.
    hdf5 = header[124:128] in (b"\0\2IM", b"\2\0MI") if order else header[512:516] == b"\x89HDF"
    if not (order or hdf5):
        raise ValueError(
            "it lacks the header of a MAT file of version 5 or later. In MATLAB or Octave, use "
            "save -v7."
        )
    with ExitStack() as stack:
        found = _version_73(file, size, stack) if hdf5 else _version_5(file, size, header, order)
        yield numeric(found, "a .mat file")


def read(source: Source) -> Poses | np.ndarray:
    """Read a clip of either kind."""
    with open_arrays(source.path) as variables:
        return read_clip(variables, source, frames_last=True)


def _version_5(file: BinaryIO, end: int, header: bytes, order: str) -> Iterator[Variable]:
    following = 128
    while (start := following) < end:
        file.seek(start)
        head = file.read(4096)
        code, size = struct.unpack_from(order + "II", head)
        if code not in (_MATRIX, _COMPRESSED) or (following := start + 8 + size) > end:
            raise ValueError(f"no whole variable starts at byte {start}")
        room = size * MAX_INFLATION if code == _COMPRESSED else size + 8
        if code == _COMPRESSED:
            head = zlib.decompressobj().decompress(head[8:], 1024)
        flags = struct.unpack_from(order + "I", head, 16)[0]
        if flags & 0xFF not in _NUMERIC_CLASSES or flags & _COMPLEX_OR_LOGICAL:
            continue
        _, at, length, after = _tag(head, 24, order)
        shape = struct.unpack(f"{order}{length // 4}I", head[at : at + length])
        _, at, length, after = _tag(head, after, order)
        name = head[at : at + length].decode("latin-1")
        code, at, length, _ = _tag(head, after, order)
        dtype = np.dtype(order + _TYPES[code])
        if math.prod(shape) * dtype.itemsize != length or at + length > room:
            raise ValueError(f"the header of {name!r} claims more or less than the file holds")
        # MATLAB keeps its objects' insides in an array with no name.
        if name:
            yield Variable(name, shape, dtype, partial(_load, file, header, start, following, name))


def _tag(head: bytes, at: int, order: str) -> tuple[int, int, int, int]:
    """An element's type code, where its data start, their length, and where the next starts."""
    code, length = struct.unpack_from(order + "II", head, at)
    if code >> 16:  # Up to four bytes of data share the tag's eight.
        return code & 0xFFFF, at + 4, code >> 16, at + 8
    return code, at + 8, length, at + 8 + length + -length % 8


def _load(file: BinaryIO, header: bytes, start: int, end: int, name: str) -> np.ndarray:
    from scipy.io import loadmat

    check_size(end - start, MAX_ARRAY_BYTES + 2**20)
    file.seek(start)
    alone = b"MATLAB".ljust(124) + header[124:128] + file.read(end - start)
    return loadmat(io.BytesIO(alone))[name]


def _version_73(file: BinaryIO, size: int, stack: ExitStack) -> Iterator[Variable]:
    import h5py

    safe_filters = {h5py.h5z.FILTER_DEFLATE, h5py.h5z.FILTER_SHUFFLE, h5py.h5z.FILTER_FLETCHER32}
    root = stack.enter_context(h5py.File(file, "r"))
    for name in root:
        if not isinstance(root.get(name, getlink=True), h5py.HardLink):
            continue
        item = root[name]
        if not isinstance(item, h5py.Dataset) or item.is_virtual or item.external:
            continue
        if item.attrs.get("MATLAB_class") in (b"char", b"logical", "char", "logical"):
            continue
        plist = item.id.get_create_plist()
        if any(plist.get_filter(n)[0] not in safe_filters for n in range(plist.get_nfilters())):
            raise ValueError("MATLAB does not compress this way")
        if item.shape is None:
            continue
        _check_chunks(item, size)
        # HDF5 lists MATLAB's axes backwards.
        yield Variable(name, item.shape[::-1], item.dtype, partial(_read_transposed, item))


def _check_chunks(dataset: Any, size: int) -> None:
    """HDF5 unpacks whole chunks, however little of each belongs to the array."""
    chunks = dataset.chunks or [max(length, 1) for length in dataset.shape]
    count = math.prod(-(-n // chunk) for n, chunk in zip(dataset.shape, chunks, strict=True))
    unpacked = count * math.prod(chunks) * dataset.dtype.itemsize
    if unpacked > size * MAX_INFLATION:
        raise ValueError(f"the header of {dataset.name!r} claims more than the file holds")
    packed = dataset.id.get_storage_size()
    if unpacked > 8 * dataset.nbytes + 2**24 or packed > 1.01 * unpacked + 100 * count:
        raise ValueError(f"the chunks of {dataset.name!r} are far larger than the array")
    if count > _MAX_CHUNKS:
        raise ValueError(f"{dataset.name!r} has over {_MAX_CHUNKS:,} chunks")


def _read_transposed(dataset: Any) -> np.ndarray:
    return dataset[()].T
