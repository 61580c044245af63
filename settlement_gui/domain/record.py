"""The base of everything that a project stores, other than readings and files."""

import hashlib
from typing import ClassVar


class Record:
    """A frozen dataclass in this package, declared as `class Pit(Record, kind="pit", identity=("id",))`.

    Its kind, its fields' names and their defaults are part of the project file's format.
    A record with a `pit_id` or a `point_id` belongs to that pit or point, and is removed with it.
    """

    KIND: ClassVar[str]
    IDENTITY: ClassVar[tuple[str, ...]]
    LATER_IDENTITY: ClassVar[tuple[str, ...]]
    CREDITS: ClassVar[tuple[str, ...]] = ()
    TOGETHER: ClassVar[tuple[tuple[str, ...], ...]] = ()

    def __init_subclass__(
        cls,
        *,
        kind: str,
        identity: tuple[str, ...],
        later_identity: tuple[str, ...] = (),
        credits: tuple[str, ...] = (),
        together: tuple[tuple[str, ...], ...] = (),
    ) -> None:
        """`identity` names the fields that tell one record of this kind from another.

        `later_identity` names those added since the kind was released, which count only when not at their defaults.
        `credits` names text that says who or why. Where two merged copies differ in it, both texts are kept.
        `together` names groups of fields that mean nothing apart. A merge or an undo takes each group whole.
        """
        cls.KIND = kind
        cls.IDENTITY = identity
        cls.LATER_IDENTITY = later_identity
        cls.CREDITS = credits
        cls.TOGETHER = together


def digest_of(data: bytes) -> str:
    """The name by which a record refers to an attached file."""
    return hashlib.sha256(data).hexdigest()
