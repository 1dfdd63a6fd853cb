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

# Of one link's reward that counts for its listing, so that one rich page does not rule.
MOST_SHARE = 3
DECAY = 0.2  # the part of a listing's yield that counts for the listing above it
LINK_SHARE = 0.005  # for each link, since a long listing is likely to grow
IDLE_FACTOR = 8  # a link that never gave or changed waits so many times longer
REVISITS_PER_DOUBLING = 2  # revisits without a change that double the wait
MOST_DOUBLINGS = 4  # so that every link is still revisited a few times a year
UNCHANGED_SITEMAP = 0.1  # the reward expected of a sitemap whose index says that it has not changed
MOST_EXPECTED = 5.0  # of any revisit; a sitemap gets it, since it tells what else has changed
LEAST_WEIGHT = 0.01  # any page may gain a file
NEWER_FACTOR = 20  # for a page whose lastmod is after its last visit
NEWER_FLOOR = 0.1  # and the least that such a page is expected to give
OLDER_DIVISOR = 10  # for a link whose lastmod is before its last visit, which may be wrong

PRIOR_CHANGES = 0.5  # assumed of a page after one visit, until its own history takes over


class Revisits:
    """The schedule of revisits, from each link's history of rewards and changes."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.now = 0.0
        # By page, the reward found through its links. New items appear on such listings.
        self._below: dict[int, float] = defaultdict(float)
        for entry in reversed(entries):
            if entry.source and entry.visits and not entry.expects_file:
                share = (
                    min(entry.found, MOST_SHARE)
                    + DECAY * min(self._below.get(entry.id, 0), MOST_SHARE)
                    + LINK_SHARE
                )
                self._below[entry.source.id] += share

    def is_due(self, entry: Entry) -> bool:
        """Whether a crawl that has not finished its round should already go back to a link."""
        is_active = (
            entry.changes or entry.is_sitemap or not entry.depth or self._yield_of(entry) >= 1
        )
        interval = (
            SOONEST
            * (1 if is_active else IDLE_FACTOR)
            * 2 ** min(entry.unchanged / REVISITS_PER_DOUBLING, MOST_DOUBLINGS)
        )
        return self.now - entry.visited_at >= interval

    def expected(self, entry: Entry, usual: float) -> float:
        """Return a revisit's expected reward; *usual* is that of a first visit to such a link."""
        if entry.is_sitemap:
            return UNCHANGED_SITEMAP if 0 < entry.lastmod <= entry.visited_at else MOST_EXPECTED
        if entry.expects_file:
            expected = REVISED + entry.changes / entry.visits
        else:
            weight = math.sqrt(self._yield_of(entry)) + usual + LEAST_WEIGHT
            changes = (entry.changes + PRIOR_CHANGES) / PRIOR_CHANGES
            expected = GROWTH * weight * changes / max(1, entry.visits)
        if entry.lastmod > entry.visited_at:
            return (
                1.0
                if entry.expects_file
                else min(MOST_EXPECTED, NEWER_FACTOR * expected + NEWER_FLOOR)
            )
        if entry.lastmod:
            expected /= OLDER_DIVISOR
        days = max(0.0, self.now - entry.visited_at) / DAY
        return min(MOST_EXPECTED, expected * math.sqrt(1 + days))

    def _yield_of(self, entry: Entry) -> float:
        return 0.0 if entry.expects_file else max(0.0, entry.found) + self._below.get(entry.id, 0)
