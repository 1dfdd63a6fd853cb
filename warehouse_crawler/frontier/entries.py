"""What the frontier remembers of each link and each arm."""

from __future__ import annotations

import json
from collections import deque
from dataclasses import dataclass, field
from operator import attrgetter

from warehouse_crawler.frontier.records import ArmRow, LinkRow

# An entry's state is one of these, or the kind of its last outcome.
WAITING = "waiting"
CHOSEN = "chosen"
IDLE = "idle"  # not wanted for now, as when this run's options exclude it
ALIAS = "alias"  # fetched as the end of another link's redirect
DROPPED = "dropped"  # part of a trap
DEAD_ENDS = ("gone", "failed", "refused")

NO_REWARD = 0.001  # rewards are corrected by subtraction, so zero may come out as rounding noise


@dataclass(slots=True, eq=False)
class Entry:
    """One link that the frontier knows. There may be millions, so it holds little."""

    id: int
    url: str
    text: str = ""
    arm: int = 0
    depth: int = 0
    source: Entry | None = None
    state: str = IDLE
    expects_file: bool = False
    is_sitemap: bool = False
    is_listing: bool = False  # a page of a catalogue, which is a sitemap that goes before pages
    from_form: bool = False
    marked: bool = False  # the markup calls it a download
    final: str = ""  # where it redirected to
    other_spelling: str = ""  # of the URL, to try if this one leads nowhere
    respelt: bool = False  # another spelling has been tried, or this is one
    family: str = ""  # the possible trap that it belongs to
    pages_since_reward: int = 0  # along the chain of links that leads to it
    worth: float = 0.0  # as a data file, or as a page that a wrapper reads
    gain: float = 0.0  # the reward of the latest visit
    found: float = 0.0  # the reward of all visits
    visits: int = 0
    turn: int = 0  # the rank of its latest visit among all visits
    visited_at: float = 0.0
    changes: int = 0  # revisits that found it changed
    unchanged: int = 0  # revisits in a row that did not
    lastmod: float = 0.0
    held_lastmod: float = 0.0  # the lastmod of the edition of a file that was last fetched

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
            json.dumps(extra, separators=(",", ":")) if extra else "",
        )

    @staticmethod
    def from_row(row: LinkRow) -> Entry:
        extra = json.loads(row.extra) if row.extra else {}
        known = {_FIELD_OF[key]: value for key, value in extra.items() if key in _FIELD_OF}
        return Entry(row.id, row.url, row.text, row.arm, row.depth, None, row.state, **known)


# The keys of a stored link's `extra`. Warehouses hold them, so they outlive the names of fields.
_KEYS = (
    *("expects_file", "is_sitemap", "marked", "final", "spare", "respelt", "family", "barren"),
    *("worth", "found", "visits", "turn", "visited_at", "changes", "quiet", "lastmod"),
    *("is_listing", "from_form", "held_lastmod"),
)
_RENAMED = {"spare": "other_spelling", "barren": "pages_since_reward", "quiet": "unchanged"}
_FIELD_OF = {key: _RENAMED.get(key, key) for key in _KEYS}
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
