"""Decides which pit a table's points stand in, where the user does not say."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _
from settlement_gui.domain.site import Pit
from settlement_gui.importing.findings import Question
from settlement_gui.importing.meaning.extract import Extract
from settlement_gui.importing.meaning.items import stated_items
from settlement_gui.importing.reconcile.roster import Roster
from settlement_gui.importing.words.dates import stamp_of
from settlement_gui.importing.words.items import Items, without_item_words
from settlement_gui.importing.words.names import clean_name
from settlement_gui.importing.words.vocabulary import folded, remembered, says


@remembered
def _subject(sheet: str) -> str:
    """A sheet's name without the words for its item and quantity: C1 for "C1累计位移"."""
    rest = without_item_words(clean_name(sheet))
    return " ".join(re.sub(r"[(（]\s*[)）]", "", rest).split()).strip("-_ ")


def pits_named_by_sheets(extracts: Iterable[Extract], roster: Roster) -> dict[str, str]:
    """The pit of each sheet that is plainly named for one, or whose like are named for different ones."""
    by_item: dict[Items, dict[str, list[Extract]]] = defaultdict(lambda: defaultdict(list))
    named = {}
    for extract in extracts:
        subject = _subject(extract.sheet)
        if not subject or stamp_of(extract.sheet, bare=True) or _is_named_for_its_point(extract):
            continue
        if roster.known_pit(subject) or says("explicit_pit", subject):
            named[extract.sheet] = subject
        if not says("not_a_pit", subject):
            by_item[stated_items(tuple(extract.titles))][subject].append(extract)
    for by_subject in filter(_are_pits, by_item.values()):
        named |= {extract.sheet: subject for subject, alike in by_subject.items() for extract in alike}
    return named


def _is_named_for_its_point(extract: Extract) -> bool:
    names = extract.observations.point_names
    return len(names) == 1 and min(names) in clean_name(extract.sheet)


def _are_pits(by_subject: Mapping[str, Sequence[Extract]]) -> bool:
    """They are named like pits, or they read the same points at the same times. A section starts its points' names."""
    names = {
        subject: {name for extract in alike for name in extract.observations.point_names}
        for subject, alike in by_subject.items()
    }
    if len(names) < 2 or all(name.startswith(subject) for subject in names for name in names[subject]):
        return False
    if all(says("pit_name", subject) for subject in names):
        return True
    times = [
        {time for extract in alike for time in extract.observations.time.tolist()}
        for alike in by_subject.values()
    ]
    return _overlap(names.values()) and _overlap(times)


def _overlap(sets: Collection[Collection[object]]) -> bool:
    return sum(map(len, sets)) > len(set[object]().union(*sets))


def pit_in_file_name(stem: str, pit_names: Iterable[str]) -> str:
    """A known pit that the file is named for, as in "B03-C1.xlsx"."""
    found = [
        name
        for name in pit_names
        if not name.isdigit()
        and re.search(rf"(?<![a-z\d]){re.escape(folded(name))}(?![a-z\d])", folded(stem))
    ]
    return found[0] if len(found) == 1 else ""


def pit_by_points(names: Collection[str], item: Item, roster: Roster) -> dict[str, Pit]:
    """Where the file names no pit: the one that holds the points, else each point's own, else the only one."""
    if not names:
        return {}
    if len(roster.pits) == 1:
        return dict.fromkeys(names, *roster.pits.values())
    holders = {name: {point.pit_id for point in roster.named(name) if point.item is item} for name in names}
    held = [pits for pits in holders.values() if pits]
    if held and len(shared := set.intersection(*held)) == 1:
        return dict.fromkeys(names, roster.pits[shared.pop()])
    if twice := next((name for name, pits in holders.items() if len(pits) > 1), None):
        pits = ", ".join(sorted(roster.pits[pit_id].name for pit_id in holders[twice]))
        message = _("{point} is a point of more than one pit ({pits}), and the file names none.")
        raise Question(message.format(point=twice, pits=pits), "pit")
    return {
        name: roster.pits[min(pits)] if pits else roster.pit(_("Unnamed pit"))
        for name, pits in holders.items()
    }
