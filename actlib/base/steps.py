"""Estimators that check their own settings and state."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cache, reduce
from typing import Annotated, Any, Self, TypeVar, cast, dataclass_transform, get_type_hints

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from actlib.parameters import JOBS, Rule

#: The type of ``n_jobs``: a number of threads, -1 for every core, or None for joblib's choice.
Jobs = Annotated[int | None, JOBS]
Part = TypeVar("Part")


@dataclass_transform(eq_default=False)
def estimator(kw_only: bool = False) -> Callable[[type[Part]], type[Part]]:
    """Make a class's annotated fields its parameters. ``kw_only`` is as for a dataclass."""

    def decorate(cls: type[Part]) -> type[Part]:
        cls = dataclass(eq=False, repr=False, kw_only=kw_only)(cls)
        # The rules would fill the signature that help() prints. They stay on the fields.
        cls.__init__.__annotations__ = {}
        return cls

    return decorate


class Step(BaseEstimator):
    """A scikit-learn estimator whose parameters are dataclass fields annotated with rules.

    :func:`actlib.save` writes its :meth:`recipe` and its :meth:`state`, which is the attributes
    that end in an underscore. :func:`actlib.load` passes both to :meth:`restore`.
    """

    n_jobs: int | None = -1

    def check_parameters(self) -> None:
        """Raise ValueError for a setting that breaks its rule."""
        for name, rule in _rules(cast(Any, type(self))):
            rule.check(**{name: getattr(self, name)})

    def check_state(self) -> None:
        """Raise ValueError unless the settings and the fitted attributes fit each other."""
        self.check_parameters()

    def state(self) -> dict[str, Any]:
        """Give the fitted attributes by name."""
        return {k: v for k, v in vars(self).items() if k.endswith("_") and not k.startswith("_")}

    def recipe(self) -> dict[str, Any]:
        """Give the parameters that would build this step in any later release."""
        return self.get_params(deep=False)

    @classmethod
    def restore(cls, recipe: dict[str, Any], state: dict[str, Any]) -> Self:
        """Rebuild a step from its ``recipe`` and ``state``, which may come from anywhere."""
        step = cls(**recipe)
        if missing := step.get_params(deep=False).keys() - recipe.keys():
            raise ValueError(f"{cls.__name__} lacks {', '.join(sorted(missing))}")
        step.__dict__.update(state)
        if step.state().keys() != state.keys():
            raise ValueError(f"{cls.__name__} has a fitted attribute of no such name")
        if state:
            step.check_state()
        return step

    def make(self, part: type[Part], **others: Any) -> Part:
        """Build a step of class ``part`` from the settings of the same names, and ``others``."""
        names = (field.name for field in fields(part))  # type: ignore[arg-type]
        return part(**{name: vars(self)[name] for name in names if name in vars(self)} | others)

    def with_jobs(self, n_jobs: int | None) -> Self:
        """Give a shallow copy, fitted if this one is, that uses ``n_jobs`` threads."""
        copied = object.__new__(type(self))  # copy.copy would go through scikit-learn's pickling
        copied.__dict__.update(vars(self), n_jobs=n_jobs)
        return copied


