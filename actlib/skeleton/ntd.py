"""Tucker decompositions of one clip (chapter "Nonnegative Tucker decomposition").

    Y ≈ Ŷ = G ×₁ U ×₂ V ×₃ W

Y is (rows, columns, frames). The core G has the shape of the ranks, and U, V and W have a
column for each of their rank.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import kl_div

from actlib._kernels.nlds import BLOCK, iterate
from actlib.errors import InputError, Option
from actlib.parameters import one_of, several, whole

if TYPE_CHECKING:
    from tensorly.tucker_tensor import TuckerTensor

STARTS = ("bumps", "random")

# A multiplicative update can never leave zero, so no entry may reach it. Ŷ is a product of four
# entries, and must not round to zero either.
_FLOORS = {np.float64: 1e-30, np.float32: 1e-9}
_OFF_DIAGONAL = 0.01


def divergence(tensor: ArrayLike, estimate: ArrayLike) -> float:
    """The generalised Kullback–Leibler divergence, Σ (Y log(Y/Ŷ) − Y + Ŷ).

    Parameters
    ----------
    tensor, estimate : nonnegative arrays of one shape
        Y and Ŷ.

    Returns
    -------
    float
        In the tensor's unit, and 0 only if the two are equal.
    """
    return float(kl_div(tensor, estimate).sum())


def bump_start(tensor: np.ndarray, ranks: Sequence[int]) -> TuckerTensor:
    """Start with U and V near the identity, W as overlapping bumps in time, and G to match.

    Each slice of G is then the mean frame under one bump.

    Parameters
    ----------
    tensor : array of shape (rows, columns, frames)
    ranks : three int

    Returns
    -------
    tensorly TuckerTensor
    """
    frames = tensor.shape[2]
    offsets = np.linspace(0, ranks[2] - 1, frames)[:, None] - np.arange(ranks[2])
    factors = [_near_identity(tensor.shape[mode], ranks[mode]) for mode in (0, 1)]
    factors.append(np.exp(-(offsets**2)) + 1e-3)
    factors = [factor / factor.sum(axis=1, keepdims=True) for factor in factors]
    U, V, W = (factor / factor.sum(axis=0) for factor in factors)
    return _tucker_tensor(V.T @ np.tensordot(U.T, tensor @ W, 1), factors)


def random_start(tensor: np.ndarray, ranks: Sequence[int], seed: int = 0) -> TuckerTensor:
    """Start from uniform random numbers, scaled to the tensor's mean.

    Parameters
    ----------
    tensor : array of shape (rows, columns, frames)
    ranks : three int
    seed : int

    Returns
    -------
    tensorly TuckerTensor
    """
    rng = np.random.default_rng(seed)
    factors = [rng.random(shape) for shape in zip(tensor.shape, ranks, strict=True)]
    return _tucker_tensor(rng.random(ranks) * 16 * tensor.mean() / np.prod(ranks), factors)


def ntd(
    tensor: ArrayLike,
    ranks: Sequence[int],
    iterations: int = 50,
    start: Any = "bumps",
    history: bool = False,
) -> Any:
    """Decompose a nonnegative tensor by multiplicative updates, which never raise the divergence.

    One iteration updates U, V, W and then G. With R = Y/Ŷ recomputed before each,

        Aₙ ← Aₙ ⊙ (R₍ₙ₎ Sₙᵀ) / (𝟙 Sₙᵀ),    G ← G ⊙ (R ×₁ Uᵀ ×₂ Vᵀ ×₃ Wᵀ) / (𝟙 ×₁ Uᵀ ×₂ Vᵀ ×₃ Wᵀ)

    where Aₙ is a factor and Sₙ is the mode-n unfolding of G times the other two.

    Parameters
    ----------
    tensor : array of shape (rows, columns, frames)
        A float32 tensor is decomposed in float32, which is quicker. Any other is in float64.
    ranks : three int
        The shape of the core, no larger than the tensor's.
    iterations : int
    start : "bumps", "random" or (core, (U, V, W))
        See :func:`bump_start` and :func:`random_start`. A given start is left unchanged.
    history : bool
        Whether to return the divergences too.

    Returns
    -------
    tucker : tensorly TuckerTensor
        The core and the factors (U, V, W), in float64.
    divergences : array of shape (iterations + 1,)
        At the start and after each iteration. Only with ``history``.

    Examples
    --------
    >>> Y = np.einsum("i,j,t", [1.0, 2.0], [1.0, 3.0], [1.0, 2.0, 4.0])  # of rank (1, 1, 1)
    >>> np.allclose(ntd(Y, (1, 1, 1)).to_tensor(), Y)
    True
    """
    real = np.float32 if np.asarray(tensor).dtype == np.float32 else np.float64
    tensor = _checked(tensor, ranks)
    if tensor.min() < 0:
        raise InputError(f"The tensor must be nonnegative; its least entry is {tensor.min():.3g}.")
    whole(0).check(iterations=iterations)
    if isinstance(start, str):
        one_of(*STARTS).check(start=start)
        start = (bump_start if start == "bumps" else random_start)(tensor, ranks)
    core, factors = start
    shapes = [tuple(ranks), *zip(tensor.shape, ranks, strict=True)]
    parts = [np.asarray(part, float) for part in (core, *factors)]
    if [part.shape for part in parts] != shapes or not all(
        0 <= part.min() <= part.max() < np.inf for part in parts
    ):
        raise InputError(Option("start"), f" must be finite and nonnegative, with shapes {shapes}.")

    unit, floor = tensor.max() or 1.0, real(_FLOORS[real])  # The floor suits entries up to 1.
    parts[0] = parts[0].swapaxes(1, 2) / unit
    G, *factors = (_padded(np.maximum(part, floor), real) for part in parts)
    Y = _padded(tensor.T / unit, real)

    def advance(count: int) -> TuckerTensor:
        iterate(Y.reshape(len(Y), -1), G.reshape(len(G), -1), tuple(factors), count, floor)
        core, *found = (
            part[tuple(map(slice, shape))].astype(float)
            for part, shape in zip((G.swapaxes(1, 2), *factors), shapes, strict=True)
        )
        return _tucker_tensor(core * unit, found)

    if not history:
        return advance(int(iterations))
    divergences = [divergence(tensor, advance(n).to_tensor()) for n in [0] + [1] * iterations]
    return advance(0), np.array(divergences)


def tucker(tensor: ArrayLike, ranks: Sequence[int], iterations: int = 5) -> TuckerTensor:
    """The ordinary Tucker decomposition, with orthonormal factors of any sign, by tensorly.

    Parameters
    ----------
    tensor : array of shape (rows, columns, frames)
    ranks : three int
    iterations : int
        The rounds of higher-order orthogonal iteration.

    Returns
    -------
    tensorly TuckerTensor
    """
    from tensorly.decomposition import tucker as decompose

    return decompose(_checked(tensor, ranks), list(ranks), n_iter_max=iterations, tol=0)


def _checked(tensor: ArrayLike, ranks: Sequence[int]) -> np.ndarray:
    tensor = np.asarray(tensor, float)
    if tensor.ndim != 3 or not np.isfinite(tensor).all():
        raise InputError("The tensor must be a finite (rows, columns, frames) array.")
    several(whole(), 3).check(ranks=ranks)
    if any(rank > size for rank, size in zip(ranks, tensor.shape, strict=True)):
        raise InputError(Option("ranks"), f" must lie from 1 to {tensor.shape}, not {ranks}.")
    return tensor


def _tucker_tensor(core: np.ndarray, factors: list[np.ndarray]) -> TuckerTensor:
    from tensorly.tucker_tensor import TuckerTensor

    return TuckerTensor((core, factors))


def _near_identity(size: int, rank: int) -> np.ndarray:
    """One column for each row; where there are too few, neighbouring rows share."""
    return np.eye(rank)[np.arange(size) * rank // size] + _OFF_DIAGONAL / rank


def _padded(array: np.ndarray, real: type) -> np.ndarray:
    padded: np.ndarray = np.zeros([size + -size % BLOCK for size in array.shape], real)
    padded[tuple(map(slice, array.shape))] = array
    return padded
