"""When each host may next be asked for something, and whether it is worth asking."""

from __future__ import annotations

from asyncio import Future
from collections import deque
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Literal

from scrapy import Request

from warehouse_crawler.archive import Response
from warehouse_crawler.frontier import Entry
from warehouse_crawler.frontier.urls import split

SUSPECT_AFTER = 4  # failures in a row before we ask whether the whole host is out
DOWN_AFTER = 8  # as many again, so that the probe has had its retries
LEAST_BACKOFF = 0.1  # seconds, so that a delay of 0 still backs off
MOST_DOUBLINGS = 16  # far past any WAREHOUSE_MAX_BACKOFF; it only keeps the power small


@dataclass(eq=False)
class Task:
    """A request to make, with what happened on the way to it."""

    url: str
    # A probe asks for a page that is known to work, to tell a broken link from a broken host.
    # An asset is a script or its data, for a page that is being rendered.
    # An own request is one that a project's spider or middleware made.
    purpose: Literal["link", "robots", "probe", "asset", "own"] = "link"
    entry: Entry | None = None
    reply: Future[Response | None] | None = None  # where an asset is awaited
    request: Request | None = None  # the spider's own, or the one that a middleware returned
    failure: str | None = None  # why an own request has ended without an answer
    first_url: str = ""  # before any redirect
    redirects: int = 0
    retries: int = 0
    replacements: int = 0  # by downloader middlewares
    requests: int = 0

    def __post_init__(self) -> None:
        self.first_url = self.first_url or self.url

    @property
    def is_get(self) -> bool:
        """Only the answer to a GET is archived, since a replay finds answers by their URL."""
        return self.request is None or self.request.method == "GET"


@dataclass(eq=False)
class Host:
    """One server: the tasks that wait for it, when it is next ready, and its recent failures."""

    name: str
    delay: float
    queue: deque[Task] = field(default_factory=deque)
    busy: int = 0  # its request under way, and its held answers that are being taken in
    ready_at: float = 0.0
    failures: int = 0  # in a row
    last_good: str | None = None
    probing: bool = False
    down: str = ""  # why we gave up on it for this run
    advice: str = "Check the address, or run the same command later to go on."

    def rest(self, now: float, at_least: float = 0.0) -> None:
        self.ready_at = max(self.ready_at, now + max(self.delay, at_least))

    def is_ready(self, now: float) -> bool:
        return not self.busy and self.ready_at <= now

    def backoff(self, failures: int) -> float:
        return max(self.delay, LEAST_BACKOFF) * 2.0 ** min(failures, MOST_DOUBLINGS)


def host_of(url: str) -> str:
    """Name the machine behind a URL: one for http and https, with and without ``www.``."""
    return split(url).host.removeprefix("www.")


def robots_url(url: str) -> str:
    scheme, host, _, _ = split(url)
    return f"{scheme}://{host}/robots.txt"


def retry_after(header: str, date: str = "") -> float:
    """Read Retry-After as seconds. A date is set against the server's own clock, if it gives it."""
    try:
        return max(0.0, float(int(float(header))))
    except (ValueError, OverflowError):
        until = http_date(header)
    since = http_date(date) or datetime.now(UTC)
    return max(0.0, (until - since).total_seconds()) if until else 0.0


def http_date(text: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
