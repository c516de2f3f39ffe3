"""G3D's skeletons: the Kinect SDK's six slots as XML, with a file a frame, and its JSON mirror."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from actlib.errors import naming
from actlib.io.files import decode, decoding, read_bytes
from actlib.io.joint_names import order_by_name
from actlib.io.records import Poses, Source, from_bodies
from actlib.skeleton.named_layouts import LAYOUTS

MAX_XML_BYTES = 2**20


def read(source: Source) -> Poses:
    """One frame."""
    return from_bodies([list(_bodies(source.path))], fields="xyz", layout="kinect1")


def read_frames(source: Source, files: list[Path], numbers: np.ndarray) -> Poses:
    """The tracked bodies of each frame, in metres."""
    frames = []
    for file in files:
        with naming(file.name):
            frames.append(list(_bodies(file)))
    return from_bodies(frames, fields="xyz", layout="kinect1")


def _bodies(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    text = decode(read_bytes(path, MAX_XML_BYTES))
    if "<!DOCTYPE" in text:
        raise ValueError("it has a DOCTYPE, which is refused because entities can expand.")
    with decoding("XML"):
        root = ElementTree.fromstring(text.lstrip())
    if not root.tag.endswith("ArrayOfSkeleton"):
        raise ValueError("its root is not the Kinect SDK's ArrayOfSkeleton. No other XML is read.")
    for number, slot in enumerate(root.findall("{*}Skeleton")):
        if slot.findtext("{*}TrackingState", "").strip().lower() != "tracked":
            continue
        joints = slot.findall("{*}Joints/{*}Joint")
        names = [joint.findtext("{*}JointType", "")[:200] for joint in joints]
        if (order := order_by_name(names, LAYOUTS["kinect1"].names)) is None:
            raise ValueError("a tracked body lacks some of the 20 joints.")
        places = [[joints[n].findtext(f"{{*}}Position/{{*}}{a}", "") for a in "XYZ"] for n in order]
        yield slot.findtext("{*}TrackingId", str(number)).strip(), np.array(places, float)
