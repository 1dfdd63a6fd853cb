"""Find the rows or columns that a name stands for, where it was typed once and not merged."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

_REGULAR = 0.7  # of the groups must have the same members for these to show the groups alone


def extents(
    names: Sequence[int], members: Sequence[str], breaks: Iterable[Sequence[int]]
) -> list[range] | None:
    """Divide the members into groups with one name each, wherever in its group that stands.

    *names* are the positions of the names. Each of *breaks* is a way to cut that the layout
    suggests, such as at its borders. Returns None if neither these nor the members show a way.
    """
    for groups in (*cycles(members), *(_cut(each, len(members)) for each in breaks)):
        first = next((at for at, group in enumerate(groups) if names[0] in group), 0)
        named = groups[first : first + len(names)]
        # A group that has no name can only be at an end: a total, or a change.
        inner = first <= 1 and first + len(named) >= len(groups) - 1
        # If the first name stands first, so do the others.
        if not names[0] and [group.start for group in named] != list(names):
            continue
        if inner and len(named) == len(names) > 1 and all(map(range.__contains__, named, names)):
            return named
    return None


def cycles(members: Sequence[str]) -> Iterator[list[range]]:
    """Yield the groups that start with the first member that recurs, then those ending alike."""
    counts = Counter(filter(None, members))
    recurring = [member for member in members if counts[member] > 1]
    if not recurring:
        return
    starts = [at for at, member in enumerate(members) if member == recurring[0]]
    groups = _cut(starts, len(members))[bool(starts[0]) :]
    *whole, last = groups
    if len({tuple(members[each.start : each.stop]) for each in whole}) == 1:
        # What follows the last full round, as a total does, belongs to none.
        size = len(whole[0])
        if members[last.start : last.start + size] == members[whole[0].start : whole[0].stop]:
            yield [*whole, last[:size]]
    yield groups
    yield _cut([at + 1 for at, each in enumerate(members) if each == recurring[-1]], len(members))


def are_regular(groups: Sequence[range], members: Sequence[str]) -> bool:
    """Whether the groups mostly have the same members."""
    kinds = Counter(tuple(members[group.start : group.stop]) for group in groups)
    return max(kinds.values()) > max(1, _REGULAR * len(groups))


def _cut(at: Sequence[int], length: int) -> list[range]:
    return [range(start, stop) for start, stop in pairwise(sorted({0, *at, length}))]
