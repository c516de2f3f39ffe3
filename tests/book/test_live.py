"""Move the controls of the live figures, and check what they show against NumPy and actlib."""

import re
from pathlib import Path

import nbformat
import numpy as np
import pytest
import scipy.linalg
import yaml

from actlib.skeleton import sparse

ROOT = Path(__file__).parents[2]
STATIC = ROOT / "book" / "_static"
CHAPTERS = {"eigenvalues": "nlds", "angles": "grassmann", "lasso": "sparse-coding"}


@pytest.fixture(scope="module")
def page(browser, tmp_path_factory):
    """A page with the three figures and nothing else, as wide as a phone."""
    path = tmp_path_factory.mktemp("live") / "live.html"
    path.write_text(
        '<!doctype html><meta charset="utf-8">'
        f'<link rel="stylesheet" href="{(STATIC / "live.css").as_uri()}">'
        f'<script src="{(STATIC / "live.js").as_uri()}"></script>'
        + "".join(f'<div class="live" data-figure="{name}"></div>' for name in CHAPTERS)
    )
    page = browser.new_page(viewport={"width": 375, "height": 667})
    page.goto(path.as_uri())
    yield page
    page.close()


def move(page, figure, **controls):
    """Set the controls that have these words in their labels, and read the numbers shown."""
    box = page.locator(f"[data-figure={figure}]")
    for label, value in controls.items():
        box.get_by_role("slider", name=label).fill(str(value))
    assert not re.search("NaN|Infinity|undefined", box.inner_html())
    return box.evaluate(
        """box => Object.fromEntries([...box.querySelectorAll("[data-name]")].map(
            number => [number.dataset.name, number.textContent]))"""
    )


def assert_shows(text, expected):
    """Each number in ``text`` is the expected one, to the digits that it shows."""
    numbers = re.findall(r"-?\d+\.(\d+)", text), re.findall(r"-?\d+\.\d+", text)
    for digits, number, value in zip(*numbers, np.ravel(expected), strict=True):
        assert float(number) == pytest.approx(value, abs=0.501 * 10 ** -len(digits)), text


def rotation(angle):
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


@pytest.mark.parametrize("magnitude, angle", [(0.97, 0.4), (1.05, 3.14), (1, 0), (0, 2)])
def test_eigenvalues_and_their_motion(page, magnitude, angle):
    shown = move(page, "eigenvalues", magnitude=magnitude, angle=angle)
    A = magnitude * rotation(angle)
    value = np.linalg.eigvals(A)[0]
    assert_shows(shown["eigenvalues"], [value.real, abs(value.imag)])
    assert_shows(shown["state at frame 30"], np.linalg.matrix_power(A, 30)[0, 0])
    assert_shows(shown["frames in one swing"], 2 * np.pi / angle if angle else [])
    assert shown["stable"] == ("yes" if abs(value) < 1 else "no")


@pytest.mark.parametrize("slope, spin", [(37.5, 110), (60, 0), (0, 45), (90, 360)])
def test_principal_angles(page, slope, spin):
    shown = move(page, "angles", slope=slope, spin=spin)
    floor = np.eye(3, 2)
    tilt = scipy.linalg.block_diag(1, rotation(np.radians(slope)))
    ramp = tilt @ floor @ rotation(np.radians(spin))
    assert_shows(shown["Q₁ᵀQ₂"], floor.T @ ramp)
    assert_shows(shown["singular values"], np.linalg.svd(floor.T @ ramp).S)
    angles = np.sort(scipy.linalg.subspace_angles(floor, ramp))
    assert_shows(shown["principal angles"], np.degrees(angles))


@pytest.mark.parametrize("penalty, line", [(0.2, 20), (0.005, 140), (0.6, 72.5), (1, 33)])
def test_the_lasso(page, penalty, line):
    shown = move(page, "lasso", penalty=penalty, line=line)
    atoms = np.radians([0, 60, 90])
    K, k = np.cos(atoms[:, None] - atoms) ** 2, np.cos(atoms - np.radians(line)) ** 2
    z = sparse.lasso(K, [k], penalty)[0]
    assert_shows(shown["weights"], z)
    assert_shows(shown["correlations"], k - K @ z)
    assert int(shown["atoms used"]) == np.count_nonzero(z)


@pytest.mark.parametrize("figure", CHAPTERS)
def test_each_control_redraws_the_picture_and_all_fits_a_phone(page, figure):
    page.reload()
    box = page.locator(f"[data-figure={figure}]")
    for slider in box.get_by_role("slider").all():
        before = box.locator(".panels").inner_html()
        slider.press("ArrowRight")
        assert box.locator(".panels").inner_html() != before
    assert box.bounding_box()["height"] < page.viewport_size["height"]
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.parametrize("figure, chapter", CHAPTERS.items())
def test_the_book_shows_it(figure, chapter):
    config = yaml.safe_load((ROOT / "_config.yml").read_text("utf-8"))["sphinx"]["config"]
    assert "live.js" in config["html_js_files"] and "live.css" in config["html_css_files"]
    cells = nbformat.read(ROOT / "notebooks" / f"{chapter}.ipynb", 4).cells
    assert any(f'<div class="live" data-figure="{figure}"></div>' in x.source for x in cells)
