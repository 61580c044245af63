"""The walk-round's form."""

from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import cast

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QIcon, QPixmap, QWheelEvent
from PySide6.QtWidgets import (
    QButtonGroup,
    QGridLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QRadioButton,
    QVBoxLayout,
    QWidget,
)

from settlement_gui.domain.jobs import Progress, Refusal, counted
from settlement_gui.domain.language import _, listed, short_date
from settlement_gui.domain.record import digest_of
from settlement_gui.domain.walk_round import (
    CHECKS,
    Check,
    CheckGroup,
    Photo,
    Result,
    Walk,
    WalkLine,
    last_walk_day,
)
from settlement_gui.ui.dialogs.form import Form
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import (
    DayEdit,
    Picker,
    button,
    label,
    panel,
    row,
    tool,
)
from settlement_gui.ui.widgets.choosers import ask_paths
from settlement_gui.workflows import walking

_THUMBNAIL_PX = QSize(80, 60)
_IN_FORM_ORDER = (Result.NORMAL, Result.ABNORMAL, Result.DANGER, Result.NOT_APPLICABLE)
_REMARK_COLUMN = 1 + len(_IN_FORM_ORDER)


class _SteadyPicker(Picker):
    """Scrolling the form past it must not change the choice."""

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class _LineEditor:
    """A row of the form, with a tick for each result as on paper."""

    def __init__(self, check: Check, grid: QGridLayout) -> None:
        self.check = check
        self.wording = label(check.label)
        self.ticks = {
            result: QRadioButton(accessibleName=f"{check.label}: {result.label}") for result in _IN_FORM_ORDER
        }
        self.remark = QLineEdit(accessibleName=_("Remark"))
        self.near: Picker | None = None  # made when it is first needed, since drop-downs are slow to make
        self._points: list[tuple[str, int]] = []
        self._near_point_id: int | None = None
        self._last_cell = row((self.remark, 1), spacing=4)
        self._group = QButtonGroup(self.wording)
        at = grid.rowCount()
        grid.addWidget(self.wording, at, 0)
        for place, tick in enumerate(self.ticks.values(), 1):
            self._group.addButton(tick)
            grid.addWidget(tick, at, place, Qt.AlignmentFlag.AlignCenter)
            tick.clicked.connect(self._mark)
        grid.addLayout(self._last_cell, at, _REMARK_COLUMN)

    @property
    def is_ticked(self) -> bool:
        return self._group.checkedButton() is not None

    @property
    def result(self) -> Result:
        return next((result for result, tick in self.ticks.items() if tick.isChecked()), Result.NORMAL)

    def show_line(self, line: WalkLine, points: list[tuple[str, int]], is_ticked: bool) -> None:
        self._points = points
        self._near_point_id = line.near_point_id
        self._group.setExclusive(False)  # or the last tick could not be cleared
        for result, tick in self.ticks.items():
            tick.setChecked(is_ticked and result is line.result)
        self._group.setExclusive(True)
        self.remark.setText(line.remark)
        self._mark()

    def _mark(self) -> None:
        is_danger = self.result is Result.DANGER
        if is_danger and self.near is None:
            self.near = _SteadyPicker()
            self.near.setToolTip(_("The nearest point, whose alarm this raises"))
            self._last_cell.addWidget(self.near)
        if self.near:
            self.near.offer(self._points, self._near_point_id)
            self.near.setVisible(is_danger)
        font = self.wording.font()
        font.setBold(self.result.rank < Result.NORMAL.rank)
        self.wording.setFont(font)

    @property
    def line(self) -> WalkLine:
        near_point_id = self.near.value if self.near and self.result is Result.DANGER else None
        return WalkLine(self.check, self.result, self.remark.text(), near_point_id)


