import numpy as np
import pytest

from actlib.data.store import cached


@pytest.mark.parametrize("axes", [(0, 1, 2), (0, 2, 1), (1, 2, 0)])
@pytest.mark.parametrize("dtype", [np.uint16, np.float32])
def test_a_kept_clip_is_the_clip(tmp_path, axes, dtype):
    random = np.random.default_rng(0)
    sparse = random.integers(1, 4000, (3, 8, 12)) * (random.random((3, 8, 12)) < 0.05)
    clip = sparse.astype(dtype).transpose(axes)
    cached(tmp_path / "clip", lambda: clip)
    kept = cached(tmp_path / "clip", pytest.fail)
    np.testing.assert_array_equal(kept, clip, strict=True)
    assert kept.strides == clip.strides
