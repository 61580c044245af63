"""The Survey menu: raw readings, their constants, and the walk-round."""

from collections.abc import Callable
from functools import partial

from settlement_gui.domain.language import _
from settlement_gui.ui.dialogs import calibration, datum
from settlement_gui.ui.importer import Importer
from settlement_gui.ui.menus.bar import Menu
from settlement_gui.ui.pages.survey import SurveyPage, selected_point


def fill(menu: Menu, page: SurveyPage, importer: Importer, show_page: Callable[[str], None]) -> None:
    window = menu.window
    session = menu.session

    def edit_constants() -> None:
        calibration.edit_constants(window, session, selected_point(session))

    def edit_datum() -> None:
        datum.edit_datum(window, session, selected_point(session))

    page.wanted.connect(partial(show_page, "survey"))
    page.reports_dropped.connect(importer.take)
    importer.surveyed.connect(page.take)
    menu.add("raw_files", _("Check raw files…"), page.choose_files, "Ctrl+Shift+L", "import")
    next_day = menu.add(
        "next_raw_day", _("Check the demo's next day, from raw files"), partial(_next_demo_day, page)
    )
    menu.keep_current(lambda: next_day.setVisible(session.live.settings.simulated))
    menu.add("walk_round", _("Walk-round…"), page.walk_round, "Ctrl+Shift+K")
    menu.separate()
    menu.add("constants", _("Constants and initial levels…"), edit_constants)
    menu.add(
        "benchmarks", _("Benchmarks and tolerances…"), partial(calibration.edit_benchmarks, window, session)
    )
    menu.add("datum", _("Datum and reference surveys…"), edit_datum)
    menu.add("match_names", _("Match names…"), page.match_names)


def _next_demo_day(page: SurveyPage) -> None:
    from settlement_gui.workflows.demo_survey import RawDay, next_raw_day

    session = page.session
    site = session.live

    def check(raw_day: RawDay) -> None:
        session.edit(raw_day.works, then=partial(page.take, raw_day.paths, raw_day.day))
        message = _("One simulated level is a blunder. {path} measures it again.")
        session.informed.emit(message.format(path=raw_day.again))

    if project := session.project:
        session.work(_("Writing the files"), lambda _progress: next_raw_day(site, project.path), check)
