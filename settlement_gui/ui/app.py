"""`settlement-gui`: checks for a display, sets the application up, and opens the window."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from settlement_gui.domain.jobs import use_one_blas_thread
from settlement_gui.domain.language import LANGUAGES, _, system_language, use_language


def _parser() -> argparse.ArgumentParser:
    purpose = "Monitor and forecast settlement around excavations."
    parser = argparse.ArgumentParser(prog="settlement-gui", description=purpose)
    parser.add_argument("project", nargs="?", type=Path, metavar="PROJECT")
    parser.add_argument("--demo", action="store_true", help="open a simulated site")
    parser.add_argument("--language", choices=LANGUAGES)
    purpose = "check this computer, and save a picture of each page"
    parser.add_argument("--self-test", type=Path, metavar="FOLDER", help=purpose)
    return parser


def _has_display() -> bool:
    names = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return sys.platform != "linux" or any(map(os.environ.get, names))


def main(words: Sequence[str] | None = None) -> int:
    given = _parser().parse_args(words)
    if not _has_display():
        if not given.self_test:
            use_language(given.language or system_language())
            message = _(
                "There is no display to open a window on; `settlement demo FOLDER` runs the demo without one."
            )
            print(message, file=sys.stderr)
            return 2
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    use_one_blas_thread()

    if given.self_test:
        from settlement_gui.ui.self_test import run_self_test

        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        return run_self_test(given.self_test, given.language)
    from settlement_gui.ui.shell import Shell

    shell = Shell(language=given.language)
    if given.demo:
        shell.window.files.demo()
    elif given.project:
        shell.window.files.open(given.project)
    return shell.run()


if __name__ == "__main__":
    raise SystemExit(main())
