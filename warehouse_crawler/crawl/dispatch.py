"""Decide which request goes next, and when: the frontier's choice, under each host's rules.

Each host has one request under way at most, and hosts go side by side. A page is chosen only when
the site's own host can take it, so every earlier page's reward is known at each choice. Nothing
can slip past a robots.txt that is still on its way.
"""

from __future__ import annotations

import time
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from warehouse_crawler.crawl.hosts import DOWN_AFTER, SUSPECT_AFTER, Host, Task, host_of, robots_url
from warehouse_crawler.crawl.limits import CrawlLimits
from warehouse_crawler.crawl.robots import LIFETIME, Rules
from warehouse_crawler.frontier import Entry, Frontier


class Declined(NamedTuple):
    """A task that will not be sent."""

    task: Task
    outcome: str  # refused or failed
    why: str


def _is_for_rules(task: Task) -> bool:
    return task.purpose == "robots"


class Dispatcher:
    """Keeps a queue, a delay and the robots.txt rules for each host, and fills the queues from
    the frontier. The site's own host is `home`."""

    now = staticmethod(time.monotonic)

    def __init__(
        self,
        frontier: Frontier,
        limits: CrawlLimits,
        *,
        delay: float,
        live: bool,
        obey_robots: bool,
        may_lack_cookies: bool,
    ) -> None:
        self._frontier, self._limits, self._may_lack_cookies = frontier, limits, may_lack_cookies
        self._delay, self._live, self._obey_robots = delay if live else 0.0, live, obey_robots
        self._hosts: dict[str, Host] = {}
        self._queued_for: dict[str, Host] = {}  # those with a queue
        self._rules: dict[str, Rules | None] = {}  # by robots.txt URL; None while on its way
        self.home = self.host(frontier.scope.start_url)
        self.moved_to: str | None = None  # where the start URL redirects

    def move_home(self, url: str) -> None:
        self.moved_to, self.home = url, self.host(url)

    def host(self, url: str) -> Host:
        name = host_of(url)
        if name not in self._hosts:
            self._hosts[name] = Host(name, self._delay)
        return self._hosts[name]

    def queue(self, task: Task, *, first: bool = False) -> None:
        host = self.host(task.url)
        self._queued_for[host.name] = host
        if first:  # though after robots.txt, for which it may have to wait
            host.queue.insert(len(list(takewhile(_is_for_rules, host.queue))), task)
        else:
            host.queue.append(task)

    def sent(self, task: Task) -> None:
        self.host(task.url).busy += 1

    def settled(self, task: Task) -> None:
        self.host(task.url).busy -= 1

    @property
    def waiting(self) -> int:
        """The number of links in the frontier and of tasks in the queues."""
        return len(self._frontier) + sum(len(host.queue) for host in self._queued_for.values())

    def take_own(self) -> Task | None:
        """Take one of the spider's own requests out of the queues, once the crawl has ended."""
        for host in self._queued_for.values():
            if task := next((each for each in host.queue if each.purpose == "own"), None):
                host.queue.remove(task)
                if not host.queue:
                    del self._queued_for[host.name]
                return task
        return None

    def next(self, *, choose: bool = True) -> Task | Declined | float | None:
        """Return what is due, or the seconds to wait for it, or None when there is no more."""
        now = self.now()
        while not self.home.down:
            if task := self._queued(now):
                return task
            if not choose or self._frontier.dried_up or (entry := self._choose(now)) is None:
                break
            self.queue(Task(entry.url, entry=entry))
        if self.home.down:
            return None
        has_links = len(self._frontier) and not self._frontier.dried_up
        waited_for = (self._hosts if has_links else self._queued_for).values()
        pauses = (host.ready_at - now for host in waited_for if not host.down)
        return min((pause for pause in pauses if pause > 0), default=None)

    def _choose(self, now: float) -> Entry | None:
        if self.home.is_ready(now) and not self.home.queue:
            return self._frontier.choose()
        return self._frontier.choose_file(partial(self._is_idle, now))

    def _is_idle(self, now: float, name: str) -> bool:
        host = self._hosts.get(name.removeprefix("www."))
        return host is None or (host.is_ready(now) and not host.queue)

    def _queued(self, now: float) -> Task | Declined | None:
        while ready := next((h for h in self._queued_for.values() if self._can_go(h, now)), None):
            task = ready.queue.popleft()
            if not ready.queue:
                del self._queued_for[ready.name]
            if found := self._cleared(ready, task, now):
                return found
        return None

    def _can_go(self, host: Host, now: float) -> bool:
        if host.down:
            return host is not self.home  # the site's own links stay in the frontier
        task = host.queue[0]
        # Its robots.txt may have been redirected to a host that is not ready yet.
        awaited = task.purpose != "robots" and self._rules.get(robots_url(task.url), 0) is None
        return host.is_ready(now) and not awaited

    def _cleared(self, host: Host, task: Task, now: float) -> Task | Declined | None:
        """Judge a task by its host's rules. If they are not known yet, queue it behind them."""
        if host.down:
            return Declined(task, "failed", host.down)
        if task.purpose == "robots" or not self._obey_robots or task.url.startswith("file:"):
            return task
        url = robots_url(task.url)
        rules = self._rules.get(url)
        if rules is None or rules.expires < now:
            self._rules[url] = None
            self.queue(task, first=True)
            self.queue(Task(url, "robots"), first=True)
            return None
        if rules.unreachable:
            return Declined(task, "failed", rules.unreachable)
        if not rules.allows(task.url):
            return Declined(task, "refused", "robots.txt forbids it")
        return task

    def learn(self, url: str, rules: Rules) -> bool:
        """Take in the robots.txt at *url*. Return whether it lengthens the delay."""
        self._rules[url] = rules
        host = self.host(url)
        if slowed := self._live and rules.delay > host.delay:
            host.delay = rules.delay
            host.rest(self.now())
        if host.delay > max(self._limits.max_wait, self._delay):
            host.down = (
                f"{url} asks for {host.delay:g} s between requests, more than WAREHOUSE_MAX_WAIT"
            )
        return slowed

    def rules_lost(self, url: str, why: str, *, has_remedy: bool) -> None:
        """Without its robots.txt, a whole origin is out of bounds."""
        self._rules[url] = Rules(self.now() + LIFETIME, unreachable=why)
        if url == robots_url(self.home_url):
            self.home.down = self.home.down or why
            self.home.advice = "" if has_remedy else self.home.advice

    @property
    def home_url(self) -> str:
        return self.moved_to or self._frontier.scope.start_url

    def _is_twin(self, task: Task) -> bool:
        """Tell whether a task asks for the robots.txt of a second origin of its host, such as the
        https or www twin of a link. That origin may be dead while the host is well."""
        if task.purpose != "robots" or task.first_url == robots_url(self.home_url):
            return False
        host = self.host(task.first_url)
        working = (url for url, rules in self._rules.items() if rules and not rules.unreachable)
        return host is self.home or any(host_of(url) == host.name for url in working)

    def rest(self, task: Task) -> None:
        """Start the delay of a task's host."""
        self.host(task.url).rest(self.now())

    def answered(self, task: Task, *, good_page: bool = False) -> None:
        """Note that a host answered as a working host does."""
        host = self.host(task.url)
        host.rest(self.now())
        if task.purpose != "robots":
            host.failures, host.probing = 0, False
        if good_page:
            host.last_good = task.url

    def retry_with_cookies(self, task: Task) -> bool:
        """Once, answer a refusal by visiting the start page and trying again.

        A resumed crawl has not seen that page, which may set a cookie that the site wants.
        """
        host = self.host(task.url)
        if host is not self.home or not self._may_lack_cookies or host.last_good:
            return False
        self._may_lack_cookies = False
        host.rest(self.now())
        self.queue(task, first=True)
        self._probe(host)
        return True

    def troubled(self, task: Task, why: str, wait: float, *, passing: bool) -> bool:
        """Note a failure, which may be *passing*. Return whether the task will be tried again."""
        if not self._live:
            return False
        host = self.host(task.url)
        if not self._is_twin(task):
            host.failures += 1
        elif wait > self._limits.max_wait:
            return False
        probe = task.purpose == "probe"
        backoff = host.backoff(max(host.failures, task.retries + 1)) if passing or probe else 0.0
        backoff = min(backoff, self._limits.max_backoff)
        host.rest(self.now(), max(wait, backoff))
        if wait > self._limits.max_wait:
            host.down = f"{host.name} asks for a pause of {wait:,.0f} s ({why})"
        elif host.failures >= max(DOWN_AFTER, self._limits.retries + 2):
            host.down = (
                f"{host.name} is down or blocks us: {host.failures} failures in a row ({why})"
            )
        again = probe or bool(host.down) or (passing and task.retries < self._retries(task))
        if again:
            task.retries += 1
            self.queue(task, first=True)
        if host.failures >= SUSPECT_AFTER and task.purpose in ("link", "own"):
            self._probe(host)
        return again

    def _retries(self, task: Task) -> int:
        meta = task.request.meta if task.request else {}
        return 0 if meta.get("dont_retry") else meta.get("max_retry_times", self._limits.retries)

    def _probe(self, host: Host) -> None:
        url = host.last_good
        if url is None and host is self.home:
            url = self._frontier.scope.start_url
        if url and not host.probing:
            host.probing = True
            self.queue(Task(url, "probe"), first=True)
