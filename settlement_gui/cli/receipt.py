"""The receipt that `settlement import` prints."""

from collections.abc import Sequence

from settlement_gui.cli.output import warn
from settlement_gui.domain.language import N_, _
from settlement_gui.importing.findings import Finding, Weight
from settlement_gui.importing.proposal import Proposal
from settlement_gui.workflows.importing import differences, in_words, tally

_OPTIONS = {
    "date": "--date YYYY-MM-DD",
    "day_first": "--date YYYY-MM-DD | --date-order day-first | --date-order month-first",
    "item": "--item ITEM",
    "pit": "--pit NAME",
    "down_sign": "--down positive | --down negative",
}
_HEADINGS = {
    Weight.QUESTION: N_("Refused"),
    Weight.LEFT_OUT: N_("Left out"),
    Weight.WARNING: N_("Check"),
    Weight.NOTE: N_("Note"),
}


def print_receipt(proposals: Sequence[Proposal]) -> None:
    """What was stored goes to standard output. What needs a look goes to standard error as well."""
    for proposal in proposals:
        for question in proposal.of_weight(Weight.QUESTION):
            warn(f"{proposal.path.name}: {_line(question)}")
        if not proposal.edit:
            for finding in proposal.of_weight(Weight.LEFT_OUT):
                warn(f"{proposal.path.name}: {_line(finding)}")
            continue
        print(proposal.path.name)
        for table in proposal.tables:
            print("  " + ": ".join(filter(None, (table.sheet, in_words(table)))))
        if proposal.site_row_count:
            print("  " + _("Rows of pits, points and works: {count}").format(count=proposal.site_row_count))
        for difference in differences(proposal):
            print(f"  {_('Revised')}: {difference}")
        for stated in dict.fromkeys(
            (each.item, each.total, each.rate_per_day) for each in proposal.stated_limits
        ):
            words = (
                f"--{name} {value}"
                for name, value in zip(("item", "total", "rate"), stated, strict=True)
                if value
            )
            print(
                "  "
                + _("The report states control values. To adopt them: {command}").format(
                    command=f"settlement limits PROJECT {' '.join(words)}"
                )
            )
        for finding in proposal.findings:
            if finding.weight is Weight.NOTE:
                print("  " + _line(finding))
            else:
                warn(f"{proposal.path.name}: {_line(finding)}")
        if count := sum(finding.weight is not Weight.NOTE for finding in proposal.findings):
            print("  " + _("Problems listed on standard error: {count}").format(count=count))
    print(tally(proposals))


def _line(finding: Finding) -> str:
    line = ": ".join(filter(None, (_(_HEADINGS[finding.weight]), finding.where, finding.text)))
    return (
        f"{line} {_('Use {option}').format(option=_OPTIONS[finding.option])}"
        if finding.option in _OPTIONS
        else line
    )
