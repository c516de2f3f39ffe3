"""Where the public data sets' files are mirrored, and what they must hold."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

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
