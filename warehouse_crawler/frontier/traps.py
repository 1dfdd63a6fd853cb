"""Detect crawler traps: calendars, facets, growing paths and session ids.

A page without files is not suspect for that alone. It must also be *stale*: it has no words and no
links that the site has not shown, except URLs *derived* from its own by another number, date or
segment. Only the derived links of stale pages are ever dropped, and only when their family of URLs
has been stale for long and keeps generating more.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from warehouse_crawler.frontier import url_patterns
from warehouse_crawler.frontier.entries import NO_REWARD, Entry
from warehouse_crawler.frontier.records import Outcome, Trap
from warehouse_crawler.frontier.session_ids import SessionIds, without_tokens
from warehouse_crawler.language.links import is_dated, stems

ALLOWANCE = 50  # stale pages in a row, in one family
COUNTER_ALLOWANCE = 200  # the same for a plain page number, since a pager usually ends
NEAR_FILES = 12  # links so few pages below a new file get one more allowance
GENERATORS = 3  # stale pages that must have derived more links; a finite list derives none
NEW_WORDS = 3  # fewer are the name of a month, a page number or a time
LONGEST_CHAIN = 5000  # pages without a file, each found on the one before, whatever they say
MOST_REPEATS = 4  # of one segment in a path
MOST_SEGMENTS = 40  # of a path; no real site nests so deep

HASH_DIGITS = 15  # of a body's hash that are kept: 60 bits, which make a small integer
SAMPLING = 16  # reading words is slow, so after so many fresh pages only one in so many is read


_GROWING = "…"  # ends the name of a family whose URLs get longer
_REPEATING = "paths that repeat a folder" + _GROWING
_MOST_WORDS = 200_000  # remembered, to bound memory
_MOST_FAMILIES = 2000  # likewise


@dataclass(slots=True)
class _Family:
    """The recent history of the pages whose URLs share a pattern."""

    fresh: int = 0  # pages in a row that were not stale
    stale: int = 0
    generators: int = 0  # stale members that derived more members
    tried: set[str] = field(default_factory=set)  # the words of its stale members' URLs


class Traps:
    """The traps found on a site, and the families of URLs that may turn out to be traps."""

    def __init__(self, saved: dict[str, Any]) -> None:
        self.sessions = SessionIds(saved.get("sessions", ()))
        self._found = {pattern: Trap(pattern, *rest) for pattern, *rest in saved.get("found", ())}
        self._families = {
            name: _Family(stale=stale, generators=GENERATORS)
            for name, stale in saved.get("stale", {}).items()
        }
        self._words: set[str] = set()
        self._first_with: dict[int, Entry] = {}  # by the start of a body's hash

    def state(self) -> dict[str, Any]:
        stale = {name: f.stale for name, f in self._families.items() if f.generators >= GENERATORS}
        return {"sessions": self.sessions.proven, "found": self.found(), "stale": stale}

    def found(self) -> list[Trap]:
        return sorted(self._found.values(), key=lambda trap: -trap.dropped)

    def original_of(self, entry: Entry, outcome: Outcome) -> Entry | None:
        """Return the other link that gave these very bytes, if there is one."""
        if not outcome.sha256:
            return None
        first = self._first_with.setdefault(int(outcome.sha256[:HASH_DIGITS], 16), entry)
        return None if first is entry else first

    def observe_file(self, entry: Entry, outcome: Outcome, is_new: bool) -> None:
        self.sessions.observe_file(entry.url, outcome.sha256)
        if is_new and entry.source:
            for page in (entry.source, entry.source.source):
                if page and (family := self._families.get(page.family)):
                    family.stale = family.generators = 0

    def observe_page(self, page: Entry, outcome: Outcome, new: Sequence[Entry]) -> None:
        """Judge a page, given the links that were new in it."""
        self.sessions.observe_page(page.url, lambda: _digest(outcome), new)
        if page.source:
            page.pages_since_reward = _pages_since_reward(page)
        original = self.original_of(page, outcome)
        pages = [entry for entry in new if not entry.expects_file]
        pattern = url_patterns.pattern(outcome.url)
        derived, has_news = {}, False
        for entry in pages:
            if name := _family_of(entry, outcome.url, pattern, original):
                derived[entry] = name
            elif has_news := not is_dated(entry.url):
                break
        if not page.depth or not (derived or page.family):
            return
        family = self._family(page.family or pattern)
        if has_news or (not original and self._has_new_words(family, outcome)):
            family.fresh += 1
            family.stale = family.generators = 0
            return
        family.fresh = 0
        if page.family:
            family.stale += 1
            family.generators += page.family in derived.values()
            family.tried.update(stems(without_tokens(page.url)))
        for entry, name in derived.items():
            entry.family = name

    def _has_new_words(self, family: _Family, outcome: Outcome) -> bool:
        if outcome.words is None or (family.fresh > SAMPLING and family.fresh % SAMPLING):
            return True
        new = set(outcome.words()) - self._words
        if len(self._words) > _MOST_WORDS:
            self._words.clear()
        self._words |= new
        return len(new) >= NEW_WORDS

    def is_repeat(self, url: str) -> bool:
        """Whether a URL was visited under another session id. If so, it is counted."""
        if (place := self.sessions.repeats(url)) is None:
            return False
        return self._drop(f"session id {'in the path' if place[0] == '/' else place}", url)

    def catches(self, entry: Entry) -> bool:
        """Whether a link should be dropped. If so, it is counted."""
        if entry.visits:  # revisits are finite, and an empty month may have gained a file
            return False
        if self.is_repeat(entry.url):
            return True
        if entry.expects_file:
            return False
        distance, segments = _pages_since_reward(entry), entry.url.count("/") - 2
        if distance > LONGEST_CHAIN:
            return self._drop(url_patterns.pattern(entry.url), entry.url)
        if segments > MOST_SEGMENTS or (
            segments > MOST_REPEATS and url_patterns.repeats(entry.url) > MOST_REPEATS
        ):
            return self._drop(_REPEATING, entry.url)
        family = self._families.get(entry.family)
        if family is None or family.generators < GENERATORS or not distance:
            return False
        is_counter = url_patterns.differ_by_counter(entry.parent or "", entry.url)
        allowance = COUNTER_ALLOWANCE if is_counter else ALLOWANCE
        is_novel = family.tried and not family.tried.issuperset(stems(without_tokens(entry.url)))
        allowance += ALLOWANCE * ((distance <= NEAR_FILES) + (bool(is_novel) and not is_counter))
        return family.stale >= allowance and self._drop(entry.family, entry.url)

    def _drop(self, pattern: str, url: str) -> bool:
        trap = self._found.get(pattern) or Trap(pattern, url, 0)
        self._found[pattern] = trap._replace(dropped=trap.dropped + 1)
        return True

    def _family(self, name: str) -> _Family:
        family = self._families.pop(name) if name in self._families else _Family()
        self._families[name] = family
        if len(self._families) > _MOST_FAMILIES:
            del self._families[next(iter(self._families))]  # the longest unused
        return family


def _pages_since_reward(entry: Entry) -> int:
    page = entry.source
    return page.pages_since_reward + 1 if page and page.found < NO_REWARD else 0


def _family_of(entry: Entry, url: str, pattern: str, original: Entry | None) -> str:
    """Name the family of a link that was derived from its page at *url*; else return ""."""
    page = entry.source
    assert page
    are_dated = is_dated(url) and is_dated(entry.url)
    if are_dated or url_patterns.pattern(entry.url) == pattern:
        return page.family or pattern
    # A copy of another page has new links only because relative ones resolve differently.
    if not original and not url_patterns.grows_into(url, entry.url):
        return ""
    if url_patterns.repeats(entry.url) > 1:
        return _REPEATING
    if page.family.endswith(_GROWING):
        return page.family
    if original:
        return url_patterns.pattern(original.url) + _GROWING
    if page.parent and url_patterns.grows_into(page.parent, url):
        return url_patterns.pattern(page.parent) + _GROWING
    return pattern + _GROWING


def _digest(outcome: Outcome) -> object:
    if outcome.words is None:
        return outcome.sha256
    links = (without_tokens(link.url) for link in outcome.links)
    return hash((frozenset(outcome.words()), frozenset(links)))
