"""Decides which item each of a table's labels is of."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _
from settlement_gui.importing.findings import Question
from settlement_gui.importing.layout.observations import Label
from settlement_gui.importing.meaning.extract import Evidence, Extract
from settlement_gui.importing.words.items import (
    HORIZONTAL,
    VERTICAL,
    WALL_TOP,
    Items,
    is_of_monitoring,
    is_only_an_item,
    item_hinted_by,
    item_named,
    items_in,
    motion_of,
    motions_in,
    turned,
)
from settlement_gui.importing.words.names import code_in
from settlement_gui.importing.words.roles import READ, Role
from settlement_gui.importing.words.units import kind_of, unit_in
from settlement_gui.importing.words.vocabulary import (
    WIDE_GAP,
    WORDS,
    first_said,
    folded,
    mentions,
    pattern,
    remembered,
    says,
)

_ONCE_GROUND = {Item.ROAD, Item.TUNNEL}  # a project may hold such points as ground
_ANY_MOTION = re.compile("|".join(WORDS["motion"].values()))


class ItemChoice(NamedTuple):
    item: Item | None  # None is one that the product does not keep
    evidence: Evidence


class _Named(NamedTuple):
    items: Items
    evidence: Evidence


class ItemContext(Struct, frozen=True):
    """What else may say which item a table is of."""

    extracts: Sequence[Extract]  # all of the file's
    folder: str
    held: Callable[[str], Collection[Item]]  # the items of the project's points of a name

    @property
    def has_one_table(self) -> bool:
        """Though it may run on in further blocks or pages."""
        return len({(extract.sheet, *extract.titles) for extract in self.extracts if extract.is_wanted}) == 1


def items_of(extract: Extract, context: ItemContext) -> dict[ItemChoice, list[int]]:
    """The codes of the labels that are of each item."""
    roll = extract.observations.roll
    chosen: dict[ItemChoice, list[int]] = defaultdict(list)
    for wording, (items, evidence) in _by_wording(extract, context).items():
        plain = ItemChoice(items[0], evidence) if len(items) == 1 else None
        if plain and (extract.is_exact or plain.item not in _ONCE_GROUND):
            chosen[plain] += roll.wordings[wording]
            continue
        for code in roll.wordings[wording]:
            label = roll.labels[code]
            choice = plain or _inferred(label, items, extract, context)
            held = context.held(label.name)
            if choice.item in _ONCE_GROUND and Item.GROUND in held and choice.item not in held:
                choice = ItemChoice(Item.GROUND, Evidence.HISTORY)
            chosen[choice].append(code)
    return chosen


def _by_wording(extract: Extract, context: ItemContext) -> dict[tuple[str, str], _Named]:
    """What the file and the user say of each cell in an item column under each heading."""
    wordings = extract.observations.roll.wordings
    found = {wording: _stated(*wording, extract, context, len(wordings) == 1) for wording in wordings}
    # Beside 坡顶沉降, a bare 坡顶位移 is the other direction.
    plain = {items[0] for items, _evidence in found.values() if len(items) == 1}
    for (cell, heading), (items, evidence) in found.items():
        rest = tuple(item for item in items if item not in plain)
        if cell and len(rest) == 1:
            found[cell, heading] = _Named(rest, evidence)
    return found


def _stated(cell: str, heading: str, extract: Extract, context: ItemContext, is_alone: bool) -> _Named:
    """By the row's own cell, else the headings and titles. The user's item fills what they leave open."""
    by_depth = extract.observations.runs_by_depth  # which says more than a site's name does
    titles = tuple(filter(is_of_monitoring, extract.titles) if by_depth else extract.titles)
    if by_depth and (deep := tuple(filter(_names_item_by_depth, titles))):
        titles = deep
    titled = stated_items((heading, *titles))
    if titled == (Item.WALL_DEFLECTION,) and np.isnan(extract.observations.depth_m).all():
        sideways = (pattern("wall_deflection", "item").sub(HORIZONTAL, folded(title)) for title in titles)
        at_the_top = stated_items(tuple(sideways))
        titled = at_the_top if at_the_top == (Item.WALL_TOP_HORIZONTAL,) else titled
    if titled == (Item.TILT,) and stated_items(titles) in ((Item.ANCHOR_FORCE,), (Item.PIPELINE,)):
        return _Named(
            (None,), Evidence.TITLE
        )  # the angle that each was drilled at, or the slope between points
    may_be_pressure = titled == (Item.WATER_LEVEL,) and not (
        code_in(heading) and kind_of(unit_in(heading)) == "mm"
    )
    if may_be_pressure and _by_instrument(extract, _possible(extract, ())) is Item.PORE_PRESSURE:
        titled = (Item.PORE_PRESSURE,)  # a piezometer gives either, and its unit says which
    if _is_a_description(cell, extract) and (len(titled) == 1 or not items_in(cell)):
        cell = ""
    if items := _items_in_cell(cell, "" if extract.is_exact else heading):
        return _Named(items, Evidence.CELLS)
    stated = stated_items((cell, heading, *titles)) if cell else titled
    chosen = extract.choices.item
    if not chosen:
        is_of_something_else = cell and not (items_in(cell) or motions_in(cell)) and len(stated) != 1
        if first_said("instrument", cell) and not items_in(cell):
            return _Named((), Evidence.CELLS)
        return _Named((None,) if is_of_something_else else stated, Evidence.TITLE)

    own = items_in(cell) or items_in(heading)
    overrides = (extract.is_singled_out or context.has_one_table) and (is_alone or not own)
    if stated and chosen not in stated and not overrides:
        return _Named(stated, Evidence.TITLE)
    motion = _nearest_motion((f"{cell} {heading}", *extract.titles))
    if not chosen.is_total or motion in ("", motion_of(chosen)):
        return _Named((chosen,), Evidence.USER)
    if not is_alone:
        return _Named((turned(chosen, motion),), Evidence.HEADING)
    if len(stated) == 1 and not overrides:
        return _Named(stated, Evidence.TITLE)
    message = _("The table is of movement in another direction, so it cannot be read as: {item}.")
    raise Question(message.format(item=chosen.label), "item")


def _items_in_cell(cell: str, heading: str) -> Items:
    """Where it names one. If that is only a subject, the heading of the figures may say which way it moves."""
    item = item_named(cell)
    subjects = items_in(cell) if item else (Item.WALL_TOP_VERTICAL,) * (set(items_in(cell)) == WALL_TOP)
    motion = "" if motions_in(cell) or first_said("item", cell) else _nearest_motion([heading])
    if motion and subjects and subjects[0] and subjects[0].is_total:
        return (turned(subjects[0], motion),)
    return (item,) if item else ()


def _names_item_by_depth(title: str) -> bool:
    return any(item and item.is_by_depth for item in items_in(title))


def _nearest_motion(texts: Sequence[str]) -> str:
    """Empty if the nearest text that speaks of one names both."""
    motions = next(filter(None, map(motions_in, texts)), [])
    return motions[0] if len(motions) == 1 else ""


def _inferred(label: Label, named: Items, extract: Extract, context: ItemContext) -> ItemChoice:
    """By the project's points, the points' names, the table's shape, the file's other tables or the folder's name."""
    words = " ".join((label.heading, *extract.titles))
    if extract.observations.runs_by_depth:  # whose elevation says nothing of the way it moves
        words = pattern("elevation").sub("", folded(words))
    motions = (
        motions_in(label.item) or motions_in(label.heading) if not extract.observations.runs_by_depth else []
    )
    motions = motions or motions_in(words)
    possible = named or _possible(extract, motions, label.item)
    held = [item for item in context.held(label.name) if item in possible]
    if len(held) == 1:
        return ItemChoice(held[0], Evidence.HISTORY)
    is_of_two_subjects = len(named) > 1 and all(item and item.is_force for item in named)
    if not is_of_two_subjects and (measured := _by_instrument(extract, possible, label.item)):
        return ItemChoice(measured, Evidence.HEADING)
    if (hinted := item_hinted_by(label.name)) and hinted in possible:
        return ItemChoice(hinted, Evidence.NAMES)
    is_bare = set(named) == WALL_TOP and says("bare_displacement", " ".join(extract.titles))
    if is_bare and any(
        stated_items(tuple(other.titles)) == (Item.WALL_TOP_VERTICAL,) for other in context.extracts
    ):
        return ItemChoice(Item.WALL_TOP_HORIZONTAL, Evidence.FILE)
    is_open = not (named or extract.is_tentative)
    # A site's name or an address counts only where the table is of movement, and a road in one never does.
    is_of_movement = motions or says("bare_displacement", words) or mentions(words, "movement")
    sites = [title for title in extract.titles if is_of_movement and items_in(title) != (Item.ROAD,)]
    motion = _nearest_motion((label.item, label.heading, *extract.titles))
    namesakes = [
        title
        for other in context.extracts
        if label.name in other.observations.point_names
        for title in other.titles
    ]
    for texts in (*extract.other_texts, namesakes, [_in_folder(context.folder)], sites) if is_open else ():
        found = (item for text in texts for item in items_in(text) if item)
        moving = (turned(item, motion) if motion and item.is_total else item for item in found)
        (filed, *others) = {item for item in moving if item in possible} - {None} or {None}
        if filed and not others:
            return ItemChoice(filed, Evidence.FILE)
    if not named and not held and extract.observations.runs_by_depth:
        return ItemChoice(
            Item.LAYERED_SETTLEMENT if motions == [VERTICAL] else Item.WALL_DEFLECTION, Evidence.SHAPE
        )
    has_subject = any(
        says("unknown_subject", title)
        for title in extract.titles
        if says("plain_settlement", title) or title == extract.titles[0]
    )
    is_settlement = motions == [VERTICAL] and says("plain_settlement", words)
    has_subject |= any(map(items_in, chain(sites, *extract.other_texts)))
    says_only_settlement = is_settlement and not (named or held or has_subject)
    if says_only_settlement or set(named) == {Item.GROUND, Item.ROAD}:
        return ItemChoice(Item.GROUND, Evidence.ASSUMED)
    raise Question(_("Neither the sheet nor the file's name says which item was monitored."), "item")


