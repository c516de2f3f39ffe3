import numpy as np
import pytest

from actlib.skeleton import dictionary, grassmann, lds, sparse


def noisy_copies(rng, truth, copies, noise):
    A, C = (np.repeat(part, copies, axis=0) for part in (truth.A, truth.C))
    A = lds.stabilise(A + noise * rng.standard_normal(A.shape), "scale", 0.9)
    return lds.System(A, C + 3 * noise * rng.standard_normal(C.shape))


def random_systems(rng, count, order):
    A = lds.stabilise(rng.standard_normal((count, order, order)), "scale", 0.8)
    return lds.System(A, rng.standard_normal((count, 10, order)))


@pytest.mark.parametrize("horizon", [None, 3])
def test_the_objective_falls_at_every_step_with_mixed_orders(horizon):
    rng = np.random.default_rng(0)
    systems = lds.stack([random_systems(rng, 1, order)[0] for order in (1, 2, 3, 5) * 5])
    points = grassmann.embed(systems, horizon)
    before = points.C.copy()
    atoms, objectives = dictionary.learn_dictionary(points, 6, iterations=6)
    assert np.diff(objectives).max() < 0
    np.testing.assert_array_equal(points.C, before)
    K, k = grassmann.kernel(atoms), grassmann.kernel(points, atoms)
    np.testing.assert_allclose(K.diagonal(), atoms.dimension)
    final = sparse.lasso_objective(K, k, sparse.lasso(K, k)) + points.dimension / 2
    assert objectives[-1] == pytest.approx(final.sum())


@pytest.mark.parametrize("horizon", [None, 4])
def test_planted_atoms_come_back_closer_than_any_clip(horizon):
    rng = np.random.default_rng(1)
    truth = random_systems(rng, 3, 2)
    clips = grassmann.embed(noisy_copies(rng, truth, 25, 0.08), horizon)
    atoms, _ = dictionary.learn_dictionary(clips, 3, iterations=10)
    truth = grassmann.embed(truth, horizon)
    learned = grassmann.distance(truth, atoms).min(axis=1)
    copies = np.sort(grassmann.distance(truth, clips), axis=1)[:, :25]
    assert (learned < copies[:, 0]).all()
    # The mean of 25 copies has a fifth of one copy's noise. Twice that allows for the draw.
    assert (learned < 2 * copies.mean(axis=1) / 5).all()


def test_the_gradient_matches_finite_differences():
    rng = np.random.default_rng(2)
    points, weights = grassmann.embed(random_systems(rng, 5, 4)), rng.standard_normal(4)
    atom, others, direction = points[0], points[1:], rng.standard_normal((14, 4))

    def agreement(step):
        moved = lds.System(atom.A + step * direction[:4], atom.C + step * direction[4:])
        return np.square(grassmann.gramian(moved, others)).sum(axis=(1, 2)) @ weights

    slope = (dictionary.agreement_gradient(atom, others, weights) * direction).sum()
    assert slope == pytest.approx((agreement(1e-6) - agreement(-1e-6)) / 2e-6, rel=1e-6)


def test_more_atoms_than_systems_are_refused():
    with pytest.raises(ValueError, match="cannot give 4 atoms"):
        dictionary.learn_dictionary(random_systems(np.random.default_rng(3), 3, 2), 4)


def test_rounding_does_not_choose_between_tied_first_atoms():
    rng = np.random.default_rng(4)
    pair = random_systems(rng, 2, 4)
    for _ in range(20):
        nudged = lds.System(pair.A, pair.C * (1 + 1e-14 * rng.standard_normal(pair.C.shape)))
        atoms, _ = dictionary.learn_dictionary(nudged, 1, iterations=0)
        assert grassmann.kernel(atoms[0], pair[0]) == pytest.approx(4)
