"""Choose among the matches of a request: the best fit, the latest period, the latest edition."""

from __future__ import annotations

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

from warehouse_crawler.analysis.answers.binding.fits import INDIRECT
from warehouse_crawler.analysis.answers.binding.matching import Match, Miss
from warehouse_crawler.analysis.answers.binding.request import Request
from warehouse_crawler.analysis.answers.binding.results import Bound, Unbound
from warehouse_crawler.analysis.answers.binding.timing import days_of, frequency_of
from warehouse_crawler.analysis.indexing import PATIENCE
from warehouse_crawler.analysis.series import SeriesIndex
from warehouse_crawler.analysis.series.members import Editions
from warehouse_crawler.analysis.series.placing import Table, tables_where
from warehouse_crawler.language.ages import Ages
from warehouse_crawler.store.warehouse import Warehouse

MARGIN = 0.25  # of cost, within which two figures fit equally well
SAME_AMOUNT = 0.005  # amounts that differ by a smaller share give one answer
MOST_SHOWN = 5  # rivals, or nearest figures


class Chooser:
    """Turns the matches of one request into a bound figure."""

    margin = MARGIN

    def __init__(self, warehouse: Warehouse, request: Request, matches: Sequence[Match]) -> None:
        self.warehouse, self.request = warehouse, request
        self.matches = list(_with_ages_joined(matches, request.ages))

    def tied(self, like: Bound | None = None, among: Sequence[Match] = ()) -> list[Match]:
        """Return the matches that fit equally well, the likeliest first."""
        costs = [(_cost(match, like), match) for match in among or self.matches]
        most = min(cost for cost, _ in costs) + self.margin
        return [m for cost, m in sorted(costs, key=lambda each: each[0]) if cost < most]

    def best(self, like: Bound | None = None, among: Sequence[Match] = ()) -> list[Match]:
        """With no period asked for, keep only the latest of those, and its longest period."""
        tied = self.tied(like, among)
        if self.request.subject.when is None:
            last = max(map(_recency, tied))
            tied = [match for match in tied if _recency(match) == last]
        return tied

    def unsettled(self) -> Unbound | None:
        """Refuse if only a word that was not said tells the best from its sibling tables."""
        if not all(match.is_one_of_several for match in self.tied()):
            return None
        several = self.best(among=[match for match in self.matches if match.is_one_of_several])
        words = ", ".join(dict.fromkeys(f'"{match.fit.head}"' for match in several))
        detail = f"The file has several such tables, told apart by a word such as {words}."
        cells = tuple(dict.fromkeys(match.cells[0] for match in several))
        return Unbound("ambiguous", nearest=cells[:MOST_SHOWN], detail=detail)

    def bound(self, tied: Sequence[Match], label: str = "") -> Bound:
        """Return the first match in its latest edition, with the others as its rivals."""
        later = {id(m): [o for o in tied if self.supersedes(o, m)] for m in tied}
        first, *others = [match for match in tied if not later[id(match)]] or tied
        older = sorted((m for m in tied if later[id(m)]), key=lambda m: len(later[id(m)]))
        found = self.plain(first, label)
        rivals = [each for each in map(self.plain, others) if not _agree(each, found)]
        superseded = [each for each in map(self.plain, older) if each.amount != found.amount]
        return replace(found, rivals=tuple(rivals[:MOST_SHOWN]), superseded=tuple(superseded))

    def partners(self, first: Bound) -> list[tuple[Bound, Bound]]:
        """Pair with a match of ours each rival of *first* that finds one as good as its own."""
        most = min(_cost(match, first) for match in self.matches) + self.margin
        best = ((rival, self.best(rival)) for rival in first.rivals)
        return [(rival, self.bound(tied)) for rival, tied in best if _cost(tied[0], rival) < most]

    def plain(self, match: Match, label: str = "") -> Bound:
        request = self.request
        short = (label.ideas for label in match.fit.labels)
        return Bound(
            request.subject,
            request.language,
            match.cells,
            match.split,
            match.complete,
            label,
            request.ideas or frozenset().union(*short),
            tuple(dict.fromkeys(match.assumed)),
            excused=match.excused,
            cost=match.cost,
        )

    def supersedes(self, a: Match, b: Match) -> bool:
        """Whether one match is a later edition of another."""
        one, other = a.cells[-1], b.cells[-1]
        if one.table is other.table or _area(a) != _area(b):
            return False
        tables, editions = self._editions
        first, second = tables.get(one.table.part.id), tables.get(other.table.part.id)
        if not first or not second or first.dataset != second.dataset:
            return False
        return editions.compare(first, second) > 0

    @cached_property
    def _editions(self) -> tuple[dict[int, Table], Editions]:
        parts = json.dumps(list({match.profile.table.part.id for match in self.matches}))
        among = "part IN (SELECT value FROM json_each(?))"
        tables = SeriesIndex(self.warehouse).read(
            lambda db: tables_where(db, among, parts), PATIENCE
        )
        return {table.part: table for table in tables}, Editions(self.warehouse, tables)


