"""The table of known links and arms."""

from __future__ import annotations

from array import array
from itertools import islice

from warehouse_crawler.frontier.entries import WAITING, Arm, Entry
from warehouse_crawler.frontier.records import ArmRow, LinkRow, Saved
from warehouse_crawler.frontier.urls import url_key

_FIRST_SLOTS = 1024  # of the index; it is doubled when half full


class _Index:
    """Finds an id by the 64-bit hash of a key, in a tenth of the memory of a `dict` of the keys.

    Among a million keys, the chance that any two have one hash is 1 in 37 million.
    """

    def __init__(self) -> None:
        self._hashes = array("q")  # by id
        self._slots = array("i", [-1]) * _FIRST_SLOTS  # ids, by linear probing

    def _slot(self, hashed: int) -> int:
        slots, hashes = self._slots, self._hashes
        at = hashed % len(slots)
        while (id := slots[at]) >= 0 and hashes[id] != hashed:
            at -= 1  # a negative place counts from the end, and half of the slots are empty
        return at

    def find(self, key: str) -> int:
        """Return the latest id that was given to a key, or -1."""
        return self._slots[self._slot(hash(key))]

    def append(self, key: str) -> None:
        """Give a key the next id."""
        first = len(self._hashes)
        self._hashes.append(hash(key))
        if 2 * first >= len(self._slots):
            first, self._slots = 0, array("i", [-1]) * (2 * len(self._slots))
        for id in range(first, len(self._hashes)):
            self._slots[self._slot(self._hashes[id])] = id


class LinkTable:
    """Every known link and arm, by id and by URL key.

    It notes which have changed, so that a checkpoint saves only those.
    """

    def __init__(self, saved: Saved | None) -> None:
        self.entries: list[Entry] = []  # by id
        self._index = _Index()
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
            entry.arm = self.arms[entry.arm].id  # one object for all its links
            parents.append(row.parent)
        by_id = sorted(self.entries, key=lambda entry: entry.id)
        for entry, parent in zip(self.entries, parents, strict=True):
            entry.source = None if parent is None else by_id[parent]
        self.entries = by_id
        for entry in by_id:
            self._index.append(url_key(entry.url))
            if entry.state == WAITING:
                self._count(entry, 1)
        self._changed_arms = {}

    def find(self, url: str) -> Entry | None:
        """Return the link that has this URL, in any spelling."""
        id = self._index.find(url_key(url))
        return self.entries[id] if id >= 0 else None

    def arm(self, name: str, example: str) -> Arm:
        if (arm := self._arm_named.get(name)) is None:
            arm = self._arm_named[name] = Arm(len(self.arms), name, example)
            self.arms.append(arm)
            self.changed_arm(arm.id)
        return arm

    def create(self, url: str, text: str, arm: Arm, source: Entry | None) -> Entry:
        depth = source.depth + 1 if source else 0
        self.entries.append(entry := Entry(len(self.entries), url, text, arm.id, depth, source))
        self._index.append(url_key(url))
        self._changed[entry.id] = entry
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
