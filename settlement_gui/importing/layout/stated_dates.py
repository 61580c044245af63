"""Tells the date of the readings from the other dates around a table."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, time
from enum import IntEnum
from typing import NamedTuple

from settlement_gui.importing.layout.phrases import Phrase, Said, labelled
from settlement_gui.importing.places import Place
from settlement_gui.importing.words.dates import WrittenDate, clock_of, date_pattern, stamp_of, stamps_in
from settlement_gui.importing.words.roles import Role
from settlement_gui.importing.words.vocabulary import folded, remembered, says

_LONGEST_SENTENCE = 200
_LONGEST_LABEL = 32
_LONGEST_CHINESE_LABEL = 10


class Likelihood(IntEnum):
    """How surely a date is that of the readings."""

    DECOY = 0  # the previous survey, a calibration
    ISSUED = 1
    UNLABELLED = 2
    LABELLED = 3
    SURVEYED = 4


class Dated(NamedTuple):
    likelihood: Likelihood
    stamp: WrittenDate
    place: Place

    def overrules(self, in_head: "Dated") -> bool:
        """Of a date in the foot, where a plain "Date" is that of a signature."""
        is_telling = self.likelihood is Likelihood.SURVEYED or in_head.likelihood is Likelihood.ISSUED
        return is_telling and self.likelihood > in_head.likelihood


def likeliest_dates(phrases: Sequence[Phrase]) -> list[Said[Dated]]:
    """With any time of day that is given apart."""
    found = [(dated, phrase) for phrase in phrases for dated in _dates_in(phrase)]
    best = max((dated.likelihood for dated, _phrase in found), default=Likelihood.DECOY)
    clocks: list[object] = [said.value for said in labelled(phrases, Role.TIME)]
    clocks += [phrase.cell for phrase in phrases if isinstance(phrase.cell, time)]
    apart = next(filter(None, map(clock_of, clocks)), None)

    def timed(dated: Dated, after: object) -> Dated:
        beside = None if isinstance(after, float) else clock_of(after)
        clock = beside or apart
        if clock and dated.stamp.clock == time():
            return dated._replace(stamp=dated.stamp.at_clock(clock))
        return dated

    return [
        Said(dated.place, timed(dated, phrase.after)) for dated, phrase in found if dated.likelihood == best
    ]


def _dates_in(phrase: Phrase) -> Iterator[Dated]:
    label = "" if re.search(r"\D[:：] ?\S", phrase.before) else folded(phrase.before)
    is_of_the_works = says("stage_label", phrase.text[:8]) or says("stage_label", label)
    if is_of_the_works or len(phrase.text) > _LONGEST_SENTENCE:
        return
    found: list[Dated] = []
    for stamp, lead in stamps_in(phrase.text) or _plain_stamp(phrase, label):
        if found and date_pattern("until").fullmatch(lead):  # a period, which ends with these readings
            found[-1] = found[-1]._replace(stamp=replace(stamp, year=stamp.year or found[-1].stamp.year))
        else:
            found.append(Dated(_likelihood(lead if lead.strip(" :") else label), stamp, phrase.place))
    least = Likelihood.SURVEYED if says("note", phrase.text) or says("note", label) else Likelihood.ISSUED
    yield from (dated for dated in found if dated.likelihood >= least)


def _plain_stamp(phrase: Phrase, label: str) -> list[tuple[WrittenDate, str]]:
    """A date cell, a serial number, or "21.6.14" where a label calls it a date."""
    lead, _colon, value = folded(phrase.text).rpartition(":")
    is_expected = says("date_label", lead or label)
    stamp = stamp_of(value.strip() or phrase.cell, is_expected)
    is_date = is_expected or isinstance(phrase.cell, datetime) or not (lead or label)
    return [(stamp, lead)] if stamp and stamp.year and is_date else []


@remembered
def _likelihood(lead: str) -> Likelihood:
    label = re.split("[:,;]", lead.rstrip(" :,"))[-1][-_LONGEST_LABEL:]
    nearest = label if label.isascii() else label[-_LONGEST_CHINESE_LABEL:]
    if says("date_decoy", nearest) or says("serial_label", lead):
        return Likelihood.DECOY
    if says("date_of_issue", label):
        return Likelihood.ISSUED
    if says("date_label", label):
        return Likelihood.SURVEYED if says("date_of_reading", label) else Likelihood.LABELLED
    return Likelihood.UNLABELLED
