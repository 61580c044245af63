"""The section through the wall: the pit on the left, the retained ground on the right, and its trough above.

Depth, distance, deflection and settlement each have their own scale, and each scale has its axis.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from settlement_gui.charts.chart import MarkRole
from settlement_gui.charts.drawing import Area, DrawingSheet, Shape, Strokes, line, rectangle
from settlement_gui.charts.key import DrawingKey, KeyEntry, line_entry
from settlement_gui.charts.lettering import ABOVE, BELOW, LEFT, RIGHT
from settlement_gui.charts.looks import inks, role_colour
from settlement_gui.charts.section_curves import Trough, deflection_shapes
from settlement_gui.charts.section_layout import SectionLayout
from settlement_gui.charts.symbols import state_entry
from settlement_gui.charts.wall_section import LatestReading, Support, WallSection, wall_section
from settlement_gui.domain.alert import State
from settlement_gui.domain.forecast import Forecast
from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _, short_date
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.geometry.positions import site_geometry
from settlement_gui.geometry.sections import Section, nearest, pit_sections

_WATER_OPACITY = 0.1
_SAME_DEPTH_M = 0.05  # depths are written to a tenth of a metre


@dataclass(frozen=True, eq=False)
class SectionDrawing:
    cut: WallSection
    states: Mapping[int, State] = field(default_factory=dict)

    @property
    def title(self) -> str:
        site = self.cut.site
        name = _("Section {name}").format(name=self.cut.section.name)
        simulated = _("(simulated data)") if site.settings.simulated else ""
        pit = site.pits[self.cut.section.pit_id].name
        return " · ".join(
            filter(None, [name, site.settings.title, pit, f"{self.cut.day} {simulated}".strip()])
        )

    def shapes(self, sheet: DrawingSheet) -> list[Shape]:
        key = self._key(sheet)
        layout = SectionLayout(sheet, self.cut, self.states, key.room.imag)
        key.reserve(layout.lettering)
        # Whatever is labelled first gets the best place, which is not the order of painting.
        axes = [*layout.depth_axis(), *layout.distance_axis()]
        supports = list(_supports(layout))
        trough = Trough(layout).shapes() if self.cut.trough else ()
        curves = [*trough, *deflection_shapes(layout)]
        ground = [*_soil(layout), *_water(layout)]
        figures = list(_figures(layout, self._alarmed_fellows()))
        return [
            *ground,
            *axes,
            *supports,
            *_wall(layout),
            *curves,
            *figures,
            *layout.lettering.shapes(backing_opacity=1),
            *key.shapes(),
        ]

    def _alarmed_fellows(self) -> list[LatestReading]:
        """Each level's worst, lest its greatest load look normal while another gauge has lost its own."""
        found = []
        for support in self.cut.supports:
            states = {gauge.point: self.states.get(gauge.point.id, State.NORMAL) for gauge in support.fellows}
            alarmed = [gauge for gauge in support.fellows if states[gauge.point].level]
            if alarmed:
                found.append(max(alarmed, key=lambda gauge: (-states[gauge.point].rank, gauge.day)))
        return found

    def _key(self, sheet: DrawingSheet) -> DrawingKey:
        cut = self.cut
        gauges = [
            *(gauge for _distance_m, gauge in cut.trough),
            *filter(None, [cut.hole, cut.well]),
            *cut.others,
        ]
        gauges += [*(support.gauge for support in cut.supports), *self._alarmed_fellows()]
        width = 2 * sheet.hairline
        measured = _("Measured, {day}").format(day=short_date(cut.day))
        entries: list[KeyEntry] = [
            line_entry(sheet, measured, role_colour(MarkRole.READING, sheet.is_dark), width)
        ]
        if len(cut.shapes) > 1:
            earlier = short_date(cut.shapes[0].day)
            entries.append(
                line_entry(sheet, earlier, role_colour(MarkRole.BASELINE, sheet.is_dark), sheet.hairline)
            )
        if cut.forecast_day and any(gauge.ahead for gauge in gauges):
            text = _("Forecast for {day}, also in brackets").format(day=short_date(cut.forecast_day))
            entries.append(
                line_entry(sheet, text, role_colour(MarkRole.FORECAST, sheet.is_dark), width, is_dashed=True)
            )
        curves = [gauge for _distance_m, gauge in cut.trough] + ([cut.hole] if cut.hole else [])
        if any(cut.site.limit(gauge.point.id, cut.day).total.is_set for gauge in curves):
            entries.append(
                line_entry(sheet, _("Control value"), cut.site.settings.colour_of(State.RED), sheet.hairline)
            )
        states = {self.states.get(gauge.point.id) for gauge in gauges}
        entries += [state_entry(sheet, cut.site.settings, state) for state in State if state in states]
        return DrawingKey(sheet, entries, cut.notes)


