"""Follows what binaries link to, so that only the libraries in use are shipped and none is forgotten."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from installer.tools import files_in, run


def binaries_in(folder: Path) -> list[Path]:
    return [each for each in files_in(folder) if re.search(r"\.(dll|pyd|exe|so(\.\d+)*)$", each.name)]


@cache
def _links(binary: Path) -> frozenset[str]:
    """In lower case, because Windows ignores case and so do its linkers."""
    headers = run("objdump", "--private-headers", binary)
    return frozenset(map(str.lower, re.findall(r"^\s+(?:DLL Name:|NEEDED)\s+(\S+)$", headers, re.MULTILINE)))


def needed_by(binaries: Iterable[Path], among: Iterable[Path]) -> set[Path]:
    """Those of `among` that the binaries link to, directly or not."""
    unused, waiting, needed = {each.name.lower(): each for each in among}, list(binaries), set()
    while waiting:
        found = [unused.pop(name) for name in _links(waiting.pop()) if name in unused]
        needed.update(found)
        waiting += found
    return needed


def left_to_the_system(folder: Path) -> set[str]:
    """The names that are linked to in `folder` and are not in it."""
    binaries = binaries_in(folder)
    return {name for each in binaries for name in _links(each)} - {each.name.lower() for each in binaries}
