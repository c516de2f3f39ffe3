"""From the options that commands share to a data set, a classifier or a loaded model."""

from argparse import Namespace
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
from actlib.prepare.room import empty_room
from actlib.skeleton.layout import Layout
from actlib.skeleton.named_layouts import LAYOUTS, get_layout


def reader_options(arguments: Namespace) -> dict[str, Any]:
    """The readers' arguments that were given."""
    given = {name: getattr(arguments, name) for name in READER_OPTIONS}
    return {name: value for name, value in given.items() if value is not None}


def open_model(arguments: Namespace) -> tuple[ClipClassifier, dict[str, Any]]:
    """Load the model, with the arguments for reading its clips."""
    classifier, remembered = model_file.read_model(arguments.model)
    if not isinstance(classifier, ClipClassifier):
        raise ValueError(f"{arguments.model} holds no classifier of clips. Open it in Python.")
    # An option that is given empty cancels the remembered one.
    options = {k: v for k, v in (remembered | reader_options(arguments)).items() if v}
    features = getattr(classifier.features_, "skeleton", classifier.features_)
    options["layout"] = getattr(features, "layout", None)
    return classifier.set_params(n_jobs=arguments.jobs), options


def load_data(name: str | Path, arguments: Namespace) -> Dataset:
    """Load a named data set or a folder."""
    options = reader_options(arguments)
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
    unused = {"depth": ("layout", "up"), "skeleton": ("depth_range", "background")}
    for name in unused.get(data.kind, ()):
        if getattr(arguments, name) is not None:
            raise InputError(Option(name), f" does not apply to {data.kind} clips.")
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


def _depth_classifier(method: str, arguments: Namespace) -> ClipClassifier:
    background = arguments.background
    if background not in (None, "still"):
        background = _background(Path(background), arguments.axes)
    make = actlib.StacogClassifier if method == "stacog" else actlib.StacogClassifier.robust
    return make(
        depth_range=arguments.depth_range and tuple(arguments.depth_range),
        background=background,
        check_room=not arguments.no_room_check,
    )


def _background(path: Path, axes: str | None) -> np.ndarray:
    """One frame of the room, from an image, an array of one frame or a whole clip."""
    frame = read_frame(path)
    return empty_room(actlib.read_depth(path, axes=axes)) if frame is None else frame


def _skeleton_classifier(method: str, data: Dataset, arguments: Namespace) -> ClipClassifier:
    if data.layout is None:
        raise ValueError(
            f"The clips of {data.name} do not tell which tracker made them. Give --layout, with "
            f"one of {', '.join(LAYOUTS)} or a .json file of your own. To draft that file, run: "
            "actlib inspect FOLDER --save-layout layout.json"
        )
    up = arguments.up
    layout = data.layout if up is None else replace(get_layout(data.layout), up=up)
    make = actlib.NldsClassifier if method == "nlds" else actlib.SkeletonClassifier
    return make(layout=layout, check=not arguments.no_body_check)
