"""The class that the setting SCHEDULER names."""

from __future__ import annotations

from typing import Any, Self

from scrapy import Request, Spider
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler

from warehouse_crawler.crawl.spider_scheduler import SpiderScheduler


class BanditScheduler(BaseScheduler):
    """Orders requests with a sleeping bandit, whose arms are links grouped by DOM path.

    The site spider brings its own frontier, which is rewarded by data files and kept in the
    warehouse. For any other spider, the requests that it yields are rewarded by its items.
    """

    def __init__(self, crawler: Crawler) -> None:
        assembly = getattr(crawler.spider, "assembly", None)
        own = getattr(assembly, "scheduler", None)
        self._scheduler: BaseScheduler = own or SpiderScheduler.from_crawler(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open(self, spider: Spider) -> Any:
        return self._scheduler.open(spider)

    def close(self, reason: str) -> Any:
        return self._scheduler.close(reason)

    def has_pending_requests(self) -> bool:
        return self._scheduler.has_pending_requests()

    def enqueue_request(self, request: Request) -> bool:
        return self._scheduler.enqueue_request(request)

    def next_request(self) -> Request | None:
        return self._scheduler.next_request()
