"""Downloads, from a server on this machine that serves a made-up MSR-Action3D."""

import hashlib
import io
import os
import socket
import subprocess
import sys
import threading
import time
import zipfile
from collections import defaultdict
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from scipy.io import savemat

from actlib.data import download, store
from actlib.datasets import DataUnavailableError, load

DEPTH, SKELETON = "msr-action3d-depth", "msr-action3d-skeleton"
STEMS = [f"a{action:02}_s{subject:02}_e01" for action in (1, 3) for subject in range(1, 11)]
VICTIM = "a03_s05_e01_sdepth.mat"


def depth_file(number):
    file = io.BytesIO()
    savemat(file, {"depth": np.full((240, 320, 2), number, np.uint16)}, do_compression=True)
    return file.getvalue()


FILES = {
    DEPTH: {f"{stem}_sdepth.mat": depth_file(n) for n, stem in enumerate(STEMS)},
    SKELETON: {f"{stem}_skeleton3D.txt": b"%d 1 2 1\n" % n * 40 for n, stem in enumerate(STEMS)},
}


def zipped(**changed):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (FILES[DEPTH] | FILES[SKELETON] | changed).items():
            archive.writestr(f"main/data/{name}", content)
    return file.getvalue()


ARCHIVE, OTHER_ARCHIVE = (f"{store.MIRRORS[name].commit}.zip" for name in FILES)
SERVED = FILES[DEPTH] | FILES[SKELETON] | {ARCHIVE: zipped(), OTHER_ARCHIVE: zipped()}


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.rpartition("/")[2]
        with self.server.lock:
            self.server.asked.append(name)
            self.server.paths.append(self.path)
            self.server.times.append(time.time())
        content = SERVED[name]
        fault = self.server.faults[name].pop() if self.server.faults[name] else None
        if isinstance(fault, int):
            return self.send_error(fault)
        if isinstance(fault, tuple):
            self.send_response(fault[0])
            self.send_header("Retry-After", fault[1])
            return self.end_headers()
        if fault == "stall":
            return time.sleep(1)
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write({"cut": content[:50], "wrong": content[::-1]}.get(fault, content))

    def log_message(self, *_):
        pass


