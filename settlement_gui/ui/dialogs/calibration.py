"""The dialogs that set what raw observations are reduced with. Each change recomputes what depends on it."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtWidgets import QWidget

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.site import Point, natural_order
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.survey import Benchmark, Constants, Gauge, Method
from settlement_gui.ui.dialogs.form import Form
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import STRETCH, Picker, button, labelled, row
from settlement_gui.ui.widgets.entry_grid import EntryGrid, number_or_none, number_text
from settlement_gui.workflows import calibrating, surveys
from settlement_gui.workflows.calibrating import method_of
from settlement_gui.workflows.entering import NeedsInitialLevels


def store(session: Session, edit: Edit) -> None:
    """With the readings that follow from it, as one step to undo."""
    counts = []

    def with_recomputed(site: Snapshot) -> Edit:
        whole = surveys.with_recomputed(site, edit)
        counts.append(sum(len(batch.readings) for batch in whole.batches))
        return whole

    def say() -> None:
        if counts[0]:
            session.informed.emit(_("Saved. Readings recomputed: {count:,}.").format(count=counts[0]))

    session.edit(with_recomputed, then=say)


def edit_constants(parent: QWidget, session: Session, point: Point | None) -> None:
    once_loaded(session, lambda: _ConstantsDialog(parent, session, point).present(620, 480))


def once_loaded(session: Session, show: Callable[[], object]) -> None:
    site = session.live
    session.work("", lambda _progress: calibrating.load_observations(site), lambda _none: show())


class _ConstantsDialog(Form):
    def __init__(self, parent: QWidget, session: Session, point: Point | None = None) -> None:
        super().__init__(parent, _("Constants and initial levels"), _("Save"), self._save)
        self._session = session
        self._held: list[calibrating.Calibration] = []
        self._fields: list[str] = []
        self._changed: dict[tuple[int, str], Constants | Gauge] = {}  # by point id and gauge
        points = [point for point in session.live.points.values() if method_of(point.item)]
        if not points:
            self.explain(_("There are no points yet. Drop a raw file, or a site workbook, to add them."))
            return
        point = point if point in points else points[0]
        pits = [session.live.pits[pit_id] for pit_id in dict.fromkeys(point.pit_id for point in points)]
        self.pit = Picker([(pit.name, pit.id) for pit in pits], point.pit_id, self._turn_page)
        self.method = Picker(labelled(Method), method_of(point.item), self._turn_page)
        self._steel = button(_("Steel tube…"), self._ask_steel_factor)
        self.grid = EntryGrid(session, self.complain)
        self.put(row(self.pit, self.method, STRETCH, self._steel))
        self.put(self.grid, 1)
        self.explain(
            _(
                "Type or paste. The readings that depend on a changed value are recomputed, and that can be undone."
            )
        )
        self._show()
        self.grid.setFocus()

    def _show(self) -> None:
        site = self._session.live
        pit_id = self.pit.value
        in_pit = [point for point in site.points.values() if point.pit_id == pit_id]
        methods = {method_of(point.item) for point in in_pit}
        self.method.offer(labelled(method for method in Method if method in methods))
        method = self.method.value
        points = [point for point in in_pit if method_of(point.item) is method]
        headings = calibrating.HEADINGS[method]
        self._held = calibrating.calibrations(site, points)
        self._fields = list(headings)
        records = [self._changed.get(_key(held.record), held.record) for held in self._held]
        self.grid.show_texts(
            [_(heading) for heading in headings.values()],
            [held.name for held in self._held],
            [[number_text(getattr(record, field)) for field in self._fields] for record in records],
        )
        self._steel.setVisible(method is Method.GAUGE)
        self._shown = pit_id, method

    def _note_changes(self) -> None:
        for held, texts in zip(self._held, self.grid.texts if self._held else [], strict=True):
            values = {
                field: number_or_none(held.name, text)
                for field, text in zip(self._fields, texts, strict=True)
                if text != number_text(getattr(held.record, field))
            }
            self._changed.pop(_key(held.record), None)
            if values:
                self._changed[_key(held.record)] = calibrating.calibrated(held, values)

    def _turn_page(self) -> None:
        if self.attempt(self._note_changes):
            self._show()
        else:
            self.pit.choose(self._shown[0])
            self.method.choose(self._shown[1])

    def _save(self) -> None:
        self._note_changes()
        if self._changed:
            store(self._session, Edit(_("Set constants"), list(self._changed.values())))

    def _ask_steel_factor(self) -> None:
        def fill() -> None:
            if strain.value is None or diameter.value is None or wall.value is None:
                raise Refusal(_("Fill in all three."))
            factor_kn = calibrating.steel_factor_kn(strain.value, diameter.value, wall.value)
            for place in self.grid.block()[0]:
                self.grid.model().setData(self.grid.model().index(place, 0), f"{factor_kn:.8g}")

        form = Form(self, _("Steel tube"), _("Fill the selected rows"), fill)
        form.explain(_("A strain gauge's factor as a force, by N = E A × strain with E = 206 GPa."))
        strain = form.number(_("Microstrain per Hz²"), None, is_signed=True)
        diameter = form.number(_("Outside diameter (mm)"), 609)
        wall = form.number(_("Wall (mm)"), 16)
        form.present()


def _key(record: Constants | Gauge) -> tuple[int, str]:
    return record.point_id, record.name if isinstance(record, Gauge) else ""


def edit_benchmarks(parent: QWidget, session: Session) -> None:
    def save() -> None:
        given = []
        for name, text in filter(any, grid.texts):
            level_m = number_or_none(name, text)
            if not name or level_m is None:
                raise Refusal(_("Give each benchmark a name and a height."))
            given.append(Benchmark(name, level_m))
        store(session, calibrating.benchmarks_set(site, given, standard.value, are_all=True))

    site = session.live
    form = Form(parent, _("Benchmarks and tolerances"), _("Save"), save)
    grid = EntryGrid(session, form.complain)
    held = sorted(site.records(Benchmark), key=lambda benchmark: natural_order(benchmark.name))
    texts = [[benchmark.name, number_text(benchmark.level_m)] for benchmark in held]
    grid.show_texts([_("Benchmark"), _("Height (m)")], (), [*texts, ["", ""], ["", ""], ["", ""]])
    form.put(grid, 1)
    options = [(standard.label, standard.key) for standard in calibrating.STANDARDS.values()]
    standard = form.pick(_("Closure allowed"), options, calibrating.standard_of(site).key)
    form.explain(_("n is the number of set-ups. Confirm the tolerance against your monitoring plan."))
    grid.setFocus()
    form.present(480, 380)


def match_names(
    parent: QWidget, session: Session, strangers: Mapping[str, Method], pit_id: int | None
) -> None:
    """`strangers` are the names in the files being checked that mean nothing yet."""

    def save() -> None:
        texts = [line[0] for line in grid.texts]
        meant = {name: text for name, text in zip(names, texts, strict=True) if text != held.get(name, "")}
        session.edit(calibrating.names_matched(site, meant, strangers, pit.value or "", item.value))

    def keep_names() -> None:
        for place in grid.block()[0]:
            grid.model().setData(grid.model().index(place, 0), names[place])

    site = session.live
    held = calibrating.meanings(site)
    # Bare numbers are nearly always turning points.
    names = [
        *sorted(strangers, key=lambda name: (name.isdigit(), natural_order(name))),
        *sorted(held.keys() - strangers.keys()),
    ]
    form = Form(parent, _("Match names"), _("Save"), save)
    form.explain(
        _(
            "Type the point or benchmark that each name means, or - for a turning point. The match is remembered."
        )
    )
    grid = EntryGrid(session, form.complain)
    grid.show_texts([_("Means")], names, [[held.get(name, "")] for name in names])
    form.put(grid, 1)
    form.put(row(button(_("Keep the selected names as they are"), keep_names), STRETCH))
    pit = form.pick(
        _("Pit"),
        [(pit.name, pit.name) for pit in site.pits.values()],
        site.pits[pit_id].name if pit_id else None,
    )
    items = labelled(item for item in Item if method_of(item))
    item = form.pick(_("Add new names as"), [(_("Add none"), None), *items], None)
    grid.setFocus()
    form.present(480, 460)


def ask_initial_levels(
    parent: QWidget,
    session: Session,
    need: NeedsInitialLevels,
    given: Callable[[dict[int, float]], object],
    refused: Callable[[], object],
) -> None:
    def save() -> None:
        levels_m = {}
        for point, (text,) in zip(need.points, grid.texts, strict=True):
            if (level_m := number_or_none(point.name, text)) is None:
                raise Refusal(_("Give the initial levels of {points}.").format(points=point.name))
            levels_m[point.id] = level_m
        form.accepted.connect(lambda: given(levels_m))

    def carry_on() -> None:
        pairs = zip(grid.texts, need.carrying_on_m, strict=True)
        show([line[0] or number_text(level_m) for line, level_m in pairs])

    def show(texts: Sequence[str]) -> None:
        grid.show_texts(
            [_("Initial level (m)")], [point.name for point in need.points], [[text] for text in texts]
        )

    form = Form(parent, _("Initial levels"), _("Store it"), save)
    form.explain(_("These points have totals but no levels. Type or paste their initial levels."), "")
    grid = EntryGrid(session, form.complain)
    show([""] * len(need.points))
    form.put(grid, 1)
    form.put(row(button(_("Carry on from the last totals"), carry_on), STRETCH))
    form.explain(_("Carrying on takes each point not to have moved since its last total."))
    form.rejected.connect(refused)
    grid.setFocus()
    form.present(440, 400)
