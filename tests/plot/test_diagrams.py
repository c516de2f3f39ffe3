import matplotlib.pyplot as plt
import pytest

from actlib import plot
from actlib.errors import InputError


def test_branches_fork_run_side_by_side_and_join(monkeypatch):
    shown = []
    monkeypatch.setattr("actlib.plot.notebook.show", lambda alt, figure: shown.append(figure))
    plot.diagram(["in", ["a", "b"], ["A", "B"], "out"], alt="Two branches")
    texts = shown[0].axes[0].texts
    plt.close(shown[0])
    boxes = {text.get_position(): text.get_text() for text in texts if text.get_text()}
    arrows = {f"{boxes[text.xyann]}>{boxes[text.xy]}" for text in texts if not text.get_text()}
    assert arrows == {"in>a", "in>b", "a>A", "b>B", "A>out", "B>out"}


def test_a_diagram_needs_steps():
    with pytest.raises(InputError, match="at least one"):
        plot.diagram([], alt="Nothing")
