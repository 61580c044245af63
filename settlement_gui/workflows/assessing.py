"""What people do about alerts, and the history of that."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from settlement_gui.alerts.register import event_for, histories, next_step
from settlement_gui.domain.alert import Action, AlertEvent, OpenAlert, Rule
from settlement_gui.domain.edit import Edit
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.table import Table, Value
from settlement_gui.workflows.register import level_words


def acted(
    site: Snapshot, alerts: Sequence[OpenAlert], action: Action, author: str, text: str, owner: str = ""
) -> Edit:
    """`owner` is who is to deal with them, where that changes."""
    if not author.strip():
        raise Refusal(_("Give your name."))
    if action is not Action.ACKNOWLEDGED and not text.strip():
        raise Refusal(_("Give the reason, or the action taken."))
    stored = histories(site.alert_events)
    now = datetime.now()
    events: list[AlertEvent] = []
    for shown in alerts:
        key = shown.alert.key
        # The raising may not be stored yet, if the file was busy or read-only at the time.
        step = max(next_step(stored.get(key, [])), next_step(shown.events))
        last_read = [] if key.rule is Rule.OBSERVED else site.track(key.point_id).time[-1:].tolist()
        seen = replace(shown.alert, time=max([shown.alert.time, *last_read]))
        event = event_for(seen, action, step, now, shown.peaks, text.strip(), author.strip())
        stored[key] = [replace(event, owner=owner.strip())]
        events += [*shown.events, *stored[key]]
    return Edit(action.label, events)


def history_table(site: Snapshot) -> Table:
    """Newest first. Two laptops that raised the same alert show it once."""
    events = {
        (event.key, event.step, event.action, event.author, event.text): event for event in site.alert_events
    }
    rows: list[list[Value]] = []
    for event in sorted(events.values(), key=lambda event: (event.at, event.step), reverse=True):
        pit, item, name = site.key_of(event.key.point_id)
        rule = [level_words(site, event), event.key.rule.label]
        rows.append([event.at, pit, name, item.label, *rule, event.action.label, event.author, event.text])
    headings = [
        _("Time"),
        _("Pit"),
        _("Point"),
        _("Item"),
        _("Level"),
        _("Rule"),
        _("Event"),
        _("By"),
        _("Reason or note"),
    ]
    return Table(_("Alert history"), headings, rows)
