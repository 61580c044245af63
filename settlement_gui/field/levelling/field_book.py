"""Levelling that was typed: a book of backsights and foresights, or a table of rises between marks."""

from collections.abc import Mapping, Sequence

import numpy as np

from settlement_gui.domain.jobs import Progress, Refusal, quietly
from settlement_gui.domain.language import _, listed
from settlement_gui.domain.readings import Floats
from settlement_gui.field.cells import is_blank, names_in, spelling
from settlement_gui.field.levelling.closure import Closure, Height, Levelled
from settlement_gui.field.levelling.lines import Line, SetUp, Sight
from settlement_gui.field.levelling.marks import TRUE_DATUM
from settlement_gui.field.levelling.network import Rises, adjust
from settlement_gui.field.levelling.standards import Standard
from settlement_gui.field.raw_tables import RawTable

_LONGEST_STAFF_M = 10
_SIGHTS = ("backsight_m", "intermediate_m", "foresight_m")
_WEIGHTS = ("set_ups", "length_km", "sigma_mm")


def read_field_book(table: RawTable, places: Sequence[int]) -> list[Line]:
    """The lines in those of the table's rows. A change point's two sights may share a row or have one each."""
    backs_m, intermediates_m, fores_m = _staff_readings_m(table)
    names = names_in(table.column("point"))
    line_names = names_in(table.filled_down("line"))
    heights_m, back_lengths_m, fore_lengths_m = (
        [None if np.isnan(number) else number for number in table.numbers(field).tolist()]
        for field in ("level_m", "back_length_m", "fore_length_m")
    )
    lines: list[Line] = []
    standing: SetUp | None = None  # the set-up that waits for its foresight
    for at in places:
        row = table.rows[at] + 1
        if not np.isnan([intermediates_m[at], fores_m[at]]).all():
            if standing is None:
                raise Refusal(_("Row {row} has no backsight before it.").format(row=row))
            if not np.isnan(intermediates_m[at]):
                standing.intermediates.append(Sight(names[at], intermediates_m[at], row))
            if not np.isnan(fores_m[at]):
                standing.fores.append(Sight(names[at], fores_m[at], row, fore_lengths_m[at]))
                standing = None
        if not np.isnan(backs_m[at]):
            if standing is not None:
                raise _no_foresight(standing)
            if not (lines and _goes_on(lines[-1], names[at], line_names[at])):
                lines.append(Line(line_names[at] or str(len(lines) + 1), start_m=heights_m[at]))
            standing = SetUp([Sight(names[at], backs_m[at], row, back_lengths_m[at])])
            lines[-1].set_ups.append(standing)
    if standing is not None:
        raise _no_foresight(standing)
    return lines


def _goes_on(line: Line, name: str, line_name: str) -> bool:
    """A line ends where it closes on its start, or where the next backsight is to another mark."""
    last = spelling(line.set_ups[-1].fores[0].name)
    is_closed = last == spelling(line.set_ups[0].backs[0].name)
    return spelling(name) in ("", last) and line_name in ("", line.name) and not is_closed


def _no_foresight(set_up: SetUp) -> Refusal:
    return Refusal(_("The backsight in row {row} has no foresight.").format(row=set_up.backs[0].row))


def _staff_readings_m(table: RawTable) -> list[list[float]]:
    """With no unit given, readings that are all longer than any staff are in millimetres."""
    readings = np.array([_clear_numbers(table, field) for field in _SIGHTS])
    is_long = np.abs(readings) > _LONGEST_STAFF_M
    if is_long.any() and (table.unit("backsight_m") or (np.abs(readings) <= _LONGEST_STAFF_M).any()):
        row = table.rows[int(is_long.any(axis=0).argmax())] + 1
        raise Refusal(_("The reading in row {row} is longer than any staff.").format(row=row))
    return (readings / 1000 if is_long.any() else readings).tolist()


def _clear_numbers(table: RawTable, field: str) -> Floats:
    """One misread sight would shift every height after it, so none is passed over."""
    numbers = table.numbers(field)
    cells = table.column(field)
    for at in np.flatnonzero(np.isnan(numbers)).tolist():
        if not is_blank(cells[at]):
            message = _("Row {row}: “{text}” is not clearly a number.")
            raise Refusal(message.format(row=table.rows[at] + 1, text=cells[at]))
    return numbers


def level_rises(
    table: RawTable, benchmarks_m: Mapping[str, float], standard: Standard, progress: Progress = quietly
) -> Levelled:
    """Each row is a line. Its misclosure is against what the rest of the network makes of it."""
    weight = next((field for field in _WEIGHTS if field in table.columns), None)
    if weight is None:
        raise Refusal(
            _("A table of rises needs one of the columns {names}.").format(names=", ".join(_WEIGHTS))
        )
    starts = names_in(table.column("from"))
    ends = names_in(table.column("to"))
    rise_m = _clear_numbers(table, "rise_m")
    weights = _clear_numbers(table, weight)
    names: dict[str, str] = {}  # by key, as first written
    for at, row in enumerate(table.rows):
        if not (starts[at] and ends[at] and weights[at] > 0 and np.isfinite(rise_m[at])):
            message = _("Row {row} needs two marks, a rise, and a {weight} above zero.")
            raise Refusal(message.format(row=row + 1, weight=weight))
        names.setdefault(spelling(starts[at]), starts[at])
        names.setdefault(spelling(ends[at]), ends[at])
    numbers = {key: number for number, key in enumerate(names)}
    rises = Rises(
        np.array([numbers[spelling(name)] for name in starts], np.intp),
        np.array([numbers[spelling(name)] for name in ends], np.intp),
        rise_m,
        weights**2 if weight == "sigma_mm" else weights,
    )
    known_m = {spelling(name): level_m for name, level_m in benchmarks_m.items()}
    held_m = {numbers[key]: known_m[key] for key in known_m.keys() & numbers.keys()}
    adjusted = adjust(rises, len(names), held_m, progress)
    if loose := [name for key, name in names.items() if np.isnan(adjusted.height_m[numbers[key]])]:
        raise Refusal(_("These marks are tied to no benchmark: {names}.").format(names=listed(loose)))

    closures = []
    for at, misclosure_mm in enumerate(adjusted.misclosure_mm.tolist()):
        set_ups = int(weights[at]) if weight == "set_ups" else None
        closures.append(Closure(f"{starts[at]}-{ends[at]}", set_ups, float(rise_m[at])))
        if not np.isnan(misclosure_mm):
            closures[-1].misclosure_mm = misclosure_mm
            if set_ups:
                closures[-1].judge(misclosure_mm, adjusted.loop_variance[at], standard)
    # With no residuals to scale them by, stated standard errors stand as they are.
    is_as_stated = weight == "sigma_mm" and np.isnan(adjusted.unit_sigma_mm)
    sigma_mm = np.sqrt(adjusted.cofactor) if is_as_stated else adjusted.sigma_mm
    columns = zip(adjusted.height_m.tolist(), sigma_mm.tolist(), adjusted.cofactor.tolist(), strict=True)
    heights = [
        Height(name, key, TRUE_DATUM, *found, line=0, row=0)
        for (key, name), found in zip(names.items(), columns, strict=True)
    ]
    return Levelled(closures, heights)
