"""Act on the outcome of each request: record it, then retry it, follow it, or close its link."""

from __future__ import annotations

import re
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from scrapy.exceptions import IgnoreRequest

from warehouse_crawler import archive
from warehouse_crawler.core import clock
from warehouse_crawler.core.errors import UnreadableError, WarehouseError
from warehouse_crawler.crawl.addresses import AddressRefusedError
from warehouse_crawler.crawl.contents import Content, cited_url
from warehouse_crawler.crawl.failures import (
    BLOCKING_STATUSES,
    PASSING_STATUSES,
    error_words,
    status_words,
)
from warehouse_crawler.crawl.hosts import Task, retry_after
from warehouse_crawler.crawl.robots import Rules
from warehouse_crawler.crawl.transfer import Transfer, past
from warehouse_crawler.extraction.toolkit import problem_from
from warehouse_crawler.frontier import Link, Outcome, resolve
from warehouse_crawler.store.journal import Fetch
from warehouse_crawler.store.versions import Version

if TYPE_CHECKING:
    from warehouse_crawler.crawl.run import Run

_REDIRECTS = (301, 302, 303, 307, 308)
_SCRIPT = re.compile(rb"<script", re.IGNORECASE)
_KEPT_OF_REFUSED = 65_536  # bytes archived of a body that we hung up on
_HEADINGS = {"failed": "Failed, to be tried again by the next run", "refused": "Not requested"}


