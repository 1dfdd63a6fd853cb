"""The bandit for an ordinary Scrapy spider, which needs no warehouse and no other component."""

from __future__ import annotations

import heapq
from collections import deque
from functools import cached_property
from itertools import count
from typing import Any

from scrapy import Request, Spider, signals
from scrapy.core.scheduler import Scheduler
from scrapy.http import HtmlResponse, Response

from warehouse_crawler.crawl.scrapy_settings import IGNORED_BY_BANDIT, warn_of_ignored
from warehouse_crawler.frontier import Entry, Link, read_page, resolve
from warehouse_crawler.frontier.link_bandit import LinkBandit

META_KEY = "bandit_link"  # the link's number; redirects and retries carry it along
# A request does not say which response it came from, so it is looked for among the latest pages.
# This is twice the responses that Scrapy has under way by default.
RECENT_PAGES = 32


class _Page:
    """A response whose callback may still be yielding requests."""

    def __init__(self, response: HtmlResponse, entry: Entry | None) -> None:
        self.response, self.entry = response, entry

    @cached_property
    def links(self) -> dict[str, Link]:
        declared = f"text/html; charset={self.response.encoding}"
        page = read_page(self.response.url, self.response.body, declared)
        return {link.url: link for link in reversed(page.links)}


class SpiderScheduler(Scheduler):
    """Scrapy's scheduler, with its duplicate filter and JOBDIR, and the bandit for its order.

    A request with a priority above 0 goes before the bandit's choices, and one below 0 after.
    """

    def open(self, spider: Spider) -> Any:
        assert self.crawler
        opened = super().open(spider)
        warn_of_ignored(self.crawler.settings, IGNORED_BY_BANDIT)
        self._bandit = LinkBandit()
        self._waiting: dict[int, Request] = {}  # for the bandit's choice, by link number
        self._by_priority: list[tuple[int, int, Request]] = []  # a heap
        self._arrivals = count()
        self._unanswered: set[int] = set()
        self._pages: deque[_Page] = deque(maxlen=RECENT_PAGES)
        self.crawler.signals.connect(self._left_downloader, signals.request_left_downloader)
        self.crawler.signals.connect(self._received, signals.response_received)
        self.crawler.signals.connect(self._scraped, signals.item_scraped)
        while request := self._dqpop():
            self._add(request)
        return opened

    def close(self, reason: str) -> Any:
        for request in (*self._waiting.values(), *(each[-1] for each in self._by_priority)):
            request.meta.pop(META_KEY, None)
            self._dqpush(request)
        return super().close(reason)

    def __len__(self) -> int:
        return len(self._waiting) + len(self._by_priority)

    def enqueue_request(self, request: Request) -> bool:
        if not request.dont_filter and self.df.request_seen(request):
            self.df.log(request, self.spider)
            return False
        self._add(request)
        self._count("enqueued")
        return True

    def _add(self, request: Request) -> None:
        # A callback may copy its response's meta, but only a redirect or retry has no answer yet.
        continues = request.meta.get(META_KEY) in self._unanswered
        if not continues:
            link, page = self._find(request)
            entry = self._bandit.add(link, page, waits=not request.priority)
            request.meta[META_KEY] = entry.id
        if continues or request.priority:
            heapq.heappush(self._by_priority, (-request.priority, next(self._arrivals), request))
        else:
            self._waiting[request.meta[META_KEY]] = request

    def _find(self, request: Request) -> tuple[Link, Entry | None]:
        """Return the link that a request was made from, and the entry of its page."""
        url = resolve(request.url, request.url) or request.url
        referer = (request.headers.get("Referer") or b"").decode("latin-1")
        named = next((page for page in self._pages if page.response.url == referer), None)
        for page in [named] if named else self._pages:
            if link := page.links.get(url):
                return link, page.entry
        # An address that the spider made up is grouped with the others of its callback.
        callback = getattr(request.callback, "__name__", "parse")
        return Link(url, callback), named.entry if named else None

    def next_request(self) -> Request | None:
        if self._by_priority and (self._by_priority[0][0] <= 0 or not self._waiting):
            request = heapq.heappop(self._by_priority)[-1]
        elif self._waiting and (entry := self._bandit.choose()):
            request = self._waiting.pop(entry.id)
        else:
            return None
        self._unanswered.add(request.meta[META_KEY])
        self._count("dequeued")
        return request

    def _entry(self, request: Request | None) -> Entry | None:
        number = request.meta.get(META_KEY) if request else None
        return None if number is None else self._bandit.entry(number)

    def _left_downloader(self, request: Request) -> None:
        if entry := self._entry(request):
            self._bandit.followed(entry)

    def _received(self, response: Response, request: Request) -> None:
        if entry := self._entry(request):
            self._unanswered.discard(entry.id)
            self._bandit.followed(entry)  # a cached response never reached the downloader
        if isinstance(response, HtmlResponse):
            self._pages.appendleft(_Page(response, entry))

    def _scraped(self, response: Any) -> None:
        if entry := self._entry(getattr(response, "request", None)):
            self._bandit.reward(entry, 1.0)
            self._count("rewards")

    def _count(self, name: str) -> None:
        assert self.stats is not None
        self.stats.inc_value(f"scheduler/{name}")
        self.stats.set_value("scheduler/arms", self._bandit.arm_count)
