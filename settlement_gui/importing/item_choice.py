"""Decides which item each of a table's labels is of."""

import re
from collections.abc import Sequence
from functools import cache

from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _
from settlement_gui.importing.extract import Extract
from settlement_gui.importing.findings import Question
from settlement_gui.importing.observations import Label
from settlement_gui.importing.part import ABSOLUTE
from settlement_gui.importing.register import Register
from settlement_gui.importing.vocabulary import (
    WORDS,
    folded,
    item_hinted_by,
    item_named,
    items_in,
    motions_in,
    pattern,
    says,
)

Items = tuple[Item | None, ...]  # None is one that the product does not keep
_ANY_MOTION = re.compile("|".join(WORDS["motion"].values()))


def items_of(extract: Extract, folder: str, register: Register) -> tuple[dict[int, Item | None], list[str]]:
    """The item of each label in use, and notes on any guess."""
    notes: list[str] = []

    @cache
    def stated(cell: str, heading: str) -> Items:
        """By the row's own cell, else the user, else the headings and titles."""
        if item := item_named(cell) or extract.choices.item:
            return (item,)
        in_cell, around = items_in(cell), stated_items((cell, heading, *extract.titles))
        return (None,) if cell and not in_cell and len(around) != 1 else around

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
        if not named and len(items_in(folder)) == 1:
            return items_in(folder)[0]
        if not named and not held and motions == ["vertical"]:
            notes.append(_("The file says only “settlement”, which was taken as ground settlement."))
            return Item.GROUND
        raise Question(_("Neither the sheet nor the file's name says which item was monitored."), "item")

    return {
        code: named[0] if len(named := stated(label.item, label.heading)) == 1 else inferred(label, named)
        for code, label in extract.observations.observed.items()
    }, notes


def stated_items(texts: Sequence[str]) -> Items:
    """By the nearest text that names one item. The nearest motion holds, as for a wall top's two directions."""
    several: Items = ()
    motion = ""
    for text in texts:
        if not motion and len(motions := motions_in(text)) == 1:
            motion = pattern(motions[0], "motion").findall(folded(text))[0]
        items = items_in(text)
        if motion and any(item and (item.is_vertical or item is Item.WALL_TOP_HORIZONTAL) for item in items):
            items = items_in(f"{_ANY_MOTION.sub('', folded(text))} {motion}") or items
        if motion and len(moving := tuple(item for item in items if item and item not in ABSOLUTE)) == 1:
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
