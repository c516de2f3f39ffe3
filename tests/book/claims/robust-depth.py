"""What the prose of robust-depth.ipynb says about the results of its cells."""

# %% ablation
whole, *lesser = worth.values()
assert max(lesser) < whole and max(lesser) < worth["without relief"] + 0.004

# %% leans
assert np.mean(leans > 0) > 0.8 and np.mean(abs(leans) < 0.05) < 0.1
assert mirror.LEAST_LEAN == -0.05

# %% mirrored
(alone, lost), (either, kept) = mirror_scores.values()
assert lost < 0.5 and kept > either - 0.03 and either > alone - 0.01

# %% synthetic
assert [names[c] for c, twin in enumerate(actor.twins_) if twin != c] == ["wave left", "wave right"]

# %% scenery
assert (scenery.STEP, scenery.NOISE, scenery.JOINED) == (0.03, 0.05, 3)
assert np.mean(stages["kept"] != clip) < 1e-4 and actlib.PrepareDepth().prepare_clip(clip) is clip

# %% wall-score
assert wall_scores["wall"] + 5 < wall_scores["no wall"] <= wall_scores["wall, removed"] + 1

# %% specks
assert np.mean(rough[clip[::3] == 0] > 0) > 0.02
assert np.mean(tidied != clip[::3]) < 1e-3

# %% algorithm
assert cosines[0] > 0.95 > cosines[1]
assert swipes.twins_.tolist() == [0, 1, 2] and in_a_mirror > 0.9
assert np.allclose(mirror.fit_side(doubled), 0)
