"""The default policy alone, for a caller that has its own scope, duplicate filter and rewards."""

from __future__ import annotations

from warehouse_crawler.frontier.entries import CHOSEN, WAITING, Entry
from warehouse_crawler.frontier.link_table import LinkTable
from warehouse_crawler.frontier.links import Link
from warehouse_crawler.frontier.records import Strategy
from warehouse_crawler.frontier.revisits import Revisits
from warehouse_crawler.frontier.rewards import Rewards


class LinkBandit:
    """Orders links. Unlike `Frontier` it drops none: each link that waits is chosen once."""

    def __init__(self, seed: int = 0) -> None:
        from warehouse_crawler.frontier.auer import Auer  # SciPy is slow to load

        self._table = table = LinkTable(None)
        self._policy = Auer(table, Rewards(Strategy(), table), Revisits(table.entries), seed)

    @property
    def arm_count(self) -> int:
        return len(self._table.arms)

    def entry(self, number: int) -> Entry:
        return self._table.entries[number]

    def add(self, link: Link, page: Entry | None, *, waits: bool = True) -> Entry:
        """Enter a link of *page*. One that does not wait is the caller's to follow."""
        arm = self._table.arm(self._policy.arm_name(link.path, link.url), link.url)
        entry = self._table.create(link.url, link.text, arm, page)
        if waits:
            self._table.set_state(entry, WAITING)
            self._policy.add(entry)
        return entry

    def choose(self) -> Entry | None:
        if entry := self._policy.choose():
            self._table.set_state(entry, CHOSEN)
        return entry

    def followed(self, entry: Entry) -> None:
        """Count a pull of the link's arm. A second call for the same link does nothing."""
        if entry.state == CHOSEN:
            self._table.set_state(entry, "page")
            self._policy.learn(entry)

    def reward(self, entry: Entry, amount: float) -> None:
        """Reward a link that was followed. The links on the way to it get a share."""
        self._table.reward(entry, amount)
        self._policy.correct(entry, amount)
