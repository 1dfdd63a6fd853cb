"""Let a table tell which words belong to one side of a sentence, and which to all.

The grammar only cuts the sentence: "how many more men | women died in Wales". Where the pieces name
different members of one dimension, each keeps its own. All other words hold for every side.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import permutations

from warehouse_crawler.analysis.answers.binding.profiles import Member, Profile
from warehouse_crawler.analysis.answers.binding.request import Request

Span = tuple[int, int]
Marks = frozenset[tuple[object, Span]]  # what some words of a piece mean, and where they stand
# For each side, the words of each piece that name the side's member.
Contrast = list[list[Marks]]


def partings(pieces: Sequence[Request], profile: Profile) -> Iterator[tuple[str, ...]]:
    """Yield the whole words of each side: for each contrast in turn, and then for all at once."""
    found = [*_of_areas(pieces, profile), *_of_members(pieces, profile)]
    # "Residents" has no word that "non-residents" lacks, so such a contrast is the last resort.
    mutual = [each for each in found if all(_own(each, *pair) for pair in _pairs(each))]
    for each in mutual or found:
        yield _sides(pieces, [each])
    if len(mutual) > 1:
        yield _sides(pieces, mutual)


def _of_areas(pieces: Sequence[Request], profile: Profile) -> Iterator[Contrast]:
    ids = {area.id for area in profile.table.area.values if area}
    held = [[place for place in piece.places if ids.intersection(place.ids)] for piece in pieces]
    if all(held):
        marks = [frozenset((p.ids, (p.start, p.end)) for p in places) for places in held]
        sides = range(len(pieces))
        yield [[marks[at] if at == side else frozenset() for at in sides] for side in sides]


def _of_members(pieces: Sequence[Request], profile: Profile) -> Iterator[Contrast]:
    """Look under each heading, where members are most alike, and then in each whole dimension."""
    lists: dict[str, dict[object, list[list[Marks]]]] = defaultdict(lambda: defaultdict(list))
    for member in profile.varying:
        if any(marks := [_marks(piece, member) for piece in pieces]):
            lists[member.dimension][member.path[:-1]].append(marks)
    for under in lists.values():
        near = [found for members in under.values() if (found := _chosen(members))]
        anywhere = _chosen([marks for members in under.values() for marks in members])
        yield from near
        if anywhere and all(_naming(each) != _naming(anywhere) for each in near):
            yield anywhere


def _naming(contrast: Contrast) -> list[Marks]:
    return [marks[at] for at, marks in enumerate(contrast)]


def _chosen(members: list[list[Marks]]) -> Contrast | None:
    """Give each piece the member that it names best, if no two get the same."""
    chosen = [max(members, key=partial(_claim, at)) for at in range(len(members[0]))]
    are_apart = all(_own(chosen, a, b) or _own(chosen, b, a) for a, b in _pairs(chosen))
    return chosen if all(_naming(chosen)) and are_apart else None


def _marks(piece: Request, member: Member) -> Marks:
    met = (need for label in member.path for need in piece.met_by(label))
    found: set[tuple[object, Span]] = {(n.idea or n.term.key, n.term.span) for n in met}
    named = (place for place in piece.places if any(map(place.is_in, member.path)))
    found |= {(place.ids, (place.start, place.end)) for place in named}
    if piece.age and member.ages and piece.age.ages.holds(member.ages):
        found.add((piece.age.ages, (piece.age.start, piece.age.end)))
    return frozenset(found)


def _claim(at: int, marks: list[Marks]) -> tuple[int, int, int]:
    """Rank a member as that of one piece: first by the words that no other piece has for it."""
    own = {meaning for meaning, _ in marks[at]}
    others = {meaning for each in marks[:at] + marks[at + 1 :] for meaning, _ in each}
    return len(own - others), len(own), -len(others - own)


def _pairs(contrast: Contrast) -> Iterator[tuple[int, ...]]:
    return permutations(range(len(contrast)), 2)


def _own(contrast: Contrast, piece: int, side: int) -> set[Span]:
    """Return the words of a piece that name its own member, and not that of another side."""
    return {span for _, span in contrast[piece][piece] - contrast[side][piece]}


def _sides(pieces: Sequence[Request], contrasts: Sequence[Contrast]) -> tuple[str, ...]:
    def words(at: int, side: int) -> str:
        piece = pieces[at]
        spans = set().union(*(_own(each, at, side) for each in contrasts))
        keys = {term.key for term in piece.terms if term.span in spans}
        spans |= {term.span for term in piece.terms if term.key in keys}
        letters = enumerate(piece.subject.words)
        return "".join(x for n, x in letters if not any(a <= n < b for a, b in spans))

    sides = range(len(pieces))
    said = ((" ".join(words(at, side).split()).strip(" ,") for at in sides) for side in sides)
    return tuple("; ".join(filter(None, each)) for each in said)
