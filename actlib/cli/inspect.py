"""``actlib inspect``."""

from argparse import Namespace
from pathlib import Path

import numpy as np

from actlib.cli.arguments import METHODS
from actlib.cli.options import depth_settings, fps_option, layout_option, reader_options
from actlib.cli.output import explain, inert, print_table, report
from actlib.errors import together
from actlib.inspection import Inspection, inspect
from actlib.io.layouts import layout_json
from actlib.prepare.depth import PrepareDepth


def run(arguments: Namespace) -> int:
    """Say what was understood. The status is 1 if anything cannot be read."""
    found = inspect(
        arguments.path,
        METHODS.get(arguments.method),
        pattern=arguments.pattern,
        up=arguments.up,
        check=not arguments.no_body_check,
        prepare_depth=PrepareDepth(**depth_settings(arguments)),
        spans=arguments.spans,
        unit=arguments.unit,
        tier=arguments.tier,
        layout=layout_option(arguments),
        **reader_options(arguments) | fps_option(arguments),
    )
    print(inert(arguments.path))
    print_table(found.facts, indent="  ")
    for title, messages in (("Notes", found.notes), ("Looks wrong", found.doubts)):
        if messages:
            print(title)
            lines = explain(together(messages, heading=""), arguments).lstrip().split("\n")
            print(*(f"  {inert(line)}" for line in lines), sep="\n")
    if not (found.doubts or found.errors):
        print("Nothing looks wrong.")
    for error in found.errors:
        report("error", explain(error, arguments))
    if arguments.save_layout and found.example is not None:
        if found.layout is None:
            raise ValueError("--save-layout does not apply to depth clips.")
        # A layout that someone has mended by hand must not be lost.
        with Path(arguments.save_layout).open("x", encoding="utf-8") as file:
            file.write(layout_json(found.layout))
        print(inert(f"Saved {arguments.save_layout}. Use it with --layout."))
    if arguments.plot and found.example is not None:
        _plot(found, found.example, arguments.plot)
    return int(bool(found.errors))


def _plot(found: Inspection, clip: np.ndarray, file: str) -> None:
    from matplotlib.figure import Figure

    from actlib import plot

    people = [clip] if clip.ndim == 3 else clip.swapaxes(0, 1)[:3]
    figure = Figure((8 * len(people), 6), layout="constrained")
    for person, ax in zip(people, figure.subplots(1, len(people), squeeze=False)[0], strict=True):
        if found.layout is None:
            plot.depth(person[found.frame], ax=ax)
        else:
            plot.skeleton(person, found.layout, names=True, frame=found.frame, ax=ax)
    figure.savefig(file, dpi=130)
    print(inert(f"Drew frame {found.frame} in {file}."))
