"""What people do about alerts, and its history."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from settlement_gui.alerts.register import event_for, histories
from settlement_gui.domain.alert import Action, OpenAlert
from settlement_gui.domain.edit import Edit
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.table import Table


def acted(site: Snapshot, alerts: Sequence[OpenAlert], action: Action, author: str, text: str) -> Edit:
    if not author.strip():
        raise Refusal(_("Give your name."))
    if action is not Action.ACKNOWLEDGED and not text.strip():
        raise Refusal(_("Give the reason, or the action taken."))
    stored, now = histories(site.alert_events), datetime.now()
    events = []
    for each in alerts:
        # The raising may not be stored yet, if the file was busy or read-only at the time.
        earlier = max(
            stored.get(each.alert.key, []),
            list(each.events),
            key=lambda found: found[-1].step if found else -1,
        )
        last_read = site.track(each.alert.key.point_id).time[-1:].tolist()
        seen = replace(each.alert, time=max([each.alert.time, *last_read]))
        events += [
            *each.events,
            event_for(seen, action, earlier, now, each.peaks, text.strip(), author.strip()),
        ]
    return Edit(action.label, events)


def history_table(site: Snapshot) -> Table:
    """Newest first. Two laptops that raised the same alert show it once."""
    events = {(each.key, each.step, each.action, each.author, each.text): each for each in site.alert_events}
    rows = []
    for event in sorted(events.values(), key=lambda each: (each.at, each.step), reverse=True):
        pit, item, name = site.key_of(event.key.point_id)
        rows.append(
            (
                event.at,
                pit,
                name,
                item.label,
                event.key.kind.label,
                event.key.rule.label,
                event.level.label,
                event.action.label,
                event.author,
                event.text,
            )
        )
    headings = [
        _("Time"),
        _("Pit"),
        _("Point"),
        _("Item"),
        _("Kind"),
        _("Rule"),
        _("Level"),
        _("Event"),
        _("By"),
        _("Reason or note"),
    ]
    return Table(_("Alert history"), headings, rows)
