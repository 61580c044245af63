"""Follows what binaries link to, so that only the libraries in use are shipped and none is forgotten."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from installer.tools import files_in, run

_BINARY = re.compile(r"\.(dll|pyd|exe|so(\.\d+)*)$")
_LINK = re.compile(r"^\s+(?:DLL Name:|NEEDED)\s+(\S+)$", re.MULTILINE)  # in objdump's words, for PE and ELF


def binaries_in(folder: Path) -> list[Path]:
    return [path for path in files_in(folder) if _BINARY.search(path.name)]


@cache
def _links(binary: Path) -> frozenset[str]:
    """In lower case, because Windows ignores case and so do its linkers."""
    headers = run("objdump", "--private-headers", binary)
    return frozenset(name.lower() for name in _LINK.findall(headers))


def needed_by(binaries: Iterable[Path], among: Iterable[Path]) -> set[Path]:
    """Those of `among` that the binaries link to, directly or not."""
    unused = {library.name.lower(): library for library in among}
    waiting = list(binaries)
    needed: set[Path] = set()
    while waiting:
        found = [unused.pop(name) for name in _links(waiting.pop()) if name in unused]
        needed.update(found)
        waiting += found
    return needed


def left_to_the_system(folder: Path) -> set[str]:
    """The names that are linked to in `folder` and are not in it."""
    binaries = binaries_in(folder)
    linked = {name for binary in binaries for name in _links(binary)}
    return linked - {binary.name.lower() for binary in binaries}
