"""Order the links that wait: the start page, data files, catalogues, the policy's choice."""

from __future__ import annotations

import heapq
import math
from collections import deque
from collections.abc import Callable, Iterable, Sequence

from warehouse_crawler.frontier.entries import WAITING, Entry
from warehouse_crawler.frontier.link_table import LinkTable
from warehouse_crawler.frontier.policies import Policy
from warehouse_crawler.frontier.rewards import Rewards
from warehouse_crawler.frontier.urls import split

# In a recrawl, one choice in so many goes to the link that has waited longest, so none starves.
FAIR_TURN = 20


class LinkQueue:
    """The priority queue of waiting links. It passes on to the policy all but the data files."""

    def __init__(self, table: LinkTable, policy: Policy, rewards: Rewards) -> None:
        self.policy = policy
        self._table, self._rewards = table, rewards
        # For each host, a heap of the links that go before any page.
        self._first: dict[str, list[tuple[float, int]]] = {}
        self._by_wait: deque[Entry] = deque()
        self._fair_turn = _next_fair_turn(table.earlier_turns - 1)

    @property
    def has_files(self) -> bool:
        return bool(self._first)

    def add(self, entry: Entry) -> None:
        if entry.state != WAITING:
            self._table.set_state(entry, WAITING)
        if entry is self._table.start:  # it may set a cookie that the rest needs
            self._put_first(entry, math.inf)
        elif entry.expects_file and not entry.visits and self._rewards.goes_first(entry):
            self._put_first(entry, self._rewards.expected(entry))
        elif entry.is_listing and self._rewards.goes_first(entry):  # after the files in sight
            self._put_first(entry, -math.inf)
        else:
            self.policy.add(entry)

    def _put_first(self, entry: Entry, worth: float) -> None:
        heapq.heappush(self._first.setdefault(split(entry.url).host, []), (-worth, entry.id))

    def _take_first(self, hosts: Iterable[str]) -> Entry:
        host = min(hosts, key=lambda host: self._first[host][0])
        _, id = heapq.heappop(self._first[host])
        if not self._first[host]:
            del self._first[host]
        return self._table.entries[id]

    def next_file(self, is_ready: Callable[[str], bool]) -> Entry | None:
        """Return the best of the links that go before any page, among the hosts that are ready."""
        while hosts := list(filter(is_ready, self._first)):
            if (entry := self._take_first(hosts)).state == WAITING:
                return entry
        return None

    def add_known(self, entries: Sequence[Entry]) -> None:
        """Add what earlier runs left, so that neither revisits nor new links can starve."""
        for entry in entries:
            self.add(entry)
        if any(entry.visits for entry in entries):
            self._by_wait.extend(sorted(entries, key=_waiting_since))

    def next(self, turn: int) -> Entry | None:
        while self._table.waiting:
            if self._first:
                entry = self._take_first(self._first)
            elif self._by_wait and turn >= self._fair_turn:
                self.policy.withdraw(entry := self._by_wait.popleft())
                if entry.state == WAITING:
                    self._fair_turn = _next_fair_turn(turn)
            elif (chosen := self.policy.choose()) is None:
                break
            else:
                entry = chosen
            if entry.state == WAITING:
                return entry
        return None

    def set_worth(self, entry: Entry, worth: float) -> None:
        """Set a document's worth, and correct the reward of the link that is credited for it."""
        if change := worth - entry.worth:
            entry.worth = worth
            self._table.mark_changed(entry)
            if credited := self._rewards.credited(entry):
                self._table.reward(credited, change)
                self.policy.correct(credited, change)


def _next_fair_turn(turn: int) -> int:
    return (turn // FAIR_TURN + 1) * FAIR_TURN


def _waiting_since(entry: Entry) -> int:
    return entry.turn if entry.visits else entry.source.turn if entry.source else 0
