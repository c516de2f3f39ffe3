import numpy as np
import pytest
import tensorly
from tensorly.tenalg import multi_mode_dot
from tensorly.tucker_tensor import TuckerTensor

from actlib.skeleton import ntd


def plain_iteration(Y, core, factors):
    factors = list(factors)
    for mode in range(3):
        S = tensorly.unfold(multi_mode_dot(core, factors, skip=mode), mode)
        R = tensorly.unfold(Y, mode) / (factors[mode] @ S)
        factors[mode] = factors[mode] * (R @ S.T) / S.sum(axis=1)
    R = Y / multi_mode_dot(core, factors)
    gain, total = (multi_mode_dot(X, factors, transpose=True) for X in (R, np.ones_like(R)))
    return core * gain / total, factors


@pytest.mark.parametrize("seed", range(12))
def test_the_updates_are_those_of_the_equations(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, (24, 12, 40))
    Y, ranks = rng.random(shape), [int(rng.integers(1, size + 1)) for size in shape]
    start = ntd.random_start(Y, ranks, seed)
    result, history = ntd.ntd(Y, ranks, 3, start, history=True)
    expected = tuple(start)
    for iteration in range(3):
        value = ntd.divergence(Y, multi_mode_dot(*expected))
        assert history[iteration] == pytest.approx(value, rel=1e-9, abs=1e-9)
        expected = plain_iteration(Y, *expected)
    assert isinstance(result, TuckerTensor)
    for ours, plain in zip(
        [result.core, *result.factors], [expected[0], *expected[1]], strict=True
    ):
        np.testing.assert_allclose(ours, plain, rtol=1e-10)


@pytest.mark.parametrize("start", ntd.STARTS)
@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_the_divergence_never_rises_even_with_zeros(start, unit):
    rng = np.random.default_rng(0)
    Y = unit * rng.random((7, 5, 12)) * (rng.random((7, 5, 12)) > 0.3)
    Y[2] = Y[:, 1] = Y[:, :, 4] = 0
    result, history = ntd.ntd(Y, (5, 4, 3), 300, start, history=True)
    assert np.diff(history).max() <= 1e-12 * Y.sum()
    # The best fit of rank one is the product of the marginals, and higher ranks must beat it.
    marginals = Y.sum(axis=(1, 2)), Y.sum(axis=(0, 2)), Y.sum(axis=(0, 1))
    assert history[-1] < ntd.divergence(Y, np.einsum("i,j,k->ijk", *marginals) / Y.sum() ** 2)
    assert history[-1] == pytest.approx(ntd.divergence(Y, result.to_tensor()))
    assert min(part.min() for part in (result.core, *result.factors)) >= 0


@pytest.mark.parametrize("unit", [1e-20, 1, 1e20])
def test_single_precision_follows_double_even_with_zeros(unit):
    Y = unit * np.random.default_rng(0).random((7, 5, 12))
    Y[2] = Y[:, 1] = Y[:, :, 4] = 0
    single, double = (ntd.ntd(Y.astype(real), (5, 4, 3)).to_tensor() for real in "fd")
    np.testing.assert_allclose(single, double, atol=1e-4 * unit)


def test_a_planted_tensor_and_its_parts_come_back():
    rng = np.random.default_rng(1)
    factors = [np.kron(np.eye(2), rng.random((size, 1)) + 0.5) for size in (3, 2, 5)]
    Y = multi_mode_dot(rng.random((2, 2, 2)) + 3 * np.eye(2)[:, :, None] * np.eye(2), factors)
    result = ntd.ntd(Y, (2, 2, 2), 2000)
    np.testing.assert_allclose(result.to_tensor(), Y, atol=1e-4)
    for found, truth in zip(result.factors, factors, strict=True):
        np.testing.assert_allclose(found / found.sum(0), truth / truth.sum(0), atol=0.05)


def test_it_is_deterministic_and_leaves_its_input_alone():
    Y = np.random.default_rng(2).random((4, 1, 6))
    start = ntd.bump_start(Y, (3, 1, 2))
    kept = [part.copy() for part in (Y, start.core, *start.factors)]
    np.testing.assert_array_equal(
        ntd.ntd(Y, (3, 1, 2), 9, start).core, ntd.ntd(Y, (3, 1, 2), 9).core
    )
    for before, after in zip(kept, (Y, start.core, *start.factors), strict=True):
        np.testing.assert_array_equal(before, after)


def test_a_tensor_of_zeros_comes_back():
    assert ntd.ntd(np.zeros((3, 3, 4)), (2, 2, 2)).to_tensor().max() < 1e-20


def test_ordinary_tucker_is_exact_at_the_true_ranks():
    Y = tensorly.random.random_tucker((6, 5, 9), (3, 2, 4), full=True, random_state=0)
    np.testing.assert_allclose(ntd.tucker(Y, (3, 2, 4)).to_tensor(), Y, atol=1e-9)


@pytest.mark.parametrize(
    ("tensor", "settings", "cause"),
    [
        (-np.ones((2, 2, 2)), {}, "nonnegative"),
        (np.full((2, 2, 2), np.nan), {}, "finite"),
        (np.ones((2, 2)), {}, "rows, columns, frames"),
        (np.ones((2, 2, 1)), {}, "ranks"),
        (np.ones((2, 2, 2)), {"start": "svd"}, "start"),
        (np.ones((2, 2, 2)), {"start": (np.ones((2, 2, 2)), [np.ones((3, 2))] * 3)}, "shapes"),
    ],
)
def test_bad_input_is_refused(tensor, settings, cause):
    with pytest.raises(ValueError, match=cause):
        ntd.ntd(tensor, (2, 2, 2), **settings)
