"""What the import preview says of one sheet, in words."""

from itertools import islice
from typing import NamedTuple

from settlement_gui.domain.alert import State
from settlement_gui.domain.language import _, listed
from settlement_gui.workflows import import_account
from settlement_gui.workflows.correcting import Finding, Place, Proposal, Weight

_MOST_LINES = 300
_LONGEST_PLACE = 200
STATES = {
    Weight.QUESTION: State.RED,
    Weight.HELD_BACK: State.RED,
    Weight.LEFT_OUT: State.ORANGE,
    Weight.WARNING: State.YELLOW,
    Weight.NOTE: State.CANNOT_ASSESS,
}


class PreviewLine(NamedTuple):
    text: str
    state: State  # whose icon it has
    place: Place | None = None  # in this sheet
    tip: str = ""


def lines_for(proposal: Proposal, sheet: str) -> list[PreviewLine]:
    """The file's questions, what was understood, the sheet's other findings, and revisions."""
    waiting = [
        finding for weight in (Weight.QUESTION, Weight.HELD_BACK) for finding in proposal.of_weight(weight)
    ]
    own = [
        finding for finding in proposal.findings if finding.sheet in (sheet, "") and finding not in waiting
    ]
    own.sort(key=lambda finding: finding.weight.value)
    doubts = [finding for finding in own if finding.weight is not Weight.NOTE]
    differences = islice(import_account.differences(proposal), _MOST_LINES)
    return [
        *(_line(finding, sheet) for finding in waiting),
        *_understood(proposal, sheet),
        *(_line(finding, sheet) for finding in doubts),
        *(PreviewLine(f"{_('Revised')}: {text}", State.YELLOW) for text in differences),
        *_of_file(proposal),
        *(_line(finding, sheet) for finding in own[len(doubts) :]),
    ]


def _line(finding: Finding, sheet: str) -> PreviewLine:
    is_here = finding.sheet == sheet
    where = str(finding.cells) if is_here else finding.where
    place = next(iter(finding.cells.among(slice(1))), None) if is_here else None
    return PreviewLine(
        ": ".join(filter(None, (where[:_LONGEST_PLACE], finding.text))), STATES[finding.weight], place
    )


def _understood(proposal: Proposal, sheet: str) -> list[PreviewLine]:
    lines = []
    for table in [table for table in proposal.tables if table.sheet == sheet][:_MOST_LINES]:
        place = next(iter(table.cells.among(slice(1))), None)
        grounds = "\n".join(import_account.grounds_in_words(table.interpretation))
        lines.append(PreviewLine(import_account.in_words(table), State.NORMAL, place, grounds))
        state = State.NORMAL if import_account.is_proved(table) else State.CANNOT_ASSESS
        lines.append(PreviewLine(import_account.proof_in_words(table), state, place, grounds))
    return lines + [PreviewLine(text, State.NORMAL) for text in proposal.raw_lines]


def _of_file(proposal: Proposal) -> list[PreviewLine]:
    texts = []
    if proposal.new_points:
        names = listed([point.name for point in proposal.new_points])
        texts.append(
            _("New points in this file ({count}): {names}").format(
                count=len(proposal.new_points), names=names
            )
        )
    if proposal.site_row_count:
        texts.append(_("Rows of pits, points and works: {count}").format(count=proposal.site_row_count))
    if proposal.tables:
        texts.append(import_account.account_in_words(proposal))
    return [PreviewLine(text, State.NORMAL) for text in texts]


def state_of(findings: list[Finding], is_read: bool) -> State:
    """Of a file or a sheet: that of its gravest finding."""
    weights = {finding.weight for finding in findings if finding.needs_a_look}
    otherwise = State.NORMAL if is_read else State.CANNOT_ASSESS
    return next((STATES[weight] for weight in Weight if weight in weights), otherwise)
