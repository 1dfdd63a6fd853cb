"""What the frontier remembers of each link and each arm."""

from __future__ import annotations

import json
import re
import sys
from collections import deque
from dataclasses import dataclass, field
from functools import lru_cache
from operator import attrgetter
from struct import Struct
from typing import Any, Protocol, TypeVar

from warehouse_crawler.frontier.records import ArmRow, LinkRow

# An entry's state is one of these, or the kind of its last outcome.
WAITING = "waiting"
CHOSEN = "chosen"
IDLE = "idle"  # not wanted for now, as when this run's options exclude it
ALIAS = "alias"  # fetched as the end of another link's redirect
DROPPED = "dropped"  # part of a trap
DEAD_ENDS = ("gone", "failed", "refused")

NO_REWARD = 0.001  # rewards are corrected by subtraction, so zero may come out as rounding noise


_ORIGIN = re.compile(r"(?:[^/]*//[^/]*)?")
_ID = Struct("I")
_BETWEEN = b"\xff"  # a URL and its text; UTF-8 never has this byte
_T = TypeVar("_T")
_DEFAULTS: list[object] = []  # of an entry's facts


@lru_cache(maxsize=1024)
def _shared(facts: tuple[Any, ...]) -> tuple[Any, ...]:
    return facts


@lru_cache(maxsize=1024)  # the links of menus are looked at for every page
def _url(origin: str, words: bytes) -> str:
    return origin + words[_ID.size :].partition(_BETWEEN)[0].decode("utf-8", "surrogatepass")


class _Field(Protocol[_T]):
    """What a type checker needs to know of a property that `_fact` makes."""

    def __get__(self, entry: Entry, owner: Any = None, /) -> _T: ...
    def __set__(self, entry: Entry, value: _T, /) -> None: ...


def _fact(default: _T) -> _Field[_T]:
    """Declare a field of `Entry` that is kept in its tuple of facts."""
    at = len(_DEFAULTS)
    _DEFAULTS.append(default)

    def change(entry: Entry, value: object) -> None:
        if (facts := entry._facts)[at] != value:
            entry._facts = _shared((*facts[:at], value, *facts[at + 1 :]))

    return property(lambda entry: entry._facts[at], change)


class Entry:
    """One link that the frontier knows.

    There may be millions, so its id, URL and text are one string of bytes, and the fields that most
    waiting links agree on are in a tuple that those links share.
    """

    __slots__ = ("_facts", "_words", "arm", "source", "state")

    _origin = _fact("")  # the start of its URL
    depth = _fact(0)
    expects_file = _fact(False)
    is_sitemap = _fact(False)
    is_listing = _fact(False)  # a catalogue's page, which is a sitemap that goes before pages
    from_form = _fact(False)
    marked = _fact(False)  # the markup calls it a download
    final = _fact("")  # where it redirected to
    other_spelling = _fact("")  # of the URL, to try if this one leads nowhere
    respelt = _fact(False)  # another spelling has been tried, or this is one
    family = _fact("")  # the possible trap that it belongs to
    pages_since_reward = _fact(0)  # along the chain of links that leads to it
    worth = _fact(0.0)  # as a data file, or as a page that a wrapper reads
    gain = _fact(0.0)  # the reward of the latest visit
    found = _fact(0.0)  # the reward of all visits
    visits = _fact(0)
    turn = _fact(0)  # the rank of its latest visit among all visits
    visited_at = _fact(0.0)
    changes = _fact(0)  # revisits that found it changed
    unchanged = _fact(0)  # revisits in a row that did not
    lastmod = _fact(0.0)
    held_lastmod = _fact(0.0)  # the lastmod of the edition of a file that was last fetched

    def __init__(
        self, id: int, url: str, text: str, arm: int, depth: int, source: Entry | None = None
    ) -> None:
        self.arm, self.source, self.state = arm, source, IDLE
        self._facts: tuple[Any, ...] = tuple(_DEFAULTS)
        self._write(id, url, text)
        self.depth = depth

    def _write(self, id: int, url: str, text: str) -> None:
        _, rest = _ORIGIN.split(url, 1)
        self._origin = url.removesuffix(rest)
        both = [each.encode(errors="surrogatepass") for each in (rest, text)]
        self._words = _ID.pack(id) + _BETWEEN.join(both)

    @property
    def id(self) -> int:
        id: int = _ID.unpack_from(self._words)[0]
        return id

    @property
    def url(self) -> str:
        return _url(self._origin, self._words)

    @url.setter
    def url(self, url: str) -> None:
        self._write(self.id, url, self.text)

    @property
    def text(self) -> str:
        return self._words.rpartition(_BETWEEN)[2].decode("utf-8", "surrogatepass")

    @text.setter
    def text(self, text: str) -> None:
        self._write(self.id, self.url, text)

    @property
    def parent(self) -> str | None:
        """The URL of the page that links it."""
        return (self.source.final or self.source.url) if self.source else None

    def __repr__(self) -> str:
        return f"Entry({self.url!r}, {self.state})"

    def row(self) -> LinkRow:
        extra = {name: value for name, value in zip(_FIELD_OF, _extra(self), strict=True) if value}
        return LinkRow(
            self.id,
            self.url,
            WAITING if self.state == CHOSEN else self.state,
            self.source.id if self.source else None,
            self.text,
            self.arm,
            self.depth,
            _as_json(extra) if extra else "",
        )

    @staticmethod
    def from_row(row: LinkRow) -> Entry:
        entry = Entry(row.id, row.url, row.text, row.arm, row.depth)
        entry.state = sys.intern(row.state)
        for key, value in json.loads(row.extra).items() if row.extra else ():
            if key in _FIELD_OF:
                setattr(entry, _FIELD_OF[key], value)
        return entry


# The keys of a stored link's `extra`. Warehouses hold them, so they outlive the names of fields.
_KEYS = (
    *("expects_file", "is_sitemap", "marked", "final", "spare", "respelt", "family", "barren"),
    *("worth", "found", "visits", "turn", "visited_at", "changes", "quiet", "lastmod"),
    *("is_listing", "from_form", "held_lastmod"),
)
_RENAMED = {"spare": "other_spelling", "barren": "pages_since_reward", "quiet": "unchanged"}
_FIELD_OF = {key: _RENAMED.get(key, key) for key in _KEYS}
_as_json = json.JSONEncoder(separators=(",", ":")).encode
_extra = attrgetter(*_FIELD_OF.values())


@dataclass(slots=True, eq=False)
class Arm:
    """An arm of the bandit: links that share a DOM path and a URL shape, with their rewards."""

    id: int
    path: str
    example: str
    pulls: int = 0
    total: float = 0.0  # of the rewards
    bytes: int = 0
    waiting: int = 0
    links: deque[Entry] = field(default_factory=deque)  # some may have stopped waiting

    def row(self) -> ArmRow:
        estimate = max(0.0, self.total) / max(1, self.pulls)
        extra = json.dumps({"bytes": self.bytes})
        return ArmRow(self.id, self.path, self.pulls, estimate, self.waiting, self.example, extra)

    @staticmethod
    def from_row(row: ArmRow) -> Arm:
        size = json.loads(row.extra or "{}").get("bytes", 0)
        return Arm(row.id, row.path, row.example, row.pulls, row.estimate * row.pulls, size)
