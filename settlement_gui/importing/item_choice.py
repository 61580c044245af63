"""Decides which item each of a table's labels is of."""

import re
from collections.abc import Sequence

from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _
from settlement_gui.importing.extract import Extract
from settlement_gui.importing.findings import Question
from settlement_gui.importing.observations import Label
from settlement_gui.importing.part import ABSOLUTE
from settlement_gui.importing.register import Register
from settlement_gui.importing.report import Report
from settlement_gui.importing.vocabulary import (
    WORDS,
    Role,
    folded,
    is_only_an_item,
    item_hinted_by,
    item_named,
    items_in,
    motions_in,
    pattern,
    role_of,
    says,
)

Items = tuple[Item | None, ...]  # None is one that the product does not keep
_NOT_LENGTHS = (Item.STRUT_FORCE, Item.ANCHOR_FORCE, Item.TILT)
_WALL_TOP = {Item.WALL_TOP_VERTICAL, Item.WALL_TOP_HORIZONTAL}
_ANY_MOTION = re.compile("|".join(WORDS["motion"].values()))


def items_of(
    extract: Extract, report: Report, register: Register
) -> tuple[dict[int, Item | None], list[str]]:
    """The item of each label in use, and notes on any guess."""
    by_wording, items, notes = _by_wording(extract), dict[int, Item | None](), []
    for code, label in extract.observations.observed.items():
        if len(named := by_wording[label.item, label.heading]) == 1:
            items[code] = named[0]
        else:
            items[code], note = _inferred(label, named, extract, report, register)
            notes += [note] if note else []
    return items, notes


def _by_wording(extract: Extract) -> dict[tuple[str, str], Items]:
    """What the file and the user say of each cell in an item column under each heading."""
    wordings = {(label.item, label.heading) for label in extract.observations.observed.values()}
    found = {wording: _stated(*wording, extract, is_alone=len(wordings) == 1) for wording in wordings}
    # Beside 坡顶沉降, a bare 坡顶位移 is the other direction.
    plain = {items[0] for items in found.values() if len(items) == 1}
    for (cell, heading), items in found.items():
        if cell and len(rest := tuple(item for item in items if item not in plain)) == 1:
            found[cell, heading] = rest
    return found


def _stated(cell: str, heading: str, extract: Extract, is_alone: bool) -> Items:
    """By the row's own cell, else the user, else the headings and titles."""
    chosen, columns = extract.choices.item, extract.columns.values()
    if _is_a_description(cell, any(each.role is Role.ITEM is role_of(each.words) for each in columns)):
        titled = stated_items((heading, *extract.titles))
        if len(titled) == 1 or not items_in(cell):
            return (chosen,) if chosen else titled
    if item := item_named(cell):
        return (item,)
    around = stated_items((cell, heading, *extract.titles))
    if chosen:
        return (chosen,) if is_alone else _within(chosen, cell, heading, around)
    return (None,) if cell and not items_in(cell) and len(around) != 1 else around


def _inferred(
    label: Label, named: Items, extract: Extract, report: Report, register: Register
) -> tuple[Item | None, str]:
    """By the project's points, the points' names, the file's other tables or the folder's name. With a note."""
    motions = motions_in(" ".join((label.heading, *extract.titles)))
    possible = named or [
        each for each in Item if len(motions) != 1 or each.is_vertical == (motions == ["vertical"])
    ]
    held = {point.item for point in register.named(label.name) if point.item in possible}
    if len(held) == 1:
        return held.pop(), ""
    if (hinted := item_hinted_by(label.name)) and hinted in possible:
        return hinted, _("No heading names the item. The points' names suggest: {item}.").format(
            item=hinted.label
        )
    is_bare = set(named) == _WALL_TOP and says("bare_displacement", " ".join(extract.titles))
    if is_bare and any(stated_items(other.titles) == (Item.WALL_TOP_VERTICAL,) for other in report.extracts):
        return Item.WALL_TOP_HORIZONTAL, _(
            "Beside a table of settlement, “displacement” was taken as horizontal."
        )
    if not named and (filed := _item_of_folder(report.path.absolute().parent.name)):
        return filed, _("No heading names the item. The folder's name says: {item}.").format(item=filed.label)
    has_subject = any(says("unknown_subject", title) for title in extract.titles[:1])
    if not named and not held and motions == ["vertical"] and not has_subject:
        return Item.GROUND, _("The file says only “settlement”, which was taken as ground settlement.")
    raise Question(_("Neither the sheet nor the file's name says which item was monitored."), "item")


def _item_of_folder(name: str) -> Item | None:
    """Only if it says nothing else: a folder may as well be named for a project, such as "Water main diversion"."""
    return item_named(name) if is_only_an_item(pattern("filing").sub("", folded(name))) else None


def _is_a_description(cell: str, is_headed_item: bool) -> bool:
    """Such as "yard of the house", or "house" under a heading that does not say "item". A title goes before these."""
    if not cell or says("monitoring", cell) or motions_in(cell):
        return False
    is_a_name = folded(cell).replace(" ", "_") in tuple(Item) or is_only_an_item(cell)
    return not is_headed_item or (bool(item_named(cell)) and not is_a_name)


def _within(chosen: Item, cell: str, heading: str, around: Items) -> Items:
    """In a table of several things, the user's item is not for those that the table says are something else."""
    words = f"{cell} {heading}"
    if (own := items_in(cell) or items_in(heading)) and chosen not in own:
        return around
    if chosen in ABSOLUTE or motions_in(words)[-1:] in (
        [],
        ["vertical" if chosen.is_vertical else "horizontal"],
    ):
        return (chosen,)
    other_way = {
        Item.WALL_TOP_VERTICAL: Item.WALL_TOP_HORIZONTAL,
        Item.WALL_TOP_HORIZONTAL: Item.WALL_TOP_VERTICAL,
    }
    return (other_way.get(chosen),)


def stated_items(texts: Sequence[str]) -> Items:
    """By the nearest text that names one item. The nearest motion holds, as for a wall top's two directions."""
    several: Items = ()
    motion = ""
    for text in texts:
        # Lengths under a title of "water levels and settlement" may be either, unless their own heading says.
        unmoved = ABSOLUTE if motion and not says("elevation", motion) else _NOT_LENGTHS
        if not motion and len(motions := motions_in(text)) == 1:
            motion = pattern(motions[0], "motion").findall(folded(text))[0]
        items = items_in(text)
        is_borrowed = motion and motions_in(text) != motions_in(motion)
        if is_borrowed and any(
            item and (item.is_vertical or item is Item.WALL_TOP_HORIZONTAL) for item in items
        ):
            items = items_in(f"{_ANY_MOTION.sub('', folded(text))} {motion}") or items
        if motion and len(moving := tuple(item for item in items if item and item not in unmoved)) == 1:
            items = moving
        if items == (Item.STRUT_FORCE,) and _is_of_anchors(texts[texts.index(text) :]):
            items = (Item.ANCHOR_FORCE,)
        if len(items) == 1 and (not several or items[0] in several):
            return items
        several = several or items
    return several


def _is_of_anchors(texts: Sequence[str]) -> bool:
    """A bare "axial force" is a strut's, unless the nearest text that says whose it is names anchors."""
    for text in texts:
        if says("strut_words", text):
            return False
        if Item.ANCHOR_FORCE in items_in(text):
            return True
    return False
