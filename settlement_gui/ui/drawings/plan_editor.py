"""The plan's Set out menu, and the bar that says what the tool in hand wants next."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QEvent
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QWidget

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.jobs import Progress, Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.outline import outline_of, place_of
from settlement_gui.domain.site import Pit
from settlement_gui.geometry.positions import proposed_outline, site_geometry
from settlement_gui.ui.dialogs.form import Form
from settlement_gui.ui.drawings import plan_tools as tools
from settlement_gui.ui.drawings.plan_view import PlanView
from settlement_gui.ui.drawings.underlay_dialogs import ask_scale, offer_matches, read_picture
from settlement_gui.ui.drawings.view import menu_button
from settlement_gui.ui.widgets.basics import button, label, panel, row
from settlement_gui.ui.widgets.choosers import ask_path
from settlement_gui.workflows import underlay

Kind = TypeVar("Kind", bound=tools.Editing)


class PlanEditor:
    def __init__(self, view: PlanView) -> None:
        self._view = view
        self._session = view.session
        self.advice = label(wraps=True)
        done = button(_("Done"), self._finish)
        self.bar: QWidget = panel(
            row((self.advice, 1), done, button(_("Cancel"), self.put_away), margin=4), "notice"
        )
        self.bar.hide()
        self.button = menu_button("edit", _("Outlines, the site drawing and points' positions"), _("Set out"))
        self.button.menu().aboutToShow.connect(self._enable)
        self.actions: dict[str, QAction] = {}
        self._add("drawing", _("Put a DXF or picture under the plan…"), self._choose_drawing)
        self._add("scale", _("Scale it by two points"), self._scale)
        self._add("remove_drawing", _("Remove the drawing"), self._remove_drawing)
        self.button.menu().addSeparator()
        self._add("draw", _("Draw a pit's outline"), lambda: self._with_pit(self._draw))
        self._add("pick", _("Take the outline from the drawing"), lambda: self._with_pit(self._pick))
        self._add("propose", _("Propose it from the wall-top points"), lambda: self._with_pit(self._propose))
        self._add("adjust", _("Adjust the outline"), lambda: self._with_pit(self._adjust))
        self._add("remove_outline", _("Remove the outline"), lambda: self._with_pit(self._remove_outline))
        self.button.menu().addSeparator()
        self._add("labels", _("Place points from the drawing's labels…"), self._match_labels)
        self._add("place", _("Place points by clicking"), self._place)
        self._add("arrange", _("Arrange the schematic plan"), lambda: self._take(tools.Arrange).begin())
        self._session.opened.connect(self.put_away)

    def _add(self, name: str, text: str, act: Callable[[], object]) -> None:
        self.actions[name] = self.button.menu().addAction(text)
        self.actions[name].triggered.connect(lambda: self._attempt(act))

    def _attempt(self, act: Callable[[], object]) -> None:
        try:
            act()
        except Refusal as refusal:
            self._session.failed.emit(refusal)

    def _enable(self) -> None:
        backdrop = self._view.plan.backdrop
        for name in ("scale", "remove_drawing"):
            self.actions[name].setEnabled(backdrop is not None)
        for name in ("pick", "labels"):
            self.actions[name].setEnabled(bool(backdrop and backdrop.linework))

    # The tool in hand

    def _take(self, kind: type[Kind]) -> Kind:
        tool = kind(self._view, self.advice.setText, self.put_away)
        self.bar.show()
        # The view is to hold still at its new size.
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        self._view.use(tool)
        return tool

    def _finish(self) -> None:
        if isinstance(self._view.tool, tools.Editing):
            self._view.tool.finish()

    def put_away(self) -> None:
        self._view.use(None)
        self.bar.hide()

    def _check_scale(self) -> None:
        """Coordinates must not be taken off a picture whose size is a guess."""
        backdrop = self._view.plan.backdrop
        if backdrop and not backdrop.underlay.is_scaled:
            raise Refusal(_("Scale the drawing by two points first."))

    # The site drawing

    def _choose_drawing(self) -> None:
        filters = _("Drawings and pictures (*.dxf *.png *.jpg *.jpeg *.bmp)")
        if path := ask_path(self._view, _("Site drawing"), filters):
            self.use_drawing(path)

    def use_drawing(self, path: Path) -> None:
        site = self._session.live
        frame = self._view.frame
        width_m = min(self._view.width(), 1.5 * self._view.height()) / frame.scale

        def read(progress: Progress) -> underlay.NewDrawing:
            if path.suffix.lower() in (".dxf", ".dwg"):
                return underlay.dxf_drawing(site, path, progress)
            return underlay.picture_drawing(path.name, *read_picture(path), frame.centre, width_m)

        def store(drawing: underlay.NewDrawing) -> None:
            self._session.edit(underlay.drawing_stored(drawing.underlay, drawing.data), then=self._view.fit)
            self._session.informed.emit(drawing.note)
            if not drawing.underlay.is_scaled:
                self._scale()

        self._session.work(_("Reading the drawing"), read, store)

    def _scale(self) -> None:
        def ask(first: complex, second: complex) -> None:
            if backdrop := self._view.plan.backdrop:
                ask_scale(self._view, self._session, backdrop, (first, second), self._view.fit)

        self._take(tools.PickTwoPlaces).begin(ask)
        self._view.show_backdrop()

    def _remove_drawing(self) -> None:
        self._session.edit(underlay.drawing_removed(self._session.live))

    # Outlines

    def _with_pit(self, act: Callable[[Pit], object]) -> None:
        """The pit in view, or the only one, or else one that is asked for."""
        pits = self._session.live.pits
        pit_id = self._view.plan.pit_id
        if pit_id in pits or len(pits) == 1:
            act(pits[pit_id or next(iter(pits))])
            return
        form = Form(self._view, _("Pit outline"), _("Continue"), lambda: act(picker.value))
        picker = form.pick(_("Pit"), [(pit.name, pit) for pit in pits.values()], None)
        form.present()

    def _draw(self, pit: Pit) -> None:
        self._check_scale()
        self._take(tools.DrawOutline).begin(pit)

    def _pick(self, pit: Pit) -> None:
        self._take(tools.PickOutline).begin(pit)

    def _propose(self, pit: Pit) -> None:
        outline = proposed_outline(pit.id, site_geometry(self._session.live).points[pit.id])
        if outline is None:
            message = _(
                "{pit} needs at least four wall-top points or inclinometers with coordinates, all round it."
            )
            raise Refusal(message.format(pit=pit.name))
        self._take(tools.DrawOutline).begin(pit, outline.corners.tolist())

    def _adjust(self, pit: Pit) -> None:
        outline = site_geometry(self._session.live).outlines.get(pit.id)
        if outline is None:
            raise Refusal(_("{pit} has no outline yet.").format(pit=pit.name))
        self._take(tools.DrawOutline).begin(pit, outline.corners.tolist())

    def _remove_outline(self, pit: Pit) -> None:
        outline = outline_of(self._session.live, pit.id)
        if outline is None:
            raise Refusal(_("{pit} has no outline yet.").format(pit=pit.name))
        self._session.edit(Edit(_("Remove the outline"), remove=[outline]))

    # Points

    def _match_labels(self) -> None:
        site = self._session.live
        backdrop = self._view.plan.backdrop
        if backdrop and (linework := backdrop.linework):
            self._session.work(
                _("Reading the drawing"),
                lambda _progress: underlay.label_matches(site, backdrop.underlay, linework),
                lambda matches: offer_matches(self._view, self._session, matches),
            )

    def _place(self) -> None:
        """Those of the pit in view that have no coordinates, the selected ones first."""
        self._check_scale()
        site = self._session.live
        pit_id = self._view.plan.pit_id
        if not (self._view.plan.backdrop or site_geometry(site).outlines):
            raise Refusal(
                _("Put a drawing under the plan, or give the pit an outline, to place points against.")
            )
        points = [
            point
            for point in site.points.values()
            if pit_id in (None, point.pit_id) and place_of(point) is None
        ]
        if not points:
            raise Refusal(_("Every point already has coordinates. Edit a point to change them."))
        points.sort(key=lambda point: point.id not in self._session.selected)
        self._take(tools.PlacePoints).begin(points)
