"""The receipt that `settlement import` prints."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from settlement_gui.cli.output import warn
from settlement_gui.domain.language import N_, _
from settlement_gui.domain.limits import LOWER_LEVELS, ControlValue
from settlement_gui.importing.findings import Finding, Weight
from settlement_gui.importing.reconcile.proposal import Proposal
from settlement_gui.workflows import import_account

_OPTIONS = {
    "date": "--date YYYY-MM-DD",
    "day_first": "--date YYYY-MM-DD | --date-order day-first | --date-order month-first",
    "item": "--item ITEM",
    "pit": "--pit NAME",
    "unit": "--unit UNIT",
    "down_sign": "--down positive | --down negative",
    "inward_sign": "--inward positive | --inward negative",
    "load_sign": "--load positive | --load negative",
    "columns": "--column LETTER=total | --column LETTER=level | --column LETTER=other",
    "restart": "--carry-on | --as-written",
    "encoding": "--encoding NAME",
    "accept_reason": "--accept REASON",
}
_HEADINGS = {
    Weight.QUESTION: N_("Refused"),
    Weight.HELD_BACK: N_("Held back"),
    Weight.LEFT_OUT: N_("Left out"),
    Weight.WARNING: N_("Check"),
    Weight.NOTE: N_("Note"),
}


def print_receipt(proposals: Sequence[Proposal], not_reports: Collection[Path]) -> None:
    """What was stored goes to standard output, and what needs a look to standard error."""
    for proposal in proposals:
        name = proposal.path.name
        if proposal.path in not_reports:
            warn(_joined(name, _("Not read"), proposal.of_weight(Weight.QUESTION)[0].text))
            continue
        weights = [
            Weight.QUESTION,
            Weight.HELD_BACK,
            Weight.LEFT_OUT,
            *([Weight.WARNING] if proposal.edit else []),
        ]
        problems = [finding for weight in weights for finding in proposal.of_weight(weight)]
        if proposal.edit:
            print(name, *_stored(proposal, len(problems)), sep="\n  ")
        for finding in problems:
            warn(f"{name}: {_line(finding)}")
    print(import_account.tally(proposals))


def _stored(proposal: Proposal, problem_count: int) -> Iterator[str]:
    for table in proposal.tables:
        yield _joined(table.sheet, import_account.in_words(table))
        yield "  " + import_account.proof_in_words(table)
    yield from proposal.raw_lines
    if proposal.site_row_count:
        yield _("Rows of pits, points and works: {count}").format(count=proposal.site_row_count)
    for difference in import_account.differences(proposal):
        yield _joined(_("Revised"), difference)
    shared = [stated for stated in proposal.stated_limits if not stated.point_id]
    for command in dict.fromkeys(map(_limits_command, shared)):
        yield _("The report states control values. To adopt them: {command}").format(command=command)
    if len(shared) < len(proposal.stated_limits):
        yield _("The report states control values point by point. To adopt them, import it in the window.")
    places_by_note: dict[str, list[str]] = defaultdict(list)
    for note in proposal.of_weight(Weight.NOTE):
        places_by_note[note.text].append(note.where)
    for text, places in places_by_note.items():
        yield _joined(_(_HEADINGS[Weight.NOTE]), ", ".join(places), text)
    if proposal.tables:
        yield import_account.account_in_words(proposal)
    if problem_count:
        yield _("Problems listed on standard error: {count}").format(count=problem_count)


def _limits_command(stated: ControlValue) -> str:
    words = ["settlement limits PROJECT --item", stated.item.value]
    for one, several, red in (("--total", "--levels", "total"), ("--rate", "--rate-levels", "rate_per_day")):
        amounts = [getattr(stated, level) for level in (*LOWER_LEVELS[red], red)]
        if any(amounts[:-1]):
            words += [several, *(str(amount or "-") for amount in amounts)]
        elif amounts[-1]:
            words += [one, str(amounts[-1])]
    return " ".join(words)


def _line(finding: Finding) -> str:
    line = _joined(_(_HEADINGS[finding.weight]), finding.where, finding.text)
    option = _OPTIONS.get(finding.option) if finding.weight in (Weight.QUESTION, Weight.HELD_BACK) else None
    return f"{line} {_('Use {option}').format(option=option)}" if option else line


def _joined(*parts: str) -> str:
    return ": ".join(filter(None, parts))
