"""Answer questions over one warehouse."""

from __future__ import annotations

from warehouse_crawler.analysis.catalogue import Filters, select
from warehouse_crawler.analysis.indexing import PATIENCE
from warehouse_crawler.analysis.search.evidence import NEARBY
from warehouse_crawler.analysis.search.excerpts import excerpt
from warehouse_crawler.analysis.search.index import Index, SearchIndex
from warehouse_crawler.analysis.search.questions import LONGEST_QUESTION, Question, read_question
from warehouse_crawler.analysis.search.ranking import Hit, rank
from warehouse_crawler.analysis.search.records import RecordLoader
from warehouse_crawler.analysis.search.times import MATCHING
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.core.text import squeeze
from warehouse_crawler.core.unfold import Record
from warehouse_crawler.store.warehouse import Warehouse

MOST_RESULTS = 1000  # each is read from its table; SQL is the way to get more


class Searcher:
    """Finds figures and tuples by words. It holds no connection, so threads may share it."""

    def __init__(self, warehouse: Warehouse) -> None:
        self._warehouse = warehouse

    def search(self, question: str, n: int = 10, filters: Filters | None = None) -> list[Record]:
        """Return up to *n* figures and tuples, best first, each with a ``match``."""
        text = _accepted(question)
        if not 1 <= n <= MOST_RESULTS:
            raise UsageError(f"Ask for 1 to {MOST_RESULTS:,} results. For more, use SQL.")
        only = select(self._warehouse, filters) if filters else None
        index = SearchIndex(self._warehouse)
        return index.read(lambda db: self._search(text, n, Index(db, only)), PATIENCE)

    def _search(self, text: str, n: int, found: Index) -> list[Record]:
        question, loader = read_question(text, found), RecordLoader(self._warehouse)
        results = []
        for hit in rank(question, found, n, loader.outdated):
            if _is_relevant(question, hit) and (record := loader.record(hit)):
                match = _match(question, hit) | {"later_edition": hit.entry.part in loader.outdated}
                if hit.entry.chunk.kind == "text":
                    match["excerpt"] = excerpt(record["fields"]["text"] or "", question)
                results.append(record | {"match": match})
        return results


def _accepted(text: str) -> str:
    if len(text) > LONGEST_QUESTION:
        raise UsageError(
            f"This question is longer than {LONGEST_QUESTION:,} characters. Give one sentence."
        )
    return squeeze(text.encode(errors="replace").decode())


def _is_relevant(question: Question, hit: Hit) -> bool:
    """Whether the hit has more of the question than its date and words such as "number"."""
    telling = [at for at, term in enumerate(question.terms) if not term.vague]
    return not telling or bool(hit.found[telling].max() > NEARBY)


def _match(question: Question, hit: Hit) -> Record:
    pairs = zip(question.terms, hit.found, strict=True)
    return {
        "score": round(hit.score, 3),
        "missing": [each.word.text for each, found in pairs if found <= NEARBY and not each.vague],
        "period": hit.period > MATCHING if question.periods else None,
    }
