"""Build the parts of one run of the site spider, give each what it needs, and close them."""

from __future__ import annotations

import time
from contextlib import ExitStack, suppress
from typing import Any

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from warehouse_crawler import archive
from warehouse_crawler.core.errors import BusyError, UsageError, WarehouseError
from warehouse_crawler.core.processes import Limits
from warehouse_crawler.crawl.checkpoints import Checkpoints
from warehouse_crawler.crawl.contents import Contents
from warehouse_crawler.crawl.discovery import Discovery
from warehouse_crawler.crawl.dispatch import Dispatcher
from warehouse_crawler.crawl.fetch_log import FetchLog
from warehouse_crawler.crawl.limits import CrawlLimits
from warehouse_crawler.crawl.own_requests import OwnRequests
from warehouse_crawler.crawl.partials import Partials
from warehouse_crawler.crawl.render import Renderer, require_playwright
from warehouse_crawler.crawl.report import Report
from warehouse_crawler.crawl.requests import Callbacks, RequestBuilder
from warehouse_crawler.crawl.site_scheduler import SiteScheduler, Waker
from warehouse_crawler.crawl.state import CrawlState
from warehouse_crawler.crawl.tls import read_ca_file
from warehouse_crawler.crawl.visits import Visits
from warehouse_crawler.crawl.walls import Walls
from warehouse_crawler.extraction.intake import Intake
from warehouse_crawler.extraction.toolkit import Toolkit, wrappers_in
from warehouse_crawler.frontier import Frontier, Scope, Strategy
from warehouse_crawler.frontier.options import CrawlOptions, without_credentials
from warehouse_crawler.store.journal import Journal
from warehouse_crawler.store.locks import try_lock
from warehouse_crawler.store.replay import open_any_mirror
from warehouse_crawler.store.sites import Site
from warehouse_crawler.store.versions import Version
from warehouse_crawler.store.warehouse import Warehouse


def assembly_of(crawler: Crawler) -> Assembly:
    """Return the site spider's parts, for a `from_crawler` to pass on those that its class needs.

    With any other spider it raises NotConfigured, so that Scrapy leaves the component out.
    """
    assembly = getattr(crawler.spider, "assembly", None)
    if not isinstance(assembly, Assembly):
        raise NotConfigured
    return assembly


