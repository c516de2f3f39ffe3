"""The re-run of the notebooks forgives times and near-ties, notices any other change, runs
solutions and claims, and says why it skips."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

ROOT = Path(__file__).parents[2]


def make_cell(content, name):
    if isinstance(content, str):
        return new_markdown_cell(content, id=name)
    code, text = content
    outputs = [new_output("stream", text=f"{text}\n")]
    return new_code_cell(code, id=name, execution_count=1, outputs=outputs)


def rerun(folder, cells, claims="", **environment):
    """Run pytest, set up as in the repository, on Markdown and (code, stored output) pairs."""
    (folder / "tests" / "book" / "claims").mkdir(parents=True)
    (folder / "tests" / "book" / "claims" / "chapter.py").write_text(claims)
    for name in ("conftest.py", "pyproject.toml", "tests/book/masks.cfg"):
        shutil.copy(ROOT / name, folder / name)
    cells = [make_cell(cell, f"cell-{place}") for place, cell in enumerate(cells)]
    nbformat.write(new_notebook(cells=cells), folder / "chapter.ipynb")
    environment = {**os.environ, "ACTLIB_NO_SKIPS": "", **environment}
    command = [sys.executable, "-m", "pytest", "-q", "chapter.ipynb"]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


NO_DATA = (
    "from actlib.datasets import DataUnavailableError\n"
    "raise DataUnavailableError('Fetch it ' + 'by hand.')"
)


def test_only_times_and_near_ties_pass_and_missing_data_skips(tmp_path):
    cells = [
        ("print('fit 12.50 s,  3.1× faster')", "fit 0.07 ms, 11.0× faster"),
        ("from tqdm import tqdm\nprint(sum(tqdm([1, 2])))", "3"),
        ("print(1); 2;", "1"),
        ("print('94.5%, 260 of 275, 0.124, -0.00, 3e-16')", "94.2%, 259 of 275, 0.123, 0.00, 0"),
        ("print('94.5%')", "93.8%"),
        ("print('260 of 275')", "258 of 275"),
        ("print('557 clips')", "556 clips"),
        ("print('wave 0.5')", "punch 0.5"),
        ("print('1.5 seconds')", "1.7 seconds"),
        ("print('0.5×3')", "0.7×3"),
        ("1 / 0", ""),
        (NO_DATA, ""),
        ("print(clips)", ""),
    ]
    report = rerun(tmp_path, cells).stdout
    assert report.startswith("....FFFFFFFss")
    assert "Fetch it by hand." in report


def test_missing_data_fails_where_skips_are_not_allowed(tmp_path):
    run = rerun(tmp_path, [(NO_DATA, "")], ACTLIB_NO_SKIPS="1")
    assert run.returncode == 1 and "Fetch it by hand." in run.stdout


def test_solutions_and_claims_run_in_their_places(tmp_path):
    solution = "<details><summary>Solution</summary>\n\n```python\n{}\n```\n\n</details>".format
    cells = [("x = 1; print(x)", "1"), ("x = 2; print(x)", "2"), solution("y = x"), solution("z")]
    claims = "# %% cell-0\nassert x == 1\n# %% cell-1\nassert x == 1\n# %% cell-2\nassert y == 2\n"
    assert rerun(tmp_path, cells, claims).stdout.startswith("...F..F")


def test_a_claim_about_a_missing_cell_is_an_error(tmp_path):
    run = rerun(tmp_path, [("print(1)", "1")], "# %% gone\nassert True\n")
    assert run.returncode == 2 and "not there: gone" in run.stdout


def test_each_suggested_setting_is_tried_and_leaves_no_trace(tmp_path):
    cells = [("n = 2  # try 0 or 4\nprint(n)", "2"), ("print(4 // n)", "2")]
    run = rerun(tmp_path, cells)
    assert run.stdout.startswith("F...") and "With n = 0" in run.stdout
