"""The outcome of an evaluation, and how it is shown."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import Any

import numpy as np

from actlib import __version__
from actlib.errors import together
from actlib.protocols import PROTOCOLS, Published, Split


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """What :func:`actlib.evaluate` found. Accuracies are fractions, from 0 to 1.

    Attributes
    ----------
    classes : list
        The actions, in the data set's order.
    names : list of str
        The name of every clip in the data set.
    labels : array of shape (clips,)
        The true label of every clip in the data set.
    subjects : array of shape (clips,), or None
        Who performed each clip, where that is known.
    splits : list of Split
    predictions : list of arrays
        For each split, the labels given to its test clips.
    cross_subject : bool
        Whether every split is known to test on people that it did not train on.
    times : dict
        Seconds spent in each stage.
    published : list of Published
        What the method's paper reports on this data set.
    unusable : dict
        The error of each clip that could not be used, by row. Its label is None, and so wrong.
    actlib_version : str
        The release that computed the result.
    """

    classifier: str
    data: str
    protocol: str
    classes: list[Any]
    names: list[str]
    labels: np.ndarray
    subjects: np.ndarray | None
    splits: list[Split]
    predictions: list[np.ndarray]
    cross_subject: bool
    times: dict[str, float]
    published: list[Published]
    caveat: str
    unusable: dict[int, Exception]
    actlib_version: str = __version__

    @cached_property
    def accuracies(self) -> np.ndarray:
        """The accuracy of each split."""
        pairs = zip(self.splits, self.predictions, strict=True)
        return np.array([np.mean(self.labels[split.test] == given) for split, given in pairs])

    @property
    def accuracy(self) -> float:
        """The mean over the splits."""
        return float(self.accuracies.mean())

    @property
    def spread(self) -> float:
        """The standard deviation over the splits, after averaging any action sets."""
        return float(np.mean(list(self._by_part.values()), axis=0).std())

    @property
    def per_part(self) -> dict[str, float]:
        """The mean accuracy of each action set. Empty for the other protocols."""
        return {part: float(values.mean()) for part, values in self._by_part.items() if part}

    @cached_property
    def confusion(self) -> np.ndarray:
        """Counts over all splits. Rows are true classes, and columns the labels given."""
        place = {name: number for number, name in enumerate(self.classes)}
        counts = np.zeros((len(place), len(place)), int)
        for true, given in zip(
            self._tested, np.concatenate(self.predictions).tolist(), strict=True
        ):
            if given is not None:
                counts[place[true], place[given]] += 1
        return counts

    @property
    def per_class(self) -> dict[Any, float]:
        """The share of each tested class's clips that were labelled right."""
        totals = Counter(self._tested)
        rows = zip(self.classes, self.confusion.diagonal(), strict=True)
        return {name: float(right / totals[name]) for name, right in rows if totals[name]}

    @property
    def per_subject(self) -> dict[Any, float]:
        """Each tested person's accuracy over all splits. Empty if the people are not known."""
        if self.subjects is None:
            return {}
        who = self.subjects[np.concatenate([split.test for split in self.splits])]
        right = np.concatenate(self.predictions) == self._tested
        return {person: float(right[who == person].mean()) for person in np.unique(who).tolist()}

    def plot(self, ax: Any = None) -> Any:
        """Draw the confusion matrix on ``ax``, or on a new figure, and return the axes."""
        from actlib import plot

        return plot.confusion(self.confusion, self.classes, ax=ax)

    def to_dict(self) -> dict[str, Any]:
        """Everything, as values that JSON can hold."""
        plain = ("classifier", "data", "protocol", "cross_subject", "accuracy", "spread")
        more = (
            "per_part",
            "per_class",
            "per_subject",
            "classes",
            "times",
            "caveat",
            "actlib_version",
        )
        return {
            **{name: getattr(self, name) for name in plain + more},
            "published": [figure._asdict() for figure in self.published],
            "unusable": {row: str(error) for row, error in self.unusable.items()},
            "confusion": self.confusion.tolist(),
            "splits": [
                {"accuracy": accuracy, "test": split.test.tolist(), "predictions": given.tolist()}
                for accuracy, split, given in zip(
                    self.accuracies.tolist(), self.splits, self.predictions, strict=True
                )
            ],
        }

    def __repr__(self) -> str:
        return "\n".join([self.title, *(f"  {name:<10} {text}" for name, text in self.rows())])

    def _repr_html_(self) -> str:
        left = 'style="text-align: left"'
        rows = "".join(
            f"<tr><th {left}>{escape(name)}</th><td {left}>{escape(text)}</td></tr>"
            for name, text in self.rows()
        )
        return (
            '<table class="tex2jax_ignore mathjax_ignore">'
            f'<tr><th colspan="2" {left}>{escape(self.title)}</th></tr>{rows}</table>'
        )

    @property
    def title(self) -> str:
        """What was evaluated on what."""
        return f"{self.classifier} on {self.data}, {len(self.labels)} clips"

    @property
    def _tested(self) -> list[Any]:
        return self.labels[np.concatenate([split.test for split in self.splits])].tolist()

    @property
    def _by_part(self) -> dict[str, np.ndarray]:
        parts = np.array([split.part for split in self.splits])
        return {part: self.accuracies[parts == part] for part in dict.fromkeys(parts.tolist())}

    def rows(self, explain: Callable[[Exception], str] = str) -> list[tuple[str, str]]:
        """The summary as (heading, text) pairs. ``explain`` words an unusable clip's error."""
        protocol = self.protocol
        if self.cross_subject or protocol == "leave-one-out":
            protocol += f": {PROTOCOLS[protocol]}" if protocol in PROTOCOLS else ""
        elif protocol in PROTOCOLS and protocol != "standard":
            protocol += ", with groups of clips in place of subjects"
        accuracy = f"{self.accuracy:.1%}"
        if len(self.splits) == 1 or self.protocol == "leave-one-out":
            accuracy += f" ({self.confusion.trace()} of {len(self._tested)} clips)"
        else:
            accuracy += f" ± {100 * self.spread:.1f} over {len(self.splits)} splits"
        rows = [("Protocol", protocol), ("Accuracy", accuracy)]
        rows += [(part, f"{value:.1%}") for part, value in self.per_part.items()]
        rows += [("Paper", f"{figure.percent}% ({figure.protocol})") for figure in self.published]
        weakest = sorted(self.per_class.items(), key=lambda item: item[1])[:3]
        if errors := [f"{name} {value:.0%}" for name, value in weakest if value < 1]:
            rows.append(("Weakest", ", ".join(errors)))
        if self.unusable:
            rows.append(("Unusable", f"{len(self.unusable)} clip(s), counted as wrong in a test:"))
            listing = explain(together(self.unusable.values(), heading=""))
            rows += [("", line) for line in listing.lstrip().split("\n")]
        if not self.cross_subject:
            rows.append(("Note", "Not cross-subject: expect less on people it has not seen."))
        if self.caveat:
            rows.append(("Note", self.caveat))
        stages = (f"{stage} {seconds:.2f} s" for stage, seconds in self.times.items())
        return [*rows, ("Time", ", ".join(stages))]
