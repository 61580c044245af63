"""Between a record's class and its stored text. What only a newer version understands is passed over, and kept."""

import dataclasses
import json
import pkgutil
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple, get_type_hints

import msgspec

from settlement_gui import domain
from settlement_gui.domain.record import Record
from settlement_gui.storage import fields
from settlement_gui.storage.failures import Inconsistent

_ENCODER = msgspec.json.Encoder(enc_hook=lambda number: number.item())  # for NumPy's scalars


class Key(NamedTuple):
    kind: str
    identity: str  # a JSON list


class Decoded(NamedTuple):
    record: Any  # None if it is not understood at all
    is_whole: bool


@cache
def class_of(kind: str) -> type[Record] | None:
    """The rest of `domain` is loaded only if what is loaded has no such kind."""
    if not _loaded_class(kind):
        for module in pkgutil.iter_modules(domain.__path__, f"{domain.__name__}."):
            import_module(module.name)
    return _loaded_class(kind)


def _loaded_class(kind: str) -> type[Record] | None:
    return next((loaded for loaded in Record.__subclasses__() if kind == loaded.KIND), None)


@cache
def _decoder(kind: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(kind)


@cache
def _defaults(kind: Any) -> dict[str, Any]:
    return {field.name: field.default for field in dataclasses.fields(kind)}


def checked(record: Any) -> Record:
    """Passing through the decoder checks the types, and spells 30 and 30.0 alike."""
    return _decoder(record.__class__).decode(_ENCODER.encode(record))


def key_of(record: Any) -> Key:
    later = list(record.LATER_IDENTITY)
    while later and getattr(record, later[-1]) == _defaults(record.__class__)[later[-1]]:
        later.pop()
    values = [getattr(record, name) for name in (*record.IDENTITY, *later)]
    return Key(record.KIND, _ENCODER.encode(values).decode())


def encoded(record: Any, replaces: str | None = None) -> str:
    """A field that is unchanged from the body it replaces keeps its text, and so whatever was not understood."""
    stored: dict[str, bytes | None] = {**fields.split(replaces)} if replaces else {}
    old = decoded(key_of(record), replaces).record if replaces else None
    for name, default in _defaults(record.__class__).items():
        value = getattr(record, name)
        if old is None or value != getattr(old, name):
            stored[name] = None if value == default else _ENCODER.encode(value)
    return fields.joined(stored)


def decoded(key: Key, body: str) -> Decoded:
    kind: Any = class_of(key.kind)
    if not kind or _has_unknown_identity(kind, key):
        return Decoded(None, False)
    try:
        return Decoded(_decoder(kind).decode(body), True)
    except msgspec.DecodeError:
        return Decoded(understood(kind, fields.split(body)), False)


def _has_unknown_identity(kind: type[Record], key: Key) -> bool:
    """As has a control value for a scope that this version does not know, and would apply too widely."""
    known_count = len(kind.IDENTITY) + len(kind.LATER_IDENTITY)
    return key.identity.count(",") >= known_count and len(json.loads(key.identity)) > known_count


def understood(kind: Any, stored: Mapping[str, bytes]) -> Any:
    """A dataclass from those of its fields that can be read. None if one that it needs cannot."""
    types = get_type_hints(kind)
    values = {}
    for name in _defaults(kind).keys() & stored.keys():
        with suppress(msgspec.ValidationError):
            values[name] = _decoder(types[name]).decode(stored[name])
    needed = {
        field.name
        for field in dataclasses.fields(kind)
        if field.default is field.default_factory is dataclasses.MISSING
    }
    if not needed <= stored.keys():  # no version leaves one out
        raise Inconsistent
    needed |= stored.keys() & {*getattr(kind, "IDENTITY", ()), *getattr(kind, "LATER_IDENTITY", ())}
    return kind(**values) if needed <= values.keys() else None
