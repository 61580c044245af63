"""Tells the date of the readings from the other dates around a table."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime, time
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from settlement_gui.importing.layout.phrases import Phrase, Said, labelled
from settlement_gui.importing.places import Place
from settlement_gui.importing.words.dates import WrittenDate, clock_of, cut_at_dates, date_pattern, stamp_of
from settlement_gui.importing.words.headings import role_of
from settlement_gui.importing.words.names import has_digit, is_labelled
from settlement_gui.importing.words.roles import Role
from settlement_gui.importing.words.vocabulary import folded, pattern, remembered, says

_LINE_WITH_A_LABEL = re.compile(r"\n(?=.{1,12}[:：])")
_CLOCK = re.compile(r"\d\d:[0-5]\d")
_LONGEST_SENTENCE = 200
_LONGEST_BLANK = 3  # 年, 月 and 日
_LONGEST_LABEL = 48
_MOST_LABEL_WORDS = 5
_LONGEST_CHINESE_LABEL = 10


class Likelihood(IntEnum):
    """How surely a date is that of the readings."""

    DECOY = 0  # the previous survey, a calibration
    ISSUED = 1
    UNLABELLED = 2
    STRANGE = 3  # its label has words that are not known, which may say what else it is the date of
    LABELLED = 4
    SURVEYED = 5


class Dated(NamedTuple):
    likelihood: Likelihood
    stamp: WrittenDate
    place: Place
    survey_number: int = 0  # that its label gives

    def overrules(self, in_head: "Dated") -> bool:
        """Of a date in the foot, where a plain "Date" is that of a signature."""
        is_telling = self.likelihood is Likelihood.SURVEYED or in_head.likelihood is Likelihood.ISSUED
        return is_telling and self.likelihood > in_head.likelihood


def likeliest_dates(phrases: Sequence[Phrase]) -> list[Said[Dated]]:
    """With any time of day that is given apart."""
    found = [(dated, phrase) for phrase in phrases for dated in _dates_in(phrase)]
    if found and any(map(_is_left_blank, phrases)):  # then no other date stands in for it
        found = [
            (dated, phrase)
            for dated, phrase in found
            if dated.likelihood in (Likelihood.SURVEYED, Likelihood.UNLABELLED)
        ]
    best = max((dated.likelihood for dated, _phrase in found), default=Likelihood.DECOY)
    least = Likelihood.UNLABELLED if best is Likelihood.STRANGE else best
    found = [(dated, phrase) for dated, phrase in found if dated.likelihood >= least]
    if len({dated.place[0] for dated, _phrase in found}) == 1 and all(
        dated.survey_number for dated, _phrase in found
    ):
        found = [
            max(found, key=lambda entry: entry[0].survey_number)
        ]  # the one before it is on the same line
    clocks: list[object] = [said.value for said in labelled(phrases, Role.TIME)]
    clocks += [
        phrase.cell for phrase in phrases if isinstance(phrase.cell, time) or _CLOCK.fullmatch(phrase.text)
    ]
    apart = next(filter(None, map(clock_of, clocks)), None)

    def timed(dated: Dated, after: object) -> Dated:
        beside = None if isinstance(after, float) else clock_of(after)
        clock = beside or apart
        if clock and dated.stamp.clock == time():
            return dated._replace(stamp=dated.stamp.at_clock(clock))
        return dated

    return [Said(dated.place, timed(dated, phrase.after)) for dated, phrase in found]


def _is_left_blank(phrase: Phrase) -> bool:
    """Whether it ends in the label of the survey's date, with no date after it."""
    label, colon, rest = folded(phrase.text).rpartition(":")
    is_dated_beside = stamp_of(phrase.after, True) and not is_labelled(str(phrase.after))
    is_blank = bool(colon) and not (has_digit(rest) or is_dated_beside) and len(rest) <= _LONGEST_BLANK
    return is_blank and _likelihood(label, "") is Likelihood.SURVEYED


def _dates_in(phrase: Phrase) -> Iterator[Dated]:
    label = "" if re.search(r"\D[:：] ?\S", phrase.before) else folded(phrase.before)
    found: list[Dated] = []
    for stamp, lead, tail in _worded_stamps(phrase.text) or _plain_stamp(phrase, label):
        if found and date_pattern("until").fullmatch(lead):  # a period, which ends with these readings
            found[-1] = found[-1]._replace(stamp=replace(stamp, year=stamp.year or found[-1].stamp.year))
        else:
            own = lead if lead.strip(" :") else label
            numbered = pattern("survey_number").search(own)
            found.append(
                Dated(_likelihood(own, tail), stamp, phrase.place, int(numbered[1]) if numbered else 0)
            )
    openings = (phrase.text[:_LONGEST_CHINESE_LABEL], "" if is_labelled(phrase.text) else label)
    is_in_passing = any(says("note", text) or says("stage_label", text) for text in openings)
    is_in_passing |= len(phrase.text) > _LONGEST_SENTENCE
    least = Likelihood.SURVEYED if is_in_passing else Likelihood.ISSUED
    yield from (dated for dated in found if dated.likelihood >= least)


@remembered
def _worded_stamps(text: str) -> list[tuple[WrittenDate, str, str]]:
    """Each with the words before it, and any after it that speak of it: a bracket, or a Chinese verb."""
    stamps, parts = cut_at_dates(_LINE_WITH_A_LABEL.sub(";", text))
    tails = (
        re.match(r"[^,;。(]*" if lead.endswith(("于", "为", "。")) else r" ?\([^\d)]{1,10}\)|", rest)
        for lead, rest in pairwise(parts)
    )
    return list(zip(stamps, parts, (tail[0] if tail else "" for tail in tails), strict=False))


def _plain_stamp(phrase: Phrase, label: str) -> list[tuple[WrittenDate, str, str]]:
    """A date cell, a serial number, or "21.6.14" where a label calls it a date."""
    lead, _colon, value = folded(phrase.text).rpartition(":")
    is_expected = says("date_label", lead or label)
    stamp = stamp_of(value.strip() or phrase.cell, is_expected)
    is_date = is_expected or isinstance(phrase.cell, datetime) or not (lead or label)
    return [(stamp, lead, "")] if stamp and stamp.year and is_date else []


@remembered
def _likelihood(lead: str, tail: str) -> Likelihood:
    clause = re.split(r"[:,;。]|(?<=[a-z\d]{4})\. |^\. |^ ?\([^)]*\)", lead.rstrip(" :,"))[-1]
    label = clause[-_LONGEST_LABEL:]
    nearest = (
        " ".join(label.split()[-_MOST_LABEL_WORDS:]) if label.isascii() else label[-_LONGEST_CHINESE_LABEL:]
    )
    if says("date_decoy", nearest) or says("date_decoy", tail) or says("serial_label", lead):
        return Likelihood.DECOY
    after_survey_word = pattern("date_of_reading").split(label)[-1] if label.endswith(" on") else label
    if says("date_of_issue", after_survey_word + tail):
        return Likelihood.ISSUED
    is_of_readings = says("date_of_reading", (clause if label.endswith(" on") else label) + tail)
    if not (says("date_label", label) or (tail and is_of_readings)):
        return Likelihood.UNLABELLED
    if is_of_readings:
        return Likelihood.SURVEYED
    return Likelihood.LABELLED if role_of(label) is Role.TIME else Likelihood.STRANGE
