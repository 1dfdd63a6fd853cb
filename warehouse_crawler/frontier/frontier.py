"""The links that a crawl knows, and which to request next."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any

from warehouse_crawler.core.errors import WarehouseError
from warehouse_crawler.frontier import policies
from warehouse_crawler.frontier.admission import Intake
from warehouse_crawler.frontier.classifier import Classifier
from warehouse_crawler.frontier.entries import (
    ALIAS,
    CHOSEN,
    DEAD_ENDS,
    DROPPED,
    IDLE,
    WAITING,
    Entry,
)
from warehouse_crawler.frontier.link_queue import Agenda
from warehouse_crawler.frontier.link_table import Ledger
from warehouse_crawler.frontier.links import Link
from warehouse_crawler.frontier.records import ArmRow, Changes, Outcome, Saved, Strategy, Trap
from warehouse_crawler.frontier.redirects import Habits
from warehouse_crawler.frontier.revisits import Revisits
from warehouse_crawler.frontier.rewards import Rewards
from warehouse_crawler.frontier.scope import Scope
from warehouse_crawler.frontier.traps import Traps
from warehouse_crawler.frontier.urls import resolve, split, url_key

VERSION = 1  # of the saved state
LARGE_SITE = 2000  # links visited


class Frontier:
    """Call `begin`, then `choose` and `done` in turn; save `changes` to be able to resume."""

    def __init__(self, scope: Scope, strategy: Strategy, saved: Saved | None = None) -> None:
        self.scope, self.strategy = scope, strategy
        self.is_recrawl = False
        self._saved_state = saved.state if saved else None
        state = _read_state(self._saved_state)
        self._ledger = ledger = Ledger(saved)
        self._classifier = Classifier(state.get("classifier", {}))
        self._traps = Traps(state.get("traps", {}))
        self._habits = Habits(state.get("habits", {}))
        self._rewards = Rewards(strategy, ledger)
        self._revisits = Revisits(ledger.entries)
        self._policy = self._make_policy()
        self._agenda = Agenda(ledger, self._policy, self._rewards)
        self._intake = Intake(
            scope, ledger, self._agenda, self._classifier, self._revisits, self._traps
        )
        self._hops: dict[int, list[str]] = {}
        self._turn = ledger.earlier_turns
        self._fruitless = 0
        self._may_guess_sitemap = False

    def _make_policy(self) -> policies.Policy:
        if self.strategy.policy != "auer":
            return policies.SIMPLE[self.strategy.policy](self.strategy.seed)
        from warehouse_crawler.frontier.auer import Auer  # SciPy is slow to load

        return Auer(self._ledger, self._rewards, self._revisits, self.strategy.seed)

    def __len__(self) -> int:
        """The number of links that wait."""
        return self._ledger.waiting

    @property
    def dried_up(self) -> bool:
        """Whether the last `patience` requests found nothing, and no data file is in sight."""
        patience = self.strategy.patience
        return patience is not None and self._fruitless >= patience and not self._agenda.has_files

    def arms(self) -> list[ArmRow]:
        """All arms, the best first."""
        return sorted((arm.row() for arm in self._ledger.arms), key=lambda arm: -arm.estimate)

    def traps(self) -> list[Trap]:
        return self._traps.found()

    def changes(self) -> Changes:
        """Return what has changed since the last call."""
        learned = {"classifier": self._classifier.weights, "habits": self._habits.seen}
        state = json.dumps({"version": VERSION, **learned, "traps": self._traps.state()}).encode()
        is_same, self._saved_state = state == self._saved_state, state
        return Changes(*self._ledger.drain(), None if is_same else state)

    def begin(self, now: float = 0.0) -> None:
        """Start, resume or recrawl. *now* is in seconds since 1970."""
        ledger, url = self._ledger, self.scope.start_url
        self._revisits.now = now
        known = list(ledger.entries)
        ledger.start = next((entry for entry in known if entry.url == url), None)
        if ledger.start is None:
            ledger.start = ledger.create(url, "", ledger.arm("start", url), None)
            self._agenda.add(ledger.start)
        elif ledger.start.final:
            self.scope.move_to(ledger.start.final)
        for entry in known:
            if entry.state in (WAITING, IDLE):
                state = WAITING if self._intake.is_wanted(entry) else IDLE
                if state != entry.state:
                    ledger.set_state(entry, state)
        self.is_recrawl = not ledger.waiting
        visited = sorted((entry for entry in known if entry.visits), key=lambda entry: entry.turn)
        self._traps.sessions.remember(visited)
        if pages := [entry for entry in visited if not entry.expects_file]:
            self._policy.restore(pages)
        self._agenda.add_known([entry for entry in known if self._is_due(entry)])

    def _is_due(self, entry: Entry) -> bool:
        if entry.state in (WAITING, IDLE, ALIAS, DROPPED):
            return entry.state == WAITING
        is_due = self.is_recrawl or entry.state == "failed" or self._revisits.is_due(entry)
        return is_due and self._intake.is_wanted(entry)

    def add_sitemaps(self, urls: Iterable[str]) -> None:
        """Take the sitemaps that robots.txt names."""
        links = [Link(url, "sitemap", hint="sitemap") for url in urls]
        self._may_guess_sitemap = not links
        for entry in self._intake.take(links, None):
            self._agenda.add(entry)

    def _guess_sitemap(self) -> None:
        start = self._ledger.start
        if start and start.state == "page":
            self.add_sitemaps(filter(None, [resolve(start.final or start.url, "/sitemap.xml")]))

    def choose(self) -> Entry | None:
        """Return the next link to request, or None if none waits."""
        entry = self._next()
        # The usual place of a sitemap is worth a request on a large site, or one that gave nothing.
        if self._may_guess_sitemap and (self._turn >= LARGE_SITE or not (entry or self._earned())):
            self._guess_sitemap()
        return entry or self._next()

    def _earned(self) -> bool:
        return any(arm.total > 0.001 for arm in self._ledger.arms)

    def _next(self) -> Entry | None:
        while entry := self._agenda.next(self._turn):
            is_start, is_new = entry is self._ledger.start, not entry.visits
            if not is_start and self._traps.catches(entry):
                self._ledger.set_state(entry, DROPPED)
                self._agenda.settle(entry, 0.0)
            elif is_new and entry.expects_file and not self._intake.looks_like_file(entry):
                self._demote(entry)
            else:
                if not is_start:
                    self._habits.respell(entry)
                self._ledger.set_state(entry, CHOSEN)
                return entry
        return None

    def _demote(self, entry: Entry) -> None:
        """Treat as a page a link whose like have turned out to be pages."""
        entry.expects_file = False
        self._agenda.settle(entry, 0.0)
        self._ledger.set_state(entry, IDLE)
        if self._intake.is_wanted(entry):
            self._agenda.add(entry)

    def follow(self, entry: Entry, url: str) -> bool:
        """Whether to follow a redirect of *entry* to *url*."""
        hops = self._hops.setdefault(entry.id, [entry.url])
        hops.append(url)
        if hops.count(url) > 2:  # a server may send us back once, having set a cookie
            return False
        if entry is self._ledger.start:
            self.scope.move_to(url)
            return self.scope.reachable(url)
        if not self.scope.admits_redirect(url):
            return False
        known = self._ledger.by_key.get(key := url_key(url))
        if known is None or key == url_key(entry.url):
            return True
        if known.state == ALIAS:
            return url_key(entry.final) == key
        if known.state in DEAD_ENDS:
            return known.url != url
        return known.state in (IDLE, DROPPED) or (known.state == WAITING and not known.visits)

    def done(self, entry: Entry, outcome: Outcome) -> None:
        """Take in what came of a chosen link."""
        self._hops.pop(entry.id, None)
        self._fruitless += outcome.requests
        self._ledger.set_state(entry, outcome.kind)
        entry.gain, entry.visited_at = 0.0, outcome.at or self._revisits.now
        if not entry.visits and outcome.kind != "file":
            self._agenda.settle(entry, 0.0)
        new = [] if outcome.kind in ("failed", "refused") else self._visit(entry, outcome)
        if outcome.kind != "refused":
            arm = self._ledger.touch_arm(entry.arm)
            arm.pulls += 1
            arm.bytes += outcome.size
            self._rewards.note_size(arm.id)
            self._policy.learn(entry)
        for each in new:
            self._agenda.add(each)
        if entry.spare and outcome.kind != "page":
            self._intake.try_spelling(entry, entry.spare, entry.source)

    def extracted(self, entry: Entry, tuples: int, wrapper_tuples: int) -> None:
        """Correct a document's worth by what extraction found in it."""
        worth = self._rewards.of_extraction(entry, tuples, wrapper_tuples)
        if worth > entry.worth:
            self._fruitless = 0
        self._agenda.settle(entry, worth)

    def _visit(self, entry: Entry, outcome: Outcome) -> list[Entry]:
        self._turn += 1
        entry.turn = self._turn
        self._note_redirect(entry, outcome)
        is_ours = self.scope.on_site(outcome.url) or (entry.is_sitemap and outcome.kind != "page")
        self._intake.classify(entry, outcome)
        self._habits.observe(entry, outcome)
        new = []
        if outcome.kind == "file":
            self._take_file(entry, outcome)
        elif is_ours:
            new = self._take_links(entry, outcome)
        if entry.visits:
            changed = bool(outcome.changed or new)
            entry.changes += changed
            entry.quiet = 0 if changed else entry.quiet + 1
        entry.visits += 1
        return new

    def _note_redirect(self, entry: Entry, outcome: Outcome) -> None:
        """Mark where a redirect led as seen. Not before now: a kill on the way would lose it."""
        ledger, before = self._ledger, entry.final
        entry.final = outcome.url if outcome.url != entry.url else ""
        former = ledger.by_key.get(url_key(before)) if before and before != entry.final else None
        if former and former.state == ALIAS:
            ledger.set_state(former, IDLE)
            former.source = None if former.source is entry else former.source
        if entry.final and outcome.kind in ("page", "file", "sitemap"):
            twin = ledger.by_key.get(url_key(outcome.url))
            twin = twin or ledger.create(outcome.url, "", ledger.arms[entry.arm], entry)
            if twin.state in (WAITING, IDLE, DROPPED):
                self._policy.withdraw(twin)
                ledger.set_state(twin, ALIAS)
                self._agenda.settle(twin, twin.worth if twin.visits else 0.0)

    def _take_file(self, entry: Entry, outcome: Outcome) -> None:
        original = self._traps.original_of(entry, outcome)
        # Two names for the same bytes are two files; one name under another query is not.
        is_repeat = original is not None and split(original.url).path == split(entry.url).path
        worth = 0.0 if is_repeat else self._rewards.of_file(entry, outcome.file_type, outcome.size)
        self._traps.observe_file(entry, outcome, is_new=not entry.visits and original is None)
        if not entry.visits:
            self._agenda.settle(entry, worth)
        if worth and (outcome.changed or not entry.visits):
            self._ledger.reward(entry, worth)
            self._fruitless = 0

    def _take_links(self, page: Entry, outcome: Outcome) -> list[Entry]:
        new = self._intake.take(outcome.links, page)
        for entry in new:
            if entry.expects_file:
                entry.worth = self._rewards.expected(entry)
                self._ledger.reward(page, entry.worth)
        if page.visits and page.gain:
            self._intake.revive(outcome.links, page)
        if outcome.kind == "page":
            self._traps.observe_page(page, outcome, new)
        return new


def _read_state(state: bytes | None) -> dict[str, Any]:
    learned = json.loads(state) if state else {}
    if learned.get("version", VERSION) > VERSION:
        raise WarehouseError("a later warehouse-crawler has crawled this site. Upgrade to go on.")
    return learned
