"""Admit the links of a page to the frontier, or update those that it already knows."""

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
from warehouse_crawler.frontier.link_queue import LinkQueue
from warehouse_crawler.frontier.link_table import LinkTable
from warehouse_crawler.frontier.links import Link
from warehouse_crawler.frontier.records import Outcome
from warehouse_crawler.frontier.revisits import DAY, Revisits
from warehouse_crawler.frontier.scope import Scope
from warehouse_crawler.frontier.traps import Traps
from warehouse_crawler.frontier.urls import file_name, split

_MOST_REJECTED = 50_000  # URLs in the cache of rejections, which is then emptied to bound memory
_MOST_RECLASSIFIED = 1000  # links of an arm, after one response, to bound the time of a step
_CATALOGUED = ("listing", "listed")  # the hints of links that a catalogue vouches for
TRUSTED_DAYS = 30  # a catalogue's dates can be wrong, so a file is asked for again after so long


class Admission:
    """Decides which links are new and in scope, and which are expected to be data files."""

    def __init__(
        self,
        scope: Scope,
        table: LinkTable,
        queue: LinkQueue,
        classifier: Classifier,
        revisits: Revisits,
        traps: Traps,
    ) -> None:
        self._scope, self._table, self._queue = scope, table, queue
        self._classifier, self._revisits, self._traps = classifier, revisits, traps
        self.unchanged: list[Entry] = []  # the files that their catalogue's dates have spared
        self._rejected: set[str] = set()  # menus link the same other sites on every page

    def take(self, links: Iterable[Link], page: Entry | None) -> list[Entry]:
        """Enter the links of a page or a sitemap. Return the new ones, which do not wait yet."""
        find, is_sitemap = self._table.find, page and page.is_sitemap
        new: dict[Entry, None] = {}
        sighted: dict[Entry, None] = {}
        for link in self._scope.placed(links):
            known = find(link.url)
            if known is None:
                is_hopeless = link.url in self._rejected and link.hint not in _CATALOGUED
                if not is_hopeless and (entry := self._admit(link, page)):
                    new[entry] = None
            elif known in new:
                _seen_twice(known, link)
            elif page:
                if known.state == WAITING and not is_sitemap:
                    sighted[known] = None
                    if known.source and known.source.is_sitemap:
                        self._adopt(known, link, page)
                if link.url != known.url or link.lastmod or known.state == IDLE:
                    self._seen_again(known, link, page)
                if link.hint == "listed":
                    self._listed_again(known, link)
        if page and sighted:
            self._queue.policy.sighted(list(sighted), page)
        return list(new)

    def revive(self, links: Iterable[Link], page: Entry) -> None:
        """Queue again the links dropped as a trap from a page that has since given a reward."""
        for link in self._scope.placed(links):
            known = self._table.find(link.url)
            if known and known.state == DROPPED and known.source is page and self.is_wanted(known):
                self._queue.add(known)

    def is_wanted(self, entry: Entry) -> bool:
        """Whether this run's options admit a link that is already known."""
        if entry is self._table.start:
            return True
        if entry.depth and not entry.source:
            return False  # a redirect once led there, but no page is known to link it
        if entry.is_listing and not self._may_ask(entry.url, entry.source):
            return False
        return self._admits(entry.url, entry.expects_file, entry.is_sitemap)

    def _may_ask(self, url: str, page: Entry | None) -> bool:
        """A catalogue lists its whole site, so the way into it must be in scope as a page is."""
        is_inside = page is not None and (page.is_sitemap or page.expects_file)
        return is_inside or self._scope.admits(url, as_file=False)

    def _admits(self, url: str, as_file: bool, is_sitemap: bool) -> bool:
        if is_sitemap:
            return self._scope.admits_redirect(url)
        as_file = as_file or bool(type_in_name(file_name(url)))
        return self._scope.admits(url, as_file) and not self._scope.unwanted(url)

    def _admit(self, link: Link, page: Entry | None) -> Entry | None:
        url, is_listing, marked = link.url, link.hint == "listing", link.hint in ("file", "listed")
        is_sitemap = is_listing or link.hint == "sitemap"
        if is_listing and not self._may_ask(url, page):
            return None
        if self._scope.admits_redirect(url) and not self._traps.is_repeat(url):
            name = self._queue.policy.arm_name(link.path, url)
            as_file = not is_sitemap and self._classifier.expects_file(url, link.text, marked, name)
            if self._admits(url, as_file, is_sitemap):
                entry = self._table.create(url, link.text, self._table.arm(name, url), page)
                entry.expects_file, entry.is_sitemap, entry.marked = as_file, is_sitemap, marked
                entry.is_listing, entry.from_form = is_listing, link.hint == "form"
                entry.lastmod = self._valid_lastmod(link.lastmod)
                return entry
        if len(self._rejected) > _MOST_REJECTED:
            self._rejected.clear()
        self._rejected.add(url)
        return None

    def _adopt(self, entry: Entry, link: Link, page: Entry) -> None:
        """Describe a link by the page that has it: a sitemap gave it no text and no DOM path."""
        if not entry.visits and not entry.expects_file and not entry.is_sitemap:
            self._table.set_state(entry, IDLE)
            name = self._queue.policy.arm_name(link.path, link.url)
            entry.arm = self._table.arm(name, link.url).id
            entry.text, entry.source = link.text, page
            self._queue.add(entry)

    def _seen_again(self, entry: Entry, link: Link, page: Entry) -> None:
        if entry.state == IDLE:
            entry.source = entry.source or page
            if self.is_wanted(entry):
                self._queue.add(entry)
        if (lastmod := self._valid_lastmod(link.lastmod)) and lastmod != entry.lastmod:
            self._set_lastmod(entry, lastmod)
        if entry.respelt or link.url in (entry.url, entry.final, entry.other_spelling):
            return
        if entry.state in (WAITING, CHOSEN):
            entry.other_spelling = link.url
            self._table.mark_changed(entry)
        elif entry.state != "page" or (entry is page and link.hint == "embedded"):
            # A page that frames, or refreshes to, another spelling of itself is not that page.
            self.try_spelling(entry, link.url, page)

    def _listed_again(self, entry: Entry, link: Link) -> None:
        """Fetch a known link as the file that a catalogue says it is, unless it has not changed."""
        if entry.state != WAITING:
            return
        is_recent = self._revisits.now - entry.visited_at < TRUSTED_DAYS * DAY
        if link.lastmod and link.lastmod == entry.held_lastmod and is_recent:
            self._queue.policy.withdraw(entry)
            self._table.set_state(entry, "file")
            self.unchanged.append(entry)
        elif link.lastmod and entry.visits:
            entry.held_lastmod = 0.0  # so that another catalogue's older date cannot spare it
        elif not (entry.visits or entry.expects_file or entry.is_sitemap):
            entry.marked = True
            entry.expects_file = self.looks_like_file(entry)
            self._table.mark_changed(entry)
            self._queue.policy.withdraw(entry)
            self._queue.add(entry)

    def _valid_lastmod(self, lastmod: float | None) -> float:
        return lastmod if lastmod and lastmod < self._revisits.now + DAY else 0.0

    def _set_lastmod(self, entry: Entry, lastmod: float) -> None:
        entry.lastmod = lastmod
        self._table.mark_changed(entry)
        if not entry.visits or entry.turn > self._table.earlier_turns:
            return
        is_stale = lastmod > entry.visited_at and entry.state not in (CHOSEN, ALIAS, DROPPED)
        if entry.state == WAITING or (is_stale and self.is_wanted(entry)):
            self._queue.add(entry)

    def try_spelling(self, entry: Entry, url: str, page: Entry | None) -> None:
        """Follow another spelling of a link, if it may be another resource after all."""
        if entry.state == "file":
            differs = split(url).path.endswith("/") != split(entry.url).path.endswith("/")
        else:
            differs = entry.state in (*DEAD_ENDS, "page")
        if not differs or entry.respelt or url == entry.final:
            return
        if self._admits(url, entry.expects_file, entry.is_sitemap):
            twin = self._table.create(url, entry.text, self._table.arms[entry.arm], page)
            twin.respelt = entry.respelt = True
            twin.is_sitemap = entry.is_sitemap
            twin.expects_file = not twin.is_sitemap and self.looks_like_file(twin)
            self._table.mark_changed(entry)
            self._queue.add(twin)

    def looks_like_file(self, entry: Entry) -> bool:
        arm = self._table.arms[entry.arm].path
        return self._classifier.expects_file(entry.url, entry.text, entry.marked, arm)

    def classify(self, entry: Entry, outcome: Outcome) -> None:
        """Train the classifier on a response. After a surprise, classify the link's arm again."""
        is_file = outcome.kind == "file"
        entry.is_sitemap = outcome.kind == "sitemap" or (entry.is_sitemap and not is_file)
        entry.is_listing &= entry.is_sitemap
        # A dead link, or a file that could not be kept, says nothing about its neighbours.
        is_nameless = outcome.kind == "other" and not type_in_name(file_name(entry.url))
        if not (is_file or outcome.kind == "page" or is_nameless):
            entry.expects_file &= not entry.is_sitemap
            return
        entry.expects_file = is_file
        arm = self._table.arms[entry.arm].path
        if self._classifier.learn(entry.url, entry.text, entry.marked, arm, is_file) and is_file:
            self._rejected.clear()
            for other in self._table.waiting_in(entry.arm, _MOST_RECLASSIFIED):
                if not other.expects_file and not other.visits and self.looks_like_file(other):
                    other.expects_file = True
                    self._table.mark_changed(other)
                    self._queue.policy.withdraw(other)
                    self._queue.add(other)


def _seen_twice(entry: Entry, link: Link) -> None:
    """Keep the longest text of a link that a page repeats: a title says more than an icon."""
    if len(link.text) > len(entry.text):
        entry.text = link.text
    if link.url != entry.url:
        entry.other_spelling = link.url