class Head(ClassifierMixin, Step):
    """A classifier of rows. A subclass supplies :meth:`learn` and :meth:`score_classes`.

    Attributes
    ----------
    classes_ : array of shape (classes,)
        The labels, sorted.
    n_features_in_ : int
        The length of a row. With ``kernel="precomputed"`` it is the number of training rows.
    """

    def learn(self, X: np.ndarray, targets: np.ndarray) -> None:
        """Set the fitted attributes from checked rows ``X`` and ``targets`` 0 … classes − 1."""
        raise NotImplementedError

    def score_classes(self, X: np.ndarray) -> np.ndarray:
        """Give checked rows ``X`` their (rows, classes) scores, of which the highest wins."""
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from ``X`` of shape (rows, features) and labels ``y`` of shape (rows,)."""
        self.check_parameters()
        rows, labels = validate_data(self, X, y, dtype=[np.float64, np.float32])
        if self._precomputed and rows.shape[0] != rows.shape[1]:
            raise ValueError(f"A precomputed kernel must be square, not {rows.shape}.")
        self.classes_, targets = number_classes(labels)
        self.learn(rows, targets)
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Score the rows ``X``: (rows, classes), or (rows,) in favour of the second of two."""
        return as_decision(self.score_classes(self._check_rows(X)))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Label the rows ``X``."""
        winners = self.score_classes(self._check_rows(X)).argmax(axis=1)
        return self.classes_[winners]

    def _check_rows(self, X: ArrayLike) -> np.ndarray:
        """Return ``X`` as finite rows of the length that was trained on, or raise ValueError."""
        check_is_fitted(self)
        return validate_data(self, X, dtype=[np.float64, np.float32], reset=False)

    def check_state(self) -> None:
        super().check_state()
        check_classes(self.classes_)

    @property
    def _precomputed(self) -> bool:
        return getattr(self, "kernel", None) == "precomputed"

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self._precomputed
        return tags


def inner_products(rows: np.ndarray, train: np.ndarray | None) -> np.ndarray:
    """``rows @ train.T`` in double precision. Without ``train`` the rows are that already."""
    if train is None:
        return np.asarray(rows, float)
    # A few columns at a time, so that rows in single precision are never copied whole.
    parts = (np.s_[:, start : start + 4096] for start in range(0, rows.shape[1], 4096))
    return reduce(
        np.add, (rows[part].astype(float) @ train[part].astype(float).T for part in parts)
    )


def number_classes(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give the sorted classes among ``labels``, and each label's place among them."""
    # scikit-learn takes one example a class for a regression problem, so it sees each one thrice.
    check_classification_targets(np.tile(labels, 3))
    classes, targets = np.unique(labels, return_inverse=True)
    if len(classes) < 2:
        raise ValueError(f"Training needs at least 2 classes; got {len(classes)} class(es).")
    return classes, targets


def as_decision(scores: np.ndarray) -> np.ndarray:
    """Put (rows, classes) ``scores`` in the shape of scikit-learn's ``decision_function``."""
    return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores


def check_classes(classes: np.ndarray) -> None:
    """Raise ValueError unless ``classes``, read from a file, are two or more different labels."""
    if classes.ndim != 1 or not len(np.unique(classes)) == len(classes) >= 2:
        raise ValueError("the labels are not two or more different values")


def check_arrays(arrays: Any, lengths: dict[str, int], /, **shapes: tuple[Any, ...]) -> None:
    """Raise ValueError unless named arrays have the types and shapes that compiled code assumes.

    Parameters
    ----------
    arrays : mapping
        Such as a step's :meth:`~Step.state`, or descriptors.
    lengths : dict
        The known lengths of named axes. The others are added as they are met.
    **shapes : (dtype, axis, ...)
        An axis is a length or a name. The dtype "class" means each of 0 … classes − 1.
    """
    for name, (dtype, *axes) in shapes.items():
        array = arrays[name]
        if not isinstance(array, np.ndarray) or array.ndim != len(axes):
            raise ValueError(f"{name} is not an array of {len(axes)} axes")
        wanted = tuple(
            lengths.setdefault(axis, length) if isinstance(axis, str) else axis
            for axis, length in zip(axes, array.shape, strict=True)
        )
        if array.shape != wanted:
            raise ValueError(f"{name} has the shape {array.shape}, but the settings need {wanted}")
        if dtype == "class":
            if array.dtype.kind != "i" or np.unique(array).tolist() != [*range(lengths["classes"])]:
                raise ValueError(f"{name} does not number the {lengths['classes']} classes")
        elif array.dtype != dtype or (array.dtype.kind == "f" and not np.isfinite(array).all()):
            raise ValueError(f"{name} does not hold finite numbers of type {np.dtype(dtype)}")


@cache
def _rules(step: Any) -> list[tuple[str, Rule]]:
    hints = get_type_hints(step, include_extras=True).items()
    marks = ((name, mark) for name, hint in hints for mark in getattr(hint, "__metadata__", ()))
    return [(name, mark) for name, mark in marks if isinstance(mark, Rule)]
