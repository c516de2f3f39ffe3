import json
from itertools import permutations

import numpy as np
import pytest
from scipy.io import savemat

import actlib
from actlib import read_skeleton
from actlib.io import reading
from actlib.io.reading import clip_kinds
from actlib.skeleton.named_layouts import LAYOUTS

# The Kinect SDK's own names, and the row of each in an MSR-Action3D file, counted from 1.
SDK = """HipCenter Spine ShoulderCenter Head ShoulderLeft ElbowLeft WristLeft HandLeft
ShoulderRight ElbowRight WristRight HandRight HipLeft KneeLeft AnkleLeft FootLeft
HipRight KneeRight AnkleRight FootRight""".split()  # noqa: SIM905
MSR_ROWS = np.array([7, 4, 3, 20, 1, 8, 10, 12, 2, 9, 11, 13, 5, 14, 16, 18, 6, 15, 17, 19])


@pytest.fixture(scope="module")
def clip():
    return actlib.datasets.load("synthetic", "skeleton").clips[0][:12].astype(float).round(4)


@pytest.fixture
def read(tmp_path):
    def write_and_read(content, name="clip.csv", **options):
        if isinstance(content, np.ndarray):
            np.save(path := tmp_path / "clip.npy", content)
        else:
            (path := tmp_path / name).write_bytes(
                content.encode() if isinstance(content, str) else content
            )
        return read_skeleton(path, **options)

    return write_and_read


def drifting(frames, joints, size=3):
    rng = np.random.default_rng(joints)
    return (rng.normal(size=(joints, size)) + rng.normal(0, 0.01, (frames, joints, size))).round(4)


