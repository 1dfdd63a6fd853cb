"""Bind a claim to the few figures that come nearest to its words, where none fits them all.

Such a figure would not do as an answer. But a claim brings a number, and if that is one of so few
figures to the last digit, it shows which was meant. The number plays no part in finding them.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from warehouse_crawler.analysis.answers.binding import Binder, Bound, Cell
from warehouse_crawler.analysis.answers.binding.choosing import Chooser
from warehouse_crawler.analysis.answers.binding.fits import Fit
from warehouse_crawler.analysis.answers.binding.matching import Match, Matcher, Where
from warehouse_crawler.analysis.answers.binding.request import Need
from warehouse_crawler.language.ideas import clash

FEW = 8  # figures, with their earlier editions
UNFOUND, UNNAMED, UNSAID = 1.0, 0.6, 0.3  # the cost of a claim's word, a member, a table's word
FEWEST, LONG = 2, 4  # words that are found; a long subject could hardly be about something else


class _NearMatcher(Matcher):
    """Takes as a cost what keeps a figure from being an answer, unless it is a firm word."""

    def judged(self, match: Match, where: Where, cell: Cell) -> Match | None:
        fit = match.fit
        missing = self.missing(fit, cell.area)
        found = len({n.term for n in fit.met & self.request.content} - {n.term for n in missing})
        unfound = dict.fromkeys(n.term.text for n in self.request.needs if n in missing)
        if found < max(FEWEST, len(unfound)) or any(self._is_firm(n, fit, found) for n in missing):
            return None
        cost = UNFOUND * len(unfound) + UNNAMED * len(fit.unnamed) + UNSAID * len(fit.gaps)
        unsaid = (*fit.gaps, *(member.text for member in fit.unnamed))
        assumed = (
            *match.assumed,
            *(f'"{word}" is not in the table' for word in unfound),
            *(f'the table\'s "{text}"' for text in unsaid),
        )
        eased = replace(fit, cost=fit.cost + cost, missing=frozenset(), unnamed=(), gaps=())
        near = super().judged(replace(match, fit=eased, assumed=assumed), where, cell)
        # From the last word that makes it long, each word that is found pays for one left over.
        unpaid = max(0, len(unfound) + len(fit.gaps) - max(0, found - LONG + 1))
        return near and replace(near, excused=unpaid + len(fit.unnamed))

    def _is_firm(self, need: Need, fit: Fit, found: int) -> bool:
        """Whether a figure that lacks this word may well be about something else."""
        request = self.request
        held = frozenset().union(*(label.ideas for label in fit.labels)) - request.ideas
        if need.is_firm or need.role == "name" or need in fit.elsewhere or clash(need.idea, held):
            return True
        if need.role in ("topic", "word") and request.narrows(need.term, fit.met):
            return True
        # With words left over on both sides, one may have been put in the other's place.
        is_swapped = fit.is_partly or bool(fit.unnamed)
        if need.role == "topic":
            return is_swapped or found < LONG
        return found < LONG and (is_swapped or need.role == "word")


class _NearChooser(Chooser):
    margin = 1.0  # a figure with no rival is ahead by a whole word

    def best(self, like: Bound | None = None, among: Sequence[Match] = ()) -> list[Match]:
        return super().best(like, among)[:FEW]


class NearBinder(Binder):
    """A binder whose figures have, as rivals, all those that come about as near."""

    matcher, chooser = _NearMatcher, _NearChooser

    def __init__(self, strict: Binder) -> None:
        vars(self).update(vars(strict))  # it shares the tables that were read
