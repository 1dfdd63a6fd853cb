"""The default policy: AUER over arms, where a model of links estimates each arm's reward.

An awake arm is worth what its best link is worth, plus a bonus for what is not known of it. So
the arm to pull is that of the best link, and links are compared directly. To keep the cost of a
choice flat, only a shortlist is compared; a sweep over all the others keeps renewing it.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from warehouse_crawler.frontier import features
from warehouse_crawler.frontier.entries import Entry
from warehouse_crawler.frontier.link_table import Ledger
from warehouse_crawler.frontier.policies import Policy, grown
from warehouse_crawler.frontier.regression import WINDOW, Floats, Model, value_of
from warehouse_crawler.frontier.revisits import Revisits
from warehouse_crawler.frontier.rewards import Rewards, squashed

ARM_BONUS = 0.05  # AUER's term, times sqrt(ln(pulls) / pulls of the arm)
DOUBT_BONUS = 1.6  # times the model's doubt about the link
POPULARITY = 0.12  # times the logarithm of the number of pages that link it
CREDIT = 0.55  # the share that a page earns of the value of the links that it reveals
FEW_LINKS = 1.8  # revealed value at which a page earns half of that share

SHORTLIST = 2048
NEIGHBOURS = 24
LONGEST_PAUSE = 60  # choices between fits

Ids = NDArray[np.intp]
_NONE: Ids = np.zeros(0, np.intp)
_LINK = np.dtype(
    [
        ("guess", np.float32),
        ("favour", np.float32),  # added to the score, and not learned away
        ("score", np.float32),
        ("value", np.float32),  # predicted while it waits, then observed
        ("revealed", np.float64),  # the sum of the values of the links first seen on it
        ("revealed2", np.float64),  # and of their squares
        ("page", np.int32),
        ("arm", np.int32),
        ("sightings", np.int32),
        ("place", np.int16),  # in the model's window
        ("waiting", np.bool_),
    ],
    align=True,
)


class Auer(Policy):
    def __init__(self, ledger: Ledger, rewards: Rewards, revisits: Revisits, seed: int) -> None:
        self._ledger, self._rewards, self._revisits = ledger, rewards, revisits
        self._random = np.random.default_rng(seed)
        self._model = Model()
        self._rows = np.zeros((0, features.WIDTH), np.int32)  # by the id of the entry
        self._links = np.zeros(0, _LINK)
        self._arm_pulls = np.zeros(0, np.float32)
        self._observed = np.zeros(WINDOW, np.intp)  # ids, by place in the window
        self._gains = np.zeros(WINDOW, np.float32)
        self._added: list[Entry] = []
        self._shortlist = self._unswept = _NONE
        self._standing: Floats = np.zeros(0, np.float32)  # the shortlist's upper estimates
        self._promising: list[Entry] = []
        self._pulls = self._next_fit = 0

    def add(self, entry: Entry) -> None:
        self._added.append(entry)

    def sighted(self, entries: Sequence[Entry], page: Entry) -> None:
        ids = np.array([entry.id for entry in entries if not entry.visits], np.intp)
        ids = ids[ids < len(self._links)]
        counts = self._links["sightings"][ids]
        self._links["sightings"][ids] = counts + 1
        room = counts < features.SIGHTINGS
        self._rows[ids[room], -1 - counts[room]] = features.feature("page", page.id)

    def choose(self) -> Entry | None:
        # Late in a crawl, new links can wait a few choices to be scored together.
        if len(self._added) >= 16 or self._pulls % min(1 + self._pulls // 600, 8) == 0:
            self._take_in()
        if self._pulls >= self._next_fit:
            self._fit()
        if (entry := self._take_best()) is None:
            self._take_in()
            self._unswept = _NONE
            self._renew_shortlist()
            entry = self._take_best()
        return entry

    def _take_best(self) -> Entry | None:
        waiting = self._links["waiting"]
        while len(self._standing) and self._standing[at := self._standing.argmax()] > -np.inf:
            self._standing[at] = -np.inf
            if waiting[best := self._shortlist[at]]:
                waiting[best] = False
                return self._ledger.entries[best]
        return None

    def withdraw(self, entry: Entry) -> None:
        self._take_in()
        if entry.id < len(self._links):
            self._links["waiting"][entry.id] = False

    def learn(self, entry: Entry) -> None:
        if entry.id < len(self._links) and self._rows[entry.id, 0]:
            self._observe(entry, entry.gain)
            self._arm_pulls[entry.arm] += 1
            self._pulls += 1

    def correct(self, entry: Entry, change: float) -> None:
        if entry.id < len(self._links) and self._rows[entry.id, 0]:
            place = self._links["place"][entry.id]
            if self._observed[place] == entry.id:
                self._gains[place] = squashed(entry.gain)

    def restore(self, visited: Sequence[Entry]) -> None:
        """Learn again from the latest visits, and from an even sample of those before."""
        self._make_room()
        np.add.at(self._arm_pulls, [entry.arm for entry in visited], 1)
        earlier, latest = visited[: -WINDOW // 3], visited[-WINDOW // 3 :]
        stride = math.ceil(len(earlier) / (WINDOW - len(latest))) or 1
        sample = [*earlier[::stride], *latest]
        self._enter(sorted(sample, key=lambda entry: entry.id))
        for entry in sample:
            self._observe(entry, entry.found)
        self._pulls = len(visited)
        for _ in range(8):
            self._fit()

    def _observe(self, entry: Entry, gain: float) -> None:
        place = self._model.observe(self._rows[entry.id], self._links["guess"][entry.id])
        self._links["place"][entry.id] = place
        self._observed[place], self._gains[place] = entry.id, squashed(gain)
        if gain > 0:
            self._promising.append(entry)

    def _make_room(self) -> None:
        self._rows = grown(self._rows, len(self._ledger.entries))
        self._links = grown(self._links, len(self._ledger.entries))
        self._arm_pulls = grown(self._arm_pulls, len(self._ledger.arms))

    def _take_in(self) -> None:
        """Describe and score the links added since the last call, in batches."""
        if not self._added:
            return
        added, self._added = list(dict.fromkeys(self._added)), []
        self._make_room()
        for start in range(0, len(added), 4 * SHORTLIST):
            batch = added[start : start + 4 * SHORTLIST]
            ids = self._enter(batch)
            if revisits := [entry for entry in batch if entry.visits]:
                self._enter_revisits(revisits)
            self._links["waiting"][ids] = True
            self._score(ids)
            standing = np.concatenate([self._standing, self._upper_estimates(ids)])
            self._keep_best(np.concatenate([self._shortlist, ids]), standing, 2 * SHORTLIST)

    def _enter(self, entries: Sequence[Entry]) -> Ids:
        ids = np.array([entry.id for entry in entries], np.intp)
        self._revalue(ids, np.zeros(len(ids), np.float32))
        ranks: Counter[Entry | None] = Counter()
        rows, guesses = [], []
        for entry in entries:
            ranks[entry.source] += 1
            arm = self._ledger.arms[entry.arm].path
            row, guess = features.describe(entry, arm, ranks[entry.source])
            rows.append(row + [0] * (features.WIDTH - len(row)))
            guesses.append(guess)
        links = self._links
        self._rows[ids] = np.array(rows, np.int32).reshape(-1, features.WIDTH)
        links["guess"][ids] = guesses
        ties = self._random.normal(0, 0.003, len(ids))
        links["favour"][ids] = ties + [self._rewards.favour(entry) for entry in entries]
        links["page"][ids] = [(entry.source or entry).id for entry in entries]
        links["arm"][ids] = [entry.arm for entry in entries]
        links["sightings"][ids] = 0
        return ids

    def _enter_revisits(self, entries: Sequence[Entry]) -> None:
        ids = np.array([entry.id for entry in entries], np.intp)
        usual = value_of(self._links["guess"][ids] + self._model.predict(self._rows[ids])[0])
        for entry, value in zip(entries, usual.tolist(), strict=True):
            row = features.describe_revisit(entry)
            self._rows[entry.id] = row + [0] * (features.WIDTH - len(row))
            self._links["guess"][entry.id] = math.log(self._revisits.promise(entry, value))
        self._links["page"][ids] = ids  # its page earns nothing for showing it again

    def _fit(self) -> None:
        count = len(self._model)
        if count:
            ids = self._observed[:count]
            total, squares = self._links["revealed"][ids], self._links["revealed2"][ids]
            # A mean that leans to the best links, shrunk when there are few.
            credit = (squares.clip(0) / (total.clip(0) + FEW_LINKS)).astype(np.float32)
            values = self._gains[:count] + CREDIT * credit
            latest = self._links["place"][ids] == np.arange(count)
            self._revalue(ids[latest], values[latest])
            self._model.fit(values, steps=min(3 + count // 100, 6))
        self._next_fit = self._pulls + min(1 + self._pulls // 60, LONGEST_PAUSE)
        self._renew_shortlist()

    def _renew_shortlist(self) -> None:
        waiting = self._links["waiting"]
        if not len(self._unswept):
            self._unswept = np.flatnonzero(waiting)
        swept, self._unswept = self._unswept[:SHORTLIST], self._unswept[SHORTLIST:]
        ids = np.concatenate([self._shortlist, swept, self._near_successes()])
        ids = np.sort(ids[waiting[ids]])
        ids = ids[np.diff(ids, prepend=-1) > 0]
        self._score(ids)
        self._keep_best(ids, self._upper_estimates(ids), SHORTLIST)

    def _near_successes(self) -> Ids:
        """The links of the same list or arm as one that paid need not wait for the sweep."""
        entries, self._promising = self._promising[-LONGEST_PAUSE:], []
        ids: list[int] = []
        for entry in entries if len(self._unswept) else ():
            ids += range(max(0, entry.id - NEIGHBOURS), entry.id + NEIGHBOURS)
        for arm in {entry.arm for entry in entries if len(self._unswept)}:
            ids += [each.id for each in self._ledger.waiting_in(arm, NEIGHBOURS)]
        found = np.array(ids, np.intp)
        return found[found < len(self._links)]

    def _keep_best(self, ids: Ids, standing: Floats, most: int) -> None:
        if len(ids) > most:
            best = np.argpartition(-standing, SHORTLIST)[:SHORTLIST]
            ids, standing = ids[best], standing[best]
        self._shortlist, self._standing = ids, standing

    def _score(self, ids: Ids) -> None:
        correction, doubt = self._model.predict(self._rows[ids])
        estimate = self._links["guess"][ids] + correction
        self._links["score"][ids] = estimate + DOUBT_BONUS * doubt + self._links["favour"][ids]
        self._revalue(ids, value_of(estimate))

    def _upper_estimates(self, ids: Ids) -> Floats:
        links = self._links
        arms = links["arm"][ids]
        bonus = ARM_BONUS * np.sqrt(math.log(self._pulls + 2) / (1 + self._arm_pulls[arms]))
        popularity = POPULARITY * np.log1p(links["sightings"][ids].astype(np.float32))
        return links["score"][ids] + bonus + popularity - self._rewards.log_costs(arms)

    def _revalue(self, ids: Ids, values: Floats) -> None:
        """Set the values of distinct links, and keep up the sums of the pages that showed them."""
        links = self._links
        pages = links["page"][ids]
        counts = pages != ids
        old, new = links["value"][ids].astype(np.float64) * counts, values * counts
        np.add.at(links["revealed"], pages, new - old)
        np.add.at(links["revealed2"], pages, new.astype(np.float64) ** 2 - old**2)
        links["value"][ids] = values
