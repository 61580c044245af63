"""Whatever needs the user's attention, shown in place above the pages."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QSystemTrayIcon, QWidget

from settlement_gui.domain.alert import AlertEvent, AlertKey
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _, ngettext
from settlement_gui.storage.backups import backups_of
from settlement_gui.storage.file import Damaged
from settlement_gui.ui import theme
from settlement_gui.ui.dialogs.limits import ask_for_missing
from settlement_gui.ui.dialogs.recovery import offer_backups, settle_conflicts
from settlement_gui.ui.session import Session
from settlement_gui.ui.watcher import Watcher
from settlement_gui.ui.widgets.notices import Notices
from settlement_gui.workflows import works
from settlement_gui.workflows.forecasting import is_long_silent
from settlement_gui.workflows.limits import items_without_limits

LOG_NAME = "errors.log"


class Attention(QObject):
    def __init__(
        self, window: QWidget, session: Session, watcher: Watcher, show_page: Callable[[str], object]
    ) -> None:
        super().__init__(window)
        self._window, self._session, self._watcher, self._show_page = window, session, watcher, show_page
        self.notices, self._tray = Notices(), QSystemTrayIcon(theme.application_icon(), self)
        self._announced: set[tuple[AlertKey, int]] = set()
        self._unseen: set[AlertKey] = set()
        session.failed.connect(self.show_error)
        session.editing.connect(lambda: self.notices.put("error", ""))
        session.alarmed.connect(self._raise_alarm)
        session.opened.connect(self._start_afresh)
        for changed in (session.changed, watcher.waiting_changed):
            changed.connect(self._refresh)

    def show_error(self, error: BaseException) -> None:
        if isinstance(error, Damaged) and backups_of(error.path):
            return offer_backups(self._window, self._session, error.path, str(error))
        text = str(error)
        if not isinstance(error, Refusal):
            text = _(
                "Something went wrong, and the last action was not completed. Your project is unharmed. The details are in {path}"
            ).format(path=self._session.preferences.folder / LOG_NAME)
        self.notices.put("error", "")
        return self.notices.put("error", text, style="caution")

    def _start_afresh(self) -> None:
        self.notices.clear()
        self._announced, self._unseen = set(), set()

    def _raise_alarm(self, events: Sequence[AlertEvent]) -> None:
        """The bar stays until it is dismissed or its alerts are dealt with."""
        if not (new := [each for each in events if (each.key, each.step) not in self._announced]):
            return
        self._announced |= {(each.key, each.step) for each in new}
        self._unseen = {
            *(self._unseen if self.notices.is_showing("alarm") else ()),
            *(each.key for each in new),
        }
        text = self._show_alarm()
        if not self._window.isActiveWindow():
            QApplication.alert(self._window)
            self.notify(text)

    def notify(self, text: str) -> None:
        if QSystemTrayIcon.isSystemTrayAvailable():
            self._tray.show()
            self._tray.showMessage(
                _("Settlement"), text.replace("<", "‹"), QSystemTrayIcon.MessageIcon.Critical
            )  # some desktops read markup

    def _show_alarm(self) -> str:
        site = self._session.site
        pending = [
            each
            for each in self._session.register.open
            if each.alert.key in self._unseen and not each.is_acknowledged
        ]
        holding = [each for each in pending if not each.has_eased]
        first, words = (holding or pending)[:1], []
        if holding:
            words.append(
                ngettext("{n} new red alert.", "{n} new red alerts.", len(holding)).format(n=len(holding))
            )
        if eased := len(pending) - len(holding):
            message = ngettext("{n} earlier breach has eased.", "{n} earlier breaches have eased.", eased)
            words.append(message.format(n=eased))
        named = [f"{site.points[each.alert.key.point_id].name}: {each.alert.reason}" for each in first]
        text = " ".join([*words[:1], *named, *words[1:]])

        def show() -> None:
            self._session.select([first[0].alert.key.point_id])
            self._show_page("point")

        self.notices.put("alarm", text, [(_("Show"), show)], "alarm")
        return text

    def _refresh(self) -> None:
        session, put, window = self._session, self.notices.put, self._window
        live, waiting = session.live, self._watcher.waiting
        put("alarm", "") if session.as_of else self._show_alarm()
        put(
            "replay",
            _("This is the site as it stood on {day}.").format(day=session.as_of) if session.as_of else "",
            [(_("Back to now"), lambda: session.replay(None))],
        )
        last_day, is_silent = live.last_day, not session.as_of and is_long_silent(live)
        put(
            "silent",
            _("Nothing has been read since {day}, so few points can be assessed today.").format(day=last_day)
            * is_silent,
            [(_("Show the site as it stood then"), lambda: session.replay(last_day))],
        )
        put("forecast", session.assessment.failure, [(_("Try again"), session.reassess)], "caution")
        missing = " · ".join(item.label for item in items_without_limits(live))
        put(
            "limits",
            missing and _("No control values, so no alerts, for: {items}.").format(items=missing),
            [(_("Set them…"), lambda: ask_for_missing(window, session))],
            "caution",
        )
        text = ngettext(
            "{n} report in the watched folder needs a look.",
            "{n} reports in the watched folder need a look.",
            len(waiting),
        ).format(n=len(waiting))
        put(
            "waiting",
            f"{text} {waiting[-1].name}" if waiting else "",
            [(_("Review…"), self._watcher.review)],
            "caution",
        )
        text = ngettext(
            "{n} conflict from a merge waits for your choice.",
            "{n} conflicts from a merge wait for your choice.",
            len(live.conflicts),
        )
        put(
            "conflicts",
            text.format(n=len(live.conflicts)) if live.conflicts else "",
            [(_("Review…"), lambda: settle_conflicts(window, session))],
            "caution",
        )
        passed = works.unconfirmed(live)
        text = (
            _("The works planned up to {day} have fallen due. Did they happen?").format(
                day=max(row.day for row in passed)
            )
            if passed
            else ""
        )
        put(
            "plan",
            text,
            [
                (
                    _("Yes, as planned"),
                    lambda: session.edit(lambda site: works.confirmed(works.unconfirmed(site))),
                ),
                (_("Edit the log"), lambda: self._show_page("works")),
            ],
        )
