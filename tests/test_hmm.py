import itertools

import numpy as np
import pytest

from actlib.hmm import REST, make_chains, viterbi

BOUT, PAUSE, SKIP = 0.7, 0.2, 0.4


def step_cost(entry, before, after):
    """The rules of the chapter, on states that are None, (class, "pause") or (class, phase)."""
    done = before is not None and before[1] in (2, "pause")
    if after is None:
        return 0 if before is None or done else np.inf
    if before is None:
        return entry[after[0]] + BOUT if after[1] == 0 else np.inf
    if before[0] != after[0]:
        return np.inf
    if after[1] == "pause":
        return PAUSE if done else np.inf
    if done and after[1] == 0:
        return entry[after[0]]
    return (
        np.inf if before[1] == "pause" else {0: 0, 1: 0, 2: SKIP}.get(after[1] - before[1], np.inf)
    )


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("ended", [True, False])
def test_the_path_is_the_best_of_all_paths(seed, ended):
    random = np.random.default_rng(seed)
    entry, gains = random.random(2), random.normal(0.3, 1.5, (4, 2, 3))
    states = [None, *itertools.product(range(2), [0, 1, 2, "pause"])]

    def total(path):
        gained = sum(gains[t][x] for t, x in enumerate(path) if x and x[1] != "pause")
        steps = itertools.pairwise([None, *path, *[None] * ended])
        return gained - sum(step_cost(entry, *step) for step in steps)

    path = viterbi(make_chains(entry, 3, BOUT, PAUSE, SKIP), gains, ended=ended)
    best = max(map(total, itertools.product(states, repeat=4)))
    assert total([states[state] for state in path]) == pytest.approx(best)


def test_a_class_of_infinite_cost_is_never_entered():
    chains = make_chains(np.array([np.inf]), 3, BOUT, PAUSE, SKIP)
    assert (viterbi(chains, np.full((9, 1, 3), 99.0)) == REST).all()
