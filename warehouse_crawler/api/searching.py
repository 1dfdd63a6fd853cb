"""Find figures by words, and check a sentence against them."""

from __future__ import annotations

from pathlib import Path
from typing import overload

from warehouse_crawler.api.base import Methods
from warehouse_crawler.api.records import Figure, Record, Tuple
from warehouse_crawler.api.results import Results
from warehouse_crawler.core.errors import UsageError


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
    working: str | None
    assumed: list[str]
    parts: list[Verdict]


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

    @overload
    def check(self, claim: str) -> Verdict: ...

    @overload
    def check(self, *, file: str | Path) -> Results[Verdict]: ...

    def check(
        self, claim: str | None = None, *, file: str | Path | None = None
    ) -> Verdict | Results[Verdict]:
        """Return the verdict on a sentence, or on each sentence of an article that has a number.

        The *file* may be text, HTML, DOCX or ODT.
        """
        from warehouse_crawler.analysis.answers import verdicts
        from warehouse_crawler.core.documents import Document
        from warehouse_crawler.formats.articles import paragraphs_of

        if claim is not None and file is None:
            return Verdict(verdicts.check(self._store, claim))
        if claim is not None or file is None:
            raise UsageError("Give either a claim or the file of an article.")
        paragraphs = paragraphs_of(Document.from_argument(file))
        return Results(Verdict, list(verdicts.check_article(self._store, paragraphs)))
