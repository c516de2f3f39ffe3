"""A path and perhaps a pattern are all it takes to run "Your own recordings" on another folder."""

from pathlib import Path

import matplotlib as mpl
import nbformat
import numpy as np
import pytest

import actlib
from actlib.data.synthetic import make_dataset

CHAPTER = Path(__file__).parents[2] / "notebooks" / "own-recordings.ipynb"


@pytest.mark.parametrize(
    ("kind", "actions", "pattern", "setting"),
    [
        (
            "skeleton",
            ["clap", "kick", "squat"],
            "name{subject}/{action}/{row}.npy",
            "{subject}/{action}/*",
        ),
        ("depth", ["clap", "squat"], "{action}/{row}.npy", None),
    ],
)
def test_it_runs_on_the_readers_folder(
    kind, actions, pattern, setting, tmp_path, monkeypatch, capsys
):
    data, folder = make_dataset(kind, subjects=3, takes=1, actions=actions), tmp_path / "my clips"
    # A camera's depth clips show a wall too.
    clips = [np.where(x > 0, x, 4500) if kind == "depth" else x for x in data.clips]
    truth = {}
    for row, (clip, action) in enumerate(zip(clips, data.labels, strict=True)):
        name = pattern.format(subject=data.subjects[row], action=action, row=row)
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        np.save(folder / name, clip)
        truth[name] = action
    before = sorted(folder.rglob("*"))

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    names = {"FOLDER": "~/my clips", "PATTERN": setting}
    with mpl.rc_context():
        for cell in nbformat.read(CHAPTER, 4).cells:
            if cell.cell_type == "code" and cell.id != "folder":
                exec(cell.source, names)

    shown = names["report"](names["rehearsal"], names["new"])
    assert (
        list(shown["in the folder"]) == list(shown["model says"]) == [truth[x] for x in shown.index]
    )
    assert "patient" not in capsys.readouterr().out
    assert sorted(folder.rglob("*")) == before
    read = actlib.read_skeleton if kind == "skeleton" else actlib.read_depth
    assert np.allclose(read(f"~/my clips/{name}"), clips[-1])
    saved = actlib.load(tmp_path / "my clips-notebook.actlib")
    assert saved.predict(clips).tolist() == data.labels.tolist()
