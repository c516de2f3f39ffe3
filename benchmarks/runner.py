"""Time actlib, and write the table of book/benchmarks.md."""

import sys
import time
import traceback
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from importlib import import_module
from multiprocessing import get_context
from tempfile import TemporaryDirectory

from benchmarks import measure, page

GROUPS = ("peers", "commands", "evaluations", "scale", "live")
#: These are only printed, and run only when they are named.
EXTRAS = ("readers", "notebooks")


def parse_arguments() -> Namespace:
    parser = ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("groups", nargs="*", metavar="GROUP", help=f"of {GROUPS} (the default) and {EXTRAS}")
    add("-k", "--rows", action="append", metavar="TEXT", help="only rows with this in their name")
    add("--list", action="store_true", help="name the rows and run nothing")
    add("--quick", action="store_true", help="check on tiny inputs that the rows run; no page")
    add("--cpu-time", action="store_true", help="use CPU clocks, for a busy machine; no page")
    add("--save-notebooks", action="store_true", help="keep each notebook's fresh outputs")
    options = parser.parse_args()
    if unknown := set(options.groups) - {*GROUPS, *EXTRAS}:
        parser.error(f"there is no group {', '.join(sorted(unknown))}")
    if options.save_notebooks and "notebooks" not in options.groups:
        parser.error("--save-notebooks needs the group notebooks")
    return options


def list_rows(*groups: str) -> list[str]:
    return [name for group in groups for name in import_module(f"benchmarks.{group}").ROWS]


def run_row(group: str, name: str) -> list[str]:
    return import_module(f"benchmarks.{group}").ROWS[name]()


def start_process(options: Namespace) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, get_context("spawn"), measure.configure, (options,))


def run_group(group: str, options: Namespace) -> Iterator[str]:
    """Run a group in a process of its own, and yield each row's verdict."""
    process = start_process(options)
    try:
        for name in process.submit(list_rows, group).result():
            if options.rows and not any(text.lower() in name.lower() for text in options.rows):
                continue
            if options.list:
                print(f"{group}: {name}")
                yield ""
                continue
            start = time.perf_counter()
            try:
                cells = process.submit(run_row, group, name).result()
            except Exception as error:
                traceback.print_exc()
                cells = ["", "", "", measure.FAILED]
                if isinstance(error, BrokenProcessPool):
                    process = start_process(options)
            took = time.perf_counter() - start
            print(f"[{took:3.0f} s] {group}:", " | ".join([name, *cells]), flush=True)
            if group in GROUPS and not (options.quick or options.cpu_time):
                page.record([name, *cells[:2]], process.submit(list_rows, *GROUPS).result())
            yield cells[-1]
    except Exception:
        traceback.print_exc()
        yield measure.FAILED
    finally:
        process.shutdown()


def main() -> int:
    options, start = parse_arguments(), time.perf_counter()
    with TemporaryDirectory(prefix="actlib-benchmarks-") as options.scratch:
        verdicts = [
            each for group in options.groups or GROUPS for each in run_group(group, options)
        ]
    if not verdicts:
        sys.exit("No row has that name. --list shows them.")
    met, missed, failed = map(verdicts.count, (measure.MET, measure.MISSED, measure.FAILED))
    took = time.perf_counter() - start
    print(f"{len(verdicts)} rows in {took:.0f} s: {met} met, {missed} missed, {failed} failed.")
    return int(failed > 0)
