import numpy as np
import pytest
from sklearn.pipeline import make_pipeline

import actlib
from actlib.errors import InputError, InputWarning


@pytest.fixture(scope="module")
def data():
    return actlib.datasets.load(
        "synthetic", "skeleton", actions=["clap", "squat", "punch", "throw"]
    )


def test_rows_tell_new_peoples_actions_apart(data, baseline):
    pipeline = make_pipeline(actlib.SkeletonFeatures(), actlib.CRCClassifier())
    odd = data.subjects % 2 == 1
    plain = baseline(data.clips[odd], data.labels[odd], data.clips[~odd], data.labels[~odd])
    # Features must not lose what the raw joints tell.
    assert actlib.evaluate(pipeline, data).accuracy >= plain


def test_clips_of_one_and_of_two_people_mix_in_any_order(data):
    one = data.clips[0]
    two = np.stack([one, data.clips[-1][[0] * len(one)] + 1], axis=1)
    features = actlib.SkeletonFeatures()
    alone = np.vstack([features.transform([clip]) for clip in (one, two, one)])
    np.testing.assert_allclose(features.transform([one, two[:, ::-1], one]), alone, atol=1e-6)
    assert features.describe([one, two])["people"].tolist() == [1, 2]


def test_fit_warns_when_everyone_lies_down(data):
    with pytest.warns(InputWarning, match="up='z'"):
        actlib.SkeletonClassifier().fit([x[..., [0, 2, 1]] for x in data.clips], data.labels)


@pytest.mark.parametrize("remedies", ["idle", ("idle", "tint")])
def test_unknown_remedies_are_refused(data, remedies):
    with pytest.raises(InputError, match=r"remedies= must be .*'tilt'"):
        actlib.SkeletonFeatures(remedies=remedies).transform(data.clips[:1])
