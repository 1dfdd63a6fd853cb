"""The plain values that go in and out of the frontier."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from warehouse_crawler.core.errors import UsageError

if TYPE_CHECKING:
    from warehouse_crawler.frontier.links import Link

POLICIES = ("auer", "auer-plain", "thompson", "dom", "bfs", "dfs", "random")
REWARDS = ("files", "quality", "tuples")
KINDS = ("page", "file", "sitemap", "other", "refused", "failed", "gone")


@dataclass(frozen=True)
class Strategy:
    """The settings of a frontier: its policy, what is rewarded, and when it gives up."""

    policy: str = "auer"
    reward: str = "files"
    about: str = ""
    seed: int = 0
    per_byte: bool = False
    patience: int | None = None  # requests without a discovery before `dried_up`

    def __post_init__(self) -> None:
        for word, known in ((self.policy, POLICIES), (self.reward, REWARDS)):
            if word not in known:
                raise UsageError(f"{word!r} is unknown. Choose among {', '.join(known)}.")


@dataclass(frozen=True)
class Outcome:
    """The result of requesting a link, after its redirects and retries."""

    kind: str  # one of KINDS
    url: str  # the last one requested
    links: Sequence[Link] = ()
    size: int = 0
    file_type: str | None = None
    sha256: str | None = None  # of the body: give it for pages too
    requests: int = 1
    changed: bool | None = None  # since the last visit, if the caller knows (False for a 304)
    words: Callable[[], Iterable[str]] | None = None  # `Page.words`, asked for near a trap
    at: float = 0.0  # when it was fetched, in seconds since 1970; by default when the run began
    further: Sequence[Link] = ()  # to follow whatever its kind: the rest of a table, another API


class LinkRow(NamedTuple):
    """A link as it is stored. `extra` is JSON that only the frontier reads."""

    id: int
    url: str
    state: str  # "waiting", "idle", "alias", "dropped" (see entries.py), or one of KINDS
    parent: int | None  # the id of the page that links it, or of the link that redirects to it
    text: str
    arm: int
    depth: int
    extra: str


class ArmRow(NamedTuple):
    """An arm as it is stored and shown. `estimate` is its mean reward."""

    id: int
    path: str
    pulls: int
    estimate: float
    waiting: int
    example: str
    extra: str


class Changes(NamedTuple):
    """The links, arms and learned state that have changed since they were last saved."""

    links: list[LinkRow]
    arms: list[ArmRow]
    state: bytes | None  # None if it has not changed


class Saved(NamedTuple):
    """All that earlier runs saved of a site's frontier."""

    links: Iterable[LinkRow]
    arms: Iterable[ArmRow]
    state: bytes | None


class Trap(NamedTuple):
    """An endless family of URLs that was found, with the number of its links that were dropped."""

    pattern: str
    example: str
    dropped: int
