"""actlib against the alternatives, on real clips, after checking that they agree."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import scipy.linalg
from numpy.testing import assert_allclose
from threadpoolctl import threadpool_limits

import actlib
from actlib.data.dataset import Dataset
from actlib.depth.dmm import dmm_sequences
from actlib.skeleton import grassmann, lds, ntd, sparse, views
from actlib.skeleton.named_layouts import get_layout
from actlib.skeleton.preprocess import resample
from actlib.skeleton.warping import warping_distances
from benchmarks import nn_fac_peer
from benchmarks.measure import Cost, Rows, Work, duration, pick, race, verdict
from benchmarks.plain_stacog import plain_stacog

NLDS, KINECT = actlib.NldsClassifier(), get_layout("kinect1")
CELLS = actlib.StacogClassifier().cells
NN_FAC = f"nn-fac {nn_fac_peer.VERSION}"


def compare(
    ours: Work, peers: dict[str, Work], check: Callable[[Any, Any], None], target: float
) -> list[str]:
    """Race on one thread. ``check`` gets our answer and a peer's, and raises if they differ."""
    with threadpool_limits(1):
        costs = race({"actlib": ours} | peers)
    own = costs.pop("actlib")
    for cost in costs.values():
        check(own.answer, cost.answer)
    return cells(own, costs, target)


def cells(own: Cost, peers: dict[str, Cost], target: float) -> list[str]:
    ratio = min(cost.seconds for cost in peers.values()) / own.seconds
    times = "; ".join(f"{name}: {duration(cost.seconds)}" for name, cost in peers.items())
    return [
        f"{ratio:.1f}× ({duration(own.seconds)})",
        times,
        f"≥ {target}×",
        verdict(ratio >= target),
    ]


@cache
def msr(kind: str) -> Dataset:
    few = {"subjects": (1, 2), "actions": ("bend", "hammer", "jogging")}
    return actlib.datasets.load("msr-action3d", kind, **pick({}, few))


def spread(kind: str, count: int) -> list[np.ndarray]:
    """Clips of MSR-Action3D at even steps, so that actions and lengths vary."""
    clips = msr(kind).clips
    return list(clips[np.linspace(0, len(clips) - 1, min(count, len(clips))).astype(int)])


def depth_sample() -> tuple[list[np.ndarray], list[np.ndarray]]:
    clips = spread("depth", pick(6, 1))
    return clips, [volume for clip in clips for group in dmm_sequences(clip) for volume in group]


def describe_each(stacog: Callable, volumes: list, cells: tuple = CELLS) -> list[np.ndarray]:
    return [stacog(volume, cells=cells) for volume in volumes]


def same_features(ours: list[np.ndarray], theirs: list[np.ndarray]) -> None:
    for first, second in zip(ours, theirs, strict=True):
        assert_allclose(first, second, rtol=0, atol=1e-4 * second.max())


def stacog(cells: tuple = CELLS) -> list[str]:
    _, volumes = depth_sample()
    peers = {"plain loop": partial(describe_each, plain_stacog, volumes, cells)}
    return compare(partial(describe_each, actlib.stacog, volumes, cells), peers, same_features, 10)


def clip_to_label() -> list[str]:
    clips, volumes = depth_sample()
    train = msr("depth").subset(msr("depth").subjects % 2 == 1)
    classifier = actlib.StacogClassifier().fit(train.clips, train.labels).set_params(n_jobs=1)
    features = describe_each(actlib.stacog, volumes)
    return compare(
        lambda: [classifier.predict([clip]) for clip in clips],
        {"plain loop, STACOG alone": partial(describe_each, plain_stacog, volumes)},
        lambda _, theirs: same_features(features, theirs),
        6,
    )


def ntd_problems() -> list[tuple]:
    """The classifier's own (tensor, ranks, iterations, start) for each of some clips."""
    problems = []
    for tensor in map(NLDS.tensor, spread("skeleton", pick(20, 2))):
        ranks = [tensor.shape[0] - 1, tensor.shape[1], min(NLDS.order, tensor.shape[2] - 1)]
        core, factors = ntd.bump_start(tensor, ranks)
        problems.append(
            (np.ascontiguousarray(tensor, np.float32), ranks, NLDS.iterations, (core, factors))
        )
    return problems


def divergences(problems: list[tuple], tuckers: list[Any]) -> np.ndarray:
    pairs = zip(problems, tuckers, strict=True)
    return np.array([ntd.divergence(problem[0], tucker.to_tensor()) for problem, tucker in pairs])


def ntd_same_start() -> list[str]:
    problems = ntd_problems()

    def check(ours: list[Any], theirs: list[list[float]]) -> None:
        assert_allclose(divergences(problems, ours), [each[-1] for each in theirs], rtol=1e-4)

    with nn_fac_peer.nn_fac() as peer:
        peers = {NN_FAC: partial(peer, problems)}
        return compare(lambda: [ntd.ntd(*problem) for problem in problems], peers, check, 20)


def systems(clips: list[np.ndarray]) -> lds.System:
    return lds.stack([NLDS.system(clip) for clip in clips])


def scipy_kernel(stack: lds.System) -> np.ndarray:
    """Orthonormalise each system once, then solve X = A₁ᵀXA₂ + C₁ᵀC₂ for each unordered pair."""
    eye, prepared = np.eye(stack.A.shape[-1]), []
    for A, C in zip(stack.A, stack.C, strict=True):
        R = scipy.linalg.cholesky(scipy.linalg.solve_discrete_lyapunov(A.T, C.T @ C))
        A, C = R @ A @ np.linalg.inv(R), C @ np.linalg.inv(R)
        # The Cayley transform turns the equation into Sylvester's, which SciPy solves.
        inverse = np.linalg.inv(A + eye)
        prepared.append(((A - eye) @ inverse, np.sqrt(2) * C @ inverse))
    table = np.empty((len(prepared), len(prepared)))
    for i, (B1, D1) in enumerate(prepared):
        for j, (B2, D2) in enumerate(prepared[: i + 1]):
            X = scipy.linalg.solve_sylvester(B1.T, B2, -D1.T @ D2)
            table[i, j] = table[j, i] = np.vdot(X, X)
    return table


