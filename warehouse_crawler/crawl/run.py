"""One run of the site spider: what its Scrapy components share, from the lock to the summary."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.settings import BaseSettings

from warehouse_crawler import archive
from warehouse_crawler.analysis import derived
from warehouse_crawler.core.errors import BusyError, UsageError, WarehouseError, explained
from warehouse_crawler.crawl.contents import Contents
from warehouse_crawler.crawl.dispatch import Dispatcher
from warehouse_crawler.crawl.hosts import Task
from warehouse_crawler.crawl.limits import CrawlLimits
from warehouse_crawler.crawl.render import Renderer
from warehouse_crawler.crawl.report import Report
from warehouse_crawler.crawl.visits import Visit
from warehouse_crawler.extraction.intake import Intake
from warehouse_crawler.extraction.toolkit import Toolkit, wrappers_in
from warehouse_crawler.extraction.worker import Limits
from warehouse_crawler.frontier import Frontier, Scope, Strategy
from warehouse_crawler.frontier.options import CrawlOptions, without_credentials
from warehouse_crawler.store.journal import Journal
from warehouse_crawler.store.locks import try_lock
from warehouse_crawler.store.readings import Reading
from warehouse_crawler.store.replay import open_any_mirror
from warehouse_crawler.store.sites import Site
from warehouse_crawler.store.tuples import TupleWriter
from warehouse_crawler.store.warehouse import Warehouse

logger = logging.getLogger(__name__)


def run_of(crawler: Crawler) -> Run:
    """Return the site spider's run. Our components stand aside for any other spider."""
    run = getattr(crawler.spider, "run", None)
    if not isinstance(run, Run):
        raise NotConfigured
    return run


