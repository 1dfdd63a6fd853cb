"""Schedule the site spider: ask the bandit for a link only when the request can go at once."""

from __future__ import annotations

import asyncio
from math import inf
from typing import Any

from scrapy import Request, Spider
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_from_coro
from twisted.internet.defer import Deferred

from warehouse_crawler.crawl.checkpoints import Checkpoints
from warehouse_crawler.crawl.dispatch import Declined, Dispatcher
from warehouse_crawler.crawl.hosts import Task
from warehouse_crawler.crawl.own_requests import OwnRequests
from warehouse_crawler.crawl.render import Renderer
from warehouse_crawler.crawl.report import Report
from warehouse_crawler.crawl.requests import RequestBuilder, refusal
from warehouse_crawler.crawl.spool import IN_MEMORY
from warehouse_crawler.crawl.state import CrawlState
from warehouse_crawler.crawl.transfer import Transfer
from warehouse_crawler.crawl.visits import Visits
from warehouse_crawler.crawl.walls import Walls
from warehouse_crawler.frontier.options import CrawlOptions
from warehouse_crawler.items import DocumentItem

TICK_SECONDS = 0.25  # between progress lines; also how soon Ctrl-C hangs up a download
MAX_BACKLOG = 32  # documents held in memory by the pipelines before the crawl waits for them
_WAKE = Request("data:,", dont_filter=True)


