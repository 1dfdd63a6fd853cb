"""Extraction, provenance and storage. Items of any other kind pass through untouched."""

from __future__ import annotations

import asyncio
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from warehouse_crawler.crawl.run import Run, run_of
from warehouse_crawler.items import DocumentItem
from warehouse_crawler.store.readings import refuse_sourceless


class _Pipeline:
    def __init__(self, run: Run) -> None:
        self.run = run

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(run_of(crawler))


class ExtractionPipeline(_Pipeline):
    """Reads tuples out of a document in a worker process, unless they are stored already."""

    async def process_item(self, item: Any) -> Any:
        if not isinstance(item, DocumentItem):
            return item
        with self.run.guarded():
            under_way = self.run.intake.submit(item.version, item.content, replaces=item.replaces)
            item.reading = await asyncio.wrap_future(under_way)
            return item
        raise DropItem("the crawl has failed", log_level="DEBUG")


class ProvenancePipeline(_Pipeline):
    """Refuses the tuples that lack a URL, a hash, a fetch time or a place."""

    def process_item(self, item: Any) -> Any:
        if isinstance(item, DocumentItem) and item.reading:
            refuse_sourceless(item.reading)
        return item


class StoragePipeline(_Pipeline):
    """Adds tuples to the next Parquet segment."""

    def process_item(self, item: Any) -> Any:
        if isinstance(item, DocumentItem) and item.reading:
            self.run.store(item.reading)
        return item
