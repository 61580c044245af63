"""From a file to its sheets. Its first bytes say what kind it is, since its name often lies."""

import csv
import hashlib
import io
import re
import struct
import zipfile
import zlib
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from python_calamine import CalamineError, PasswordError

from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import N_, _
from settlement_gui.importing.choices import ENCODINGS
from settlement_gui.importing.files import documents, limits, looks, text, workbooks
from settlement_gui.importing.files.sheet import Sheet
from settlement_gui.importing.findings import Question

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".et", ".ods")
SUFFIXES = (*WORKBOOK_SUFFIXES, ".csv", ".tsv")  # of reports, surely
_READ_AHEAD = 3  # files
_ZIP = b"PK"
_COMPOUND = b"\xd0\xcf\x11\xe0"  # the container of xls, et, doc, and any workbook with a password
# Excel 2 to 4, as some loggers write.
_EARLY_XLS = (b"\x09\x00\x04\x00", b"\x09\x02\x06\x00", b"\x09\x04\x06\x00")
_NOT_READ = {
    rb"%PDF": N_("This is a PDF, whose figures cannot be read for certain. Ask for the workbook."),
    rb"\x89PNG|\xff\xd8\xff|GIF8|II\*\x00": N_("This is a picture, not a table."),
    rb"Rar!|7z\xbc\xaf|\x1f\x8b": N_("This is an archive. Unpack it, and import the files in it."),
    rb"\{\\rtf": N_("This is an older Word document. Save it as .docx."),
    rb'(\xef\xbb\xbf)?\s*"(GROUP",|\*\*PROJ)': N_(
        "This is an AGS file, which is not read. Export its readings as a table."
    ),
    rb"SQLite format": N_("This is a database or a project, not a report."),
}
_DAMAGE = (
    *(CalamineError, zipfile.BadZipFile, zlib.error, csv.Error, struct.error),
    *(EOFError, ValueError, LookupError, SyntaxError, OverflowError, RuntimeError, OSError),
)


class Contents(NamedTuple):
    sheets: list[Sheet]
    digest: str  # SHA-256 of the file's bytes
    saved_at: tuple[float, float]  # by its own record and then by the disk's, in seconds from 1970


_Unpacked = tuple[Iterable[Sheet], str, tuple[float, float]]  # as Contents, with its sheets still to be made


def read_sheets(path: Path, encoding: str | None = None) -> Contents:
    """Raises Refusal with the cause, or a Question about the encoding."""
    return _contents(_unpacker(path, bytes_of(path), encoding))


def read_ahead(files: Sequence[tuple[Path, str | None]]) -> Generator[Callable[[], Contents], None, None]:
    """A call for each file's `read_sheets`. The next few are unpacked on another core meanwhile."""

    def start(path: Path, encoding: str | None) -> Callable[[], Contents]:
        try:
            return partial(_contents, pool.submit(_unpacker(path, bytes_of(path), encoding)).result)
        except Refusal:
            return partial(read_sheets, path, encoding)  # which says why, in its turn

    with ThreadPoolExecutor(1) as pool:
        started = deque(start(*file) for file in files[:_READ_AHEAD])
        for later in files[_READ_AHEAD:]:
            yield started.popleft()
            started.append(start(*later))
        while started:
            yield started.popleft()


def bytes_of(path: Path) -> bytes:
    try:
        if path.stat().st_size > limits.MOST_FILE_MB * 1e6:
            raise Refusal(
                _("The file is larger than the limit of {size} MB.").format(size=limits.MOST_FILE_MB)
            )
        data = path.read_bytes()
    except PermissionError as error:
        raise Refusal(
            _("The file cannot be opened. If Excel has it open, close it and try again.")
        ) from error
    except OSError as error:
        raise Refusal(_("The file cannot be opened: {cause}").format(cause=error.strerror)) from error
    if not data:
        raise Refusal(_("The file is empty."))
    return data


