# %% score
assert np.mean(ours == truth) > 0.5

# %% agree
assert (ours == theirs).all() and np.median(cosines) > 0.999

# %% same-crop
assert cosines[worst] < 0.99 and cosine > 0.999

# %% exercise-3
assert min(similarity["another unit"], similarity["shifted"]) > 0.999
assert similarity["mirrored"] < 0.9