def _by_instrument(extract: Extract, possible: Items, cell: str = "") -> Item | None:
    texts = " ".join((*extract.titles, *(column.words for column in extract.outline.columns)))
    if first_said("instrument", cell):
        texts = cell
    measured = [
        item for item in possible if item and item in WORDS["instrument"] and says(item, texts, "instrument")
    ]
    is_of_movement = says("plain_settlement", texts) or says("bare_displacement", texts)
    return measured[0] if len(measured) == 1 and not is_of_movement else None


def _possible(extract: Extract, motions: Sequence[str], cell: str = "") -> Items:
    """Those that the direction, units and depths allow: of the table, or of its rows with that cell for an item."""
    observations = extract.observations
    if cell:
        codes = [code for code, label in observations.roll.labels.items() if label.item == cell]
        observations = observations[np.isin(observations.label_code, codes)]
    kinds = {
        kind_of(figures.usual_unit) for slot, figures in observations.figures.items() if slot.role in READ
    } - {""}
    items = [item for item in Item if not kinds or extract.choices.unit or kind_of(item.unit) in kinds]
    if observations.runs_by_depth:
        items = [item for item in items if item.is_by_depth]
    if motions == [VERTICAL] and any(
        says("elevation", text) for text in (*extract.titles, *_headings(extract))
    ):
        return tuple(item for item in items if item.is_vertical or item is Item.WATER_LEVEL)
    return tuple(item for item in items if len(motions) != 1 or item.is_vertical == (motions == [VERTICAL]))


