"""Receive one body from the network, from its start or from where an earlier request broke."""

from __future__ import annotations

from dataclasses import replace
from http import HTTPStatus
from pathlib import Path

from warehouse_crawler.archive import Response
from warehouse_crawler.crawl.partials import Partials, validator_of

_ANSWERS_A_RANGE = (HTTPStatus.PARTIAL_CONTENT, HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE)
_OUTDATES_A_PARTIAL = (200, 203, 204, 304, 404, 410, *_ANSWERS_A_RANGE)


class Receiver:
    """Takes the place of Scrapy's buffer for the body of a link.

    Its methods are called inside Twisted, where an error would pass for a lost connection. So a
    failure of the disk waits in `error`, and `response` raises it.
    """

    def __init__(self, partials: Partials, url: str) -> None:
        self._partials, self._url = partials, url
        self.partial = partials.find(url)
        self.head: Response | None = None  # of the whole body, if this is the rest of one
        self.offset = 0  # bytes that earlier requests brought
        self.misfits = False  # the answer to a range request is not the missing part
        self.error: OSError | None = None
        self._spool = partials.spool()
        self._total: int | None = None
        self._status, self._is_whole = 0, False

    def begin(self, head: Response, length: int | None) -> Response:
        """Take the head of the response, and return that of the whole body."""
        self._status = head.status
        is_rest = self.partial and head.status == HTTPStatus.PARTIAL_CONTENT
        if is_rest and self.partial and (whole := self.partial.joined(head)):
            head, length = whole, int(whole.header("Content-Length"))
            self._spool, self.offset = self._partials.spool(self.partial), self.partial.size
        self.misfits = bool(self.partial) and head.status in _ANSWERS_A_RANGE
        self.head, self._total = head, length
        return head

    def start_of_body(self, size: int) -> bytes:
        """Return up to *size* of the bytes that earlier requests brought."""
        if not self.offset or not self._spool.path:
            return b""
        with self._spool.path.open("rb") as file:
            return file.read(min(size, self.offset))

    def write(self, data: bytes) -> None:
        try:
            self._spool.write(data)
        except OSError as error:
            self.error = error

    def getvalue(self) -> bytes:
        """Give Scrapy the body for its response, unless that is on disk."""
        content = b"" if self._spool.path or self.error else self._spool.content()
        return content if isinstance(content, bytes) else b""

    def response(self, given: Response, *, stopped: bool) -> Response:
        """Complete the response that came through the downloader middlewares."""
        if self.error:
            raise self.error
        is_short = self.offset and self._spool.size != self._total and not stopped
        self._is_whole = not (given.truncated or is_short or stopped)
        if not self.head or not self._spool.path or given.body or given.status != self._status:
            return given  # it is in memory, or a middleware has made its own
        whole = self.head if self.offset else given
        cut = "disconnect" if is_short else given.truncated
        whole = replace(whole, fetched_at=given.fetched_at, truncated=cut)
        content = self._spool.content()
        if isinstance(content, Path):
            return replace(whole, body_file=content)
        return replace(whole, body=content)

    @property
    def can_resume(self) -> bool:
        """Whether the body is broken, and a later request can ask for the rest."""
        size = self._spool.size
        is_broken = not self._is_whole and size > 0 and (not self._total or size < self._total)
        return bool(is_broken and self.head and validator_of(self.head) and not self.error)

    @property
    def has_advanced(self) -> bool:
        """Whether this request took up a broken download, and got further with it."""
        return self.can_resume and 0 < self.offset < self._spool.size

    def close(self, *, wanted: bool) -> None:
        """Keep a broken body that is still *wanted*, and delete any other."""
        keeps = wanted and self.can_resume
        try:
            if self._status in _OUTDATES_A_PARTIAL and not (keeps and self.offset):
                self._partials.drop(self._url)
            if keeps and self.head:
                self._partials.keep(self._url, self.head, self._spool, self._total)
        finally:
            self._spool.close()
