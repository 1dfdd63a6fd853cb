"""The links that a crawl knows, and which to request next."""

from __future__ import annotations

import math
import random
import re
from collections import deque
from collections.abc import Iterable

from warehouse_crawler.filetypes import type_in_name
from warehouse_crawler.frontier.entries import ALIAS, CHOSEN, IDLE, WAITING, Arm, Entry
from warehouse_crawler.frontier.links import Link
from warehouse_crawler.frontier.records import ArmRow, Changes, Outcome, Saved, Strategy, Trap
from warehouse_crawler.frontier.scope import Scope
from warehouse_crawler.frontier.urls import file_name, url_key

POLICIES = ("auer", "auer-plain", "thompson", "dom", "bfs", "dfs", "random")
REWARDS = ("files", "quality", "tuples")


class Frontier:
    def __init__(self, scope: Scope, strategy: Strategy, saved: Saved | None = None) -> None:
        self.scope, self.strategy = scope, strategy
        self.is_recrawl = self.dried_up = False
        self._entries: dict[str, Entry] = {}
        self._arms: list[Arm] = []
        self._arm_of: dict[str, Arm] = {}
        self._files: deque[Entry] = deque()
        self._pages: dict[int, deque[Entry]] = {}
        self._random = random.Random(strategy.seed)
        self._dirty: dict[int, Entry] = {}
        self._dirty_arms: dict[int, Arm] = {}
        self._hops: dict[int, list[str]] = {}
        self._waiting = self._pulls = 0
        if saved:
            for row in sorted(saved.arms):
                arm = Arm(row.id, row.path, row.pulls, row.estimate, 0, row.example)
                self._arms.append(arm)
                self._arm_of[arm.path] = arm
            by_id: dict[int | None, Entry] = {}
            for link in sorted(saved.links):
                entry = by_id[link.id] = self._entries[url_key(link.url)] = Entry.from_row(link)
                entry.source = by_id.get(link.parent)
                if entry.state == WAITING:
                    self._queue(entry)

    def __len__(self) -> int:
        return self._waiting

    def begin(self, now: float = 0.0) -> None:
        self.is_recrawl = bool(self._entries) and not self._waiting
        for entry in self._entries.values():
            if entry.state == "failed" or (self.is_recrawl and entry.state != ALIAS):
                self._queue(entry)
            elif self.is_recrawl:
                entry.state = IDLE
        if url_key(self.scope.start_url) not in self._entries:
            self._queue(self._new(Link(self.scope.start_url, "start"), None))

    def add_sitemaps(self, urls: Iterable[str]) -> None:
        for url in urls:
            self._see(Link(url, "sitemap", hint="sitemap"), None)

    def choose(self) -> Entry | None:
        while self._files or self._pages:
            if self._files:
                entry = self._files.popleft()
            else:
                arm = max(self._pages, key=self._score)
                entry = self._pages[arm].popleft()
                if not self._pages[arm]:
                    del self._pages[arm]
            if entry.state == WAITING:
                self._leave(entry, CHOSEN)
                return entry
        return None

    def _score(self, arm_id: int) -> float:
        if self.strategy.policy == "bfs":
            return -self._pages[arm_id][0].id
        if self.strategy.policy == "random":
            return self._random.random()
        arm = self._arms[arm_id]
        return arm.estimate + 0.2 * math.sqrt(math.log(self._pulls + 1) / (arm.pulls + 0.1))

    def follow(self, entry: Entry, url: str) -> bool:
        if entry.url == self.scope.start_url:
            self.scope.move_to(url)
        hops = self._hops.setdefault(entry.id, [entry.url])
        hops.append(url)
        known = self._entries.get(url_key(url))
        if hops.count(url) > 2 or not self.scope.admits_redirect(url):
            return False
        return known is None or known is entry or known.state in (WAITING, IDLE)

    def done(self, entry: Entry, outcome: Outcome) -> None:
        self._hops.pop(entry.id, None)
        entry.state = outcome.kind
        entry.final = outcome.url if outcome.url != entry.url else ""
        self._dirty[entry.id] = entry
        if entry.final and outcome.kind in ("page", "file"):
            twin = self._entries.get(url_key(outcome.url))
            if twin is None:
                self._new(Link(outcome.url, "redirect"), entry).state = ALIAS
            elif twin.state in (WAITING, IDLE):
                self._leave(twin, ALIAS)
        found = 0
        if outcome.kind == "sitemap" or self.scope.on_site(outcome.url):
            found = sum(self._see(link, entry) for link in outcome.links)
        arm = self._dirty_arms[entry.arm] = self._arms[entry.arm]
        arm.pulls += 1
        self._pulls += 1
        arm.estimate += (math.log1p(found) - arm.estimate) / arm.pulls

    def extracted(self, entry: Entry, tuples: int, wrapper_tuples: int) -> None:
        pass

    def arms(self) -> list[ArmRow]:
        return sorted((arm.row() for arm in self._arms), key=lambda arm: -arm.estimate)

    def traps(self) -> list[Trap]:
        return []

    def changes(self) -> Changes:
        links, arms = self._dirty.values(), self._dirty_arms.values()
        self._dirty, self._dirty_arms = {}, {}
        return Changes([entry.row() for entry in links], [arm.row() for arm in arms], None)

    def _see(self, link: Link, source: Entry | None) -> bool:
        link.url = self.scope.placed(link.url)
        if url_key(link.url) in self._entries:
            return False
        sitemap = link.hint == "sitemap"
        as_file = sitemap or bool(type_in_name(file_name(link.url)))
        if not self.scope.admits(link.url, as_file):
            return False
        if not sitemap and self.scope.unwanted(link.url):
            return False
        entry = self._new(link, source)
        entry.expects_file, entry.is_sitemap = as_file and not sitemap, sitemap
        self._queue(entry)
        return entry.expects_file

    def _new(self, link: Link, source: Entry | None) -> Entry:
        path = re.sub(r"#\S+|\d+", "", link.path)
        if path not in self._arm_of:
            self._arm_of[path] = Arm(len(self._arms), path, example=link.url)
            self._arms.append(self._arm_of[path])
        arm = self._arm_of[path]
        depth = source.depth + 1 if source else 0
        entry = Entry(len(self._entries), link.url, link.text, arm.id, depth, source)
        self._entries[url_key(link.url)] = self._dirty[entry.id] = entry
        self._dirty_arms[arm.id] = arm
        return entry

    def _queue(self, entry: Entry) -> None:
        if entry.state != WAITING:
            entry.state = WAITING
            self._dirty[entry.id] = entry
        self._waiting += 1
        self._arms[entry.arm].waiting += 1
        if entry.expects_file:
            self._files.append(entry)
        else:
            self._pages.setdefault(entry.arm, deque()).append(entry)

    def _leave(self, entry: Entry, state: str) -> None:
        if entry.state == WAITING:
            self._waiting -= 1
            self._arms[entry.arm].waiting -= 1
        entry.state = state
        self._dirty[entry.id] = entry
