import numpy as np
import pytest

from actlib.io.takes import Take


@pytest.mark.parametrize("fps", [15, 30, 60, 120])
def test_the_rate_survives_times_in_whole_milliseconds_and_a_gap(fps):
    times = np.round(np.r_[300:600, 750:1050] / fps, 3)
    assert Take(np.ones((600, 20, 3)), times).rate == pytest.approx(fps, rel=1e-3)
