"""What a robots.txt lets us do, by RFC 9309."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, field

from protego import Protego

from warehouse_crawler.core.encoding import decode

MAX_BYTES = 1 << 20  # the RFC asks for at least 500 KiB to be read
LEAST_REDIRECTS = 5  # that the RFC asks to be followed, whatever the crawl's own limit
NOT_NOW = frozenset({408, 425, 429, *range(500, 600)})  # statuses that do not mean "no rules"
LIFETIME = 86_400.0  # seconds; the RFC allows a copy to be kept for a day
_OUR_TOKEN = re.compile(r"(?<![\w-])warehouse-crawler(?![\w-])")
# A crawler's name comes first, or after "compatible;" where it begins as browsers do.
_GIVEN_TOKEN = re.compile(r"(?:^\s*(?!mozilla/)|compatible;\s*)([\w-]+)")
_AGENT_LINE = re.compile(r"user[- ]?agent\s*[:\s]\s*(\*(?!\S)|\*?[\w-]*)", re.IGNORECASE)
_RULE_LINE = re.compile(r"(?:di[as]+l+[ao]w|allow)\b", re.IGNORECASE)  # Protego takes misspellings
_PACE_LINE = re.compile(r"crawl[- ]delay|request[- ]rate", re.IGNORECASE)
_SITEMAP_LINE = re.compile(r"site-?map", re.IGNORECASE)


@dataclass
class _Group:
    agents: set[str] = field(default_factory=set)
    lines: list[str] = field(default_factory=list)


def product_tokens(user_agent: str) -> set[str]:
    """Return the names that a robots.txt may call us by."""
    text = user_agent.lower()
    return {*_OUR_TOKEN.findall(text), *_GIVEN_TOKEN.findall(text)}


def _lines_for(lines: list[str], tokens: set[str]) -> list[str]:
    """Combine the groups that name one of the tokens, or else those for ``*``.

    Protego would take a group for "ware" as ours, miss one for "warehouse-crawler/1.0", and let
    an unknown line part two user agents that share their rules.
    """
    groups, is_open = [_Group()], False  # an open group takes more user agents
    for line in lines:
        if agent := _AGENT_LINE.match(line):
            if not is_open:
                groups.append(_Group())
            groups[-1].agents.add(agent[1].lower().lstrip("*") or agent[1])
            is_open = True
        elif _RULE_LINE.match(line):
            groups[-1].lines.append(line)
            is_open = False
        elif _PACE_LINE.match(line):
            groups[-1].lines.append(line)
        elif not line and groups[-1].lines:  # a group of a delay alone, then one for another robot
            is_open = False
    named = [group for group in groups if group.agents & tokens]
    chosen = named or [group for group in groups if "*" in group.agents]
    return [line for group in chosen for line in group.lines]


@dataclass(frozen=True)
class Rules:
    """One origin's robots.txt, as it applies to our user agent."""

    expires: float
    parsed: Protego | None = None  # None allows everything, unless there is an `unreachable`
    unreachable: str = ""  # why the file could not be had, which forbids everything

    @classmethod
    def parse(cls, body: bytes, user_agent: str, now: float) -> Rules:
        if len(body) > MAX_BYTES:  # half a rule could allow too much
            body = body[: body.rfind(b"\n", 0, MAX_BYTES) + 1]
        lines = [line.partition("#")[0].strip() for line in decode(body, "utf-8").splitlines()]
        ours = _lines_for(lines, product_tokens(user_agent))
        text = "\n".join(["User-agent: *", *ours, *filter(_SITEMAP_LINE.match, lines)])
        return cls(now + LIFETIME, Protego.parse(text))

    def allows(self, url: str) -> bool:
        return self.parsed is None or self.parsed.can_fetch(url, "*")

    @property
    def delay(self) -> float:
        if self.parsed is None:
            return 0.0
        rate = self.parsed.request_rate("*")
        by_rate = rate.seconds / rate.requests if rate and rate.requests else 0.0
        delay = max(self.parsed.crawl_delay("*") or 0.0, by_rate)
        return delay if math.isfinite(delay) else 0.0

    @property
    def sitemaps(self) -> list[str]:
        return list(self.parsed.sitemaps) if self.parsed else []
