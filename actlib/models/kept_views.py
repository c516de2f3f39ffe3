"""Skeleton models that began in format 1, which kept its clips' views and not their paths.

Paths cannot be recovered from views, so such a model keeps them in every later format too.
"""

from typing import Any

import numpy as np

from actlib.base import Descriptors
from actlib.parameters import Rule
from actlib.skeleton import classifier
from actlib.skeleton.comparison import Comparison
from actlib.skeleton.views import FRAMES, VIEWS, describe_paths


def holds_views(kept: Any) -> bool:
    """Whether a model's ``kept`` clips are views."""
    return isinstance(kept, Descriptors) and "posture" in kept.source


class _Comparison(Comparison):
    def views(self, described: Descriptors) -> tuple[dict[str, np.ndarray], np.ndarray]:
        if not holds_views(described):
            return super().views(described)
        return {name: described[name] for name in VIEWS}, np.arange(len(described))[:, None]


class SkeletonClassifier(classifier.SkeletonClassifier):
    """An :class:`actlib.SkeletonClassifier` that may keep views. Fitted again, it keeps paths."""

    @property
    def comparison_(self) -> Comparison:
        return _Comparison(*super().comparison_)

    def _usual_paths(self, described: Descriptors) -> np.ndarray:
        return described["paths"] if holds_views(self.train_) else super()._usual_paths(described)

    def _kept_shapes(self) -> dict[str, tuple[Any, ...]]:
        if not holds_views(self.train_):
            return super()._kept_shapes()
        # The views fit no other settings than they were made with.
        settings = self.people_, self.spacing, self.warping_frames, self.warp_poses
        Rule("those of format 1", (1, 0, FRAMES, True).__eq__).check(settings=settings)
        views = describe_paths(np.ones((FRAMES, len(self._body.inner), 3)), self._body, spacing=0)
        return {name: ("f4", "clips", *view.shape) for name, view in views.items()}