def _unpacker(path: Path, data: bytes, encoding: str | None) -> Callable[[], _Unpacked]:
    """The short steps are done at once: on another thread, each would wait its turn for the interpreter."""
    digest = hashlib.sha256(data).hexdigest()
    read: Callable[[], Iterable[Sheet]]
    with _refusing_damage():
        changed_at = path.stat().st_mtime
        saved_at = changed_at
        if data.startswith(_ZIP) and not data[:8].decode("latin_1").isprintable():
            archive = zipfile.ZipFile(io.BytesIO(data))
            limits.limit_archive(archive)
            read = _zipped_reader(data, archive)
            saved_at = min(_own_saving_time(archive) or changed_at, changed_at)
        elif data.startswith((_COMPOUND, *_EARLY_XLS)):
            read = partial(_compound_sheets, data)
        else:
            read = partial(_text_sheets, data, encoding)

    return lambda: (read(), digest, (saved_at, changed_at))


def _contents(unpack: Callable[[], _Unpacked]) -> Contents:
    with _refusing_damage():
        sheets, digest, saved_at = unpack()
        return Contents(list(sheets), digest, saved_at)


def _zipped_reader(data: bytes, archive: zipfile.ZipFile) -> Callable[[], Iterable[Sheet]]:
    members = archive.namelist()
    if "word/document.xml" in members:
        return lambda: [documents.word_sheet(data)]
    if "content.xml" in members:
        return partial(workbooks.calamine_sheets, data, partial(looks.ods_looks, archive), has_merges=False)
    if "xl/workbook.bin" in members:
        return partial(workbooks.calamine_sheets, data, partial(looks.xlsb_looks, archive))
    if "[Content_Types].xml" in members and not any(name.startswith("ppt/") for name in members):
        return partial(workbooks.calamine_sheets, data, partial(looks.xlsx_looks, archive))
    raise Refusal(_("This is an archive. Unpack it, and import the files in it."))


def _own_saving_time(archive: zipfile.ZipFile) -> float | None:
    """Mail and copying change a file's time on the disk, but not the one that Excel wrote into it."""
    with suppress(KeyError, ValueError, OverflowError):
        if found := re.search(rb":modified[^>]*>([^<]+)<", archive.read("docProps/core.xml")):
            return datetime.fromisoformat(found[1].decode()).timestamp()
    return None


def _compound_sheets(data: bytes) -> list[Sheet]:
    def has_stream(name: str) -> bool:
        return name.encode("utf_16_le") in data

    if has_stream("EncryptedPackage"):
        raise Refusal(_("The workbook has a password. Save a copy without one."))
    if has_stream("WordDocument"):
        raise Refusal(_("This is an older Word document. Save it as .docx."))
    return workbooks.xls_sheets(data)


def _text_sheets(data: bytes, encoding: str | None) -> list[Sheet]:
    for start, reason in _NOT_READ.items():
        if re.match(start, data):
            raise Refusal(_(reason))
    try:
        encoding = encoding or text.encoding_of(data)
        first_line = next(filter(str.strip, text.text_lines(data, encoding)), "")
        if not first_line.lstrip().startswith("<"):
            return [text.delimited_sheet(data, encoding)]
        markup = "".join(text.text_lines(data, encoding))
    except UnicodeError as error:
        name = ENCODINGS.get(encoding or "", "Unicode")
        raise Question(_("The file is not text in {encoding}.").format(encoding=name), "encoding") from error
    if documents.is_excel_xml(markup):
        return list(documents.excel_xml_sheets(markup))
    if re.search(r"<frameset\b", markup, re.IGNORECASE):
        raise Refusal(
            _("This web page keeps its sheets in other files. Open it in Excel, and save it as .xlsx.")
        )
    if not re.search(r"<table\b", markup, re.IGNORECASE):
        raise Refusal(_("This is a web page or XML with no table in it."))
    return [documents.html_sheet(markup)]


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except PasswordError as error:
        raise Refusal(_("The workbook has a password. Save a copy without one.")) from error
    except BaseException as error:
        # calamine is written in Rust, and reports some kinds of damage as a panic, which has no importable class.
        is_from_a_reader = type(error).__name__ == "PanicException" or type(error).__module__.startswith(
            ("lxml", "docx")
        )
        if not isinstance(error, _DAMAGE) and not is_from_a_reader:
            raise
        message = _("The file is cut off or damaged, or is not a workbook ({cause}).")
        raise Refusal(message.format(cause=error)) from error
