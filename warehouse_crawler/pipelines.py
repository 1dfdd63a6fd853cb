"""Extraction, provenance and storage. Each counts what it does under its own stats prefix."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable
from functools import cache, partial
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.statscollectors import StatsCollector

from warehouse_crawler.crawl.assembly import assembly_of
from warehouse_crawler.crawl.checkpoints import Checkpoints
from warehouse_crawler.crawl.limits import SOURCE_FIELD
from warehouse_crawler.crawl.report import Report
from warehouse_crawler.crawl.sources import SourceMiddleware
from warehouse_crawler.crawl.state import CrawlState
from warehouse_crawler.extraction.intake import Intake
from warehouse_crawler.items import DocumentItem, Source
from warehouse_crawler.store.readings import record_sources

logger = logging.getLogger(__name__)


class ExtractionPipeline:
    """Reads tuples out of a document in a worker process, unless they are stored already."""

    def __init__(self, intake: Intake, state: CrawlState, stats: StatsCollector) -> None:
        self._intake, self._state, self._stats = intake, state, stats

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        assembly = assembly_of(crawler)
        return cls(assembly.intake, assembly.state, crawler.stats)

    async def process_item(self, item: Any) -> Any:
        if not isinstance(item, DocumentItem):
            return item
        with self._state.guarded():
            under_way = self._intake.submit(
                item.version, item.content, replaces=item.replaces, link_text=item.link_text
            )
            if not under_way.done():
                await asyncio.wrap_future(under_way)
            item.reading = reading = under_way.result()
            self._stats.inc_value(f"extraction/{'read' if reading.extractors else 'unchanged'}")
            self._stats.inc_value("extraction/tuples", sum(part.count for part in reading.parts))
            self._stats.inc_value("extraction/problems", len(reading.problems))
            return item
        raise DropItem("the crawl has failed", log_level="DEBUG")


class ProvenancePipeline:
    """Records each tuple's source, and refuses those that lack a URL, hash, fetch time or place.

    With WAREHOUSE_SOURCE_FIELD it does the same for a project's own items, under any spider.
    """

    def __init__(
        self, stats: StatsCollector, field: str, sources: Callable[[], SourceMiddleware | None]
    ) -> None:
        self._stats, self._field, self._sources = stats, field, sources
        self._warned: set[str] = set()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        # Scrapy can name its middlewares only once the engine is built, which is after this.
        sources = cache(partial(crawler.get_spider_middleware, SourceMiddleware))
        return cls(crawler.stats, crawler.settings.get(SOURCE_FIELD) or "", sources)

    def process_item(self, item: Any) -> Any:
        if isinstance(item, DocumentItem):
            self._record_tuples(item)
        elif self._field:
            self._record_own(item)
        return item

    def _record_tuples(self, item: DocumentItem) -> None:
        version, reading = item.version, item.reading
        item.source = Source(
            url=version.url,
            sha256=version.sha256,
            fetched_at=version.fetched_at,
            mirror=version.mirror,
        )
        if reading:
            found = sum(part.count for part in reading.current)
            record_sources(reading)
            item.tuple_count = sum(part.count for part in reading.current)
            item.problems = [problem.message for problem in reading.problems]
            self._stats.inc_value("provenance/tuples", item.tuple_count)
            self._stats.inc_value("provenance/refused", found - item.tuple_count)

    def _record_own(self, item: Any) -> None:
        if (sources := self._sources()) is None:
            return self._left_out(item, "add warehouse_crawler.addon.Addon to ADDONS")
        if (source := sources.take(item)) is None:
            cause = "it came from no response, or an earlier pipeline put a copy in its place"
            return self._left_out(item, cause)
        try:
            ItemAdapter(item)[self._field] = source.copy()
        except (KeyError, AttributeError):  # an undeclared field, or a frozen item
            return self._left_out(item, f"give it a field {self._field} that can be set")
        self._stats.inc_value("provenance/items")

    def _left_out(self, item: Any, why: str) -> None:
        self._stats.inc_value("provenance/items_without_source")
        message = f"An item of type {type(item).__name__} gets no source: {why}."
        if message not in self._warned:
            self._warned.add(message)
            logger.warning(message)


class StoragePipeline:
    """Adds tuples to the next Parquet segment."""

    def __init__(self, checkpoints: Checkpoints, report: Report, stats: StatsCollector) -> None:
        self._checkpoints, self._report, self._stats = checkpoints, report, stats

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        assembly = assembly_of(crawler)
        return cls(assembly.checkpoints, assembly.report, crawler.stats)

    def process_item(self, item: Any) -> Any:
        if isinstance(item, DocumentItem) and item.reading:
            self._report.count(item.reading)
            self._stats.inc_value("storage/documents")
            self._stats.inc_value("storage/tuples", sum(part.count for part in item.reading.parts))
            self._checkpoints.add(item.reading)
        return item
