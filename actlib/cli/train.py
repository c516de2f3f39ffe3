"""``actlib train``."""

import os
import tempfile
from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np

import actlib
from actlib.cli.arguments import METHODS
from actlib.cli.options import fps_option, layout_option, load_data, make_classifier, reader_options
from actlib.cli.output import inert, print_table
from actlib.data.takes import holds_takes
from actlib.inspection import count_labels
from actlib.models import file as model_file

_SUSPECTS_SHOWN = 10


def run(arguments: Namespace) -> int:
    """Fit a classifier to all the clips, and save it."""
    output = Path(arguments.output).expanduser()
    _check_output(output, arguments.force)
    name = arguments.data
    options: dict[str, Any] = reader_options(arguments) | fps_option(arguments)
    options["layout"] = layout_option(arguments)
    if arguments.spans or (not arguments.pattern and holds_takes(Path(name), **options)):
        options |= {"unit": arguments.unit, "tier": arguments.tier}
        takes = actlib.stream.load_takes(
            name, arguments.spans, METHODS.get(arguments.method), **options
        )
        data = actlib.stream.cut_takes(takes)
        print_table(count_labels(data))
        classifier = actlib.stream.fit_takes(make_classifier(data, arguments), takes)
    else:
        data = load_data(Path(name) if os.path.isdir(name) else name, arguments)
        if data.test_fold is not None and (data.test_fold == -1).any():
            print(f"The test part of {np.sum(data.test_fold != -1)} clips is left out.")
            data = data.subset(data.test_fold == -1)
        print_table(count_labels(data))
        classifier = make_classifier(data, arguments).fit(data.clips, data.labels, data.subjects)
    # A file may have appeared during training.
    _check_output(output, arguments.force)
    model_file.save(classifier, output, reader_options=reader_options(arguments))
    print(inert(f"Trained {type(classifier).__name__} on {repr(data)[1:-1]}."))
    if classifier.skipped_:
        print(f"Of those, {len(classifier.skipped_)} could not be used. The warning lists them.")
    if restored := getattr(getattr(classifier, "skeleton_", classifier), "restored_", None):
        print(f"The actions differ by {' and '.join(restored)}, so the model keeps that.")
    if data.subjects is None:
        print("Name the subjects, and its probabilities are calibrated for new people.")
    if suspects := classifier.suspects_:
        print(
            f"{len(suspects)} clip(s) looked like another action when held out. Check these first:"
        )
        shown = [(x.name, x.label, x.likelier, f"{x.probability:.2f}") for x in suspects]
        header = ("clip", "labelled", "looks like", "probability")
        print_table([header, *shown[:_SUSPECTS_SHOWN]], indent="  ")
    print(inert(f"Saved {output} ({output.stat().st_size / 1e6:.1f} MB)."))
    return 0


def _check_output(path: Path, force: bool) -> None:
    """Fail now, not after training, if the model could not be written or would replace a file."""
    target = model_file.destination(path)
    if target.exists() and not force:
        raise FileExistsError(f"{path} exists. Choose another name, or replace it with --force.")
    with model_file.blaming(path):
        tempfile.TemporaryFile(dir=target.parent).close()
