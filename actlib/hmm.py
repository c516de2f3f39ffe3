"""A hidden Markov model with a chain of phases for each action, and its Viterbi path.

The chapter "Finding and counting actions" derives both.
"""

from typing import NamedTuple

import numpy as np

from actlib._kernels.alignment import best_path

#: The state of "no action".
REST = 0


class Chains(NamedTuple):
    """The states and the allowed steps of the model. Build it with :func:`make_chains`.

    Attributes
    ----------
    phases : array of shape (classes, K)
        The state of each phase of each class.
    pauses : array of shape (classes,)
        The state between two repetitions of each class.
    classes : array of shape (states,)
        The class of each state, and −1 for rest.
    steps : array of shape (steps, 2)
        From which state to which.
    costs : array of shape (steps,)
        Each step's negative log-probability, up to a constant.
    """

    phases: np.ndarray
    pauses: np.ndarray
    classes: np.ndarray
    steps: np.ndarray
    costs: np.ndarray


def make_chains(entry: np.ndarray, length: int, bout: float, pause: float, skip: float) -> Chains:
    """Join one left-to-right chain for each class to a common state of rest.

    Parameters
    ----------
    entry : array of shape (classes,)
        The cost of a repetition. It is infinite for a class that is never to be reported.
    length : int
        K, the phases of a chain.
    bout : float
        The further cost of a repetition that follows rest, or another class.
    pause : float
        The cost of each frame between two repetitions of a bout.
    skip : float
        The cost of leaving out a phase, as a quick repetition must.

    References
    ----------
    Rabiner (1989), on connected-word recognition.
    """
    states = 1 + np.arange(len(entry) * (length + 1)).reshape(len(entry), length + 1)
    steps = [(REST, REST, 0.0)]
    for (*chain, paused), cost in zip(states.tolist(), entry.tolist(), strict=True):
        for stride, price in (0, 0.0), (1, 0.0), (2, skip):
            steps += [(a, b, price) for a, b in zip(chain, chain[stride:], strict=False)]
        steps.append((REST, chain[0], cost + bout))
        for done in chain[-1], paused:
            steps += [(done, chain[0], cost), (done, paused, pause), (done, REST, 0.0)]
    classes, table = np.arange(-1, states.size) // (length + 1), np.array(steps)
    pairs, costs = table[:, :2].astype(int), table[:, 2].copy()
    return Chains(states[:, :-1], states[:, -1], classes, pairs, costs)


def viterbi(chains: Chains, gains: np.ndarray, start: int = REST, ended: bool = True) -> np.ndarray:
    """Find the likeliest states: V_t(j) = g_t(j) + max_i [V_{t−1}(i) − cost(i, j)].

    Parameters
    ----------
    chains : Chains
    gains : array of shape (frames, classes, K)
        g for each phase. Rest and the pauses gain nothing.
    start : int
        The state before the first frame.
    ended : bool
        Whether the recording ends here, so that the path cannot stop part of the way along a chain.

    Returns
    -------
    array of shape (frames,)

    Examples
    --------
    >>> chains = make_chains(np.array([0.5]), 2, bout=0, pause=1, skip=0)
    >>> gains = np.array([[-1, -1], [1, -1], [-1, 1], [1, -1], [-1, 1], [-1, -1]])
    >>> viterbi(chains, gains[:, None]).tolist()
    [0, 1, 2, 1, 2, 0]
    """
    table = np.zeros((len(gains), len(chains.classes)))
    table[:, chains.phases] = gains
    first, last = np.full(table.shape[1], -np.inf), np.zeros(table.shape[1])
    first[start] = 0
    if ended:
        last[chains.phases[:, :-1]] = -1e9  # finite, since the frames may be too few to leave
    return best_path(table, chains.steps, chains.costs, first, last)
