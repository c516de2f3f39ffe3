"""Find a data set's files on this machine, check them, and download what is missing."""

import hashlib
import os
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple, TypeVar
from zipfile import ZipFile

import numpy as np
from platformdirs import user_cache_path

from actlib.data.dataset import Clips
from actlib.data.depth_cache import cached
from actlib.data.source import Expected, Source
from actlib.errors import InputWarning, naming
from actlib.io.files import MAX_ARRAY_BYTES, check_size, decoding
from actlib.io.reading import read_depth

Parsed = TypeVar("Parsed")
#: A request to a mirror that limits their rate counts as the transfer of this many bytes.
REQUEST_BYTES = 100_000


class DataUnavailableError(OSError):
    """Files of a data set are missing or damaged. The message says how to get them."""


class Place(NamedTuple):
    """A file, or a member of a zip."""

    path: Path
    member: str = ""

    def __str__(self) -> str:
        return str(self.path / self.member)


#: A place, its size, and a function that reads it.
_Entry = tuple[Place, int, Callable[[], bytes]]


def data_folder() -> Path:
    """``ACTLIB_DATA`` if that is set, and otherwise actlib's folder in the user's cache."""
    if folder := os.environ.get("ACTLIB_DATA"):
        return Path(folder).expanduser().absolute()
    return user_cache_path("actlib")


def parse_files(
    source: Source, names: Sequence[str], ending: str, parse: Callable[[bytes], Parsed]
) -> list[Parsed]:
    """Parse the content of the file ``name + ending``, for each name."""
    parsed = _gather(source, [name + ending for name in names], lambda content, _: parse(content))
    return [parsed[name + ending] for name in names]


def skeleton_clips(
    source: Source, ending: str, parse: Callable[[bytes], np.ndarray], names: Sequence[str]
) -> Clips:
    """Parse the file ``name + ending`` as one clip, for each name."""
    return Clips.of(names, parse_files(source, names, ending, parse))


def depth_clips(source: Source, ending: str, names: Sequence[str]) -> Clips:
    """Find the file ``name + ending`` for each name, to be read as depth on demand."""
    places = _gather(source, [name + ending for name in names], lambda _, place: place)
    folder, readers = user_cache_path("actlib") / "decoded-1", []
    for file in (name + ending for name in names):
        read = partial(_read_depth, places[file])
        # A .bin file has no checksum to be known by, and needs no decoding.
        if not str(places[file]).lower().endswith(".bin"):
            read = partial(cached, folder / source.manifest[file].sha256, read)
        readers.append(read)
    return Clips(names, readers)


def _read_depth(place: Place) -> np.ndarray:
    if not place.member:
        return read_depth(place.path)
    with tempfile.TemporaryDirectory() as folder:
        with naming(place), ZipFile(place.path) as archive:
            check_size(archive.getinfo(place.member).file_size, MAX_ARRAY_BYTES)
            with decoding("a zip"):
                path = archive.extract(place.member, folder)
        return read_depth(path)


def _gather(
    source: Source, names: Iterable[str], parse: Callable[[bytes, Place], Parsed]
) -> dict[str, Parsed]:
    """Return ``parse(content, place)`` for every named file, or raise DataUnavailableError.

    Files may lie anywhere below :func:`data_folder`, loose or in zips. Those that are missing or
    damaged are downloaded, unless ``ACTLIB_DATA`` is set.
    """
    root, names = data_folder(), list(dict.fromkeys(names))
    found: dict[str, Parsed] = {}
    causes: dict[str, str] = {}

    def still_missing(folder: Path) -> list[str]:
        parsed, damaged = _search(folder, source, [n for n in names if n not in found], parse)
        found.update(parsed)
        causes.update(damaged)
        return [name for name in names if name not in found]

    missing = still_missing(root)
    if missing and not os.environ.get("ACTLIB_DATA"):
        from actlib.data.download import Wanted, download

        folder, title = _writable(root), f"Downloading {source.name}"
        if folder != root:
            missing = still_missing(folder)
        work = sum(source.manifest[name].size + REQUEST_BYTES for name in missing)
        if source.archive_mb and (size := source.archive_mb * 10**6) < work:
            download([Wanted(source.archive, folder / source.archive_name, size)], title)
            missing = still_missing(folder)
        # Whatever the archive did not bring is fetched file by file.
        if missing:
            paths = {folder / source.name / name: name for name in missing}
            files = [Wanted(source.address(n), p, *source.manifest[n]) for p, n in paths.items()]
            failures = download(files, title)
            missing = still_missing(folder)
            causes.update({paths[path]: cause for path, cause in failures.items()})
    if missing:
        raise DataUnavailableError(_instructions(source, missing, causes, root))
    return found


