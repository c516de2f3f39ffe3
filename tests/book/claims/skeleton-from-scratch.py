"""What the prose of skeleton-from-scratch.ipynb says about the results of its cells."""

# %% setup
assert len(data.actions) == 10
assert all(np.isfinite(clip).all() and clip.any(axis=2).all() for clip in data.clips)

# %% stages
assert train[example] and np.abs(roots).max() < 0.75 + 1e-9
assert waves[np.argsort(codes[tested, by_action])[-2:]].all()

# %% agree
assert same.all() and round(len(same), -1) == 100

# %% exercise-2
assert matches

# %% exercise-3
assert sizes[1] > 1.2 * sizes[100] and abs(sizes[10] - sizes[100]) < 1