def text(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def scored(clip):
    return np.concatenate([clip, np.full((*clip.shape[:2], 1), 0.9)], axis=2)


def wide(clip, form="{j}_{a}", names=SDK, axes="xyz"):
    header = ["frame"] + [form.format(j=j, a=a) for j in names for a in axes]
    return text([header] + [[t, *frame.ravel()] for t, frame in enumerate(clip)])


def long(clip, names=SDK):
    rows = [[t, names[j], *clip[t, j], 0.9] for t, j in np.ndindex(clip.shape[:2])]
    return text([["frame", "joint", *"xyz"[: clip.shape[2]], "visibility"], *rows])


def bare(clip):
    return text(clip.reshape(len(clip), -1))


def msr(clip):
    return text(scored(clip[:, np.argsort(MSR_ROWS)]).reshape(-1, 4), " ")


def drop_column(table, column):
    return text(np.delete([line.split(",") for line in table.splitlines()], column, axis=1))


TABLES = {
    "wide": wide,
    "long": long,
    "bare": bare,
    "numbered": lambda c: wide(scored(c), "{a}{j}", range(20), "xyzv"),
    "visibility": lambda c: wide(scored(c), "{j}.{a}", axes=[*"xyz", "visibility"]),
    "run together": lambda c: wide(c, "{j}{a} (m)", axes="XYZ"),
    "bare with frames": lambda c: wide(c).partition("\n")[2],
    "bare with scores": lambda c: bare(scored(c)),
    "long without header": lambda c: long(c).partition("\n")[2],
    "long without frames": lambda c: drop_column(long(c), 0),
    "long without joints": lambda c: drop_column(long(c), 1),
    "pandas": lambda c: wide(c).replace(wide(c).partition("\n")[0], text([["", *range(60)]])),
    "columns from 1": lambda c: text([range(1, 61)]) + bare(c),
    "only frames": lambda c: drop_column(long(c), 1).partition("\n")[2],
    "only joints": lambda c: drop_column(long(c, range(20)), 0).partition("\n")[2],
}
VARIATIONS = {
    "clean": lambda s: s,
    "semicolons": lambda s: s.replace(",", ";"),
    "decimal commas": lambda s: s.replace(",", ";").replace(".", ","),
    "tabs": lambda s: s.replace(",", "\t"),
    "padding": lambda s: s.replace(",", " , "),
    "quotes": lambda s: text(
        [f'"{c}"'.replace(".", ",") for c in r.split(",")] for r in s.splitlines()
    ),
    "bom and crlf": lambda s: "\ufeff" + s.replace("\n", "\r\n"),
    "cr": lambda s: s.replace("\n", "\r").strip(),
    "upper case": str.upper,
    "blank rows": lambda s: "\n" + s.replace("\n", "\n,,,\n\n"),
    "titles": lambda s: "Aufnahme Nr. 3, Müller\nfps,30\n# 20 joints, 3 axes\n" + s,
    "spare separator": lambda s: s.replace("\n", ",\n"),
}


@pytest.mark.parametrize("variation", VARIATIONS)
@pytest.mark.parametrize("table", TABLES)
def test_tables_as_people_save_them(read, clip, table, variation):
    np.testing.assert_array_equal(read(VARIATIONS[variation](TABLES[table](clip))), clip)


@pytest.mark.parametrize("write", [wide, long])
@pytest.mark.parametrize("name", LAYOUTS)
def test_named_joints_come_back_in_the_layouts_order(read, name, write):
    layout = LAYOUTS[name]
    clip = drifting(4, layout.n_joints)
    order = np.random.default_rng(0).permutation(layout.n_joints)
    table = write(clip[:, order], names=[layout.names[j].upper() for j in order])
    np.testing.assert_array_equal(read(table), clip)


def test_a_layout_picks_its_joints_by_name(read):
    clip = drifting(4, 33, 2)
    table = wide(clip, names=LAYOUTS["mediapipe"].names[:33], axes="xy")
    picked = [0, 2, 5, 7, 8, *range(11, 17), *range(23, 29)]
    np.testing.assert_array_equal(read(table, layout="coco17"), clip[:, picked])


def test_rows_and_numbered_columns_may_be_in_any_order(read, clip):
    order = sorted(range(20), key=str)
    for table in wide(clip[:, order], "{a}_{j}", order), long(clip, range(20)):
        header, *rows = table.splitlines(keepends=True)
        np.testing.assert_array_equal(read(header + "".join(sorted(rows))), clip)


def test_a_header_of_two_rows_names_the_joints(read, clip):
    names = [cell for name in SDK[::-1] for cell in [name] * 3]
    np.testing.assert_array_equal(read(text([names, "xyz" * 20]) + bare(clip[:, ::-1])), clip)


def test_a_clip_may_start_long_before_the_tracker_finds_anyone(read, clip):
    late = np.concatenate([np.full((50, 20, 3), np.nan), clip])
    np.testing.assert_array_equal(read(wide(late).replace("nan", "")), late)


def test_a_missing_row_is_nan_and_moves_no_joint(read):
    clip = drifting(4, 6)
    header, _, *rows = long(clip, "fedcba").splitlines(keepends=True)
    clip[0, 0] = np.nan
    np.testing.assert_array_equal(read(header + "".join(rows)), clip)


def test_a_header_from_savetxt(read, clip):
    np.testing.assert_array_equal(read("# " + wide(clip).replace(",", " ")), clip)


def test_axes_unfold_a_table(read, clip):
    grouped, columns = bare(clip.transpose(0, 2, 1)), clip.reshape(12, 60).T
    np.testing.assert_array_equal(read(grouped, axes="frames,coordinates,joints"), clip)
    np.testing.assert_array_equal(read(columns, axes="joints,coordinates,frames"), clip)
    with pytest.raises(ValueError, match="axes="):
        read(columns)


def test_orientations_are_not_joints(read, clip):
    values = np.concatenate([clip, np.ones((12, 20, 4))], axis=2)
    table = wide(values, axes=[*"xyz", "qx", "qy", "qz", "qw"])
    np.testing.assert_array_equal(read(table), clip)


@pytest.mark.parametrize("write", [wide, long, bare])
@pytest.mark.parametrize("blank", ["", "NaN", "NA"])
@pytest.mark.parametrize("lost", [np.s_[0, 0], np.s_[:, -1], np.s_[3, 5:]])
def test_blank_cells_are_nan(read, clip, write, blank, lost):
    holed = clip.copy()
    holed[lost] = np.nan
    np.testing.assert_array_equal(read(write(holed).replace("nan", blank)), holed)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda c: wide(c)[:-40], "line 13 has .* cut short"),
        (lambda c: wide(c).replace(str(c[2, 3, 1]), "oops"), "'oops', which is not"),
        (lambda c: wide(c) + wide(c).partition("\n")[2], "start again"),
        (lambda c: wide(c).replace("Head_z", "Head_q"), "'Head' lacks"),
        (lambda c: wide(c).replace("Head_y", "Head_q").replace("Head_z", "Head_r"), "'Head' lacks"),
        (lambda c: wide(c).replace("Spine", "Head"), "twice"),
        (lambda c: wide(c).partition("\n")[0], "no row of coordinates"),
        (lambda c: wide(c).encode("utf-16"), "UTF-8"),
        (lambda c: long(c) + "3,Head,1,2,3,1\n", "line 242 repeats"),
        (lambda c: long(c).rpartition("11,HipLeft")[0], "last frame"),
        (lambda c: long(c).replace("Head", "Haed", 1), "'haed' misspelled"),
        (lambda c: "#DIV/0!," + bare(c).partition(",")[2], "line 1 has '#DIV/0!'"),
        (lambda c: "".join(sorted(wide(c).splitlines(keepends=True))), "below some of the data"),
        (lambda c: text(c.reshape(-1, 3)), "layout="),
        (lambda c: text(scored(c).reshape(-1, 4), " "), "layout="),
        (lambda c: text([["1,234", 987, 120] * 20] * 3, ";"), "thousands"),
    ],
)
def test_the_cause_is_named(read, clip, spoil, cause):
    with pytest.raises(ValueError, match=f"clip.csv: .*{cause}"):
        read(spoil(clip))


