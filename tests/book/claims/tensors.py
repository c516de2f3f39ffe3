"""What the prose of tensors.ipynb says about the results of its cells."""

# %% stages
same = known.labels == "two hand wave"
assert same[likeness.argmax()] and code[same].sum() > code.sum() / 2

# %% forearm
assert preprocess.BODY_SPAN == 2.2

# %% tensor
assert model.get_params() == actlib.NldsClassifier().get_params()
assert Y.shape == (19, 9, 20)

# %% giant
assert np.allclose(to_tensor(giant), Y)

# %% forms
scores = forms["accuracy (%)"]
assert scores.idxmax() == "bones" and np.ptp(scores) < 6
assert set(scores.nsmallest(2).index) == {"2NJP", "2NRBD"}
assert round(len(data) / 100) == 3 and len(splits) == 10
assert len(tensors.adjacent_bones(layout)[0]) == 22

# %% choices
loss = effects.iloc[0] - effects
assert 1.7 < loss["no resampling"] < 3.3 and 0.5 < loss["turn each frame"] < 2
slight = ["no smoothing", "a radian counts as a metre", "shift 2 metres further"]
assert loss[slight].abs().max() < 1.1
