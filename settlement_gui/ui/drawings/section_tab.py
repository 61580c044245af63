"""The section through the wall. It starts at the one of most concern, and follows the selected point."""

from PySide6.QtWidgets import QWidget

from settlement_gui.charts.section import SectionDrawing, sections_by_concern
from settlement_gui.charts.wall_section import wall_section
from settlement_gui.domain.jobs import Progress
from settlement_gui.domain.language import _
from settlement_gui.domain.site import Point
from settlement_gui.geometry.sections import Section, pit_sections, section_near
from settlement_gui.ui.drawings.view import DrawingView, menu_button
from settlement_gui.ui.jobs import Job
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import STRETCH, Picker, column, label, panel, row, tool

_LEAST_HEIGHT_PX = 340  # any lower, and the struts' labels run together


class SectionTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._job: Job | None = None
        self._wanted: Point | None = None
        self.view = DrawingView(session)
        self.view.setMinimumHeight(_LEAST_HEIGHT_PX)
        self.pit = Picker(picked=self.refresh)
        self.section = Picker(picked=self.refresh)
        for picker, name in ((self.pit, _("Pit")), (self.section, _("Section"))):
            picker.setAccessibleName(name)
            picker.setMinimumWidth(70)
        self.hint = label(
            _(
                "This pit has no section yet. One needs a row of ground points out from the wall, or an inclinometer."
            ),
            "muted",
            wraps=True,
        )
        self.hint.setMargin(20)
        self.hint.hide()
        more = menu_button("more", _("Copy or save the drawing"))
        more.menu().addActions(self.view.actions())
        back = tool("back", _("The previous section"), lambda: self._step(-1))
        forward = tool("forward", _("The next section"), lambda: self._step(1))
        self.controls = panel(row(self.pit, back, self.section, forward, STRETCH, more, spacing=4))
        self.setLayout(column(panel(column(self.hint, (self.view, 1), margin=2), "card")))
        session.opened.connect(lambda: self.view.show_drawing(None))

    def follow(self, point: Point) -> None:
        self._wanted = point

    def _step(self, by: int) -> None:
        if self.section.count():
            self.section.setCurrentIndex((self.section.currentIndex() + by) % self.section.count())

    def refresh(self) -> None:
        site = self._session.site
        forecasts = self._session.forecasts
        standings = self._session.assessment.standings
        wanted = site.points.get(self._wanted.id) if self._wanted else None
        self.pit.offer(
            [(pit.name, pit.id) for pit in site.pits.values()], wanted.pit_id if wanted else self.pit.value
        )
        self.pit.setVisible(len(site.pits) > 1)
        pit_id = self.pit.value
        held = self.section.value

        def cut(_progress: Progress) -> tuple[list[Section], SectionDrawing | None]:
            sections = pit_sections(site, pit_id)
            if not sections:
                return [], None
            chosen = section_near(site, sections, wanted) if wanted else None
            chosen = chosen or next((section for section in sections if (pit_id, section.name) == held), None)
            chosen = chosen or sections_by_concern(site, pit_id)[0]
            states = {point_id: standing.state for point_id, standing in standings.items()}
            return sections, SectionDrawing(wall_section(site, chosen, forecasts), states)

        def show(found: tuple[list[Section], SectionDrawing | None]) -> None:
            sections, drawing = found
            self._wanted = None
            chosen = (pit_id, drawing.cut.section.name) if drawing else None
            self.section.offer([(section.name, (pit_id, section.name)) for section in sections], chosen)
            self.hint.setVisible(drawing is None)
            self.view.show_drawing(drawing)

        if self._job:
            self._job.cancel()
        self._job = self._session.work("", cut, show)
