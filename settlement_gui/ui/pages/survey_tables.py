"""The tables of the day's survey."""

from collections.abc import Sequence

from settlement_gui.domain.language import N_, _, ngettext, short_date
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.table import Table, Value
from settlement_gui.workflows.today import PointDay, SurveyedLine, SurveyState, Today

_WEIGHTS = {
    "question": N_("Refused"),
    "held_back": N_("Held back"),
    "left_out": N_("Left out"),
    "warning": N_("Check"),
    "note": N_("Note"),
}
_DECIMALS = {"kN": 0, "kPa": 1, "m": 3}


def summary(view: Today, again_count: int, refused_count: int) -> str:
    takens = view.takens
    failed_count = view.failed_count
    lacking_count = sum(entry.lack is not None for entry in view.entries)
    revised_count = sum(taken.revised_count for taken in takens)
    waiting_count = revised_count + sum(taken.new_count for taken in takens)
    counted = (
        (again_count, ngettext("Measure {n} point again.", "Measure {n} points again.", again_count)),
        (failed_count, ngettext("{n} line fails.", "{n} lines fail.", failed_count)),
        (
            lacking_count,
            ngettext("{n} point needs its constants.", "{n} points need their constants.", lacking_count),
        ),
        (refused_count, ngettext("{n} file was refused.", "{n} files were refused.", refused_count)),
        (
            waiting_count,
            ngettext("{n} reading is not stored yet.", "{n} readings are not stored yet.", waiting_count),
        ),
        (revised_count, ngettext("{n} replaces a stored one.", "{n} replace stored ones.", revised_count)),
    )
    sentences = [text.format(n=f"{count:,}") for count, text in counted if count]
    if waiting_count and not (again_count or failed_count or lacking_count or refused_count):
        sentences.insert(0, _("Nothing to measure again."))
    if any(taken.new_count + taken.revised_count and not taken.own_day for taken in takens):
        sentences.append(_("Undated ones are taken as of {day}.").format(day=short_date(view.day)))
    if sentences:
        return " ".join(sentences)
    if takens:
        return _("The project has all of this already.")
    return _("Drop a level's file or a sheet of raw readings here, or paste a column.")


def entries_table(site: Snapshot, stage: SurveyState, entries: Sequence[PointDay]) -> Table:
    if stage is SurveyState.DUE:
        due = [(entry.point.name, entry.pit, entry.point.item.label, entry.why) for entry in entries]
        return Table(_("Due"), [_("Point"), _("Pit"), _("Item"), _("Remark")], due)
    rows = [(entry.point.name, entry.pit, *_amounts(site, entry), entry.why) for entry in entries]
    headings = [_("Point"), _("Pit"), _("Measured"), _("Expected"), _("Remark")]
    return Table(_("Measure again") if stage is SurveyState.AGAIN else _("In"), headings, rows)


def _amounts(site: Snapshot, entry: PointDay) -> tuple[str, str]:
    """As text, since one table has several units."""
    item = entry.point.item
    sign = site.shown_sign(item)
    decimals = _DECIMALS.get(item.unit, 2)
    value = "" if entry.value is None else f"{sign * entry.value:z.{decimals}f} {item.unit}"
    if entry.low is None or entry.high is None:
        return value, ""
    low, high = sorted((sign * entry.low, sign * entry.high))
    return value, f"{low:z.{decimals}f} … {high:z.{decimals}f}"


def verdict(line: SurveyedLine) -> str:
    closure = line.closure
    if not closure.faults:
        return " ".join([_("Closes."), *closure.remarks])
    return " ".join([_("Accepted.") if line.is_kept else _("Fails."), *closure.faults])


def lines_table(lines: Sequence[SurveyedLine]) -> Table:
    rows: list[Sequence[Value]] = [
        (
            line.closure.line,
            line.closure.set_ups,
            line.closure.misclosure_mm,
            line.closure.allowed_mm,
            f"{verdict(line)} ({line.file})",
        )
        for line in lines
    ]
    headings = [_("Line"), _("Set-ups"), _("Misclosure (mm)"), _("Allowed (mm)"), _("Verdict")]
    return Table(_("Levelling lines"), headings, rows)


def files_table(view: Today, problems: Sequence[str]) -> Table:
    """What is wrong comes first."""
    rows = [(_(_WEIGHTS["question"]), problem) for problem in problems]
    for weight, heading in _WEIGHTS.items():
        rows += [
            (_(heading), f"{' › '.join(filter(None, (name, finding.sheet)))}: {finding.text}")
            for name, taken in view.files
            for finding in taken.findings
            if finding.weight == weight
        ]
    rows += [(_("Read"), f"{name}: {line}") for name, taken in view.files for line in taken.lines]
    return Table(_("Messages"), [_("Kind"), _("Message")], rows)