def _soil(layout: SectionLayout) -> Iterator[Shape]:
    cut = layout.cut
    ink = inks(layout.sheet.is_dark)
    brown = role_colour(MarkRole.DIG_LEVEL, layout.sheet.is_dark)
    width = 1.5 * layout.sheet.hairline
    yield Area(
        [rectangle(complex(layout.wall, layout.ground), complex(layout.right, layout.bottom))], ink.soil
    )
    yield Strokes([layout.across_ground(0)], brown, width)
    if cut.dig_depth_m is None:
        return
    floor = layout.across_pit(cut.dig_depth_m)
    yield Area([rectangle(floor[0], complex(layout.wall, layout.bottom))], ink.soil)
    yield Strokes([floor], brown, width)
    levels = [(_("Dug to {depth:.1f} m"), cut.dig_depth_m, brown)]
    for text, depth_m, colour in (
        (
            _("Planned {depth:.1f} m"),
            cut.planned_depth_m,
            role_colour(MarkRole.FORECAST, layout.sheet.is_dark),
        ),
        (_("Formation {depth:.1f} m"), cut.site.pits[cut.section.pit_id].depth_m, ink.muted),
    ):
        if depth_m and depth_m > levels[-1][1] + _SAME_DEPTH_M:
            levels.append((text, depth_m, colour))
            yield Strokes([layout.across_pit(depth_m)], colour, layout.sheet.hairline, is_dashed=True)
    # Each label hangs under its line, or under a deeper one that would strike it through.
    for text, depth_m, colour in levels:
        under_m = depth_m
        for _text, deeper_m, _colour in levels:
            if 0 < layout.y_of(deeper_m) - layout.y_of(under_m) < layout.sheet.line_height:
                under_m = deeper_m
        sides = RIGHT + BELOW, RIGHT + 2.4 * BELOW
        layout.lettering.put_along(text.format(depth=depth_m), layout.across_pit(under_m), colour, sides)


def _wall(layout: SectionLayout) -> Iterator[Shape]:
    corner = complex(layout.wall, layout.ground - layout.sheet.text_size / 4)
    opposite = complex(layout.wall + layout.sheet.text_size / 2, layout.y_of(layout.toe_m))
    yield Area([rectangle(corner, opposite)], inks(layout.sheet.is_dark).wall)


def _is_drawn(layout: SectionLayout, support: Support) -> bool:
    return support.level.depth_m is not None and support.level.depth_m <= layout.depth_m


def _supports(layout: SectionLayout) -> Iterator[Shape]:
    """A strut crosses the pit, and an anchor slopes back into the ground."""
    ink = inks(layout.sheet.is_dark)
    for support in layout.cut.supports:
        if not _is_drawn(layout, support):
            continue
        level, gauge, _fellows = support
        member = layout.across_pit(level.depth_m or 0)
        if gauge.point.item is Item.ANCHOR_FORCE:
            member = line(member[1], member[1] + (layout.right - layout.wall) * (0.4 + 0.1j))
        yield Strokes(
            [member],
            ink.faint if level.is_inferred else ink.muted,
            3 * layout.sheet.hairline,
            level.is_inferred,
        )
        text = _figure_text(layout, gauge)
        if level.design_kn:
            text += f" · {gauge.value / level.design_kn:.0%}"
        start = member[0] + 0.8 * layout.sheet.text_size
        yield from layout.symbol(gauge, start)
        ends = line(start + 0.4 * layout.sheet.text_size, member[1])
        layout.lettering.put_along(text, ends, ink.text, (RIGHT, RIGHT + BELOW, RIGHT + ABOVE))


