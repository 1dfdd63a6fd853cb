"""Decide what follows each request: retry it, follow its redirect, or close its link."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace
from functools import partial
from http import HTTPStatus

from scrapy import Request
from scrapy.exceptions import IgnoreRequest

from warehouse_crawler import archive
from warehouse_crawler.core.errors import UnreadableError, WarehouseError
from warehouse_crawler.crawl import robots
from warehouse_crawler.crawl.addresses import AddressRefusedError
from warehouse_crawler.crawl.contents import Content, Contents
from warehouse_crawler.crawl.discovery import SHOWN_PAGES
from warehouse_crawler.crawl.dispatch import Dispatcher
from warehouse_crawler.crawl.failures import BLOCKING_STATUSES, error_words, status_words
from warehouse_crawler.crawl.fetch_log import FetchLog
from warehouse_crawler.crawl.heads import long_head_in
from warehouse_crawler.crawl.hosts import Task, retry_after
from warehouse_crawler.crawl.own_requests import OwnRequests
from warehouse_crawler.crawl.render import Renderer
from warehouse_crawler.crawl.report import Report
from warehouse_crawler.crawl.requests import ReplacedError, as_given
from warehouse_crawler.crawl.transfer import Transfer, past
from warehouse_crawler.crawl.walls import Walls
from warehouse_crawler.extraction.running import problem_from
from warehouse_crawler.frontier import Frontier, Link, resolve

# Bytes archived of a body that we hung up on, or will resume: enough to see what it was.
KEPT_OF_REFUSED = 65_536
# Proxy rotation gives up after about five tries, so a middleware that goes on is in a loop.
MAX_REPLACEMENTS = 20
# Requests for one download that cost it no retry, since each got further. A server that gives a few
# bytes each time must not hold the crawl for ever.
MAX_RESUMES = 50
_GONE = (HTTPStatus.NOT_FOUND, HTTPStatus.GONE)
_REDIRECTS = (301, 302, 303, 307, 308)
_SCRIPT = re.compile(rb"<script", re.IGNORECASE)
_PARTIAL_PAGES = "Pages not taken in full"
_FIRST_NON_ASCII = 128  # bytes from here on must be escaped in an address


class Visits:
    """Takes each transfer from its end to its task's next step. It holds nothing between calls,
    so transfers may end in any order."""

    def __init__(
        self,
        frontier: Frontier,
        dispatcher: Dispatcher,
        contents: Contents,
        log: FetchLog,
        renderer: Renderer | None,
        own_requests: OwnRequests,
        walls: Walls,
        report: Report,
        *,
        user_agent: str,
    ) -> None:
        self._frontier, self._dispatcher, self._contents = frontier, dispatcher, contents
        self._log, self._renderer, self._own_requests = log, renderer, own_requests
        self._walls, self._report, self._user_agent = walls, report, user_agent

    def answered(self, transfer: Transfer, response: archive.Response) -> Content | None:
        """Deal with a response. Return its content, if the spider has a use for it."""
        if transfer.receiver:
            response = transfer.receiver.response(response, stopped=bool(transfer.stop))
        task, status, stop = transfer.task, response.status, transfer.stop
        transfer.response = response
        if stop or (transfer.receiver and transfer.receiver.can_resume):
            transfer.response = response.cut(KEPT_OF_REFUSED, "length" if stop else "disconnect")
        retried = robots.NOT_NOW if task.purpose == "robots" else transfer.limits.retry_statuses
        if stop and stop.outcome == "postponed":
            self._postponed(transfer, stop.reason)
        elif stop and stop.outcome == "retried":
            self._log.record(transfer, "retried", stop.reason)
            self._dispatcher.rest(task)
            self._dispatcher.queue(task, first=True)
        elif status in retried:
            wait = retry_after(response.header("Retry-After"), response.header("Date"))
            if task.purpose != "own":
                self._troubled(transfer, status_words(status), wait=wait)
            elif not self._retried(transfer, status_words(status), wait):
                return self._own(transfer, response)  # the spider gets the last answer
        elif response.truncated and not stop and status < HTTPStatus.MULTIPLE_CHOICES:
            self._troubled(transfer, "the transfer was cut short")
        elif task.purpose == "own":
            self._dispatcher.answered(task)
            return self._own(transfer, response)
        elif status in _REDIRECTS and response.header("Location"):
            self._redirected(transfer, _location(task.url, response.header("Location")))
        elif self._walls.holds(transfer, response):
            pass
        elif task.purpose == "robots":
            self._robots(transfer, response)
        elif task.reply:
            self._asset(transfer, response if status == HTTPStatus.OK and not stop else None)
        elif status in BLOCKING_STATUSES:
            self._blocked(transfer, status_words(status))
        elif status >= HTTPStatus.BAD_REQUEST and status not in _GONE:  # firewalls use any of them
            self._troubled(transfer, status_words(status), passing=False)
        elif task.purpose == "probe":
            self._close(transfer, "probe")
        elif status in _GONE:
            self._log.vanished(transfer, transfer.history)
            self._log.redirected_away(transfer)
            self._close(transfer, "gone", status_words(status))
        elif stop and status == HTTPStatus.OK:
            self._close(transfer, stop.outcome, stop.reason)
        else:
            return self._content(transfer, response)
        return None

    def lost(self, transfer: Transfer, error: BaseException) -> None:
        """Deal with a request that got no response."""
        if not transfer.sent and isinstance(error, ReplacedError | IgnoreRequest):
            self._report.tally.requests -= 1
        if transfer.stop and transfer.stop.outcome == "postponed":
            self._postponed(transfer, transfer.stop.reason)
        elif isinstance(error, ReplacedError):
            self._replaced(transfer, error.request)
        elif isinstance(error, IgnoreRequest):
            if transfer.sent:
                self._dispatcher.rest(transfer.task)
            self.declined(transfer, "refused", str(error) or "a downloader middleware dropped it")
        elif isinstance(error, AddressRefusedError):
            self._report.tally.requests -= 1  # it never left
            self.declined(transfer, "refused", str(error))
        elif isinstance(error, UnreadableError):  # a mirror's record is damaged
            self.declined(transfer, "failed", str(error))
        elif why := long_head_in(error):  # the host is not down: it did answer
            transfer.has_remedy = True
            self._dispatcher.answered(transfer.task)
            self.declined(transfer, "failed", why)
        else:
            cause, passing = error_words(error)
            transfer.has_remedy = not passing
            self._troubled(transfer, cause, passing=passing)

    def declined(self, transfer: Transfer, outcome: str, why: str) -> None:
        """End a task that has no answer, and will not be tried again in this run."""
        task = transfer.task
        self._log.record(transfer, outcome, why)
        if task.purpose == "robots":
            url = task.first_url
            cause = f"{url} cannot be fetched, and no page may be requested without it: {why}"
            self._dispatcher.rules_lost(url, cause, has_remedy=transfer.has_remedy)
        elif task.purpose == "probe":
            self._dispatcher.host(task.url).probing = False
        else:
            self._log.finish(transfer, outcome, why)

    def _postponed(self, transfer: Transfer, why: str) -> None:
        """A link stays in the frontier for the next run. A spider's own request is not kept."""
        if transfer.task.purpose == "own":
            self.declined(transfer, "postponed", why)
        else:
            self._log.record(transfer, "postponed", why)

    def _replaced(self, transfer: Transfer, request: Request) -> None:
        """Send the request that a downloader middleware returned, under the same rules."""
        task, why = transfer.task, "a downloader middleware replaced the request"
        if transfer.sent:
            self._dispatcher.rest(task)
        task.replacements += 1
        if task.replacements > MAX_REPLACEMENTS:
            return self.declined(transfer, "failed", f"{why} {MAX_REPLACEMENTS} times")
        if not transfer.is_continued_by(request):
            # Another errand, such as a login: the task is tried again after it.
            if not self._own_requests.is_new(request):
                return self.declined(transfer, "failed", why)
            self._dispatcher.queue(task, first=True)
            self._own_requests.queue(request, first=task.purpose != "robots")
        elif request.url != transfer.request_url and task.purpose != "own":
            url = resolve(request.url, request.url, tidy=False)
            return self._redirected(transfer, url, as_given(request, transfer))
        else:
            task.request = as_given(request, transfer)
            if task.purpose == "own":
                self._own_requests.queue(task.request, first=True, after=task)
            else:
                self._dispatcher.queue(task, first=True)
        if transfer.sent:
            self._log.record(transfer, "retried", why)

    def _own(self, transfer: Transfer, response: archive.Response) -> Content | None:
        if transfer.stop:
            self.declined(transfer, "failed", transfer.stop.reason)
            return None
        try:
            content = self._contents.for_spider(transfer.task, response)
        except UnreadableError as error:
            self.declined(transfer, "failed", str(error))
            return None
        self._log.record(transfer, "own", None, content)
        return content

    def _content(self, transfer: Transfer, response: archive.Response) -> Content | None:
        task, status, history = transfer.task, response.status, transfer.history
        try:
            if status in (HTTPStatus.OK, HTTPStatus.NON_AUTHORITATIVE_INFORMATION):
                content = self._contents.take(task, response, history)
            elif status == HTTPStatus.NOT_MODIFIED and history:
                content = self._contents.unchanged(task, response, history[0])
            else:
                self._close(
                    transfer,
                    "other" if status == HTTPStatus.NO_CONTENT else "failed",
                    status_words(status),
                )
                return None
        except archive.CutShortError:
            transfer.response = replace(response, truncated="disconnect")
            self._troubled(transfer, "the compressed transfer was cut short")
            return None
        except UnreadableError as error:
            self._close(transfer, "failed", str(error))
            return None
        except (WarehouseError, OSError):
            raise
        except Exception as error:  # one odd document must not stop every run at the same link
            self._close(transfer, "failed", problem_from(error).message)
            return None
        self._dispatcher.answered(task, good_page=content.kind == "page")
        self._log.record(transfer, content.kind, content.remark, content)
        self._log.count(transfer, content)
        if content.kind == "page":
            self._page(transfer, content)
        else:
            self._log.finish(transfer, content.kind, content.remark, content)
        return content if content.version else None

    def _page(self, transfer: Transfer, content: Content) -> None:
        url, version, body = transfer.task.url, content.version, content.body or b""
        if content.remark:
            self._report.note(_PARTIAL_PAGES, f"{url}: {content.remark}")
        if self._renderer and content.page and version and _SCRIPT.search(body):
            then = partial(self._rendered, transfer, content)
            return self._renderer.render(url, body, version.content_type, then)
        if content.page and content.page.script_shell and not self._renderer:
            advice = "try --render, which needs the `render` extra, or `add FILE --url URL`"
            self._report.note(f"Pages with scripts but no links; {advice}", url, SHOWN_PAGES)
        self._log.finish(transfer, "page", content.remark, content)

    def _rendered(
        self, transfer: Transfer, content: Content, links: list[Link], problem: str | None
    ) -> None:
        if problem:
            self._report.note(_PARTIAL_PAGES, f"{transfer.task.url}: {problem}")
        self._log.finish(transfer, "page", None, replace(content, links=[*content.links, *links]))

    def _asset(self, transfer: Transfer, response: archive.Response | None) -> None:
        reply = transfer.task.reply
        with suppress(UnreadableError):
            if response and reply and not reply.done():
                reply.set_result(replace(response, body=self._contents.decoded(response)))
        self._close(transfer, "asset")

    def _redirected(
        self, transfer: Transfer, url: str | None, request: Request | None = None
    ) -> None:
        task, most = transfer.task, transfer.limits.max_redirects
        if task.purpose == "robots":
            most = max(most, robots.LEAST_REDIRECTS)
        if url is None or task.redirects >= most:
            if task.purpose == "robots":
                return self._robots(transfer, None)
            many = past("max_redirects", most, "redirects")
            why = many if url else "it redirects to something that is not a web address"
            self._close(transfer, "failed", why)
        elif transfer.is_released or not self._follows(task, url):
            if transfer.response and self._walls.holds(transfer, transfer.response, url):
                return None
            self._log.redirected_away(transfer, url)
            in_scope = self._frontier.scope.admits_redirect(url)
            away = f"it redirects out of the crawl's scope, to {url}"
            self._close(transfer, "other", None if in_scope else away)
        else:
            self._log.record(transfer, "redirect", None)
            self._dispatcher.rest(task)
            onward = replace(task, url=url, redirects=task.redirects + 1, request=request)
            self._dispatcher.queue(onward, first=True)

    def _follows(self, task: Task, url: str) -> bool:
        """Tell whether to follow a redirect. That of the start URL carries the scope with it."""
        scope = self._frontier.scope
        if task.entry is None:
            return task.purpose == "robots" or scope.admits_redirect(url)
        if not self._frontier.follow(task.entry, url):
            return False
        if task.first_url == scope.start_url and scope.on_site(url):
            self._dispatcher.move_home(url)
        return True

    def _robots(self, transfer: Transfer, response: archive.Response | None) -> None:
        """Learn the rules. A file that is absent, or lost in redirects, allows everything."""
        task, body = transfer.task, b""
        if response and HTTPStatus.OK <= response.status < HTTPStatus.MULTIPLE_CHOICES:
            if transfer.stop and len(response.body) <= robots.MAX_BYTES:  # rules may be missing
                return self.declined(transfer, "failed", transfer.stop.reason)
            try:
                body = self._contents.decoded(response)
            except UnreadableError as error:
                return self._troubled(transfer, str(error))
        self._log.record(transfer, "robots", None)
        rules = robots.Rules.parse(body, self._user_agent, self._dispatcher.now())
        self._dispatcher.answered(task)
        slowed = self._dispatcher.learn(task.first_url, rules)
        if self._frontier.scope.on_site(task.first_url):
            found = (resolve(task.url, url) for url in rules.sitemaps)
            self._frontier.add_sitemaps(filter(None, found))
            if slowed:
                self._report.tell(f"robots.txt asks for {rules.delay:g} s between requests.")

    def _blocked(self, transfer: Transfer, why: str) -> None:
        if self._dispatcher.retry_with_cookies(transfer.task):
            self._log.record(transfer, "retried", why)
        else:
            self._troubled(transfer, why, passing=False)

    def _troubled(
        self, transfer: Transfer, why: str, *, wait: float = 0.0, passing: bool = True
    ) -> None:
        if not self._retried(transfer, why, wait, passing=passing):
            self.declined(transfer, "failed", why)

    def _retried(self, transfer: Transfer, why: str, wait: float, *, passing: bool = True) -> bool:
        task, receiver = transfer.task, transfer.receiver
        if receiver and receiver.has_advanced and task.requests <= MAX_RESUMES:
            task.retries = 0
            self._dispatcher.answered(task)
        if again := self._dispatcher.troubled(task, why, wait, passing=passing):
            self._log.record(transfer, "retried", why)
        return again

    def _close(self, transfer: Transfer, outcome: str, why: str | None = None) -> None:
        """End a task whose host answered properly, though with nothing to keep."""
        self._dispatcher.answered(transfer.task)
        self._log.record(transfer, outcome, why)
        self._log.finish(transfer, outcome, why)


def _location(base: str, header: str) -> str | None:
    raw = header.encode("latin-1", "replace")
    try:
        return resolve(base, raw.decode(), tidy=False)
    except UnicodeDecodeError:  # browsers send such bytes on as they are
        escaped = "".join(chr(byte) if byte < _FIRST_NON_ASCII else f"%{byte:02X}" for byte in raw)
        return resolve(base, escaped, tidy=False)
