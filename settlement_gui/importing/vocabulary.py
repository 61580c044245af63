"""What a report's words mean. The words themselves are data, in resources/vocabulary.toml."""

import re
import tomllib
import unicodedata
from collections.abc import Container
from functools import cache, lru_cache
from importlib.resources import files
from itertools import pairwise
from string import Template

from settlement_gui.domain.choices import Choice
from settlement_gui.domain.items import Item
from settlement_gui.domain.language import N_
from settlement_gui.domain.readings import Status

WORDS = tomllib.loads((files("settlement_gui.resources") / "vocabulary.toml").read_text(encoding="utf-8"))
DASHES = dict.fromkeys(map(ord, "−–—―‐‑﹣"), "-")
_FOLDING = str.maketrans(WORDS["traditional"] + "_", WORDS["simplified"] + " ") | DASHES
_LONGEST_HEADING = 48
_GAUGE_UNITS = ("raw", "0.01mm")  # a column in these is a gauge's own reading
remembered = lru_cache(maxsize=50_000)  # one firm's reports say the same things every day


class Role(Choice):
    """What a column holds."""

    POINT = "point", N_("Point")
    TIME = "time", N_("Date")
    DEPTH = "depth", N_("Depth")
    PIT = "pit", N_("Pit")
    SET = "set", N_("Set of points")  # a building or a section, whose name becomes part of its points'
    ITEM = "item", N_("Item")
    UNIT = "unit", N_("Unit")
    REMARK = "remark", N_("Remark")
    STATUS = "status", N_("Status")
    TOTAL = "total", N_("Total")
    CHANGE = "change", N_("Change")
    LEVEL = "level", N_("Level or reading")
    INITIAL = "initial", N_("Initial level")
    PREVIOUS_LEVEL = "previous_level", N_("Previous level")
    PREVIOUS_TOTAL = "previous_total", N_("Previous total")
    MOUTH = "mouth", N_("Level of the pipe's mouth")
    RATE = "rate", N_("Rate")
    LIMIT_TOTAL = "limit_total", N_("Total limit")
    LIMIT_RATE = "limit_rate", N_("Rate limit")
    VALUE = "value", N_("Value")  # a figure whose heading does not say which quantity it is
    LABEL = "label", N_("Label")
    CLOCK = "clock", N_("Time of day")
    QUANTITY = "quantity", N_("Quantity")  # says, row by row, which quantity the figures are
    OTHER = "other", N_("Not read")


AXES = frozenset({Role.POINT, Role.TIME, Role.DEPTH})
READ_IN_ORDER = (Role.TOTAL, Role.VALUE, Role.LEVEL, Role.CHANGE)  # any of these can give a reading
READ = frozenset(READ_IN_ORDER)
LIMITS = frozenset({Role.LIMIT_TOTAL, Role.LIMIT_RATE})
QUANTITIES = READ | LIMITS | {Role.INITIAL, Role.PREVIOUS_LEVEL, Role.PREVIOUS_TOTAL, Role.MOUTH, Role.RATE}
REMARKS = frozenset({Role.REMARK, Role.STATUS})
UNITS = ("", *WORDS["unit"])


@remembered
def folded(text: str) -> str:
    spaced = " ".join(unicodedata.normalize("NFKC", text).lower().translate(_FOLDING).split())
    return re.sub(r" (?=[^\x00-\x7f])|(?<=[^\x00-\x7f]) ", "", spaced)


@cache
def pattern(name: str, group: str = "words") -> re.Pattern[str]:
    return re.compile(spelled_out(WORDS[group][name]) if group == "date" else WORDS[group][name])


def main_role(roles: Container[Role]) -> Role:
    """The one of these quantities that gives the reading."""
    return next(role for role in READ_IN_ORDER if role in roles)


def spelled_out(spelling: str) -> str:
    """A date's pattern with its $YEAR, $NAME and $DAY filled in."""
    return Template(spelling).substitute(WORDS["date"])


@remembered
def says(name: str, text: str, group: str = "words") -> bool:
    return pattern(name, group).search(folded(text)) is not None


def first_said(group: str, text: str) -> str | None:
    """The first entry of a group that the text contains."""
    return next((name for name in WORDS[group] if says(name, text, group)), None)


@cache
def _unit_pattern() -> re.Pattern[str]:
    choices = "|".join(f"(?P<u{code}>{words})" for code, words in enumerate(WORDS["unit"].values(), 1))
    return re.compile(f"(?<![a-z])(?:{choices})(?![a-z])")


@remembered
def unit_in(text: str) -> str:
    found = _unit_pattern().search(folded(text))
    return UNITS[int(found.lastgroup[1:])] if found and found.lastgroup else ""


@remembered
def without_unit(text: str) -> str:
    """Folded, and without what stands in brackets."""
    return _unit_pattern().sub("", re.sub(r"[(\[【].*?[)\]】]", "", folded(text))).strip(" /:,*")


