"""Which items a title, a heading or a cell names."""

import re
from functools import cache
from itertools import pairwise

from settlement_gui.domain.items import Item
from settlement_gui.importing.words.units import without_brackets
from settlement_gui.importing.words.vocabulary import WORDS, first_said, folded, pattern, remembered, says

Items = tuple[Item | None, ...]  # None is one that the product does not keep
VERTICAL = "vertical"
HORIZONTAL = "horizontal"
WALL_TOP = {Item.WALL_TOP_VERTICAL, Item.WALL_TOP_HORIZONTAL}
_MOST_STRAY_LETTERS = 4
_MOST_SPARE_LETTERS = 2  # in a text that is only an item's name, as 周边 is in 周边地表沉降


@remembered
def motions_in(text: str) -> list[str]:
    return [motion for motion in WORDS["motion"] if says(motion, text, "motion")]


def motion_of(item: Item) -> str:
    """Empty for an item that is stored as read."""
    if not item.is_total:
        return ""
    return VERTICAL if item.is_vertical else HORIZONTAL


def turned(item: Item, motion: str) -> Item | None:
    """The same subject's movement in that direction, if it is kept."""
    if motion_of(item) == motion:
        return item
    return _moving(item.value.removesuffix(f"_{motion_of(item)}"), motion)


def _moving(subject: str, motion: str) -> Item | None:
    names = [f"{subject}_{motion}", subject]
    return next((item for item in Item if item.value in names and motion_of(item) == motion), None)


@remembered
def items_in(text: str) -> Items:
    """The items that a text names: none, one, or several for "ground and pipelines"."""
    words = folded(text)
    project = pattern("project_name").match(words)
    if project and not says("monitoring", project[0]):  # which may be named for a road or its anchors
        words = words[project.end() :]
    outside = without_brackets(words)
    if outside != words and motions_in(outside) and _subjects(outside) and not first_said("item", outside):
        return _moving_subjects(outside)  # what stands in brackets only explains it
    named = first_said("item", words)
    if not named:
        return _moving_subjects(words)
    before, *_groups, after = pattern(named, "item").split(words, maxsplit=1)
    found = [None if named == "unsupported" else Item(named)]
    if says("and_at_end", before):  # as in "建筑物沉降及倾斜"
        found = [*items_in(before), *found]
    if says("and_at_start", after):  # as in "建筑物倾斜及沉降"
        found += items_in(after) or (_moving_subjects(before + after) if motions_in(after) else ())
    return tuple(dict.fromkeys(found))


def _moving_subjects(words: str) -> Items:
    items: list[Item | None] = []
    for subject in _subjects(words):
        usual = [VERTICAL, HORIZONTAL] if subject == "wall_top" else [VERTICAL]
        motions = motions_in(words) or usual
        kept = [item for motion in motions if (item := _moving(subject, motion))]
        items += kept or [None]
    return tuple(dict.fromkeys(items))


def _subjects(words: str) -> list[str]:
    """The last one named, and those joined to it. An earlier one is a place, as in "基坑东侧道路管线"."""
    clauses = pattern("place").split(words)
    if len(clauses) > 1 and (own := _subjects(clauses[0])):
        return own
    found = sorted(
        (match.span(), name)
        for name in WORDS["subject"]
        for match in pattern(name, "subject").finditer(words)
    )
    subjects = [name for _span, name in found[-1:]]
    for ((start, _end), _later), ((_start, end), subject) in pairwise(reversed(found)):
        if not says("conjunction", words[end:start]):
            break
        subjects.append(subject)
    return subjects


@remembered
def is_only_an_item(text: str) -> bool:
    """Such as 地表竖向位移, and unlike "pavement outside the school"."""
    rest = re.sub(r"\W|_", "", without_item_words(folded(text)))
    return bool(items_in(text)) and len(rest) <= _MOST_SPARE_LETTERS and not re.search(r"\d", text)


@remembered
def is_of_monitoring(text: str) -> bool:
    """Unlike a firm's name or an address, which may have a "building" or a "road" in it by chance."""
    if says("title", text) or motions_in(text):
        return True
    if says("firm_or_address", text) and not is_only_an_item(text):
        return False
    if says("monitoring", text) or first_said("item", text):
        return True
    outside = without_brackets(text)
    rest = without_item_words(outside)
    return items_in(outside) == items_in(text) and len(re.sub(r"[\W\d_]", "", rest)) <= _MOST_STRAY_LETTERS


def without_item_words(text: str) -> str:
    return _item_words().sub(" ", text)


@cache
def _item_words() -> re.Pattern[str]:
    named = (words for group in ("item", "subject", "motion") for words in WORDS[group].values())
    return re.compile("|".join([WORDS["words"]["section_words"], *named]), re.IGNORECASE)


@remembered
def item_named(text: str) -> Item | None:
    """By its stored name, or by any words for it."""
    exact = folded(text).strip(".").replace(" ", "_")
    found = (Item(exact),) if exact in tuple(Item) else items_in(text)
    return found[0] if len(found) == 1 else None


@remembered
def item_hinted_by(name: str) -> Item | None:
    """By the letters that a point's name starts with."""
    letters = re.split("[^a-z]", folded(name))[0]
    return next((Item(item) for item in WORDS["prefix"] if pattern(item, "prefix").fullmatch(letters)), None)
