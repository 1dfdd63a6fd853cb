"""The requests that a project's own code makes: from the queue to their callback or errback."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.redirect import RedirectMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.responsetypes import responsetypes
from scrapy.spidermiddlewares.httperror import HttpErrorMiddleware
from scrapy.utils.httpobj import urlparse_cached
from scrapy.utils.url import url_is_from_any_domain
from twisted.python.failure import Failure

from warehouse_crawler.crawl.dispatch import Dispatcher
from warehouse_crawler.crawl.hosts import Task
from warehouse_crawler.crawl.requests import as_given
from warehouse_crawler.crawl.transfer import Transfer
from warehouse_crawler.frontier import Scope, resolve


class OwnRequests:
    """Sends a spider's requests through the dispatcher, so that robots.txt, the delay and the
    budget hold for them. Redirects and error statuses are judged by Scrapy's own middlewares."""

    def __init__(self, crawler: Crawler, dispatcher: Dispatcher, scope: Scope) -> None:
        self._crawler, self._dispatcher, self._scope = crawler, dispatcher, scope
        self._seen: set[bytes] = set()
        self.out_of_scope: deque[Task] = deque()  # for the scheduler to refuse
        self._statuses = HttpErrorMiddleware.from_crawler(crawler)
        self._redirects: RedirectMiddleware | None = None
        if crawler.settings.getbool("REDIRECT_ENABLED"):
            self._redirects = RedirectMiddleware(crawler.settings)
            self._redirects.crawler = crawler

    def is_new(self, request: Request) -> bool:
        """Filter duplicates as Scrapy does, within this run."""
        if request.dont_filter:
            return True
        assert self._crawler.request_fingerprinter
        before = len(self._seen)
        self._seen.add(self._crawler.request_fingerprinter.fingerprint(request))
        return len(self._seen) > before

    def queue(self, request: Request, *, first: bool = False, after: Task | None = None) -> None:
        """Queue a request. *after* is the task that it continues, as a redirect does."""
        url = resolve(self._scope.start_url, request.url, tidy=False)
        task = Task(url or request.url, "own", request=request)
        if after:
            task.first_url, task.replacements = after.first_url, after.replacements
            task.redirects = after.redirects + (task.url != after.url)
        if url and self._scope.admits_redirect(url) and self._is_allowed(request):
            self._dispatcher.queue(task, first=first)
        else:
            self.out_of_scope.append(task)

    def _is_allowed(self, request: Request) -> bool:
        domains = getattr(self._crawler.spider, "allowed_domains", None)
        exempt = request.dont_filter or request.meta.get("allow_offsite")
        host = urlparse_cached(request).hostname  # as in Scrapy, the port does not count
        return bool(exempt or not domains or url_is_from_any_domain(f"//{host}", domains))

    def deliver(
        self, transfer: Transfer, received: Response, body: bytes, default: Callable[..., Any]
    ) -> Any:
        """Return what the callback or errback makes of a response, whose decoded *body* this is."""
        assert received.request
        request, headers = as_given(received.request, transfer), received.headers.copy()
        headers.pop("Content-Encoding", None)
        response = responsetypes.from_args(headers, received.url, body=body)(
            received.url,
            status=received.status,
            headers=headers,
            body=body,
            flags=received.flags,
            request=request,
            certificate=received.certificate,
            ip_address=received.ip_address,
            protocol=received.protocol,
        )
        try:
            onward = self._redirects and self._redirects.process_response(request, response)
            if isinstance(onward, Request):
                return self.queue(onward, first=True, after=transfer.task)
            self._statuses.process_spider_input(response)
        except IgnoreRequest as error:  # too many redirects, or an HttpError
            return self.fail(request, Failure(error))
        return (request.callback or default)(response, **request.cb_kwargs)

    def fail(self, request: Request, failure: Failure) -> Any:
        """Return what the errback makes of a failure."""
        failure.request = request  # type: ignore[attr-defined]
        if request.errback is None:
            assert self._crawler.spider
            self._crawler.spider.logger.info("%s has no errback for %r", request, failure.value)
            return None
        output = request.errback(failure)
        if isinstance(output, Failure):
            output.raiseException()
        return output
