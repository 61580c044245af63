"""An import in words, for its receipt and its preview: how each table was read and proved, and what changes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from settlement_gui.domain.addresses import column_letters
from settlement_gui.domain.language import _, listed, ngettext
from settlement_gui.domain.limits import LOWER_LEVELS, ControlValue
from settlement_gui.domain.readings import Readings, Status, time_text
from settlement_gui.domain.site import natural_order
from settlement_gui.importing.findings import Weight
from settlement_gui.importing.meaning.extract import Evidence
from settlement_gui.importing.meaning.interpretation import Interpretation
from settlement_gui.importing.reconcile.proposal import Proposal, ReadTable
from settlement_gui.importing.words.roles import Role

_MOST_PITS = 4  # that are named


def in_words(read: ReadTable) -> str:
    """How a table was read: its item, pit, date, unit and sign."""
    table = read.interpretation
    when = time_text(read.first)
    if read.last != read.first:
        when = _("{first} to {last}").format(first=when, last=time_text(read.last))
    pits = ", ".join(sorted(read.pits, key=natural_order))
    if len(read.pits) > _MOST_PITS:
        pits = _("{count} pits").format(count=len(read.pits))
    count = ngettext("{n} reading", "{n} readings", read.reading_count).format(n=f"{read.reading_count:,}")
    return " · ".join((table.item.label, pits, when, table.unit, sign_in_words(table), count))


def sign_in_words(table: Interpretation) -> str:
    if table.item.is_vertical:
        return _("negative is down") if table.sign > 0 else _("positive is down")
    return _("sign as written") if table.sign > 0 else _("sign reversed")


def is_proved(read: ReadTable) -> bool:
    return read.interpretation.extract.is_exact or any(
        2 * proof.agreed > proof.tested for proof in read.proofs
    )


def proof_in_words(read: ReadTable) -> str:
    if read.interpretation.extract.is_exact:
        return _("Read exactly, as the program's own format.")
    if not read.proofs:
        return _("Not proved: the table has no other figures to check its readings against.")
    message = _("Proved: {checks}.") if is_proved(read) else _("Not proved: {checks}.")
    return message.format(checks="; ".join(map(str, read.proofs)))


def grounds_in_words(table: Interpretation) -> Iterator[str]:
    """Each decision, with what it rests on."""
    grounds = table.grounds
    yield _going_by(table.item.label, [grounds.item])
    yield _going_by(_("Date"), [table.extract.date_evidence])
    yield _going_by(table.unit, [grounds.unit])
    yield _going_by(sign_in_words(table), [grounds.sign])
    for role, figures in table.figures.items():
        letters = column_letters(max(int(figures.column[0]), min(figures.headings)))
        yield _going_by(f"{letters}: {_caption(role, table)}", grounds.roles[role])


def _caption(role: Role, table: Interpretation) -> str:
    if role is not Role.LEVEL:
        return role.label
    return _("Elevation") if table.item.is_vertical else _("Value")


def _going_by(decision: str, evidence: Sequence[Evidence]) -> str:
    grounds = ", ".join(kind.label for kind in evidence or [Evidence.ASSUMED])
    return _("{decision}, going by {evidence}").format(decision=decision, evidence=grounds)


def column_captions(tables: Sequence[ReadTable]) -> dict[int, tuple[str, str]]:
    """Each column's role and the grounds for it, where a sheet's tables give it only one."""
    found: dict[int, dict[str, str]] = defaultdict(dict)
    for read in tables:
        table = read.interpretation
        for role, column in table.extract.outline.keys.items():
            found[column][role.label] = ""
        for role, figures in table.figures.items():
            caption = _caption(role, table)
            for column in figures.headings:
                found[column][caption] = _going_by(caption, table.grounds.roles[role])
    return {column: captions.popitem() for column, captions in found.items() if len(captions) == 1}


def waiting_in_words(proposals: Sequence[Proposal]) -> Iterator[str]:
    """What an import would leave behind."""
    if files := sum(proposal.edit is None for proposal in proposals):
        message = ngettext(
            "{n} file cannot be imported as it stands.", "{n} files cannot be imported as they stand.", files
        )
        yield message.format(n=files)
    stored = [proposal for proposal in proposals if proposal.edit]
    if sheets := sum(
        len({finding.sheet for finding in proposal.of_weight(Weight.QUESTION)}) for proposal in stored
    ):
        message = ngettext(
            "{n} sheet waits for an answer, and will be left out.",
            "{n} sheets wait for answers, and will be left out.",
            sheets,
        )
        yield message.format(n=sheets)
    if any(proposal.of_weight(Weight.HELD_BACK) for proposal in stored):
        yield _("Some readings wait for an answer.")


def account_in_words(proposal: Proposal) -> str:
    account = proposal.account
    message = _(
        "Of {all:,} numbers: {read:,} read, {checked:,} cross-checks that agreed, {keys:,} dates, depths or other entries, {listed:,} not stored, each with its reason."
    )
    return message.format(all=sum(account), **account._asdict())


def passed_over_in_words(paths: Sequence[Path]) -> str:
    names = listed([path.name for path in paths], 30)
    return _("Files of these kinds are not read as reports: {names}").format(names=names)


def levels_in_words(value: ControlValue) -> str:
    def amounts(red: str) -> str:
        stated = (getattr(value, level) for level in (*LOWER_LEVELS[red], red))
        return " / ".join(f"{amount:g}" for amount in stated if amount)

    totals = amounts("total")
    rates = amounts("rate_per_day")
    unit = value.item.limit_unit
    parts = [f"{totals} {unit}" if totals else "", f"{rates} {unit}/d" if rates else ""]
    return f"{value.item.label} {', '.join(filter(None, parts))}"


def tally(proposals: Sequence[Proposal]) -> str:
    stored = [proposal for proposal in proposals if proposal.edit]
    return _(
        "Readings: {new:,} new, {revised:,} revised, {same:,} unchanged. New points: {points:,}."
    ).format(
        new=sum(proposal.new_count for proposal in stored),
        revised=sum(proposal.revised_count for proposal in stored),
        same=sum(proposal.unchanged_count for proposal in stored),
        points=sum(len(proposal.new_points) for proposal in stored),
    )


def differences(proposal: Proposal) -> Iterator[str]:
    """What a reissued report changes. The old values are kept as earlier revisions."""
    old = proposal.revised_from
    new = proposal.revised_to
    for row in range(len(new)):
        depth = "" if np.isnan(new.depth_m[row]) else f" {new.depth_m[row]:g} m"
        name = proposal.point_names[int(new.point_id[row])]
        yield f"{name}{depth} {time_text(new.time[row].item())}: {_shown(old, row)} → {_shown(new, row)}"


def _shown(readings: Readings, row: int) -> str:
    value = readings.value[row]
    return Status(readings.status[row]).label if np.isnan(value) else f"{value:g}"
