"""What the import preview says of one sheet, in words."""

from itertools import islice

from settlement_gui.domain.language import _, listed
from settlement_gui.importing.findings import Finding, Weight
from settlement_gui.importing.proposal import Proposal
from settlement_gui.workflows.importing import differences, in_words

_MOST_LINES = 300


def lines_for(proposal: Proposal, sheet: str) -> list[tuple[str, Finding | None]]:
    """The file's questions, what was understood (which has no finding), the sheet's other findings, and revisions."""
    findings = [
        each for each in proposal.findings if each.sheet in (sheet, "") or each.weight is Weight.QUESTION
    ]
    lines: list[tuple[str, Finding | None]] = [
        (": ".join(filter(None, (each.where[:200], each.text))), each)
        for each in sorted(findings, key=lambda each: each.weight.value)
    ]
    questions = len(proposal.of_weight(Weight.QUESTION))
    lines[questions:questions] = [(text, None) for text in _understood(proposal, sheet)]
    revised = Finding(Weight.WARNING, "", "")
    return lines + [
        (f"{_('Revised')}: {text}", revised) for text in islice(differences(proposal), _MOST_LINES)
    ]


def _understood(proposal: Proposal, sheet: str) -> list[str]:
    texts = [in_words(table) for table in proposal.tables if table.sheet == sheet][:_MOST_LINES]
    if count := len(proposal.new_points):
        names = listed([point.name for point in proposal.new_points])
        texts.append(_("New points in this file ({count}): {names}").format(count=count, names=names))
    if proposal.site_row_count:
        texts.append(_("Rows of pits, points and works: {count}").format(count=proposal.site_row_count))
    return texts
