"""Add or edit a pit, or points."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QCheckBox, QWidget

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import N_, _
from settlement_gui.domain.site import Pit, Point, Soil, StrutLevel, SupportType
from settlement_gui.importing.site_workbook import typed_soils
from settlement_gui.ui.dialogs.form import Form
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import DayEdit, labelled, panel, row
from settlement_gui.workflows import editing, entering

_PIT_SIZES = {"length_m": N_("Length (m)"), "width_m": N_("Width (m)"), "depth_m": N_("Design depth (m)")}
_WALL_SIZES = {"support_stiffness": N_("Wall stiffness"), "support_depth_m": N_("Wall depth (m)")}
_PLACES = {
    "distance_m": N_("From the wall (m)"),
    "chainage_m": N_("Along the wall (m)"),
    "x_m": N_("x (m)"),
    "y_m": N_("y (m)"),
}


def _items(text: str) -> list[str]:
    return [
        part
        for part in text.replace("，", ",").replace("、", ",").replace(";", ",").split(",")
        if part.strip()
    ]


def edit_pit(parent: QWidget, session: Session, pit: Pit | None = None) -> None:
    old = pit or Pit(0, "")
    held = {level.number: level for level in session.live.strut_levels if level.pit_id == old.id}

    def submit() -> None:
        sizes: dict[str, Any] = {field: edit.value for field, edit in numbers.items()}
        new = replace(
            old,
            name=name.text(),
            start=start.value if has_start.isChecked() else None,
            grade=grade.value,
            support_type=support.value,
            soils=typed_soils(_items(soils.text())),
            **sizes,
        )
        forces = [
            entering.number_in(text) for text in struts.text().replace("，", " ").replace(", ", " ").split()
        ]
        if any(force <= 0 for force in forces):
            raise Refusal(_("A design value must be above zero."))
        levels = [
            replace(held.get(number, StrutLevel(old.id, number, force)), design_kn=force)
            for number, force in enumerate(forces, 1)
        ]
        session.edit(editing.pit_saved(session.live, new, levels))

    form = Form(parent, _("Edit the pit") if pit else _("Add a pit"), _("Save"), submit)
    name = form.text(_("Name"), old.name)
    has_start, start = (
        QCheckBox(checked=old.start is not None, accessibleName=_("Digging starts")),
        DayEdit(old.start or session.live.today),
    )
    start.setEnabled(has_start.isChecked())
    has_start.toggled.connect(start.setEnabled)
    form.add(_("Digging starts"), panel(row(has_start, (start, 1))))
    numbers = {field: form.number(_(text), getattr(old, field)) for field, text in _PIT_SIZES.items()}
    grade = form.pick(_("Safety grade"), [("", None), *((str(each), each) for each in (1, 2, 3))], old.grade)
    support = form.pick(_("Wall"), [("", None), *labelled(SupportType)], old.support_type)
    numbers |= {field: form.number(_(text), getattr(old, field)) for field, text in _WALL_SIZES.items()}
    soils = form.text(_("Soils, top down"), ", ".join(soil.label for soil in old.soils))
    soils.setPlaceholderText(", ".join(soil.label for soil in Soil))
    struts = form.text(
        _("Strut design values, top down (kN)"),
        ", ".join(f"{held[number].design_kn:g}" for number in sorted(held)),
    )
    struts.setPlaceholderText("3000, 4500, 4000")
    form.present(620)


def edit_point(
    parent: QWidget, session: Session, point: Point | None = None, pit_id: int | None = None
) -> None:
    site = session.live
    if not site.pits:
        return edit_pit(parent, session)
    old = point or Point(0, pit_id or next(iter(site.pits)), Item.GROUND, "")

    def submit() -> None:
        places: dict[str, Any] = {field: edit.value for field, edit in numbers.items()}
        new = replace(
            old,
            name=name.text(),
            pit_id=pit.value,
            item=item.value,
            structure=structure.text().strip(),
            strut_level=level.value,
            **places,
        )
        session.edit(editing.point_saved(session.live, new))

    form = Form(parent, _("Edit the point") if point else _("Add a point"), _("Save"), submit)
    name = form.text(_("Name"), old.name)
    pit = form.pick(_("Pit"), [(each.name, each.id) for each in site.pits.values()], old.pit_id)
    item = form.pick(_("Item"), labelled(Item), old.item)
    numbers = {
        field: form.number(_(text), getattr(old, field), field != "distance_m")
        for field, text in _PLACES.items()
    }
    structure = form.text(_("Structure"), old.structure)
    level = form.pick(
        _("Strut level"),
        [("", None), *((str(each), each) for each in range(1, max(10, (old.strut_level or 0) + 1)))],
        old.strut_level,
    )
    return form.present()


def edit_points(parent: QWidget, session: Session, points: Sequence[Point]) -> None:
    """What several points can share: their pit, structure and strut level."""

    def submit() -> None:
        moved = editing.points_moved(session.live, points, pit.value).put if pit.value else ()
        given: dict[str, Any] = {"structure": structure.text().strip(), "strut_level": level.value}
        changed = {each.id: each for each in (*points, *moved) if isinstance(each, Point)}
        session.edit(
            Edit(
                _("Edit points"),
                [
                    replace(each, **{name: value for name, value in given.items() if value})
                    for each in changed.values()
                ],
            )
        )

    form = Form(parent, _("Edit points"), _("Save"), submit)
    form.explain(_("{count} points are selected. A blank leaves each as it is.").format(count=len(points)))
    pit = form.pick(
        _("Move to pit"), [("", None), *((each.name, each.id) for each in session.live.pits.values())], None
    )
    structure = form.text(_("Structure"))
    level = form.pick(_("Strut level"), [("", None), *((str(each), each) for each in range(1, 10))], None)
    form.present()
