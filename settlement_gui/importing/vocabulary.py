"""What a report's words mean. The words themselves are data, in resources/vocabulary.toml."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files

from settlement_gui.domain.choices import Choice
from settlement_gui.domain.items import Item
from settlement_gui.domain.language import N_
from settlement_gui.domain.readings import Status

WORDS = tomllib.loads((files("settlement_gui.resources") / "vocabulary.toml").read_text(encoding="utf-8"))
DASHES = dict.fromkeys(map(ord, "−–—―‐‑﹣"), "-")
_FOLDING = str.maketrans(WORDS["traditional"] + "_", WORDS["simplified"] + " ") | DASHES
_LONGEST_HEADING = 48
remembered = lru_cache(maxsize=50_000)  # one firm's reports say the same things every day


class Role(Choice):
    """What a column holds."""

    POINT = "point", N_("Point")
    TIME = "time", N_("Date")
    DEPTH = "depth", N_("Depth")
    PIT = "pit", N_("Pit")
    ITEM = "item", N_("Item")
    UNIT = "unit", N_("Unit")
    REMARK = "remark", N_("Remark")
    TOTAL = "total", N_("Total")
    CHANGE = "change", N_("Change")
    LEVEL = "level", N_("Level or reading")
    INITIAL = "initial", N_("Initial level")
    PREVIOUS_LEVEL = "previous_level", N_("Previous level")
    PREVIOUS_TOTAL = "previous_total", N_("Previous total")
    RATE = "rate", N_("Rate")
    LIMIT_TOTAL = "limit_total", N_("Total limit")
    LIMIT_RATE = "limit_rate", N_("Rate limit")
    VALUE = "value", N_("Value")  # a figure whose heading does not say which quantity it is
    LABEL = "label", N_("Label")
    CLOCK = "clock", N_("Time of day")
    QUANTITY = "quantity", N_("Quantity")  # says, row by row, which quantity the figures are
    OTHER = "other", N_("Not read")


AXES = frozenset({Role.POINT, Role.TIME, Role.DEPTH})
READ = frozenset({Role.TOTAL, Role.VALUE, Role.LEVEL, Role.CHANGE})  # any of these can give a reading
QUANTITIES = READ | {
    Role.INITIAL,
    Role.PREVIOUS_LEVEL,
    Role.PREVIOUS_TOTAL,
    Role.RATE,
    Role.LIMIT_TOTAL,
    Role.LIMIT_RATE,
}


@remembered
def folded(text: str) -> str:
    spaced = " ".join(unicodedata.normalize("NFKC", text).lower().translate(_FOLDING).split())
    return re.sub(r" (?=[^\x00-\x7f])|(?<=[^\x00-\x7f]) ", "", spaced)


@cache
def pattern(name: str, group: str = "words") -> re.Pattern[str]:
    return re.compile(WORDS[group][name])


def says(name: str, text: str) -> bool:
    return pattern(name).search(folded(text)) is not None


def first_said(group: str, text: str) -> str | None:
    """The first entry of a group that the text contains."""
    return next((name for name in WORDS[group] if pattern(name, group).search(folded(text))), None)


@cache
def _unit_pattern() -> re.Pattern[str]:
    return re.compile(
        "(?<![a-z])(?:"
        + "|".join(f"(?P<u{i}>{w})" for i, w in enumerate(WORDS["unit"].values()))
        + ")(?![a-z])"
    )


@remembered
def unit_in(text: str) -> str:
    found = _unit_pattern().search(folded(text))
    return list(WORDS["unit"])[int(found.lastgroup[1:])] if found and found.lastgroup else ""


@remembered
def without_unit(text: str) -> str:
    """Folded, and without what stands in brackets."""
    return _unit_pattern().sub("", re.sub(r"[(\[【].*?[)\]】]", "", folded(text))).strip(" /:,*")


@remembered
def role_of(heading: str) -> Role | None:
    words = without_unit(heading)
    if not words or len(words) > _LONGEST_HEADING:
        return None
    role = next((Role(rule["role"]) for rule in WORDS["heading"] if re.search(rule["words"], words)), None)
    if role in QUANTITIES and unit_in(heading) == "mm/d":
        return Role.LIMIT_RATE if role in (Role.LIMIT_TOTAL, Role.LIMIT_RATE) else Role.RATE
    return role


@remembered
def status_in(text: str) -> Status | None:
    """Why a point was not read, if the text says. "Covered, since restored" says nothing."""
    name = None if says("restored", text) else first_said("status", text)
    return Status[name.upper()] if name else None


@remembered
def items_in(text: str) -> tuple[Item | None, ...]:
    """The items that a text names: none, one, or several for "ground and pipelines". None is an unsupported one."""
    words = folded(text)
    if named := first_said("item", words):
        return (None if named == "unsupported" else Item(named),)
    found = sorted(
        (m.span(), name) for name in WORDS["subject"] for m in pattern(name, "subject").finditer(words)
    )
    if not found:
        return ()
    # A project's name comes first and may name a building, so the last subject counts, and those joined to it.
    subjects = [found[-1][1]]
    for ((_start, end), subject), ((start, _end), _next) in zip(found[-2::-1], found[::-1], strict=False):
        if not says("conjunction", words[end:start]):
            break
        subjects.append(subject)
    motions = [name for name in WORDS["motion"] if pattern(name, "motion").search(words)]
    items: list[Item | None] = []
    for subject in subjects:
        if subject == "wall_top":
            items += [Item(f"wall_top_{motion}") for motion in motions or WORDS["motion"]]
        else:
            items.append(None if motions == ["horizontal"] else Item(subject))
    return tuple(dict.fromkeys(items))


@remembered
def item_hinted_by(name: str) -> Item | None:
    letters = re.match(r"[a-z]*", folded(name))
    hinted = (item for item in WORDS["prefix"] if letters and pattern(item, "prefix").fullmatch(letters[0]))
    return next(map(Item, hinted), None)


@remembered
def signs_in(note: str) -> dict[str, int]:
    """The sign that a note gives each direction: {"up": 1, "down": -1} for “+”为隆起，“-”为下沉."""
    signs = {}
    for clause in re.split(r"[,;。:()]|\. |\band\b", re.sub(r"\(([+-])\)", r"\1 ", folded(note))):
        marks = sorted(
            (m.start(), sign)
            for name, sign in (("positive", 1), ("negative", -1))
            for m in pattern(name).finditer(clause)
            if not re.match(r"正[常在式]|负[责荷]|[+-]\d", clause[m.start() :])
        )
        # "+ is heave" is one mark however often it is spelled, as in "正值(+)".
        marks = [mark for i, mark in enumerate(marks) if i == 0 or marks[i - 1][1] != mark[1]]
        ways = sorted(
            (m.start(), way) for way in WORDS["direction"] for m in pattern(way, "direction").finditer(clause)
        )
        if len(marks) == 1 and (
            clause[marks[0][0]] != "-" or re.search(r"[为表示号\"”'=]|ve\b| is |means|indicat|denot", clause)
        ):
            # In "settlement: positive is up" the first word is the subject, and the last the direction.
            signs.update({way: marks[0][1] for _place, way in ways[-1:]})
        elif len(marks) == 2 and len(ways) >= 2:
            signs.update({way: sign for (_at, sign), (_place, way) in zip(marks, ways[-2:], strict=True)})
    return signs
