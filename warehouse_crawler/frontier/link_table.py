"""The table of known links and arms."""

from __future__ import annotations

import sys
from itertools import islice

from warehouse_crawler.frontier.entries import WAITING, Arm, Entry
from warehouse_crawler.frontier.records import ArmRow, LinkRow, Saved
from warehouse_crawler.frontier.urls import url_key


class LinkTable:
    """Every known link and arm, by id and by URL key.

    It notes which have changed, so that a checkpoint saves only those.
    """

    def __init__(self, saved: Saved | None) -> None:
        self.entries: list[Entry] = []  # by id
        self.by_key: dict[str, Entry] = {}
        self.arms: list[Arm] = []
        self.waiting = 0
        self._arm_named: dict[str, Arm] = {}
        self._changed: dict[int, Entry] = {}
        self._changed_arms: dict[int, Arm] = {}
        self.start: Entry | None = None
        if saved:
            self._load(saved)
        self.earlier_turns = max((entry.turn for entry in self.entries), default=0)

    def _load(self, saved: Saved) -> None:
        self.arms = [Arm.from_row(row) for row in sorted(saved.arms)]
        self._arm_named = {arm.path: arm for arm in self.arms}
        parents = []
        for row in saved.links:
            self.entries.append(entry := Entry.from_row(row))
            entry.state, entry.family = sys.intern(entry.state), sys.intern(entry.family)
            entry.arm = self.arms[entry.arm].id  # one object for all its links
            parents.append(row.parent)
        by_id = sorted(self.entries, key=lambda entry: entry.id)
        for entry, parent in zip(self.entries, parents, strict=True):
            entry.source = None if parent is None else by_id[parent]
        self.entries = by_id
        for entry in by_id:
            self.by_key[url_key(entry.url)] = entry
            if entry.state == WAITING:
                self._count(entry, 1)
        self._changed_arms = {}

    def arm(self, name: str, example: str) -> Arm:
        if (arm := self._arm_named.get(name)) is None:
            arm = self._arm_named[name] = Arm(len(self.arms), name, example)
            self.arms.append(arm)
            self.changed_arm(arm.id)
        return arm

    def create(self, url: str, text: str, arm: Arm, source: Entry | None) -> Entry:
        entry = Entry(len(self.entries), url, text, arm.id, source=source)
        entry.depth = source.depth + 1 if source else 0
        self.entries.append(entry)
        self.by_key[url_key(url)] = self._changed[entry.id] = entry
        return entry

    def set_state(self, entry: Entry, state: str) -> None:
        if change := (state == WAITING) - (entry.state == WAITING):
            self._count(entry, change)
        entry.state = state
        self._changed[entry.id] = entry

    def _count(self, entry: Entry, change: int) -> None:
        arm = self.changed_arm(entry.arm)
        arm.waiting += change
        self.waiting += change
        if change > 0:
            arm.links.append(entry)
        elif not arm.waiting:
            arm.links.clear()

    def waiting_in(self, arm: int, most: int) -> list[Entry]:
        """Return some waiting links of an arm; other ones at the next call."""
        links = self.arms[arm].links
        taken = (links.popleft() for _ in range(len(links)))
        found = list(islice((e for e in taken if e.state == WAITING and e.arm == arm), most))
        links.extend(found)
        return found

    def reward(self, entry: Entry, change: float) -> None:
        entry.gain += change
        entry.found += change
        self.mark_changed(entry)
        self.changed_arm(entry.arm).total += change

    def mark_changed(self, entry: Entry) -> None:
        self._changed[entry.id] = entry

    def changed_arm(self, arm: int) -> Arm:
        self._changed_arms[arm] = self.arms[arm]
        return self.arms[arm]

    def take_changes(self) -> tuple[list[LinkRow], list[ArmRow]]:
        entries, arms = self._changed.values(), self._changed_arms.values()
        self._changed, self._changed_arms = {}, {}
        return [entry.row() for entry in entries], [arm.row() for arm in arms]
