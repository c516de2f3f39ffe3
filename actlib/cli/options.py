"""From the options that commands share to a data set, a classifier or a loaded model."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import actlib
from actlib.base import ClipClassifier
from actlib.cli.arguments import METHODS, READER_OPTIONS
from actlib.data.dataset import Dataset
from actlib.errors import InputError, Option
from actlib.io.layouts import read_layout
from actlib.io.reading import read_frame
from actlib.models import file as model_file
from actlib.parameters import POSITIVE, optional
from actlib.prepare.room import empty_room
from actlib.skeleton.layout import Layout
from actlib.skeleton.named_layouts import LAYOUTS, get_layout


def reader_options(arguments: Namespace) -> dict[str, Any]:
    """The readers' arguments that were given."""
    given = {name: getattr(arguments, name) for name in READER_OPTIONS}
    return {name: value for name, value in given.items() if value is not None}


def fps_option(arguments: Namespace) -> dict[str, Any]:
    """The frame rate, if it was given. It is true of these files alone, so is not remembered."""
    optional(POSITIVE).check(fps=arguments.fps)
    return {} if arguments.fps is None else {"fps": arguments.fps}


def open_model(arguments: Namespace) -> tuple[ClipClassifier, dict[str, Any]]:
    """Load the model, with the arguments for reading its clips."""
    classifier, remembered = model_file.read_model(arguments.model)
    if not isinstance(classifier, ClipClassifier):
        raise ValueError(f"{arguments.model} holds no classifier of clips. Open it in Python.")
    # An option that is given empty cancels the remembered one.
    options = {k: v for k, v in (remembered | reader_options(arguments)).items() if v}
    features = getattr(classifier.features_, "skeleton", classifier.features_)
    options["layout"] = getattr(features, "layout", None)
    _refuse_unused(classifier.kind, arguments)
    members: list[Any] = [classifier]
    if isinstance(classifier, actlib.FusionClassifier):
        # The unfitted members describe a clip, and the fitted ones score it.
        members = [classifier.depth, classifier.skeleton, classifier.depth_, classifier.skeleton_]
    # A model keeps its features with y up and without the room, so they suit the new settings.
    settings = {"depth": depth_settings(arguments)}
    if options["layout"] is not None:
        settings["skeleton"] = _skeleton_settings(options["layout"], arguments)
    for member in members:
        member.set_params(**settings[member.kind])
    classifier.set_params(n_jobs=arguments.jobs).check_parameters()
    return classifier, options | fps_option(arguments)


def files_by_kind(files: Sequence[str], kind: str) -> dict[str, Sequence[str]]:
    """The depth files, the skeleton files or both, for a model of this ``kind``."""
    if kind != "both":
        return {kind: files}
    if len(files) % 2:
        raise InputError("A fusion model takes pairs: DEPTH SKELETON DEPTH SKELETON ...")
    return {"depth": files[::2], "skeleton": files[1::2]}


def load_data(name: str | Path, arguments: Namespace) -> Dataset:
    """Load a named data set or a folder."""
    options = reader_options(arguments) | fps_option(arguments)
    if arguments.layout is not None:
        options["layout"] = layout_option(arguments)
    if arguments.pattern is not None:
        options["pattern"] = arguments.pattern
    return actlib.datasets.load(name, METHODS.get(arguments.method), **options)


def layout_option(arguments: Namespace) -> str | Layout | None:
    """The layout that was given, by name or as a file."""
    name = arguments.layout
    return name and (read_layout(name) if name.lower().endswith(".json") else name.lower())


def make_classifier(data: Dataset, arguments: Namespace) -> ClipClassifier:
    """Build the classifier that the options ask for, or the one that suits the data."""
    by_kind = {"depth": arguments.depth_default, "skeleton": "skeleton", "both": "fusion"}
    method = arguments.method or by_kind[data.kind]
    _refuse_unused(data.kind, arguments)
    classifier: ClipClassifier
    if data.kind == "depth":
        classifier = _depth_classifier(method, arguments)
    elif data.kind == "skeleton":
        classifier = _skeleton_classifier(method, data, arguments)
    else:
        classifier = actlib.FusionClassifier(
            _depth_classifier(method, arguments), _skeleton_classifier(method, data, arguments)
        )
    return classifier.set_params(n_jobs=arguments.jobs)


def _refuse_unused(kind: str, arguments: Namespace) -> None:
    unused = {"depth": ("layout", "up"), "skeleton": ("depth_range", "background")}
    for name in unused.get(kind, ()):
        if getattr(arguments, name, None) is not None:
            raise InputError(Option(name), f" does not apply to {kind} clips.")


def depth_settings(arguments: Namespace) -> dict[str, Any]:
    """The parameters of a depth classifier that the preparation options set."""
    background = arguments.background
    if background not in (None, "still"):
        background = _background(Path(background), arguments.axes)
    given = {
        "depth_range": arguments.depth_range and tuple(arguments.depth_range),
        "background": background,
        "check_room": False if arguments.no_room_check else None,
    }
    return {name: value for name, value in given.items() if value is not None}


def _skeleton_settings(layout: str | Layout, arguments: Namespace) -> dict[str, Any]:
    if arguments.up is not None:
        layout = replace(get_layout(layout), up=arguments.up)
    return {"layout": layout} | ({"check": False} if arguments.no_body_check else {})


def _depth_classifier(method: str, arguments: Namespace) -> ClipClassifier:
    make = actlib.StacogClassifier if method == "stacog" else actlib.StacogClassifier.robust
    return make(**depth_settings(arguments))


def _background(path: Path, axes: str | None) -> np.ndarray:
    """One frame of the room, from an image, an array of one frame or a whole clip."""
    try:
        frame = read_frame(path)
        return empty_room(actlib.read_depth(path, axes=axes)) if frame is None else frame
    except InputError as error:
        # These two options choose within the clips' files, and never reach this one.
        if any(isinstance(x, Option) and x.name in ("variable", "series") for x in error.args):
            cause = f"{path}: it holds several arrays or series. Save the empty room on its own."
            raise InputError(cause) from error
        raise


def _skeleton_classifier(method: str, data: Dataset, arguments: Namespace) -> ClipClassifier:
    if data.layout is None:
        raise InputError(
            f"The clips of {data.name} do not tell which tracker made them. Give ",
            Option("layout"),
            f", with one of {', '.join(LAYOUTS)} or a .json file of your own. To draft that file, "
            "run: actlib inspect FOLDER --save-layout layout.json",
        )
    make = actlib.NldsClassifier if method == "nlds" else actlib.SkeletonClassifier
    return make(**_skeleton_settings(data.layout, arguments))
