"""Compare results person by person (chapter "How far to trust a number")."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

from actlib.result import Evaluation

_COLUMNS = ("accuracy", "difference", "standard error", "95% low", "95% high")


@dataclass(frozen=True, repr=False)
class Comparison:
    """The table that :func:`actlib.compare` gives. It is in percent, as a paper's table is.

    Attributes
    ----------
    rows : dict
        For each result's name, its "accuracy", and its "difference" from the baseline with that
        difference's "standard error", "95% low" and "95% high". The baseline has only an accuracy.
    caption : str
        The data set, the protocol, the baseline and the number of people.
    """

    rows: dict[str, dict[str, float]]
    caption: str

    def to_pandas(self) -> Any:
        """Give the rows as a DataFrame. This needs pandas, which actlib does not install.

        For LaTeX, call its ``to_latex(float_format="%.1f", na_rep="", escape=True)``.
        """
        import pandas as pd

        return pd.DataFrame.from_dict(self.rows, orient="index")

    def __repr__(self) -> str:
        width = max(map(len, self.rows))
        lines = [self.caption, "  ".join([" " * width, *_COLUMNS])]
        for name, row in self.rows.items():
            cells = [f"{value:{len(column)}.1f}" for column, value in row.items()]
            lines.append("  ".join([name.ljust(width), *cells]))
        return "\n".join(lines)


def compare(results: Mapping[str, Evaluation]) -> Comparison:
    """Tabulate results, each with its difference from the last one, paired by person.

    People are the independent units, because one person's clips resemble each other and splits
    reuse the same people. Let d be a person's accuracy minus their accuracy under the baseline.
    The difference is the mean of d over the m tested people, and its standard error is
    std(d) / √m, with the sample's standard deviation. The 95% interval is Student's, with m - 1
    degrees of freedom. If it includes 0, these people do not settle which method is better.

    Each person counts equally, so the difference need not equal the gap between two accuracies.
    The intervals are not widened for making several comparisons.

    Parameters
    ----------
    results : dict of str to Evaluation
        Two or more results of :func:`actlib.evaluate` on the same clips and splits, by name. The
        last is the baseline. Clips are matched by their data set's name and their own, so a named
        data set's depth can be compared with its skeletons.

    Returns
    -------
    actlib.comparison.Comparison

    Raises
    ------
    ValueError
        If the clips or the splits differ, or fewer than two named people were tested.

    Examples
    --------
    >>> import actlib
    >>> data = actlib.datasets.load("synthetic", "skeleton", actions=["punch", "throw"])
    >>> ours = actlib.evaluate(actlib.SkeletonClassifier(), data)
    >>> other = actlib.evaluate(actlib.SkeletonClassifier(mirror=0), data)
    >>> list(actlib.compare({"ours": ours, "baseline": other}).rows["ours"])
    ['accuracy', 'difference', 'standard error', '95% low', '95% high']
    """
    if not isinstance(results, Mapping) or len(results) < 2:
        raise ValueError("Give two or more results by name, as in {'ours': a, 'baseline': b}.")
    *names, last = results
    baseline = results[last]
    theirs = baseline.per_subject
    people = len(theirs)
    if people < 2:
        raise ValueError(f"Pairing needs two or more named test subjects. {last!r} has {people}.")

    rows = {}
    for name in names:
        result = results[name]
        if _experiment(result) != _experiment(baseline):
            raise ValueError(
                f"{name!r} and {last!r} are not of the same clips and splits. "
                "Evaluate both on one data set, with one protocol."
            )
        gaps = [100 * (ours - theirs[person]) for person, ours in result.per_subject.items()]
        gap, error = float(np.mean(gaps)), float(stats.sem(gaps))
        margin = float(stats.t.ppf(0.975, people - 1)) * error
        values = 100 * result.accuracy, gap, error, gap - margin, gap + margin
        rows[name] = dict(zip(_COLUMNS, values, strict=True))
    rows[last] = {"accuracy": 100 * baseline.accuracy}
    caption = f"{baseline.data}, {baseline.protocol}: percent, minus {last} within {people} people"
    return Comparison(rows, caption)


def _experiment(result: Evaluation) -> list[Any]:
    """What two results must share for their people to be paired."""
    arrays = [result.names, result.labels, result.subjects]
    for split in result.splits:
        arrays += [np.sort(split.train), np.sort(split.test)]
    return [result.data, *(np.asarray(array).tolist() for array in arrays)]
