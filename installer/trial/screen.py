"""A virtual X display, on which the program opens real windows."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

_PATIENCE_S = 180  # for a window, on a busy machine


@contextmanager
def virtual_screen() -> Iterator[str]:
    """The new display's name."""
    words = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1440x900x24"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        assert server.stdout
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


def shows_window(display: str, title: str) -> bool:
    """Waits for a window whose title matches."""
    search = ["timeout", str(_PATIENCE_S), "xdotool", "search", "--sync", "--onlyvisible", "--name", title]
    environment = os.environ | {"DISPLAY": display, "LC_ALL": "C.UTF-8"}
    return subprocess.run(search, env=environment, capture_output=True).returncode == 0
