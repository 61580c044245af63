"""Runs the system's programs, and clears files away."""

import shlex
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

MINGW = "x86_64-w64-mingw32"

_HOW_TO_GET = {
    "debootstrap": "apt install debootstrap",
    "dpkg-deb": "apt install dpkg",
    "icotool": "apt install icoutils",
    "makensis": "apt install nsis",
    "micromamba": "follow the installation page of the Mamba project",
    "objdump": "apt install binutils",
    "rsvg-convert": "apt install librsvg2-bin",
    "uv": "pip install uv",
    "wine": "apt install wine wine64",
    "xdotool": "apt install xdotool",
    "Xvfb": "apt install xvfb",
    f"{MINGW}-gcc": "apt install gcc-mingw-w64-x86-64",
}


def require(*programs: str) -> None:
    missing = [f"  {program}: {_HOW_TO_GET[program]}" for program in programs if not shutil.which(program)]
    if missing:
        raise SystemExit("\n".join(["These programs are needed and are not on the PATH:", *missing]))


def run(*words: str | Path, cwd: Path | None = None) -> str:
    """The program's output. A failure ends the build, with what the program said."""
    done = subprocess.run(words, cwd=cwd, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise SystemExit(f"{shlex.join(map(str, words))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def remove(paths: Iterable[Path]) -> None:
    for path in list(paths):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def fresh(folder: Path) -> Path:
    remove([folder])
    folder.mkdir(parents=True)
    return folder


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def matching(folder: Path, patterns: Iterable[str]) -> list[Path]:
    return [path for pattern in patterns for path in folder.glob(pattern)]


def megabytes(path: Path) -> float:
    return _size_bytes(path) / 1e6


def kibibytes(path: Path) -> int:
    """The unit in which both Windows and Debian record an installed size."""
    return round(_size_bytes(path) / 1024)


def _size_bytes(path: Path) -> int:
    files = files_in(path) if path.is_dir() else [path]
    return sum(file.stat().st_size for file in files)
