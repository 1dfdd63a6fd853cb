"""What a policy must do, and the simple policies that the default is compared with."""

from __future__ import annotations

import math
import random
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from warehouse_crawler.frontier.entries import Entry
from warehouse_crawler.frontier.rewards import compressed
from warehouse_crawler.frontier.shapes import arm_name

EPSILON = 1e-9  # makes the bonus of an untried arm huge, without a division by zero
ALPHA = 2 * math.sqrt(2)  # the weight of AUER's bonus in the paper
PRIOR_REWARD = 0.5  # the shape of the gamma prior: weak, so that a few pulls outweigh it
GROWTH = 16  # arrays grow by one part in so many, which wastes little memory
SPARE_ROWS = 256  # and by so many rows, so that small ones seldom grow


class Policy(ABC):
    """The order in which to follow links, other than those that go first as data files."""

    @abstractmethod
    def add(self, entry: Entry) -> None:
        """Take a link that now waits."""

    @abstractmethod
    def choose(self) -> Entry | None:
        """Remove and return the next link. The frontier skips it if it has stopped waiting."""

    def arm_name(self, dom_path: str, url: str) -> str:
        return arm_name(dom_path, url)

    def withdraw(self, entry: Entry) -> None:  # noqa: B027
        """Note that a link stopped waiting without being chosen here."""

    def sighted(self, entries: Sequence[Entry], page: Entry) -> None:  # noqa: B027
        """Note that another page has these waiting links."""

    def learn(self, entry: Entry) -> None:  # noqa: B027
        """Note that following a link earned ``entry.gain``."""

    def correct(self, entry: Entry, change: float) -> None:  # noqa: B027
        """Note that ``entry.gain`` has changed by so much since `learn`."""

    def restore(self, visited: Sequence[Entry]) -> None:  # noqa: B027
        """Learn from the links that earlier runs followed, in their order."""


class BreadthFirst(Policy):
    """The policy that follows the oldest link."""

    def __init__(self) -> None:
        self._queue: deque[Entry] = deque()

    def add(self, entry: Entry) -> None:
        self._queue.append(entry)

    def choose(self) -> Entry | None:
        return self._queue.popleft() if self._queue else None


class DepthFirst(BreadthFirst):
    """The policy that follows the newest link."""

    def add(self, entry: Entry) -> None:
        self._queue.appendleft(entry)


class Random(Policy):
    """The policy that follows any link, with equal chances."""

    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._links: list[Entry] = []

    def add(self, entry: Entry) -> None:
        self._links.append(entry)

    def choose(self) -> Entry | None:
        return _take_any(self._links, self._random) if self._links else None


class ArmsInTurn(Policy):
    """The policy that takes one link from each arm in turn, and does not learn."""

    def __init__(self) -> None:
        self._queues: dict[int, deque[Entry]] = {}
        self._turns: deque[int] = deque()

    def add(self, entry: Entry) -> None:
        if entry.arm not in self._queues:
            self._queues[entry.arm] = deque()
            self._turns.append(entry.arm)
        self._queues[entry.arm].append(entry)

    def choose(self) -> Entry | None:
        if not self._turns:
            return None
        arm = self._turns.popleft()
        entry = self._queues[arm].popleft()
        if self._queues[arm]:
            self._turns.append(arm)
        else:
            del self._queues[arm]
        return entry


class _Bandit(Policy):
    """A sleeping bandit that knows nothing of an arm but its rewards."""

    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._generator = np.random.default_rng(seed)
        self._links: dict[int, list[Entry]] = {}
        self._arms = np.zeros(0, [("pulls", float), ("total", float), ("awake", bool)])
        self._pulls = 0

    @abstractmethod
    def _scores(self, pulls: NDArray[Any], totals: NDArray[Any]) -> NDArray[Any]: ...

    def _reward(self, gain: float) -> float:
        return gain

    def add(self, entry: Entry) -> None:
        self._links.setdefault(entry.arm, []).append(entry)
        self._arms = grown(self._arms, entry.arm + 1)
        self._arms["awake"][entry.arm] = True

    def choose(self) -> Entry | None:
        awake = np.flatnonzero(self._arms["awake"])
        if not len(awake):
            return None
        scores = self._scores(self._arms["pulls"][awake], self._arms["total"][awake])
        best = awake[scores == scores.max()]
        arm = int(best[self._random.randrange(len(best))])
        entry = _take_any(self._links[arm], self._random)
        self._arms["awake"][arm] = bool(self._links[arm])
        return entry

    def learn(self, entry: Entry) -> None:
        self._count(entry.arm, entry.gain)

    def correct(self, entry: Entry, change: float) -> None:
        self._arms = grown(self._arms, entry.arm + 1)
        before = self._reward(entry.gain - change)
        self._arms["total"][entry.arm] += self._reward(entry.gain) - before

    def restore(self, visited: Sequence[Entry]) -> None:
        for entry in visited:
            self._count(entry.arm, entry.found)

    def _count(self, arm: int, gain: float) -> None:
        self._arms = grown(self._arms, arm + 1)
        self._arms["pulls"][arm] += 1
        self._arms["total"][arm] += self._reward(gain)
        self._pulls += 1


class PlainAuer(_Bandit):
    """AUER as in the paper: arms of raw DOM paths, mean rewards, and the textbook bonus."""

    def arm_name(self, dom_path: str, url: str) -> str:
        return dom_path

    def _scores(self, pulls: NDArray[Any], totals: NDArray[Any]) -> NDArray[Any]:
        pulls = pulls + EPSILON
        return totals / pulls + ALPHA * np.sqrt(math.log(self._pulls + 1) / pulls)


class Thompson(_Bandit):
    """Thompson sampling: it draws each arm's rate of reward from a gamma posterior.

    The prior has the mean of all arms, so a new arm is taken to be like the others.
    """

    def _reward(self, gain: float) -> float:
        return compressed(gain)

    def _scores(self, pulls: NDArray[Any], totals: NDArray[Any]) -> NDArray[Any]:
        usual = (self._arms["total"].sum() + 1) / (self._pulls + 2)
        return self._generator.gamma(
            totals.clip(0) + PRIOR_REWARD, 1 / (pulls + PRIOR_REWARD / usual)
        )


SIMPLE: dict[str, Callable[[int], Policy]] = {  # made from a seed
    "auer-plain": PlainAuer,
    "thompson": Thompson,
    "dom": lambda _: ArmsInTurn(),
    "bfs": lambda _: BreadthFirst(),
    "dfs": lambda _: DepthFirst(),
    "random": Random,
}


def _take_any(links: list[Entry], source: random.Random) -> Entry:
    at = source.randrange(len(links))
    links[at], links[-1] = links[-1], links[at]
    return links.pop()


def grown(array: NDArray[Any], length: int) -> NDArray[Any]:
    """Give an array at least *length* rows, the new ones zero. No view of it may be held.

    It grows in place, since a copy would double the peak memory of a large frontier.
    """
    if length > len(array):
        array.resize((length + length // GROWTH + SPARE_ROWS, *array.shape[1:]), refcheck=False)
    return array
