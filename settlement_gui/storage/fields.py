"""Records as stored text, field by field, so that even those of a newer version merge and undo whole."""

from collections.abc import Collection, Mapping, Sequence

import msgspec

from settlement_gui.storage import failures, ledger
from settlement_gui.storage.ledger import History, Revision, Versions

Fields = dict[str, bytes]  # each field's JSON; one at its default is absent
_CREDITS_APART = "; "
_DECODER = msgspec.json.Decoder(dict[str, msgspec.Raw])


def split(body: str) -> Fields:
    with failures.parsing():
        return {name: bytes(value) for name, value in _DECODER.decode(body).items()}


def joined(fields: Mapping[str, bytes | None]) -> str:
    """In order of name, so that equal records have equal text."""
    given = {name: msgspec.Raw(value) for name, value in sorted(fields.items()) if value is not None}
    return msgspec.json.encode(given).decode()


def versions(history: History, credits: Collection[str] = ()) -> list[Revision]:
    """Each field as the copy that changed it has it. More than one version remains only if two changed it apart."""
    live = ledger.live_tips(history)
    if len(ledger.contents(live)) < 2:
        return ledger.distinct(live)
    common = set.intersection(*(ledger.ancestors(tip, history) for tip in live))
    common -= {tip.change for tip in live}  # an undo may have put a whole conflict back
    bases = [split(base.content) for base in versions(ledger.within(history, common), credits)] or [{}]
    rivals = [split(tip.content) for tip in live]
    news = {name: _new_values(name, rivals, bases) for name in set().union(*rivals)}
    agreed = {name: next(iter(values)) for name, values in news.items() if len(values) == 1}
    disputed = news.keys() - agreed.keys()
    if disputed <= set(credits):  # in a true conflict, each version keeps its own
        agreed |= {name: _all_credits(news[name]) for name in disputed}
    merged = [
        tip._replace(content=joined({**rival, **agreed})) for tip, rival in zip(live, rivals, strict=True)
    ]
    return ledger.distinct(merged)


def _new_values(name: str, rivals: Sequence[Fields], bases: Sequence[Fields]) -> set[bytes | None]:
    """What the copies changed a field to, or else its one value."""
    values = {rival.get(name) for rival in rivals}
    old_values = {base.get(name) for base in bases}
    if len(old_values) == 1 and len(values) > 1:
        return values - old_values
    return values


def _all_credits(values: Collection[bytes | None]) -> bytes:
    texts = [msgspec.json.decode(value, type=str) for value in values if value]
    parts = {part for text in texts for part in text.split(_CREDITS_APART)}
    return msgspec.json.encode(_CREDITS_APART.join(sorted(parts)))


def undone(history: History, change: int, held: Versions) -> list[Revision] | None:
    """As `ledger.undone`. Where other fields have been changed since, only the change's own go back."""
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
    restored = {name: old.get(name) for name in {*old, *made} if made.get(name) == now.get(name)}
    return [ledger.WITHDRAWAL._replace(content=joined({**now, **restored}))]
