"""Watch one body as it arrives, and say when to hang up."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from scrapy import Request

from warehouse_crawler import archive
from warehouse_crawler.core.documents import Document
from warehouse_crawler.crawl.hosts import Task
from warehouse_crawler.crawl.limits import CrawlLimits, setting_of
from warehouse_crawler.crawl.receiving import Receiver
from warehouse_crawler.formats.filetypes import download_name, is_media_type, sniff, type_in_name
from warehouse_crawler.items import Source
from warehouse_crawler.store.versions import Version

META_KEY = "warehouse_transfer"  # in `Request.meta`
_HEAD_BYTES = 65_536  # enough to tell a data file from a page


def past(limit: str, value: float, unit: str = "bytes") -> str:
    return f"past the limit of {value:,.0f} {unit} (the setting {setting_of(limit)})"


@dataclass(frozen=True)
class Stop:
    """Why a transfer was ended by us."""

    # other (not wanted), failed (past a limit), postponed (to the next run) or retried (whole)
    outcome: str
    reason: str


@dataclass
class ByteBudget:
    """A run's `budget_bytes`. Each transfer claims its length from it, once that is known."""

    total: float
    claimed: int = 0


@dataclass(eq=False)
class Transfer:
    """One attempt at a task: the request, the body as it arrives, and then the response."""

    task: Task
    limits: CrawlLimits
    history: list[Version]  # what its URL held before, newest first
    budget: ByteBudget
    receiver: Receiver | None = None  # of a link's body, from the network
    request_url: str = ""  # this and the next two: the request as it was built
    callback: Callable[..., Any] | None = None
    added_headers: dict[str, bytes] = field(default_factory=dict)
    sent: bool = False  # it got past the downloader middlewares
    received: int = 0
    response: archive.Response | None = None  # as it is archived
    source: Source | None = None  # of the items that a subclass makes of it
    stop: Stop | None = None
    has_remedy: bool = False  # it failed, and the words for that say what to do
    replayed: archive.Response | None = None  # from a mirror, or after it was held back
    is_released: bool = False  # it was held back, and has been counted already
    timeout: asyncio.Timeout | None = None
    _claimed: int = 0
    _offset: int = 0  # bytes that earlier requests brought
    _name: str = ""
    _content_type: str = ""
    _encoded: bool = False
    _head: bytearray = field(default_factory=bytearray)
    _is_file: bool | None = None
    _started: float = field(default_factory=time.monotonic)

    def is_continued_by(self, request: Request) -> bool:
        """Tell whether a middleware's request is meant to answer the same task."""
        if request.callback is None:
            return request.url == self.request_url
        return request.callback == self.callback

    def interrupt(self) -> None:
        """Hang up now, and leave the link for the next run."""
        self.stop = Stop("postponed", "the crawl was interrupted")
        if self.timeout:
            with suppress(RuntimeError):  # it has just ended
                self.timeout.reschedule(0)

    def close(self) -> None:
        """Give back to the budget what was claimed and never came, and let go of the body."""
        self._claim(self.received)
        if receiver := self.receiver:
            self.receiver = None
            receiver.close(wanted=self.stop is None or self.stop.outcome == "postponed")

    def _claim(self, size: int) -> None:
        self.budget.claimed += size - self._claimed
        self._claimed = size

    def on_headers(self, response: archive.Response, length: int | None) -> Stop | None:
        if self.receiver:
            response = self.receiver.begin(response, length)
            self._head += self.receiver.start_of_body(_HEAD_BYTES)
            self._offset = self.receiver.offset
            if self.receiver.misfits:
                self.stop = Stop("retried", "the download could not be resumed")
        if self.stop or length == 0:
            return self.stop
        self._content_type = response.header("Content-Type")
        self._name = download_name(response.url, response.header("Content-Disposition"))
        self._encoded = bool(response.header("Content-Encoding"))
        media = self.task.purpose in ("link", "probe") and is_media_type(self._content_type)
        if media and not self._may_be_mislabelled(length):
            self.stop = Stop("other", f"media ({self._content_type.partition(';')[0]})")
        elif length:
            self.stop = self._too_large(length)
        return self.stop

    def _may_be_mislabelled(self, length: int | None) -> bool:
        """A server may call a whole data file a picture; its name and then its bytes decide."""
        return bool(length and type_in_name(self._name))

    def on_bytes(self, data: bytes) -> Stop | None:
        self.received += len(data)
        if len(self._head) < _HEAD_BYTES:
            self._head += data[:_HEAD_BYTES]
        if self.receiver and self.receiver.error:
            self.stop = Stop("postponed", "it could not be written")
        self.stop = self.stop or self._too_large(self.received) or self._endless()
        return self.stop

    def _too_large(self, size: int) -> Stop | None:
        if self._offset + size > self.limits.max_file_bytes:
            return Stop("failed", past("max_file_bytes", self.limits.max_file_bytes))
        if size <= self._claimed:
            return None
        if size > self.budget.total:  # no later run with this budget could fetch it either
            return Stop("failed", f"larger than budget_bytes ({self.budget.total:,})")
        if size - self._claimed > self.budget.total - self.budget.claimed:
            return Stop("postponed", "larger than what is left of budget_bytes")
        self._claim(size)
        return None

    def _endless(self) -> Stop | None:
        """Only a data file may go on past the limits of a page."""
        limits = self.limits
        if self._offset + self.received > limits.max_page_bytes:
            reason = past("max_page_bytes", limits.max_page_bytes)
        elif time.monotonic() - self._started > limits.max_page_seconds:
            reason = past("max_page_seconds", limits.max_page_seconds, "seconds")
        else:
            return None
        if self._is_file is None:
            head = Document(bytes(self._head), self.task.url, self._name, self._content_type)
            self._is_file = self._encoded or sniff(head).role in ("file", "sitemap")
        return None if self._is_file else Stop("failed", reason)
