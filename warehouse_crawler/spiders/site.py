"""The spider `site`: it turns responses into documents, and leaves the choices to the scheduler."""

from __future__ import annotations

import inspect
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Any, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, IgnoreRequest
from scrapy.http import HtmlResponse, Response
from scrapy.utils.asyncgen import as_async_generator
from scrapy.utils.misc import arg_to_iter
from twisted.python.failure import Failure

from warehouse_crawler.addon import bring_components
from warehouse_crawler.core import clock
from warehouse_crawler.core.config import default_warehouse
from warehouse_crawler.core.errors import UsageError, WarehouseError
from warehouse_crawler.core.terminal import report
from warehouse_crawler.crawl.assembly import Assembly
from warehouse_crawler.crawl.contents import Content, cited_url
from warehouse_crawler.crawl.download import as_archived
from warehouse_crawler.crawl.feeds import check_feeds, fail_on_lost_feed
from warehouse_crawler.crawl.hosts import Task
from warehouse_crawler.crawl.requests import Callbacks, ReplacedError, as_given
from warehouse_crawler.crawl.scrapy_settings import check_for_site, keep_password_out_of_log
from warehouse_crawler.crawl.transfer import META_KEY, Transfer
from warehouse_crawler.extraction.toolkit import Names, extractor_names
from warehouse_crawler.frontier.options import CrawlOptions
from warehouse_crawler.items import DocumentItem, Source

NOTHING_TO_CRAWL = """say what to crawl. For example:
  scrapy crawl site -a url=https://statistics.example.org/ -a budget=500
  warehouse crawl https://statistics.example.org/ --budget 500
  warehouse crawl --mirror FOLDER_OR_WARC
In a checkout, `make demo` crawls a demo mirror. `warehouse init` writes a list of sites."""


class SiteSpider(Spider):
    """Crawls one site into a warehouse. A subclass may add items and requests in `parse_page`."""

    name = "site"
    extractors: Names = None  # a subclass may list names and classes; `-a extractors` overrides it
    assembly: Assembly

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
        crawler.signals.connect(spider.assembly.announce, signals.spider_opened)
        crawler.signals.connect(spider.assembly.close, signals.spider_closed)
        return spider

    def _prepare(self, given: dict[str, Any]) -> None:
        given["warehouse"] = given.get("warehouse") or default_warehouse()
        if named := given.get("extractors") or self.extractors:
            given["extractors"] = extractor_names(named)
        options, settings = CrawlOptions.read(given), self.crawler.settings
        if not options.url and not options.mirror:
            raise UsageError(NOTHING_TO_CRAWL)
        check_for_site(settings)
        bring_components(settings)
        check_feeds(settings)
        self.assembly = parts = Assembly(
            options, self.crawler, Callbacks(self._answered, self._lost)
        )
        self._scheduler, self._state = parts.scheduler, parts.state
        fail_on_lost_feed(parts.state, parts.report)
        keep_password_out_of_log()
        # The scheduler has waited already; a second wait would make its choice stale.
        settings.set("DOWNLOAD_DELAY", 0, "cmdline")
        self._emitted: set[str] = set()

    async def start(self) -> AsyncIterator[Any]:
        """Once the requests are over, yield what an interrupted run had visited.

        There are no start requests: the frontier holds the start URL.
        """
        await self._scheduler.exhausted.wait()
        earlier = []
        if self.assembly.options.extract and not self._state.error:
            with self._state.guarded():
                earlier = self.assembly.visited_earlier()
        for version in earlier:
            await self._scheduler.room_in_pipelines()
            if version.url not in self._emitted and not self._state.error:
                yield self._emit(DocumentItem(version), None)

    def parse_page(self, response: HtmlResponse) -> Any:
        """Override this to yield items and requests of your own. Links are followed for you."""

    def parse(self, response: Response, **_: Any) -> Any:
        """The callback of a request of your own that names none."""
        return self.parse_page(response) if isinstance(response, HtmlResponse) else None

    def _answered(self, response: Response) -> Any:
        transfer: Transfer = response.meta[META_KEY]
        task, content = transfer.task, None
        received = transfer.replayed or as_archived(
            task.url, response.status, response.headers, response.body
        )
        if "dataloss" in response.flags:
            received = replace(received, truncated="disconnect")
        with self._state.guarded():
            content = self.assembly.visits.answered(transfer, received)
        items = self._documents(task, content) if content else []
        self._scheduler.settled(transfer)
        if content is None:
            return self._failed_own(task, None)
        transfer.source = Source(
            url=cited_url(task),
            sha256=content.sha256 or "",
            fetched_at=clock.stamp(received.fetched_at),
            mirror=self.assembly.mirror_name,
        )
        if items or task.purpose == "own":  # the next request need not wait for the pipelines
            self._scheduler.wake()
        body = content.body or b""
        if task.purpose == "own":
            return self.assembly.own_requests.deliver(transfer, response, body, self.parse)
        if not content.page or type(self).parse_page is SiteSpider.parse_page:
            return items
        headers = {"Content-Type": content.version.content_type} if content.version else {}
        assert response.request
        request = as_given(response.request, transfer)
        page = HtmlResponse(task.url, headers=headers, body=body, request=request)
        return self._with_own_output(items, page)

    def _documents(self, task: Task, content: Content) -> list[DocumentItem]:
        if not content.version or not self.assembly.options.extract:
            return []
        if not content.is_new and content.version.url in self._emitted:
            return []
        replaces = content.before if content.is_new else None
        # The catalogue finds a fetch by its URL, and a later extraction must get the same text.
        text = task.entry.text if task.entry and task.url == content.version.url else ""
        item = DocumentItem(content.version, content.version_body, replaces, link_text=text or "")
        return [self._emit(item, task)]

    async def _with_own_output(
        self, items: list[DocumentItem], page: HtmlResponse
    ) -> AsyncIterator[Any]:
        """Yield the page's own item first, so that a fault in `parse_page` cannot lose it."""
        for item in items:
            yield item
        try:
            output = self.parse_page(page)
            output = await output if inspect.isawaitable(output) else output
            output = output if isinstance(output, AsyncIterator) else arg_to_iter(output)
            async for each in as_async_generator(output):
                yield each
        except CloseSpider:
            raise
        except Exception:
            self.logger.exception("parse_page failed on %s", page.url)

    def _lost(self, failure: Failure) -> Any:
        transfer: Transfer = failure.request.meta[META_KEY]  # type: ignore[attr-defined]
        with self._state.guarded():
            self.assembly.visits.lost(transfer, failure.value or Exception())
        self._scheduler.settled(transfer)
        return self._failed_own(transfer.task, None if failure.check(ReplacedError) else failure)

    def _failed_own(self, task: Task, failure: Failure | None) -> Any:
        """Call the errback of a request of the subclass's own, if it has failed for good."""
        if task.failure is None or task.request is None:
            return None
        failure = failure or Failure(IgnoreRequest(task.failure))
        return self.assembly.own_requests.fail(task.request, failure)

    def _emit(self, item: DocumentItem, task: Task | None) -> DocumentItem:
        self._emitted.add(item.url)
        self._scheduler.enter_pipelines(item, task)
        return item

    def _item_settled(self, item: Any) -> None:
        task = self._scheduler.left_pipelines(item) if isinstance(item, DocumentItem) else None
        if task and task.entry and item.reading and self.assembly.options.reward != "files":
            parts = item.reading.current
            wrapped = sum(part.count for part in parts if part.relation.has_view)
            self.assembly.frontier.extracted(task.entry, sum(part.count for part in parts), wrapped)