class Visit:
    """One task, from its answer to the frontier's reward."""

    def __init__(self, run: Run, task: Task) -> None:
        self._run, self._task = run, task
        self._response: archive.Response | None = None
        self._received = 0
        self._now = time.monotonic()

    def answered(self, transfer: Transfer, response: archive.Response) -> Content | None:
        """Deal with a response. Return its content, if it is a page or a file that we keep."""
        self._response, self._received = response, transfer.received
        status, stop = response.status, transfer.stop
        if stop:
            head = response.body[:_KEPT_OF_REFUSED]
            self._response = replace(response, body=head, truncated="length")
        if stop and stop.outcome == "postponed":
            self._record("postponed", stop.reason)
            self._run.stop("budget")
        elif status in _REDIRECTS and response.header("Location"):
            self._redirected(response.header("Location"))
        elif status in PASSING_STATUSES or (status >= 500 and self._task.purpose == "robots"):
            wait = retry_after(response.header("Retry-After"), response.header("Date"))
            self._troubled(status_words(status), wait=wait)
        elif response.truncated and not stop and status < 300:
            self._troubled("the transfer was cut short")
        elif self._task.purpose == "robots":
            self._robots(self._response)
        elif self._task.reply:
            self._asset(response if status == 200 and not stop else None)
        elif status in BLOCKING_STATUSES:
            self._blocked(status_words(status))
        elif self._task.purpose == "probe":
            self._close("probe")
        elif status in (404, 410):
            self._vanish(transfer.history)
            self._left_first_url()
            self._close("gone", status_words(status))
        elif stop and status == 200:
            self._close(stop.outcome, stop.reason)
        else:
            return self._content(response, transfer.history)
        return None

    def lost(self, transfer: Transfer, error: BaseException) -> None:
        """Deal with a request that got no response."""
        self._received = transfer.received
        if transfer.stop and transfer.stop.outcome == "postponed":
            self._record("postponed", transfer.stop.reason)
        elif isinstance(error, AddressRefusedError | IgnoreRequest):
            self._run.report.tally.requests -= 1  # it never left
            self.declined("refused", str(error) or "a downloader middleware dropped it")
        elif isinstance(error, UnreadableError):  # a mirror's record is damaged
            self.declined("failed", str(error))
        else:
            cause, passing = error_words(error)
            self._troubled(cause, passing=passing)

    def declined(self, outcome: str, why: str) -> None:
        self._record(outcome, why)
        if self._task.purpose == "robots":
            self._no_robots(why)
        elif self._task.purpose == "probe":
            self._run.dispatcher.host(self._task.url).probing = False
        else:
            self._done(outcome, why)

    def _content(self, response: archive.Response, history: list[Version]) -> Content | None:
        contents, status = self._run.contents, response.status
        try:
            if status in (200, 203):
                content = contents.take(self._task, response, history)
            elif status == 304 and history:
                content = contents.unchanged(self._task, response, history[0])
            else:
                self._close("other" if status == 204 else "failed", status_words(status))
                return None
        except archive.CutShortError:
            self._response = replace(response, truncated="disconnect")
            self._troubled("the compressed transfer was cut short")
            return None
        except UnreadableError as error:
            self._close("failed", str(error))
            return None
        except (WarehouseError, OSError):
            raise
        except Exception as error:  # one odd document must not stop every run at the same link
            self._close("failed", problem_from(error).message)
            return None
        self._run.dispatcher.answered(self._task, self._now, good_page=content.kind == "page")
        self._record(content.kind, content.remark, content)
        self._count(content)
        renderer, version = self._run.renderer, content.version
        if renderer and content.page and version and _SCRIPT.search(content.body or b""):
            then = partial(self._rendered, content)
            renderer.render(self._task.url, content.body or b"", version.content_type, then)
        else:
            self._done(content.kind, content.remark, content)
        return content if version else None

    def _rendered(self, content: Content, links: list[Link], problem: str | None) -> None:
        if problem:
            self._run.report.note("Pages not taken in full", f"{self._task.url}: {problem}")
        with self._run.guarded():
            self._done("page", None, replace(content, links=[*content.links, *links]))

    def _asset(self, response: archive.Response | None) -> None:
        assert self._task.reply
        with suppress(UnreadableError):
            if response and not self._task.reply.done():
                body = self._run.contents.decoded(response)
                self._task.reply.set_result(replace(response, body=body))
        self._close("asset")

    def _count(self, content: Content) -> None:
        run, task, tally = self._run, self._task, self._run.report.tally
        if content.version is None:
            self._vanish([content.before] if content.before else [])
        self._left_first_url()
        if content.kind == "file":
            tally.files += 1
            tally.new_files += content.before is None
            tally.changed_files += content.is_new and content.before is not None
        elif content.kind == "page":
            tally.pages += 1
            if content.remark:
                run.report.note("Pages not taken in full", f"{task.url}: {content.remark}")
            if content.page and content.page.script_shell and not run.options.render:
                advice = "try --render, which needs the `render` extra"
                run.report.note(f"Pages with scripts but no links; {advice}", task.url)

    def _left_first_url(self) -> None:
        if self._task.entry and cited_url(self._task) != self._task.first_url:
            self._vanish(self._run.journal.history(self._task.first_url))

    def _vanish(self, history: list[Version]) -> None:
        assert self._response
        at = clock.stamp(self._response.fetched_at)
        if history and self._run.journal.vanished(history[0], at):
            self._run.report.tally.vanished += history[0].role == "file"

    def _redirected(self, location: str) -> None:
        run, task = self._run, self._task
        raw = location.encode("latin-1", "replace")
        try:
            url = resolve(task.url, raw.decode(), tidy=False)
        except UnicodeDecodeError:  # browsers send such bytes on as they are
            escaped = "".join(chr(byte) if byte < 128 else f"%{byte:02X}" for byte in raw)
            url = resolve(task.url, escaped, tidy=False)
        if url is None or task.redirects >= run.limits.max_redirects:
            many = past("max_redirects", run.limits.max_redirects, "redirects")
            why = many if url else "it redirects to something that is not a web address"
            self._robots(None) if task.purpose == "robots" else self._close("failed", why)
        elif not run.follows(task, url):
            if task.entry and url != task.first_url:
                self._vanish(run.journal.history(task.first_url))
            self._close("other", None if run.frontier.scope.admits_redirect(url) else _away(url))
        else:
            self._record("redirect")
            run.dispatcher.host(task.url).rest(self._now)
            onward = replace(task, url=url, redirects=task.redirects + 1)
            run.dispatcher.queue(onward, first=True)

    def _robots(self, response: archive.Response | None) -> None:
        """Learn the rules. A file that is absent, or lost in redirects, allows everything."""
        run, body = self._run, b""
        if response and response.status == 200:
            try:
                body = run.contents.decoded(response)
            except UnreadableError as error:
                return self._troubled(str(error))
        self._record("robots")
        rules = Rules.parse(body, run.user_agent, self._now)
        run.dispatcher.answered(self._task, self._now)
        run.dispatcher.learn(self._task.first_url, rules, self._now)
        if run.frontier.scope.on_site(self._task.first_url):
            found = (resolve(self._task.url, url) for url in rules.sitemaps)
            run.frontier.add_sitemaps(filter(None, found))
            if rules.delay > run.delay and not run.mirror:
                run.report.tell(f"robots.txt asks for {rules.delay:g} s between requests.")

    def _no_robots(self, why: str) -> None:
        url = self._task.first_url
        cause = f"{url} cannot be fetched ({why}), and without it no page may be requested"
        self._run.dispatcher.rules_lost(url, cause, self._now)

    def _blocked(self, why: str) -> None:
        dispatcher, task = self._run.dispatcher, self._task
        host = dispatcher.host(task.url)
        # A resumed crawl has not seen the start page, which may set a cookie that the site wants.
        if host is dispatcher.home and self._run.may_lack_cookies and not host.last_good:
            self._run.may_lack_cookies = False
            self._record("retried", why)
            host.rest(self._now)
            dispatcher.queue(task, first=True)
            dispatcher.probe(host)
        else:
            self._troubled(why, passing=False)

    def _troubled(self, why: str, *, wait: float = 0.0, passing: bool = True) -> None:
        if self._run.dispatcher.troubled(self._task, self._now, why, wait, passing=passing):
            self._record("retried", why)
        else:
            self.declined("failed", why)

    def _close(self, outcome: str, why: str | None = None) -> None:
        """End a task whose host answered properly, though with nothing to keep."""
        self._run.dispatcher.answered(self._task, self._now)
        self._record(outcome, why)
        self._done(outcome, why)

    def _record(self, outcome: str, why: str | None = None, content: Content | None = None) -> None:
        task, response, journal = self._task, self._response, self._run.journal
        location = content.location if content else journal.write(response) if response else None
        fetch = Fetch(
            task.url,
            clock.stamp(response.fetched_at) if response else clock.now(),
            outcome,
            response.status if response else None,
            self._received,
            why,
            task.entry.parent if task.entry else None,
            task.entry.text if task.entry else None,
            task.first_url if task.redirects else None,
        )
        journal.record(fetch, location, content.version if content else None)

    def _done(self, kind: str, why: str | None, content: Content | None = None) -> None:
        run, task, tally = self._run, self._task, self._run.report.tally
        if task.reply and not task.reply.done():
            task.reply.set_result(None)
        if task.entry is None:
            return
        version = content and content.version
        outcome = Outcome(
            kind,
            task.url,
            content.links if content else (),
            version.bytes if version else self._received,
            version.type if version and kind == "file" else None,
            content.sha256 if content else None,
            task.requests,
            content.is_new if content and version and content.before else None,
            words=content.page.words if content and content.page else None,
            at=time.time(),
        )
        run.frontier.done(task.entry, outcome)
        if kind in ("failed", "gone", "refused"):
            setattr(tally, kind, getattr(tally, kind) + 1)
        if kind in _HEADINGS:
            run.report.note(_HEADINGS[kind], f"{task.url}: {why}")
        if task.first_url == run.frontier.scope.start_url and kind not in (
            "page",
            "file",
            "sitemap",
        ):
            run.start_problem = why or "it redirects in a loop"


def _away(url: str) -> str:
    return f"it redirects out of the crawl's scope, to {url}"
