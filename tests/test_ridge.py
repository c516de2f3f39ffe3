import numpy as np
import pytest
from sklearn.kernel_approximation import Nystroem
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils.estimator_checks import check_estimator

from actlib import KernelRidgeClassifier, ridge

POINTS = np.random.default_rng(0).normal(size=(60, 4))
TARGETS = np.arange(60) % 3
WANTED = ridge.indicators(TARGETS)


def test_agrees_with_scikit_learn():
    kernel = rbf_kernel(POINTS)
    theirs = KernelRidge(alpha=0.1, kernel="precomputed").fit(kernel, WANTED).dual_coef_
    np.testing.assert_allclose(ridge.ridge_weights(kernel, WANTED, 0.1), theirs)


def test_landmarks_agree_with_the_nystroem_method():
    block = rbf_kernel(POINTS, POINTS[:10])
    batches = [(block[:25], WANTED[:25]), (block[25:], WANTED[25:])]
    features = Nystroem(n_components=10).fit(POINTS[:10]).transform(POINTS)
    theirs = Ridge(1e-3, fit_intercept=False).fit(features, WANTED).predict(features)
    ours = block @ ridge.landmark_weights(block[:10], batches, 1e-3)
    np.testing.assert_allclose(ours, theirs, atol=1e-4)


def test_an_eigenvalue_at_minus_the_ridge_does_not_blow_up():
    definite = ridge.make_definite(np.diag([1, -0.0099]), 0.01)
    assert definite.diagonal() == pytest.approx([1.04, 0.0301])


def test_landmarks_reach_rare_classes():
    targets = np.repeat([0, 1, 2], [100, 2, 50])
    assert np.bincount(targets[ridge.spread_over_classes(targets, 12)]).tolist() == [5, 2, 5]


@pytest.mark.parametrize("settings", [{}, {"landmarks": 15}, {"kernel": "precomputed"}])
def test_the_head_is_a_scikit_learn_classifier(settings):
    check_estimator(KernelRidgeClassifier(**settings), on_skip=None)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_the_head_agrees_with_scikit_learn(kernel):
    rows = POINTS + 100 * (kernel == "rbf")
    gamma = 0.6 / np.mean(((rows[:, None] - rows) ** 2).sum(axis=2))
    theirs = KernelRidge(0.02, kernel=kernel, gamma=gamma).fit(rows, WANTED).predict(rows + 0.1)
    ours = KernelRidgeClassifier(kernel=kernel).fit(rows, TARGETS).decision_function(rows + 0.1)
    np.testing.assert_allclose(ours, theirs, atol=1e-6)


@pytest.mark.parametrize("landmarks", [60, 21])
def test_held_out_scores_are_those_of_training_without_the_fold(landmarks):
    kernel, folds = rbf_kernel(POINTS), np.split(np.arange(60), 4)
    head = KernelRidgeClassifier(kernel="precomputed", landmarks=landmarks).fit(kernel, TARGETS)
    scores, penalty = head.held_out_scores(kernel, TARGETS, folds), 0.001 * landmarks / 3
    for fold in folds:
        rest, kept = np.setdiff1d(range(60), fold), np.setdiff1d(head.landmarks_, fold)
        among = kernel[np.ix_(kept, kept)]
        if landmarks == 60:
            weights = ridge.ridge_weights(among, WANTED[rest], penalty)
        else:
            batches = [(kernel[np.ix_(rest, kept)], WANTED[rest])]
            weights = ridge.landmark_weights(among, batches, penalty)
        np.testing.assert_allclose(scores[fold], kernel[np.ix_(fold, kept)] @ weights, atol=1e-8)


def test_a_class_that_is_left_out_whole_cannot_win():
    head = KernelRidgeClassifier().fit(POINTS[:3], TARGETS[:3])
    scores = head.held_out_scores(POINTS[:3], TARGETS[:3], np.arange(3)[:, None])
    np.testing.assert_array_equal(np.isneginf(scores), np.eye(3))


@pytest.mark.parametrize("kernel", ["rbf", "precomputed"])
def test_the_order_of_the_rows_does_not_choose_the_landmarks(kernel):
    order, whole = np.random.default_rng(1).permutation(60), rbf_kernel(POINTS).round(6)
    given = (POINTS, POINTS[order]) if kernel == "rbf" else (whole, whole[np.ix_(order, order)])
    first, second = (
        KernelRidgeClassifier(kernel=kernel, landmarks=12).fit(X, y).decision_function(X)
        for X, y in zip(given, (TARGETS, TARGETS[order]), strict=True)
    )
    np.testing.assert_allclose(first[order], second, atol=1e-8)


@pytest.mark.parametrize("landmarks", [1000, 40])
def test_a_rare_class_does_not_lose_to_a_common_one(landmarks):
    random = np.random.default_rng(0)
    centres = 0.8 * random.normal(size=(6, 30))
    train, test = np.repeat(range(6), [2, 2, 2, 60, 60, 60]), np.repeat(range(6), 100)
    rows, new = (centres[y] + random.normal(size=(len(y), 30)) for y in (train, test))
    balanced, plain = (
        KernelRidgeClassifier(0.01, landmarks=landmarks, balance=balance).fit(rows, train)
        for balance in (True, False)
    )
    gains = 1.0 * (balanced.predict(new) == test) - (plain.predict(new) == test)
    # The rare classes gain, and by more than the common ones lose, beyond three standard errors.
    for paired in gains[:300], gains:
        assert paired.mean() > 3 * paired.std() / np.sqrt(len(paired))