class WalkRoundDialog(Form):
    def __init__(self, parent: QWidget, session: Session, pit_id: int | None, day: date) -> None:
        super().__init__(parent, _("Walk-round"), _("Save"), self._save)
        self.setAcceptDrops(True)
        self._session = session
        self._site = session.live
        self._new_photos: dict[str, bytes] = {}  # by digest
        self._photos: list[Photo] = []
        self._scaling_count = 0
        self.pit = Picker([(pit.name, pit.id) for pit in self._site.pits.values()], pit_id, self._turn_to)
        self.date = DayEdit(day)
        self.date.dateChanged.connect(self._turn_to)
        self.inspector = QLineEdit(placeholderText=_("Inspector"), accessibleName=_("Inspector"))
        self._origin = label("", "muted", wraps=True)
        self.put(row(self.pit, self.date, label(_("Inspector")), (self.inspector, 1)))
        self.put(self._origin)
        self.lines = self._add_lines()
        self.summary = self.text(_("Summary"))
        self.photos = QListWidget(
            viewMode=QListWidget.ViewMode.IconMode,
            movement=QListWidget.Movement.Static,
            iconSize=_THUMBNAIL_PX,
            accessibleName=_("Photos"),
            toolTip=_("Double-click a photo to give it a caption"),
        )
        self.photos.setWrapping(False)
        self.photos.setFixedHeight(_THUMBNAIL_PX.height() + 44)
        # Below the part that scrolls, so that a photo is seen as it is added.
        self._strip = panel(row((self.photos, 1), tool("remove", _("Remove the photo"), self._remove_photo)))
        cast(QVBoxLayout, self.layout()).insertWidget(1, self._strip)
        self.buttons.addButton(
            button(_("Add photos…"), self._choose_photos, "image"), self.buttons.ButtonRole.ResetRole
        )
        self._rest = button(_("The rest are normal"), self._tick_the_rest)
        self.buttons.addButton(self._rest, self.buttons.ButtonRole.ResetRole)
        self._show(walking.form_for(self._site, self.pit.value, day, session.preferences.author))
        self.inspector.setFocus()

    def _add_lines(self) -> dict[str, _LineEditor]:
        grid = QGridLayout(horizontalSpacing=8, verticalSpacing=2)
        grid.setColumnStretch(_REMARK_COLUMN, 1)
        self.put(grid)
        editors: dict[str, _LineEditor] = {}
        for group in CheckGroup:
            at = grid.rowCount()
            grid.addWidget(label(group.label, "heading"), at, 0)
            for place, heading in enumerate([*(result.label for result in _IN_FORM_ORDER), _("Remark")], 1):
                grid.addWidget(label(heading, "muted"), at, place, Qt.AlignmentFlag.AlignBottom)
            editors |= {check.key: _LineEditor(check, grid) for check in CHECKS if check.group is group}
        return editors

    def _show(self, walk: Walk) -> None:
        points = [
            (point.name, point.id) for point in self._site.points.values() if point.pit_id == walk.pit_id
        ]
        has_past = last_walk_day(self._site, walk.pit_id, walk.day) is not None
        for line in walk.lines:
            self.lines[line.check.key].show_line(line, points, is_ticked=has_past)
        self._rest.setVisible(not has_past)
        self.inspector.setText(walk.inspector)
        self.summary.setText(walk.summary)
        self.photos.clear()
        self._strip.hide()
        self._photos = []
        for photo in walk.photos:
            self._add_photo(photo, self._site.attachment(photo.digest))
        self._opened = walk
        self._explain_origin()

    def _tick_the_rest(self) -> None:
        for editor in self.lines.values():
            editor.ticks[editor.result].setChecked(True)

    def _explain_origin(self) -> None:
        last_day = last_walk_day(self._site, self.pit.value, self.date.value)
        if last_day is None:
            self._origin.setText(_("The first round of this pit. Mark what is not normal."))
        elif last_day == self.date.value:
            self._origin.setText(_("This day's round is recorded already. Saving replaces it."))
        else:
            self._origin.setText(
                _("Filled in from the round of {day}. Change what is different.").format(
                    day=short_date(last_day)
                )
            )

    def _turn_to(self) -> None:
        """A form that has been filled in keeps what was entered, for the other pit or day."""
        entered = self._walk(self._opened.pit_id, self._opened.day)
        if replace(entered, inspector=self._opened.inspector) == self._opened:
            self._show(walking.form_for(self._site, self.pit.value, self.date.value, entered.inspector))
        else:
            self._explain_origin()

    def _walk(self, pit_id: int, day: date) -> Walk:
        photos = tuple(
            Photo(pit_id, day, photo.digest, self.photos.item(place).text().strip())
            for place, photo in enumerate(self._photos)
        )
        lines = tuple(editor.line for editor in self.lines.values())
        return Walk(pit_id, day, self.inspector.text(), self.summary.text(), lines, photos)

    def _save(self) -> None:
        if self._scaling_count:
            raise Refusal(_("The photos are still being read. Try again in a moment."))
        if blank := [editor.check.label for editor in self.lines.values() if not editor.is_ticked]:
            raise Refusal(_("These lines have no result yet: {lines}.").format(lines=listed(blank, most=2)))
        walk = self._walk(self.pit.value, self.date.value)
        used = [self._new_photos[photo.digest] for photo in walk.photos if photo.digest in self._new_photos]
        self._session.edit(walking.recorded(self._site, walk, used))

    # Photos

    def _choose_photos(self) -> None:
        self.take_photos(ask_paths(self, _("Add photos…"), _("Photos (*.jpg *.jpeg *.png *.webp)"), ""))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.take_photos([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def take_photos(self, paths: list[Path]) -> None:
        def scale(progress: Progress) -> list[bytes]:
            return [walking.scaled_photo(path) for path in counted(paths, progress)]

        def show(scaled: list[bytes]) -> None:
            self._scaling_count -= 1
            for data in scaled:
                if digest_of(data) not in [photo.digest for photo in self._photos]:
                    self._new_photos[digest_of(data)] = data
                    self._add_photo(Photo(self.pit.value, self.date.value, digest_of(data)), data)

        def refuse(error: Exception) -> None:
            self._scaling_count -= 1
            self.complain(error)

        if paths:
            self._scaling_count += 1
            job = self._session.work(_("Reading"), scale, show, refuse)
            self.finished.connect(lambda: job.cancel())

    def _add_photo(self, photo: Photo, data: bytes) -> None:
        picture = QPixmap()
        picture.loadFromData(walking.thumbnail(data))
        entry = QListWidgetItem(QIcon(picture), photo.caption, self.photos)
        entry.setFlags(entry.flags() | Qt.ItemFlag.ItemIsEditable)
        entry.setSizeHint(_THUMBNAIL_PX + QSize(24, 28))
        self._photos.append(photo)
        self._strip.show()

    def _remove_photo(self) -> None:
        if (place := self.photos.currentRow()) >= 0:
            self.photos.takeItem(place)
            del self._photos[place]
