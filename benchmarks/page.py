"""Merge results into the book's benchmarks page."""

import platform
import re
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path

PAGE = Path(__file__).parents[1] / "book" / "benchmarks.md"
COLUMNS = ("Work", "Measured", "Beside")


@cache
def machine() -> str:
    """The hardware and the versions that a table was measured on."""
    import joblib
    import psutil

    info = Path("/proc/cpuinfo")
    models = re.findall(r"model name\s*: (.+)", info.read_text()) if info.exists() else []
    processor = " ".join((models[0] if models else platform.machine()).split())
    return (
        f"{processor}, {joblib.cpu_count()} cores, {psutil.virtual_memory().total / 1e9:.0f} GB, "
        f"{platform.system()}, Python {platform.python_version()}, "
        f"NumPy {version('numpy')}, numba {version('numba')}"
    )


def record(row: Sequence[str], names: Sequence[str], path: Path = PAGE) -> None:
    """Put a row into the page's table, whose rows follow the order of ``names``.

    The other rows stay, unless they come from another machine.
    """
    before, opening, rest = path.read_text("utf-8").partition("<!-- begin table -->\n")
    old, closing, after = rest.partition("<!-- end table -->")
    caption = f"Measured on {machine()}."
    kept = old.splitlines() if caption in old else []
    lines = {line.split(" | ")[0].removeprefix("| "): line for line in [*kept, _line(row)]}
    table = [_line(COLUMNS), "|---" * len(COLUMNS) + "|", *(lines[x] for x in names if x in lines)]
    new = "\n".join(["", *table, "", caption, "", ""])
    path.write_text(before + opening + new + closing + after, "utf-8")


def _line(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"
