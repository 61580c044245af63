"""Histories. Each revision of a reading or a record names the revision that it replaces.

Offline clocks cannot order two laptops' edits, so these parent links do. Merging is then the union of revisions.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

NO_PARENT = 0


class Revision(NamedTuple):
    change: int
    parent: int
    content: Any  # None once withdrawn
    place: int = -1  # of a reading, in the columns that it was taken from


History = Sequence[Revision]
Versions = Callable[[History], list[Revision]]  # what a history comes to; see `versions`
WITHDRAWAL = Revision(0, NO_PARENT, None)


def holding(content: Any) -> Revision:
    """A revision that is yet to be given its change and parent."""
    return Revision(0, NO_PARENT, content)


def tips(history: History) -> list[Revision]:
    replaced = {revision.parent for revision in history}
    return [revision for revision in history if revision.change not in replaced]


def ancestors(revision: Revision, history: History) -> set[int]:
    """The changes that a revision descends from, its own included."""
    parents = defaultdict(set)
    for other in history:
        parents[other.change].add(other.parent)
    found: set[int] = set()
    frontier = {revision.change}
    while frontier:
        found |= frontier
        frontier = {parent for change in frontier for parent in parents[change]} - found
    return found


def within(history: History, changes: set[int]) -> list[Revision]:
    return [revision for revision in history if revision.change in changes]


def oldest_first(history: History) -> list[Revision]:
    unique = {revision.change: revision for revision in history}.values()
    return sorted(unique, key=lambda revision: len(ancestors(revision, history)))


def distinct(revisions: Iterable[Revision]) -> list[Revision]:
    """One for each content, and the same one in every copy."""
    in_order = sorted(revisions, key=lambda revision: revision[:2])
    return list({revision.content: revision for revision in in_order}.values())


def live_tips(history: History) -> list[Revision]:
    """A removal never beats an edit."""
    live = [tip for tip in tips(history) if tip.content is not None]
    if len(live) < 2:
        return live
    return [tip for tip in live if not _was_corrected(tip, live, history)] or live


def versions(history: History) -> list[Revision]:
    """What holds now: nothing, one version, or several that conflict."""
    return distinct(live_tips(history))


def _was_corrected(tip: Revision, rivals: History, history: History) -> bool:
    """Whether another copy arrived at this same content on its own, and then changed it.

    Going back to what this one replaced, as an undo does, corrects nothing.
    """
    own = ancestors(tip, history)
    alike = {revision.change for revision in history if revision.content == tip.content} - own
    known = contents(within(history, own))
    return any(alike & ancestors(rival, history) for rival in rivals if rival.content not in known)


def contents(revisions: Iterable[Revision]) -> set[Any]:
    return {revision.content for revision in revisions} - {None}


def before(history: History, change: int) -> list[Revision]:
    """The history that a change was made upon."""
    own = WITHDRAWAL._replace(change=change)
    return within(history, ancestors(own, history) - {change})


def superseding(history: History, change: int, wanted: History, held: Versions = versions) -> list[Revision]:
    """The revisions by which a change makes `wanted` hold: nothing, a version, or a conflict. None if it does."""
    if contents(held(history)) == contents(wanted):
        return []
    first, *rivals = wanted or [WITHDRAWAL]
    parents = {tip.change for tip in tips(history)} or {NO_PARENT}
    made = [first._replace(change=change, parent=parent) for parent in parents]
    # Revisions of one change differ by parent, and any ancestor serves as one.
    spare_parents = sorted({NO_PARENT, *(revision.change for revision in history)} - parents)
    for parent, rival in zip(spare_parents, rivals, strict=False):
        made.append(rival._replace(change=change, parent=parent))
    return made


def undone(history: History, change: int, held: Versions = versions) -> list[Revision] | None:
    """What held before that change, a conflict included. None if what it wrote has since been changed."""
    made = within(history, {change})
    if not made or contents(held(history)) != contents(made):
        return None
    return held(before(history, change))
