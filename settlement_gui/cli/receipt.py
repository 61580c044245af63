"""The receipt that `settlement import` prints."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from settlement_gui.cli.output import warn
from settlement_gui.domain.language import N_, _
from settlement_gui.domain.limits import ControlValue
from settlement_gui.importing.findings import Finding, Weight
from settlement_gui.importing.proposal import Proposal
from settlement_gui.workflows.importing import differences, in_words, tally

_OPTIONS = {
    "date": "--date YYYY-MM-DD",
    "day_first": "--date YYYY-MM-DD | --date-order day-first | --date-order month-first",
    "item": "--item ITEM",
    "pit": "--pit NAME",
    "unit": "--unit UNIT",
    "down_sign": "--down positive | --down negative",
}
_HEADINGS = {
    Weight.QUESTION: N_("Refused"),
    Weight.LEFT_OUT: N_("Left out"),
    Weight.WARNING: N_("Check"),
    Weight.NOTE: N_("Note"),
}


def print_receipt(proposals: Sequence[Proposal]) -> None:
    """What was stored goes to standard output, and what needs a look to standard error."""
    for proposal in proposals:
        weights = (Weight.LEFT_OUT, Weight.WARNING) if proposal.edit else (Weight.QUESTION, Weight.LEFT_OUT)
        problems = [finding for weight in weights for finding in proposal.of_weight(weight)]
        if proposal.edit:
            print(proposal.path.name, *_stored(proposal, len(problems)), sep="\n  ")
        for finding in problems:
            warn(f"{proposal.path.name}: {_line(finding)}")
    print(tally(proposals))


def _stored(proposal: Proposal, problem_count: int) -> Iterator[str]:
    for table in proposal.tables:
        yield _joined(table.sheet, in_words(table))
    if proposal.site_row_count:
        yield _("Rows of pits, points and works: {count}").format(count=proposal.site_row_count)
    for difference in differences(proposal):
        yield _joined(_("Revised"), difference)
    for command in dict.fromkeys(map(_limits_command, proposal.stated_limits)):
        yield _("The report states control values. To adopt them: {command}").format(command=command)
    sheets_by_note: dict[str, list[str]] = defaultdict(list)
    for note in proposal.of_weight(Weight.NOTE):
        sheets_by_note[note.text].append(note.sheet)
    for text, sheets in sheets_by_note.items():
        yield _joined(_(_HEADINGS[Weight.NOTE]), ", ".join(sheets), text)
    if problem_count:
        yield _("Problems listed on standard error: {count}").format(count=problem_count)


def _limits_command(stated: ControlValue) -> str:
    options = {"item": stated.item, "total": stated.total, "rate": stated.rate_per_day}
    return " ".join(
        ["settlement limits PROJECT", *(f"--{name} {value}" for name, value in options.items() if value)]
    )


def _line(finding: Finding) -> str:
    line = _joined(_(_HEADINGS[finding.weight]), finding.where, finding.text)
    option = _OPTIONS.get(finding.option) if finding.weight is Weight.QUESTION else None
    return f"{line} {_('Use {option}').format(option=option)}" if option else line


def _joined(*parts: str) -> str:
    return ": ".join(filter(None, parts))
