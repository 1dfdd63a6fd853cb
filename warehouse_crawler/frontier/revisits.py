"""Judge when a link that was visited is due again, and what a revisit may bring."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence

from warehouse_crawler.frontier.entries import Entry

DAY = 86_400.0
SOONEST = 0.8 * DAY  # under a day, so that a daily crawl that starts early still finds it due
GROWTH = 0.05  # new files expected on a page for each that it has given
REVISED = 0.01  # the chance that a file with no history has changed


class Revisits:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self.now = 0.0
        # A listing matters for what was found below it: that is where new items will appear.
        self._below: dict[int, float] = defaultdict(float)
        for entry in reversed(entries):
            if entry.source and entry.visits and not entry.expects_file:
                share = min(entry.found, 3) + 0.2 * min(self._below.get(entry.id, 0), 3) + 0.005
                self._below[entry.source.id] += share

    def is_due(self, entry: Entry) -> bool:
        """Whether a crawl that has not finished its round should already go back to a link."""
        lively = entry.changes or entry.is_sitemap or not entry.depth or self._stake(entry) >= 1
        interval = SOONEST * (1 if lively else 8) * 2 ** min(entry.quiet / 2, 4)
        return self.now - entry.visited_at >= interval

    def promise(self, entry: Entry, usual: float) -> float:
        """The reward to expect of a revisit; *usual* is what a first visit of its like gives."""
        if entry.is_sitemap:
            return 0.1 if 0 < entry.lastmod <= entry.visited_at else 5.0
        if entry.expects_file:
            promise = REVISED + entry.changes / entry.visits
        else:
            stake = math.sqrt(self._stake(entry)) + usual + 0.01
            # Half a change in one visit is assumed, then the page's own history takes over.
            promise = GROWTH * stake * 2 * (entry.changes + 0.5) / max(1, entry.visits)
        if entry.lastmod > entry.visited_at:
            return 1.0 if entry.expects_file else min(5.0, 20 * promise + 0.1)
        if entry.lastmod:
            promise /= 10
        days = max(0.0, self.now - entry.visited_at) / DAY
        return min(5.0, promise * math.sqrt(1 + days))

    def _stake(self, entry: Entry) -> float:
        return 0.0 if entry.expects_file else max(0.0, entry.found) + self._below.get(entry.id, 0)
