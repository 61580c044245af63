"""A review as rows, in the stored units and signs, for the commands and for notebooks."""

from collections.abc import Iterator

from settlement_gui.alerts.assessment import Assessment
from settlement_gui.domain.alert import Alert
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import time_text
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.workflows.monitor import Review
from settlement_gui.workflows.register import age_days, reason_of, trend

Row = tuple[str | float | None, ...]
STATUS_COLUMNS = ("as_of", "pit", "point", "item", "state", "total", "rate_per_day", "last_read", "reason")
ALERT_COLUMNS = ("as_of", "pit", "point", "item", "kind", "rule", "level", "expected_date", "reason")
REGISTER_COLUMNS = (
    *ALERT_COLUMNS,
    "value",
    "trigger",
    "unit",
    "trend",
    "age_days",
    "acknowledged",
    "owner",
    "action",
)
_DECIMALS = 3


def newer_records_note(site: Snapshot) -> str:
    """Empty unless a newer version has stored what this one cannot read."""
    words = _(
        "Records that only a newer version can read: {count}. They are kept, but their points and limits are not assessed here. Update the program."
    )
    return words.format(count=site.not_understood) if site.not_understood else ""


def _rounded(amount: float | None) -> float | None:
    return None if amount is None else round(amount, _DECIMALS) + 0.0  # never -0.0


def _names(assessment: Assessment, point_id: int) -> Row:
    pit, item, name = assessment.site.key_of(point_id)
    return str(assessment.day or ""), pit, name, item.value


def status_rows(assessment: Assessment) -> Iterator[Row]:
    for standing in assessment.standings.values():
        last_read = time_text(standing.time) if standing.time else ""
        figures = _rounded(standing.total), _rounded(standing.rate_per_day)
        yield (
            *_names(assessment, standing.point_id),
            standing.state.value,
            *figures,
            last_read,
            standing.reason,
        )


def _alert_row(assessment: Assessment, alert: Alert, reason: str) -> Row:
    point_id, kind, rule = alert.key
    expected = str(alert.expected_date or "")
    return *_names(assessment, point_id), kind.value, rule.value, alert.level.value, expected, reason


def alert_rows(assessment: Assessment) -> Iterator[Row]:
    """The conditions that hold, whatever has been done about them."""
    return (_alert_row(assessment, alert, alert.reason) for alert in assessment.alerts)


def open_alarm_rows(review: Review) -> Iterator[Row]:
    alarms = (shown for shown in review.register.open if shown.alert.is_alarm)
    return (_alert_row(review.assessment, shown.alert, reason_of(shown)) for shown in alarms)


def register_rows(review: Review) -> Iterator[Row]:
    for shown in review.register.open:
        alert = shown.alert
        yield (
            *_alert_row(review.assessment, alert, reason_of(shown)),
            _rounded(alert.amount),
            _rounded(alert.trigger),
            alert.unit,
            trend(review, shown),
            age_days(review.assessment.site, shown),
            "yes" if shown.is_acknowledged else "no",
            shown.owner,
            shown.action_taken,
        )
