# %% cell-4
assert np.array_equal(subjects, depth.subjects) and len(splits) == 252
assert all(np.ptp(values) > 10 for values in percent.values())
assert np.mean(percent["STACOG"] < percent["STACOG"][odd]) > 0.85
assert published["STACOG"] < percent["STACOG"][odd] and percent["nLDS"].max() < published["nLDS"]

# %% cell-8
assert np.isclose(measured.std(), by_people, rtol=0.01) and by_people > 2 * by_clips

# %% cell-10
assert all(2.5 < values.std(ddof=1) / np.sqrt(5) < 5 for values in personal.values())

# %% compare
lead = comparison.rows["STACOG"]
assert 1.5 < lead["difference"] < 2.5 and lead["95% low"] < 0 < lead["95% high"]
assert round((lead["95% high"] - lead["difference"]) / lead["standard error"], 1) == 2.3
assert personal["STACOG"].idxmin() != personal["nLDS"].idxmin()

# %% cell-14
assert 0.5 < peeking - honest < 3
assert 100 * tested.max() - honest > 5

# %% cell-17
errors = {whose: 100 - score for whose, score in leaked.items()}
assert 0.35 < errors["their own"] / errors["nobody's"] < 0.65
assert abs(leaked["another person's"] - leaked["nobody's"]) < 2.5

# %% cross-val
assert np.isclose(100 * strangers.item(), percent["nLDS"][odd], atol=0.4)
assert acquaintances.mean() > strangers.mean() + 0.03

# %% cell-20
assert abs(100 * leave_one_out.accuracy - 97.1) < 0.4 and not leave_one_out.cross_subject

# %% copies
standard, control, mended = scores.values()
assert standard[0] == control[0] == 100 and mended[0] < 30 and standard[1] < 50
assert standard[2] - mended[2] > 10 and abs(standard[2] - control[2]) < 2
assert 0.19 < copied.mean() < 0.21

# %% this-book
assert 3 < high - low < 4.4

# %% cell-23
assert needed > 2 * len(people)

# %% cell-25
assert 0.3 < np.sqrt(2 * np.log(R)) - bias < 0.7
