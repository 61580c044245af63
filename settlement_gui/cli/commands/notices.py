"""The command that sets up this computer's notices, and sends them."""

from argparse import ArgumentTypeError, Namespace
from dataclasses import replace

from settlement_gui.cli.arguments import Commands, add_command
from settlement_gui.cli.commands.alarms import send_notices
from settlement_gui.cli.output import print_table
from settlement_gui.domain.alert import Level
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.notices.setup import LONGEST_REMINDER_HOURS, Office, Recipient
from settlement_gui.storage.project import Project

_COLUMNS = ("name", "service", "level", "forecasts", "data_stops", "last_sent", "failure")


def _hours(text: str) -> float:
    if not 0 <= float(text) <= LONGEST_REMINDER_HOURS:
        raise ArgumentTypeError(f"{text!r} is not from 0 to {LONGEST_REMINDER_HOURS} hours")
    return float(text)


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "notices", run_notices, "List, set up or send this computer's notices.")
    act = parser.add_mutually_exclusive_group()
    act.add_argument(
        "--add", nargs=2, metavar=("NAME", "URL"), help="a chat robot's address, or an Apprise URL"
    )
    act.add_argument("--remove", metavar="NAME")
    act.add_argument("--test", metavar="NAME", help="send that recipient a test")
    act.add_argument("--send", action="store_true", help="send what is due, reminders included")
    parser.add_argument(
        "--level", choices=[level.value for level in Level], default="red", help="the least, for --add"
    )
    parser.add_argument("--forecasts", action="store_true", help="for --add: forecast alerts too")
    parser.add_argument("--no-data-stops", action="store_true", help="for --add: no message when data stops")
    parser.add_argument("--secret", default="", help="for --add: a DingTalk robot's signing secret")
    parser.add_argument(
        "--remind", type=_hours, metavar="HOURS", help="while unacknowledged; 0 for never, 4 by default"
    )


def run_notices(given: Namespace) -> None:
    from settlement_gui.notices.channels import service_name, webhook_url
    from settlement_gui.notices.dispatch import Sent, send_test, sent_log
    from settlement_gui.workflows.notifying import title_of

    project = Project(given.project)
    office = Office(project.uuid, project.path)
    setup = office.setup()
    recipients = {recipient.name: recipient for recipient in setup.recipients}
    if (name := given.remove or given.test) and name not in recipients:
        raise Refusal(_("No recipient is called {name}.").format(name=name))
    if given.add:
        name, address = given.add
        url = webhook_url(address, given.secret)
        recipients[name] = Recipient(name, url, Level(given.level), given.forecasts, not given.no_data_stops)
    elif given.remove:
        del recipients[given.remove]
    elif not recipients and (given.send or given.remind is not None):
        raise Refusal(_("No notices are set up for this project on this computer."))
    if given.add or given.remove or given.remind is not None:
        hours = setup.reminder_hours if given.remind is None else given.remind
        office.save(replace(setup, recipients=tuple(recipients.values()), reminder_hours=hours))
    if given.test and (failure := send_test(recipients[given.test], title_of(project, project.excerpt()))):
        raise Refusal(failure)
    if given.send and send_notices(project):
        raise Refusal(_("Not every notice was sent."))

    log = sent_log(office)
    rows = []
    for recipient in recipients.values():
        sent = log.get(recipient.name, Sent())
        wishes = ["yes" if wish else "no" for wish in (recipient.wants_forecasts, recipient.wants_silence)]
        last_sent = f"{sent.last_sent:%Y-%m-%d %H:%M}" if sent.last_sent else ""
        level = recipient.least_level.value
        rows.append([recipient.name, service_name(recipient.url), level, *wishes, last_sent, sent.failure])
    print_table(_COLUMNS, rows)
