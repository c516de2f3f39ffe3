"""Systems as subspaces, and their kernel (chapter "The infinite Grassmann manifold").

A system is the span of O = [C; CA; CA²; …]. With orthonormal bases V₁ and V₂ of two such spans,
the kernel is ‖V₁ᵀV₂‖², and the squared distance is d₁ + d₂ − 2 ‖V₁ᵀV₂‖².
"""

from typing import Any

import numpy as np
from scipy.linalg.lapack import dgees

from actlib._kernels.nlds import LANES, fill_table
from actlib.parallel import map_blocks
from actlib.parameters import whole
from actlib.skeleton.lds import System

_PARTNERS_PER_TASK = 4 * LANES
# 2⁴⁰ terms reach rounding error for any eigenvalue up to 1 − 1e-10.
_MAX_DOUBLINGS = 40


class Points(System):
    """Systems in the form that :func:`embed` gives and :func:`kernel` needs.

    O has orthonormal columns, apart from padding, and A is upper triangular in 2×2 blocks.
    """

    def __getitem__(self, index: Any) -> "Points":
        return Points(self.A[index], self.C[index])

    @property
    def dimension(self) -> np.ndarray:
        """The dimension d of each subspace, which is tr(AᵀA + CᵀC), as (...) integers."""
        trace = sum(np.einsum("...ij,...ij->...", part, part) for part in (self.A, self.C))
        return np.rint(trace).astype(int)


def stein(left: np.ndarray, right: np.ndarray, constant: np.ndarray) -> np.ndarray:
    """Solve X = left · X · right + constant, for stacks of stable matrices.

    Each pass doubles the number of terms in Σ leftᵗ · constant · rightᵗ. No eigenvector is
    involved, so repeated eigenvalues do no harm.
    """
    X = constant
    with np.errstate(over="ignore", invalid="ignore"):
        for _ in range(_MAX_DOUBLINGS):
            X = X + left @ X @ right
            left, right = left @ left, right @ right
            remainder = np.abs(left).max(initial=0) * np.abs(right).max(initial=0)
            if remainder < 1e-20 and np.isfinite(X).all():
                return X
    raise ValueError("A system must be finite and stable, with eigenvalues inside the unit disc.")


def gramian(first: System, second: System | None = None) -> np.ndarray:
    """Solve G = A₁ᵀGA₂ + C₁ᵀC₂ for G = O₁ᵀO₂, as (..., d₁, d₂). One system meets itself.

    Parameters
    ----------
    first, second : System
        Single systems, or stacks that broadcast.
    """
    second = first if second is None else second
    return stein(first.A.mT, second.A, first.C.mT @ second.C)


def orthonormalise(system: System) -> System:
    """Change the state basis so that OᵀO = I: with G = LLᵀ, take LᵀAL⁻ᵀ and CL⁻ᵀ.

    Parameters
    ----------
    system : System
        One or a stack.
    """
    L, seen = _cholesky(gramian(system))
    inverse = np.linalg.inv(L).mT * seen[..., None, :]
    return System((L * seen[..., None, :]).mT @ system.A @ inverse, system.C @ inverse)


def observability(system: System, horizon: int) -> np.ndarray:
    """The first blocks of O, [C; CA; …], as (..., horizon × outputs, order).

    Parameters
    ----------
    system : System
        One or a stack.
    horizon : int
        How many blocks of O to keep.
    """
    whole().check(horizon=horizon)
    blocks = [system.C]
    for _ in range(horizon - 1):
        blocks.append(blocks[-1] @ system.A)
    return np.concatenate(blocks, axis=-2)


def finite_basis(system: System, horizon: int) -> np.ndarray:
    """An orthonormal basis of :func:`observability`, in its shape. Padding stays zero.

    Parameters
    ----------
    system : System
        One or a stack.
    horizon : int
        How many blocks of O to keep.
    """
    matrix = observability(system, horizon)
    L, _ = _cholesky(matrix.mT @ matrix)
    return matrix @ np.linalg.inv(L).mT


def embed(system: System, horizon: int | None = None) -> Points:
    """Do all the kernel's work that depends on one system alone. An odd order is padded by one.

    Parameters
    ----------
    system : System
        One or a stack.
    horizon : int, optional
        Stop O after this many blocks, which gives the finite Grassmann manifold. Such a point
        has its basis for C, and A = 0.
    """
    if isinstance(system, Points) and horizon is None:
        if system.A.shape[-1] % 2:
            raise ValueError("Points have an even order. Make them from a System with embed.")
        return system
    order = system.A.shape[-1]
    system = system.padded(order + order % 2)
    if horizon is not None:
        return Points(np.zeros_like(system.A), finite_basis(system, horizon))
    return triangularise(orthonormalise(system))


