"""Write down what came of each request: in the journal, in the frontier and in the report."""

from __future__ import annotations

import time

from warehouse_crawler.core import clock
from warehouse_crawler.crawl.contents import Content, cited_url
from warehouse_crawler.crawl.discovery import Discovery
from warehouse_crawler.crawl.report import Report
from warehouse_crawler.crawl.transfer import Transfer
from warehouse_crawler.frontier import Frontier, Outcome
from warehouse_crawler.store.journal import Fetch, Journal
from warehouse_crawler.store.versions import Version

_HEADINGS = {"failed": "Failed, to be tried again by the next run", "refused": "Not requested"}


class FetchLog:
    """The bookkeeping of a crawl. It decides nothing: `Visits` tells it what happened."""

    def __init__(
        self,
        journal: Journal,
        frontier: Frontier,
        report: Report,
        max_depth: int,
        discovery: Discovery,
    ) -> None:
        self._journal, self._frontier, self._report = journal, frontier, report
        self._max_depth, self._discovery = max_depth, discovery
        self.start_problem: str | None = None  # why the start URL gave nothing

    def record(
        self, transfer: Transfer, outcome: str, why: str | None, content: Content | None = None
    ) -> None:
        """Note one request, and archive its response unless *content* has done so."""
        task, response = transfer.task, transfer.response
        location = content.location if content else None
        if response and not content and task.is_get:
            location = self._journal.write(response)
        fetch = Fetch(
            task.url,
            clock.stamp(response.fetched_at) if response else clock.now(),
            outcome,
            response.status if response else None,
            transfer.received,
            why or (content.unreached if content else None),
            task.entry.parent if task.entry else None,
            task.entry.text if task.entry else None,
            task.first_url if task.redirects else None,
        )
        self._journal.record(fetch, location, content.version if content else None)

    def count(self, transfer: Transfer, content: Content) -> None:
        tally = self._report.tally
        if content.version is None and content.before:
            self.vanished(transfer, [content.before])
        self.redirected_away(transfer)
        if content.kind == "file":
            tally.files += 1
            tally.new_files += content.before is None
            tally.changed_files += content.is_new and content.before is not None
        elif content.kind == "page":
            tally.pages += 1

    def redirected_away(self, transfer: Transfer, to: str | None = None) -> None:
        """Mark what a link's own URL held as vanished, if the link leads to another URL."""
        task = transfer.task
        if task.entry and (to or cited_url(task)) != task.first_url:
            self.vanished(transfer, self._journal.history(task.first_url))

    def vanished(self, transfer: Transfer, history: list[Version]) -> None:
        at = clock.stamp(transfer.response.fetched_at) if transfer.response else clock.now()
        if history and self._journal.vanished(history[0], at):
            self._report.tally.vanished += history[0].role == "file"

    def finish(
        self, transfer: Transfer, kind: str, why: str | None, content: Content | None = None
    ) -> None:
        """End a task, after all its redirects and retries, and reward its link."""
        task, tally = transfer.task, self._report.tally
        if task.reply and not task.reply.done():
            task.reply.set_result(None)
        if task.purpose == "own":
            task.failure = why or kind
            self._report.note("Requests of your spider that got no answer", f"{task.url}: {why}")
        if task.entry is None:
            return
        version = content and content.version
        too_deep = kind == "page" and 0 < self._max_depth <= task.entry.depth
        further = content.further if content else ()
        if kind not in ("page", "file", "sitemap"):
            further = [*further, *self._discovery.instead(task)]
        outcome = Outcome(
            kind,
            task.url,
            content.links if content and not too_deep else (),
            version.bytes if version else transfer.received,
            version.type if version and kind == "file" else None,
            content.sha256 if content else None,
            task.requests,
            content.is_new if content and version and content.before else None,
            words=content.page.words if content and content.page else None,
            at=time.time(),
            further=further,
        )
        self._frontier.done(task.entry, outcome)
        if kind in ("failed", "gone", "refused"):
            setattr(tally, kind, getattr(tally, kind) + 1)
        if kind in _HEADINGS:
            self._report.note(_HEADINGS[kind], f"{task.url}: {why}")
        is_start = task.first_url == self._frontier.scope.start_url
        if is_start and kind not in ("page", "file", "sitemap"):
            self.start_problem = why or "it redirects in a loop"
