"""``actlib evaluate``."""

import json
import os
import warnings
from argparse import Namespace

import actlib
from actlib.cli.options import load_data, make_classifier
from actlib.cli.output import explain, inert, print_table
from actlib.inspection import count_labels


def run(arguments: Namespace) -> int:
    """Print a method's accuracy under a protocol."""
    name = arguments.data
    if name in actlib.datasets.NAMES and os.path.isdir(name):
        warnings.warn(f"Using the data set {name}. For the folder, write ./{name}", stacklevel=1)
    data = load_data(name, arguments)
    classifier, extra = make_classifier(data, arguments), {}
    if arguments.faults:
        table = actlib.evaluate_faults(classifier, data, arguments.protocol)
        extra = {"faults": [row._asdict() for row in table.results]}
    result = actlib.evaluate(classifier, data, arguments.protocol)
    if arguments.json:
        print(json.dumps(result.to_dict() | extra))
        return 0
    print_table(count_labels(data))
    print(inert(result.title))
    print_table(result.rows(lambda error: explain(error, arguments)), indent="  ")
    if arguments.per_class:
        print()
        print_table([(name, f"{x:6.1%}") for name, x in result.per_class.items()], indent="  ")
    if arguments.faults:
        print("\nAccuracy with one fault in each test clip, before and after the remedies")
        print_table(table.rows(), indent="  ")
    return 0
