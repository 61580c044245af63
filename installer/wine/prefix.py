"""A new Windows under Wine, with the gaps in Wine filled so that the product runs unchanged."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path, PureWindowsPath

from installer.interpreter import fetch
from installer.tools import MINGW, run
from installer.trial.chat import LOOPBACK
from installer.trial.computer import PATIENCE_S, output_of

# Root could write to a read-only file, which no program on Windows can. So it gives up that right.
_WINE = ("setpriv", "--bounding-set=-dac_override", "wine") if os.geteuid() == 0 else ("wine",)
_FONT_FILE = Path("/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc")
_ICU_UNUSED = (
    *("UCNV_FROM_U_CALLBACK_SUBSTITUTE", "UCNV_TO_U_CALLBACK_SUBSTITUTE", "ucnv_cbFromUWriteUChars"),
    *("ucnv_cbToUWriteUChars", "ucnv_close", "ucnv_countAvailable", "ucnv_fromUCountPending"),
    *("ucnv_fromUnicode", "ucnv_getAvailableName", "ucnv_getFromUCallBack", "ucnv_getMaxCharSize"),
    *("ucnv_getName", "ucnv_getStandardName", "ucnv_getToUCallBack", "ucnv_reset", "ucnv_setFromUCallBack"),
    *("ucnv_setToUCallBack", "ucnv_toUCountPending", "ucnv_toUnicode"),
)
_COLOUR_PROFILES = (
    "CloseColorProfile",
    "GetColorProfileFromHandle",
    "OpenColorProfileW",
    "WcsCreateIccProfile",
)
# For each DLL that Wine lacks: its functions, and the one in stand_ins.c that answers for each.
_STAND_INS = {
    "bcryptprimitives": {"ProcessPrng": "fill_randomly"},
    "icuuc": {"ucnv_open": "refuse_converter"} | dict.fromkeys(_ICU_UNUSED, "do_nothing"),
    "mscms": dict.fromkeys(_COLOUR_PROFILES, "do_nothing"),
}


class Prefix:
    def __init__(self, scratch: Path, display: str) -> None:
        self._scratch = scratch
        self.display = display
        self.drive = scratch / "prefix" / "drive_c"
        self._environment = os.environ | {
            "DISPLAY": display,
            "LC_ALL": "C.UTF-8",
            "no_proxy": LOOPBACK,
            "WINEDEBUG": "-all",
            "WINEPREFIX": str(self.drive.parent),
            # No offers to download Mono or Gecko, and no entries in this computer's own menus.
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=;ucrtbase,mscms=n,b",
        }

    def prepare(self) -> None:
        self.run("winecfg", "-v", "win10")
        self.set_value(r"HKCU\Software\Wine\WineDbg", "ShowCrashDialog", "REG_DWORD", "0")
        self._borrow_fonts()
        self.wait()
        system = self.drive / "windows" / "system32"
        # Wine's own C runtime has no complex arithmetic, which NumPy needs.
        shutil.copy(fetch("win-64", self._scratch / "ucrt", "ucrt==10.0.26100.0") / "ucrtbase.dll", system)
        for name, exports in _STAND_INS.items():
            definition = self._scratch / f"{name}.def"
            definition.write_text("EXPORTS\n" + "".join(f"{real}={ours}\n" for real, ours in exports.items()))
            source = Path(__file__).with_name("stand_ins.c")
            run(f"{MINGW}-gcc", "-shared", source, definition, "-o", system / f"{name}.dll")

    def _borrow_fonts(self) -> None:
        if not _FONT_FILE.exists():
            raise SystemExit("The pictures need a Chinese font: apt install fonts-noto-cjk")
        for family in ("Segoe UI", "Microsoft YaHei UI", "SimSun", "宋体"):
            self.set_value(r"HKCU\Software\Wine\Fonts\Replacements", family, "REG_SZ", "Noto Sans CJK SC")

    def windows_path(self, path: Path) -> str:
        return str(PureWindowsPath("C:/", path.relative_to(self.drive)))

    def run(self, *words: str | Path, status: int = 0) -> str:
        """The program's output, once it has ended with `status`."""
        return output_of([*_WINE, *words], self._environment, self._scratch, status)

    def double_click(self, path: Path) -> None:
        # Wine looks for associations only among the machine's, where Windows reads the user's too.
        self.run("reg", "copy", r"HKCU\Software\Classes", r"HKLM\Software\Classes", "/s", "/f")
        # The window outlives this command, and would hold a pipe open.
        words = [*_WINE, "start", self.windows_path(path)]
        subprocess.run(
            words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=self._environment, check=True
        )

    def set_value(self, key: str, name: str, kind: str, value: str) -> None:
        self.run("reg", "add", key, "/v", name, "/t", kind, "/d", value, "/f")

    def user_values(self, key: str) -> dict[str, str]:
        """The values of a key under HKEY_CURRENT_USER, which are none if it does not exist."""
        self.wait()  # Wine saves the registry as its last program ends
        registry = (self.drive.parent / "user.reg").read_text("ascii")
        return _values(registry, key)

    def wait(self) -> None:
        """Until every program in this prefix has ended."""
        subprocess.run(["wineserver", "--wait"], env=self._environment, timeout=PATIENCE_S, check=True)

    def shut_down(self) -> None:
        subprocess.run(["wineserver", "--kill"], env=self._environment, timeout=PATIENCE_S)
        self.wait()


def _values(registry: str, key: str) -> dict[str, str]:
    """Wine writes `"name"="text"`, `@="text"` or `"name"=str(2):"text"`, with C's escapes."""
    heading = "\n[" + key.replace("\\", "\\\\") + "] "
    section = registry.partition(heading)[2].partition("\n\n")[0]
    found = re.findall(r'^(?:@|"(\w+)")=(?:str\(2\):)?(".*")$', section, re.MULTILINE)
    return {name: _unescaped(text) for name, text in found}


def _unescaped(text: str) -> str:
    r"""The escapes are JSON's, but for \x in place of \u."""
    return json.loads(re.sub(r"(\\\\)|\\x", lambda escape: escape[1] or r"\u", text))
