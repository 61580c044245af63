"""Writes a file whole or not at all."""

import errno
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _


def save(path: Path, content: bytes, is_flushed: bool = True) -> None:
    """The writers work in memory, so this is the one place where a disk can fail them."""
    draft = path.with_name(f"~${path.name}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(content)
            if is_flushed:  # a share or a stick may own up to being full only now
                file.flush()
                os.fsync(file.fileno())
        os.replace(draft, path)
    except OSError as error:
        raise Refusal(_explanation(error).format(path=path, cause=error.strerror)) from error
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def scratch_file(name: str, content: bytes) -> Iterator[Path]:
    """For a library that reads only from a file."""
    try:
        folder = tempfile.TemporaryDirectory()
    except OSError as error:
        raise Refusal(_explanation(error).format(path=name, cause=error.strerror)) from error
    with folder:
        path = Path(folder.name) / name
        save(path, content, is_flushed=False)
        yield path


def _explanation(error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return _("{path} was not written, because the disk is full. Free some space, or save it elsewhere.")
    if isinstance(error, PermissionError):
        return _("{path} cannot be written. If it is open in Excel or a PDF reader, close it and try again.")
    return _("{path} cannot be written: {cause}")
