"""A typed table of rises between marks, adjusted as a network."""

import math
from collections.abc import Mapping

import numpy as np

from settlement_gui.domain.jobs import Progress, Refusal, quietly
from settlement_gui.domain.language import _, listed
from settlement_gui.field.cells import names_in, spelling
from settlement_gui.field.levelling.closure import Closure, Height, Levelled
from settlement_gui.field.levelling.field_book import clear_numbers
from settlement_gui.field.levelling.marks import TRUE_DATUM
from settlement_gui.field.levelling.network import Rises, adjust
from settlement_gui.field.levelling.standards import Standard
from settlement_gui.field.raw_tables import RawTable

_WEIGHTS = ("set_ups", "length_km", "sigma_mm")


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
    rise_m = clear_numbers(table, "rise_m")
    weights = clear_numbers(table, weight)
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
        set_ups = math.ceil(weights[at]) if weight == "set_ups" else None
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