class Assembly:
    """The one place where the parts of a run are made and joined. No part refers back to it.

    Building it checks everything that can be checked before the first request.
    """

    def __init__(self, options: CrawlOptions, crawler: Crawler, callbacks: Callbacks) -> None:
        settings = crawler.settings
        self.options, self.limits = options, CrawlLimits.from_settings(settings)
        self.state = CrawlState(options.warehouse)
        self.report = Report(logs_elsewhere=bool(settings["LOG_FILE"]))
        self._delay = options.delay
        if self._delay is None:
            self._delay = settings.getfloat("DOWNLOAD_DELAY")
        toolkit = Toolkit(
            wrappers_in(options.wrappers) if options.extract else [], options.extractors
        )
        if options.reward == "tuples" and not toolkit.may_give_records:
            raise UsageError("reward=tuples needs a wrapper. Name one with the option wrappers.")
        self.certificates = read_ca_file(options.ca_file) if options.ca_file else []
        if options.render:
            require_playwright()
        with ExitStack() as resources:
            self._open_scope(resources)
            self._open_store(resources)
            per_document = Limits(self.limits.extract_seconds, self.limits.extract_megabytes)
            self.intake = Intake(self._warehouse, toolkit, per_document, self.limits.workers)
            resources.callback(self.intake.close)
            self._join(crawler, callbacks)
            self._resources = resources.pop_all()

    def _open_scope(self, resources: ExitStack) -> None:
        options = self.options
        url = options.url and without_credentials(options.url)
        self.mirror: archive.Mirror | None = None
        if options.mirror:
            self.mirror = open_any_mirror(options.mirror, url, options.mirror_as_of)
            resources.callback(self.mirror.close)
            url = self.mirror.start_url
        assert url
        self.scope = Scope(
            url,
            options.allow,
            options.deny,
            options.offsite_files,
            options.types,
            self.limits.max_url_length,
        )

    def _open_store(self, resources: ExitStack) -> None:
        options = self.options
        self._warehouse = warehouse = resources.enter_context(
            Warehouse(options.warehouse, create=True, catalogue=options.catalogue)
        )
        self.mirror_name = mirror = str(options.mirror.resolve()) if options.mirror else None
        self.site = Site(warehouse, self.scope.start_url, mirror)
        if (lock := try_lock(warehouse, self.site.lock_name)) is None:
            raise BusyError(
                f"{self.site.lock_name} is already being crawled into {options.warehouse}. "
                "Wait for that crawl to end, or stop it."
            )
        resources.callback(lock.release)
        self._partials = Partials(warehouse.folder / "downloads" / self.site.id)
        resources.callback(self._partials.close)
        self._open_frontier()
        self._journal = Journal(warehouse, options.to_json(), self.site.id, self._round, mirror)
        resources.callback(self._journal.close)
        self.checkpoints = Checkpoints(
            warehouse,
            self._journal,
            lock,
            self._save_frontier,
            self.report.tally,
            self.state,
        )

    def _open_frontier(self) -> None:
        options = self.options
        self._moved_to = self.site.register()
        if self._moved_to:
            self.scope.move_to(self._moved_to)
        last = self.site.last_crawl()
        strategy = Strategy(
            options.policy,
            options.reward,
            options.about,
            options.seed,
            per_byte=options.budget_bytes is not None,
            patience=options.patience,
        )
        saved = self.site.saved()
        self.frontier = Frontier(self.scope, strategy, saved)
        was_cut_short = last is not None and last.outcome in (None, "interrupted")
        self.frontier.begin(time.time(), was_cut_short=was_cut_short)
        self._is_known = saved is not None
        self._round = last.round + self.frontier.is_recrawl if last else 1

    def _join(self, crawler: Crawler, callbacks: Callbacks) -> None:
        options, settings, limits, state = self.options, crawler.settings, self.limits, self.state
        self._dispatcher = dispatcher = Dispatcher(
            self.frontier,
            limits,
            delay=self._delay or 0.0,
            live=not self.mirror,
            obey_robots=settings.getbool("ROBOTSTXT_OBEY"),
            may_lack_cookies=self._is_known and not self.mirror,
        )
        if self._moved_to:
            dispatcher.move_home(self._moved_to)
        wake, renderer = Waker(crawler), None
        if options.render:
            renderer = Renderer(self.scope, limits.max_links, dispatcher.queue, wake, state)
        discovery = Discovery(self.scope, self._journal.descriptions, self.report)
        self._log = FetchLog(self._journal, self.frontier, self.report, limits.max_depth, discovery)
        self.own_requests = OwnRequests(crawler, dispatcher, self.scope)
        contents = Contents(
            self._warehouse,
            self._journal,
            self._partials,
            self.scope,
            limits,
            self.mirror_name,
            discovery,
        )
        # A site that has moved to scripts since it was archived is no wall to a browser.
        self._walls = Walls(dispatcher, contents, self._log, trusts_archive=not options.render)
        self.visits = Visits(
            self.frontier,
            dispatcher,
            contents,
            self._log,
            renderer,
            self.own_requests,
            self._walls,
            self.report,
            user_agent=settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"],
        )
        referer = settings.getbool("REFERER_ENABLED")
        self.scheduler = SiteScheduler(
            crawler,
            options,
            dispatcher,
            RequestBuilder(
                options,
                limits,
                self.scope,
                self._journal,
                self._partials,
                callbacks,
                referer=referer,
            ),
            self.visits,
            self.own_requests,
            self._walls,
            renderer,
            self.checkpoints,
            self.report,
            state,
        )

    def _save_frontier(self, connection: Any) -> None:
        changes, traps = self.frontier.changes(), self.frontier.traps()
        self.site.save(connection, changes=changes, traps=traps, moved_to=self._dispatcher.moved_to)

    def visited_earlier(self) -> list[Version]:
        """Return the documents that the interrupted runs of this round left unread or found
        something in, and the files that were skipped as unchanged."""
        self.checkpoints.commit(tuples=False)
        skipped = [v for url in self.frontier.unchanged() for v in self._journal.history(url)[:1]]
        earlier = self.site.visited_earlier(self._journal.crawl, self._round, self.intake.wanted)
        return [*earlier, *skipped]

    def announce(self) -> None:
        options, url = self.options, self.scope.start_url
        verb = "Recrawling" if self._round > 1 else "Crawling"
        if self._is_known and not self.frontier.is_recrawl:
            verb = "Going on with"
        pace = f"the mirror {options.mirror}" if self.mirror else f"a delay of {self._delay:g} s"
        self.report.tell(f"{verb} {url} into {options.warehouse}, with {pace}.")
        if not options.allow and not url.startswith("file:"):
            self.report.tell(
                f"Pages are followed over all of {self._dispatcher.home.name}. "
                "Narrow that with --allow PATTERN; limit the requests with --budget N."
            )
        for warning in self.mirror.warnings if self.mirror else ():
            self.report.tell(warning)

    def close(self, reason: str) -> None:
        """Commit what is left, release the warehouse, and sum up. *reason* is Scrapy's."""
        state, tally = self.state, self.report.tally
        if reason == "shutdown" and not state.error:
            state.outcome = "interrupted"
        state.stop(reason)
        if state.can_commit:
            with state.guarded():
                self._walls.close()
        self.checkpoints.commit(tuples=True)
        if self._log.start_problem and not tally.pages and not tally.files:
            advice = "Check that the mirror holds it." if self.mirror else "Check the address."
            state.fail(f"{self.site.url}: {self._log.start_problem}. {advice}")
        if self.options.extract and state.outcome != "interrupted":
            self.checkpoints.finish_indexes()
        outcome = state.outcome or reason
        coverage = None if state.error else self.frontier.coverage()
        totals = tally.to_json() | (coverage.to_json() if coverage else {})
        with suppress(WarehouseError):  # a full disk may not even take this
            self._journal.end(outcome, state.error, totals)
        with suppress(OSError):
            self._resources.close()
        for url in self.frontier.unchanged():
            self.report.note("Not fetched again, as their catalogue gives the same date", url)
        if tally.pages or tally.files or not state.error:
            self.report.summary(outcome, self._round > 1, self.frontier.traps(), coverage)
        if state.error:
            self.report.tell(f"error: {state.error}")
