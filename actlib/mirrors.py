"""Classes that are each other's mirror image, such as a left and a right punch."""

import numpy as np

#: A mirror must shrink the distance between two classes to this share of what it was. It was
#: chosen by cross-validation within the odd subjects, for depth and for skeletons.
MIRROR_RATIO = 0.7


def pair_mirror_classes(plain: np.ndarray, mirrored: np.ndarray) -> np.ndarray:
    """Among the pairs of classes that a mirror brings much nearer, match the nearest first.

    Parameters
    ----------
    plain, mirrored : arrays of shape (classes, classes)
        The distances between the classes' means: as they are, and with one of the two mirrored.

    Returns
    -------
    int array of shape (classes,)
        Each class's mirror class, which is the class itself where there is none.

    Examples
    --------
    >>> plain = np.array([[0, 4, 4], [4, 0, 4], [4, 4, 0]])
    >>> pair_mirror_classes(plain, np.array([[4, 4, 1], [4, 1, 4], [1, 4, 4]])).tolist()
    [2, 1, 0]
    """
    pairs = np.argwhere(np.triu(mirrored < MIRROR_RATIO * plain, 1))
    partners = np.arange(len(plain))
    for first, second in pairs[np.argsort(mirrored[tuple(pairs.T)], kind="stable")]:
        if partners[first] == first and partners[second] == second:
            partners[first], partners[second] = second, first
    return partners
