"""Decide which request goes next, and when: the frontier's choice, under each host's rules.

One request is under way at a time, and a link is chosen only when its turn has come. So every
earlier reward is known at each choice, the budget is exact, and nothing can slip past a
robots.txt that is still on its way.
"""

from __future__ import annotations

from collections.abc import Callable

from warehouse_crawler.crawl.hosts import DOWN_AFTER, SUSPECT_AFTER, Host, Task, host_of, robots_url
from warehouse_crawler.crawl.limits import CrawlLimits
from warehouse_crawler.crawl.robots import LIFETIME, Rules
from warehouse_crawler.frontier import Frontier

Decline = Callable[[Task, str, str], None]  # a task that is not sent: "refused" or "failed", why


class Dispatcher:
    def __init__(
        self,
        frontier: Frontier,
        limits: CrawlLimits,
        decline: Decline,
        *,
        delay: float,
        live: bool,
        obey_robots: bool,
    ) -> None:
        self._frontier, self._limits, self._decline = frontier, limits, decline
        self._delay, self._live, self._obey_robots = delay if live else 0.0, live, obey_robots
        self._hosts: dict[str, Host] = {}
        self._busy: dict[str, Host] = {}  # those with a queue
        self._rules: dict[str, Rules | None] = {}  # by robots.txt URL; None while on its way
        self.home = self.host(frontier.scope.start_url)

    def host(self, url: str) -> Host:
        name = host_of(url)
        if name not in self._hosts:
            self._hosts[name] = Host(name, self._delay)
        return self._hosts[name]

    def queue(self, task: Task, *, first: bool = False) -> None:
        host = self.host(task.url)
        self._busy[host.name] = host
        (host.queue.appendleft if first else host.queue.append)(task)

    @property
    def queued_links(self) -> int:
        return sum(len(host.queue) for host in self._busy.values())

    def next(self, now: float, *, choose: bool = True) -> Task | float | None:
        """Return the task to send, or the time to ask again, or None when there is no more."""
        while not self.home.down:
            if task := self._queued(now):
                return task
            if not choose or self.home.ready_at > now or self.home.queue:
                break
            if self._frontier.dried_up or (entry := self._frontier.choose()) is None:
                break
            self.queue(Task(entry.url, entry=entry))
        if self.home.down:
            return None
        waited_for = list(self._busy.values())
        if len(self._frontier) and not self._frontier.dried_up:
            waited_for.append(self.home)
        return min((host.ready_at for host in waited_for if host.ready_at > now), default=None)

    def _queued(self, now: float) -> Task | None:
        while ready := next((h for h in self._busy.values() if self._can_go(h, now)), None):
            task = ready.queue.popleft()
            if not ready.queue:
                del self._busy[ready.name]
            if self._cleared(ready, task, now):
                return task
        return None

    def _can_go(self, host: Host, now: float) -> bool:
        if host.down:
            return host is not self.home  # the site's own links stay in the frontier
        task = host.queue[0]
        # Its robots.txt may have been redirected to a host that is not ready yet.
        awaited = task.purpose != "robots" and self._rules.get(robots_url(task.url), 0) is None
        return host.ready_at <= now and not awaited

    def _cleared(self, host: Host, task: Task, now: float) -> bool:
        """Tell whether a task may be sent now; if not, deal with it."""
        if host.down:
            self._decline(task, "failed", host.down)
            return False
        if task.purpose == "robots" or not self._obey_robots or task.url.startswith("file:"):
            return True
        url = robots_url(task.url)
        rules = self._rules.get(url)
        if rules is None or rules.expires < now:
            self._rules[url] = None
            self.queue(task, first=True)
            self.queue(Task(url, "robots"), first=True)
        elif rules.unreachable:
            self._decline(task, "failed", rules.unreachable)
        elif not rules.allows(task.url):
            self._decline(task, "refused", "robots.txt forbids it")
        else:
            return True
        return False

    def learn(self, url: str, rules: Rules, now: float) -> None:
        """Take in the robots.txt at *url*."""
        self._rules[url] = rules
        host = self.host(url)
        if self._live and rules.delay > host.delay:
            host.delay = rules.delay
            host.rest(now)
        if host.delay > max(self._limits.max_wait, self._delay):
            host.down = (
                f"{url} asks for {host.delay:g} s between requests, more than WAREHOUSE_MAX_WAIT"
            )

    def rules_lost(self, url: str, why: str, now: float) -> None:
        """Without its robots.txt, a whole host is out of bounds."""
        self._rules[url] = Rules(now + LIFETIME, unreachable=why)
        if self.host(url) is self.home:
            self.home.down = self.home.down or why

    def answered(self, task: Task, now: float, *, good_page: bool = False) -> None:
        """Note that a host answered as a working host does."""
        host = self.host(task.url)
        host.rest(now)
        if task.purpose != "robots":
            host.failures, host.probing = 0, False
        if good_page:
            host.last_good = task.url

    def troubled(self, task: Task, now: float, why: str, wait: float, *, passing: bool) -> bool:
        """Note a failure, which may be *passing*. Return whether the task will be tried again."""
        if not self._live:
            return False
        host = self.host(task.url)
        host.failures += 1
        probe = task.purpose == "probe"
        backoff = min(host.backoff, self._limits.max_backoff) if passing or probe else 0.0
        host.rest(now, max(wait, backoff))
        if wait > self._limits.max_wait:
            host.down = f"{host.name} asks for a pause of {wait:,.0f} s ({why})"
        elif host.failures >= max(DOWN_AFTER, self._limits.retries + 2):
            host.down = (
                f"{host.name} is down or blocks us: {host.failures} failures in a row ({why})"
            )
        again = probe or bool(host.down) or (passing and task.retries < self._limits.retries)
        if again:
            task.retries += 1
            self.queue(task, first=True)
        if host.failures >= SUSPECT_AFTER and task.purpose == "link":
            self.probe(host)
        return again

    def probe(self, host: Host) -> None:
        url = host.last_good
        if url is None and host is self.home:
            url = self._frontier.scope.start_url
        if url and not host.probing:
            host.probing = True
            self.queue(Task(url, "probe"), first=True)