def _writable(root: Path) -> Path:
    try:
        root.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root).close()
    except OSError:
        return Path(_stand_in(root).name)
    return root


@cache
def _stand_in(root: Path) -> tempfile.TemporaryDirectory[str]:
    """A folder that lasts as long as this process."""
    message = f"{root} cannot be written, so downloads are kept only until this program ends."
    warnings.warn(InputWarning(message), stacklevel=1)
    return tempfile.TemporaryDirectory(prefix="actlib-")


def _search(
    root: Path, source: Source, names: list[str], parse: Callable[[bytes, Place], Parsed]
) -> tuple[dict[str, Parsed], dict[str, str]]:
    """Parse the files that are there, and say what is wrong with the damaged ones."""
    wanted = {name.lower(): name for name in names}
    # The makers of MSR-Action3D ship .bin where the mirror has .mat.
    wanted |= {
        key[:-3] + "bin": name for key, name in wanted.items() if key.endswith("_sdepth.mat")
    }
    levels = names[0].count("/") + 1
    found: dict[str, Parsed] = {}
    causes = {}
    for start in (source.name, f"{source.name}.zip", source.archive_name, ""):
        for place, size, read in _entries(root / start):
            key = "/".join(str(place).replace("\\", "/").lower().split("/")[-levels:])
            name = wanted.get(key)
            if name is None or name in found:
                continue
            content = b"" if key.endswith(".bin") else _verified(read, size, source.manifest[name])
            if content is None:
                causes[name] = f"{place} is damaged, or is not the file that actlib knows"
                continue
            found[name] = parse(content, place)
            if len(found) == len(names):
                return found, {}
    return found, causes


def _entries(path: Path) -> Iterator[_Entry]:
    """Every readable file at or below a path, and every member of a zip."""
    with suppress(OSError, ValueError):
        if path.is_dir():
            for entry in sorted(path.iterdir()):
                # A link to a folder above would never end.
                if not (entry.is_symlink() and path.resolve().is_relative_to(entry.resolve())):
                    yield from _entries(entry)
        elif path.is_file() and path.suffix.lower() == ".zip":
            with decoding("a zip"), ZipFile(path) as archive:
                for info in archive.infolist():
                    yield Place(path, info.filename), info.file_size, partial(archive.read, info)
        elif path.is_file():
            yield Place(path), path.stat().st_size, path.read_bytes


def _verified(read: Callable[[], bytes], size: int, expected: Expected) -> bytes | None:
    """A file's content if its checksum is right, whichever line ends a text was saved with."""
    if size > 2 * expected.size:
        return None
    with suppress(ValueError), decoding("a file"):
        content = read()
        for old, new in ((b"", b""), (b"\r\n", b"\n"), (b"\n", b"\r\n")):
            content = content.replace(old, new)
            if hashlib.sha256(content).hexdigest() == expected.sha256:
                return content
    return None


def _instructions(source: Source, missing: list[str], causes: dict[str, str], root: Path) -> str:
    shown = sorted(missing, key=lambda name: name not in causes)[:3]
    size = sum(source.manifest[name].size for name in missing)
    lines = [f"{source.name} lacks {len(missing)} of the files asked for ({size / 1e6:.1f} MB):"]
    for name in shown:
        lines += [f"  {name}: {causes.get(name, 'not found')}", f"    {source.address(name)}"]
    if len(missing) > len(shown):
        lines.append(f"  and {len(missing) - len(shown)} more.")
    lines.append(f"Put them in {root / source.name}, or put there this zip, which holds them all:")
    lines.append(f"  {source.archive}")
    if os.environ.get("ACTLIB_DATA"):
        lines.append("ACTLIB_DATA is set, so nothing was downloaded. Unset it to download them.")
    else:
        lines.append("Or try again: finished files are kept. 'synthetic' needs no download.")
    return "\n".join(lines)
