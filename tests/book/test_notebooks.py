"""What a committed notebook must hold. nbval, not this file, re-runs it."""

import itertools
import re
from html import unescape
from pathlib import Path

import nbformat
import pytest

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
#: These chapters use methods and derive none, so they need no algorithm box.
GUIDES = {"tour", "data", "own-recordings", "depth-benchmarks", "skeleton-benchmarks", "trust"}
GUIDES |= {"depth-from-scratch", "skeleton-from-scratch"}
pytestmark = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def cells(path, kind):
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == kind]


def outputs(path):
    return [output for cell in cells(path, "code") for output in cell.outputs]


def prose(path):
    return "\n\n".join(cell.source for cell in cells(path, "markdown"))


def test_every_cell_ran_once_and_in_order(path):
    counts = [cell.execution_count for cell in cells(path, "code")]
    assert counts and counts == list(range(1, len(counts) + 1)), "run it from a fresh kernel"


def test_no_cell_failed_or_warned(path):
    for output in outputs(path):
        assert output.output_type != "error" and output.get("name") != "stderr", str(output)[:300]


def test_no_cell_escapes_the_comparison(path):
    assert not re.search(r"nbval[-_]|raises-exception", path.read_text("utf-8"), re.I), "nbval tag"


def test_it_is_small(path):
    assert path.stat().st_size < 2_000_000, "over 2 MB"


def test_every_picture_has_alt_text(path):
    for output in outputs(path):
        data = output.get("data", {})
        images = re.findall(r"<img[^>]*>", data.get("text/html", ""))
        alts = [unescape("".join(re.findall(r'alt="([^"]*)"', image))) for image in images]
        if any(kind.startswith("image/") for kind in data):
            alts.append(output.metadata.get("image/png", {}).get("alt", ""))
        for alt in alts:
            assert len(alt.split()) >= 5, f"describe the picture with plot.show or alt=: {alt!r}"


def test_nothing_names_the_machine_that_ran_it(path):
    text = re.sub(r"[A-Za-z0-9+/=]{200,}", "", path.read_text("utf-8"))
    found = re.findall(
        r"(?<![\w.])/(?:work|tmp|root|home|Users|var)/\S*|site-packages| at 0x", text
    )
    assert not found, found


def test_equations_are_numbered_in_order(path):
    numbers = [int(number) for number in re.findall(r"\\tag\{(\d+)\}", prose(path))]
    assert numbers == list(range(1, len(numbers) + 1)), numbers


def test_the_prose_reads_well_in_jupyterlab(path):
    found = re.findall(r"\{[\w:-]+\}`|^(?:```|:::)\{.*|\$\$ \(\S+\)$", prose(path), re.M)
    assert not found, f"MyST markup that JupyterLab does not render: {found}"


def test_every_exercise_has_a_solution_that_run_all_leaves_folded(path):
    found = re.findall(r"^### Exercise \d|<details>\s*<summary>Solution", prose(path), re.M)
    marks = "".join("E" if mark.startswith("#") else "S" for mark in found)
    assert re.fullmatch("(ES){3,}", marks), f"exercises (E) and solutions (S) run {marks}"
    assert not any("solution" in cell.metadata.get("tags", []) for cell in cells(path, "code"))


def test_it_ends_with_a_summary_exercises_and_further_reading(path):
    headings = re.findall(r"^## (.*)", prose(path), re.M)
    assert headings[-3:] == ["Summary", "Exercises", "Further reading"]
    assert "references.md#" in prose(path).partition("## Further reading")[2]


def test_a_method_has_an_algorithm_box(path):
    assert path.stem in GUIDES or "\n> **Algorithm" in prose(path)


def test_every_figure_has_a_caption(path):
    number, everything = 0, nbformat.read(path, 4).cells
    for cell, following in itertools.pairwise(everything):
        shown = [output.get("data", {}) for output in cell.get("outputs", [])]
        if any("image/png" in data or "<img" in data.get("text/html", "") for data in shown):
            number += 1
            assert following.source.startswith(f"*Figure {number}. "), cell.id


def test_every_solution_shows_its_output(path):
    for solution in re.findall(r"<summary>Solution.*?</details>", prose(path), re.S):
        if re.search(r"\b(print|plot\.show)\(", solution):
            assert "<!-- output -->" in solution, "run it with book/run.py"


def test_no_hidden_cell_asserts(path):
    for cell in cells(path, "code"):
        hidden = {"hide-input", "hide-cell", "remove-input"} & set(cell.metadata.get("tags", []))
        if hidden or cell.metadata.get("jupyter", {}).get("source_hidden"):
            assert not re.search(r"\bassert(\b|_)", cell.source), f"move {cell.id}'s to claims/"


def test_links_lead_to_pages_that_exist(path):
    works = re.findall(r"^### (\w+)$", (path.parent / "references.md").read_text("utf-8"), re.M)
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#\s]+)#?([^)\s]*)\)", prose(path)):
        assert name.endswith((".ipynb", ".md")), name
        assert (path.parent / name).is_file(), name
        assert name != "references.md" or anchor in works, anchor