class Run:
    """Building one checks everything that can be checked before the first request."""

    def __init__(self, options: CrawlOptions, settings: BaseSettings) -> None:
        self.options, self.limits = options, CrawlLimits.from_settings(settings)
        self.delay = settings.getfloat("DOWNLOAD_DELAY") if options.delay is None else options.delay
        self.user_agent: str = settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"]
        self.report = Report(logs_elsewhere=bool(settings["LOG_FILE"]))
        self.outcome: str | None = None  # set when no more requests are to be made
        self.error: str | None = None
        self.start_problem: str | None = None
        self._can_commit = True
        self._indexing: threading.Thread | None = None
        with ExitStack() as opening:
            self._open(opening, settings)
            self._resources = opening.pop_all()

    def _open(self, resources: ExitStack, settings: BaseSettings) -> None:
        options, limits = self.options, self.limits
        toolkit = Toolkit(
            wrappers_in(options.wrappers) if options.extract else [], options.extractors
        )
        if options.reward == "tuples" and not toolkit.may_give_records:
            raise UsageError("reward=tuples needs a wrapper. Name one with the option wrappers.")
        scope = self._open_scope(resources)
        self.renderer = Renderer(scope, limits.max_links) if options.render else None
        self.warehouse = resources.enter_context(
            Warehouse(options.warehouse, create=True, catalogue=options.catalogue)
        )
        mirror = str(options.mirror.resolve()) if options.mirror else None
        self.site = Site(self.warehouse, scope.start_url, mirror)
        if (lock := try_lock(self.warehouse, self.site.lock_name)) is None:
            raise BusyError(
                f"{self.site.lock_name} is already being crawled into {options.warehouse}. "
                "Wait for that crawl to end, or stop it."
            )
        self._lock = lock
        resources.callback(lock.release)
        self._open_frontier(scope)
        self.journal = Journal(self.warehouse, options.to_json(), self.site.id, self.round, mirror)
        resources.callback(self.journal.close)
        self.contents = Contents(self.warehouse, self.journal, scope, limits, mirror)
        per_document = Limits(limits.extract_seconds, limits.extract_megabytes)
        self.intake = Intake(self.warehouse, toolkit, per_document, limits.workers)
        resources.callback(self.intake.close)
        self._tuples = TupleWriter(self.warehouse)
        self.dispatcher = Dispatcher(
            self.frontier,
            limits,
            lambda task, outcome, why: Visit(self, task).declined(outcome, why),
            delay=self.delay,
            live=not mirror,
            obey_robots=settings.getbool("ROBOTSTXT_OBEY"),
        )
        if self._moved_to:
            self._move(self._moved_to)

    def _open_scope(self, resources: ExitStack) -> Scope:
        options = self.options
        url = options.url and without_credentials(options.url)
        self.mirror: archive.Mirror | None = None
        if options.mirror:
            self.mirror = open_any_mirror(options.mirror, url, options.mirror_as_of)
            resources.callback(self.mirror.close)
            url = self.mirror.start_url
        assert url
        return Scope(
            url,
            options.allow,
            options.deny,
            options.offsite_files,
            options.types,
            self.limits.max_url_length,
        )

    def _open_frontier(self, scope: Scope) -> None:
        options = self.options
        self._moved_to = self.site.register()
        if self._moved_to:
            scope.move_to(self._moved_to)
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
        self.frontier = Frontier(scope, strategy, saved)
        self.frontier.begin(time.time())
        self.resumed = saved is not None and not self.frontier.is_recrawl
        self.may_lack_cookies = saved is not None and not self.mirror
        self.round = last.round + self.frontier.is_recrawl if last else 1

    def announce(self) -> None:
        options, url = self.options, self.frontier.scope.start_url
        verb = "Going on with" if self.resumed else "Recrawling" if self.round > 1 else "Crawling"
        pace = f"the mirror {options.mirror}" if self.mirror else f"a delay of {self.delay:g} s"
        self.report.tell(f"{verb} {url} into {options.warehouse}, with {pace}.")
        if not options.allow and not url.startswith("file:"):
            self.report.tell(
                f"Pages are followed over all of {self.dispatcher.home.name}. "
                "Narrow that with --allow PATTERN; limit the requests with --budget N."
            )
        for warning in self.mirror.warnings if self.mirror else ():
            self.report.tell(warning)

    def follows(self, task: Task, url: str) -> bool:
        """Tell whether to follow a redirect. That of the start URL carries the scope with it."""
        if task.entry is None:
            return task.purpose == "robots" or self.frontier.scope.admits_redirect(url)
        if not self.frontier.follow(task.entry, url):
            return False
        if task.first_url == self.frontier.scope.start_url and self.frontier.scope.on_site(url):
            self._move(url)
        return True

    def _move(self, url: str) -> None:
        self._moved_to = url
        self.dispatcher.home = self.dispatcher.host(url)

    def stop(self, outcome: str) -> None:
        self.outcome = self.outcome or outcome

    def fail(self, message: str) -> None:
        self.outcome, self.error = "failed", self.error or message

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """End the crawl on a failure of the warehouse. Memory may then be ahead of the disk, so
        nothing more is committed, and the next run goes on from the last commit."""
        try:
            yield
        except Exception as error:
            self._can_commit = False
            if isinstance(error, OSError):
                error = explained(error, self.options.warehouse)
            elif not isinstance(error, WarehouseError):
                logger.exception("A fault in warehouse-crawler; please report it")
            self.fail(str(error) or type(error).__name__)

    def store(self, reading: Reading) -> None:
        self.report.count(reading)
        self._tuples.add(reading)
        self.commit_if_due()

    def commit_if_due(self) -> None:
        self.report.tally.waiting = len(self.frontier) + self.dispatcher.queued_links
        if self.journal.due or self._tuples.due:
            self.commit(tuples=self._tuples.due)

    def commit(self, *, tuples: bool) -> None:
        """Commit fetches with the frontier's progress: no page is done without its links."""
        if not self._can_commit:
            return
        with self.guarded():
            self.check_lock()
            save = partial(
                self.site.save,
                changes=self.frontier.changes(),
                traps=self.frontier.traps(),
                moved_to=self._moved_to,
            )
            self.journal.commit(save, tally=self.report.tally.to_json())
            if tuples:
                self._tuples.commit()
                self._index_meanwhile()

    def _index(self) -> None:
        # Linking editions is slow beside a replay, and nothing beside a live crawl.
        derived.index(self.warehouse, editions=not self.mirror)

    def _index_meanwhile(self) -> None:
        """Index in a thread that the crawl never waits for: the index commits as it goes."""

        def index() -> None:
            with suppress(WarehouseError, OSError):  # the end of the run tries again, and tells
                self._index()

        if not self.outcome and not (self._indexing and self._indexing.is_alive()):
            self._indexing = threading.Thread(target=index, daemon=True)
            self._indexing.start()

    def check_lock(self) -> None:
        if not self._lock.is_held():
            raise WarehouseError("the lock on this site was lost. Run the same command again.")

    def finish(self, outcome: str) -> None:
        self.stop(outcome)
        self.commit_if_due()
        self.commit(tuples=True)
        tally = self.report.tally
        if self.start_problem and not tally.pages and not tally.files:
            advice = "Check that the mirror holds it." if self.mirror else "Check the address."
            self.fail(f"{self.site.url}: {self.start_problem}. {advice}")
        if self._can_commit and self.options.extract and self.outcome != "interrupted":
            with self.guarded():
                derived.finish(self.warehouse)
                self._index()
        with suppress(WarehouseError):  # a full disk may not even take this
            self.journal.end(self.outcome or outcome, self.error, tally.to_json())
        with suppress(OSError):
            self._resources.close()
        if tally.pages or tally.files or not self.error:
            self.report.summary(self.outcome or outcome, self.round > 1, self.frontier.traps())
        if self.error:
            self.report.tell(f"error: {self.error}")

    @property
    def succeeded(self) -> bool:
        return self.outcome not in ("failed", "interrupted", None)
