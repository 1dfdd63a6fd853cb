"""Tell ProvenancePipeline which response each of a project's own items came from."""

from __future__ import annotations

import hashlib
from datetime import UTC, datetime
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware

from warehouse_crawler.core import clock
from warehouse_crawler.crawl.limits import SOURCE_FIELD
from warehouse_crawler.crawl.transfer import META_KEY, Transfer
from warehouse_crawler.items import DocumentItem, Source


class SourceMiddleware(BaseSpiderMiddleware):
    """Remembers each item's response until the pipeline asks, since a pipeline is given none."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        # By id, since a dict cannot be a key. Holding the item keeps its id from being used again.
        self._sources: dict[int, tuple[Any, Source]] = {}
        self._latest: tuple[Response, Source] | None = None  # a response may give many items
        for signal in (signals.item_scraped, signals.item_dropped, signals.item_error):
            crawler.signals.connect(self.take, signal)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.get(SOURCE_FIELD):
            raise NotConfigured
        return cls(crawler)

    def get_processed_item(self, item: Any, response: Response | None) -> Any:
        if response is not None and not isinstance(item, DocumentItem):
            if self._latest is None or self._latest[0] is not response:
                self._latest = response, _source_of(response)
            self._sources[id(item)] = item, self._latest[1]
        return item

    def take(self, item: Any) -> Source | None:
        return self._sources.pop(id(item), (None, None))[1]


def _source_of(response: Response) -> Source:
    transfer: Transfer | None = response.meta.get(META_KEY)
    if transfer and transfer.source:  # the site spider has archived it under this hash
        return transfer.source
    cached = response.meta.get("cache_timestamp") if "cached" in response.flags else None
    at = clock.stamp(datetime.fromtimestamp(int(cached), UTC)) if cached else clock.now()
    sha256 = hashlib.sha256(response.body).hexdigest()
    return Source(url=response.url, sha256=sha256, fetched_at=at, mirror=None)
