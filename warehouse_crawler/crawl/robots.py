"""What a robots.txt lets us do, by RFC 9309."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass

from protego import Protego

from warehouse_crawler.core.encoding import decode

MAX_BYTES = 1 << 20  # the RFC asks for at least 500 KiB to be read
LEAST_REDIRECTS = 5  # that the RFC asks to be followed, whatever the crawl's own limit
NOT_NOW = frozenset({408, 425, 429, *range(500, 600)})  # statuses that do not mean "no rules"
LIFETIME = 86_400.0  # seconds; the RFC allows a copy to be kept for a day


@dataclass(frozen=True)
class Rules:
    """One origin's robots.txt, as it applies to our user agent."""

    expires: float
    agent: str = ""
    parsed: Protego | None = None  # None allows everything, unless there is an `unreachable`
    unreachable: str = ""  # why the file could not be had, which forbids everything

    @classmethod
    def parse(cls, body: bytes, user_agent: str, now: float) -> Rules:
        if len(body) > MAX_BYTES:  # half a rule could allow too much
            body = body[: body.rfind(b"\n", 0, MAX_BYTES) + 1]
        token = re.match(r"[\w-]*", user_agent)
        parsed = Protego.parse(decode(body, "utf-8"))
        return cls(now + LIFETIME, token[0] if token else user_agent, parsed)

    def allows(self, url: str) -> bool:
        return self.parsed is None or self.parsed.can_fetch(url, self.agent)

    @property
    def delay(self) -> float:
        if self.parsed is None:
            return 0.0
        rate = self.parsed.request_rate(self.agent)
        by_rate = rate.seconds / rate.requests if rate and rate.requests else 0.0
        delay = max(self.parsed.crawl_delay(self.agent) or 0.0, by_rate)
        return delay if math.isfinite(delay) else 0.0

    @property
    def sitemaps(self) -> list[str]:
        return list(self.parsed.sitemaps) if self.parsed else []
