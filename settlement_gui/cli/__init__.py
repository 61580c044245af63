"""The `settlement` commands: parse, call a workflow, print."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence

from settlement_gui.cli.arguments import parser
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import system_language, use_language

REFUSED = 2


def main(words: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    gc.set_threshold(200_000)  # a command makes many objects and few cycles
    atexit.register(gc.freeze)  # nor need they be searched for on the way out
    given = parser().parse_args(words)
    use_language(given.language or system_language())
    from settlement_gui.cli import commands  # after parsing, so that --help needs no NumPy

    try:
        getattr(commands, f"run_{given.command}")(given)
        sys.stdout.flush()
    except Refusal as refusal:
        print(refusal, file=sys.stderr)
        return REFUSED
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    return 0