@cache
def _heading_rules() -> list[tuple[Role, re.Pattern[str]]]:
    return [(Role(rule["role"]), re.compile(rule["words"])) for rule in WORDS["heading"]]


@remembered
def _first_role(words: str) -> Role | None:
    rules = _heading_rules() if 0 < len(words) <= _LONGEST_HEADING else ()
    return next((role for role, rule in rules if rule.search(words)), None)


@remembered
def role_of(heading: str) -> Role | None:
    words = without_unit(heading)
    chinese, other = "".join(pattern("chinese").findall(words)), pattern("chinese").sub("", words).strip(" /")
    is_bilingual = other and _first_role(chinese) and _first_role(chinese) is _first_role(other)
    role = _first_role(chinese if is_bilingual else words)
    if role not in QUANTITIES:
        return role
    if unit_in(heading) == "mm/d":
        return Role.LIMIT_RATE if role in LIMITS else Role.RATE
    return Role.OTHER if unit_in(heading) in _GAUGE_UNITS else role


@remembered
def status_in(text: str) -> Status | None:
    """Why a point was not read, if the text says. "Covered, since restored" says nothing."""
    name = None if says("restored", text) else first_said("status", text)
    return Status[name.upper()] if name else None


def is_mark(text: str) -> bool:
    """Whether the text stands in place of a figure, as "/" and "covered" do."""
    return says("empty_mark", text) or status_in(text) is not None


def motions_in(text: str) -> list[str]:
    return [motion for motion in WORDS["motion"] if says(motion, text, "motion")]


@remembered
def items_in(text: str) -> tuple[Item | None, ...]:
    """The items that a text names: none, one, or several for "ground and pipelines". None is an unsupported one."""
    words = folded(text)
    # A project may be named for a road, a building or its anchors.
    if (project := pattern("project_name").match(words)) and not says("monitoring", project[0]):
        words = words[project.end() :]
    if not (named := first_said("item", words)):
        return _moving_subjects(words)
    before, *_groups, after = pattern(named, "item").split(words, maxsplit=1)
    earlier = items_in(before) if says("and_at_end", before) else ()  # as in "建筑物沉降及倾斜"
    later = items_in(after) or _moved(before, after) if says("and_at_start", after) else ()
    return tuple(dict.fromkeys((*earlier, None if named == "unsupported" else Item(named), *later)))


def _moved(subject: str, motion: str) -> tuple[Item | None, ...]:
    """The settlement in "建筑物倾斜及沉降"."""
    return _moving_subjects(subject + motion) if motions_in(motion) else ()


def is_only_an_item(text: str) -> bool:
    """Such as 地表竖向位移, and unlike "pavement outside the school"."""
    rest = without_item_words(folded(text))
    return bool(items_in(text)) and len(re.sub(r"\W|_", "", rest)) <= 2 and not re.search(r"\d", text)


def without_item_words(text: str) -> str:
    return _item_words().sub(" ", text)


@cache
def _item_words() -> re.Pattern[str]:
    named = (words for group in ("item", "subject", "motion") for words in WORDS[group].values())
    return re.compile("|".join([WORDS["words"]["section_words"], *named]), re.IGNORECASE)


def _moving_subjects(words: str) -> tuple[Item | None, ...]:
    motions = motions_in(words)
    items: list[Item | None] = []
    for subject in _subjects(words):
        if subject == "wall_top":
            items += [Item(f"wall_top_{motion}") for motion in motions or WORDS["motion"]]
        else:
            items.append(None if motions == ["horizontal"] else Item(subject))
    return tuple(dict.fromkeys(items))


def _subjects(words: str) -> list[str]:
    """The last one named, and those joined to it. An earlier one is a place, as in "基坑东侧道路管线"."""
    if len(places := pattern("place").split(words)) > 1 and (own := _subjects(places[0])):
        return own
    found = sorted(
        (m.span(), name) for name in WORDS["subject"] for m in pattern(name, "subject").finditer(words)
    )
    subjects = [name for _span, name in found[-1:]]
    for ((start, _end), _later), ((_start, end), subject) in pairwise(reversed(found)):
        if not says("conjunction", words[end:start]):
            break
        subjects.append(subject)
    return subjects


def item_named(text: str) -> Item | None:
    """By its stored name, or by any words for it."""
    exact = folded(text).strip(".").replace(" ", "_")
    found = (Item(exact),) if exact in tuple(Item) else items_in(text)
    return found[0] if len(found) == 1 else None


@remembered
def item_hinted_by(name: str) -> Item | None:
    letters = re.split("[^a-z]", folded(name))[0]
    return next((Item(item) for item in WORDS["prefix"] if pattern(item, "prefix").fullmatch(letters)), None)
