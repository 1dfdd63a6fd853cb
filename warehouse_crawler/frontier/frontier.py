"""The links that a crawl knows, and which to request next."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from typing import Any

from warehouse_crawler.core.errors import WarehouseError
from warehouse_crawler.frontier import policies
from warehouse_crawler.frontier.admission import Admission
from warehouse_crawler.frontier.classifier import Classifier
from warehouse_crawler.frontier.coverage import Coverage, estimate, progress
from warehouse_crawler.frontier.entries import (
    ALIAS,
    CHOSEN,
    DEAD_ENDS,
    DROPPED,
    IDLE,
    NO_REWARD,
    WAITING,
    Entry,
)
from warehouse_crawler.frontier.form_trials import FormTrials
from warehouse_crawler.frontier.link_queue import LinkQueue
from warehouse_crawler.frontier.link_table import LinkTable
from warehouse_crawler.frontier.links import Link
from warehouse_crawler.frontier.records import ArmRow, Changes, Outcome, Saved, Strategy, Trap
from warehouse_crawler.frontier.redirects import RedirectRules
from warehouse_crawler.frontier.revisits import DAY, Revisits
from warehouse_crawler.frontier.rewards import Rewards
from warehouse_crawler.frontier.scope import Scope
from warehouse_crawler.frontier.traps import Traps
from warehouse_crawler.frontier.urls import resolve, split, url_key

VERSION = 1  # of the saved state
_REDIRECTS_KEY = "habits"  # in that state
LARGE_SITE = 2000  # visits, after which one request for /sitemap.xml costs next to nothing

MOST_RETURNS = 2  # of one URL in a chain of redirects: a server may send us back once with a cookie


class Frontier:
    """The links that a crawl knows, and the choice of which to request next.

    Call `begin`, then `choose` and `done` in turn. Save `changes` to be able to resume.
    """

    def __init__(self, scope: Scope, strategy: Strategy, saved: Saved | None = None) -> None:
        self.scope, self.strategy = scope, strategy
        self.is_recrawl = False
        self._saved_state = saved.state if saved else None
        state = _read_state(self._saved_state)
        self._table = table = LinkTable(saved)
        self._classifier = Classifier(state.get("classifier", {}))
        self._traps = Traps(state.get("traps", {}))
        self._forms = FormTrials(state.get("forms", {}))
        self._redirects = RedirectRules(state.get(_REDIRECTS_KEY, {}))
        self._rewards = Rewards(strategy, table)
        self._revisits = Revisits(table.entries)
        self._policy = self._make_policy()
        self._queue = LinkQueue(table, self._policy, self._rewards)
        self._admission = Admission(
            scope, table, self._queue, self._classifier, self._revisits, self._traps
        )
        self._hops: dict[int, list[str]] = {}
        self._turn = table.earlier_turns
        self._requests_since_reward = 0
        self._may_guess_sitemap = False

    def _make_policy(self) -> policies.Policy:
        if self.strategy.policy != "auer":
            return policies.SIMPLE[self.strategy.policy](self.strategy.seed)
        from warehouse_crawler.frontier.auer import Auer  # SciPy is slow to load

        return Auer(self._table, self._rewards, self._revisits, self.strategy.seed)

    def __len__(self) -> int:
        """The number of links that wait."""
        return self._table.waiting

    @property
    def dried_up(self) -> bool:
        """Whether the last `patience` requests found nothing, and no data file is in sight."""
        patience = self.strategy.patience
        return (
            patience is not None
            and self._requests_since_reward >= patience
            and not self._queue.has_files
        )

    def arms(self) -> list[ArmRow]:
        """All arms, the best first."""
        return sorted((arm.row() for arm in self._table.arms), key=lambda arm: -arm.estimate)

    def traps(self) -> list[Trap]:
        return self._traps.found()

    def coverage(self) -> Coverage | None:
        """The likely share of the site's files found. None if no new link waits, or too early.

        What is unseen can be guessed only under the default policy, on which the guess is trained.
        """
        state = progress(self._table.entries)
        if not state or not state.fetched or (state.signs and self.strategy.policy != "auer"):
            return None
        return estimate(state)

    def unchanged(self) -> list[str]:
        """The files that this run has skipped, since their catalogue's dates have not moved."""
        return [entry.final or entry.url for entry in self._admission.unchanged]

    def changes(self) -> Changes:
        """Return what has changed since the last call."""
        learned = {"classifier": self._classifier.weights, _REDIRECTS_KEY: self._redirects.seen}
        limits = {"traps": self._traps.state(), "forms": self._forms.left}
        state = json.dumps({"version": VERSION, **learned, **limits}).encode()
        is_same, self._saved_state = state == self._saved_state, state
        return Changes(*self._table.take_changes(), None if is_same else state)

    def begin(self, now: float = 0.0, *, was_cut_short: bool = False) -> None:
        """Start, resume or recrawl. *now* is in seconds since 1970.

        A run that *was_cut_short* is resumed even if no link waits: it has yet to store and index.
        """
        table, url = self._table, self.scope.start_url
        self._revisits.now = now
        known = list(table.entries)
        table.start = next((entry for entry in known if entry.url == url), None)
        if table.start is None:
            table.start = table.create(url, "", table.arm("start", url), None)
            self._queue.add(table.start)
        elif table.start.final:
            self.scope.move_to(table.start.final)
        for entry in known:
            if entry.state in (WAITING, IDLE):
                state = WAITING if self._admission.is_wanted(entry) else IDLE
                if state != entry.state:
                    table.set_state(entry, state)
        self.is_recrawl = not (table.waiting or was_cut_short)
        visited = sorted((entry for entry in known if entry.visits), key=lambda entry: entry.turn)
        self._traps.sessions.remember(visited)
        if pages := [entry for entry in visited if not entry.expects_file]:
            self._policy.restore(pages)
        self._queue.add_known([entry for entry in known if self._is_due(entry)])

    def _is_due(self, entry: Entry) -> bool:
        if entry.state in (WAITING, IDLE, ALIAS, DROPPED):
            return entry.state == WAITING
        is_due = self.is_recrawl or entry.state == "failed" or self._revisits.is_due(entry)
        return is_due and self._admission.is_wanted(entry)

    def add_sitemaps(self, urls: Iterable[str]) -> None:
        """Take the sitemaps that robots.txt names."""
        links = [Link(url, "sitemap", hint="sitemap") for url in urls]
        self._may_guess_sitemap = not links
        for entry in self._admission.take(links, None):
            self._queue.add(entry)

    def _guess_sitemap(self) -> None:
        start = self._table.start
        if start and start.state == "page":
            self.add_sitemaps(filter(None, [resolve(start.final or start.url, "/sitemap.xml")]))

    def choose(self) -> Entry | None:
        """Return the next link to request, or None if none waits."""
        entry = self._next()
        # The usual place of a sitemap is worth a request on a large site, or one that gave nothing.
        if self._may_guess_sitemap and (self._turn >= LARGE_SITE or not (entry or self._earned())):
            self._guess_sitemap()
        return entry or self._next()

    def choose_file(self, is_ready: Callable[[str], bool]) -> Entry | None:
        """Return a data file of a host that is ready, while the site's own host is not.

        Data files go before any page, so this choice need not wait for the rewards under way.
        """
        return self._next(is_ready)

    def _earned(self) -> bool:
        return any(arm.total > NO_REWARD for arm in self._table.arms)

    def _next(self, is_ready: Callable[[str], bool] | None = None) -> Entry | None:
        queue = self._queue
        while entry := queue.next_file(is_ready) if is_ready else queue.next(self._turn):
            is_start, is_new = entry is self._table.start, not entry.visits
            if not is_start and (self._forms.gave_up(entry) or self._traps.catches(entry)):
                self._table.set_state(entry, DROPPED)
                self._queue.set_worth(entry, 0.0)
            elif is_new and entry.expects_file and not self._admission.looks_like_file(entry):
                self._demote(entry)
            else:
                if not is_start:
                    self._redirects.respell(entry)
                self._table.set_state(entry, CHOSEN)
                return entry
        return None

    def _demote(self, entry: Entry) -> None:
        """Queue as a page a link that the classifier has stopped expecting to be a file."""
        entry.expects_file = False
        self._queue.set_worth(entry, 0.0)
        self._table.set_state(entry, IDLE)
        if self._admission.is_wanted(entry):
            self._queue.add(entry)

    def follow(self, entry: Entry, url: str) -> bool:
        """Whether to follow a redirect of *entry* to *url*."""
        hops = self._hops.setdefault(entry.id, [entry.url])
        hops.append(url)
        if hops.count(url) > MOST_RETURNS:
            return False
        if entry is self._table.start:
            self.scope.move_to(url)
            return self.scope.reachable(url)
        if not self.scope.admits_redirect(url):
            return False
        known, key = self._table.find(url), url_key(url)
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
        self._requests_since_reward += outcome.requests
        self._table.set_state(entry, outcome.kind)
        entry.gain, entry.visited_at = 0.0, outcome.at or self._revisits.now
        if not entry.visits and outcome.kind != "file":
            self._queue.set_worth(entry, 0.0)
        entry.held_lastmod = _held_lastmod(entry) if outcome.kind == "file" else 0.0
        if outcome.kind in ("failed", "refused"):
            self._forms.observe(entry, gave_file=False)
            new = []
        else:
            new = self._visit(entry, outcome)
        new += self._admission.take(outcome.further, entry)
        if outcome.kind != "refused":
            arm = self._table.changed_arm(entry.arm)
            arm.pulls += 1
            arm.bytes += outcome.size
            self._rewards.note_size(arm.id)
            self._policy.learn(entry)
        for each in new:
            self._queue.add(each)
        if entry.other_spelling and outcome.kind != "page":
            self._admission.try_spelling(entry, entry.other_spelling, entry.source)

    def extracted(self, entry: Entry, tuples: int, wrapper_tuples: int) -> None:
        """Correct a document's worth by what extraction found in it."""
        worth = self._rewards.of_extraction(entry, tuples, wrapper_tuples)
        if worth > entry.worth:
            self._requests_since_reward = 0
        self._queue.set_worth(entry, worth)

    def _visit(self, entry: Entry, outcome: Outcome) -> list[Entry]:
        self._turn += 1
        entry.turn = self._turn
        self._note_redirect(entry, outcome)
        is_ours = self.scope.on_site(outcome.url) or (entry.is_sitemap and outcome.kind != "page")
        self._admission.classify(entry, outcome)
        self._redirects.observe(entry, outcome)
        new, is_original = [], False
        if outcome.kind == "file":
            is_original = self._take_file(entry, outcome)
        elif is_ours:
            new = self._take_links(entry, outcome)
        gave_page_files = outcome.kind != "file" and any(each.expects_file for each in new)
        self._forms.observe(entry, gave_page_files or is_original)
        if entry.visits:
            changed = bool(outcome.changed or new)
            entry.changes += changed
            entry.unchanged = 0 if changed else entry.unchanged + 1
        entry.visits += 1
        return new

    def _note_redirect(self, entry: Entry, outcome: Outcome) -> None:
        """Mark the end of a redirect as seen. If done earlier, a kill on the way would lose it."""
        table, before = self._table, entry.final
        entry.final = outcome.url if outcome.url != entry.url else ""
        former = table.find(before) if before and before != entry.final else None
        if former and former.state == ALIAS:
            table.set_state(former, IDLE)
            former.source = None if former.source is entry else former.source
        if entry.final and outcome.kind in ("page", "file", "sitemap"):
            target = table.find(outcome.url)
            target = target or table.create(outcome.url, "", table.arms[entry.arm], entry)
            if target.state in (WAITING, IDLE, DROPPED):
                self._policy.withdraw(target)
                table.set_state(target, ALIAS)
                self._queue.set_worth(target, target.worth if target.visits else 0.0)

    def _take_file(self, entry: Entry, outcome: Outcome) -> bool:
        """Reward a file. Return False if it only repeats another."""
        original = self._traps.original_of(entry, outcome)
        # Two names for the same bytes are two files; one name under another query is not.
        is_repeat = original is not None and split(original.url).path == split(entry.url).path
        worth = 0.0 if is_repeat else self._rewards.of_file(entry, outcome.file_type, outcome.size)
        self._traps.observe_file(entry, outcome, is_new=not entry.visits and original is None)
        if not entry.visits:
            self._queue.set_worth(entry, worth)
        if worth and (outcome.changed or not entry.visits):
            self._table.reward(entry, worth)
            self._requests_since_reward = 0
        return not is_repeat

    def _take_links(self, page: Entry, outcome: Outcome) -> list[Entry]:
        new = self._admission.take(outcome.links, page)
        for entry in new:
            if entry.expects_file:
                entry.worth = self._rewards.expected(entry)
                self._table.reward(page, entry.worth)
        if page.visits and page.gain:
            self._admission.revive(outcome.links, page)
        if outcome.kind == "page":
            self._traps.observe_page(page, outcome, new)
        return new


def _held_lastmod(entry: Entry) -> float:
    """A date without a time names one edition only once that day is over in every time zone."""
    is_open = not entry.lastmod % DAY and entry.visited_at < entry.lastmod + 2 * DAY
    return 0.0 if is_open else entry.lastmod


def _read_state(state: bytes | None) -> dict[str, Any]:
    learned = json.loads(state) if state else {}
    if learned.get("version", VERSION) > VERSION:
        raise WarehouseError("a later warehouse-crawler has crawled this site. Upgrade to go on.")
    return learned
