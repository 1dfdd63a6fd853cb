"""Start each site when it is due, and keep its state in the catalogue."""

from __future__ import annotations

import html
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from dataclasses import asdict, replace
from datetime import UTC, datetime

from warehouse_crawler.analysis.watches import Outbox
from warehouse_crawler.core import clock
from warehouse_crawler.core.errors import BusyError
from warehouse_crawler.recurring import webhook
from warehouse_crawler.recurring.config import Config
from warehouse_crawler.recurring.jobs import Job, Result
from warehouse_crawler.recurring.runners import Start
from warehouse_crawler.recurring.timing import SiteState, Timetable
from warehouse_crawler.store import schedules
from warehouse_crawler.store.locks import Lock, try_lock
from warehouse_crawler.store.warehouse import Warehouse

Tell = Callable[[str], None]
TICK_SECONDS = 1.0  # the wall clock is read afresh each time, since it can be set
REDELIVERY_SECONDS = 300  # a webhook that is down is not asked at every tick


class Runs:
    """The crawls under way: a few at a time, and never two of one host."""

    def __init__(self, start: Start, most: int, tell: Tell) -> None:
        self._start, self._most, self._tell = start, most, tell
        self._jobs: dict[Future[Result], tuple[Job, datetime]] = {}

    def __len__(self) -> int:
        return len(self._jobs)

    def try_start(self, job: Job) -> bool:
        taken = {running.lock_name for running, _ in self._jobs.values()}
        if len(self) >= self._most or job.lock_name in taken:
            return False
        self._tell(f"{clock.now()} {job.name}: started")
        self._jobs[self._start(job)] = job, datetime.now(UTC)
        return True

    def ended(self) -> list[tuple[Job, datetime, Result]]:
        """Wait a moment, and return the jobs that are over, each with its start."""
        if not self._jobs:
            time.sleep(TICK_SECONDS)
        over = []
        for future in wait(self._jobs, TICK_SECONDS, FIRST_COMPLETED).done:
            job, started = self._jobs.pop(future)
            try:
                result = future.result()
            except Exception as error:  # such as a cluster that has lost its workers
                result = Result("killed", f"{type(error).__name__}: {error}")
            lines = result.said.splitlines() or [f"error: {result.error}"]
            self._tell(f"{clock.now()} {job.name}: {result.outcome}\n  " + "\n  ".join(lines))
            over.append((job, started, result))
        return over


def crawl_now(jobs: Iterable[Job], runs: Runs) -> bool:
    """Crawl every site once, whatever its schedule. Tell whether all went well."""
    waiting, well = list(jobs), True
    while waiting or runs:
        waiting = [job for job in waiting if not runs.try_start(job)]
        well &= not [result for _, _, result in runs.ended() if result.error]
    return well


class Schedule:
    """Starts the sites of a Config when they are due, and tells the webhook how each run ended.

    A run that is cut short stays due.
    """

    def __init__(self, config: Config, warehouse: Warehouse, runs: Runs, tell: Tell) -> None:
        self._config, self._warehouse, self._runs, self._tell = config, warehouse, runs, tell
        self._timetables: dict[str, Timetable] = {}
        self._states: dict[str, SiteState] = {}
        self._outbox, self._deliver_at = Outbox(warehouse), 0.0
        self.went_well = True

    def once(self) -> None:
        """Run what is due now."""
        with self._locked() as lock:
            waiting = self._due()
            while waiting or self._runs:
                waiting = self._step(lock, waiting)
            self._deliver()

    def follow(self, latest: Callable[[], Config | None]) -> None:
        """Run each site whenever it is due, for as long as *latest* gives a list of sites."""
        with self._locked() as lock:
            while config := latest():
                if config is not self._config:
                    self._config = config
                    self._load()
                self._step(lock, self._due())

    @contextmanager
    def _locked(self) -> Iterator[Lock]:
        if (lock := try_lock(self._warehouse, schedules.LOCK)) is None:
            raise BusyError(f"another schedule is running on {self._warehouse.folder}.")
        try:
            self._load()
            for name in self._states.keys() - self._due():
                self._tell(f"{name}: next run {self._states[name].next_run}")
            yield lock
        finally:
            lock.release()

    def _step(self, lock: Lock, due: list[str]) -> list[str]:
        """Start what can start, take in what has ended, and return what must still wait."""
        if not lock.is_held():
            raise BusyError("the schedule lost its lock. Start it again.")
        waiting = [name for name in due if not self._start(name)]
        for job, started, result in self._runs.ended():
            if job.name in self._states:
                self._end(job.name, started, result)
        self._deliver()
        return waiting

    def _load(self) -> None:
        sites, stored = self._config.sites, schedules.load(self._warehouse)
        running = {name for name, state in self._states.items() if state.running}
        self._timetables = {name: site.timetable for name, site in sites.items() if site.timetable}
        self._states = {}
        schedules.forget(self._warehouse, stored.keys() - self._timetables.keys())
        for name in self._timetables:
            self._save(name, replace(SiteState(**stored.get(name, {})), running=name in running))

    def _save(self, name: str, state: SiteState) -> None:
        state = state.planned(self._timetables[name], datetime.now(UTC))
        if state != self._states.get(name):
            self._states[name] = state
            schedules.save(self._warehouse, name, asdict(state))

    def _due(self) -> list[str]:
        """List the sites that are due, the longest overdue first."""
        for name, state in self._states.items():
            self._save(name, state)
        now, states = datetime.now(UTC), self._states
        due = [name for name, each in states.items() if each.is_due(now) and not each.running]
        return sorted(due, key=lambda name: states[name].next_run or "")

    def _start(self, name: str) -> bool:
        if started := self._runs.try_start(self._config.sites[name].job):
            self._save(name, replace(self._states[name], running=True))
        return started

    def _end(self, name: str, started: datetime, result: Result) -> None:
        error = result.error or ("it was interrupted" if result.outcome == "interrupted" else None)
        state = self._states[name].ended(started, datetime.now(UTC), result.outcome, error)
        self.went_well &= not error
        if self._config.webhook or self._outbox.is_used():
            events, announced = webhook.events_of(self._warehouse, name, state, result.site)
            for event in events if self._outbox.is_used() else ():
                self._outbox.queue("warehouse-crawler", html.unescape(event["text"]))
            outbox = (
                [*state.outbox, *events][-webhook.KEPT_EVENTS :] if self._config.webhook else []
            )
            state = replace(state, outbox=outbox, announced=announced)
            self._deliver_at = 0.0
        self._save(name, state)

    def _deliver(self) -> None:
        """Send the webhook and the addresses what they have not had. The rest is kept for later."""
        url, now = self._config.webhook, time.monotonic()
        if now < self._deliver_at:
            return
        self._deliver_at = now + REDELIVERY_SECONDS
        self.went_well &= self._outbox.deliver(self._tell)
        for name, state in self._states.items():
            if url and state.outbox:
                left, trouble = webhook.post(url, state.outbox)
                self._save(name, replace(state, outbox=left))
                if trouble:
                    self.went_well = False
                    self._tell(f"error: the webhook was not told ({trouble}). It will be later.")
