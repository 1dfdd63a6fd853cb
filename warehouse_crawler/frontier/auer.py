"""The default policy: a contextual extension of the AUER sleeping bandit.

AUER estimates an arm by its mean reward. Here a regression on each link's features gives the
estimate, and an arm scores what its best link scores, so links are compared directly. To keep the
cost of a choice constant, only a shortlist is compared, and a sweep over all the other links keeps
renewing it.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from warehouse_crawler.frontier import features, priors
from warehouse_crawler.frontier.entries import Entry
from warehouse_crawler.frontier.feature_rows import FeatureRows, Ids
from warehouse_crawler.frontier.link_table import LinkTable
from warehouse_crawler.frontier.policies import Policy, grown
from warehouse_crawler.frontier.regression import WINDOW, Floats, Regression, Rows, value_of
from warehouse_crawler.frontier.revisits import Revisits
from warehouse_crawler.frontier.rewards import Rewards, compressed
from warehouse_crawler.frontier.templates import Pools

# These seven were tuned on the sites of docs/scheduler.md, which measures the two bonuses.
ARM_BONUS = 0.05  # AUER's term, times sqrt(ln(pulls) / pulls of the arm)
LINK_BONUS = 1.6  # times the standard deviation of the regression's estimate for the link
FAMILY_BONUS = 0.2  # times the logarithm of the links known in its URL family, over 1 + its pulls
VARIANT_PENALTY = 0.3  # times the logarithm of 1 + the pulls of the same path with any query
POPULARITY = 0.12  # times the logarithm of the number of pages that link it
CREDIT = 0.55  # the share that a page earns of the value of the links that it reveals
FEW_LINKS = 1.8  # revealed value at which a page earns half of that share

SITEMAP = 3.0  # added to the first guess of a sitemap, which shows a whole site for one request

SHORTLIST = 2048  # links compared at each choice
NEIGHBOURS = 24  # links near a rewarded one that join the shortlist at once

# Fitting and scoring are the main costs, and one more observation matters less as a crawl goes
# on, so both are done less often.
LONGEST_PAUSE = 60  # the most choices between fits

SCORING_BATCH = 16  # new links that are scored without further wait
PULLS_PER_DELAY = 600  # after each so many pulls, new links may wait one more choice
LONGEST_DELAY = 8  # the most choices that a new link waits to be scored
PULLS_PER_PAUSE = 45  # after each so many pulls, fits are one more choice apart
FEWEST_STEPS = 3  # of conjugate gradients in a fit, which starts from the last one
ROWS_PER_STEP = 100  # observations that earn one more step
MOST_STEPS = 6  # in one fit
RESUME_FITS = 8  # a resumed crawl starts from no weights, and one fit is one Newton step
TIE_NOISE = 0.003  # breaks ties between equal links at random, and is too small to do more
RECENT_PART = 3  # on resuming, the latest visits fill one part in so many of the window

LARGEST_BATCH = 4 * SHORTLIST  # links described at once, to bound the memory of a resumed crawl


_NONE: Ids = np.zeros(0, np.intp)
_LINK = np.dtype(
    [
        ("guess", np.float32),
        ("favour", np.float32),  # the subject's term, which the regression does not see
        ("score", np.float32),
        ("value", np.float32),  # predicted while it waits, then observed
        ("revealed", np.float64),  # the sum of the values of the links first seen on it
        ("revealed2", np.float64),  # and of their squares
        ("page", np.int32),
        ("arm", np.int32),
        ("family", np.int32),  # its places in the pools
        ("path", np.int32),
        ("sightings", np.int32),
        ("place", np.int16),  # in the model's window
        ("waiting", np.bool_),
        ("is_new", np.bool_),  # described for a first visit, and not for a revisit
    ],
    align=True,
)


class Auer(Policy):
    """The policy that follows the link with the highest upper confidence bound on its reward."""

    def __init__(self, table: LinkTable, rewards: Rewards, revisits: Revisits, seed: int) -> None:
        self._table, self._rewards, self._revisits = table, rewards, revisits
        self._random = np.random.default_rng(seed)
        self._model, self._pools, self._prior = Regression(), Pools(), priors.load()
        self._rows = FeatureRows()
        self._links = np.zeros(0, _LINK)  # by the id of the entry
        self._arm_pulls = np.zeros(0, np.float32)
        self._observed = np.zeros(WINDOW, np.intp)  # ids, by place in the window
        self._gains = np.zeros(WINDOW, np.float32)
        self._added: list[Entry] = []
        self._shortlist = self._unswept = _NONE
        self._bounds: Floats = np.zeros(0, np.float32)  # the shortlist's upper estimates
        self._rewarded: list[Entry] = []
        self._pulls = self._next_fit = 0

    def add(self, entry: Entry) -> None:
        self._added.append(entry)

    def sighted(self, entries: Sequence[Entry], page: Entry) -> None:
        ids = np.array([entry.id for entry in entries if not entry.visits], np.intp)
        ids, sightings = ids[ids < len(self._links)], self._links["sightings"]
        counts = sightings[ids]
        sightings[ids] = counts + 1
        if (room := counts < features.SIGHTINGS).any():
            rows = self._rows[ids[room]]
            rows[np.arange(len(rows)), -1 - counts[room]] = features.feature("page", page.id)
            self._rows[ids[room]] = rows

    def choose(self) -> Entry | None:
        # Late in a crawl, new links can wait a few choices to be scored together.
        if (
            len(self._added) >= SCORING_BATCH
            or self._pulls % min(1 + self._pulls // PULLS_PER_DELAY, LONGEST_DELAY) == 0
        ):
            self._score_added()
        if self._pulls >= self._next_fit:
            self._fit()
        if (entry := self._take_best()) is None:
            self._score_added()
            self._unswept = _NONE
            self._renew_shortlist()
            entry = self._take_best()
        return entry

    def _take_best(self) -> Entry | None:
        waiting = self._links["waiting"]
        while len(self._bounds) and self._bounds[at := self._bounds.argmax()] > -np.inf:
            self._bounds[at] = -np.inf
            if waiting[best := self._shortlist[at]]:
                waiting[best] = False
                return self._table.entries[best]
        return None

    def withdraw(self, entry: Entry) -> None:
        self._score_added()
        if entry.id < len(self._links):
            self._links["waiting"][entry.id] = False

    def learn(self, entry: Entry) -> None:
        if self._is_described(entry):
            self._observe(entry, entry.gain)
            self._arm_pulls[entry.arm] += 1
            self._pulls += 1

    def correct(self, entry: Entry, change: float) -> None:
        if self._is_described(entry):
            place = self._links["place"][entry.id]
            if self._observed[place] == entry.id:
                self._gains[place] = compressed(entry.gain)

    def _is_described(self, entry: Entry) -> bool:
        return entry.id < len(self._links) and bool(self._rows.row(entry.id)[0])

    def restore(self, visited: Sequence[Entry]) -> None:
        """Learn again from the latest visits, and from an even sample of those before."""
        self._make_room()
        np.add.at(self._arm_pulls, [entry.arm for entry in visited], 1)
        recent = math.ceil(WINDOW / RECENT_PART)
        earlier, latest = visited[:-recent], visited[-recent:]
        stride = math.ceil(len(earlier) / (WINDOW - len(latest))) or 1
        sample = [*earlier[::stride], *latest]
        self._enter(sorted(sample, key=lambda entry: entry.id))
        for entry in sample:
            self._observe(entry, entry.found)
        self._pulls = len(visited)
        for _ in range(RESUME_FITS):
            self._fit()

    def _observe(self, entry: Entry, gain: float) -> None:
        place = self._model.observe(self._rows.row(entry.id), self._links["guess"][entry.id])
        self._links["place"][entry.id] = place
        for pool in ("family", "path"):
            self._pools.tried[self._links[pool].item(entry.id)] += 1
        self._observed[place], self._gains[place] = entry.id, compressed(gain)
        if gain > 0:
            self._rewarded.append(entry)

    def _make_room(self) -> None:
        self._links = grown(self._links, len(self._table.entries))
        self._rows.make_room(len(self._links))
        self._arm_pulls = grown(self._arm_pulls, len(self._table.arms))

    def _score_added(self) -> None:
        """Describe and score the links added since the last call, in batches."""
        if not self._added:
            return
        added, self._added = list(dict.fromkeys(self._added)), []
        self._make_room()
        for start in range(0, len(added), LARGEST_BATCH):
            batch = added[start : start + LARGEST_BATCH]
            ids = self._enter(batch)
            if revisits := [entry for entry in batch if entry.visits]:
                self._enter_revisits(revisits)
            self._links["waiting"][ids] = True
            self._score(ids)
            bounds = np.concatenate([self._bounds, self._upper_estimates(ids)])
            self._keep_best(np.concatenate([self._shortlist, ids]), bounds, 2 * SHORTLIST)

    def _enter(self, entries: Sequence[Entry]) -> Ids:
        ids = np.array([entry.id for entry in entries], np.intp)
        if self._links["value"][ids].any():  # a link that is entered again
            self._revalue(ids, np.zeros(len(ids), np.float32))
        ranks: Counter[Entry | None] = Counter()
        alike = Counter((entry.source, entry.arm) for entry in entries)
        rows, traits, pools = [], [], []
        for entry in entries:
            ranks[entry.source] += 1
            arm = self._table.arms[entry.arm].path
            row, its_traits, like = features.describe(
                entry, arm, ranks[entry.source], alike[entry.source, entry.arm]
            )
            rows.append(row)
            traits.append(its_traits)
            pools.append(self._pools.of(like))
        links = self._links
        self._rows[ids] = _padded(rows)
        links["family"][ids], links["path"][ids] = np.array(pools, np.int32).reshape(-1, 2).T
        np.add.at(self._pools.known, links["family"][ids], np.float32(1))
        sitemaps = [SITEMAP * entry.is_sitemap for entry in entries]
        links["guess"][ids] = self._prior.first_guess(traits) + sitemaps
        links["is_new"][ids] = True
        ties = self._random.normal(0, TIE_NOISE, len(ids))
        links["favour"][ids] = ties + [self._rewards.favour(entry) for entry in entries]
        links["page"][ids] = [(entry.source or entry).id for entry in entries]
        links["arm"][ids] = [entry.arm for entry in entries]
        links["sightings"][ids] = 0
        return ids

    def _enter_revisits(self, entries: Sequence[Entry]) -> None:
        ids = np.array([entry.id for entry in entries], np.intp)
        usual = value_of(self._links["guess"][ids] + self._model.predict(self._rows[ids])[0])
        self._rows[ids] = _padded([features.describe_revisit(entry) for entry in entries])
        for entry, value in zip(entries, usual.tolist(), strict=True):
            self._links["guess"][entry.id] = math.log(self._revisits.expected(entry, value))
        self._links["is_new"][ids] = False
        self._links["page"][ids] = ids  # no page is credited for a link that was visited before

    def _fit(self) -> None:
        count = len(self._model)
        if count:
            ids = self._observed[:count]
            total, squares = self._links["revealed"][ids], self._links["revealed2"][ids]
            # The mean of the revealed values, weighted by value and shrunk when they are few.
            credit = (squares.clip(0) / (total.clip(0) + FEW_LINKS)).astype(np.float32)
            values = self._gains[:count] + CREDIT * credit
            latest = self._links["place"][ids] == np.arange(count)
            self._revalue(ids[latest], values[latest])
            self._model.fit(values, steps=min(FEWEST_STEPS + count // ROWS_PER_STEP, MOST_STEPS))
        self._next_fit = self._pulls + min(1 + self._pulls // PULLS_PER_PAUSE, LONGEST_PAUSE)
        self._renew_shortlist()

    def _renew_shortlist(self) -> None:
        waiting = self._links["waiting"]
        if not len(self._unswept):
            self._unswept = np.flatnonzero(waiting)
        swept, self._unswept = self._unswept[:SHORTLIST], self._unswept[SHORTLIST:]
        ids = np.concatenate([self._shortlist, swept, self._near_rewarded()])
        ids = np.sort(ids[waiting[ids]])
        ids = ids[np.diff(ids, prepend=-1) > 0]
        self._score(ids)
        self._keep_best(ids, self._upper_estimates(ids), SHORTLIST)

    def _near_rewarded(self) -> Ids:
        """Return the links next to a rewarded one, in its page or its arm, ahead of the sweep."""
        entries, self._rewarded = self._rewarded[-LONGEST_PAUSE:], []
        ids: list[int] = []
        for entry in entries if len(self._unswept) else ():
            ids += range(max(0, entry.id - NEIGHBOURS), entry.id + NEIGHBOURS)
        for arm in {entry.arm for entry in entries if len(self._unswept)}:
            ids += [each.id for each in self._table.waiting_in(arm, NEIGHBOURS)]
        found = np.array(ids, np.intp)
        return found[found < len(self._links)]

    def _keep_best(self, ids: Ids, bounds: Floats, most: int) -> None:
        if len(ids) > most:
            best = np.argpartition(-bounds, SHORTLIST)[:SHORTLIST]
            ids, bounds = ids[best], bounds[best]
        self._shortlist, self._bounds = ids, bounds

    def _score(self, ids: Ids) -> None:
        links, rows = self._links, self._rows[ids]
        correction, deviation = self._model.predict(rows)
        estimate = links["guess"][ids] + correction
        bonus = LINK_BONUS * deviation + self._template_terms(ids)
        links["score"][ids] = estimate + bonus + links["favour"][ids]
        self._revalue(ids, value_of(estimate))

    def _template_terms(self, ids: Ids) -> Floats:
        """Favour large families that were seldom tried, and not the variants of a visited page."""
        families, paths = self._links["family"][ids], self._links["path"][ids]
        known, tried = self._pools.known, self._pools.tried
        unsampled = np.log1p(known.take(families)) / (1 + tried.take(families))
        terms = FAMILY_BONUS * unsampled - VARIANT_PENALTY * np.log1p(tried.take(paths))
        return terms * self._links["is_new"][ids]

    def _upper_estimates(self, ids: Ids) -> Floats:
        links = self._links
        arms = links["arm"][ids]
        bonus = ARM_BONUS * np.sqrt(math.log(self._pulls + 2) / (1 + self._arm_pulls[arms]))
        popularity = POPULARITY * np.log1p(links["sightings"][ids].astype(np.float32))
        return links["score"][ids] + bonus + popularity - self._rewards.log_costs(arms)

    def _revalue(self, ids: Ids, values: Floats) -> None:
        """Set the values of distinct links, and keep up the sums of the pages that showed them."""
        links = self._links
        pages = links["page"][ids].astype(np.intp)
        counts = pages != ids
        old, new = links["value"][ids].astype(np.float64) * counts, values * counts
        np.add.at(links["revealed"], pages, new - old)
        np.add.at(links["revealed2"], pages, new.astype(np.float64) ** 2 - old**2)
        links["value"][ids] = values


def _padded(rows: Sequence[list[int]]) -> Rows:
    full = [row + [0] * (features.WIDTH - len(row)) for row in rows]
    return np.array(full, np.int32).reshape(-1, features.WIDTH)
