"""How long work reports progress, stops early, and declines bad input."""

import os
from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

Thing = TypeVar("Thing")

# Called with the share done, 0 to 1. It raises Cancelled once the user has asked to stop.
# In the window it is also where a worker gives way, so every long loop must call it.
Progress = Callable[[float], None]


class Cancelled(Exception):
    """The job was stopped on request."""


class Refusal(Exception):
    """The work cannot be done. The message is for the user and names the cause."""


def use_one_blas_thread() -> None:
    """Call before NumPy is imported. The models' matrices are small, and idle BLAS threads spin on the other cores."""
    for name in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
        os.environ.setdefault(name, "1")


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
