"""The downloader, and the two ways to get a response: from the network, or from a mirror."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from typing import Any, Self, cast

from scrapy import Request, signals
from scrapy.core.downloader import Downloader
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler, _ScrapyAgent
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadTimeoutError, IgnoreRequest, NotConfigured, StopDownload
from scrapy.http import Headers, Response
from scrapy.utils._download_handlers import wrap_twisted_exceptions
from scrapy.utils.defer import maybe_deferred_to_future
from scrapy.utils.httpobj import urlparse_cached
from twisted.internet import defer

from warehouse_crawler import archive
from warehouse_crawler.crawl.addresses import AddressGuard, resolve_and_cache
from warehouse_crawler.crawl.assembly import assembly_of
from warehouse_crawler.crawl.heads import ClientFactory
from warehouse_crawler.crawl.requests import REFUSED_KEY, ReplacedError
from warehouse_crawler.crawl.tls import TlsPolicy
from warehouse_crawler.crawl.transfer import META_KEY, Transfer

_NEVER = 10 * 365 * 86_400  # seconds, for Scrapy's timeout on a whole transfer
_TIMER_SLACK = 0.02  # of the timeout: a new timer for each chunk is dear


def as_archived(url: str, status: int, headers: Headers, body: bytes) -> archive.Response:
    pairs = tuple(
        (name.decode("latin-1"), value.decode("latin-1"))
        for name, values in headers.items()
        for value in values
    )
    return archive.Response(url, status, pairs, body, datetime.now(UTC).replace(microsecond=0))


class TaskDownloader(Downloader):
    """Scrapy's downloader, but every task's request ends in its callback or errback.

    Scrapy would hand a request that a middleware returns to the scheduler, with nothing to say
    which request it replaces. Here it reaches the errback, as a `ReplacedError`.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(self._on_sent, signals.request_reached_downloader)

    def fetch(self, request: Request) -> defer.Deferred[Response | Request]:  # type: ignore[override]
        if why := request.meta.pop(REFUSED_KEY, None):
            return defer.fail(IgnoreRequest(why))
        if (transfer := request.meta.get(META_KEY)) and transfer.is_released:
            return defer.succeed(Response(request.url, request=request))
        fetched = super().fetch(request)
        return fetched.addCallback(_answer, request) if META_KEY in request.meta else fetched

    def _on_sent(self, request: Request) -> None:
        if transfer := request.meta.get(META_KEY):
            transfer.sent = True


def _answer(result: Response | Request, request: Request) -> Response:
    if isinstance(result, Request):
        raise ReplacedError(result)
    result.request = request
    return result


class _WatchedAgent(_ScrapyAgent):
    """Shows a transfer the head of its response, and has the body written to its receiver.

    Scrapy has no public way to learn the status before the body, nor to keep a body out of memory.
    """

    def _cb_bodyready(self, txresponse: Any, request: Request) -> Any:
        transfer: Transfer = request.meta[META_KEY]
        headers = self._headers_from_twisted_response(txresponse)
        length = txresponse.length if isinstance(txresponse.length, int) else None
        transfer.on_headers(as_archived(transfer.task.url, txresponse.code, headers, b""), length)
        deliver = txresponse.deliverBody

        def deliver_to_receiver(reader: Any) -> None:
            reader._bodybuf = transfer.receiver or reader._bodybuf
            deliver(reader)

        txresponse.deliverBody = deliver_to_receiver
        try:
            return super()._cb_bodyready(txresponse, request)
        finally:
            del txresponse.deliverBody


class GuardedDownloadHandler(HTTP11DownloadHandler):
    """Scrapy's HTTP handler, which checks address and certificate, and times silence only."""

    def __init__(
        self, crawler: Crawler, guard: AddressGuard, silence: float, tls: Callable[[Any], Any]
    ) -> None:
        super().__init__(crawler)
        if crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"):
            self._contextFactory = tls(self._contextFactory)
        # Twisted would repeat a request that lost its connection, unseen by the budget.
        self._pool.retryAutomatically = False
        self._pool._factory = ClientFactory
        self._guard, self._silence = guard, silence
        self._timeouts: dict[Request, asyncio.Timeout] = {}
        crawler.signals.connect(self._on_headers, signals.headers_received)
        crawler.signals.connect(self._on_bytes, signals.bytes_received)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        assembly = assembly_of(crawler)
        start = urlparse_cached(Request(assembly.scope.start_url)).hostname or ""
        legacy = assembly.options.legacy_renegotiation
        tls = partial(TlsPolicy, trusted=assembly.certificates, legacy_renegotiation=legacy)
        return cls(crawler, AddressGuard(start, resolve_and_cache), assembly.limits.silence, tls)

    async def download_request(self, request: Request) -> Response:
        host = urlparse_cached(request).hostname or ""
        await self._guard.check(host, proxied=bool(request.meta.get("proxy")))
        request.meta["download_timeout"] = _NEVER
        try:
            async with asyncio.timeout(self._silence) as timeout:
                self._timeouts[request] = timeout
                if (transfer := request.meta.get(META_KEY)) is None:
                    return await super().download_request(request)
                transfer.timeout = timeout
                return await self._watched(request)
        except TimeoutError:
            raise DownloadTimeoutError(f"silent for {self._silence:g} s") from None
        finally:
            del self._timeouts[request]

    async def _watched(self, request: Request) -> Response:
        agent = _WatchedAgent(
            contextFactory=self._contextFactory,
            bindAddress=self._bind_address,
            pool=self._pool,
            crawler=self._crawler,
            tls_verbose_logging=self._tls_verbose_logging,
        )
        with wrap_twisted_exceptions():
            return await maybe_deferred_to_future(agent.download_request(request))

    def _heard(self, request: Request) -> Transfer | None:
        timeout = self._timeouts.get(request)
        if timeout is None or timeout.expired():  # the other scheme's handler has it
            return None
        due = asyncio.get_event_loop().time() + self._silence
        if due - (timeout.when() or 0) > self._silence * _TIMER_SLACK:
            timeout.reschedule(due)
        return cast("Transfer | None", request.meta.get(META_KEY))

    def _on_headers(self, body_length: Any, request: Request) -> None:
        if (transfer := self._heard(request)) and transfer.stop and body_length != 0:
            raise StopDownload(fail=False)

    def _on_bytes(self, data: bytes, request: Request) -> None:
        if (transfer := self._heard(request)) and transfer.on_bytes(data):
            raise StopDownload(fail=False)


class ReplayMiddleware:
    """Answers every request from the mirror, so that none reaches a download handler."""

    def __init__(self, mirror: archive.Mirror) -> None:
        self._mirror = mirror

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if (mirror := assembly_of(crawler).mirror) is None:
            raise NotConfigured
        return cls(mirror)

    def process_request(self, request: Request) -> Response:
        if request.method != "GET":
            raise IgnoreRequest(f"a mirror has no answer to a {request.method} request")
        transfer: Transfer | None = request.meta.get(META_KEY)
        url = transfer.task.url if transfer else request.url
        found = self._mirror.get(url, transfer.limits.max_file_bytes + 1 if transfer else None)
        body = found.body
        if transfer:
            transfer.sent, transfer.replayed = True, found
            if transfer.on_headers(found, len(body)):
                body = b""
            else:
                transfer.on_bytes(body)
        headers = [(name, value.encode("latin-1", "replace")) for name, value in found.headers]
        return Response(request.url, status=found.status, headers=headers, body=body)
