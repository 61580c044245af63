"""Telling each recipient what they have not yet been told.

Nothing is queued. What has been sent is noted, so whatever failed is simply still untold at the next try.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from enum import Enum, auto
from typing import NamedTuple

from settlement_gui.domain.alert import Level
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _, ngettext
from settlement_gui.notices.channels import Message, send
from settlement_gui.notices.setup import Office, Recipient, read, write

_LOCK_WAIT_S = 90  # for a window or a command that is sending at this moment


class Topic(Enum):
    MEASURED = auto()
    FORECAST = auto()
    SILENCE = auto()  # data has stopped, or waits unread


class Matter(NamedTuple):
    """Something that people may need to be told."""

    identity: str  # changes when it is raised again
    topic: Topic
    level: Level
    headline: str  # a few words
    text: str
    is_acknowledged: bool = False


@dataclass(frozen=True)
class Sent:
    """What one recipient has been told."""

    told_at: dict[str, datetime] = field(default_factory=dict)  # by the matter's identity
    last_sent: datetime | None = None
    failure: str = ""  # of the last try


def sent_log(office: Office) -> dict[str, Sent]:
    """By the recipient's name. If it is lost, people are told again, which is the safe side."""
    try:
        return read(office.log_file, dict[str, Sent])
    except Refusal:
        return {}


def dispatch(office: Office, title: str, matters: Sequence[Matter], now: datetime) -> dict[str, str]:
    """`matters` are all that are open, most urgent first. Returns why each send that failed did so, by recipient."""
    from filelock import FileLock

    setup = office.setup()
    if not setup.recipients:
        return {}
    try:
        with FileLock(office.lock_file, timeout=_LOCK_WAIT_S):
            log = sent_log(office)
            for recipient in setup.recipients:
                before = log.get(recipient.name, Sent())
                wanted = [matter for matter in matters if _wants(recipient, matter)]
                log[recipient.name] = _tell(recipient, title, wanted, before, setup.reminder_hours, now)
                if log[recipient.name] != before:
                    write(office.log_file, log)
    except OSError as error:
        raise Refusal(_("No notice was sent: {cause}").format(cause=error)) from error
    return {
        recipient.name: failure for recipient in setup.recipients if (failure := log[recipient.name].failure)
    }


def _wants(recipient: Recipient, matter: Matter) -> bool:
    if matter.topic is Topic.SILENCE:
        return recipient.wants_silence
    is_high_enough = matter.level.rank >= recipient.least_level.rank
    return is_high_enough and (matter.topic is Topic.MEASURED or recipient.wants_forecasts)


def _tell(
    recipient: Recipient,
    title: str,
    matters: Sequence[Matter],
    sent: Sent,
    reminder_hours: float,
    now: datetime,
) -> Sent:
    """One message, however much there is to say."""
    told_at = {
        matter.identity: sent.told_at[matter.identity]
        for matter in matters
        if matter.identity in sent.told_at
    }
    new = [matter for matter in matters if matter.identity not in told_at]
    unanswered = [
        matter
        for matter in matters
        if matter.identity in told_at and matter.topic is Topic.MEASURED and not matter.is_acknowledged
    ]
    # `abs`, so that a clock that has been put back does not silence the reminders.
    waited = max((abs(now - told_at[matter.identity]) for matter in unanswered), default=timedelta())
    reminders = unanswered if reminder_hours and waited >= timedelta(hours=reminder_hours) else []
    if not new and not reminders:
        return Sent(told_at, sent.last_sent)
    if failure := send(recipient.url, _message(title, new, reminders)):
        return replace(sent, told_at=told_at, failure=failure)
    return Sent(told_at | {matter.identity: now for matter in [*new, *reminders]}, now)


def _message(title: str, new: Sequence[Matter], reminders: Sequence[Matter]) -> Message:
    lines = [matter.text for matter in new]
    if reminders:
        lines += [_("Still not acknowledged:"), *(matter.text for matter in reminders)]
    first, *others = [*new, *reminders]
    headline = first.headline if new else _("Reminder: {headline}").format(headline=first.headline)
    if others:
        words = ngettext("{headline}, and {n} more", "{headline}, and {n} more", len(others))
        headline = words.format(headline=headline, n=len(others))
    return Message(f"[{title}] {headline}", tuple(lines))


def send_test(recipient: Recipient, title: str) -> str:
    """Returns why it failed, or nothing."""
    line = _("This is a test. Notices of this project's alerts will come this way.")
    return send(recipient.url, Message(f"[{title}] {_('Test')}", (line,)))