def serve_from(monkeypatch, port):
    for host in ("FILE_HOST", "ARCHIVE_HOST"):
        monkeypatch.setattr(store, host, f"http://127.0.0.1:{port}")


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.delenv("ACTLIB_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(store, "user_cache_path", lambda name: tmp_path / name)
    monkeypatch.setattr(download, "PAUSES", (0,) * 4)
    store.manifest.cache_clear()
    monkeypatch.setattr(
        store,
        "packaged",
        lambda name: [[n, len(c), hashlib.sha256(c).hexdigest()] for n, c in FILES[name].items()],
    )
    yield tmp_path / "actlib"
    store.manifest.cache_clear()


@pytest.fixture
def mirror(cache, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror, bind_and_activate=False) as server:
        server.request_queue_size = 64
        server.server_bind()
        server.server_activate()
        server.asked, server.faults = [], defaultdict(list)
        server.times, server.paths, server.lock = [], [], threading.Lock()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        serve_from(monkeypatch, server.server_port)
        yield server
        server.shutdown()


@pytest.fixture
def folder(mirror, tmp_path, monkeypatch):
    """An empty ACTLIB_DATA, with which nothing may be downloaded."""
    monkeypatch.setenv("ACTLIB_DATA", str(tmp_path / "données"))
    yield tmp_path / "données"
    assert mirror.asked == []


def put(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)


def assert_complete(kind):
    assert [clip.flat[0] for clip in load("msr-action3d", kind).clips] == list(range(20))


def test_a_data_set_is_one_request_made_once(mirror):
    load("msr-action3d", actions="hammer", subjects=2)
    assert_complete("depth")
    assert mirror.asked == [ARCHIVE]


@pytest.mark.parametrize("fault", ["cut", 503, 429, (429, "soon")])
def test_a_passing_fault_is_tried_again(mirror, fault):
    mirror.faults[ARCHIVE] = [fault, fault]
    assert_complete("depth")
    assert mirror.asked == [ARCHIVE] * 3


@pytest.mark.parametrize("dated", [False, True])
def test_nothing_is_asked_for_until_retry_after_has_passed(mirror, dated):
    until = int(time.time()) + 2 if dated else time.time() + 1
    mirror.faults[ARCHIVE] = [(429, formatdate(until, usegmt=True) if dated else "1")]
    assert_complete("depth")
    assert mirror.asked == [ARCHIVE] * 2
    assert mirror.times[1] >= until


@pytest.mark.parametrize("fault", [404, "wrong", "cut", (429, "3600")])
def test_files_stand_in_for_an_archive_that_fails(mirror, fault):
    mirror.faults[ARCHIVE] = [fault] * 9
    assert_complete("depth")
    assert set(mirror.asked) == {ARCHIVE, *FILES[DEPTH]}


def test_a_member_with_the_wrong_checksum_is_fetched_alone(mirror, monkeypatch):
    monkeypatch.setitem(SERVED, ARCHIVE, zipped(**{VICTIM: depth_file(99)}))
    assert_complete("depth")
    assert mirror.asked == [ARCHIVE, VICTIM]
    assert mirror.paths[1].endswith(f"/DMM_CRC/MSR-Action3D/a03/{VICTIM}")


@pytest.mark.parametrize(
    ("fault", "cause", "attempts"),
    [
        ("cut", "connection was cut", 5),
        ("wrong", "wrong checksum", 1),
        (404, "answered 404", 1),
        (429, "answered 429", 5),
        ((429, "3600"), "a wait of 3600 seconds", 1),
    ],
)
def test_a_lasting_fault_is_an_error_and_the_next_run_resumes(mirror, fault, cause, attempts):
    mirror.faults.update({ARCHIVE: [404] * 2, VICTIM: [fault] * 9})
    with pytest.raises(DataUnavailableError, match=f"{cause}.*\n.*{VICTIM}"):
        load("msr-action3d")
    assert mirror.asked.count(VICTIM) == attempts
    finished = set(mirror.asked) - {ARCHIVE, VICTIM}

    del mirror.faults[VICTIM], mirror.asked[:]
    assert_complete("depth")
    assert sorted(mirror.asked) == sorted({ARCHIVE, *FILES[DEPTH]} - finished)


def test_an_archive_damaged_in_the_cache_is_downloaded_again(mirror, cache):
    put(cache, {store.MIRRORS[DEPTH].archive_name: SERVED[ARCHIVE][:-99]})
    assert_complete("depth")
    assert mirror.asked == [ARCHIVE]


def test_an_oversized_download_is_abandoned_and_leaves_nothing(mirror, cache, monkeypatch):
    monkeypatch.setattr(download, "MAX_BYTES", 100)
    with pytest.raises(DataUnavailableError, match="could not be saved"):
        load("msr-action3d")
    assert not [path for path in cache.rglob("*") if path.is_file()]


def test_a_silent_mirror_is_given_up_after_one_wait(mirror, monkeypatch):
    monkeypatch.setattr(download, "TIMEOUTS", (5, 0.2))
    mirror.faults[ARCHIVE] = ["stall"]
    with pytest.raises(DataUnavailableError, match="does not answer"):
        load("msr-action3d")
    assert mirror.asked == [ARCHIVE]


def test_offline_the_error_says_so_first_and_names_every_archive(cache, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        serve_from(monkeypatch, deaf.getsockname()[1])
        with pytest.raises(DataUnavailableError) as caught:
            load("msr-action3d")
    error, message = caught.value, str(caught.value)
    assert "no network" in message.splitlines()[0] and len(message.splitlines()) <= 10
    assert error.__context__ is error.__cause__ is None
    assert str(cache) in message
    assert all(name in message and each.archive in message for name, each in store.MIRRORS.items())


def test_a_notebook_shows_the_message_and_no_traceback(tmp_path):
    code = "import actlib; actlib.datasets.load('sbu')"
    folders = {"ACTLIB_DATA": str(tmp_path), "IPYTHONDIR": str(tmp_path)}
    command = [sys.executable, "-m", "IPython", "-c", code]
    run = subprocess.run(command, env=os.environ | folders, capture_output=True, text=True)
    assert run.stdout.startswith("DataUnavailableError: sbu cannot be loaded")
    assert "Traceback" not in run.stdout + run.stderr


def test_a_home_that_cannot_be_written_still_gives_the_data(mirror, cache):
    cache.write_text("a file, where the folder should be")
    with pytest.warns(UserWarning, match="only until this program ends"):
        assert_complete("depth")
    assert_complete("depth")
    assert mirror.asked == [ARCHIVE]


def test_decoded_depth_is_kept_and_mended(mirror, cache, monkeypatch):
    assert_complete("depth")
    kept = sorted((cache / "decoded-1").iterdir())
    kept[0].write_bytes(kept[0].read_bytes()[:-9])
    assert_complete("depth")
    monkeypatch.delattr(store, "read_depth")
    assert_complete("depth")


@pytest.mark.parametrize("below", ["", DEPTH, "Downloads/MSR Action3D/a01"])
def test_loose_files_may_lie_anywhere(folder, below):
    put(folder / below, FILES[DEPTH] | {".DS_Store": b"\0", "broken.zip": b"PK"})
    (folder / below / "a loop").symlink_to(folder)
    assert_complete("depth")


@pytest.mark.parametrize("kind", ["depth", "skeleton"])
@pytest.mark.parametrize("name", [f"{SKELETON}.zip", f"{DEPTH}/Mirror-main.ZIP"])
def test_files_may_stay_in_a_zip(folder, kind, name):
    (folder / name).parent.mkdir(parents=True)
    (folder / name).write_bytes(SERVED[ARCHIVE])
    assert_complete(kind)


def test_line_ends_and_letter_case_do_not_matter(folder):
    put(folder, {n.lower(): c.replace(b"\n", b"\r\n") for n, c in FILES[SKELETON].items()})
    assert_complete("skeleton")


def test_the_makers_bin_files_stand_in_for_mat_files(folder):
    frames = np.arange(1, 2 * 240 * 320 + 1).reshape(2, 240, 320) % 600
    put(folder, {"a01_s01_e01_sdepth.bin": np.r_[2, 320, 240, frames.flat].astype("<i4").tobytes()})
    (clip,) = load("msr-action3d", actions="high arm wave", subjects=1).clips
    np.testing.assert_array_equal(clip, frames)


def test_a_missing_clip_is_an_error(folder):
    put(folder, FILES[DEPTH])
    (folder / VICTIM).unlink()
    with pytest.raises(DataUnavailableError, match=f"ACTLIB_DATA is set.*\nMissing.*{VICTIM}\n"):
        load("msr-action3d")


def test_a_member_far_larger_than_its_manifest_says_is_not_read(folder, monkeypatch):
    put(folder, {"all.zip": zipped(**{VICTIM: bytes(10**6)})})
    opened, read = [], zipfile.ZipFile.read
    monkeypatch.setattr(zipfile.ZipFile, "read", lambda z, i: opened.append(i) or read(z, i))
    with pytest.raises(DataUnavailableError, match=VICTIM):
        load("msr-action3d")
    assert len(opened) == 19


def test_an_edited_clip_is_an_error(folder):
    put(folder, FILES[DEPTH] | {VICTIM: depth_file(99)})
    with pytest.raises(DataUnavailableError, match=f"damaged: {VICTIM}\n"):
        load("msr-action3d")
