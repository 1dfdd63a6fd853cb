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
from warehouse_crawler.frontier.rewards import squashed
from warehouse_crawler.frontier.shapes import arm_name


class Policy(ABC):
    """Orders the links that are not plainly data files."""

    @abstractmethod
    def add(self, entry: Entry) -> None:
        """Take a link that now waits."""

    @abstractmethod
    def choose(self) -> Entry | None:
        """Give up one link. The frontier passes over one that has stopped waiting."""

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
    def __init__(self) -> None:
        self._queue: deque[Entry] = deque()

    def add(self, entry: Entry) -> None:
        self._queue.append(entry)

    def choose(self) -> Entry | None:
        return self._queue.popleft() if self._queue else None


class DepthFirst(BreadthFirst):
    def add(self, entry: Entry) -> None:
        self._queue.appendleft(entry)


class Random(Policy):
    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._links: list[Entry] = []

    def add(self, entry: Entry) -> None:
        self._links.append(entry)

    def choose(self) -> Entry | None:
        return _take_any(self._links, self._random) if self._links else None


class ArmsInTurn(Policy):
    """Arms of DOM paths, and no learning."""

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
    """AUER as in the paper: raw DOM paths, mean rewards, and the textbook exploration."""

    def arm_name(self, dom_path: str, url: str) -> str:
        return dom_path

    def _scores(self, pulls: NDArray[Any], totals: NDArray[Any]) -> NDArray[Any]:
        pulls = pulls + 1e-9
        return totals / pulls + 2 * math.sqrt(2) * np.sqrt(math.log(self._pulls + 1) / pulls)


class Thompson(_Bandit):
    """Draws each arm's rate from its gamma posterior; a new arm is taken to be like the others."""

    def _reward(self, gain: float) -> float:
        return squashed(gain)

    def _scores(self, pulls: NDArray[Any], totals: NDArray[Any]) -> NDArray[Any]:
        usual = (self._arms["total"].sum() + 1) / (self._pulls + 2)
        return self._generator.gamma(totals.clip(0) + 0.5, 1 / (pulls + 0.5 / usual))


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
        array.resize((length + length // 16 + 256, *array.shape[1:]), refcheck=False)
    return array
