"""The ``actlib`` command."""

import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from actlib.cli.arguments import make_parser
from actlib.cli.output import explain, report

# As a shell reports SIGINT and SIGPIPE.
_INTERRUPTED, _PIPE_CLOSED = 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = make_parser().parse_args(argv)
    try:
        # Imported late, so that --help and a mistyped option are answered at once.
        command = import_module(f"actlib.cli.{arguments.command}")

        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: report(
                "warning", explain(message, arguments)
            )
            status: int = command.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except KeyboardInterrupt:
        return _INTERRUPTED
    except (ValueError, OSError, MemoryError) as error:
        report("error", explain(error, arguments))
        return 1
    return status
