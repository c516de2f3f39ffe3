"""What the steps for skeleton clips share."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from actlib.base import ClipTransformer, Descriptors
from actlib.base.transformer import report_odd
from actlib.errors import InputError, Message
from actlib.prepare import checks
from actlib.skeleton.layout import Layout
from actlib.skeleton.named_layouts import get_layout


class SkeletonTransformer(ClipTransformer):
    """A transformer of skeleton clips, which has the settings ``layout`` and ``check``.

    Its descriptors hold each clip's :func:`~actlib.prepare.checks.survey`.
    """

    kind = "skeleton"
    holds_gil = True
    layout: str | Layout | None
    check: bool

    def fit(self, X: Sequence[Any] | Descriptors, y: Any = None) -> Self:
        """Learn what is normal from the training clips ``X``. ``y`` are their labels."""
        super().fit(X)
        self.normal_ = self._for(X).learn_normal(self.describe(X))
        return self

    def fit_transform(self, X: Sequence[Any] | Descriptors, y: Any = None) -> np.ndarray:
        """Do :meth:`fit` on the clips ``X`` and labels ``y``, then turn the clips into rows."""
        described = super().fit(X).describe(X)
        return self.fit(described, y)._for(X).to_rows(described)

    def transform(self, X: Sequence[Any] | Descriptors) -> np.ndarray:
        """Turn the clips ``X`` into (clips, features), and check them if there was a fit."""
        described, worker = self.describe(X), self._for(X)
        report_odd(worker.find_odd(described, getattr(self, "normal_", None)), described["name"])
        return worker.to_rows(described)

    def find_unusable(self, described: Descriptors) -> dict[int, Exception]:
        counts, names = described["coordinates"], described["name"]
        usual = np.bincount(counts).argmax()
        cause = f"its joints have {5 - usual} coordinates, and most clips' have {usual}."
        odd = np.flatnonzero(counts != usual).tolist()
        return {row: InputError(f"{names[row]}: ", cause) for row in odd} | described.errors

    def learn_normal(self, described: Descriptors) -> np.ndarray | None:
        checks.check_coordinates(described["coordinates"])
        return checks.learn_normal(described, get_layout(self.layout)) if self.check else None

    def find_odd(self, described: Descriptors, normal: np.ndarray | None) -> dict[int, Message]:
        if not self.check or normal is None:
            return {}
        return checks.find_odd(described, normal, get_layout(self.layout))
