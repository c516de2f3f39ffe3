"""Hooks that cover the notebooks as well as tests/."""

import os
import re
from collections import defaultdict
from decimal import Decimal
from itertools import takewhile
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell
from nbval.plugin import IPyNbCell, IPyNbFile, NbCellError

BOOK_TESTS = Path(__file__).parent / "tests" / "book"
NO_DATA = pytest.StashKey[str]()
NUMBER = re.compile(r"(-?\d+(?:\.\d*)?(?:e[-+]?\d+)?)")
SOLUTION = re.compile(r"<summary>Solution.*?</details>", re.S)
PYTHON = re.compile(r"^```python\n(.*?)^```", re.S | re.M)
SETTING = re.compile(r"^(\w+ = ).*  # try (.+)$", re.M)
# The trial runs on copies of what it might use up or add to, so the chapter goes on unchanged.
TRIAL = """
import copy as _copy, numpy as _np
_mutable = list, dict, _np.random.Generator, _np.random.RandomState
_names = {{k: v for k, v in globals().items() if not k.startswith("_")}}
_names |= {{k: _copy.copy(v) if type(v) in _mutable[:2] else _copy.deepcopy(v)
           for k, v in _names.items() if type(v) in _mutable}}
exec({!r}, _names)
"""

collect_ignore = ["tests/book/claims"]


class Printed(str):
    """An output that equals another if a near-tie could explain the difference.

    Another processor rounds differently, which can change a last digit or the label of one clip.
    """

    def __ne__(self, other):
        ours, theirs = NUMBER.split(self), NUMBER.split(other)
        numbers = zip(ours[1::2], theirs[1::2], ours[2::2], strict=False)
        return ours[::2] != theirs[::2] or not all(near(*number) for number in numbers)


def near(stored, fresh, following):
    """Whether two printed numbers differ by no more than rounding, or one clip in 200."""
    a, b = Decimal(stored), Decimal(fresh)
    last_place = min(a.as_tuple().exponent, b.as_tuple().exponent)
    if max(abs(a), abs(b)) < 1e-9:
        return True
    if following.startswith("%") or (last_place == -1 and 10 <= a <= 100):
        return abs(a - b) <= max(0.5, 10**last_place)
    if last_place == 0:  # The masks have turned spaces into underscores.
        return abs(a - b) <= (1 if following.startswith("_of_") else 0)
    return abs(a - b) <= max(Decimal(10) ** last_place, abs(a) / 200)


class Cell(IPyNbCell):
    def sanitize(self, output):
        return Printed(super().sanitize(output)) if isinstance(output, str) else output


def read_claims(chapter):
    """The code that checks a chapter's prose, by the id of the cell that it follows."""
    path, claims = BOOK_TESTS / "claims" / f"{chapter}.py", defaultdict(str)
    text = path.read_text("utf-8") if path.exists() else ""
    head, *sections = re.split(r"^# %% (\S+).*$", text, flags=re.M)
    for cell_id, code in zip(sections[::2], sections[1::2], strict=True):
        claims[cell_id] += head + code
    return claims


def trials(cells):
    """Yield (setting, code) for each value that the first of the cells invites a reader to try.

    The code is that of the cells up to the next section, with the setting changed.
    """
    section = takewhile(lambda cell: not re.search(r"^## ", cell.source, re.M), cells)
    code = "\n".join(cell.source for cell in section if cell.cell_type == "code")
    for setting in SETTING.finditer(cells[0].source):
        for value in setting[2].split(" or "):
            yield setting[1] + value, code.replace(setting[0], setting[1] + value, 1)


def checks(notebook, items):
    """Yield (name, cell, options) for the code cells, with trials, solutions and claims."""
    claims, items = read_claims(notebook.path.stem), iter(items)
    for place, cell in enumerate(notebook.nb.cells):
        if cell.cell_type == "code":
            for setting, code in trials(notebook.nb.cells[place:]):
                yield f"With {setting}", new_code_cell(TRIAL.format(code)), defaultdict(bool)
            # nbval runs cells without history, and IPython then shows what a semicolon hides.
            if cell.source.rstrip().endswith(";"):
                cell.source += "\npass"
            item = next(items)
            yield item.name, cell, item.options
        elif code := PYTHON.findall("\n".join(SOLUTION.findall(cell.source))):
            yield f"Solution in {cell.id}", new_code_cell("\n".join(code)), defaultdict(bool)
        if cell.id in claims:
            yield f"Claims after {cell.id}", new_code_cell(claims.pop(cell.id)), defaultdict(bool)
    if claims:
        raise notebook.CollectError(f"Claims follow cells that are not there: {', '.join(claims)}")


def pytest_configure(config):
    config.option.nbval_sanitize_with = BOOK_TESTS / "masks.cfg"
    config.addinivalue_line("markers", "reference: needs files that are not ours to ship")


class Chapter(IPyNbFile):
    def collect(self):
        for number, (name, cell, options) in enumerate(checks(self, list(super().collect()))):
            yield Cell.from_parent(self, name=name, cell_num=number, cell=cell, options=options)


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(file_path, parent):
    return [
        Chapter.from_parent(parent, path=file_path) if isinstance(found, IPyNbFile) else found
        for found in (yield)
    ]


def pytest_itemcollected(item):
    if "shared" in getattr(item, "fixturenames", ()):
        item.add_marker("reference")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    if NO_DATA in item.parent.stash:
        pytest.skip(item.parent.stash[NO_DATA])
    with pytest.MonkeyPatch.context() as patch:
        if isinstance(item, IPyNbCell):
            # The kernel starts here. A first download's progress bar would count as new output.
            patch.setenv("TQDM_DISABLE", "1")
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """Skip the rest of a notebook from the cell that cannot get its data."""
    try:
        return (yield)
    except NbCellError as error:
        _, found, reason = error.inner_traceback.rpartition("DataUnavailableError")
        if not found:
            raise
        item.parent.stash[NO_DATA] = reason.partition(": ")[2].strip()
        pytest.skip(item.parent.stash[NO_DATA])


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("ACTLIB_NO_SKIPS"):
        report.outcome = "failed"
    return report