def test_a_layout_splits_rows_into_frames_and_refuses_another_count(read, clip):
    np.testing.assert_array_equal(read(text(clip.reshape(-1, 3)), layout="kinect1"), clip)
    with pytest.raises(ValueError, match="20 joints, but the layout has 25"):
        read(clip, layout="kinect2")


def test_names_that_contradict_the_layout_are_refused(read, clip):
    with pytest.raises(ValueError, match=r"'Head' where the layout has 'hip_centre'.*joint_order="):
        read(wide(clip, names=["Head", "Torso", *SDK[:1], "Chin", *SDK[4:]]), layout="kinect1")


@pytest.mark.parametrize("frames", [5, 12])
@pytest.mark.parametrize("size", [2, 3])
def test_a_known_bodys_axes_may_be_in_any_order(read, clip, frames, size):
    clip = clip[:frames, :, :size]
    for order in permutations(range(3)):
        np.testing.assert_array_equal(read(clip.transpose(order)), clip)


def test_axes_that_cannot_be_told_must_be_named(read):
    noise = np.random.default_rng(0).normal(size=(20, 3, 20))
    with pytest.raises(ValueError, match="axes="):
        read(noise)
    np.testing.assert_array_equal(
        read(noise, axes="joints,coordinates,frames"), noise.transpose(2, 0, 1)
    )


def test_a_confidence_is_not_taken_for_z(read):
    points = drifting(9, 17, 2)
    for form in (lambda x: x), bare:
        np.testing.assert_array_equal(read(form(scored(points * 100))), points * 100)
        with pytest.raises(ValueError, match="fields="):
            read(form(scored(points)))
        np.testing.assert_array_equal(read(form(scored(points)), fields="xyc"), points)


def test_joint_order(read, clip):
    order = np.random.default_rng(0).permutation(20)
    np.testing.assert_array_equal(read(clip, joint_order=order), clip[:, order])
    np.testing.assert_array_equal(read(clip[:, np.argsort(MSR_ROWS)], joint_order="msr"), clip)
    for wrong in ([0, 0, 1], [20], [-1], [0.5], [], "ntu"):
        with pytest.raises(ValueError, match="joint_order"):
            read(clip, joint_order=wrong)


def test_msr_keeps_lost_frames(read, clip):
    lost = clip * (np.arange(12) != 4)[:, None, None]
    np.testing.assert_array_equal(read(msr(lost), "renamed.txt", joint_order="msr"), lost)
    with pytest.raises(ValueError, match="joint_order='msr'"):
        read(msr(lost), "renamed.txt")
    with pytest.raises(ValueError, match="screen coordinates"):
        read(msr(clip * [100, -100, 250] + [160, 120, 0]), joint_order="msr")
    np.testing.assert_array_equal(read(msr(0 * clip), "a13_s09_e02_skeleton3D.txt"), 0 * clip)


def test_utd(tmp_path, clip):
    path, raw = tmp_path / "a.mat", clip[:, [3, 2, 1, 0, *range(4, 20)]]
    savemat(path, {"d_skel": raw.transpose(1, 2, 0)})
    np.testing.assert_array_equal(read_skeleton(path), clip)
    savemat(path, {"d_skel": clip.transpose(1, 2, 0)})
    np.testing.assert_array_equal(read_skeleton(path, joint_order=range(20)), clip)


def test_utkinect_drops_repeated_frame_numbers(read, clip):
    rows = [[n, *x.ravel()] for n, x in zip([36, 38, 38, 42], clip, strict=False)]
    np.testing.assert_array_equal(read(text(rows, "  "), "joints_s01_e01.txt"), clip[[0, 1, 3]])


