"""The files of the day's survey while they are checked. Nothing of them is stored until the user says so."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, datetime

from PySide6.QtCore import QObject, Signal

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.forecast import SiteForecast
from settlement_gui.domain.jobs import Progress, part_of
from settlement_gui.domain.language import _
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.ui.jobs import Job
from settlement_gui.ui.session import Session
from settlement_gui.workflows import surveys
from settlement_gui.workflows.surveys import Asked, Raw
from settlement_gui.workflows.today import Today, expectation, history_mark, survey_day, today

RawFile = tuple[str, Sequence[Raw]]  # its name and its contents
_Expected = tuple[object, SiteForecast | None]  # with the history that it rests on


class Desk(QObject):
    checking = Signal()  # the view is out of date
    checked = Signal(bool)  # there is a new view; true if it is the first since files were added

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._job: Job | None = None
        self._start_afresh()
        session.opened.connect(self._start_afresh)

    def _start_afresh(self) -> None:
        self.view = Today(date.min)
        self.files: list[RawFile] = []
        self.problems: list[str] = []  # with files that could not be opened
        self.asked = Asked()
        self._time = datetime.min
        self._dated_on = date.min  # the site's day when the time was last looked at
        self._expected: _Expected = None, None
        self._question: tuple[object, ...] = ()  # that the view answers
        self._is_new = True

    @property
    def time(self) -> datetime:
        """Of the survey. A window that was left open overnight must not take today's file for yesterday's."""
        site = self._session.live
        if self._dated_on != site.today and not self.files:
            self._dated_on = site.today
            if self._time.date() != site.today:
                self._time = _start_of(survey_day(site))
        return self._time

    def set_time(self, when: datetime) -> None:
        self._dated_on = self._session.live.today
        self._time = when

    def add(self, files: Sequence[RawFile], problems: list[str], day: date | None = None) -> None:
        self.set_time(_start_of(day) if day else self.time)
        digests = {raws[0].digest for _name, raws in files}
        self.files = [*(file for file in self.files if file[1][0].digest not in digests), *files]
        self.problems = problems
        self.asked = replace(self.asked, accept_reason=None)  # it was given for the lines that had been seen
        self._is_new = True
        self._question = ()

    def discard(self) -> None:
        self.files = []
        self.problems = []
        self.asked = Asked(likely_pit=self.asked.likely_pit)
        self._question = ()

    def check(self) -> None:
        """In the background, unless nothing has changed."""
        site = self._session.live
        when = self.time
        files = list(self.files)
        asked = self.asked
        question = site, when, files, asked
        if question == self._question:
            return
        self._question = question
        known = self._session.assessment.forecast
        last_mark, last_forecast = self._expected

        def work(progress: Progress) -> tuple[_Expected, Today]:
            mark = history_mark(site, when.date())
            forecast = last_forecast
            if mark != last_mark:
                forecast = expectation(site, when.date(), known, part_of(progress, 0, 0.5))
            return (mark, forecast), today(site, when, forecast, files, asked, part_of(progress, 0.5, 1))

        if self._job:
            self._job.cancel()
        self.checking.emit()
        self._job = self._session.work(_("Checking") if files else "", work, self._take_view)

    def _take_view(self, found: tuple[_Expected, Today]) -> None:
        self._expected, self.view = found
        own_day = self.view.own_day
        if self._is_new and own_day and own_day != self.view.day:
            self.set_time(_start_of(own_day))
            self.check()
            return
        was_new = self._is_new
        self._is_new = False
        self.checked.emit(was_new)

    def store(self, then: Callable[[], object]) -> None:
        """The files are taken again, in case another program has changed the project since they were checked."""
        files = list(self.files)
        asked = replace(self.asked, likely_date=self.time)
        takens = self.view.takens
        count = sum(taken.new_count + taken.revised_count for taken in takens)
        # A file with something still to settle stays, so that the rest of it can be stored later.
        settled = [file for file, taken in zip(files, takens, strict=True) if taken.is_whole]

        def taken_again(site: Snapshot) -> Edit:
            return surveys.stored_together(site, [raws for _name, raws in files], asked)

        def stored() -> None:
            self.files = [file for file in self.files if file not in settled]
            self.problems = []
            if not self.files:
                self.discard()
            self._session.informed.emit(_("Readings stored: {count:,}.").format(count=count))
            then()

        self._question = ()
        self.checking.emit()
        self._session.edit(taken_again, then=stored)


def _start_of(day: date) -> datetime:
    return datetime(day.year, day.month, day.day)
