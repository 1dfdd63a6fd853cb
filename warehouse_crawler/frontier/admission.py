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
from warehouse_crawler.frontier.urls import file_name, split, url_key

_MOST_REJECTED = 50_000  # URLs in the cache of rejections, which is then emptied to bound memory
_MOST_RECLASSIFIED = 1000  # links of an arm, after one response, to bound the time of a step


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
        self._rejected: set[str] = set()  # menus link the same other sites on every page

    def take(self, links: Iterable[Link], page: Entry | None) -> list[Entry]:
        """Enter the links of a page or a sitemap. Return the new ones, which do not wait yet."""
        by_key = self._table.by_key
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
            self._queue.policy.sighted(list(sighted), page)
        return list(new)

    def revive(self, links: Iterable[Link], page: Entry) -> None:
        """Queue again the links dropped as a trap from a page that has since given a reward."""
        for link in self._scope.placed(links):
            known = self._table.by_key.get(url_key(link.url))
            if known and known.state == DROPPED and known.source is page and self.is_wanted(known):
                self._queue.add(known)

    def is_wanted(self, entry: Entry) -> bool:
        """Whether this run's options admit a link that is already known."""
        if entry is self._table.start:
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
            name = self._queue.policy.arm_name(link.path, url)
            as_file = not is_sitemap and self._classifier.expects_file(url, link.text, marked, name)
            if self._admits(url, as_file, is_sitemap):
                entry = self._table.create(url, link.text, self._table.arm(name, url), page)
                entry.expects_file, entry.is_sitemap, entry.marked = as_file, is_sitemap, marked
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
