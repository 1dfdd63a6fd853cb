"""Bind the sides of a comparison or a sum alike."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from warehouse_crawler.analysis.answers.binding import Binder, Bound, Unbound
from warehouse_crawler.analysis.answers.binding.choosing import MARGIN
from warehouse_crawler.analysis.answers.binding.fits import PARTLY
from warehouse_crawler.analysis.answers.binding.labels import words_in
from warehouse_crawler.analysis.answers.operations.results import Result, facets, shared_facets
from warehouse_crawler.language.asking.operators import is_list
from warehouse_crawler.language.plans import Plan, Subject


def bind_sides(binder: Binder, sides: Sequence[Subject], language: str) -> list[Bound] | Unbound:
    """Bind each side. Mere pieces of a sentence must lead to figures of one table."""
    if not any(each.instead for each in sides):
        return _alike(binder, sides, language)
    tried = [_alike(binder, each, language) for each in binder.partings(sides, language)]
    found = (each for each in tried if isinstance(each, list))
    beside = sorted((x for x in found if len({b.cell.table for b in x}) == 1), key=_cost)
    if not beside:
        failures = (x for x in tried if isinstance(x, Unbound) and x.reason != "ambiguous")
        words = tuple(word for each in sides for word in each.words.split())
        return min(failures, key=lambda x: len(x.missing), default=Unbound("no-subject", words))
    best, *others = (x for x in beside if _cost(x) < _cost(beside[0]) + MARGIN)
    return [
        replace(own, rivals=(*own.rivals, *(x for x in rest if x.cells != own.cells)))
        for own, *rest in zip(best, *others, strict=True)
    ]


def is_one_part(found: Result, added: Plan, binder: Binder) -> bool:
    """Whether a figure that was found for "A and B" is only that of A, or of B."""
    if added.operation != "sum" or len(added.subjects) < 2 or len(found.cells) > 1:
        return False
    parts = bind_sides(binder, added.subjects, added.language)
    if isinstance(parts, Unbound) or all(found.cells != each.cells for each in parts):
        return False
    shared = shared_facets(each.cell for each in parts)
    return not any(is_list(each) for each in facets(found.cells[0]) if each not in shared)


def _alike(binder: Binder, sides: Sequence[Subject], language: str) -> list[Bound] | Unbound:
    bounds: list[Bound] = []
    for other in sides[1:]:
        pair = binder.bind_pair(sides[0], other, language)
        if isinstance(pair, Unbound):
            return pair
        if bounds and bounds[0].cells != pair[0].cells:
            detail = "No one table has a figure for each of these."
            return Unbound("ambiguous", nearest=(bounds[0].cell, pair[0].cell), detail=detail)
        bounds += pair[bool(bounds) :]
    return bounds


def _cost(bounds: Sequence[Bound]) -> float:
    """Of two ways to part a sentence, the likelier leaves more words to all sides."""
    kept = (len(words_in(each.subject.words)) for each in bounds)
    return sum(each.cost for each in bounds) / len(bounds) - PARTLY * sum(kept)
