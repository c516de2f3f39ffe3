"""Every reader against files that are too large, untrue to their headers, or randomly damaged."""

import io
import json
import os
import pickle
import struct
import tracemalloc
import zipfile
import zlib

import h5py
import numpy as np
import pytest
from numpy.lib import format as npy
from PIL import Image
from scipy.io import savemat

from actlib.data.labels import read_labels
from actlib.io.reading import read
from actlib.skeleton.named_layouts import LAYOUTS


def npy_header(shape):
    header = {"descr": "<u2", "fortran_order": False, "shape": shape}
    npy.write_array_header_1_0(file := io.BytesIO(), header)
    return file.getvalue()


def npz(path, content, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        archive.writestr("x.npy", content)


def packed_mat(path, shape, zeros, padding=0):
    size = 2 * int(np.prod(shape))
    head = struct.pack(
        "<11I4x2H4s2I", 14, size + 56, 6, 8, 11, 0, 5, 12, *shape, 1, 1, b"x", 4, size
    )
    body = zlib.compress(head + bytes(zeros), 1) + bytes(padding)
    path.write_bytes(
        b"MATLAB 5.0".ljust(124) + b"\0\1IM" + struct.pack("<2I", 15, len(body)) + body
    )


def hdf5(path, fill):
    with h5py.File(path, "w", userblock_size=512) as file:
        fill(file)
    with open(path, "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")


def sparse(path, start, size):
    path.write_bytes(start)
    os.truncate(path, size)


def large_frames(folder, side, count):
    folder.mkdir()
    Image.new("1" if count == 1 else "I;16", (side, side)).save(folder / "0.png")
    for number in range(1, count):
        os.link(folder / "0.png", folder / f"{number}.png")


HUGE = (4000, 480, 640)
ENTITIES = '<!DOCTYPE a [<!ENTITY b "bbbbbbbb"><!ENTITY c "&b;&b;&b;">]><a>&c;</a>'
REFUSED = {
    "lying.npy": (lambda p: p.write_bytes(npy_header(HUGE)), "claims more"),
    "lying.npz": (lambda p: npz(p, npy_header(HUGE)), "claims more"),
    "lying.bin": (lambda p: p.write_bytes(struct.pack("<4i", *HUGE, 0)), "claims 4000"),
    "lying.mat": (lambda p: packed_mat(p, (480, 640, 1000), 99), "claims more"),
    "lying73.mat": (lambda p: hdf5(p, lambda f: f.create_dataset("x", HUGE, "u2")), "claims more"),
    "overflowing.mat": (lambda p: packed_mat(p, (240, 320, 2), 2**22), "damaged"),
    "bomb.mat": (lambda p: packed_mat(p, HUGE[::-1], 99, 2**22), "limit"),
    "header.npz": (lambda p: npz(p, b"\x93NUMPY\2\0\0\0\0\2" + bytes(2**25)), "too long"),
    "bzip.npz": (lambda p: npz(p, npy_header((0,)), zipfile.ZIP_BZIP2), "compress"),
    "large.npy": (lambda p: sparse(p, npy_header((1800, 480, 640)), 2**31), "limit"),
    "large.bin": (
        lambda p: sparse(p, struct.pack("<3i", 1025, 512, 512), 12 + 1025 * 2**20),
        "limit",
    ),
    "joints.npy": (lambda p: sparse(p, npy_header((10**6, 20, 3)), 2**27), "limit"),
    "large.csv": (lambda p: sparse(p, b"1,2", 2**28), "limit"),
    "lines.csv": (lambda p: p.write_text("1\n" * 2**20), "limit"),
    "nested.json": (lambda p: p.write_text("[" * 10**5), "not one whole JSON"),
    "entities.xml": (lambda p: p.write_text(ENTITIES), "DOCTYPE"),
    "pixels": (lambda p: large_frames(p, 5000, 1), "limit"),
    "frames": (lambda p: large_frames(p, 1500, 250), "limit"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refused_before_much_is_allocated(tmp_path, name):
    write, cause = REFUSED[name]
    write(tmp_path / name)
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=f"{name}: .*{cause}"):
            read(tmp_path / name)
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (self.path,)


def test_nothing_is_unpickled(tmp_path):
    trap = np.full((5, 20, 3), Trap(str(tmp_path / "sprung")))
    np.save(tmp_path / "a.npy", trap)
    np.savez(tmp_path / "a.npz", trap)
    (tmp_path / "b.npy").write_bytes(pickle.dumps(trap))
    for name in ("a.npy", "a.npz", "b.npy"):
        with pytest.raises(ValueError, match=name):
            read(tmp_path / name)
    assert not (tmp_path / "sprung").exists()


def test_hdf5_cannot_reach_into_other_files(tmp_path):
    shape, other = (2, 320, 240), str(tmp_path / "other.h5")
    with h5py.File(other, "w") as file:
        file["x"] = np.ones(shape, "u1")

    def fill(file):
        file["link"] = h5py.ExternalLink(other, "x")
        file["alias"] = h5py.SoftLink("/link")
        file.create_dataset("stored", shape, "u1", external=[(other, 0, 2 * 320 * 240)])
        virtual = h5py.VirtualLayout(shape, "u1")
        virtual[:] = h5py.VirtualSource(other, "x", shape)
        file.create_virtual_dataset("virtual", virtual)

    hdf5(tmp_path / "a.mat", fill)
    with pytest.raises(ValueError, match="links to other files"):
        read(tmp_path / "a.mat")


def samples():
    """One small, sound file for each parser."""
    rng = np.random.default_rng(0)
    clip = (rng.normal(size=(20, 3)) + rng.normal(0, 0.01, (3, 20, 3))).round(2)
    names = LAYOUTS["kinect1"].names

    def saved(save, *arguments, **options):
        save(file := io.BytesIO(), *arguments, **options)
        return file.getvalue()

    joints = "".join(
        f"<Joint><Position><X>1</X><Y>2</Y><Z>3</Z></Position><JointType>{n}</JointType></Joint>"
        for n in names
    )
    texts = {
        "wide.csv": ",".join(f"{n}_{a}" for n in names for a in "xyz") + "\n"
        + saved(np.savetxt, clip.reshape(3, -1), "%g", ",").decode(),
        "long.csv": "frame;joint;x;y;z\n"
        + "".join(f"{t};{j};{t},5;{j};2\n" for t in range(2) for j in range(6)),
        "a.json": json.dumps([[{"x": "1", "y": 2, "z": 3}] * 5] * 2),
        "a.skeleton": "1\n1\n7 0 0\n25\n" + "1 2 3 0 0 0 0 0 0 0 0 2\n" * 25,
        "a.xml": "<ArrayOfSkeleton><Skeleton><TrackingState>Tracked</TrackingState>"
        f"<Joints>{joints}</Joints></Skeleton></ArrayOfSkeleton>",
        "labels.csv": "file,label,subject\nlabels.csv,wave,1\n",
    }  # fmt: skip
    return {name: text.encode() for name, text in texts.items()} | {
        "bare.txt": saved(np.savetxt, np.c_[range(3), clip.reshape(3, -1)], "%g"),
        "plain.mat": saved(savemat, {"d_skel": clip.transpose(1, 2, 0).astype("i1")}),
        "packed.mat": saved(savemat, {"d": np.ones((6, 7, 5), "u1")}, do_compression=True),
        "a.npy": saved(np.save, clip.astype("f2")),
        "a.npz": saved(np.savez_compressed, np.ones((5, 6, 7), "u1")),
        "a.bin": struct.pack("<11i", 2, 2, 2, *range(8)),
    }


PIECES = [
    b"",
    b"\n",
    b",",
    b";",
    b'"',
    b"-",
    b"#",
    b" ",
    b"nan",
    b"1e999",
    b"\xff\xff\xff\x7f",
    b"\0",
]


@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore:Reading `.npy`")
@pytest.mark.parametrize(("name", "sound"), samples().items(), ids=samples())
def test_random_damage_gives_a_clip_or_a_value_error(tmp_path, name, sound):
    rng, path = np.random.default_rng(1), tmp_path / name
    reader = read_labels if name == "labels.csv" else lambda path: read(path).clip
    path.write_bytes(sound)
    assert len(reader(path))
    for _ in range(120):
        content = bytearray(sound)
        for _ in range(rng.integers(1, 4)):
            at, piece = rng.integers(len(sound)), PIECES[rng.integers(len(PIECES))]
            content[at : at + rng.choice([0, len(piece), 9, 99])] = piece
        path.write_bytes(content)
        try:
            result = reader(path)
        except ValueError as error:
            assert name in str(error)
        else:
            assert len(result) and (name == "labels.csv" or result.ndim == 3)
