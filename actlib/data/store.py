"""The public data sets' files: their mirrors, their checksums and their copies on this machine."""

import atexit
import hashlib
import io
import os
import tempfile
import warnings
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from importlib.resources import files
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

import numpy as np
from platformdirs import user_cache_path

from actlib.errors import InputWarning, naming
from actlib.io.files import MAX_ARRAY_BYTES, check_size, decoding, replacing
from actlib.io.reading import read_depth

FILE_HOST, ARCHIVE_HOST = "https://raw.githubusercontent.com", "https://github.com"


class Mirror(NamedTuple):
    """A repository on GitHub that serves a set of files.

    Attributes
    ----------
    repository, commit : str
    megabytes : int
        Roughly how large the archive is.
    folder : str
        Where it has the files. ``{prefix}`` stands for a file's name up to its first "_".
    packed : str
        A zip of the files that it holds, to serve where the whole repository is too large.
    """

    repository: str
    commit: str
    megabytes: int
    folder: str = ""
    packed: str = ""

    @property
    def archive(self) -> str:
        """The address of one zip that holds every file."""
        if self.packed:
            return self.address(self.packed)
        return f"{ARCHIVE_HOST}/{self.repository}/archive/{self.commit}.zip"

    @property
    def archive_name(self) -> str:
        """What the archive is called on this machine."""
        return self.repository.replace("/", "-") + ".zip"

    def address(self, path: str) -> str:
        """The address of one file, from its ``path`` in the repository."""
        return f"{FILE_HOST}/{self.repository}/{self.commit}/{path}"


_UTKINECT = "JeslieHCI/UTKinect_3", "590aede4d94d2f2f90b633bb4cefb5a50bb2996d", 20
_UTD = (
    "woo-chia-wei/kinect-sequence-classification",
    "65e9b13950d7971c8d1e49e960f6796bd0dc9257",
    147,
)
#: By source: the name of a manifest, and of the folder that holds its files on this machine.
MIRRORS = {
    "msr-action3d-depth": Mirror(
        "SHIJINGLI0206/SenseMakingProject",
        "239e343cc1817b05cbca35c23ba7a73ad4fd8182",
        65,
        "DMM_CRC/MSR-Action3D/{prefix}/",
    ),
    "msr-action3d-skeleton": Mirror(*_UTKINECT, "data/MSRAction3D/real_world_coordinates/"),
    "utkinect": Mirror(*_UTKINECT, "data/UTKinect/joints/"),
    "utd-mhad-depth": Mirror(*_UTD, "data/Depth/"),
    "utd-mhad-skeleton": Mirror(*_UTD, "data/Skeleton/"),
    "g3d": Mirror(
        "LGuilhermeRodrigues/kinect-gesture-visualizer",
        "e65d7f4469043b6dfd1f947542372401ebf069ae",
        20,
        "json_frames/",
    ),
    "n-ucla": Mirror(
        "Soumyabrata2003/Simba",
        "4a376c450cc4bdb97f5863a0b30d1040ebc962b2",
        15,
        "data/NW-UCLA/all_sqe/",
        packed="data/NW-UCLA/all_sqe.zip",
    ),
    "sbu": Mirror(
        "fandulu/Keras-for-Co-occurrence-Feature-Learning-from-Skeleton-Data-for-Action-Recognition",
        "aedd8f564c937d48f0b8381d3f22ccdabbb88be3",
        2,
        "data/SBU/",
    ),
    "sfinge": Mirror("SFINGE3D/DatasetV1", "0236d44ffa6d166c29a8b4049f3120ce86e63d57", 22),
}


@cache
def manifest(source: str) -> dict[str, tuple[int, str]]:
    """The size and SHA-256 of each file of a source, by name."""
    return {name: (int(size), sha256) for name, size, sha256 in packaged(source)}


def packaged(name: str) -> list[list[str]]:
    """The words of each line of a manifest."""
    text = (files("actlib.data") / "manifests" / f"{name}.txt").read_text("ascii")
    return [line.split() for line in text.splitlines()]


