"""The record of issued reports, and the letterhead."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.record import digest_of
from settlement_gui.domain.reports import Instrument, Letterhead, instrument_of
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.table import Table
from settlement_gui.reporting.issued import (
    Revised,
    full_number,
    issued_reports,
    revised_figures,
    revised_warning,
)

__all__ = ["Revised", "issued_reports", "revised_figures", "revised_warning"]

_MOST_LOGO_MB = 20


def issued_table(site: Snapshot, revised: Sequence[Revised]) -> Table:
    """Newest first."""
    counts = Counter(change.report for change in revised)
    rows = [
        (
            full_number(report.brief.number, report.revision),
            report.brief.kind.label,
            report.brief.first,
            report.brief.last,
            ", ".join(report.pit_names(site)),
            report.at.replace(second=0, microsecond=0),
            report.author,
            report.file,
            counts[report] or None,
        )
        for report in reversed(issued_reports(site))
    ]
    headings = [_("Report no."), _("Kind"), _("From"), _("To"), _("Pit"), _("Issued"), _("By"), _("File")]
    return Table(_("Issued reports"), [*headings, _("Figures since revised")], rows)


def revised_table(site: Snapshot, revised: Sequence[Revised]) -> Table:
    from settlement_gui.reporting.content.alarms import revised_grid

    return revised_grid(site, revised, most=None)


def read_logo(path: Path) -> bytes:
    from settlement_gui.reporting.layout.pictures import logo_png

    try:
        if path.stat().st_size > _MOST_LOGO_MB * 2**20:
            raise Refusal(_("A logo may be at most {size} MB.").format(size=_MOST_LOGO_MB))
        return logo_png(path.read_bytes())
    except OSError as error:
        raise Refusal(_("{path} cannot be read: {cause}").format(path=path, cause=error.strerror)) from error


def letterhead_edit(
    site: Snapshot,
    letterhead: Letterhead,
    instruments: Sequence[Instrument] = (),
    new_logo: bytes | None = None,
) -> Edit:
    if new_logo:
        letterhead = replace(letterhead, logo=digest_of(new_logo))
    changed = [instrument for instrument in instruments if instrument != instrument_of(site, instrument.item)]
    return Edit(_("Edit the letterhead"), [letterhead, *changed], attachments=[new_logo] if new_logo else [])
