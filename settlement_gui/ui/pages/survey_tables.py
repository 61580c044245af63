"""The tables of the day's survey."""

from collections.abc import Sequence

from settlement_gui.domain.language import N_, _
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.table import Table, Value
from settlement_gui.workflows.today import Entry, Stage, SurveyedLine, Today

_WEIGHTS = {"question": N_("Refused"), "left_out": N_("Left out"), "warning": N_("Check"), "note": N_("Note")}
_DECIMALS = {"kN": 0, "kPa": 1, "m": 3}


def entries_table(site: Snapshot, stage: Stage, entries: Sequence[Entry]) -> Table:
    if stage is Stage.DUE:
        due = [(entry.point.name, entry.pit, entry.point.item.label, entry.why) for entry in entries]
        return Table(_("Due"), [_("Point"), _("Pit"), _("Item"), _("Remark")], due)
    rows = [(entry.point.name, entry.pit, *_amounts(site, entry), entry.why) for entry in entries]
    headings = [_("Point"), _("Pit"), _("Measured"), _("Expected"), _("Remark")]
    return Table(_("Measure again") if stage is Stage.AGAIN else _("In"), headings, rows)


def _amounts(site: Snapshot, entry: Entry) -> tuple[str, str]:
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
            verdict(line),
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
