import json
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml
from scipy import stats
from sklearn.dummy import DummyClassifier

import actlib
from actlib.cli import main
from actlib.data.synthetic import make_dataset


def guess(data, protocol="ten-splits", seed=0):
    return actlib.evaluate(DummyClassifier(strategy="uniform", random_state=seed), data, protocol)


@pytest.fixture(scope="module")
def data():
    """Six people with unequal numbers of clips."""
    data = make_dataset("skeleton", subjects=6, takes=2, actions=["clap", "squat"], frames=8)
    return data.subset(np.arange(len(data)) % 7 > 0)


def test_the_interval_is_that_of_scipys_paired_test(data):
    results = {name: guess(data, seed=seed) for seed, name in enumerate(["a", "b", "base"])}
    personal = {}
    for name, result in results.items():
        marks = {person: [] for person in range(1, 7)}
        for split, given in zip(result.splits, result.predictions, strict=True):
            for row, label in zip(split.test, given, strict=True):
                marks[data.subjects[row]].append(100 * (label == data.labels[row]))
        personal[name] = [np.mean(each) for each in marks.values()]

    table = actlib.compare(results).to_pandas()

    assert list(table.index) == ["a", "b", "base"]
    for name in "ab":
        test = stats.ttest_rel(personal[name], personal["base"])
        accuracy, difference, error, *interval = table.loc[name]
        assert accuracy == pytest.approx(100 * results[name].accuracy)
        assert interval == pytest.approx(list(test.confidence_interval()))
        assert difference / error == pytest.approx(test.statistic)


def test_a_table_worked_by_hand_prints_without_pandas(monkeypatch):
    data = make_dataset("skeleton", subjects=4, takes=1, actions=["clap", "squat"], frames=8)
    base = actlib.evaluate(DummyClassifier(), data)
    (split,) = base.splits
    mended = np.where(data.subjects[split.test] == 2, data.labels[split.test], base.predictions[0])
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "pandas", None)
        table = actlib.compare({"ours": replace(base, predictions=[mended]), "base": base})
        _, _, first, second = str(table).splitlines()
    # Two people gain 50 and 0 points, and Student's quantile for two is tan(0.475π) = 12.706.
    assert first.split() == ["ours", "75.0", "25.0", "25.0", "-292.7", "342.7"]
    assert second.split() == ["base", "50.0"]
    latex = table.to_pandas().to_latex(float_format="%.1f", na_rep="", escape=True)
    assert "ours & 75.0 & 25.0" in latex and r"95\% low" in latex


def test_equal_results_differ_by_nothing(data):
    row = actlib.compare({"a": guess(data), "b": guess(data)}).rows["a"]
    assert row["95% low"] == row["95% high"] == 0


def test_other_clips_or_splits_are_refused(data):
    base = guess(data)
    fewer = [(split.train[1:], split.test) for split in base.splits]
    for other in (guess(data, "odd-even"), guess(data, fewer), guess(replace(data, subjects=None))):
        with pytest.raises(ValueError, match="'other' and 'base' are not of the same"):
            actlib.compare({"other": other, "base": base})


def test_other_takes_of_the_same_people_are_refused():
    data = make_dataset("skeleton", subjects=4, takes=2, actions=["clap", "squat"], frames=8)
    first, second = (guess(data.subset(np.arange(16) % 2 == take), "odd-even") for take in (0, 1))
    np.testing.assert_array_equal(first.labels, second.labels)
    with pytest.raises(ValueError, match="same clips"):
        actlib.compare({"first": first, "second": second})


@pytest.mark.parametrize("name", ["synthetic", "msr-action3d", "utd-mhad"])
def test_depth_is_compared_with_skeletons(real_data, name):
    kinds = ("depth", "skeleton", "both")
    results = {kind: guess(real_data(name, kind), "odd-even") for kind in kinds}
    assert actlib.compare(results).rows["depth"]["difference"] == 0


def test_it_needs_two_results_and_two_people(data):
    for results in ({"alone": guess(data)}, [guess(data)] * 2):
        with pytest.raises(ValueError, match="two or more results"):
            actlib.compare(results)
    for few in (replace(data, subjects=None), data.subset(data.subjects <= 2)):
        with pytest.raises(ValueError, match="named test subjects"):
            actlib.compare(dict.fromkeys("ab", guess(few, "odd-even")))


def test_the_command_results_models_and_citation_give_one_version(data, tmp_path, capsys):
    citation = yaml.safe_load((Path(__file__).parents[1] / "CITATION.cff").read_text())
    version = citation["version"]
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"actlib {version}\n"
    assert guess(data).to_dict()["actlib_version"] == version
    actlib.save(actlib.CRCClassifier().fit(np.eye(4), [0, 0, 1, 1]), tmp_path / "model")
    with zipfile.ZipFile(tmp_path / "model") as archive:
        assert json.loads(archive.read("model.json"))["actlib_version"] == version