def kernel() -> list[str]:
    stack = systems(spread("skeleton", pick(200, 8)))
    ours, peers = partial(grassmann.kernel, stack, n_jobs=1), {"SciPy": lambda: scipy_kernel(stack)}
    return compare(ours, peers, partial(assert_allclose, atol=1e-6), 50)


def sparse_codes() -> list[str]:
    import spams
    from sklearn.decomposition import sparse_encode

    data, penalty = msr("skeleton"), NLDS.penalty
    table, odd = grassmann.kernel(systems(list(data.clips))), data.subjects % 2 == 1
    gram, similarity = table[np.ix_(odd, odd)], table[np.ix_(~odd, odd)]
    # The peers want vectors. They get them, and their inner products, before the clock starts.
    atoms = np.linalg.cholesky(gram)
    signals = np.linalg.solve(atoms, similarity.T).T
    X, Q, q = map(np.asfortranarray, (signals.T, gram, similarity.T))

    def scikit_learn(algorithm: str) -> np.ndarray:
        return sparse_encode(signals, atoms, gram=gram, cov=q, algorithm=algorithm, alpha=penalty)

    def check(*codes: np.ndarray) -> None:
        assert_allclose(
            *(sparse.lasso_objective(gram, similarity, z, penalty) for z in codes), 1e-4
        )

    peers = {
        "SPAMS": lambda: spams.lasso(X, Q=Q, q=q, lambda1=penalty, numThreads=1).toarray().T,
        "scikit-learn's LARS": partial(scikit_learn, "lasso_lars"),
        "its coordinate descent": partial(scikit_learn, "lasso_cd"),
    }
    return compare(partial(sparse.lasso, gram, similarity, penalty, n_jobs=1), peers, check, 2)


def warping() -> list[str]:
    from aeon.distances import dtw_pairwise_distance
    from dtaidistance.dtw_ndim import distance_matrix_fast

    clips = spread("skeleton", pick(150, 8))
    series = np.array([views.all_views(clip, KINECT)["path"] for clip in clips], float)
    channels_first = np.ascontiguousarray(series.mT)
    peers = {
        "aeon": partial(dtw_pairwise_distance, channels_first),
        "dtaidistance": lambda: distance_matrix_fast(series, parallel=False) ** 2,
    }
    ours = partial(warping_distances, series, squared=True, n_jobs=1)
    return compare(ours, peers, partial(assert_allclose, rtol=1e-3), 2)


@cache
def utd_halves() -> list[tuple[list[np.ndarray], np.ndarray, np.ndarray]]:
    data = actlib.datasets.load("utd-mhad", "skeleton", **pick({}, {"subjects": (1, 2)}))
    halves = (data.subset(data.subjects % 2 == parity) for parity in (1, 0))
    return [(list(half.clips), half.labels, half.subjects) for half in halves]


def joint_series(clips: list[np.ndarray]) -> np.ndarray:
    """Plain joints from the root, resampled to 32 frames, as (clips, channels, frames)."""
    poses = np.array([resample(clip - clip[:, :1], 32) for clip in clips])
    return poses.reshape(*poses.shape[:2], -1).mT


def trainers(threads: int) -> dict[str, Callable[[], Callable]]:
    """For each method, a function that trains it and returns its way from clips to labels."""
    from aeon.classification.convolution_based import MiniRocketClassifier

    clips, labels, subjects = utd_halves()[0]

    def theirs() -> Callable:
        rocket = MiniRocketClassifier(random_state=0, n_jobs=threads)
        rocket.fit(joint_series(clips), labels)
        return lambda new: rocket.predict(joint_series(new))

    ours = actlib.SkeletonClassifier(n_jobs=threads)
    return {"actlib": lambda: ours.fit(clips, labels, subjects).predict, "MiniRocket": theirs}


def split(threads: int) -> list[str]:
    clips, labels, _ = utd_halves()[1]
    contenders = {
        name: lambda train=train: train()(clips) for name, train in trainers(threads).items()
    }
    with threadpool_limits(threads):
        own, peer = race(contenders).values()
    row = cells(own, {"MiniRocket": peer}, 2)
    for column, cost in enumerate((own, peer)):
        row[column] += f", {np.mean(cost.answer == labels):.1%} right"
    return row


def one_at_a_time() -> list[str]:
    def label_each(predict: Callable) -> list:
        return [predict([clip]) for clip in utd_halves()[1][0][:50]]

    ours, theirs = (partial(label_each, train()) for train in trainers(1).values())
    return compare(ours, {"MiniRocket": theirs}, lambda *_: None, 2)


ROWS: Rows = {
    "STACOG on the 36 motion volumes of 6 clips": stacog,
    "Those 6 depth clips, each from memory to its label": clip_to_label,
    "NTD of 20 clips, for the same iterations from the same start": ntd_same_start,
    "Infinite Grassmann kernel matrix of 200 systems": kernel,
    "Sparse codes of 273 clips over 284 atoms": sparse_codes,
    "Time warping between all pairs of 150 clips": warping,
    "`SkeletonClassifier`, fit and predict on a UTD-MHAD split": partial(split, 1),
    "The same on two threads": partial(split, 2),
    "`SkeletonClassifier`, the labels of 50 clips, one at a time": one_at_a_time,
}
