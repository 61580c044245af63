"""Records as stored text, field by field, so that even those of a newer version merge and undo whole."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial

import msgspec

from settlement_gui.domain.record import Record
from settlement_gui.storage import failures, ledger
from settlement_gui.storage.ledger import History, Revision

Fields = dict[str, bytes]  # each field's JSON; one at its default is absent
Group = tuple[str, ...]  # the names of fields
Values = tuple[bytes | None, ...]
_CREDITS_APART = "; "
_DECODER = msgspec.json.Decoder(dict[str, msgspec.Raw])


def split(body: str) -> Fields:
    with failures.parsing():
        return {name: bytes(value) for name, value in _DECODER.decode(body).items()}


def joined(fields: Mapping[str, bytes | None]) -> str:
    """In order of name, so that equal records have equal text."""
    given = {name: msgspec.Raw(value) for name, value in sorted(fields.items()) if value is not None}
    return msgspec.json.encode(given).decode()


def versions(history: History, kind: type[Record]) -> list[Revision]:
    """Each field as the copy that changed it has it. More than one version remains only if two changed it apart."""
    live = ledger.live_tips(history)
    if len(ledger.contents(live)) < 2:
        return ledger.distinct(live)
    common = set.intersection(*(ledger.ancestors(tip, history) for tip in live))
    common -= {tip.change for tip in live}  # an undo may have put a whole conflict back
    bases = [split(base.content) for base in versions(ledger.within(history, common), kind)] or [{}]
    rivals = [split(tip.content) for tip in live]
    agreed: dict[str, bytes | None] = {}
    disputed: set[str] = set()
    for group in _groups(kind, *rivals):
        first, *others = _new_values(group, rivals, bases)
        if others:
            disputed.update(group)
        else:
            agreed.update(zip(group, first, strict=True))
    if disputed <= set(kind.CREDITS):  # in a true conflict, each version keeps its own
        for name in disputed:
            agreed[name] = _all_credits([text for (text,) in _new_values((name,), rivals, bases)])
    merged = [
        tip._replace(content=joined({**rival, **agreed})) for tip, rival in zip(live, rivals, strict=True)
    ]
    return ledger.distinct(merged)


def _groups(kind: type[Record], *bodies: Fields) -> list[Group]:
    """The fields of these bodies, each alone unless it belongs with others."""
    alone = set().union(*bodies).difference(*kind.TOGETHER)
    return [*kind.TOGETHER, *((name,) for name in alone)]


def _values(group: Group, body: Fields) -> Values:
    return tuple(map(body.get, group))


def _new_values(group: Group, rivals: Sequence[Fields], bases: Sequence[Fields]) -> set[Values]:
    """What the copies changed a group of fields to, or else its one value."""
    values = {_values(group, rival) for rival in rivals}
    old_values = {_values(group, base) for base in bases}
    if len(old_values) == 1 and len(values) > 1:
        return values - old_values
    return values


def _all_credits(values: Collection[bytes | None]) -> bytes:
    texts = [msgspec.json.decode(value, type=str) for value in values if value]
    parts = {part for text in texts for part in text.split(_CREDITS_APART)}
    return msgspec.json.encode(_CREDITS_APART.join(sorted(parts)))


def undone(history: History, change: int, kind: type[Record]) -> list[Revision] | None:
    """As `ledger.undone`. Where other fields have been changed since, only the change's own go back."""
    held = partial(versions, kind=kind)
    whole = ledger.undone(history, change, held)
    if whole is not None:
        return whole
    stages = (
        held(ledger.before(history, change)),
        ledger.versions(ledger.within(history, {change})),
        held(history),
    )
    if any(len(stage) != 1 for stage in stages):
        return None
    old, made, now = (split(stage[0].content) for stage in stages)
    untouched = [group for group in _groups(kind, old, made) if _values(group, made) == _values(group, now)]
    restored = {name: old.get(name) for group in untouched for name in group}
    return [ledger.holding(joined({**now, **restored}))]
