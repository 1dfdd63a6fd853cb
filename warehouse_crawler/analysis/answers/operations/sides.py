"""Bind two sides, of which the second may say only how it differs from the first."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from warehouse_crawler.analysis.answers.binding import Binder, Bound, Cell, Unbound
from warehouse_crawler.analysis.answers.binding.labels import STEP
from warehouse_crawler.analysis.answers.operations.results import Result, facets, shared_facets
from warehouse_crawler.language.areas import areas_in
from warehouse_crawler.language.asking.operators import is_list
from warehouse_crawler.language.ideas import Term, ideas_in
from warehouse_crawler.language.plans import Plan, Subject
from warehouse_crawler.language.vocabulary import language_of

Pair = tuple[Bound, Bound]


def bind_sides(binder: Binder, a: Subject, b: Subject, language: str) -> Pair | Unbound:
    """Try a second side in the place of each thing that the first names.

    It must lead to one figure of the same table, which differs from the first in one respect.
    """
    if not b.instead:
        return binder.bind_pair(a, b, language)
    first = binder.bind(a, language)
    if isinstance(first, Unbound):
        return first
    pairs: dict[tuple[Cell, ...], Pair] = {}
    for rest in dict.fromkeys(_without_each_name(first)):
        other = replace(b, words=f"{rest}, {b.words}", instead=False)
        pair = binder.bind_pair(a, other, language)
        if not isinstance(pair, Unbound) and _are_siblings(pair[0].cell, pair[1].cell):
            pairs.setdefault(pair[1].cells, pair)
    if len(pairs) > 1:
        return Unbound("ambiguous", nearest=tuple(cells[0] for cells in pairs))
    return next(iter(pairs.values()), None) or Unbound(
        "no-subject", tuple(b.words.split()), first.cells[:1]
    )


def is_one_part(found: Result, added: Plan, binder: Binder) -> bool:
    """Whether a figure that was found for "A and B" is only that of A, or of B."""
    if added.operation != "sum" or len(added.subjects) < 2 or len(found.cells) > 1:
        return False
    pair = bind_sides(binder, added.subjects[0], added.subjects[-1], added.language)
    if isinstance(pair, Unbound) or found.cells not in (pair[0].cells, pair[1].cells):
        return False
    shared = shared_facets(each.cell for each in pair)
    return not any(is_list(each) for each in facets(found.cells[0]) if each not in shared)


def _without_each_name(bound: Bound) -> Iterator[str]:
    """Yield a subject's words without those that name its area, or one of its members."""
    words, cell, language = bound.subject.words, bound.cell, language_of(bound.language)
    terms = [term for term in ideas_in(words, language) if term.weight != "stop"]
    members = (member for _, member in cell.dimensions)
    steps = (step for member in members for step in member.split(STEP))
    names = [
        [term.span for term in terms if any(_meet(term, each) for each in ideas_in(label))]
        for label in (*steps, cell.measure or "", cell.area.name if cell.area else "")
    ]
    names += [[(x.start, x.end)] for x in areas_in(words, language) if cell.area in x.areas]
    for spans in filter(None, names):
        kept = (" " if any(a <= at < b for a, b in spans) else x for at, x in enumerate(words))
        yield " ".join("".join(kept).split())


def _meet(a: Term, b: Term) -> bool:
    return a.key == b.key or bool(a.ideas & b.ideas)


def _are_siblings(a: Cell, b: Cell) -> bool:
    members = {name for name, _ in set(a.dimensions) ^ set(b.dimensions)}
    return a.table is b.table and len(members) + (a.measure != b.measure) + (a.area != b.area) == 1
