"""Bound what endless URL spaces cost: calendars, facets, growing paths and session ids.

Having no files does not make a page suspect. It must also be *stale*: no words and no links that
its like have not shown, except more URLs spun from its own. Only such spun links of stale pages
are ever dropped, and only when their family has been stale for long and keeps breeding.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from warehouse_crawler.frontier.entries import Entry
from warehouse_crawler.frontier.records import Outcome, Trap
from warehouse_crawler.frontier.sessions import Sessions, without_tokens
from warehouse_crawler.frontier.shapes import without_digits
from warehouse_crawler.frontier.urls import split

ALLOWANCE = 50  # stale pages in a row, in one family
COUNTER_ALLOWANCE = 200  # the same for a plain page number, since a pager usually ends
NEAR_FILES = 12  # links so few pages below a new file get one more allowance
BREEDERS = 3
NEW_WORDS = 3  # fewer are the name of a month, a page number or a time
LONGEST_CHAIN = 5000  # pages without a file, each found on the one before, whatever they say
MOST_REPEATS = 4  # of one segment in a path

_DATED = re.compile(
    r"(?<![\d.])(?:1[89]|2\d)\d\d(?:[-/_.]?[01]\d(?!\d)|[-/_.]\d(?!\d)|[01]\d[0-3]\d(?!\d))"
    r"|\d\d?[-.]\d\d?[-.]\d{4}|[=/]1\d{9}(?!\d)|[ck]alend"
    r"|[?&_](?:year|month|week|day|date|annee|mois|ano|anno|mes|fecha|jahr|monat|datum)(?:%5D|])?=",
    re.IGNORECASE,
)
_MOST_WORDS = 20_000
_MOST_FAMILIES = 2000


@dataclass(slots=True)
class _Family:
    words: set[str] = field(default_factory=set)
    fresh: int = 0  # pages in a row that were not stale
    stale: int = 0
    breeders: int = 0  # stale pages that were spun, and spun more


class Traps:
    def __init__(self, saved: dict[str, Any]) -> None:
        self.sessions = Sessions(saved.get("sessions", ()))
        self._found = {pattern: Trap(pattern, *rest) for pattern, *rest in saved.get("found", ())}
        self._families = {
            name: _Family(stale=stale, breeders=BREEDERS)
            for name, stale in saved.get("stale", {}).items()
        }
        self._first_with: dict[int, Entry] = {}  # by the start of a body's hash

    def state(self) -> dict[str, Any]:
        stale = {name: f.stale for name, f in self._families.items() if f.breeders >= BREEDERS}
        return {"sessions": self.sessions.proven, "found": self.found(), "stale": stale}

    def found(self) -> list[Trap]:
        return sorted(self._found.values(), key=lambda trap: -trap.dropped)

    def original_of(self, entry: Entry, outcome: Outcome) -> Entry | None:
        """Return the other link that gave these very bytes, if there is one."""
        if not outcome.sha256:
            return None
        first = self._first_with.setdefault(int(outcome.sha256[:15], 16), entry)
        return None if first is entry else first

    def observe_file(self, entry: Entry, outcome: Outcome, is_new: bool) -> None:
        self.sessions.observe(entry.url, lambda: outcome.sha256, ())
        if is_new and entry.source:
            for page in (entry.source, entry.source.source):
                if page and (family := self._families.get(page.family)):
                    family.stale = family.breeders = 0

    def observe_page(self, page: Entry, outcome: Outcome, new: Sequence[Entry]) -> None:
        """Judge a page, given the links that were new in it."""
        self.sessions.observe(page.url, lambda: _gist(outcome), new)
        if page.source:  # by now its files are in, and the reward has been corrected
            page.barren = 0 if page.source.found > 0.001 else page.source.barren + 1
        original = self.original_of(page, outcome)
        pages = [entry for entry in new if not entry.expects_file]
        pattern = _pattern(outcome.url)
        growing = page.family if page.family.endswith("…") else f"{pattern}…"
        spun = {}
        for entry in pages:
            if original:  # the same bytes can only have new links by being at another address
                spun[entry] = f"{_pattern(original.url)}…"
            elif (own := _pattern(entry.url)) == pattern or _both_dated(outcome.url, entry.url):
                spun[entry] = page.family if page.family.endswith("…") else own
            elif _extends(outcome.url, entry.url):
                spun[entry] = growing
        if not spun and not page.family:
            return
        family = self._family(page.family or pattern)
        has_news = any(entry not in spun and not _DATED.search(entry.url) for entry in pages)
        if has_news or (not original and _has_new_words(family, outcome)):
            family.fresh += 1
            family.stale = family.breeders = 0
            return
        family.fresh = 0
        if page.family:
            family.stale += 1
            family.breeders += bool(spun)
        for entry, name in spun.items():
            entry.family = name

    def catches(self, entry: Entry) -> bool:
        """Whether a link should be dropped. If so, it is counted."""
        if place := self.sessions.repeats(entry.url) if not entry.visits else None:
            where = "in the path" if place.startswith("/") else place
            return self._drop(f"session id {where}", entry)
        page = entry.source
        barren = page.barren + 1 if page and page.found <= 0.001 else 0
        if barren > LONGEST_CHAIN:
            return self._drop(_pattern(entry.url), entry)
        if not entry.expects_file and _repeats_itself(entry.url):
            return self._drop("paths that repeat a folder", entry)
        family = self._families.get(entry.family)
        if family is None or family.breeders < BREEDERS or entry.found or not barren:
            return False
        allowance = COUNTER_ALLOWANCE if _only_counts(entry) else ALLOWANCE
        allowance += ALLOWANCE * (barren <= NEAR_FILES)
        return family.stale >= allowance and self._drop(entry.family, entry)

    def _drop(self, pattern: str, entry: Entry) -> bool:
        trap = self._found.get(pattern) or Trap(pattern, entry.url, 0)
        self._found[pattern] = trap._replace(dropped=trap.dropped + 1)
        return True

    def _family(self, name: str) -> _Family:
        family = self._families.pop(name) if name in self._families else _Family()
        self._families[name] = family
        if len(self._families) > _MOST_FAMILIES:
            del self._families[next(iter(self._families))]  # the longest unused
        return family


def _has_new_words(family: _Family, outcome: Outcome) -> bool:
    # Reading a page's words is slow, so a family that is plainly alive is only sampled.
    if outcome.words is None or (family.fresh > 16 and family.fresh % 16):
        return True
    new = set(outcome.words()) - family.words
    if len(family.words) > _MOST_WORDS:
        family.words.clear()
    family.words |= new
    return len(new) >= NEW_WORDS


def _gist(outcome: Outcome) -> object:
    if outcome.words is None:
        return outcome.sha256
    # A file that a token names may be another file, so only pages lose theirs.
    links = (
        link.url if link.hint == "file" else without_tokens(link.url) for link in outcome.links
    )
    return hash((frozenset(outcome.words()), frozenset(links)))


def _pattern(url: str) -> str:
    """The path without its numbers and tokens, and whether it has a query."""
    _, _, path, query = split(without_tokens(url))
    return without_digits(path.partition(";")[0])[:200] + ("?*" if query or ";" in path else "")


def _extends(url: str, other: str) -> bool:
    """Whether *other* adds to the path or the query of *url*, as a relative link may."""
    path, longer = split(url).path, split(other).path
    if longer == path:
        return True
    if longer.count("/") <= path.count("/"):
        return longer.startswith(path.removesuffix("/"))
    folders = path.split("/")[:-1]
    return longer.startswith("/".join(folders[: max(2, len(folders) - 1)]) + "/")


def _both_dated(url: str, other: str) -> bool:
    return bool(_DATED.search(url) and _DATED.search(other))


def _only_counts(entry: Entry) -> bool:
    """Whether a link is its page's URL with one other number, and that no date."""
    ours, theirs = (re.split(r"(\d+)", url) for url in (entry.url, entry.parent or ""))
    if len(ours) != len(theirs) or _DATED.search(entry.url):
        return False
    differing = [one for one, other in zip(ours, theirs, strict=True) if one != other]
    return len(differing) == 1 and differing[0].isdigit()


def _repeats_itself(url: str) -> bool:
    if url.count("/") < MOST_REPEATS + 3:
        return False
    named = Counter(part for part in split(url).path.split("/") if part and not part.isdigit())
    return max(named.values(), default=0) > MOST_REPEATS
