"""Take in links: which are new, which are wanted, and what a second sight of one adds."""

from __future__ import annotations

from collections.abc import Iterable

from warehouse_crawler.formats.filetypes import type_in_name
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
from warehouse_crawler.frontier.records import Outcome
from warehouse_crawler.frontier.revisits import DAY, Revisits
from warehouse_crawler.frontier.scope import Scope
from warehouse_crawler.frontier.traps import Traps
from warehouse_crawler.frontier.urls import file_name, split, url_key

_MOST_REJECTED = 50_000
_MOST_RECLASSIFIED = 1000


class Intake:
    def __init__(
        self,
        scope: Scope,
        ledger: Ledger,
        agenda: Agenda,
        classifier: Classifier,
        revisits: Revisits,
        traps: Traps,
    ) -> None:
        self._scope, self._ledger, self._agenda = scope, ledger, agenda
        self._classifier, self._revisits, self._traps = classifier, revisits, traps
        self._rejected: set[str] = set()  # menus link the same other sites on every page

    def take(self, links: Iterable[Link], page: Entry | None) -> list[Entry]:
        """Enter the links of a page or a sitemap. Return the new ones, which do not wait yet."""
        by_key = self._ledger.by_key
        new: dict[Entry, None] = {}
        sighted: dict[Entry, None] = {}
        for link in self._scope.placed(links):
            known = by_key.get(url_key(link.url))
            if known is None:
                if link.url not in self._rejected and (entry := self._admit(link, page)):
                    new[entry] = None
            elif known in new:
                _seen_twice(known, link)
            elif page:
                if known.state == WAITING and not page.is_sitemap:
                    sighted[known] = None
                    if known.source and known.source.is_sitemap:
                        self._adopt(known, link, page)
                if link.url != known.url or link.lastmod or known.state == IDLE:
                    self._seen_again(known, link, page)
        if page and sighted:
            self._agenda.policy.sighted(list(sighted), page)
        return list(new)

    def revive(self, links: Iterable[Link], page: Entry) -> None:
        """Give another chance to the dropped links of a page that has proved its worth."""
        for link in self._scope.placed(links):
            known = self._ledger.by_key.get(url_key(link.url))
            if known and known.state == DROPPED and known.source is page and self.is_wanted(known):
                self._agenda.add(known)

    def is_wanted(self, entry: Entry) -> bool:
        """Whether this run's options admit a link that is already known."""
        if entry is self._ledger.start:
            return True
        if entry.depth and not entry.source:
            return False  # a redirect once led there, but no page is known to link it
        return self._admits(entry.url, entry.expects_file, entry.is_sitemap)

    def _admits(self, url: str, as_file: bool, is_sitemap: bool) -> bool:
        if is_sitemap:
            return self._scope.admits_redirect(url)
        as_file = as_file or bool(type_in_name(file_name(url)))
        return self._scope.admits(url, as_file) and not self._scope.unwanted(url)

    def _admit(self, link: Link, page: Entry | None) -> Entry | None:
        url, is_sitemap, marked = link.url, link.hint == "sitemap", link.hint == "file"
        if self._scope.admits_redirect(url) and not self._traps.is_repeat(url):
            name = self._agenda.policy.arm_name(link.path, url)
            as_file = not is_sitemap and self._classifier.expects_file(url, link.text, marked, name)
            if self._admits(url, as_file, is_sitemap):
                entry = self._ledger.create(url, link.text, self._ledger.arm(name, url), page)
                entry.expects_file, entry.is_sitemap, entry.marked = as_file, is_sitemap, marked
                entry.lastmod = self._credible(link.lastmod)
                return entry
        if len(self._rejected) > _MOST_REJECTED:
            self._rejected.clear()
        self._rejected.add(url)
        return None

    def _adopt(self, entry: Entry, link: Link, page: Entry) -> None:
        """A page says more about a link than the sitemap that named it first."""
        if not entry.visits and not entry.expects_file and not entry.is_sitemap:
            self._ledger.set_state(entry, IDLE)
            name = self._agenda.policy.arm_name(link.path, link.url)
            entry.arm = self._ledger.arm(name, link.url).id
            entry.text, entry.source = link.text, page
            self._agenda.add(entry)

    def _seen_again(self, entry: Entry, link: Link, page: Entry) -> None:
        if entry.state == IDLE:
            entry.source = entry.source or page
            if self.is_wanted(entry):
                self._agenda.add(entry)
        if (lastmod := self._credible(link.lastmod)) and lastmod != entry.lastmod:
            self._dated(entry, lastmod)
        if entry.respelt or link.url in (entry.url, entry.final, entry.spare):
            return
        if entry.state in (WAITING, CHOSEN):
            entry.spare = link.url
            self._ledger.touch(entry)
        elif entry.state != "page" or (entry is page and link.hint == "embedded"):
            # A page that frames, or refreshes to, another spelling of itself is not that page.
            self.try_spelling(entry, link.url, page)

    def _credible(self, lastmod: float | None) -> float:
        return lastmod if lastmod and lastmod < self._revisits.now + DAY else 0.0

    def _dated(self, entry: Entry, lastmod: float) -> None:
        entry.lastmod = lastmod
        self._ledger.touch(entry)
        if not entry.visits or entry.turn > self._ledger.earlier_turns:
            return
        is_stale = lastmod > entry.visited_at and entry.state not in (CHOSEN, ALIAS, DROPPED)
        if entry.state == WAITING or (is_stale and self.is_wanted(entry)):
            self._agenda.add(entry)

    def try_spelling(self, entry: Entry, url: str, page: Entry | None) -> None:
        """Follow another spelling of a link, if it may be another resource after all."""
        if entry.state == "file":
            differs = split(url).path.endswith("/") != split(entry.url).path.endswith("/")
        else:
            differs = entry.state in (*DEAD_ENDS, "page")
        if not differs or entry.respelt or url == entry.final:
            return
        if self._admits(url, entry.expects_file, entry.is_sitemap):
            twin = self._ledger.create(url, entry.text, self._ledger.arms[entry.arm], page)
            twin.respelt = entry.respelt = True
            twin.is_sitemap = entry.is_sitemap
            twin.expects_file = not twin.is_sitemap and self.looks_like_file(twin)
            self._ledger.touch(entry)
            self._agenda.add(twin)

    def looks_like_file(self, entry: Entry) -> bool:
        arm = self._ledger.arms[entry.arm].path
        return self._classifier.expects_file(entry.url, entry.text, entry.marked, arm)

    def classify(self, entry: Entry, outcome: Outcome) -> None:
        """Learn from what a link turned out to be, and look again at its like."""
        is_file = outcome.kind == "file"
        entry.is_sitemap = outcome.kind == "sitemap" or (entry.is_sitemap and not is_file)
        # A dead link, or a file that could not be kept, says nothing about its neighbours.
        is_nameless = outcome.kind == "other" and not type_in_name(file_name(entry.url))
        if not (is_file or outcome.kind == "page" or is_nameless):
            entry.expects_file &= not entry.is_sitemap
            return
        entry.expects_file = is_file
        arm = self._ledger.arms[entry.arm].path
        if self._classifier.learn(entry.url, entry.text, entry.marked, arm, is_file) and is_file:
            self._rejected.clear()
            for other in self._ledger.waiting_in(entry.arm, _MOST_RECLASSIFIED):
                if not other.expects_file and not other.visits and self.looks_like_file(other):
                    other.expects_file = True
                    self._ledger.touch(other)
                    self._agenda.policy.withdraw(other)
                    self._agenda.add(other)


def _seen_twice(entry: Entry, link: Link) -> None:
    """An item is often linked by its picture, its title and a "more": the title says most."""
    if len(link.text) > len(entry.text):
        entry.text = link.text
    if link.url != entry.url:
        entry.spare = link.url
