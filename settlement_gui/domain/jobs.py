"""How long work reports progress, stops early, and declines bad input."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextvars import ContextVar
from typing import TypeVar

Thing = TypeVar("Thing")

# Called with the share done, 0 to 1. It raises Cancelled once the user has asked to stop.
Progress = Callable[[float], None]

# Set in a worker thread: it returns once the window, which shares the interpreter, has caught up.
GIVE_WAY: ContextVar[Callable[[], None] | None] = ContextVar("give_way", default=None)


class Cancelled(Exception):
    """The job was stopped on request."""


class Refusal(Exception):
    """The work cannot be done. The message is for the user and names the cause."""


def quietly(share: float) -> None:
    """The progress callback for work that nobody watches."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """Progress for one step that spans `start` to `end` of a larger job."""
    return lambda share: progress(start + share * (end - start))


def counted(things: Collection[Thing], progress: Progress) -> Iterator[Thing]:
    """Reports progress while they are worked through."""
    for done, thing in enumerate(things):
        if done % 32 == 0:
            progress(done / len(things))
        yield thing


def paced(things: Iterable[Thing]) -> Iterable[Thing]:
    """For a long loop that reports no progress, so that it never holds the window up."""
    if not (give_way := GIVE_WAY.get()):
        return things

    def with_pauses() -> Iterator[Thing]:
        for done, thing in enumerate(things):
            if done % 8 == 0:
                give_way()
            yield thing

    return with_pauses()
