"""The plain values that go in and out of the frontier."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from warehouse_crawler.frontier.links import Link

KINDS = ("page", "file", "sitemap", "other", "refused", "failed", "gone")


@dataclass(frozen=True)
class Strategy:
    """What the crawl is after, and how it chooses."""

    policy: str = "auer"
    reward: str = "files"
    about: str = ""
    seed: int = 0
    per_byte: bool = False
    patience: int | None = None  # requests without a discovery before `dried_up`


@dataclass(frozen=True)
class Outcome:
    """What came of an entry, after its redirects and retries."""

    kind: str  # one of KINDS
    url: str  # the last one requested
    links: Sequence[Link] = ()
    size: int = 0
    file_type: str | None = None
    sha256: str | None = None  # of the body: give it for pages too
    requests: int = 1
    changed: bool | None = None  # since the last visit, if the caller knows (False for a 304)


class LinkRow(NamedTuple):
    id: int
    url: str
    state: str  # "waiting", "idle", "alias" (where a redirect led), or one of KINDS
    parent: int | None  # the id of the page that links it, or of the link that redirects to it
    text: str
    arm: int
    depth: int
    extra: str


class ArmRow(NamedTuple):
    id: int
    path: str
    pulls: int
    estimate: float
    waiting: int
    example: str
    extra: str


class Changes(NamedTuple):
    links: list[LinkRow]
    arms: list[ArmRow]
    state: bytes | None  # None if it has not changed


class Saved(NamedTuple):
    links: Iterable[LinkRow]
    arms: Iterable[ArmRow]
    state: bytes | None


class Trap(NamedTuple):
    pattern: str
    example: str
    dropped: int