def unbound(request: Request, misses: Iterable[Miss]) -> Unbound:
    """Say what the nearest figure lacks."""
    nearest = sorted(misses, key=lambda miss: miss.faults)[:MOST_SHOWN]
    if not nearest:
        words = (need.term.text for need in request.needs if not need.is_light)
        return Unbound("no-subject", tuple(dict.fromkeys(words)))
    cells = (miss.cell for miss in nearest if not math.isnan(miss.cell.amount))
    first = nearest[0]
    return Unbound(first.reason, first.missing, tuple(dict.fromkeys(cells)), first.detail)


def _area(match: Match) -> str | None:
    area = match.cells[0].area
    return area.id if area else None


def _recency(match: Match) -> tuple[str, int]:
    when = match.cells[-1].when
    days = when and days_of(when)
    return (str(days.end), days.days) if days else ("", 0)


def _agree(a: Bound, b: Bound) -> bool:
    return math.isclose(a.amount, b.amount, rel_tol=SAME_AMOUNT)


def _cost(match: Match, like: Bound | None) -> float:
    return match.cost + _unlike(match, like) + (not match.complete)


def _unlike(match: Match, like: Bound | None) -> float:
    """The two sides of a pair should have one measure, unit and frequency, and one table."""
    if like is None:
        return 0
    own, other = match.cells[0], like.cell
    frequencies = {cell.when and frequency_of(cell.when) for cell in (own, other)}
    differences = (
        own.table is not other.table and own.measure != other.measure,
        own.table is not other.table and own.when == other.when,
        own.unit_kind != other.unit_kind,
        own.unit_kind == "currency" and own.unit != other.unit,
        len(frequencies) > 1,
    )
    changed = len({m for _, m in own.dimensions} - {m for _, m in other.dimensions})
    return INDIRECT * (sum(differences) + changed)


def _with_ages_joined(matches: Iterable[Match], asked: Ages | None) -> Iterator[Match]:
    """Join the age groups that make up the ages asked for, and drop those that do not."""
    groups: dict[object, list[tuple[Ages, Match]]] = defaultdict(list)
    for match in matches:
        if match.fit.age != "part":
            yield match
            continue
        if match.description.unit_kind in ("points", "rate", "index"):
            continue
        ages = {pair: match.profile.member(*pair).ages for pair in match.description.pairs}
        rest = tuple(pair for pair, held in ages.items() if not held)
        key = match.profile, rest, match.description.unit, _area(match), match.cells[0].when
        groups[key].append(([held for held in ages.values() if held][-1], match))
    for group in groups.values():
        chain: list[tuple[Ages, Match]] = []
        for held, match in sorted(group, key=lambda each: (each[0].low, -(each[0].high or 999))):
            if not chain or (chain[-1][0].high is not None and held.low > chain[-1][0].high):
                chain.append((held, match))
        spans, first = [held for held, _ in chain], chain[0][1]
        is_unbroken = all(a.high == b.low - 1 for a, b in pairwise(spans))
        if is_unbroken and Ages(spans[0].low, spans[-1].high) == asked:
            cells = tuple(cell for _, match in chain for cell in match.cells)
            complete = all(match.complete for _, match in chain)
            split = first.split or "members"
            yield replace(
                first, cost=first.cost + INDIRECT, cells=cells, split=split, complete=complete
            )
