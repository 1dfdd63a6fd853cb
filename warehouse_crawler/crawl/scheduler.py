"""The Scrapy scheduler: it asks the bandit for a link only when the request can go at once."""

from __future__ import annotations

import asyncio
import time
from typing import Any, Protocol, Self

from scrapy import Request, Spider
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_from_coro
from twisted.internet.defer import Deferred

from warehouse_crawler.crawl.hosts import Task
from warehouse_crawler.crawl.requests import request_for, transfer_for
from warehouse_crawler.crawl.run import run_of
from warehouse_crawler.crawl.transfer import Transfer
from warehouse_crawler.crawl.visits import Visit

TICK_SECONDS = 0.25
BACKLOG = 32  # documents in the pipelines before the crawl waits for them
_WAKE = Request("data:,", dont_filter=True)


class _Callbacks(Protocol):
    def parse(self, response: Any) -> Any: ...
    def failed(self, failure: Any) -> Any: ...


class BanditScheduler(BaseScheduler):
    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._run = crawler, run_of(crawler)
        self._under_way: Transfer | None = None
        self._alarm: asyncio.TimerHandle | None = None
        self.backlog = 0  # the spider counts its items here
        self.exhausted = asyncio.Event()
        # Where the reward comes from extraction, a choice waits for it.
        self._most_backlog = BACKLOG if self._run.options.reward == "files" else 0

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open(self, spider: Spider) -> None:
        self._spider: _Callbacks = spider  # type: ignore[assignment]
        self._ticks = asyncio.ensure_future(self._tick())
        self._run.announce()
        if renderer := self._run.renderer:
            renderer.queue, renderer.fail = self._run.dispatcher.queue, self._run.fail
            renderer.wake = self.wake

    def close(self, reason: str) -> Deferred[None]:
        return deferred_from_coro(self._close(reason))

    async def _close(self, reason: str) -> None:
        self._ticks.cancel()
        if self._run.renderer:
            await self._run.renderer.close()
        if self._alarm:
            self._alarm.cancel()
        if reason == "shutdown" and not self._run.error:
            self._run.outcome = "interrupted"
        self._run.finish(reason)
        for name, count in self._run.report.tally.to_json().items():
            self._crawler.stats.set_value(f"warehouse/{name}", count)

    def has_pending_requests(self) -> bool:
        return not self.exhausted.is_set()

    def enqueue_request(self, request: Request) -> bool:
        """Take nothing but a wake-up call: links reach the frontier with their page's reward."""
        return request is _WAKE

    def next_request(self) -> Request | None:
        run = self._run
        if self._under_way or self.backlog > self._most_backlog:
            return None
        with run.guarded():
            while task := self._next_task():
                transfer = transfer_for(run, task)
                try:
                    request = request_for(run, transfer, self._spider.parse, self._spider.failed)
                except ValueError as error:
                    Visit(run, task).declined("refused", f"Scrapy cannot request it ({error})")
                    continue
                self._under_way = transfer
                task.requests += 1
                run.report.tally.requests += 1
                return request
        if run.outcome:
            self.exhausted.set()
        return None

    def _next_task(self) -> Task | None:
        run, options, tally = self._run, self._run.options, self._run.report.tally
        spent = tally.requests == options.budget or tally.bytes >= (options.budget_bytes or 1e30)
        rendering = bool(run.renderer and run.renderer.busy)
        if spent and (len(run.frontier) or run.dispatcher.queued_links or rendering):
            run.stop("budget")
        if run.outcome:
            return None
        now = time.monotonic()
        found = None if spent else run.dispatcher.next(now, choose=not rendering)
        if isinstance(found, Task):
            return found
        if found is not None:
            if self._alarm:
                self._alarm.cancel()
            self._alarm = asyncio.get_event_loop().call_later(found - now, self.wake)
        elif why := run.dispatcher.home.down:
            run.fail(f"{why}. Check the address, or run the same command later to go on.")
        elif not rendering:
            run.stop("dried-up" if len(run.frontier) else "finished")
        return None

    def settled(self, transfer: Transfer) -> None:
        """Note that the outcome of the request under way has reached the frontier."""
        self._under_way = None
        self._run.report.tally.bytes += transfer.received
        self._run.commit_if_due()

    def wake(self) -> None:
        """Have the engine ask again now, rather than at its 5 s heartbeat."""
        if self._crawler.engine.scheduler is self:
            self._crawler.engine.crawl(_WAKE)

    async def _tick(self) -> None:
        while True:
            await asyncio.sleep(TICK_SECONDS)
            self._run.commit_if_due()
            self._run.report.progress()
            if self._under_way and (self._run.error or not self._crawler.engine.running):
                self._under_way.interrupt()
            if self._run.error:
                self.wake()
