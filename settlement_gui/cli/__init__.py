"""The `settlement` commands: parse, call a workflow, print."""

import atexit
import gc
import io
import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import import_module

from settlement_gui.domain.jobs import Refusal, use_one_blas_thread
from settlement_gui.domain.language import _, system_language, use_language

REFUSED = 2
# The modules of `commands`, in the order of `--help`.
_SUBJECTS = (
    "importing",
    "alarms",
    "forecasts",
    "reports",
    "project",
    "field",
    "programme",
    "structures",
    "notices",
    "research",
)


def _parser(wanted: str) -> ArgumentParser:
    """Once it has the command that is wanted, it loads no more."""
    top = ArgumentParser(prog="settlement", description="Monitor and forecast settlement around excavations.")
    subparsers = top.add_subparsers(required=True, metavar="COMMAND")
    for subject in _SUBJECTS:
        if wanted not in subparsers.choices:
            import_module(f"settlement_gui.cli.commands.{subject}").add_commands(subparsers)
    return top


def _drop_output() -> None:
    """Otherwise Python would try again to write what is left, and fail, on its way out."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def main(words: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    use_one_blas_thread()
    gc.set_threshold(200_000)  # a command makes many objects and few cycles
    atexit.register(gc.freeze)  # nor need they be searched for on the way out
    words = sys.argv[1:] if words is None else words
    given = _parser(words[0] if words else "").parse_args(words)
    use_language(given.language or system_language())
    try:
        given.run(given)
        sys.stdout.flush()
    except Refusal as refusal:
        print(refusal, file=sys.stderr)
        return REFUSED
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        _drop_output()
    except OSError as error:  # as when standard output is a file on a full disk
        if not error.filename:
            _drop_output()
        print(f"{error.filename or _('The output cannot be written')}: {error.strerror}", file=sys.stderr)
        return REFUSED
    except KeyboardInterrupt:
        return 130
    return 0
