"""Writes a file whole or not at all."""

import os
from pathlib import Path

from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _


def save(path: Path, content: bytes) -> None:
    draft = path.with_name(f"~${path.name}.tmp")
    try:
        draft.write_bytes(content)
        os.replace(draft, path)
    except PermissionError as error:
        message = _(
            "{path} cannot be written. If it is open in Excel or a PDF reader, close it and try again."
        )
        raise Refusal(message.format(path=path)) from error
    except OSError as error:
        raise Refusal(
            _("{path} cannot be written: {cause}").format(path=path, cause=error.strerror)
        ) from error
    finally:
        if os.path.exists(draft):
            draft.unlink()
