"""Build the Scrapy request for a task, at the last moment."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from scrapy import Request
from w3lib.http import basic_auth_header

from warehouse_crawler.crawl.contents import cited_url
from warehouse_crawler.crawl.hosts import Task, host_of
from warehouse_crawler.crawl.limits import CrawlLimits
from warehouse_crawler.crawl.partials import Partials
from warehouse_crawler.crawl.receiving import Receiver
from warehouse_crawler.crawl.transfer import META_KEY, ByteBudget, Transfer
from warehouse_crawler.frontier import Scope
from warehouse_crawler.frontier.options import CrawlOptions
from warehouse_crawler.frontier.urls import split
from warehouse_crawler.portals import query_of
from warehouse_crawler.store.journal import Journal

REFUSED_KEY = "warehouse_refused"  # in `Request.meta`: why the request goes straight to its errback
_FIXED_META = {
    "download_maxsize": 0,  # the transfer has its own limits, with their reasons
    "download_warnsize": 0,
    "download_fail_on_dataloss": False,  # so that the cut response can be archived
}
_SET_ON_SENDING = {META_KEY, *_FIXED_META, "verbatim_url", "cookiejar", "download_slot"}
_SET_ON_SENDING |= {"download_timeout"}  # by the downloader


class Callbacks(NamedTuple):
    """The spider's methods that take the response, or the failure, of every request."""

    callback: Callable[..., Any]
    errback: Callable[..., Any]


class ReplacedError(Exception):
    """A downloader middleware returned this request in place of a response."""

    def __init__(self, request: Request) -> None:
        self.request = request


class RequestBuilder:
    """Gives a task the headers and meta that the crawl needs, over those of its own request."""

    def __init__(
        self,
        options: CrawlOptions,
        limits: CrawlLimits,
        scope: Scope,
        journal: Journal,
        partials: Partials,
        callbacks: Callbacks,
        *,
        referer: bool,
    ) -> None:
        self._options, self._limits, self._scope = options, limits, scope
        self._journal, self._callbacks, self._referer = journal, callbacks, referer
        self._partials = partials
        self._budget = ByteBudget(options.budget_bytes or math.inf)

    def transfer(self, task: Task) -> Transfer:
        history = self._journal.history(cited_url(task)) if task.entry else []
        transfer = Transfer(task, self._limits, history, self._budget)
        if task.purpose == "link" and task.is_get and not self._options.mirror:
            transfer.receiver = Receiver(self._partials, cited_url(task))
        return transfer

    def request(self, transfer: Transfer) -> Request:
        task, given = transfer.task, transfer.task.request
        jar = host_of(task.url)  # a cookie goes back to its own host only
        meta = {META_KEY: transfer, "cookiejar": jar, "download_slot": jar, **_FIXED_META}
        if task.purpose != "own":
            meta["verbatim_url"] = True  # the frontier has spelt it as a browser would
        if task.entry:
            meta["depth"] = task.entry.depth
        headers = {} if self._options.mirror else self._headers(transfer)
        callback, errback = self._callbacks
        if given is None:
            request = Request(
                task.url, callback, headers=headers, meta=meta, dont_filter=True, errback=errback
            )
            if not self._options.mirror and (query := _pxweb_query(task)):
                request = request.replace(url=query[0], method="POST", body=query[1])
                request.headers["Content-Type"] = "application/json"
        else:
            if "cookiejar" in given.meta:
                meta["cookiejar"] = jar, given.meta["cookiejar"]
            meta = given.meta | meta
            request = given.replace(callback=callback, errback=errback, cb_kwargs={}, meta=meta)
            headers = {name: value for name, value in headers.items() if name not in given.headers}
            request.headers.update(headers)
        transfer.request_url, transfer.callback = request.url, callback
        transfer.added_headers = headers
        return request

    def has_built(self, request: Request) -> bool:
        return request.callback == self._callbacks.callback

    def _headers(self, transfer: Transfer) -> dict[str, bytes]:
        referer = _referer(transfer.task) if self._referer else {}
        return _conditions(transfer) | referer | self._credentials(transfer.task)

    def _credentials(self, task: Task) -> dict[str, bytes]:
        """Send the start URL's password to that host and port only, and never downgraded."""
        given = self._options.url or ""
        if "@" not in given or (typed := urlsplit(given)).username is None:
            return {}
        start, target = split(self._scope.start_url), split(task.url)
        if target.host != start.host or target.scheme not in (start.scheme, "https"):
            return {}
        user, password = unquote(typed.username), unquote(typed.password or "")
        return {"Authorization": basic_auth_header(user, password, "utf-8")}


def as_given(request: Request, transfer: Transfer) -> Request:
    """Undo `RequestBuilder.request` on a request that was sent, or on a middleware's copy of it.

    What middlewares changed stays. Our headers go, since they hold for one URL only.
    """
    given = transfer.task.request or Request(request.url)
    meta = given.meta | {k: v for k, v in request.meta.items() if k not in _SET_ON_SENDING}
    restored = request.replace(
        callback=given.callback, errback=given.errback, cb_kwargs=given.cb_kwargs, meta=meta
    )
    for name, value in transfer.added_headers.items():
        if restored.headers.get(name) == value:
            del restored.headers[name]
    return restored


def refusal(task: Task, why: str) -> Request:
    """Return a spider's own request, marked so that the downloader fails it unsent."""
    assert task.request
    return task.request.replace(meta=task.request.meta | {REFUSED_KEY: why})


def _conditions(transfer: Transfer) -> dict[str, bytes]:
    asked: Mapping[str, str | None] = {}
    if transfer.receiver and transfer.receiver.partial:
        asked = transfer.receiver.partial.request_headers
    elif transfer.history and not (known := transfer.history[0]).mirror:
        asked = {"If-None-Match": known.etag, "If-Modified-Since": known.last_modified}
    return {name: value.encode("latin-1", "replace") for name, value in asked.items() if value}


def _pxweb_query(task: Task) -> tuple[str, bytes] | None:
    """The only POST of a crawl: a query for the table whose own metadata has just named it."""
    table = task.entry.source if task.entry and task.entry.marked else None
    if not table or not table.is_sitemap or not (query := query_of(task.url)):
        return None
    return query if (table.final or table.url).partition("?")[0].rstrip("/") == query[0] else None


def _referer(task: Task) -> dict[str, bytes]:
    """Some servers give a file only to those who come from the site's pages.

    As in a browser, another host learns only the origin, and plain http nothing of an https page.
    """
    parent = task.entry and task.entry.parent
    if not parent or (parent.startswith("https:") and not task.url.startswith("https:")):
        return {}
    if host_of(parent) != host_of(task.url):
        parent = f"{split(parent).scheme}://{split(parent).host}/"
    return {"Referer": parent.encode()}
