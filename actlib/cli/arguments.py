"""The command's arguments and help. Only the standard library is imported here."""

import re
from argparse import ArgumentParser, ArgumentTypeError

from actlib import __version__

#: The kind of clip that each method takes.
METHODS = {
    "stacog": "depth",
    "stacog-robust": "depth",
    "nlds": "skeleton",
    "skeleton": "skeleton",
    "fusion": "both",
}
#: The options that go to the readers. A model file remembers them.
READER_OPTIONS = ("variable", "axes", "fields", "joint_order", "people", "series")
#: The arguments in Python whose option has another name.
RENAMED = {
    "check": "--no-body-check",
    "check_room": "--no-room-check",
    "kind": "--method",
    "n_jobs": "--jobs",
}

_DETECT_FORMATS = {
    "csv": "CSV, not a table",
    "json": "JSON",
    "srt": "SubRip subtitles",
    "vtt": "WebVTT subtitles",
}
_PROTOCOLS = (
    *("standard", "odd-even", "first-half", "ten-splits", "all-splits", "action-sets"),
    *("leave-one-out", "leave-subject-out"),
)
_DATA = (
    "a folder of labelled clips, or msr-action3d, utd-mhad, utkinect, g3d, n-ucla, sbu, sfinge or "
    "synthetic"
)


