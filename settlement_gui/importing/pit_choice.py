"""Decides which pit a table's points stand in, where the user does not say."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _
from settlement_gui.domain.site import Pit
from settlement_gui.importing.dates import stamp_of
from settlement_gui.importing.extract import Extract
from settlement_gui.importing.findings import Question
from settlement_gui.importing.item_choice import Items, stated_items
from settlement_gui.importing.register import Register
from settlement_gui.importing.text import clean_name
from settlement_gui.importing.vocabulary import folded, remembered, says, without_item_words


@remembered
def _subject(sheet: str) -> str:
    """A sheet's name without the words for its item and quantity: C1 for "C1累计位移"."""
    rest = without_item_words(clean_name(sheet))
    return " ".join(re.sub(r"[(（]\s*[)）]", "", rest).split()).strip("-_ ")


def pits_named_by_sheets(extracts: Iterable[Extract], register: Register) -> dict[str, str]:
    """The pit of each sheet that is plainly named for one, or whose like are named for different ones."""
    by_item: dict[Items, dict[str, list[Extract]]] = defaultdict(lambda: defaultdict(list))
    named = {}
    for extract in extracts:
        subject = _subject(extract.sheet)
        if not subject or stamp_of(extract.sheet, bare=True) or _is_named_for_its_point(extract):
            continue
        if register.known_pit(subject) or says("explicit_pit", subject):
            named[extract.sheet] = subject
        if not says("not_a_pit", subject):
            by_item[stated_items(extract.titles)][subject].append(extract)
    for by_subject in filter(_are_pits, by_item.values()):
        named |= {extract.sheet: subject for subject, alike in by_subject.items() for extract in alike}
    return named


def _is_named_for_its_point(extract: Extract) -> bool:
    names = extract.observations.names
    return len(names) == 1 and min(names) in clean_name(extract.sheet)


def _are_pits(by_subject: Mapping[str, Sequence[Extract]]) -> bool:
    """They are named like pits, or they read the same points at the same times. A section starts its points' names."""
    names = {
        subject: set[str]().union(*(e.observations.names for e in alike))
        for subject, alike in by_subject.items()
    }
    if len(names) < 2 or all(name.startswith(subject) for subject in names for name in names[subject]):
        return False
    if all(says("pit_name", subject) for subject in names):
        return True
    times = [
        {time for each in alike for time in each.observations.time.tolist()} for alike in by_subject.values()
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


def pit_by_points(names: Collection[str], item: Item, register: Register) -> dict[str, Pit]:
    """Where the file names no pit: the one that holds the points, else each point's own, else the only one."""
    if not names:
        return {}
    if len(register.pits) == 1:
        return dict.fromkeys(names, *register.pits.values())
    holders = {name: {point.pit_id for point in register.named(name) if point.item is item} for name in names}
    held = [pits for pits in holders.values() if pits]
    if held and len(shared := set.intersection(*held)) == 1:
        return dict.fromkeys(names, register.pits[shared.pop()])
    if twice := next((name for name, pits in holders.items() if len(pits) > 1), None):
        pits = ", ".join(sorted(register.pits[pit_id].name for pit_id in holders[twice]))
        message = _("{point} is a point of more than one pit ({pits}), and the file names none.")
        raise Question(message.format(point=twice, pits=pits), "pit")
    return {
        name: register.pits[min(pits)] if pits else register.pit(_("Unnamed pit"))
        for name, pits in holders.items()
    }
