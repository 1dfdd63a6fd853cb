"""Find figures by words, and check a sentence against them."""

from __future__ import annotations

from warehouse_crawler.api.base import Methods
from warehouse_crawler.api.records import Figure, Record, Tuple
from warehouse_crawler.api.results import Results


class SearchResult(Figure, Tuple):
    """A figure or a tuple, with a *match* that says which words of the question it lacks."""

    match: Record


class Verdict(Record):
    """Whether the figures support a claim: supported, contradicted or no-evidence."""

    claim: str
    verdict: str
    reason: str
    explanation: str
    claimed: Record | None
    found: float | None
    evidence: list[Figure]
    revised: Record | None
    unmatched: list[str]
    nearest: list[Figure]


class Searching(Methods):
    """The methods that take a question or a claim in words."""

    def search(
        self,
        question: str,
        n: int = 10,
        *,
        site: str | None = None,
        area: str | None = None,
        period: str | int | None = None,
        type: str | None = None,
        doubtful: bool | None = None,
    ) -> Results[SearchResult]:
        """Return up to *n* figures and tuples, best first. The filters are those of ``tables``."""
        from warehouse_crawler.analysis.catalogue import Filters
        from warehouse_crawler.analysis.search import Searcher
        from warehouse_crawler.analysis.series import with_series

        filters = Filters(site, area, str(period or ""), type, doubtful)
        found = Searcher(self._store).search(question, n, filters)
        return Results(SearchResult, with_series(self._store, found))

    def check(self, claim: str) -> Verdict:
        """Return the verdict on a sentence that has a number."""
        from warehouse_crawler.analysis import answers

        return Verdict(answers.check(self._store, claim))
