"""The skeleton paper's method, from clip to label."""

from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from actlib.base import ClipClassifier, Descriptors, Scores, estimator
from actlib.base.descriptors import MAX_TABULATED_CLIPS
from actlib.base.steps import check_arrays
from actlib.errors import InputError, Option
from actlib.parallel import map_tasks
from actlib.parameters import number, one_of, optional, whole
from actlib.prepare.checks import check_coordinates
from actlib.skeleton import grassmann, lds
from actlib.skeleton.dictionary import learn_dictionary
from actlib.skeleton.ltbsvm import TangentBundleClassifier
from actlib.skeleton.named_layouts import get_layout
from actlib.skeleton.nlds_features import NldsFeatures, NldsSettings
from actlib.skeleton.parts import divide
from actlib.skeleton.repetitions import check_repetitions, keep_repetitions
from actlib.skeleton.sparse import SparseCodingClassifier

# The size of the dictionary that is learned when there are too many clips to serve as atoms.
_LEARNED_ATOMS = 600


@estimator(kw_only=True)
class NldsClassifier(NldsSettings, ClipClassifier):
    """Nonnegative tensor → NTD → dynamical system → sparse code on the Grassmann manifold.

    Each of the paper's ablations is a setting. The defaults were chosen by cross-validation
    within the odd subjects of four data sets (chapter "The nLDS method on the benchmarks").
    A class scores minus the squared error that its atoms leave, as a share of the clip's own.

    Parameters
    ----------
    layout, form, turn, frames, smoothing, margin, signed, angle_weight, check
        How the tensor is made. See :class:`actlib.TensorFeatures`.
    decomposition, order, ranks, iterations, start, centre, ridge, cyclic, stabiliser
        How the system is identified. See :class:`actlib.NldsFeatures`, as for the next two.
    radius, horizon
        The bound on its spectral radius, and which Grassmann manifold it lies on.
    rule : {"sparse", "ltbsvm"}
        Classify by class residuals, or by a tangent-bundle SVM. The SVM needs a ``horizon``,
        and takes at most 3000 training clips.
    penalty : float
        The lasso's λ.
    atoms_per_class : int, optional
        Learn this many atoms from each class. By default up to 3000 training clips are
        themselves the atoms. From more, about 600 atoms are learned, so that time and memory
        stay linear in the number of clips.
    n_jobs : int or None
        The number of threads. -1 is every core.

    Attributes
    ----------
    features_ : NldsFeatures
    atoms_ : Descriptors
        The dictionary's systems, as the arrays "nlds_A" and "nlds_C". Not with the SVM.
    head_ : SparseCodingClassifier or TangentBundleClassifier
    coordinates_ : array of shape (1,)
        Whether the training clips had 2 or 3 coordinates a joint.
    classes_, sharpness_, threshold_, suspects_
        See :class:`actlib.base.ClipClassifier`.

    References
    ----------
    The skeleton paper (2019), doi:10.1155/2019/8940807.

    Examples
    --------
    >>> import actlib
    >>> data = actlib.datasets.load("synthetic", "skeleton")
    >>> classifier = actlib.NldsClassifier().fit(data.clips[::2], data.labels[::2])
    >>> bool(classifier.score(data.clips[1::2], data.labels[1::2]) > 0.8)
    True
    """

    kind = "skeleton"
    one_shot_logit = 45.0

    rule: Annotated[str, one_of("sparse", "ltbsvm")] = "sparse"
    penalty: Annotated[float, number(1e-6, 1e6)] = 0.3
    atoms_per_class: Annotated[int | None, optional(whole(1, MAX_TABULATED_CLIPS))] = None

    _dictionary_rounds = 5

    def tensor(self, clip: ArrayLike) -> np.ndarray:
        """Preprocess one ``clip`` into its (rows, columns, frames) tensor. It needs no fitting."""
        return self._checked_features().tensor(clip)

    def system(self, clip: ArrayLike) -> lds.FittedSystem:
        """Identify one ``clip``'s stable system. It needs no fitting."""
        return self._checked_features().system(clip)

    def make_features(self) -> NldsFeatures:
        return self.make(NldsFeatures)

    def learn(self, described: Descriptors, targets: np.ndarray) -> None:
        check_coordinates(described["coordinates"])
        self.coordinates_ = described["coordinates"][:1]
        self.repetitions_: Descriptors | None = None
        many = len(described) > MAX_TABULATED_CLIPS
        self.head_: Any
        if self.rule == "ltbsvm":
            if many:
                raise ValueError(f"LTBSVM takes at most {MAX_TABULATED_CLIPS} training clips.")
            bases = described["nlds_C"]
            self.head_ = TangentBundleClassifier(bases.shape[2]).fit(_flat(bases), targets)
            return
        self.atoms_ = described.only("nlds_A", "nlds_C")
        if many or self.atoms_per_class:
            self.atoms_, targets = self._learn_atoms(described, targets)
        gram = self.atoms_.compare(self.atoms_, _kernel, self.n_jobs)
        self.head_ = self.make(SparseCodingClassifier, kernel="precomputed").fit(gram, targets)

    def score_classes(self, described: Descriptors) -> Scores:
        check_coordinates(self.coordinates_, described["coordinates"])
        if self.rule == "ltbsvm":
            scores = self.head_.score_classes(_flat(described["nlds_C"]))
        else:
            similarity = described.compare(self.atoms_, _kernel, self.n_jobs)
            explained = self.head_.with_jobs(self.n_jobs).score_classes(similarity)
            scores = explained / _points(described).dimension[:, None] - 1
        return Scores(scores, scores.max(axis=1))

    def calibrate(self, described: Descriptors, held_out: Scores) -> None:
        super().calibrate(described, held_out)
        self.repetitions_ = keep_repetitions(described, self.targets_, 1, self._retiming(described))

    def _sketch(self, described: Descriptors) -> np.ndarray:
        # C depends on the basis of the states, and CCᵀ does not.
        C = described["nlds_C"]
        return _flat(C @ C[:, :: 1 + C.shape[1] // 12].mT)

    def _stand_in(self) -> Self:
        # Learning a dictionary is the slow part, so a calibration fold keeps its first atoms.
        fold_model = super()._stand_in()
        fold_model._dictionary_rounds = 0
        if self.rule == "sparse" and len(self.atoms_) < len(self.targets_):
            fold_model.atoms_per_class = int(np.bincount(self.head_.targets_).max())
        return fold_model

    def check_parameters(self) -> None:
        super().check_parameters()
        if self.rule == "ltbsvm" and self.horizon is None:
            raise InputError(
                Option("rule", "ltbsvm"),
                " works on the finite manifold. Give ",
                Option("horizon"),
                ".",
            )

    def check_state(self) -> None:
        super().check_state()
        shapes, lengths = self.features_.shapes(), {"classes": len(self.classes_)}
        check_arrays(self.state(), lengths, coordinates_=("u1", 1))
        if self.repetitions_ is not None:
            body = divide(get_layout(self.features_.layout))
            check_repetitions(self.repetitions_, body, len(self.classes_))
        if self.rule == "ltbsvm":
            check_arrays(
                self.head_.state(), lengths, means_=("f8", "classes", *shapes["nlds_C"][2:])
            )
        else:
            check_arrays(self.atoms_, lengths, **shapes)
            check_arrays(self.head_.state(), lengths, targets_=("class", "clips"))

    def _learn_atoms(self, described: Descriptors, targets: np.ndarray) -> tuple[Descriptors, Any]:
        classes = range(targets.max() + 1)
        wanted = self.atoms_per_class or max(1, _LEARNED_ATOMS // len(classes))
        counts = np.minimum(np.bincount(targets), wanted)
        # In this order the dictionary does not depend on the one in which the clips were given.
        order = np.argsort(described["fingerprint"][:, -1], kind="stable")

        def learn(label: int) -> grassmann.Points:
            own = _points(described[order[targets[order] == label]])
            return learn_dictionary(own, counts[label], self.penalty, self._dictionary_rounds)[0]

        parts = list(map_tasks(learn, classes, self.n_jobs))
        A, C = (
            np.concatenate([part.A for part in parts]),
            np.concatenate([part.C for part in parts]),
        )
        return Descriptors({"nlds_A": A, "nlds_C": C}), np.repeat(classes, counts)


def _flat(bases: np.ndarray) -> np.ndarray:
    return bases.reshape(len(bases), -1)


def _points(described: Descriptors) -> grassmann.Points:
    return grassmann.Points(described["nlds_A"], described["nlds_C"])


def _kernel(first: Descriptors, second: Descriptors, n_jobs: int | None) -> np.ndarray:
    return grassmann.kernel(_points(first), None if first is second else _points(second), n_jobs)
