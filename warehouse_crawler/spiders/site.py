"""The spider `site`: it turns responses into documents, and leaves the choices to the scheduler."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Iterable
from dataclasses import replace
from typing import Any, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from twisted.python.failure import Failure

from warehouse_crawler.addon import bring_components
from warehouse_crawler.core.errors import UsageError, WarehouseError
from warehouse_crawler.core.terminal import report
from warehouse_crawler.crawl.download import as_archived
from warehouse_crawler.crawl.feeds import check_feeds, fail_on_lost_feed
from warehouse_crawler.crawl.requests import keep_password_out_of_log
from warehouse_crawler.crawl.run import Run
from warehouse_crawler.crawl.scheduler import BACKLOG, BanditScheduler
from warehouse_crawler.crawl.transfer import META_KEY, Transfer
from warehouse_crawler.crawl.visits import Visit
from warehouse_crawler.frontier import Entry
from warehouse_crawler.frontier.options import CrawlOptions, default_warehouse
from warehouse_crawler.items import DocumentItem

NOTHING_TO_CRAWL = """say what to crawl. For example:
  scrapy crawl site -a url=https://statistics.example.org/ -a budget=500
  warehouse crawl https://statistics.example.org/ --budget 500
  warehouse crawl --mirror FOLDER_OR_WARC
In a checkout, `make demo` crawls a demo mirror. `warehouse init` writes a list of sites."""


class SiteSpider(Spider):
    name = "site"
    run: Run

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **given: Any) -> Self:
        # Scrapyd adds arguments of its own, all with a leading underscore.
        spider = super().from_crawler(crawler, **{k: v for k, v in given.items() if k[:1] == "_"})
        try:
            spider._prepare({name: value for name, value in given.items() if name[:1] != "_"})
        except (WarehouseError, OSError) as error:
            # Any other exception would be shown with a traceback.
            raise SystemExit(report(error)) from error
        for signal in (signals.item_scraped, signals.item_dropped, signals.item_error):
            crawler.signals.connect(spider._item_settled, signal)
        return spider

    def _prepare(self, given: dict[str, Any]) -> None:
        given["warehouse"] = given.get("warehouse") or default_warehouse()
        options, settings = CrawlOptions.read(given), self.crawler.settings
        if not options.url and not options.mirror:
            raise UsageError(NOTHING_TO_CRAWL)
        bring_components(settings)
        check_feeds(settings)
        self.run = Run(options, settings)
        fail_on_lost_feed(self.run)
        keep_password_out_of_log()
        # The scheduler has waited already; a second wait would make its choice stale.
        settings.set("DOWNLOAD_DELAY", 0, "cmdline")
        self._emitted: set[str] = set()
        self._entries: dict[DocumentItem, Entry | None] = {}  # of the items in the pipelines
        self._settled = asyncio.Event()

    @property
    def _scheduler(self) -> BanditScheduler:
        scheduler = self.crawler.engine.scheduler
        assert isinstance(scheduler, BanditScheduler)
        return scheduler

    async def start(self) -> AsyncIterator[DocumentItem]:
        """Once the requests are over, yield what an interrupted run had visited.

        There are no start requests: the frontier holds the start URL.
        """
        await self._scheduler.exhausted.wait()
        run, earlier = self.run, []
        if run.options.extract and not run.error:
            with run.guarded():
                run.commit(tuples=False)
                earlier = list(run.site.visited_earlier(run.journal.crawl, run.round))
        for version in earlier:
            while self._scheduler.backlog >= BACKLOG:
                self._settled.clear()
                await self._settled.wait()
            if version.url not in self._emitted and not run.error:
                yield self._emit(DocumentItem(version), None)

    def parse(self, response: Response, **_: Any) -> list[Any]:
        # Not a generator: Scrapy would parse this method's source again for every response.
        transfer: Transfer = response.meta[META_KEY]
        task, items, page = transfer.task, [], None
        received = transfer.replayed or as_archived(
            task.url, response.status, response.headers, response.body
        )
        if "dataloss" in response.flags:
            received = replace(received, truncated="disconnect")
        with self.run.guarded():
            content = Visit(self.run, task).answered(transfer, received)
            if content and content.page and type(self).parse_page is not SiteSpider.parse_page:
                headers = {"Content-Type": content.version.content_type} if content.version else {}
                page = HtmlResponse(task.url, headers=headers, body=content.body or b"")
            if content and content.version and self.run.options.extract:
                replaces = content.before if content.is_new else None
                item = DocumentItem(content.version, content.version_body, replaces)
                if content.is_new or item.url not in self._emitted:
                    items.append(self._emit(item, task.entry))
        self._scheduler.settled(transfer)
        if items:  # the next request need not wait for the pipelines
            self._scheduler.wake()
        return items if page is None else [*items, *self._own_items(page)]

    def _own_items(self, page: HtmlResponse) -> list[Any]:
        try:
            return list(self.parse_page(page) or ())
        except Exception:  # the page's own item must still reach the pipelines
            self.logger.exception("parse_page failed on %s", page.url)
            return []

    def parse_page(self, response: HtmlResponse) -> Iterable[Any] | None:
        """Override this to yield items of your own from each page. Links are followed for you."""

    def failed(self, failure: Failure) -> None:
        transfer: Transfer = failure.request.meta[META_KEY]  # type: ignore[attr-defined]
        with self.run.guarded():
            Visit(self.run, transfer.task).lost(transfer, failure.value or Exception())
        self._scheduler.settled(transfer)

    def _emit(self, item: DocumentItem, entry: Entry | None) -> DocumentItem:
        self._emitted.add(item.url)
        self._entries[item] = entry
        self._scheduler.backlog += 1
        return item

    def _item_settled(self, item: Any) -> None:
        if not isinstance(item, DocumentItem) or item not in self._entries:
            return
        self._scheduler.backlog -= 1
        self._settled.set()
        entry = self._entries.pop(item)
        if entry and item.reading and self.run.options.reward != "files":
            parts = item.reading.current
            wrapped = sum(part.count for part in parts if part.relation.has_view)
            self.run.frontier.extracted(entry, sum(part.count for part in parts), wrapped)
