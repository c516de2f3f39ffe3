"""The recursion of :func:`actlib.hmm.viterbi`."""

import numpy as np

from actlib._kernels import compiled


@compiled()
def best_path(
    gains: np.ndarray, steps: np.ndarray, costs: np.ndarray, first: np.ndarray, last: np.ndarray
) -> np.ndarray:
    """The best states for (frames, states) ``gains``. ``first`` and ``last`` score the two ends."""
    frames, states = gains.shape
    came_from = np.zeros((frames, states), np.int32)
    before, now = first.copy(), np.empty(states)
    for t in range(frames):
        now[:] = -np.inf
        for step in range(len(costs)):
            source, target = steps[step, 0], steps[step, 1]
            if before[source] - costs[step] > now[target]:
                now[target], came_from[t, target] = before[source] - costs[step], source
        for state in range(states):
            before[state] = now[state] + gains[t, state]
    path, state = np.empty(frames, np.int64), 0
    for other in range(states):
        if before[other] + last[other] > before[state] + last[state]:
            state = other
    for t in range(frames - 1, -1, -1):
        path[t], state = state, came_from[t, state]
    return path