def _headings(extract: Extract) -> set[str]:
    return {heading for _cell, heading in extract.observations.roll.wordings}


def _in_folder(name: str) -> str:
    """Only if it says nothing else: a folder may as well be named for a project, such as "Water main diversion"."""
    return name if is_only_an_item(pattern("filing").sub("", folded(name))) else ""


def _is_a_description(cell: str, extract: Extract) -> bool:
    """Such as "yard of the house", or "house" under a heading that does not say "item". A title goes before these."""
    if not cell or extract.is_exact or says("monitoring", cell) or motions_in(cell):
        return False
    is_headed_item = any(column.role is column.heading.key is Role.ITEM for column in extract.outline.columns)
    is_a_name = folded(cell).replace(" ", "_") in tuple(Item) or is_only_an_item(cell)
    return not is_headed_item or (bool(item_named(cell)) and not is_a_name)


@remembered
def stated_items(texts: tuple[str, ...]) -> Items:
    """By the nearest text that names one item. The nearest motion holds, as for a wall top's two directions."""
    several: Items = ()
    motion = ""
    is_by_elevation = False
    texts = tuple(part for text in texts for part in _parts_of(text))
    texts = tuple(filter(is_of_monitoring, texts))
    for place, text in enumerate(texts):
        # Lengths under a title of "water levels and settlement" may be either, unless their own heading says.
        is_movement = bool(motion) and not is_by_elevation
        motions = motions_in(text)
        if not motion and len(motions) == 1 and (word := pattern(motions[0], "motion").search(folded(text))):
            motion = motions[0]
            is_by_elevation = says("elevation", word[0])
        items = items_in(text)
        is_borrowed = motion and motions != [motion]
        if is_borrowed and any(item and item.is_total and turned(item, VERTICAL) for item in items):
            items = items_in(f"{_ANY_MOTION.sub('', folded(text))} {motion}") or items
        moving = tuple(
            item for item in items if item and (item.is_total if is_movement else kind_of(item.unit) == "mm")
        )
        if motion and len(moving) == 1:
            items = moving
        if items == (Item.STRUT_FORCE,) and _is_of_anchors(texts[place:]):
            items = (Item.ANCHOR_FORCE,)
        if len(items) == 1 and (not several or items[0] in several):
            return items if motion else _with_later_motion(items[0], texts[place:])
        several = several or items
    return several


def _parts_of(text: str) -> list[str]:
    """A site's name may share a line with other matter, across a wide gap."""
    parts = WIDE_GAP.split(text.strip())
    sites = [part for part in parts if items_in(part) and not is_of_monitoring(part)]
    return [" ".join(part for part in parts if part not in sites), *sites] if sites else [text]


def _with_later_motion(item: Item | None, texts: Sequence[str]) -> Items:
    """A building's movement is vertical only where no text about it says otherwise."""
    sideways = turned(item, HORIZONTAL) if item and item.is_total else None
    about_it = [text for text in texts if items_in(text) in ((), (item,), (sideways,))]
    return (sideways if sideways and _nearest_motion(about_it) == HORIZONTAL else item,)


def _is_of_anchors(texts: Sequence[str]) -> bool:
    """A bare "axial force" is a strut's, unless the nearest text that says whose it is names anchors."""
    for text in texts:
        if says("strut_force", text, "instrument"):
            return False
        if Item.ANCHOR_FORCE in items_in(text):
            return True
    return False