class DataUnavailableError(OSError):
    """Files of a data set are missing or damaged. The message says how to get them."""

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows in place of a traceback, since no line of code is at fault."""
        return [f"DataUnavailableError: {self}"]


def data_folder() -> Path:
    """``ACTLIB_DATA`` if that is set, and otherwise actlib's folder in the user's cache."""
    if folder := os.environ.get("ACTLIB_DATA"):
        return Path(folder).expanduser().absolute()
    return user_cache_path("actlib")


def contents(source: str, names: Sequence[str]) -> list[bytes]:
    """The content of each named file of a source."""
    return _gather(source, names, lambda content, *_: content)


def depth_readers(source: str, names: Sequence[str]) -> list[Callable[[], np.ndarray]]:
    """For each named file of a source, a function that reads it as depth."""
    return _gather(source, names, _depth_reader)


def _depth_reader(_: bytes, sha256: str, path: Path, member: str) -> Callable[[], np.ndarray]:
    read = partial(_read_depth, path, member)
    # A .bin file has no checksum to be known by, and needs no decoding.
    return (
        partial(cached, user_cache_path("actlib") / "decoded-1" / sha256, read) if sha256 else read
    )


def _read_depth(path: Path, member: str) -> np.ndarray:
    if not member:
        return read_depth(path)
    with tempfile.TemporaryDirectory() as folder:
        with naming(path / member), ZipFile(path) as archive:
            check_size(archive.getinfo(member).file_size, MAX_ARRAY_BYTES)
            with decoding("a zip"):
                extracted = archive.extract(member, folder)
        return read_depth(extracted)


def _gather(source: str, names: Sequence[str], use: Callable[..., Any]) -> list[Any]:
    """Give ``use(content, sha256, path, member)`` for each file, or raise DataUnavailableError.

    Files may lie anywhere below :func:`data_folder`, loose or in zips. If any is missing or
    damaged, the mirror's archive is downloaded, unless ``ACTLIB_DATA`` is set.
    """
    root, mirror = data_folder(), MIRRORS[source]
    wanted = {name.lower(): name for name in names}
    found: dict[str, Any] = {}

    def missing(folder: Path) -> list[str]:
        # The likely places come first, since the whole folder may be large.
        starts = (folder / start for start in (source, f"{source}.zip", mirror.archive_name, ""))
        entries = chain.from_iterable(map(_entries, starts))
        while wanted and (entry := next(entries, None)):
            path, member, size, read = entry
            parts = str(path / member).replace("\\", "/").lower().split("/")
            key = "/".join(parts[-1 - next(iter(wanted)).count("/") :])
            # The makers of MSR-Action3D ship .bin where the mirror has .mat.
            if key.endswith("_sdepth.bin") and (name := wanted.pop(key[:-3] + "mat", None)):
                found[name] = use(b"", "", path, member)
            elif key in wanted:
                true_size, sha256 = manifest(source)[wanted[key]]
                # Other line ends can at most double a file, so a larger one is not even read.
                if size <= 2 * true_size and (content := _verified(read, sha256)):
                    found[wanted.pop(key)] = use(content, sha256, path, member)
        return list(wanted.values())

    cause: str | None = "ACTLIB_DATA is set, so nothing is downloaded until you unset it"
    if (lacking := missing(root)) and not os.environ.get("ACTLIB_DATA"):
        from actlib.data.download import NO_NETWORK, download

        folder = _writable(root)
        if missing(folder):
            cause = download(mirror.archive, folder / mirror.archive_name, mirror.megabytes * 10**6)
        # Single files are the last resort, because GitHub limits the number of requests.
        for name in missing(folder) if cause != NO_NETWORK else ():
            address = mirror.address(mirror.folder.format(prefix=name.partition("_")[0]) + name)
            if cause := download(address, folder / source / name, manifest(source)[name][0]):
                break
        lacking = missing(folder)
    if lacking:
        raise DataUnavailableError(_instructions(source, lacking, cause))
    return [found[name] for name in names]


@cache
def _writable(root: Path) -> Path:
    """The folder itself, or else one that lasts as long as this process."""
    with suppress(OSError):
        root.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root).close()
        return root
    message = f"{root} cannot be written, so downloads are kept only until this program ends."
    warnings.warn(InputWarning(message), stacklevel=1)
    folder = tempfile.TemporaryDirectory(prefix="actlib-")
    atexit.register(folder.cleanup)
    return Path(folder.name)


def _entries(path: Path) -> Iterator[tuple[Path, str, int, Callable[[], bytes]]]:
    """Every readable file or member of a zip at or below a path, with its size and its reader."""
    with suppress(OSError, ValueError):
        if path.is_dir():
            for entry in sorted(path.iterdir()):
                # A link to a folder above would never end.
                if not (entry.is_symlink() and path.resolve().is_relative_to(entry.resolve())):
                    yield from _entries(entry)
        elif path.is_file() and path.suffix.lower() == ".zip":
            with decoding("a zip"), ZipFile(path) as archive:
                for info in archive.infolist():
                    yield path, info.filename, info.file_size, partial(archive.read, info)
        elif path.is_file():
            yield path, "", path.stat().st_size, path.read_bytes


def _verified(read: Callable[[], bytes], sha256: str) -> bytes | None:
    """A file's content if its checksum is right, whichever line ends a text was saved with."""
    with suppress(ValueError), decoding("a file"):
        content = read()
        for old, new in ((b"", b""), (b"\r\n", b"\n"), (b"\n", b"\r\n")):
            content = content.replace(old, new)
            if hashlib.sha256(content).hexdigest() == sha256:
                return content
    return None