def _water(layout: SectionLayout) -> Iterator[Shape]:
    """Where its depth is not known it is dashed, and stands just below the ground."""
    well = layout.cut.well
    if not well:
        return
    size = layout.sheet.text_size
    blue = role_colour(MarkRole.RAIN, layout.sheet.is_dark)
    depth_m = layout.cut.water_depth_m
    table = layout.across_ground(0) + 1.5j * size if depth_m is None else layout.across_ground(depth_m)
    yield Strokes([table], blue, 1.3 * layout.sheet.hairline, is_dashed=depth_m is None)
    if depth_m is not None:
        yield Area([rectangle(table[0], complex(layout.right, layout.bottom))], blue, _WATER_OPACITY)
    if depth_m is not None and well.ahead:
        ahead = layout.across_ground(min(max(depth_m + well.value - well.ahead.value[-1], 0), layout.depth_m))
        yield Strokes(
            [ahead], role_colour(MarkRole.FORECAST, layout.sheet.is_dark), layout.sheet.hairline, True
        )
    tip = table[1] - 1.2 * size
    yield Area([tip + size * line(0, -0.35 - 0.55j, 0.35 - 0.55j)], blue)
    place = tip + 0.9j * size
    yield from layout.symbol(well, place)
    change_m = well.value - layout.cut.site.datum(well.point.id)
    text = f"{Item.WATER_LEVEL.label}  {_figure_text(layout, well)}"
    longer = text + " · " + _("change {change:+z.2f} m").format(change=change_m)
    for words in (longer, text, _figure_text(layout, well)):
        if layout.lettering.put(
            words,
            place,
            inks(layout.sheet.is_dark).text,
            (LEFT, LEFT + BELOW),
            (0.7 * size,),
            is_backed=False,
        ):
            break


def _figure_text(layout: SectionLayout, gauge: LatestReading) -> str:
    return f"{layout.cut.dated(gauge)}  {layout.value_text(gauge)} {gauge.point.item.unit}"


def _figures(layout: SectionLayout, more: Sequence[LatestReading]) -> Iterator[Shape]:
    """What has no place in the picture is listed above the pit, and then in the ground behind the wall."""
    gauges = [
        *layout.cut.others,
        *(support.gauge for support in layout.cut.supports if not _is_drawn(layout, support)),
    ]
    gauges += more
    gauges.sort(key=lambda gauge: layout.state_of(gauge).rank)  # a low sheet may not have room for all
    size = layout.sheet.text_size
    step = 1.1 * layout.sheet.line_height
    above = size + 1j * np.arange(size, layout.ground - 3.6 * size, step)
    behind = layout.wall + 2 * size + 1j * np.arange(layout.bottom - size, layout.ground + size, -step)
    places = iter([*above, *behind])
    for gauge in gauges:
        text = f"{gauge.point.item.label}  {_figure_text(layout, gauge)}"
        for place in places:
            if layout.lettering.put(
                text, place, inks(layout.sheet.is_dark).text, (RIGHT,), (0.8 * size,), is_backed=False
            ):
                yield from layout.symbol(gauge, place)
                break


def sections_by_concern(site: Snapshot, pit_id: int) -> list[Section]:
    """The one whose ground or wall has used most of its control value comes first; with none, the one that moved most."""
    geometry = site_geometry(site)
    holes = [point for point in geometry.points[pit_id] if point.item is Item.WALL_DEFLECTION]

    def concern(section: Section) -> tuple[float, float]:
        hole = nearest(geometry, section.foot, holes)
        shares = [0.0]
        amounts_mm = [0.0]
        for point in filter(None, [*section.row, hole]):
            for total in site.track(point.id).value[-1:]:
                shares.append(float(site.limit(point.id, site.today).total.share(total)))
                amounts_mm.append(abs(total))
        return max(shares), max(amounts_mm)

    return sorted(pit_sections(site, pit_id), key=concern, reverse=True)


def worst_section(
    site: Snapshot, pit_id: int, forecasts: Mapping[int, Forecast], states: Mapping[int, State] | None = None
) -> SectionDrawing | None:
    """For a report. None if the pit has no section with a current reading."""
    for section in sections_by_concern(site, pit_id):
        cut = wall_section(site, section, forecasts)
        if cut.trough or cut.hole:
            return SectionDrawing(cut, states or {})
    return None
