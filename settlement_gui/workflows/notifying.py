"""What a review gives the site office to be told."""

from collections.abc import Iterator
from datetime import datetime

from settlement_gui.domain.alert import Alert, Kind, Level, OpenAlert, Rule
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.site import PointKey
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.notices.dispatch import Matter, Topic, dispatch
from settlement_gui.notices.setup import Office
from settlement_gui.storage.project import Project
from settlement_gui.workflows.monitor import Monitor, Review, record
from settlement_gui.workflows.register import level_words, reason_of

_TOPICS = {Kind.MEASURED: Topic.MEASURED, Kind.FORECAST: Topic.FORECAST, Kind.DATA: Topic.SILENCE}
# Data flags that mean that nobody knows how a point stands. The others are the engineer's to check.
_SILENCES = Rule.OVERDUE, Rule.UNREADABLE


def title_of(project: Project, site: Snapshot) -> str:
    title = site.settings.title or project.path.stem
    return f"{title} {_('(simulated data)')}" if site.settings.simulated else title


def notify(office: Office, title: str, review: Review, now: datetime | None = None) -> list[str]:
    """Returns a sentence for each send that failed."""
    try:
        failures = dispatch(office, title, list(_matters(review)), now or datetime.now())
    except Refusal as refusal:
        return [str(refusal)]
    words = _("The notice to {name} was not sent, and will be tried again: {cause}")
    return [words.format(name=name, cause=cause) for name, cause in failures.items()]


def review_and_notify(project: Project, office: Office) -> list[str]:
    """For a command, which has no window's review to go by. Measured alerts are sent before anything is forecast."""
    monitor = Monitor()
    review = monitor.measure(project.snapshot())
    record(project, review)
    title = title_of(project, review.assessment.site)
    failures = notify(office, title, review)
    if not failures and any(recipient.wants_forecasts for recipient in office.setup().recipients):
        review = monitor.forecast(review)
        record(project, review)
        failures = notify(office, title, review)
    return failures


def _matters(review: Review) -> Iterator[Matter]:
    site = review.assessment.site
    for point, alert in review.assessment.strangers:
        yield _matter(site, point, alert, f"{point}/{alert.key.rule}/{alert.level}", alert.reason)
    for shown in review.register.open:
        key = shown.alert.key
        if key.kind is not Kind.DATA or key.rule in _SILENCES:
            matter = _matter(site, site.key_of(key.point_id), shown.alert, _identity(shown), reason_of(shown))
            yield matter._replace(is_acknowledged=shown.is_acknowledged)
    for report in review.assessment.waiting:
        text = _("{file} has not been imported: it waits for a look.").format(file=report.name)
        yield Matter(f"waiting/{report.name}", Topic.SILENCE, Level.YELLOW, _("A report waits"), text)


def _identity(shown: OpenAlert) -> str:
    raising = shown.raising
    return "/".join(map(str, (*raising.key, raising.level, raising.step)))


def _matter(site: Snapshot, point: PointKey, alert: Alert, identity: str, reason: str) -> Matter:
    headline = f"{level_words(site, alert)} {point.name}"
    text = _("{label}: {text}").format(
        label=f"{headline} · {point.item.short_label} · {point.pit}", text=reason
    )
    return Matter(identity, _TOPICS[alert.key.kind], alert.level, headline, text)
