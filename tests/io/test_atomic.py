import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from actlib.io.files import replacing

KILLED = """
import os, pathlib, runpy, sys
with runpy.run_path(sys.argv[1])["replacing"](pathlib.Path(sys.argv[2])) as file:
    file.write(b"half")
    os._exit(1)
"""


def write(path, content=b"new"):
    with replacing(path, durable=False) as file:
        file.write(content)


def test_a_failed_write_keeps_the_old_file_and_a_finished_one_its_mode(tmp_path):
    write(path := tmp_path / "model", b"old")
    path.chmod(0o600)
    with pytest.raises(KeyboardInterrupt), replacing(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], b"old")
    write(path)
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"new", 0o600)


def test_the_next_write_removes_what_a_killed_process_left(tmp_path):
    module = sys.modules[replacing.__module__].__file__
    subprocess.run([sys.executable, "-c", KILLED, module, tmp_path / "first"], check=False)
    assert [path.suffix for path in tmp_path.iterdir()] == [".part"]
    write(tmp_path / "second")
    assert [path.name for path in tmp_path.iterdir()] == ["second"]


def test_writers_in_one_folder_spare_each_others_parts(tmp_path):
    with replacing(tmp_path / "slow") as file, ThreadPoolExecutor(8) as pool:
        list(pool.map(write, [tmp_path / str(number) for number in range(200)]))
        file.write(b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"new"] * 201
