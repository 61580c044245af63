"""Add or edit a pit, points, or what is known of a building."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from PySide6.QtWidgets import QCheckBox, QWidget

from settlement_gui.charts.buildings import building_of
from settlement_gui.domain.building import ASSUMED_HEIGHT_M, Construction
from settlement_gui.domain.edit import Edit
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import N_, _
from settlement_gui.domain.site import Pit, Point, Soil, StrutLevel, SupportType
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.geometry.positions import site_geometry
from settlement_gui.importing.native.site_workbook import typed_soils
from settlement_gui.ui.dialogs.form import Form
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import DayEdit, Picker, labelled, panel, row
from settlement_gui.workflows import editing, entering

_PIT_SIZES = {"length_m": N_("Length (m)"), "width_m": N_("Width (m)"), "depth_m": N_("Design depth (m)")}
_WALL_SIZES = {"support_stiffness": N_("Wall stiffness"), "support_depth_m": N_("Wall depth (m)")}
_PLACES = {
    "distance_m": N_("From the wall (m)"),
    "chainage_m": N_("Along the wall (m)"),
    "x_m": N_("Easting, x (m)"),
    "y_m": N_("Northing, y (m)"),
}
_BLANK = ("", None)
_GRADES = (1, 2, 3)
_OFFERED_STRUT_LEVELS = 9
_GREATEST_STRAIN_PERCENT = 2  # far past the worst category, so a greater figure is in another unit


Fields = dict[str, Any]  # of a record, by name
Named = TypeVar("Named", Pit, Point)


def _changes(at_first: Fields, typed: Fields) -> Fields:
    """Only these are saved, so that what an import or another window stored while the form was open stays."""
    return {field: value for field, value in typed.items() if value != at_first[field]}


def _still_stored(stored: Mapping[int, Named], opened: Named) -> Named:
    if opened.id not in stored:
        raise Refusal(_("{name} has been removed meanwhile.").format(name=opened.name))
    return stored[opened.id]


def _store(session: Session, saved: Callable[[Snapshot], Edit]) -> None:
    """It is tried first, so that a refusal keeps the form open."""
    saved(session.live)
    session.edit(saved)


def _numbers(text: str) -> list[float]:
    """A comma with no space after it is a decimal or a thousands mark, and parts nothing."""
    return [entering.number_in(word) for word in re.split(r"(?:,\s|[，、;\s])+", text.strip()) if word]


def _strut_levels(pit_id: int, capacities: str, depths: str) -> list[StrutLevel]:
    capacities_kn = _numbers(capacities)
    depths_m = _numbers(depths)
    if any(capacity_kn <= 0 for capacity_kn in capacities_kn):
        raise Refusal(_("A design capacity must be above zero."))
    if len(depths_m) > len(capacities_kn):
        raise Refusal(_("Give a design capacity for each strut level that has a depth."))
    if depths_m != sorted(depths_m) or min(depths_m, default=0) < 0:
        raise Refusal(_("Give the struts' depths below the ground, from the top down."))
    depth_by_number = dict(enumerate(depths_m, 1))
    return [
        StrutLevel(pit_id, number, capacity_kn, depth_by_number.get(number))
        for number, capacity_kn in enumerate(capacities_kn, 1)
    ]


def edit_pit(parent: QWidget, session: Session, pit: Pit | None = None) -> None:
    old = pit or Pit(0, "")
    held = sorted(
        (level for level in session.live.strut_levels if level.pit_id == old.id),
        key=lambda level: level.number,
    )
    held_capacities = ", ".join(f"{level.design_kn:g}" for level in held)
    held_depths = ", ".join(f"{level.depth_m:g}" for level in held if level.depth_m is not None)

    def typed() -> Fields:
        return {
            "name": name.text(),
            "start": start.value if has_start.isChecked() else None,
            "grade": grade.value,
            "support_type": support.value,
            "soils": typed_soils([word for word in re.split("[,，、;]", soils.text()) if word.strip()]),
            **{field: edit.value for field, edit in numbers.items()},
        }

    def submit() -> None:
        changes = _changes(at_first, typed())
        levels = None  # those stored may skip a number or a depth, as two lists cannot say
        if (capacities.text(), depths.text()) != (held_capacities, held_depths):
            levels = _strut_levels(old.id, capacities.text(), depths.text())

        def saved(site: Snapshot) -> Edit:
            current = _still_stored(site.pits, pit) if pit else old
            kept = [level for level in site.strut_levels if level.pit_id == old.id]
            return editing.pit_saved(site, replace(current, **changes), kept if levels is None else levels)

        _store(session, saved)

    form = Form(parent, _("Edit the pit") if pit else _("Add a pit"), _("Save"), submit)
    name = form.text(_("Name"), old.name)
    has_start = QCheckBox(checked=old.start is not None, accessibleName=_("Digging starts"))
    start = DayEdit(old.start or session.live.today)
    start.setEnabled(has_start.isChecked())
    has_start.toggled.connect(start.setEnabled)
    form.add(_("Digging starts"), panel(row(has_start, (start, 1))))
    numbers = {field: form.number(_(text), getattr(old, field)) for field, text in _PIT_SIZES.items()}
    numbers["ground_level_m"] = form.number(_("Ground level (m)"), old.ground_level_m, is_signed=True)
    numbers["ground_level_m"].setPlaceholderText(_("On the datum of the water levels"))
    grade = form.pick(_("Safety grade"), [_BLANK, *((str(number), number) for number in _GRADES)], old.grade)
    support = form.pick(_("Wall"), [_BLANK, *labelled(SupportType)], old.support_type)
    numbers |= {field: form.number(_(text), getattr(old, field)) for field, text in _WALL_SIZES.items()}
    soils = form.text(_("Soils, top down"), ", ".join(soil.label for soil in old.soils))
    soils.setPlaceholderText(", ".join(soil.label for soil in Soil))
    capacities = form.text(_("Struts' design capacities, top down (kN)"), held_capacities)
    capacities.setPlaceholderText("3000, 4500, 4000")
    depths = form.text(_("Struts' depths, top down (m)"), held_depths)
    depths.setPlaceholderText("1.0, 5.5, 9.5")
    at_first = typed()
    form.present(620)


def _pick_strut_level(form: Form, chosen: int | None) -> Picker:
    numbers = range(1, max(_OFFERED_STRUT_LEVELS, chosen or 0) + 1)
    return form.pick(_("Strut level"), [_BLANK, *((str(number), number) for number in numbers)], chosen)


def edit_point(
    parent: QWidget, session: Session, point: Point | None = None, pit_id: int | None = None
) -> None:
    site = session.live
    if not site.pits:
        edit_pit(parent, session)
        return
    old = point or Point(0, pit_id or next(iter(site.pits)), Item.GROUND, "")

    def typed() -> Fields:
        return {
            "name": name.text(),
            "pit_id": pit.value,
            "item": item.value,
            "structure": structure.text().strip(),
            "strut_level": level.value,
            **{field: edit.value for field, edit in numbers.items()},
        }

    def submit() -> None:
        changes = _changes(at_first, typed())

        def saved(now: Snapshot) -> Edit:
            current = _still_stored(now.points, point) if point else old
            return editing.point_saved(now, replace(current, **changes))

        _store(session, saved)

    form = Form(parent, _("Edit the point") if point else _("Add a point"), _("Save"), submit)
    name = form.text(_("Name"), old.name)
    pit = form.pick(_("Pit"), [(pit.name, pit.id) for pit in site.pits.values()], old.pit_id)
    item = form.pick(_("Item"), labelled(Item), old.item)
    numbers = {
        field: form.number(_(text), getattr(old, field), is_signed=field != "distance_m")
        for field, text in _PLACES.items()
    }
    if position := site_geometry(site).positions.get(old.id):
        for field, metres in position._asdict().items():
            if metres is not None:
                numbers[field].setPlaceholderText(_("{metres:z.1f}, from the outline").format(metres=metres))
    structure = form.text(_("Structure"), old.structure)
    level = _pick_strut_level(form, old.strut_level)
    at_first = typed()
    form.present()


def edit_points(parent: QWidget, session: Session, points: Sequence[Point]) -> None:
    """What several points can share: their pit, structure and strut level."""

    def submit() -> None:
        pit_id = pit.value
        typed: Fields = {"pit_id": pit_id, "structure": structure.text().strip(), "strut_level": level.value}
        changes = {field: value for field, value in typed.items() if value}

        def saved(site: Snapshot) -> Edit:
            current = [_still_stored(site.points, point) for point in points]
            if pit_id:
                editing.points_moved(site, current, pit_id)  # which refuses a name that is taken there
            return Edit(_("Edit points"), [replace(point, **changes) for point in current])

        _store(session, saved)

    form = Form(parent, _("Edit points"), _("Save"), submit)
    form.explain(_("{count} points are selected. A blank leaves each as it is.").format(count=len(points)))
    pit = form.pick(
        _("Move to pit"), [_BLANK, *((pit.name, pit.id) for pit in session.live.pits.values())], None
    )
    structure = form.text(_("Structure"))
    level = _pick_strut_level(form, None)
    form.present()


def edit_building(parent: QWidget, session: Session, points: Sequence[Point]) -> None:
    """The one that these points are on."""
    building = building_of(session.live, points)
    if building is None:
        return

    def typed() -> Fields:
        return {
            "height_m": height.value,
            "construction": construction.value,
            "horizontal_strain_percent": strain.value,
        }

    def submit() -> None:
        if height.value == 0:
            raise Refusal(_("A height must be above zero."))
        if (strain.value or 0) > _GREATEST_STRAIN_PERCENT:
            raise Refusal(_("Give the strain in percent: 0.3 mm in a metre is 0.03."))
        changes = _changes(at_first, typed())
        session.edit(
            lambda site: Edit(
                _("Building details"), [replace(building_of(site, points) or building, **changes)]
            )
        )

    form = Form(parent, _("Building details"), _("Save"), submit)
    form.explain(building.name, "strong")
    height = form.number(_("Height, foundation to eaves (m)"), building.height_m)
    height.setPlaceholderText(f"{ASSUMED_HEIGHT_M:g}")
    construction = form.pick(_("Construction"), [_BLANK, *labelled(Construction)], building.construction)
    strain = form.number(_("Horizontal strain (%)"), building.horizontal_strain_percent)
    form.explain(
        _(
            "Levelling does not show how a building is stretched. Give the designer's figure, or one from taping."
        )
    )
    at_first = typed()
    form.present()
