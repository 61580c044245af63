"""Whatever needs the user's attention, shown in place above the pages."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from datetime import datetime

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QSystemTrayIcon, QWidget

from settlement_gui.domain.alert import AlertEvent, Level, OpenAlert
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _, ngettext
from settlement_gui.notices.setup import Setup
from settlement_gui.storage.backups import backups_of
from settlement_gui.storage.failures import Damaged
from settlement_gui.ui import theme
from settlement_gui.ui.dialogs.limits import ask_for_missing
from settlement_gui.ui.dialogs.recovery import offer_backups, settle_conflicts
from settlement_gui.ui.dialogs.retirement import retire
from settlement_gui.ui.notifier import Notifier
from settlement_gui.ui.session import Session
from settlement_gui.ui.watcher import Watcher
from settlement_gui.ui.widgets.notices import Notices
from settlement_gui.workflows import works
from settlement_gui.workflows.forecasting import is_long_silent
from settlement_gui.workflows.limits import items_without_limits
from settlement_gui.workflows.retiring import finished_pits
from settlement_gui.workflows.status import newer_records_note

LOG_NAME = "errors.log"


class Attention(QObject):
    def __init__(
        self, window: QWidget, session: Session, watcher: Watcher, show_page: Callable[[str], object]
    ) -> None:
        super().__init__(window)
        self._window = window
        self._session = session
        self._watcher = watcher
        self._show_page = show_page
        self.notices = Notices(advice_topics=("silent", "finished", "plan"))
        self.notifier = Notifier(self, session)
        self._tray = QSystemTrayIcon(theme.application_icon(), self)
        self._announced: set[Hashable] = set()
        session.failed.connect(self.show_error)
        session.editing.connect(lambda: self.notices.put("error", ""))
        session.alarmed.connect(self._announce_alarms)
        session.opened.connect(self._start_afresh)
        session.changed.connect(self._refresh)
        watcher.waiting_changed.connect(self._show_watch)
        self.notifier.changed.connect(self._show_sending)

    def show_error(self, error: BaseException) -> None:
        if isinstance(error, Damaged) and backups_of(error.path):
            offer_backups(self._window, self._session, error.path, str(error))
            return
        text = str(error)
        if not isinstance(error, Refusal):
            text = _(
                "Something went wrong, and the last action was not completed. Your project is unharmed. The details are in {path}"
            ).format(path=self._session.preferences.folder / LOG_NAME)
        self.notices.put("error", "")  # so that the same message returns after it was dismissed
        self.notices.put("error", text, style="caution")

    def _start_afresh(self) -> None:
        self.notices.clear()
        self._announced = set()
        self._offer_moved_notices()

    # Calling the user to the window

    def _announce_alarms(self, events: Sequence[AlertEvent]) -> None:
        points = self._session.site.points
        self._announce(
            {(event.key, event.step): f"{points[event.key.point_id].name}: {event.text}" for event in events}
        )

    def _announce(self, texts: dict[Hashable, str]) -> None:
        """Each thing once, by what identifies it."""
        new = [text for identity, text in texts.items() if identity not in self._announced]
        self._announced.update(texts)
        if new and not self._window.isActiveWindow():
            QApplication.alert(self._window)
            self.notify("\n".join(new[:3]))

    def notify(self, text: str) -> None:
        if QSystemTrayIcon.isSystemTrayAvailable():
            plain = text.replace("<", "‹")  # some desktops read markup
            self._tray.show()
            self._tray.showMessage(_("Settlement"), plain, QSystemTrayIcon.MessageIcon.Critical)

    # The bars

    def _refresh(self) -> None:
        self._show_alarms()
        self._show_strangers()
        self._show_day()
        self._show_finished_pit()
        self._show_missing_limits()
        self._show_conflicts()
        self._show_passed_plan()
        session = self._session
        self.notices.put("newer", newer_records_note(session.live), style="caution")
        self.notices.put(
            "forecast", session.assessment.failure, [(_("Try again"), session.reassess)], "caution"
        )

    def _show_alarms(self) -> None:
        """It is drawn from the register, so it stays true, and stays until its alarms are acknowledged."""
        session = self._session
        alarms = () if session.as_of else (shown for shown in session.register.open if shown.alert.is_alarm)
        pending = [shown for shown in alarms if not shown.is_acknowledged]
        if not pending:
            self.notices.put("alarm", "")
            return
        holding = [shown for shown in pending if not shown.has_eased or shown.alert.is_unconfirmed]
        latest = max(holding or pending, key=_recency).alert
        if holding:
            words = _("{level}: {count} not acknowledged.")
            count = words.format(level=session.site.settings.name_of(Level.RED), count=len(holding))
        else:
            words = ngettext(
                "{n} earlier breach has eased.", "{n} earlier breaches have eased.", len(pending)
            )
            count = words.format(n=len(pending))
        named = f"{session.site.points[latest.key.point_id].name}: {latest.reason}"

        def show() -> None:
            session.select([latest.key.point_id])
            self._show_page("point")

        self.notices.put("alarm", f"{count} {named}", [(_("Show"), show)], "alarm")

    def _show_strangers(self) -> None:
        strangers = list(self._session.assessment.strangers)
        strangers.sort(key=lambda stranger: -stranger.alert.level.rank)
        words = _("{name}, which is not yet in the project: {reason}")
        texts: dict[Hashable, str] = {
            (point, alert.key.rule, alert.level): words.format(name=point.name, reason=alert.reason)
            for point, alert in strangers
        }
        style = "alarm" if any(stranger.alert.is_alarm for stranger in strangers) else "caution"
        self.notices.put("strangers", " ".join(texts.values()), [(_("Review…"), self._watcher.review)], style)
        self._announce(texts)

    def _show_day(self) -> None:
        session = self._session
        replay = ""
        if session.as_of:
            replay = _("This is the site as it stood on {day}.").format(day=session.as_of)
        self.notices.put("replay", replay, [(_("Back to now"), lambda: session.replay(None))])
        last_day = session.site.last_day
        silent = ""
        if session.site.replayed_day is None and is_long_silent(session.site):
            words = _("Nothing has been read since {day}, so few points can be assessed today.")
            silent = words.format(day=last_day)
        self.notices.put(
            "silent", silent, [(_("Show the site as it stood then"), lambda: session.replay(last_day))]
        )

    def _show_finished_pit(self) -> None:
        finished = finished_pits(self._session.assessment)
        if not finished or self.notices.texts.get(
            "silent"
        ):  # one bar is enough for records that have all stopped
            self.notices.put("finished", "")
            return
        pit, count, last_day = finished[0]
        words = _(
            "Most points of {pit} ({count}) have not been read since {day}. If it is finished, retire it."
        )
        remedy = _("Retire…"), lambda: retire(self._window, self._session, [pit], [], last_day)
        self.notices.put("finished", words.format(pit=pit.name, count=count, day=last_day), [remedy])

    def _show_missing_limits(self) -> None:
        missing = " · ".join(item.label for item in items_without_limits(self._session.live))
        text = missing and _("No control values, so no alerts, for: {items}.").format(items=missing)
        remedy = _("Set them…"), lambda: ask_for_missing(self._window, self._session)
        self.notices.put("limits", text, [remedy], "caution")

    def _show_conflicts(self) -> None:
        count = len(self._session.live.conflicts)
        words = ngettext(
            "{n} conflict from a merge waits for your choice.",
            "{n} conflicts from a merge wait for your choice.",
            count,
        )
        remedy = _("Review…"), lambda: settle_conflicts(self._window, self._session)
        self.notices.put("conflicts", words.format(n=count) if count else "", [remedy], "caution")

    def _show_passed_plan(self) -> None:
        text = ""
        if passed := works.unconfirmed(self._session.live):
            words = _("The works planned up to {day} have fallen due. Did they happen?")
            text = words.format(day=max(row.day for row in passed))

        def confirm() -> None:
            self._session.edit(lambda site: works.confirmed(works.unconfirmed(site)))

        remedies = [(_("Yes, as planned"), confirm), (_("Edit the log"), lambda: self._show_page("works"))]
        self.notices.put("plan", text, remedies)

    def _show_watch(self) -> None:
        watcher = self._watcher
        count = len(watcher.waiting)
        words = ngettext(
            "{n} report in the watched folder needs a look.",
            "{n} reports in the watched folder need a look.",
            count,
        )
        text = f"{words.format(n=count)} {watcher.waiting[-1].name}" if count else ""
        self.notices.put("waiting", text, [(_("Review…"), watcher.review)], "caution")
        self._announce(dict.fromkeys(watcher.waiting, text))
        lost = ""
        if watcher.watch and not watcher.is_reachable:
            words = _("The watched folder cannot be reached, so no report is coming in: {folder}")
            lost = words.format(folder=watcher.watch.folder)
        self.notices.put("folder", lost, style="caution")

    def _show_sending(self) -> None:
        self.notices.put(
            "sending", " ".join(self.notifier.failures), [(_("Try again"), self.notifier.send)], "caution"
        )

    def _offer_moved_notices(self) -> None:
        office = self.notifier.office
        setup: Setup | None = None
        with suppress(Refusal):  # another copy's damaged set-up is no concern of this one
            setup = office.left_behind() if office else None
        if not (office and setup):
            return

        def move() -> None:
            office.save(setup)
            self.notices.put("moved", "")
            self.notifier.send()

        words = _("Notices were set up for this project when it was at {path}. None is sent from here.")
        self.notices.put(
            "moved", words.format(path=setup.project_path), [(_("Send them from here"), move)], "caution"
        )


def _recency(shown: OpenAlert) -> tuple[datetime, datetime]:
    return shown.raising.at, shown.alert.since or shown.alert.time
