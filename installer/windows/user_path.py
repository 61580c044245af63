"""`user_path.py add|remove FOLDER`: edits the user's PATH, which NSIS would cut at 1,024 characters."""

import ntpath
import sys


def edited(path: str, folder: str, is_wanted: bool) -> str:
    """Leaves every other entry exactly as it was, so removing undoes adding."""
    entries = path.split(";") if path else []
    others = [entry for entry in entries if _plain(entry) != _plain(folder)]
    if is_wanted:
        others.append(folder)
    return ";".join(others)


def _plain(folder: str) -> str:
    return ntpath.normcase(folder).rstrip("\\")


if __name__ == "__main__" and sys.platform == "win32":
    import winreg

    action, folder = sys.argv[1:]
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
        try:
            path, kind = winreg.QueryValueEx(key, "Path")
        except FileNotFoundError:
            path = ""
            kind = winreg.REG_EXPAND_SZ
        winreg.SetValueEx(key, "Path", 0, kind, edited(path, folder, action == "add"))
