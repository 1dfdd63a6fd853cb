"""What the frontier remembers of each link and each arm."""

from __future__ import annotations

import json
from dataclasses import dataclass

from warehouse_crawler.frontier.records import ArmRow, LinkRow

WAITING, CHOSEN, IDLE, ALIAS = "waiting", "chosen", "idle", "alias"


@dataclass(slots=True, eq=False)
class Entry:
    """One link. There may be millions, so it holds little."""

    id: int
    url: str
    text: str = ""
    arm: int = 0
    depth: int = 0
    source: Entry | None = None
    state: str = WAITING
    expects_file: bool = False
    is_sitemap: bool = False
    final: str = ""  # where it redirected to
    reward: float | None = None

    @property
    def parent(self) -> str | None:
        """The URL of the page that links it."""
        return self.source and (self.source.final or self.source.url)

    def __repr__(self) -> str:
        return f"Entry({self.url!r}, {self.state})"

    def row(self) -> LinkRow:
        extra = {name: value for name in _EXTRA if (value := getattr(self, name))}
        return LinkRow(
            self.id,
            self.url,
            WAITING if self.state == CHOSEN else self.state,
            self.source and self.source.id,
            self.text,
            self.arm,
            self.depth,
            json.dumps(extra) if extra else "",
        )

    @staticmethod
    def from_row(row: LinkRow) -> Entry:
        extra = json.loads(row.extra) if row.extra else {}
        return Entry(row.id, row.url, row.text, row.arm, row.depth, None, row.state, **extra)


_EXTRA = ("expects_file", "is_sitemap", "final", "reward")


@dataclass(slots=True, eq=False)
class Arm:
    """The links that share a DOM path."""

    id: int
    path: str
    pulls: int = 0
    estimate: float = 0.0
    waiting: int = 0
    example: str = ""

    def row(self) -> ArmRow:
        return ArmRow(self.id, self.path, self.pulls, self.estimate, self.waiting, self.example, "")