class Waker:
    """Has the engine ask the scheduler again at once, rather than at its 5 s heartbeat."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    def __call__(self) -> None:
        if self._crawler.engine.scheduler is not None:
            self._crawler.engine.crawl(_WAKE)


class SiteScheduler(BaseScheduler):
    """Turns the dispatcher's tasks into requests, within the budget, and says when the crawl ends.

    Each request that it gives out must come back through `settled`.
    """

    def __init__(
        self,
        crawler: Crawler,
        options: CrawlOptions,
        dispatcher: Dispatcher,
        builder: RequestBuilder,
        visits: Visits,
        own_requests: OwnRequests,
        walls: Walls,
        renderer: Renderer | None,
        checkpoints: Checkpoints,
        report: Report,
        state: CrawlState,
    ) -> None:
        self._crawler, self._options, self._dispatcher = crawler, options, dispatcher
        self._builder, self._visits, self._own_requests = builder, visits, own_requests
        self._walls, self._renderer, self._checkpoints = walls, renderer, checkpoints
        self._report, self._tally, self._state = report, report.tally, state
        self._under_way: set[Transfer] = set()
        # A replay must not depend on which answer comes first, and a browser has one page open.
        in_turn = options.mirror or renderer
        self._max_under_way = (
            1 if in_turn else crawler.settings.getint("CONCURRENT_REQUESTS") or inf
        )
        self._alarm: asyncio.TimerHandle | None = None
        self.wake = Waker(crawler)
        self.exhausted = asyncio.Event()
        self.backlog: dict[Any, Task | None] = {}  # the documents in the pipelines, by their item
        self._backlog_fell = asyncio.Event()
        # Where the reward comes from extraction, a choice waits for it.
        self._max_backlog = MAX_BACKLOG if options.reward == "files" else 0

    def open(self, spider: Spider) -> None:
        self._ticks = asyncio.ensure_future(self._tick())

    def close(self, reason: str) -> Deferred[None] | None:
        self._ticks.cancel()
        if self._alarm:
            self._alarm.cancel()
        self._publish()
        return deferred_from_coro(self._renderer.close()) if self._renderer else None

    def has_pending_requests(self) -> bool:
        return not self.exhausted.is_set()

    def enqueue_request(self, request: Request) -> bool:
        """Take a request of the project's own. Links reach the frontier with their page."""
        if request is _WAKE:
            return True
        if self._builder.has_built(request):  # a middleware's copy; its task is queued already
            return False
        if not self._own_requests.is_new(request):
            self._crawler.stats.inc_value("scheduler/duplicates")
            return False
        self._crawler.stats.inc_value("scheduler/enqueued")
        self._own_requests.queue(request)
        self.exhausted.clear()
        if self._state.outcome in ("finished", "dried-up"):
            self._state.outcome = None
        return True

    def next_request(self) -> Request | None:
        if len(self._under_way) >= self._max_under_way or len(self.backlog) > self._max_backlog:
            return None
        with self._state.guarded():
            while found := self._next():
                if isinstance(found, Transfer):
                    found.is_released = True
                    return self._start(found)
                if isinstance(found, Task):
                    try:
                        return self._send(found)
                    except ValueError as error:
                        found = Declined(found, "refused", f"Scrapy cannot request it ({error})")
                task, outcome, why = found
                self._visits.declined(self._builder.transfer(task), outcome, why)
                self._crawler.stats.inc_value("scheduler/declined")
                if task.purpose == "own":
                    return refusal(task, why)
        if self._state.outcome and not self._under_way:
            self.exhausted.set()
        return None

    def _start(self, transfer: Transfer) -> Request:
        request = self._builder.request(transfer)
        self._under_way.add(transfer)
        self._dispatcher.sent(transfer.task)
        return request

    def _send(self, task: Task) -> Request:
        request = self._start(self._builder.transfer(task))
        task.requests += 1
        self._tally.requests += 1
        self._crawler.stats.inc_value("scheduler/dequeued")
        return request

    def _next(self) -> Task | Transfer | Declined | None:
        state, dispatcher = self._state, self._dispatcher
        if self._own_requests.out_of_scope:
            task = self._own_requests.out_of_scope.popleft()
            return Declined(task, "refused", "it is out of the crawl's scope")
        if self._walls.released and not state.error and not self._is_rendering:
            return self._walls.released.popleft()
        if not state.outcome and (found := self._dispatch()):
            return found
        has_ended = state.outcome and not self._under_way
        if has_ended and not state.error and self._walls.conclude(may_probe=False):
            return self._next()
        if has_ended and state.can_commit and (left := dispatcher.take_own()):
            return Declined(left, "refused", state.error or "the budget is spent")
        return None

    @property
    def _is_rendering(self) -> bool:
        return bool(self._renderer and self._renderer.busy)

    def _dispatch(self) -> Task | Transfer | Declined | None:
        """Return what is due. If nothing is, set the alarm for it, or else end the crawl."""
        state, dispatcher, options = self._state, self._dispatcher, self._options
        rendering = self._is_rendering
        spent = self._tally.requests == options.budget or (
            options.budget_bytes is not None and self._tally.bytes >= options.budget_bytes
        )
        found = None if spent else dispatcher.next(choose=not rendering)
        if isinstance(found, Task | Declined):
            return found
        if why := dispatcher.home.down:
            state.fail(f"{why}. {dispatcher.home.advice}".strip())
        elif found is not None:
            if self._alarm:
                self._alarm.cancel()
            self._alarm = asyncio.get_event_loop().call_later(found, self.wake)
        elif self._under_way:
            pass  # its answer may bring more to do
        elif not rendering and self._walls.conclude(may_probe=not spent):
            return self._next()
        elif spent and (dispatcher.waiting or rendering):
            state.stop("budget")
        elif not rendering:
            state.stop("dried-up" if dispatcher.waiting else "finished")
        return None

    def settled(self, transfer: Transfer) -> None:
        """Note that the outcome of a request has reached the frontier."""
        self._under_way.discard(transfer)
        self._dispatcher.settled(transfer.task)
        with self._state.guarded():
            transfer.close()
        self._tally.bytes += 0 if transfer.is_released else transfer.received
        if transfer.stop and transfer.stop.outcome == "postponed":
            self._state.stop("budget")
        self._publish()
        self._checkpoints.commit_if_due()

    def enter_pipelines(self, item: DocumentItem, task: Task | None) -> None:
        """Add a document to the backlog. Extraction finds a large one through the catalogue."""
        self.backlog[item] = task
        if task and item.content is None and item.size > IN_MEMORY:
            self._checkpoints.commit(tuples=False)

    def left_pipelines(self, item: Any) -> Task | None:
        """Take a document out of the backlog, and return the task that fetched it."""
        self._backlog_fell.set()
        return self.backlog.pop(item, None)

    async def room_in_pipelines(self) -> None:
        while len(self.backlog) >= MAX_BACKLOG:
            self._backlog_fell.clear()
            await self._backlog_fell.wait()

    def _publish(self) -> None:
        self._tally.waiting = self._dispatcher.waiting
        for name, count in self._tally.to_json().items():
            self._crawler.stats.set_value(f"warehouse/{name}", count)

    async def _tick(self) -> None:
        engine = self._crawler.engine
        while True:
            await asyncio.sleep(TICK_SECONDS)
            self._publish()
            self._checkpoints.commit_if_due()
            self._report.progress()
            if self._state.error or not engine.running:
                for transfer in self._under_way:
                    transfer.interrupt()
            # A spider middleware or a pipeline may drop or replace an item with no signal for it.
            if lost := bool(self.backlog and engine.scraper.slot and engine.scraper.slot.is_idle()):
                self.backlog.clear()
                self._backlog_fell.set()
            if lost or self._state.error:
                self.wake()