def make_parser() -> ArgumentParser:
    """Build the parser. Its result also holds ``flags``, the options that each command has."""
    parser = ArgumentParser(
        prog="actlib", description="Recognise actions in depth clips and skeletons."
    )
    parser.add_argument("--version", action="version", version=f"actlib {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str) -> ArgumentParser:
        return commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")

    evaluate = command("evaluate", "measure a method's accuracy on a data set")
    evaluate.add_argument(
        "data", nargs="?", default="synthetic", metavar="DATA", help=f"{_DATA} (the default)"
    )
    evaluate.add_argument(
        "--protocol",
        choices=_PROTOCOLS,
        metavar="P",
        help=f"which clips train and which test: {', '.join(_PROTOCOLS)} "
        "(default: standard where there is one, else odd-even)",
    )
    evaluate.add_argument("--per-class", action="store_true", help="list each action's accuracy")
    evaluate.add_argument(
        "--faults",
        action="store_true",
        help="give the test clips each fault of a rough recording, and list what it costs",
    )
    evaluate.add_argument("--json", action="store_true", help="print the whole result as JSON")
    _add_classifier_options(evaluate, depth_default="stacog")

    train = command("train", "train on labelled clips and save the model")
    train.add_argument("data", metavar="FOLDER", help=_DATA)
    train.add_argument("-o", "--output", required=True, metavar="MODEL", help="the file to write")
    train.add_argument("--force", action="store_true", help="replace MODEL if it exists")
    _add_classifier_options(train, depth_default="stacog-robust")
    _add_span_options(
        train,
        "--spans",
        "learn from uncut recordings, whose actions this table marks: CSV, ELAN, BORIS or Audacity "
        "(default: FOLDER/spans.csv if there is one)",
    )

    detect = command("detect", "find and count the actions in long recordings")
    _add_model_and_files(detect, "recordings", "RECORDING")
    outputs = detect.add_mutually_exclusive_group()
    for name, what in _DETECT_FORMATS.items():
        outputs.add_argument(
            f"--{name}", dest="format", action="store_const", const=name, help=f"print {what}"
        )
    detect.add_argument("--timeline", metavar="PICTURE", help="draw it in a .png, .svg or .pdf")
    detect.add_argument(
        "--strictness",
        type=float,
        default=1.0,
        metavar="S",
        help="more gives fewer false alarms and more misses (default: 1)",
    )
    detect.add_argument(
        "--live", action="store_true", help="decide frame by frame, as if the recording were live"
    )
    _add_span_options(detect, "--truth", "score the result against this table of true spans")

    predict = command("predict", "label clips with a saved model")
    _add_model_and_files(predict, "clips", "CLIP")
    predict.add_argument(
        "--explain", action="store_true", help="show the nearest training clips and the body parts"
    )
    formats = predict.add_mutually_exclusive_group()
    formats.add_argument("--csv", action="store_true", help="print CSV, not a table")
    formats.add_argument("--json", action="store_true", help="print JSON, with every probability")

    inspect = command(
        "inspect", "say what is understood of a clip or a folder, and what looks wrong"
    )
    inspect.add_argument("path", metavar="PATH", help="a clip, or a folder of clips")
    inspect.add_argument(
        "--plot",
        nargs="?",
        const="inspect.png",
        metavar="IMAGE",
        help="draw a frame, with its joints named (default: %(const)s)",
    )
    inspect.add_argument(
        "--save-layout", metavar="JSON", help="write the layout, or a draft where none is known"
    )
    _add_data_options(inspect, "which kind of clip to read, where there are two")
    _add_span_options(inspect, "--spans", "tables of spans (default: PATH/spans.csv)")

    for each in (evaluate, train, predict, detect):
        each.add_argument(
            "--jobs", type=_jobs, default=-1, metavar="N", help="threads (default: every core)"
        )
    flags = {}
    for name, each in commands.choices.items():
        _add_preparation_options(each)
        _add_reader_options(each)
        flags[name] = set(re.findall(r"--[a-z-]+", each.format_usage()))
    parser.set_defaults(flags=flags)
    return parser


def _add_model_and_files(parser: ArgumentParser, name: str, metavar: str) -> None:
    parser.add_argument("model", metavar="MODEL", help="a file from actlib train or actlib.save")
    parser.add_argument(
        name,
        nargs="+",
        metavar=metavar,
        help="a file or a folder of frames; for a fusion model, depth and skeleton in turn",
    )


def _add_data_options(parser: ArgumentParser, method_help: str) -> None:
    parser.add_argument(
        "--pattern",
        help="where a folder's paths have the action, subject or split, such as "
        "'{subject}/{action}_{take}'",
    )
    parser.add_argument("--method", choices=METHODS, help=method_help)
    parser.add_argument(
        "--layout",
        metavar="NAME",
        help="kinect1, kinect2, azure, openni, mediapipe, mediapipe-hand, mediapipe-holistic, "
        "coco17, coco18, coco-wholebody, body25, h36m, leap, or a .json file of your own",
    )


def _add_span_options(parser: ArgumentParser, flag: str, purpose: str) -> None:
    timing = parser.add_argument_group("uncut recordings")
    timing.add_argument(flag, nargs="+", action="extend", metavar="TABLE", help=purpose)
    timing.add_argument(
        "--unit", choices=("s", "ms", "frames"), help="of the table's times, if its header has none"
    )
    timing.add_argument("--tier", metavar="NAME", help="which of ELAN's tiers or BORIS's subjects")


def _add_classifier_options(parser: ArgumentParser, depth_default: str) -> None:
    parser.set_defaults(depth_default=depth_default)
    _add_data_options(
        parser, f"by default {depth_default} for depth, skeleton for skeletons and fusion for pairs"
    )


def _add_preparation_options(parser: ArgumentParser) -> None:
    skeletons = parser.add_argument_group("skeletons")
    skeletons.add_argument("--up", metavar="AXIS", help="another up axis, as in --up=z or --up=-y")
    skeletons.add_argument(
        "--no-body-check",
        action="store_true",
        help="accept skeletons that seem upside down or out of order",
    )
    room = parser.add_argument_group("depth that shows the room")
    room.add_argument(
        "--depth-range",
        nargs=2,
        type=float,
        metavar=("NEAR", "FAR"),
        help="keep these depths, in the clips' unit",
    )
    room.add_argument(
        "--background",
        metavar="CLIP",
        help="keep what is in front of this frame or clip of the empty room, or give 'still'",
    )
    room.add_argument(
        "--no-room-check", action="store_true", help="accept clips that seem to show the room"
    )


def _add_reader_options(parser: ArgumentParser) -> None:
    reading = parser.add_argument_group("where a file leaves it open")
    reading.add_argument("--fps", type=float, help="frames a second, whatever the files say")
    reading.add_argument("--variable", metavar="NAME", help="which array is the clip")
    reading.add_argument("--axes", help="an array's axes, such as rows,columns,frames")
    reading.add_argument("--fields", help="a joint's values: xy, xyc, xyz or xyzc")
    reading.add_argument(
        "--joint-order",
        type=_joint_order,
        metavar="ORDER",
        help="msr, utd, or the file's number for each joint of the layout, such as 3,2,1,0,...",
    )
    reading.add_argument("--people", type=int, metavar="N", help="keep the N who move most")
    reading.add_argument("--series", metavar="TEXT", help="what one camera's frames are named by")


def _jobs(text: str) -> int:
    if text != "-1" and not (text.isdecimal() and int(text) > 0):
        raise ArgumentTypeError(f"expected a number from 1, or -1 for every core, not {text!r}")
    return int(text)


def _joint_order(text: str) -> str | list[int]:
    numbers = text.replace(",", " ").split()
    return list(map(int, numbers)) if all(map(str.isdecimal, numbers)) else text