def triangularise(system: System) -> Points:
    """Turn the states of an orthonormalised system of even order to a real Schur basis."""
    A, turns = np.empty_like(system.A), np.empty_like(system.A)
    for index in np.ndindex(A.shape[:-2]):
        A[index], turns[index] = _paired_schur(system.A[index])
    return Points(A, system.C @ turns)


def kernel(first: System, second: System | None = None, n_jobs: int | None = -1) -> np.ndarray:
    """Compute ‖V₁ᵀV₂‖² for all pairs, as (..., len(first), len(second)).

    Parameters
    ----------
    first, second : System or Points
        Stacks with the same outputs and any orders. The last batch axis is paired off, and any
        before it must agree. A single system has no axis in the result. Systems are put on the
        infinite manifold; pass the result of :func:`embed` for the finite one, or to reuse it.
        Without ``second``, ``first`` meets itself in half the time.
    n_jobs : int or None
        The number of threads. -1 is every core.
    """
    symmetric = second is None or second is first
    first = embed(first)
    second = first if second is None or symmetric else embed(second)
    if first.C.shape[:-3] != second.C.shape[:-3] or first.C.shape[-2] != second.C.shape[-2]:
        raise ValueError(
            "The systems must agree in outputs and leading axes; "
            f"their C are {first.C.shape} and {second.C.shape}."
        )
    shape = first.C.shape[:-2] + second.C.shape[:-2][-1:]
    (A1, C1), (A2, C2) = _four_axes(first), _four_axes(second)
    C1, C2 = np.ascontiguousarray(C1.mT), np.ascontiguousarray(C2)
    table = np.empty((len(A1), A1.shape[1], A2.shape[1]))

    def fill(partners: slice) -> None:
        fill_table(A1, C1, A2, C2, partners.start, partners.stop, symmetric, table)

    map_blocks(fill, A2.shape[1], _PARTNERS_PER_TASK, n_jobs if A1.shape[1] > 4 else 1)
    return table.reshape(shape)


def distance(first: System, second: System | None = None, n_jobs: int | None = -1) -> np.ndarray:
    """Compute ‖V₁V₁ᵀ − V₂V₂ᵀ‖ = √(d₁ + d₂ − 2k) for all pairs, shaped as :func:`kernel` is.

    Parameters
    ----------
    first, second, n_jobs
        As for :func:`kernel`.
    """
    first = embed(first)
    second = first if second is None else embed(second)
    rows, columns = first.dimension, second.dimension
    if rows.ndim and columns.ndim:
        rows, columns = rows[..., :, None], columns[..., None, :]
    return np.sqrt(np.maximum(rows + columns - 2 * kernel(first, second, n_jobs), 0))


def _four_axes(points: Points) -> tuple[np.ndarray, np.ndarray]:
    stacked = points[None] if points.A.ndim == 2 else points
    batches = int(np.prod(stacked.A.shape[:-3]))
    A, C = (part.reshape(batches, *part.shape[-3:]) for part in (stacked.A, stacked.C))
    return np.ascontiguousarray(A), C


def _cholesky(G: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Factor a Gramian, with 1 on the diagonal for padding, and tell which states are real."""
    diagonal = np.diagonal(G, axis1=-2, axis2=-1)
    seen = diagonal > 0
    try:
        L = np.linalg.cholesky(G + np.eye(G.shape[-1]) * ~seen[..., None, :])
        if (np.diagonal(L, axis1=-2, axis2=-1) ** 2 > 1e-13 * diagonal).all():
            return L, seen
    except np.linalg.LinAlgError:
        pass
    raise ValueError("The system is not observable: its outputs cannot tell its states apart.")


def _paired_schur(A: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Find a real Schur form QᵀAQ, and Q, whose 2×2 blocks all start on even rows."""
    # Complex pairs go first. The real eigenvalues that follow make triangular 2×2 blocks.
    T, _, _, _, Q, _, _ = dgees(lambda _, imaginary: imaginary != 0, A, sort_t=1)
    if not T.diagonal(-1)[1::2].any():
        return T, Q
    # LAPACK may decline to swap nearly equal eigenvalues. In another basis they round otherwise.
    turn = np.linalg.qr(np.random.default_rng(0).standard_normal(A.shape)).Q
    T, Q = _paired_schur(turn.T @ A @ turn)
    return T, turn @ Q
