"""Brings up to date what a workbook stores beside its formulas and charts: their last results.

Excel works them out again on opening, but a viewer, a phone and any importer show what is stored.
"""

import math
import re
from collections.abc import Iterable

import ironcalc
from lxml import etree
from openpyxl.formula.translate import Translator
from xlsxwriter.utility import xl_cell_to_rowcol

from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.reporting.like.figures import places_within
from settlement_gui.reporting.like.workbook import MAIN, Address, Content, Element, Workbook
from settlement_gui.reporting.saving import scratch_file

_CHART = "{http://schemas.openxmlformats.org/drawingml/2006/chart}"
_RANGE = re.compile(r"'?(?P<sheet>.+?)'?!(?P<first>\$?[A-Z]+\$?\d+)(:(?P<last>\$?[A-Z]+\$?\d+))?")
_ERROR = re.compile(r"#[A-Z/0]+[!?]?")
_FROM_ELSEWHERE = re.compile(r"\[\d+\]|DISPIMG")
_MOST_CHART_CELLS = 100_000
# The elements that the schema puts before the calculation settings.
_BEFORE_CALCULATION = ("sheets", "functionGroups", "externalReferences", "definedNames")


def results(book: Workbook) -> dict[Address, Content]:
    """Of every formula. None is an error, or a function that the engine lacks."""
    addresses = [address for address in book.cells if book.formula(address) is not None]
    if not addresses:
        return {}
    with scratch_file("form.xlsx", book.to_bytes()) as path:
        try:
            model = ironcalc.load_from_xlsx(str(path), "en", "UTC")
            model.evaluate()
        except ironcalc.WorkbookError as error:
            raise Refusal(
                _("The form's formulas cannot be worked out: {cause}").format(cause=error)
            ) from error
    places = {sheet["name"]: place for place, sheet in enumerate(model.get_worksheets_properties())}
    found: dict[Address, Content] = {}
    for address in addresses:
        value = model.get_cell_value(places[address.sheet], address.row + 1, address.column + 1)
        is_error = isinstance(value, str) and _ERROR.fullmatch(value)
        found[address] = None if is_error else value
    return found


def store_missing_results(book: Workbook) -> bool:
    """Some programs store none, and some store zero for all. Returns whether any was missing."""
    stored = {address: book.value(address) for address in book.cells if book.formula(address) is not None}
    has_none = not any(stored.values())
    missing = [address for address, value in stored.items() if value is None or has_none]
    worked = results(book) if missing else {}
    for address in missing:
        book.put(address, worked[address])
    return bool(missing)


def gives(result: Content, wanted: Content, tolerance: float, may_round: bool) -> bool:
    """Where there is no figure to give, any word or mark of the form's own will do."""
    if not isinstance(wanted, float):
        return isinstance(result, str) or (result is None and wanted is None)
    if not isinstance(result, float | int):
        return False
    if may_round and math.isclose(result, round(result, places_within(10 * tolerance))):
        tolerance *= 10
    return math.isclose(result, wanted, abs_tol=tolerance)


def rounds(book: Workbook, column: Iterable[Address]) -> bool:
    """Asked of a column, since only the first cell of a shared formula holds its text."""
    found = (book.formula(address) for address in column)
    return any("ROUND" in (formula.text or "") for formula in found if formula is not None)


def is_from_elsewhere(book: Workbook, address: Address) -> bool:
    """A link to another workbook, or a picture that WPS holds in a cell. Its stored result still stands."""
    return bool(_FROM_ELSEWHERE.search(book.cells[address].findtext(f"{MAIN}f") or ""))


def guard_formula(book: Workbook, address: Address, mark: str) -> None:
    """So that it shows the mark where it would show an error."""
    formula = _own_formula(book, address)
    formula.text = f'IFERROR({formula.text},"{mark}")'


def remove_formula(book: Workbook, address: Address) -> None:
    book.cells[address].remove(_own_formula(book, address))
    book.drop_calculation_order()


def _own_formula(book: Workbook, address: Address) -> Element:
    """Cells that shared it are each given their own."""
    formula = book.cells[address].find(f"{MAIN}f")
    if formula.get("t") == "shared":
        shared = book.sheets[address.sheet].findall(f".//{MAIN}f[@si='{int(formula.get('si'))}']")
        first = next(other for other in shared if other.text)
        translator = Translator(f"={first.text}", first.getparent().get("r"))
        for other in shared:
            other.text = translator.translate_formula(other.getparent().get("r"))[1:]
            other.attrib.clear()
    return formula


def recalculate_on_opening(book: Workbook) -> None:
    settings = book.book.find(f"{MAIN}calcPr")
    if settings is None:
        settings = etree.Element(f"{MAIN}calcPr")
        before = [element for element in book.book if etree.QName(element).localname in _BEFORE_CALCULATION]
        before[-1].addnext(settings)
    settings.set("fullCalcOnLoad", "1")


def refresh_charts(book: Workbook) -> None:
    for chart in book.trees_in("xl/charts"):
        for cache in list(chart.iter(f"{_CHART}numCache", f"{_CHART}strCache")):
            addresses = _cells_of(book, cache.getparent().findtext(f"{_CHART}f") or "")
            if not addresses:
                continue
            for point in cache.findall(f"{_CHART}pt"):
                cache.remove(point)
            place = sum(etree.QName(child).localname in ("formatCode", "ptCount") for child in cache)
            read = book.number if cache.tag.endswith("numCache") else book.value
            for index, value in enumerate(map(read, addresses)):
                if value is not None:
                    point = etree.Element(f"{_CHART}pt", idx=str(index))
                    etree.SubElement(point, f"{_CHART}v").text = (
                        value if isinstance(value, str) else f"{value:.15g}"
                    )
                    cache.insert(place, point)
                    place += 1


def _cells_of(book: Workbook, reference: str) -> list[Address]:
    """Of one range, or of several in brackets. Empty if it is anything else, such as a defined name."""
    addresses = []
    for piece in reference.strip("()").split(","):
        found = _RANGE.fullmatch(piece)
        if not found or (sheet := found["sheet"].replace("''", "'")) not in book.sheets:
            return []
        top, left = xl_cell_to_rowcol(found["first"])
        bottom, right = xl_cell_to_rowcol(found["last"] or found["first"])
        if (bottom - top + 1) * (right - left + 1) > _MOST_CHART_CELLS:
            return []
        addresses += [
            Address(sheet, row, column) for row in range(top, bottom + 1) for column in range(left, right + 1)
        ]
    return addresses


def rename_sheet(book: Workbook, old: str, new: str) -> None:
    """The last change to make, since addresses keep the old name."""
    for sheet in book.book.iter(f"{MAIN}sheet"):
        if sheet.get("name") == old:
            sheet.set("name", new)
    reference = re.compile(rf"'{re.escape(old)}'!|(?<![\w.']){re.escape(old)}!")
    for tree in (book.book, *book.sheets.values(), *book.trees_in("xl/charts")):
        for formula in tree.iter(f"{MAIN}f", f"{MAIN}formula", f"{MAIN}definedName", f"{_CHART}f"):
            if formula.text:
                formula.text = reference.sub(lambda _found: f"'{new}'!", formula.text)
