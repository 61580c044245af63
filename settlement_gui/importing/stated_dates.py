"""Tells the date of the readings from the other dates around a table."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, time
from enum import IntEnum
from typing import NamedTuple

from settlement_gui.importing.dates import Stamp, clock_of, stamp_of, stamps_in
from settlement_gui.importing.findings import Place
from settlement_gui.importing.phrases import Phrase, Said, labelled
from settlement_gui.importing.vocabulary import Role, folded, pattern, remembered, says

_LONGEST_SENTENCE = 200


class Standing(IntEnum):
    """How surely a date is that of the readings."""

    DECOY = 0  # the previous survey, a calibration
    ISSUED = 1
    UNLABELLED = 2
    LABELLED = 3
    SURVEYED = 4


class Dated(NamedTuple):
    standing: Standing
    stamp: Stamp
    place: Place

    def overrules(self, in_head: "Dated") -> bool:
        """Of a date in the foot, where a plain "Date" is that of a signature."""
        is_telling = self.standing is Standing.SURVEYED or in_head.standing is Standing.ISSUED
        return is_telling and self.standing > in_head.standing


def likeliest_dates(phrases: Sequence[Phrase]) -> list[Said[Dated]]:
    """Those of the highest standing, with any time of day that is given apart."""
    found = [(dated, phrase) for phrase in phrases for dated in _dates_in(phrase)]
    best = max((dated.standing for dated, _phrase in found), default=Standing.DECOY)
    clocks: list[object] = [each.value for each in labelled(phrases, Role.TIME)]
    clocks += [phrase.cell for phrase in phrases if isinstance(phrase.cell, time)]
    apart = next(filter(None, map(clock_of, clocks)), None)

    def timed(dated: Dated, after: object) -> Dated:
        clock = (None if isinstance(after, float) else clock_of(after)) or apart
        return (
            dated._replace(stamp=dated.stamp.at_clock(clock))
            if clock and dated.stamp.clock == time()
            else dated
        )

    return [
        Said(dated.place, timed(dated, phrase.after)) for dated, phrase in found if dated.standing == best
    ]


def _dates_in(phrase: Phrase) -> Iterator[Dated]:
    label = "" if re.search(r"\D[:：] ?\S", phrase.before) else folded(phrase.before)
    is_of_the_works = says("stage_label", phrase.text[:8]) or says("stage_label", label)
    if is_of_the_works or len(phrase.text) > _LONGEST_SENTENCE:
        return
    found: list[Dated] = []
    for stamp, lead in stamps_in(phrase.text) or _plain_stamp(phrase, label):
        if found and pattern("until", "date").fullmatch(lead):  # a period, which ends with these readings
            found[-1] = found[-1]._replace(stamp=replace(stamp, year=stamp.year or found[-1].stamp.year))
        else:
            found.append(Dated(_standing(lead if lead.strip(" :") else label), stamp, phrase.place))
    least = Standing.SURVEYED if says("note", phrase.text) or says("note", label) else Standing.ISSUED
    yield from (dated for dated in found if dated.standing >= least)


def _plain_stamp(phrase: Phrase, label: str) -> list[tuple[Stamp, str]]:
    """A date cell, a serial number, or "21.6.14" where a label calls it a date."""
    lead, _colon, value = folded(phrase.text).rpartition(":")
    is_expected = says("date_label", lead or label)
    stamp = stamp_of(value.strip() or phrase.cell, is_expected)
    is_date = is_expected or isinstance(phrase.cell, datetime) or not (lead or label)
    return [(stamp, lead)] if stamp and stamp.year and is_date else []


@remembered
def _standing(lead: str) -> Standing:
    label = re.split("[:,;]", lead.rstrip(" :"))[-1][-32:]
    if says("date_decoy", label if label.isascii() else label[-10:]) or says("serial_label", lead):
        return Standing.DECOY
    if says("date_of_issue", label):
        return Standing.ISSUED
    if says("date_label", label):
        return Standing.SURVEYED if says("date_of_reading", label) else Standing.LABELLED
    return Standing.UNLABELLED
