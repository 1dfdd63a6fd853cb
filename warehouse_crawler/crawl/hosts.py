"""When each host may next be asked for something, and whether it is worth asking."""

from __future__ import annotations

from asyncio import Future
from collections import deque
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Literal

from warehouse_crawler.archive import Response
from warehouse_crawler.frontier import Entry
from warehouse_crawler.frontier.urls import split

SUSPECT_AFTER = 4  # failures in a row before we ask whether the whole host is out
DOWN_AFTER = 8
LEAST_BACKOFF = 0.1


@dataclass(eq=False)
class Task:
    """A request to make, with what happened on the way to it."""

    url: str
    # A probe asks for a page that is known to work, to tell a broken link from a broken host.
    # An asset is a script or its data, for a page that is being rendered.
    purpose: Literal["link", "robots", "probe", "asset"] = "link"
    entry: Entry | None = None
    reply: Future[Response | None] | None = None  # where an asset is awaited
    first_url: str = ""  # before any redirect
    redirects: int = 0
    retries: int = 0
    requests: int = 0

    def __post_init__(self) -> None:
        self.first_url = self.first_url or self.url


@dataclass(eq=False)
class Host:
    name: str
    delay: float
    queue: deque[Task] = field(default_factory=deque)
    ready_at: float = 0.0
    failures: int = 0  # in a row
    last_good: str | None = None
    probing: bool = False
    down: str = ""  # why we gave up on it for this run

    def rest(self, now: float, at_least: float = 0.0) -> None:
        self.ready_at = max(self.ready_at, now + max(self.delay, at_least))

    @property
    def backoff(self) -> float:
        return max(self.delay, LEAST_BACKOFF) * 2 ** min(self.failures, 16)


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
        until = _http_date(header)
    since = _http_date(date) or datetime.now(UTC)
    return max(0.0, (until - since).total_seconds()) if until else 0.0


def _http_date(text: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
