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
    layout: str | Layout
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

    def learn_normal(self, described: Descriptors) -> np.ndarray | None:
        check_coordinates(described["coordinates"])
        return checks.learn_normal(described, get_layout(self.layout)) if self.check else None

    def find_odd(self, described: Descriptors, normal: np.ndarray | None) -> dict[int, Message]:
        if not self.check or normal is None:
            return {}
        return checks.find_odd(described, normal, get_layout(self.layout))


def check_coordinates(*counts: np.ndarray) -> None:
    """Refuse a mixture of 2D and 3D clips, whose labels would be wrong without any sign of it."""
    if np.ptp(np.concatenate(counts)):
        raise InputError(
            "Clips with 2 coordinates a joint cannot be compared with clips that have 3. "
            "Use clip[..., :2] both to train and to predict. If a third value was taken for a "
            "score but is z, use a layout such as 'coco17-3d'."
        )
