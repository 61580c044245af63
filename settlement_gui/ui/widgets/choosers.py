"""Asking for files and folders."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from settlement_gui.domain.language import _


def _chosen(dialog: QFileDialog, mode: QFileDialog.FileMode) -> list[Path]:
    dialog.setFileMode(mode)
    # Qt's own Chinese lacks these two.
    dialog.setLabelText(QFileDialog.DialogLabel.LookIn, _("Look in:"))
    dialog.setLabelText(QFileDialog.DialogLabel.FileType, _("Type:"))
    paths = [Path(name) for name in dialog.selectedFiles()] if dialog.exec() else []
    dialog.deleteLater()
    return paths


def ask_path(
    parent: QWidget, title: str, filters: str, suggestion: Path | str = "", to_save: bool = False
) -> Path | None:
    """A file to save gets its suffix before the dialog checks whether it exists."""
    dialog = QFileDialog(parent, title, str(suggestion), filters)
    if to_save:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(Path(suggestion).suffix[1:])
    mode = QFileDialog.FileMode.AnyFile if to_save else QFileDialog.FileMode.ExistingFile
    return next(iter(_chosen(dialog, mode)), None)


def ask_paths(parent: QWidget, title: str, filters: str, folder: str) -> list[Path]:
    return _chosen(QFileDialog(parent, title, folder, filters), QFileDialog.FileMode.ExistingFiles)


def ask_folder(parent: QWidget, title: str, folder: str) -> Path | None:
    return next(iter(_chosen(QFileDialog(parent, title, folder), QFileDialog.FileMode.Directory)), None)


def file_name(text: str) -> str:
    """Text that every file system takes as a name."""
    kept = "".join(" " if char in '\\/:*?"<>|' or not char.isprintable() else char for char in text)
    return kept.strip(" .")[-100:] or "_"
