"""Bind subjects to a warehouse's observations."""

from __future__ import annotations

import sqlite3
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from warehouse_crawler.analysis.answers.binding import lines, timing
from warehouse_crawler.analysis.answers.binding.choosing import Chooser, unbound
from warehouse_crawler.analysis.answers.binding.matching import Fitted, Freedom, Matcher
from warehouse_crawler.analysis.answers.binding.parting import partings
from warehouse_crawler.analysis.answers.binding.profiles import Profile
from warehouse_crawler.analysis.answers.binding.request import Request
from warehouse_crawler.analysis.answers.binding.results import Bound, Line, Unbound
from warehouse_crawler.analysis.answers.binding.shortlist import Shortlist, home_of, shortlist
from warehouse_crawler.analysis.catalogue import table_of
from warehouse_crawler.analysis.catalogue.index import CatalogueIndex
from warehouse_crawler.analysis.indexing import PATIENCE
from warehouse_crawler.analysis.observations import Observations, When
from warehouse_crawler.language.plans import Subject
from warehouse_crawler.store.warehouse import Warehouse

NOTHING_OPEN = Freedom()
PARTED_TABLES, MOST_PARTINGS = 4, 4
KEPT, KEPT_FITS = 32, 8


class Binder:
    """Binds the subjects of one question or article. It keeps the tables that it reads."""

    matcher: type[Matcher] = Matcher
    chooser: type[Chooser] = Chooser

    def __init__(self, warehouse: Warehouse) -> None:
        self.warehouse = warehouse
        self._profiles: dict[str, Profile] = {}
        self._found: dict[object, Chooser | Unbound] = {}
        self._fitted: dict[object, tuple[Request, Shortlist, Fitted]] = {}  # for any matcher
        self._index = index = CatalogueIndex(warehouse)
        self._home_of = cache(lambda *where: index.read(lambda db: home_of(db, *where), PATIENCE))

    def bind(self, subject: Subject, language: str = "en") -> Bound | Unbound:
        """Return the figure that a subject names."""
        if _is_relative(subject):
            pair = self.bind_pair(subject, replace(subject, when=None), language)
            return pair if isinstance(pair, Unbound) else pair[0]
        found = self._find(subject, language)
        return found if isinstance(found, Unbound) else found.bound(found.best())

    def bind_each(self, subject: Subject, over: str, language: str = "en") -> Line | Unbound:
        """Return the figure for each "state", "industry" or "week"; with no word, each period."""
        failures = []
        for free in lines.freedoms(over):
            found = self._find(subject, language, free)
            if isinstance(found, Unbound):
                failures.append(found)
            elif free.periods:
                return lines.over_periods(found, over)
            else:
                return lines.over_areas(found) if free.areas else lines.over_members(found)
        return failures[0]

    def bind_pair(
        self, a: Subject, b: Subject, language: str = "en"
    ) -> tuple[Bound, Bound] | Unbound:
        """Bind two subjects alike. A period that is counted back counts from the other's."""
        if _is_relative(a) and not _is_relative(b):
            pair = self.bind_pair(b, a, language)
            return pair if isinstance(pair, Unbound) else (pair[1], pair[0])
        found = self._find(a, language)
        if isinstance(found, Unbound):
            return found
        first = found.bound(found.best())
        if b.when and _is_relative(b):
            if not (origin := _period_of(first)):
                return Unbound("other-period", (b.when.text,), first.cells[:1])
            b = replace(b, when=timing.counted_back(origin, b.when))
        others = self._find(b, language)
        if isinstance(others, Unbound):
            return others
        rivals = others.partners(first)
        second = others.bound(others.best(first))
        first = found.bound(found.best(second))
        periods = first.cell.when, second.cell.when
        if not (a.when or b.when) and periods[0] and periods[1] and periods[0] != periods[1]:
            shared = timing.exactly(min(periods[0], periods[1]))
            return self.bind_pair(replace(a, when=shared), replace(b, when=shared), language)
        if first.cells == second.cells:
            detail = "Both sides name the same figure."
            return Unbound("ambiguous", nearest=first.cells[:1], detail=detail)
        # Each side was chosen for being like the other, which is no reason to prefer this pair.
        for one, other in rivals:
            if one.cells != first.cells and other.cells != second.cells:
                first = replace(first, rivals=(*first.rivals, one))
                second = replace(second, rivals=(*second.rivals, other))
        return first, second

    def partings(self, pieces: Sequence[Subject], language: str) -> list[tuple[Subject, ...]]:
        """Return the whole subjects that the likeliest tables make of a sentence's pieces."""
        whole = Subject("; ".join(piece.words for piece in pieces), pieces[0].when)

        def job(db: sqlite3.Connection) -> tuple[list[Request], Shortlist]:
            tables = shortlist(db, Request(whole, language, db), whole.when, False)
            return [Request(piece, language, db) for piece in pieces], tables

        requests, tables = self._index.read(job, PATIENCE)
        profiles = (self._profile(*each) for each in tables.likely[:PARTED_TABLES])
        found = dict.fromkeys(words for each in profiles for words in partings(requests, each))
        return [
            tuple(
                replace(x, words=own, instead=False) for x, own in zip(pieces, words, strict=True)
            )
            for words in list(found)[:MOST_PARTINGS]
        ]

    def whole_of(self, bound: Bound) -> Bound | Unbound:
        """Return the total that a figure is a part of."""
        return lines.whole_of(bound, Profile.of(bound.cell.table))

    def _find(
        self, subject: Subject, language: str, free: Freedom = NOTHING_OPEN
    ) -> Chooser | Unbound:
        """Readings share their subjects, so the latest searches are kept."""
        key = repr(subject), language, free, self.matcher
        if key not in self._found:
            self._found[key] = self._search(subject, language, free)
            if len(self._found) > KEPT:
                del self._found[next(iter(self._found))]
        return self._found[key]

    def _search(self, subject: Subject, language: str, free: Freedom) -> Chooser | Unbound:
        def job(db: sqlite3.Connection) -> tuple[Request, Shortlist]:
            request = Request(subject, language, db)
            return request, shortlist(db, request, subject.when, bool(free.areas))

        key = repr(subject), language, free
        if key not in self._fitted:
            self._fitted[key] = *self._index.read(job, PATIENCE), {}
            if len(self._fitted) > KEPT_FITS:
                del self._fitted[next(iter(self._fitted))]
        request, tables, fitted = self._fitted[key]
        likely = [self._profile(*each) for each in tables.likely]
        matcher = self.matcher(request, free, self._home_of, fitted, likely)
        matches = [match for each in likely for match in matcher.matches(each)]
        chooser = self.chooser(self.warehouse, request, matches)
        if chooser.matches:
            return chooser.unsettled() or chooser
        for each in tables.astray:
            matcher.matches(self._profile(*each))
        return unbound(request, matcher.misses)

    def _profile(self, id: str, listed: str) -> Profile:
        if id not in self._profiles:
            table = Observations.of(self.warehouse, table_of(self.warehouse, id))
            self._profiles[id] = Profile.of(table, listed)
        return self._profiles[id]


def _is_relative(subject: Subject) -> bool:
    return bool(subject.when and subject.when.back and not timing.span_asked(subject.when))


def _period_of(bound: Bound) -> When | None:
    """Return a figure's period; for parts, the one that was asked for."""
    if bound.split == "periods" and (span := timing.span_asked(bound.subject.when)):
        return When(str(span.end), str(span.start), "")
    return bound.cell.when