def test_g3d_json(read, clip):
    frames = [[dict(zip("xyz", map(str, joint), strict=True)) for joint in x] for x in clip]
    np.testing.assert_array_equal(read(json.dumps(frames), "a.json"), clip)
    with pytest.raises(ValueError, match="no frames"):
        read("[]", "a.json")


def xml_frame(pose, slot):
    slots = ["<Skeleton><TrackingState>NotTracked</TrackingState></Skeleton>"] * 6
    if pose is not None:
        joints = "".join(
            f"<Joint><Position><X>{x}</X><Y>{y}</Y><Z>{z}</Z></Position>"
            f"<JointType>{name}</JointType></Joint>"
            for name, (x, y, z) in zip(SDK, pose, strict=True)
        )
        slots[slot] = (
            f"<Skeleton><TrackingState>Tracked</TrackingState><TrackingId>{slot}</TrackingId>"
            f"<Joints>{joints}</Joints></Skeleton>"
        )
    return f"<ArrayOfSkeleton>{''.join(slots)}</ArrayOfSkeleton>"


def test_g3d_xml_follows_the_body_through_the_slots(tmp_path, clip):
    for t, pose in enumerate(clip):
        (tmp_path / f"Skeleton {t + 95}.xml").write_text(xml_frame(None if t == 2 else pose, t % 6))
    expected = clip.copy()
    expected[2] = np.nan
    np.testing.assert_array_equal(reading.read(tmp_path).clip, expected)


def ntu(frames):
    lines = [[len(frames)]]
    for bodies in frames:
        lines.append([len(bodies)])
        for identity, pose in bodies.items():
            lines += [[identity, *[0] * 9], [25], *([*joint, *[0.5] * 8, 2] for joint in pose)]
    return text(lines, " ")


def test_ntu_follows_the_body_that_moves(read):
    clip = drifting(6, 25)
    # The identities differ by less than a float can hold.
    still, moving = {72057594037931101: clip[0] + 1}, [{72057594037931102: x} for x in clip]
    frames = [still | body if t % 2 else body | still for t, body in enumerate(moving)]
    np.testing.assert_array_equal(read(ntu(frames), "a.skeleton"), clip)
    for content, cause in [
        (ntu(frames)[:-9], "12 values"),
        ("999999999" + ntu(frames)[1:], "claims more"),
        ("5" + ntu(frames)[1:], "more frames"),
        (ntu([{}, {}]), "no body"),
    ]:
        with pytest.raises(ValueError, match=cause):
            read(content, "a.skeleton")


def test_the_makers_own_samples(shared):
    folder = shared / "datasets" / "formats"
    (pose,) = read_skeleton(folder / "Skeleton 113.xml")
    assert pose.shape == (20, 3) and pose[:, 1].argmax() == 3
    with pytest.raises(ValueError, match="screen coordinates"):
        read_skeleton(folder / "a01_s01_e01_skeleton.txt")


def test_read_tells_the_kinds_apart(tmp_path, clip):
    depth = np.ones((3, 240, 320), np.uint16)
    for name, array in {"depth": depth, "skeleton": clip}.items():
        np.save(tmp_path / "a.npy", array)
        assert clip_kinds(tmp_path / "a.npy") == {name}
        np.testing.assert_array_equal(
            reading.read(tmp_path / "a.npy", layout="kinect1").clip, array
        )
    np.savez(tmp_path / "both.npz", a=depth, b=clip)
    with pytest.raises(ValueError, match="kind="):
        reading.read(tmp_path / "both.npz")
    np.testing.assert_array_equal(reading.read(tmp_path / "both.npz", "skeleton").clip, clip)


@pytest.mark.parametrize("write", [bare, lambda clip: drop_column(wide(clip), 0)])
def test_a_row_of_blanks_is_a_lost_frame_and_stays_in_its_place(read, clip, write):
    lost = clip.copy()
    lost[3:7] = np.nan
    padding = "," * 59 + "\n"
    np.testing.assert_array_equal(read(write(lost).replace("nan", "") + padding), lost)


def test_beside_frame_numbers_a_row_of_blanks_is_no_frame(read, clip):
    spaced = wide(clip).replace("\n", "\n" + "," * 60 + "\n")
    np.testing.assert_array_equal(read(spaced), clip)
    np.testing.assert_array_equal(read(spaced.partition("\n")[2]), clip)
