"""Feature vectors at one byte a number, and their inner products (chapter "STACOG")."""

import numpy as np

from actlib._kernels.depth import byte_products
from actlib.errors import InputError
from actlib.parallel import map_blocks

# Up to this many clips, reading the bytes directly beats converting them for BLAS.
_FEW_CLIPS = 16


def quantise(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Store nonnegative vectors as uint8 codes, and a scale for each vector.

    ``scales[..., None] * codes`` is close to each vector, and just as long. No vector of codes is
    longer than 2¹², so their inner products are whole numbers below 2²⁴, which float32 adds
    exactly in any order.

    Parameters
    ----------
    cells : array of shape (..., length)

    Returns
    -------
    codes : uint8 array of shape (..., length)
    scales : array of shape (...)
    """
    longest = float(2**12 - np.sqrt(cells.shape[-1]) / 2)  # leaves room for rounding
    lengths = np.sqrt(np.vecdot(cells, cells))
    steps = np.maximum(cells.max(axis=-1) / 255, lengths / longest)
    codes = cells / np.where(steps > 0, steps, 1)[..., None]
    np.rint(codes, out=codes)
    squared = np.vecdot(codes, codes).astype(float)
    return codes.astype(np.uint8), lengths / np.sqrt(np.maximum(squared, 1))


def quantise_views(cells: np.ndarray, unit_cells: bool = True) -> tuple[np.ndarray, np.ndarray]:
    """Quantise one clip's features as one vector of length 1 a window.

    Parameters
    ----------
    cells : array of shape (windows, views, cells, length)
    unit_cells : bool
        Give every cell the same length. Otherwise every view gets the same length.

    Returns
    -------
    codes : uint8 array of shape (windows, views × cells, length)
    scales : array of shape (windows, views × cells)
    """
    codes, scales = quantise(cells)
    squared = np.vecdot(cells, cells).astype(float)
    squared = squared if unit_cells else squared.sum(axis=2, keepdims=True)
    filled = np.count_nonzero(squared, axis=(1, 2), keepdims=True)
    scales /= np.sqrt(np.where(squared > 0, squared * filled, 1))
    return codes.reshape(len(cells), -1, cells.shape[-1]), scales.reshape(len(cells), -1)


def inner_products(
    codes: np.ndarray,
    scales: np.ndarray,
    other_codes: np.ndarray,
    other_scales: np.ndarray,
    n_jobs: int | None = -1,
) -> np.ndarray:
    """Inner products between two sets of quantised vectors.

    Parameters
    ----------
    codes, other_codes : uint8 arrays of shape (clips, groups, cells, length)
        Each group, such as a window length, is a vector of its own.
    scales, other_scales : arrays of shape (clips, groups, cells)
    n_jobs : int or None
        The number of threads. It changes no digit of the result.

    Returns
    -------
    array of shape (groups, clips, other clips)
    """
    if codes.shape[1:] != other_codes.shape[1:]:
        raise InputError(
            f"Features of shape {codes.shape[1:]} and {other_codes.shape[1:]} cannot be compared. "
            "Fit again after changing a setting."
        )
    clips, groups, cells, _ = codes.shape
    halves = slice(cells // 2), slice(cells // 2, cells)
    tasks = [(group, range(cells)[half]) for group in range(groups) for half in halves]

    def sum_over_cells(block: slice) -> np.ndarray:
        group, half = tasks[block.start]
        total = np.zeros((clips, len(other_codes)))
        for cell in half:
            if clips <= _FEW_CLIPS:
                dots = byte_products(codes, other_codes, group, cell)
            else:
                ours = codes[:, group, cell].astype(np.float32)
                theirs = ours if other_codes is codes else other_codes[:, group, cell].astype("f4")
                dots = ours @ theirs.T
            total += dots * (scales[:, group, cell, None] * other_scales[:, group, cell])
        return total

    sums = map_blocks(sum_over_cells, len(tasks), 1, n_jobs if clips > 1 else 1)
    return np.add(sums[::2], sums[1::2])
