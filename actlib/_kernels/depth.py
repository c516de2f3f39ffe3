"""The loops of the depth method, apart from STACOG's own."""

import numpy as np
from numba import int32

from actlib._kernels import compiled

# The loops of the depth motion maps (chapter "Depth motion maps").


_kernel = compiled(fastmath=True)


@_kernel
def drop_and_count(frames: np.ndarray, fence: float, counts: np.ndarray) -> None:
    """Set depths beyond the fence to 0, and count the frames in which each pixel has one."""
    for t in range(len(frames)):
        for k in range(len(counts)):
            depth = frames[t, k] if frames[t, k] <= fence else np.float32(0)
            frames[t, k] = depth
            counts[k] += depth > 0


@_kernel
def project(
    front: np.ndarray, near: float, bins_per_unit: float, side: np.ndarray, top: np.ndarray
) -> None:
    """Fill the side and top views from the front view."""
    frames, rows, columns = front.shape
    last = side.shape[2] - 1
    for t in range(frames):
        for i in range(rows):
            for j in range(columns):
                if front[t, i, j] > 0:
                    # The nudge keeps a depth on a bin's edge in the same bin, whatever its unit.
                    z = np.uint64(min(max((front[t, i, j] - near) * bins_per_unit + 2e-4, 0), last))
                    # i and j only rise, so the last value written is the largest.
                    side[t, i, z] = j + 1
                    top[t, z, j] = i + 1


@_kernel
def raise_relief(depths: np.ndarray, far: float, scale: float) -> None:
    """Turn each depth into 0.2 plus its height above the back of the box."""
    f = np.float32
    for k in range(len(depths)):
        depths[k] = f(0.2) + max(far - depths[k], f(0)) * scale if depths[k] > 0 else f(0)


@_kernel
def add_differences(view: np.ndarray, weights: np.ndarray, motion: np.ndarray) -> None:
    """Add the absolute differences between frames, with their rows resized by the weights."""
    new_rows, old_rows = np.nonzero(weights)
    for t in range(len(motion)):
        for k in range(len(new_rows)):
            weight, total = weights[new_rows[k], old_rows[k]], motion[t, new_rows[k]]
            before, after = view[t, old_rows[k]], view[t + 1, old_rows[k]]
            for j in range(len(total)):
                total[j] += weight * abs(after[j] - before[j])


@_kernel
def add_windows(motion: np.ndarray, length: int, stride: int, maps: np.ndarray) -> None:
    """Add up every run of ``length`` differences."""
    for t in range(len(maps)):
        for lag in range(length):
            total, term = maps[t], motion[t * stride + lag]
            for k in range(len(total)):
                total[k] += term[k]


@_kernel
def add_motion(frames: np.ndarray, total: np.ndarray) -> None:
    """Add up the absolute differences between flat frames, which may be of an unsigned type."""
    for t in range(len(frames) - 1):
        before, after = frames[t], frames[t + 1]
        for k in range(len(total)):
            total[k] += abs(np.float32(after[k]) - np.float32(before[k]))


# Connected components of a depth clip (chapter "A robust depth classifier").


@compiled()
def label_surfaces(clip: np.ndarray, step: float) -> np.ndarray:
    """Number the surfaces from 1, by union-find. The background is 0.

    Neighbouring voxels lie on one surface if their depths differ by under ``step`` of the nearer.
    """
    frames, rows, columns = clip.shape
    depths, parents = clip.ravel(), np.zeros(clip.size, np.int32)
    for line in range(frames * rows):
        up, earlier = min(line % rows, 1) * columns, min(line // rows, 1) * rows * columns
        for j in range(columns):
            k = line * columns + j
            if depths[k] > 0:
                parents[k] = k
                for other in (k - min(j, 1), k - up, k - earlier):
                    if abs(depths[k] - depths[other]) < step * min(depths[k], depths[other]):
                        a, b = _root(parents, k), _root(parents, other)
                        parents[max(a, b)] = min(a, b)
    # A parent comes before its children, so it has its number by the time they need it.
    count = 0
    for k in range(clip.size):
        if depths[k] > 0:
            count += parents[k] == k
            parents[k] = count if parents[k] == k else parents[parents[k]]
    return parents.reshape(clip.shape)


@compiled()
def _root(parents: np.ndarray, voxel: int) -> int:
    while parents[voxel] != voxel:
        parents[voxel] = parents[parents[voxel]]
        voxel = parents[voxel]
    return voxel


# Inner products of vectors of bytes (chapter "Making STACOG fast").


@compiled(locals=dict.fromkeys("pqrs", int32))
def byte_products(codes: np.ndarray, others: np.ndarray, group: int, cell: int) -> np.ndarray:
    """codes[:, group, cell] @ others[:, group, cell].T, exactly."""
    dots, last = np.empty((len(codes), len(others) + 3), np.float32), len(others) - 1
    # Memory sets the pace, and it serves four streams at once twice as fast as one.
    for j in range(0, len(others), 4):
        a, b = others[j, group, cell], others[min(j + 1, last), group, cell]
        c, d = others[min(j + 2, last), group, cell], others[min(j + 3, last), group, cell]
        for i in range(len(codes)):
            ours = codes[i, group, cell]
            p = q = r = s = np.int32(0)
            for k in range(len(ours)):
                x = np.int32(ours[k])
                p, q, r, s = p + x * a[k], q + x * b[k], r + x * c[k], s + x * d[k]
            dots[i, j], dots[i, j + 1], dots[i, j + 2], dots[i, j + 3] = p, q, r, s
    return dots[:, : len(others)]


# The depth camera of the synthetic actor.


@compiled()
def draw_spheres(centres: np.ndarray, radii: np.ndarray, focal: float, depth: np.ndarray) -> None:
    """Keep the nearest surface at each pixel, in millimetres, of (frames, spheres, 3) centres."""
    frames, rows, columns = depth.shape
    for frame in range(frames):
        for sphere in range(len(radii)):
            z = centres[frame, sphere, 2]
            pixel = z / focal
            u = (columns - 1) / 2 + centres[frame, sphere, 0] / pixel
            v = (rows - 1) / 2 - centres[frame, sphere, 1] / pixel
            reach = radii[sphere] / pixel
            for row in range(max(int(v - reach), 0), min(int(v + reach) + 1, rows)):
                for column in range(max(int(u - reach), 0), min(int(u + reach) + 1, columns)):
                    inside = reach * reach - (row - v) * (row - v) - (column - u) * (column - u)
                    if inside > 0:
                        surface = int(1000 * (z - pixel * np.sqrt(inside)))
                        if not 0 < depth[frame, row, column] < surface:
                            depth[frame, row, column] = surface
