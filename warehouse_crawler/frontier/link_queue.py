"""Order the links that wait: the start page, then data files, then the policy's choice."""

from __future__ import annotations

import heapq
from collections import deque
from collections.abc import Sequence

from warehouse_crawler.frontier.entries import WAITING, Entry
from warehouse_crawler.frontier.link_table import Ledger
from warehouse_crawler.frontier.policies import Policy
from warehouse_crawler.frontier.rewards import Rewards

FAIR_TURN = 20  # while revisits compete, one choice in so many goes to the longest wait


class Agenda:
    def __init__(self, ledger: Ledger, policy: Policy, rewards: Rewards) -> None:
        self.policy = policy
        self._ledger, self._rewards = ledger, rewards
        self._ahead: list[tuple[float, int]] = []  # a heap
        self._by_wait: deque[Entry] = deque()
        self._fair_turn = _next_fair_turn(ledger.earlier_turns - 1)

    @property
    def has_files(self) -> bool:
        return bool(self._ahead)

    def add(self, entry: Entry) -> None:
        if entry.state != WAITING:
            self._ledger.set_state(entry, WAITING)
        if entry is self._ledger.start:  # it may set a cookie that the rest needs
            heapq.heappush(self._ahead, (-1e9, entry.id))
        elif entry.expects_file and not entry.visits and self._rewards.goes_first(entry):
            heapq.heappush(self._ahead, (-self._rewards.expected(entry), entry.id))
        else:
            self.policy.add(entry)

    def add_known(self, entries: Sequence[Entry]) -> None:
        """Add what earlier runs left, so that neither revisits nor new links can starve."""
        for entry in entries:
            self.add(entry)
        if any(entry.visits for entry in entries):
            self._by_wait.extend(sorted(entries, key=_waiting_since))

    def next(self, turn: int) -> Entry | None:
        while self._ledger.waiting:
            if self._ahead:
                entry = self._ledger.entries[heapq.heappop(self._ahead)[1]]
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

    def settle(self, entry: Entry, worth: float) -> None:
        """Set a link's own worth, and pass the difference on to the link that earned it."""
        if change := worth - entry.worth:
            entry.worth = worth
            self._ledger.touch(entry)
            if earner := self._rewards.earner(entry):
                self._ledger.reward(earner, change)
                self.policy.correct(earner, change)


def _next_fair_turn(turn: int) -> int:
    return (turn // FAIR_TURN + 1) * FAIR_TURN


def _waiting_since(entry: Entry) -> int:
    return entry.turn if entry.visits else entry.source.turn if entry.source else 0
