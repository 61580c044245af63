"""Choosing the site drawing, scaling it by two points, and placing points from its labels."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QBuffer, Qt
from PySide6.QtGui import QImage, QImageReader, QPainter
from PySide6.QtWidgets import QCheckBox, QWidget

from settlement_gui.charts.backdrop import Backdrop
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.outline import place_of
from settlement_gui.domain.table import Table, Value
from settlement_gui.ui.dialogs.form import Form, NumberEdit
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.grids import TableView
from settlement_gui.workflows import underlay
from settlement_gui.workflows.underlay import Match

_LONGEST_SIDE_PX = 4000  # an A1 sheet's lettering is still legible, and the project file stays small
_JPEG_QUALITY = 80


def read_picture(path: Path) -> tuple[bytes, complex]:
    """As a JPEG on white, and its size. Qt refuses a picture that would take more than 256 MB."""
    reader = QImageReader(str(path))
    reader.setAutoTransform(True)
    image = reader.read()
    if image.isNull():
        raise Refusal(_("{name} cannot be read as a picture, or is too large.").format(name=path.name))
    size = image.size().scaled(_LONGEST_SIDE_PX, _LONGEST_SIDE_PX, Qt.AspectRatioMode.KeepAspectRatio)
    size = size.boundedTo(image.size())
    paper = QImage(size, QImage.Format.Format_RGB32)
    paper.fill(Qt.GlobalColor.white)
    with QPainter(paper) as painter:
        painter.drawImage(0, 0, image.scaled(size, mode=Qt.TransformationMode.SmoothTransformation))
    buffer = QBuffer()
    paper.save(buffer, "JPEG", _JPEG_QUALITY)
    return bytes(buffer.data().data()), complex(size.width(), size.height())


def ask_scale(
    parent: QWidget,
    session: Session,
    backdrop: Backdrop,
    clicked: tuple[complex, complex],
    then: Callable[[], object],
) -> None:
    """`clicked` are where the two points stand with the drawing as it now lies."""
    site = session.live
    known = {
        f"{point.name} · {site.pits[point.pit_id].name}": place
        for point in site.points.values()
        if (place := place_of(point)) is not None
    }

    def submit() -> None:
        typed = [edit.value for pair in edits for edit in pair]
        if None not in typed:
            on_site = complex(*typed[:2]), complex(*typed[2:])  # type: ignore[arg-type]
        elif apart.value and typed == [None] * 4 and clicked[0] != clicked[1]:
            direction = (clicked[1] - clicked[0]) / abs(clicked[1] - clicked[0])
            on_site = clicked[0], clicked[0] + direction * apart.value
        else:
            raise Refusal(_("Give both points' coordinates, or only the distance between them."))
        drawn = backdrop.underlay
        scaled = drawn.through((drawn.from_site(clicked[0]), drawn.from_site(clicked[1])), on_site)
        session.edit(underlay.drawing_stored(scaled, backdrop.data), then=then)

    def coordinate_fields(title: str) -> tuple[NumberEdit, NumberEdit]:
        picker = form.pick(title, [(_("Type its coordinates"), None), *known.items()], None)
        easting = form.number(f"{title}, {_('Easting, x (m)')}", None, is_signed=True)
        northing = form.number(f"{title}, {_('Northing, y (m)')}", None, is_signed=True)

        def fill() -> None:
            place = picker.value
            easting.setText("" if place is None else f"{place.real:.3f}")
            northing.setText("" if place is None else f"{place.imag:.3f}")

        picker.currentIndexChanged.connect(fill)
        return easting, northing

    form = Form(parent, _("Scale the drawing"), _("Scale"), submit)
    edits = [coordinate_fields(_("First point")), coordinate_fields(_("Second point"))]
    form.explain(_("With no coordinates, the distance alone gives the drawing its scale."))
    apart = form.number(_("Distance between them (m)"), None)
    form.present()


def offer_matches(parent: QWidget, session: Session, matches: Sequence[Match]) -> None:
    """Coordinates that a point already has are kept, unless the user says otherwise."""
    site = session.live

    def chosen() -> dict[int, complex]:
        return {
            match.point.id: match.place
            for match in matches
            if match.place is not None and (moves.isChecked() or place_of(match.point) is None)
        }

    def outcome(match: Match) -> str:
        if match.place is None:
            return _("Not placed: the name is used more than once")
        if (old := place_of(match.point)) is not None:
            message = (
                _("Moves {distance:.2f} m")
                if moves.isChecked()
                else _("Kept, {distance:.2f} m from its label")
            )
            return message.format(distance=abs(match.place - old))
        return _("Placed at its symbol") if match.has_symbol else _("Placed at its text, which has no symbol")

    def show() -> None:
        rows: list[list[Value]] = []
        for match in sorted(
            matches, key=lambda match: (match.place is not None, place_of(match.point) is not None)
        ):
            point, place, _has_symbol = match
            coordinates = [None, None] if place is None else [place.real, place.imag]
            rows.append(
                [
                    point.name,
                    site.pits[point.pit_id].name,
                    point.item.short_label,
                    *coordinates,
                    outcome(match),
                ]
            )
        headings = [_("Point"), _("Pit"), _("Item"), _("Easting, x (m)"), _("Northing, y (m)"), _("Outcome")]
        view.show_table(Table(_("Place points"), headings, rows))
        form.action.setEnabled(bool(chosen()))

    def submit() -> None:
        places = chosen()
        session.edit(
            lambda now: underlay.points_placed(
                {now.points[point_id]: places[point_id] for point_id in places}
            )
        )

    form = Form(parent, _("Place points from the drawing's labels"), _("Place points"), submit)
    message = _("The drawing names {count} of the project's {total} points.")
    form.explain(message.format(count=len(matches), total=len(site.points)), "")
    if any(match.place is None for match in matches):
        form.explain(_("Where pits share a name, give each pit its outline first."))
    view = form.fields["table"] = TableView(session)
    form.put(view, 1)
    moves = QCheckBox(_("Also move points that already have coordinates"))
    moves.toggled.connect(show)
    form.put(moves)
    show()
    form.present(820, 460)
