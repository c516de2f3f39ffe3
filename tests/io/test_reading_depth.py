import struct

import h5py
import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat

from actlib import read_depth


def moving_block(frames=12, rows=30, columns=40):
    clip = np.zeros((frames, rows, columns), np.uint16)
    for t in range(frames):
        clip[t, 8:22, 10 + t % 5 : 18 + t % 5] = 2000 + t
    return clip


CLIP = moving_block()


def save_v73(path, **arrays):
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, array in arrays.items():
            file.create_dataset(name, data=array.T, compression="gzip")
    with open(path, "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")


def save_bin(path, clip):
    frames, rows, columns = clip.shape
    path.write_bytes(struct.pack("<3i", frames, columns, rows) + clip.astype("<i4").tobytes())


def save_frames(folder, name="frame{}.png", clip=CLIP):
    folder.mkdir(exist_ok=True)
    for number, frame in enumerate(clip):
        Image.fromarray(frame).save(folder / name.format(number))


LAST = CLIP.transpose(1, 2, 0)
WRITERS = {
    "plain.mat": lambda p: savemat(p, {"anything": LAST, "fps": 30, "note": "text"}),
    "packed.MAT": lambda p: savemat(p, {"d": LAST.astype(float)}, False, do_compression=True),
    "movie.mat": lambda p: savemat(p, {"d": LAST[:, :, None]}),
    "v73.mat": lambda p: save_v73(p, größe=LAST, times=np.zeros((1, 12))),
    "a.bin": lambda p: save_bin(p, CLIP),
    "a.npy": lambda p: np.save(p, CLIP),
    "swapped.npy": lambda p: np.save(p, np.asfortranarray(CLIP).astype(">u2")),
    "channel.npy": lambda p: np.save(p, CLIP[..., None]),
    "nan.npy": lambda p: np.save(p, np.where(CLIP, CLIP, np.nan)),
    "a.npz": lambda p: np.savez_compressed(p, x=CLIP, joints=np.ones((12, 20, 3)), o=[{}]),
    "png": save_frames,
    "tiff": lambda p: save_frames(p, "深度 {}.TIF"),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_clip(tmp_path, name):
    WRITERS[name](tmp_path / name)
    clip = read_depth(str(tmp_path / name))
    np.testing.assert_array_equal(clip, CLIP)
    assert clip.flags.writeable and clip.dtype.isnative


@pytest.mark.parametrize("name", [name for name in WRITERS if "." in name])
def test_a_truncated_file_is_refused_by_name(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    content = path.read_bytes()
    for length in (0, 5, 130, len(content) // 2, len(content) - 9):
        path.write_bytes(content[:length])
        with pytest.raises(ValueError, match=name):
            read_depth(path)


def test_a_missing_file_is_an_os_error(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        read_depth(tmp_path / "absent")


def test_a_cameras_frame_size_settles_the_axes(tmp_path):
    clip = moving_block(3, 240, 320)
    np.save(tmp_path / "a.npy", clip.transpose(1, 2, 0))
    savemat(tmp_path / "a.mat", {"x": clip})
    for name in ("a.npy", "a.mat"):
        np.testing.assert_array_equal(read_depth(tmp_path / name), clip)


def test_axes_against_custom_must_be_named(tmp_path):
    np.save(tmp_path / "a.npy", LAST)
    savemat(tmp_path / "a.mat", {"x": CLIP})
    savemat(tmp_path / "b.mat", {"x": moving_block(5, 240, 320).T})
    for name in ("a.npy", "a.mat", "b.mat"):
        with pytest.raises(ValueError, match="axes="):
            read_depth(tmp_path / name)
    np.testing.assert_array_equal(read_depth(tmp_path / "a.npy", axes="rows,columns,frames"), CLIP)
    with pytest.raises(ValueError, match="axes= must"):
        read_depth(tmp_path / "a.npy", axes="rows,rows,frames")


def test_two_fitting_arrays_need_a_name(tmp_path):
    np.savez(path := tmp_path / "a.npz", depth=CLIP, infrared=CLIP + 1)
    with pytest.raises(ValueError, match="variable='infrared'"):
        read_depth(path)
    np.testing.assert_array_equal(read_depth(path, variable="infrared"), CLIP + 1)
    with pytest.raises(ValueError, match="no array 'other'"):
        read_depth(path, variable="other")


def test_a_skeleton_is_not_taken_for_depth(tmp_path):
    np.save(tmp_path / "a.npy", np.ones((30, 20, 3)))
    with pytest.raises(ValueError, match="skeleton"):
        read_depth(tmp_path / "a.npy")


def test_stray_files_among_frames_are_ignored(tmp_path):
    save_frames(tmp_path)
    for name in (".DS_Store", "._frame1.png", "Thumbs.db", "preview.png", "times.txt"):
        (tmp_path / name).write_bytes(b"stray")
    np.testing.assert_array_equal(read_depth(tmp_path), CLIP)


def test_frames_named_by_unix_time_are_in_order(tmp_path):
    for frame, fraction in zip(CLIP, ("05", "1", "125", "2"), strict=False):
        Image.fromarray(frame).save(tmp_path / f"1700000000.{fraction}.png")
    np.testing.assert_array_equal(read_depth(tmp_path), CLIP[:4])


@pytest.mark.parametrize(
    ("name", "frame", "cause"),
    [
        ("infrared0.png", CLIP[0], "one series"),
        ("frame3.png", CLIP[0, :9], "frame3.png differs"),
        ("frame3.png", CLIP[0].astype(np.uint8), "bit depth"),
        ("frame3.png", np.zeros((30, 40, 3), np.uint8), "RGB"),
    ],
)
def test_a_frame_that_does_not_belong_is_named(tmp_path, name, frame, cause):
    save_frames(tmp_path)
    Image.fromarray(frame).save(tmp_path / name)
    with pytest.raises(ValueError, match=cause):
        read_depth(tmp_path)


def test_a_tiff_of_several_pages_is_not_cut_to_its_first(tmp_path):
    first, *rest = map(Image.fromarray, CLIP)
    first.save(tmp_path / "clip1.tif", save_all=True, append_images=rest)
    with pytest.raises(ValueError, match="several pages"):
        read_depth(tmp_path)
