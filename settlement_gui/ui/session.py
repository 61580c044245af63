"""The open project as the window sees it. Every change of data leads, unasked, to new alerts and a new forecast."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from settlement_gui.alerts.assessment import Assessment
from settlement_gui.alerts.register import Register
from settlement_gui.domain.edit import Edit
from settlement_gui.domain.forecast import Forecast
from settlement_gui.domain.jobs import Progress, Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.geometry.positions import site_geometry
from settlement_gui.storage.backups import back_up
from settlement_gui.storage.project import Project
from settlement_gui.ui.jobs import Job, Lane
from settlement_gui.ui.preferences import Preferences
from settlement_gui.workflows import forecasting
from settlement_gui.workflows.monitor import Monitor, Review, record
from settlement_gui.workflows.projects import BACKUP_INTERVAL

Result = TypeVar("Result")
POLL_MS = 2000


class UndoStep(NamedTuple):
    """Something that can be undone, or redone."""

    label: str
    changes: list[int]


class Place(NamedTuple):
    """Where the user is in a project."""

    path: Path
    as_of: date | None
    picked: list[int]
    undo_steps: list[UndoStep]
    redo_steps: list[UndoStep]


class Session(QObject):
    changed = Signal()  # there is a new assessment to show
    opened = Signal()  # another project, or none
    selection_changed = Signal()
    editing = Signal()  # an edit is on its way to the file
    activity_changed = Signal()
    failed = Signal(object)  # an exception, for the user's eyes
    informed = Signal(str)
    alarmed = Signal(object)  # the events of new red alerts

    def __init__(self, preferences: Preferences, parent: QObject, finish_typing: Callable[[], bool]) -> None:
        super().__init__(parent)
        self.preferences = preferences
        self.finish_typing = finish_typing
        # Project files are used from one lane only. Forecasts and studies never hold an edit up.
        self._store = Lane(self)
        self._forecaster = Lane(self)
        self._errands = Lane(self, workers=4)
        self._lanes = self._store, self._forecaster, self._errands
        for lane in self._lanes:
            lane.changed.connect(self.activity_changed)
        self._poller = QTimer(self, interval=POLL_MS)
        self._poller.timeout.connect(self._poll)
        self._reset(None)

    def _reset(self, project: Project | None) -> None:
        self.project = project
        self.live = Snapshot()  # the project as it is now
        self.as_of: date | None = None
        self.review = Review()
        self.monitor = Monitor()
        self.selected: list[int] = []
        self._picked: list[int] = []  # until the user picks a point, the most urgent one is selected
        self.undo_steps: list[UndoStep] = []
        self.redo_steps: list[UndoStep] = []
        self._times_replaced = 0
        self._is_unreachable = False
        self._assessed_on = date.today()

    @property
    def assessment(self) -> Assessment:
        return self.review.assessment

    @property
    def register(self) -> Register:
        return self.review.register

    @property
    def site(self) -> Snapshot:
        """What the window shows: the project now, or as of an earlier day."""
        return self.assessment.site

    @property
    def forecasts(self) -> Mapping[int, Forecast]:
        return self.assessment.forecast.points if self.assessment.forecast else {}

    @property
    def jobs(self) -> list[Job]:
        return [job for lane in self._lanes for job in lane.jobs]

    @property
    def is_forecasting(self) -> bool:
        return any(not job.is_cancelled for job in self._forecaster.jobs)

    # Opening and closing

    def open(self, make: Callable[[], Project], then: Callable[[], object] = lambda: None) -> None:
        """The project that is open stays so unless the new one opens."""

        def load(_progress: Progress) -> tuple[Project, Snapshot]:
            project = make()
            forecasting.load_models()
            return project, _ready(project)

        def show(loaded: tuple[Project, Snapshot]) -> None:
            if not self.close_project():
                return
            self._reset(loaded[0])
            self.preferences.remember(loaded[0].path)
            self._poller.start()
            self.take(loaded[1])
            self.opened.emit()
            self._back_up()
            then()

        self._store.start(Job(_("Opening"), show, self.failed.emit, can_cancel=False), load)

    @property
    def place(self) -> Place | None:
        if not self.project:
            return None
        return Place(self.project.path, self.as_of, self._picked, self.undo_steps, self.redo_steps)

    def resume(self, place: Place, then: Callable[[], object]) -> None:
        def go_there() -> None:
            self.undo_steps = place.undo_steps
            self.redo_steps = place.redo_steps
            self._picked = place.picked
            self.replay(place.as_of)
            then()

        self.open(partial(Project, place.path), go_there)

    def close_project(self) -> bool:
        """False if it stays open, because a cell that was being typed in raised a question."""
        if not self.finish_typing():
            return False
        self._poller.stop()
        for lane in self._lanes:
            lane.cancel_all()
        if project := self.project:
            self._store.start(
                Job("", _ignore, _ignore, can_cancel=False),
                lambda _progress: back_up(project.path, timedelta()),
            )
            self._reset(None)
            self.opened.emit()
            self.changed.emit()
        return True

    def shut_down(self) -> None:
        self.close_project()
        for lane in self._lanes:
            lane.close()

    def _back_up(self) -> None:
        self.use_project(
            lambda project: back_up(project.path, BACKUP_INTERVAL),
            failed=lambda error: self.informed.emit(str(error)),
        )

    # Background work

    def work(
        self,
        label: str,
        work: Callable[[Progress], Result],
        done: Callable[[Result], object],
        failed: Callable[[Exception], object] | None = None,
    ) -> Job:
        """Something that does not change the project, and that the user may cancel."""
        return self._errands.start(Job(label, done, failed or self.failed.emit, can_cancel=True), work)

    def use_project(
        self,
        use: Callable[[Project], Result],
        done: Callable[[Result], object] | None = None,
        label: str = "",
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        if project := self.project:

            def deliver(result: Result) -> None:
                if done and self.project is project:
                    done(result)

            self._store.start(
                Job(label, deliver, failed or self.failed.emit, can_cancel=False),
                lambda _progress: use(project),
            )

    # Changing the project

    def edit(
        self,
        *edits: Edit | Callable[[Snapshot], Edit],
        label: str = "",
        then: Callable[[], object] = lambda: None,
    ) -> None:
        """One step to undo. A function is called with the project as it stands after the edits before it."""
        author = self.preferences.author
        self.editing.emit()

        def store(project: Project) -> tuple[UndoStep, bool, Snapshot]:
            made = [edit if isinstance(edit, Edit) else edit(project.snapshot()) for edit in edits]
            step = UndoStep(label or made[0].label, project.apply(made, author))
            return step, any(edit.batches for edit in made), _ready(project)

        def show(stored: tuple[UndoStep, bool, Snapshot]) -> None:
            step, has_readings, site = stored
            if step.changes:
                self.undo_steps.append(step)
                self.redo_steps.clear()
                self._back_up()
            if has_readings:  # which the user will want to see
                self.as_of = None
            self.take(site)
            then()

        def refuse(error: Exception) -> None:
            self.failed.emit(error)
            self.changed.emit()  # so that no page goes on showing what was not stored

        self.use_project(store, show, _("Saving"), refuse)

    def undo(self) -> None:
        self._revert(self.undo_steps, self.redo_steps)

    def redo(self) -> None:
        self._revert(self.redo_steps, self.undo_steps)

    def _revert(self, source: list[UndoStep], target: list[UndoStep]) -> None:
        """An edit that is still on its way to the file is the one that the user means, so this waits its turn."""
        self.use_project(_ignore, lambda _none: self._revert_last(source, target))

    def _revert_last(self, source: list[UndoStep], target: list[UndoStep]) -> None:
        from settlement_gui.workflows.surveys import revert  # slow to import

        if not source:
            return
        step = source.pop()
        author = self.preferences.author

        def show(reverted: tuple[list[int], Snapshot]) -> None:
            changes, site = reverted
            if changes:
                target.append(UndoStep(step.label, changes))
            else:
                message = _("“{action}” was left as it is, because it has been changed since.")
                self.informed.emit(message.format(action=step.label))
            self.take(site)

        def refuse(error: Exception) -> None:
            source.append(step)
            self.failed.emit(error)

        label = _("Undo {action}").format(action=step.label)
        self.use_project(
            lambda project: (revert(project, step.changes, label, author), _ready(project)),
            show,
            _("Saving"),
            refuse,
        )

    def reload(self) -> None:
        self.use_project(_ready, self.take)

    def _poll(self) -> None:
        """Picks up what another window or a scheduled import has stored."""

        def compare(has_changed: bool) -> None:
            self._is_unreachable = False
            if has_changed:
                self.reload()
            elif self._assessed_on != date.today() or self.review.has_expired:  # readings fall overdue
                self.reassess()

        def complain(error: Exception) -> None:
            if not self._is_unreachable:
                self._is_unreachable = True
                self.failed.emit(error)

        if not self._store.jobs:
            self.use_project(partial(Project.differs_from, site=self.live), compare, failed=complain)

    # Assessing and forecasting

    def take(self, site: Snapshot) -> None:
        self.live = site
        self._heed_replacement()
        self.reassess()
        if self.as_of:
            self._watch_the_present()

    def _heed_replacement(self) -> None:
        if self.project and self.project.times_replaced > self._times_replaced:
            self._times_replaced = self.project.times_replaced
            self.undo_steps.clear()
            self.redo_steps.clear()
            message = _(
                "{path} has been replaced by another copy, which lacks changes that were shown here."
                " Merging a backup brings back those that it holds."
            )
            self.failed.emit(Refusal(message.format(path=self.project.path)))

    def _watch_the_present(self) -> None:
        """While an earlier day is shown, a change that raises an alarm today brings the window back to now."""

        def heed(review: Review) -> None:
            if review.new_alarms:
                self.replay(None)

        job = Job("", heed, self.failed.emit, can_cancel=True)
        self._errands.start(job, partial(Monitor().measure, self.live, None))

    def replay(self, day: date | None) -> None:
        self.finish_typing()
        present = forecasting.present_day(self.live)
        self.as_of = day if day and present and day < present else None
        self.reassess()

    def reassess(self) -> None:
        """Measured alerts come first and never wait for a model. A result for older data is dropped."""
        monitor = self.monitor
        self._assessed_on = date.today()

        def show(review: Review) -> None:
            self._show(review)
            if review.awaits_forecast:
                job = Job(_("Training"), self._show, self.failed.emit, can_cancel=True)
                self._forecaster.start(job, partial(monitor.forecast, review))

        self._forecaster.cancel_all()
        job = Job("", show, self.failed.emit, can_cancel=True)
        self._forecaster.start(job, partial(_measured, monitor, self.live, self.as_of))

    def _show(self, review: Review) -> None:
        self.review = review
        kept = [point_id for point_id in self._picked if point_id in self.site.points]
        self.selected = kept or list(review.assessment.standings)[:1]
        if not self.as_of:
            self._record(review)
        self.changed.emit()

    def _record(self, review: Review) -> None:
        """What the monitor stores cannot be undone, and calls for no new assessment."""
        if review.new_alarms:
            self.alarmed.emit(review.new_alarms)

        def store(project: Project) -> Snapshot | None:
            return _ready(project) if record(project, review) else None

        def keep_up(stored: Snapshot | None) -> None:
            if stored and stored.revision == self.live.revision + 1:
                self.live = stored

        self.use_project(store, keep_up)

    def select(self, point_ids: Sequence[int]) -> None:
        if point_ids and not list(point_ids) == self.selected == self._picked:
            self.selected = list(point_ids)
            self._picked = list(point_ids)
            self.selection_changed.emit()


def _ready(project: Project) -> Snapshot:
    """A snapshot that has worked out its days of reading, which would hold the window up on a large site."""
    site = project.snapshot()
    _days = site.reading_days
    return site


def _measured(monitor: Monitor, live: Snapshot, as_of: date | None, progress: Progress) -> Review:
    """With the site's geometry worked out too, since most pages ask for it as they draw."""
    review = monitor.measure(live, as_of, progress)
    site_geometry(review.assessment.site)
    return review


def _ignore(_result: Any) -> None:
    """For a job whose outcome nobody waits for."""
