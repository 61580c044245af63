"""One raw file on its way into a project: the records that it adds, and what is to be said of it."""

from collections.abc import Collection
from dataclasses import replace
from datetime import date, datetime, timedelta

import numpy as np

from settlement_gui.domain.edit import Batch, Edit
from settlement_gui.domain.language import _, listed
from settlement_gui.domain.readings import Times, time_text
from settlement_gui.domain.record import Record, digest_of
from settlement_gui.domain.site import identity
from settlement_gui.domain.survey import Constants, Method, Survey
from settlement_gui.field.archive import Archive
from settlement_gui.field.cells import Unclear, is_clock_or_blank, times_in
from settlement_gui.field.doubts import are_out_of_reach
from settlement_gui.field.naming import Names
from settlement_gui.field.observations import Observations, figures_of, pack, spans_of
from settlement_gui.field.raw import Asked, Raw, RawFinding, Taken, Weight
from settlement_gui.field.raw_tables import RawTable

_CLOCK_ERROR = timedelta(days=1)  # of a laptop that is offline, or set to another time zone


class Draft:
    def __init__(self, held: Archive, archive: Archive, asked: Asked) -> None:
        """`held` is the project before any raw file of this import, and `archive` after those before this one."""
        self.held = held
        self.archive = archive
        self.asked = asked
        self.names = Names(archive)
        self.taken = Taken()
        self.records: list[Record] = []
        self.constants: dict[int, Constants] = {}  # those that this file sets, by point id
        self.attachments: list[bytes] = []
        self.surveys: list[tuple[Survey, Observations]] = []
        self.batches: list[Batch] = []
        self.carried: list[str] = []  # the points whose totals are carried on
        self.has_observations = False
        self.accepted = ""  # the reason, if the survey being drafted has something that was accepted

    def edit(self, label: str) -> Edit:
        surveys = [survey for survey, _rows in self.surveys]
        records = [*self.names.made, *self.records, *self.constants.values(), *surveys]
        return Edit(label, records, attachments=list(dict.fromkeys(self.attachments)))

    def say(self, weight: Weight, raw: Raw, text: str, option: str = "") -> None:
        self.taken.findings.append(RawFinding(weight, raw.sheet, text, option))

    def leave_out(self, raw: Raw, rows: list[int], why: str) -> None:
        if rows:
            message = _("Rows {rows}: {why}")
            self.say(
                "left_out", raw, message.format(rows=listed(list(map(str, dict.fromkeys(rows)))), why=why)
            )

    def pit_of(self, names: Collection[str], method: Method) -> str:
        """For names that the file gives no pit."""
        return self.names.shared_pit(names, method) or self.asked.likely_pit or ""

    def constants_of(self, point_id: int) -> Constants:
        return self.constants.get(point_id) or self.archive.constants(point_id)

    def set_constant(self, point_id: int, name: str, value: float) -> None:
        self.constants[point_id] = replace(self.constants_of(point_id), **{name: value})  # type: ignore[arg-type]

    def asked_time(self, raw: Raw) -> datetime:
        time = self.asked.date or self.asked.likely_date
        if time is None:
            raise Unclear(_("The file does not say on which day it was observed."), "date")
        self._require_past(raw, time)
        return time

    def times_of(self, raw: Raw, table: RawTable) -> Times:
        """For each of its rows. NaT where its date cannot be read."""
        columns = table.filled_down("time"), table.filled_down("time", 1)
        for days, clocks in (columns, columns[::-1]):
            times = times_in(days, clocks, self.asked.day_first)
            if not np.isnat(times).all():
                break
        else:
            if self.asked.date is None and not all(map(is_clock_or_blank, {*columns[0], *columns[1]})):
                raise Unclear(_("The date cannot be read."), "date")
            titled = None if self.asked.date else self._time_in_titles(raw, table)
            times = times_in([titled or self.asked_time(raw)] * len(times), columns[0], None)
            if not titled or not len(times):
                return times
        last = times[~np.isnat(times)].max().item()
        self._require_past(raw, last)
        self.taken.own_day = max(last.date(), self.taken.own_day or date.min)
        return times

    def _time_in_titles(self, raw: Raw, table: RawTable) -> datetime | None:
        """The one date above the table, else in its sheet's name, else in its file's."""
        for texts in (table.titles, [raw.sheet], [raw.file]):
            times = times_in(texts, [None] * len(texts), self.asked.day_first)
            times = np.unique(times[~np.isnat(times)])
            if len(times) > 1:
                raise Unclear(_("The file does not say on which day it was observed."), "date")
            if len(times):
                return times[0].item()
        return None

    def _require_past(self, raw: Raw, time: datetime) -> None:
        if time.date() > date.today() + _CLOCK_ERROR:
            raise Unclear(_("{date} is in the future.").format(date=time_text(time)), "date")
        if time.date() > date.today():
            self.say(
                "warning", raw, _("{date} is ahead of this computer's clock.").format(date=time_text(time))
            )

    def keep(
        self,
        raw: Raw,
        method: Method,
        rows: Observations,
        book: bytes = b"",
        line_marks: tuple[str, ...] = (),
    ) -> None:
        """Adds a survey of those observations that the project does not have. They are by point and time."""
        given_count = len(rows)
        fresh = rows[self._are_fresh(raw, method, rows)]
        rows = self._within_reach(raw, method, fresh)
        self.has_observations |= len(rows) > 0 or len(fresh) < given_count
        if not len(rows):
            return
        last_number = max((survey.number for survey in self.archive.all(Survey)), default=0)
        number = last_number + len(self.surveys) + 1
        # Two laptops that take in one file make the same record or two records, and never a conflict.
        survey_id = identity(number, raw.file, raw.sheet, raw.digest, digest_of(rows.tobytes() + book))
        rows["survey_id"] = survey_id
        packed = pack(rows)
        survey = Survey(
            survey_id,
            number,
            method,
            rows["time"].min().item(),
            rows["time"].max().item(),
            raw.file,
            raw.sheet,
            raw.digest,
            digest_of(packed),
            digest_of(book) if book else "",
            line_marks,
            accepted=self.accepted,
        )
        self.accepted = ""
        self.surveys.append((survey, rows))
        self.attachments += filter(None, (raw.data, packed, book))

    def _within_reach(self, raw: Raw, method: Method, rows: Observations) -> Observations:
        """A figure that is metres from its point's last is in another unit, on another grid, or another point's."""
        is_far = np.zeros(len(rows), bool)
        for span in spans_of(rows["point_id"]):
            point_id = int(rows["point_id"][span.start])
            is_far[span] = are_out_of_reach(self.held, self.constants_of(point_id), method, rows[span])
        if not is_far.any():
            return rows
        far_ids = np.unique(rows["point_id"][is_far]).tolist()
        why = _("Too far from its last figure to be movement. Check the name, the unit and the datum.")
        text = f"{listed([self.names.points[point_id].name for point_id in far_ids])}: {why}"
        if self.asked.accept_reason:
            self.accepted = self.asked.accept_reason
            self.say("warning", raw, text)
            return rows
        self.say("held_back", raw, text, "accept_reason")
        self.taken.held_back |= dict.fromkeys(far_ids, why)
        return rows[~is_far]

    def _are_fresh(self, raw: Raw, method: Method, rows: Observations) -> np.ndarray:
        """A workbook that grows by a day adds that day only, and an old file never undoes a second measurement."""
        is_fresh = np.ones(len(rows), bool)
        surveys = self.held.surveys(method)
        last = max((survey.last for survey in surveys), default=datetime.min)
        if not len(rows) or rows["time"].min().item() > last:
            return is_fresh
        own = [survey for survey in surveys if (survey.file_digest, survey.sheet) == (raw.digest, raw.sheet)]
        seen = {pair for survey in own for pair in self.held.observed(survey)}
        for of_point in spans_of(rows["point_id"]):
            point_id = int(rows["point_id"][of_point.start])
            held = self.held.observations(point_id) if point_id in self.held.points else rows[:0]
            held_spans = {held["time"][span.start].item(): span for span in spans_of(held["time"])}
            for span in spans_of(rows["time"][of_point]):
                group = rows[of_point][span]
                time = group["time"][0].item()
                if time in held_spans and (
                    (point_id, time) in seen
                    or figures_of(method, held[held_spans[time]]) == figures_of(method, group)
                ):
                    is_fresh[of_point][span] = False
                    self.taken.unchanged_count += len(group) if method is Method.PROBE else 1
        return is_fresh