def _instructions(source: str, lacking: list[str], cause: str | None) -> str:
    """Name every archive, so that one trip to another machine serves a whole chapter."""
    served: dict[str, list[str]] = {}
    for name, mirror in MIRRORS.items():
        served.setdefault(f"{mirror.megabytes} MB: {mirror.archive}", []).append(name)
    lines = [
        f"{source} cannot be loaded: {cause or 'what arrived has the wrong checksum'}.",
        f"Missing or damaged: {lacking[0]}" + f" and {len(lacking) - 1} more" * (len(lacking) > 1),
        f"To work offline, put each zip that you need, unopened, in {data_folder()}",
    ]
    lines += [f"  {' and '.join(names)}, {archive}" for archive, names in served.items()]
    return "\n".join(lines)


# Nine tenths of a frame are background, so only the runs of this many pixels that hold any of the
# person are stored. It divides a frame of 240 × 320.
_RUN = 16


def cached(path: Path, read: Callable[[], np.ndarray]) -> np.ndarray:
    """Give the clip kept at ``path``. If it is absent or damaged, read it and try to keep it."""
    with suppress(OSError, zlib.error):
        return _unpack(zlib.decompress(path.read_bytes()))
    clip = read()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path, durable=False) as file:
            file.write(zlib.compress(_pack(clip), level=1))
    return clip


def _pack(clip: np.ndarray) -> bytes:
    # The axes keep their order in memory, so the clip is not transposed either way.
    axes = np.argsort(clip.strides)[::-1]
    stored = clip.transpose(axes)
    runs = stored.reshape(-1, _RUN)
    used = np.logical_or(*(runs != 0).view(np.uint64).T)  # sixteen flags are two such words
    buffer = io.BytesIO()
    for array in (axes, stored.shape, np.packbits(used), runs[used]):
        np.save(buffer, array)
    return buffer.getvalue()


def _unpack(content: bytes) -> np.ndarray:
    buffer = io.BytesIO(content)
    axes, shape, used, runs = (np.load(buffer) for _ in range(4))
    stored = np.zeros(shape, runs.dtype)
    stored.reshape(-1, _RUN)[np.flatnonzero(np.unpackbits(used).view(bool))] = runs
    return stored.transpose(np.argsort(axes))
