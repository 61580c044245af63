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
    notes: list[str] = []
    labels, folder = extract.observations.observed, report.path.absolute().parent.name
    is_headed_item = any(
        role_of(each.words) is Role.ITEM for each in extract.columns.values() if each.role is Role.ITEM
    )
    wordings = {(label.item, label.heading) for label in labels.values()}

    def stated(cell: str, heading: str) -> Items:
        """By the row's own cell, else the user, else the headings and titles."""
        if _is_a_description(cell, is_headed_item):
            titled = stated_items((heading, *extract.titles))
            if len(titled) == 1 or not items_in(cell):
                return (extract.choices.item,) if extract.choices.item else titled
        if item := item_named(cell):
            return (item,)
        in_cell, around = items_in(cell), stated_items((cell, heading, *extract.titles))
        if chosen := extract.choices.item:
            return _within(chosen, cell, heading, around) if len(wordings) > 1 else (chosen,)
        return (None,) if cell and not in_cell and len(around) != 1 else around

    by_wording = {wording: stated(*wording) for wording in wordings}
    # Beside 坡顶沉降, a bare 坡顶位移 is the other direction.
    plain = {items[0] for items in by_wording.values() if len(items) == 1}
    for (cell, heading), items in by_wording.items():
        if cell and len(rest := tuple(item for item in items if item not in plain)) == 1:
            by_wording[cell, heading] = rest

    def inferred(label: Label, named: Items) -> Item | None:
        """By the project's points, else the points' names, else the folder's."""
        motions = motions_in(" ".join((label.heading, *extract.titles)))
        possible = named or [
            each for each in Item if len(motions) != 1 or each.is_vertical == (motions == ["vertical"])
        ]
        held = {point.item for point in register.named(label.name) if point.item in possible}
        if len(held) == 1:
            return held.pop()
        if (hinted := item_hinted_by(label.name)) and hinted in possible:
            notes.append(
                _("No heading names the item. The points' names suggest: {item}.").format(item=hinted.label)
            )
            return hinted
        if (
            set(named) == _WALL_TOP
            and says("bare_displacement", " ".join(extract.titles))
            and any(stated_items(other.titles) == (Item.WALL_TOP_VERTICAL,) for other in report.extracts)
        ):
            notes.append(_("Beside a table of settlement, “displacement” was taken as horizontal."))
            return Item.WALL_TOP_HORIZONTAL
        # A folder may as well be named for a project, such as "Water main diversion".
        if (
            not named
            and (item := item_named(folder))
            and is_only_an_item(pattern("filing").sub("", folded(folder)))
        ):
            notes.append(
                _("No heading names the item. The folder's name says: {item}.").format(item=item.label)
            )
            return item
        has_subject = any(says("unknown_subject", title) for title in extract.titles[:1])
        if not named and not held and motions == ["vertical"] and not has_subject:
            notes.append(_("The file says only “settlement”, which was taken as ground settlement."))
            return Item.GROUND
        raise Question(_("Neither the sheet nor the file's name says which item was monitored."), "item")

    return {
        code: named[0] if len(named := by_wording[label.item, label.heading]) == 1 else inferred(label, named)
        for code, label in labels.items()
    }, notes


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
