"""The measures of Gauquier (VLDB 2024 PhD Workshop), for several policies on one mirror."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from warehouse_crawler.core.errors import WarehouseError
from warehouse_crawler.evaluation.omniscient import plan
from warehouse_crawler.evaluation.simulation import Step, simulate
from warehouse_crawler.evaluation.snapshot import Snapshot
from warehouse_crawler.frontier import Frontier, Strategy

OMNISCIENT = "omniscient"
SHARES = (50, 90)  # percentages of the files at which the cost is reported

DECIMALS = 4  # of each measure that is reported

_WITHOUT_CHANCE = ("bfs", "dfs", "dom")


@dataclass(frozen=True)
class Curve:
    """What a crawl had found against what it had spent, with one point for each data file."""

    spent: NDArray[Any]
    got: NDArray[Any]

    def at(self, spent: NDArray[Any]) -> NDArray[Any]:
        return np.concatenate([[0], self.got])[np.searchsorted(self.spent, spent, "right")]

    def area(self, until: float) -> float:
        return float(np.diff(self.got, prepend=0) @ (until - self.spent).clip(0))

    def cost(self, amount: float) -> float:
        """What was spent to get so much; infinite if it never was."""
        reached = np.searchsorted(self.got, amount)
        return float(self.spent[reached]) if reached < len(self.got) else math.inf


@dataclass(frozen=True)
class Run:
    """The curves and totals of one simulated crawl."""

    requests: Curve  # data files, against all requests
    wasted: Curve  # data files, against requests for anything else
    volume: Curve  # bytes of data files, against bytes of anything else
    all_requests: int
    other_bytes: float

    @staticmethod
    def of(steps: Sequence[Step]) -> Run:
        is_file = np.array([step.kind == "file" for step in steps], bool)
        sizes = np.array([step.size for step in steps], float)
        files, other = np.arange(1, is_file.sum() + 1), np.cumsum(sizes * ~is_file)
        return Run(
            Curve(np.flatnonzero(is_file) + 1, files),
            Curve(np.cumsum(~is_file)[is_file], files),
            Curve(other[is_file], np.cumsum(sizes[is_file])),
            len(steps),
            float(other[-1]) if len(steps) else 0.0,
        )


@dataclass(frozen=True)
class Comparison:
    """The runs of several policies on one mirror, with the two baselines that scale them."""

    runs: dict[str, list[Run]]  # by policy, one a seed
    random: list[Run]
    whole: Run  # breadth-first, to the end

    @property
    def files(self) -> int:
        return len(self.whole.requests.got)

    @property
    def data_bytes(self) -> float:
        return float(self.whole.volume.got[-1])

    def records(self) -> list[dict[str, Any]]:
        """The means over the seeds, for each policy. What was never reached is None."""
        records = []
        for policy, runs in self.runs.items():
            figures = [self._measure(run) for run in runs]
            means = {name: fmean(each[name] for each in figures) for name in figures[0]}
            known = {k: round(v, DECIMALS) if math.isfinite(v) else None for k, v in means.items()}
            records.append({"policy": policy, "runs": len(runs), **known})
        return records

    def _measure(self, run: Run) -> dict[str, float]:
        requests, other = self.whole.all_requests, self.whole.other_bytes
        figures = {
            "area_requests": _ratio(
                run.requests.area(requests), fmean(r.requests.area(requests) for r in self.random)
            ),
            "area_volume": _ratio(
                run.volume.area(other), fmean(r.volume.area(other) for r in self.random)
            ),
        }
        for share in SHARES:
            files, volume = self.files * share / 100, self.data_bytes * share / 100
            figures[f"requests_{share}"] = run.requests.cost(files) / requests
            figures[f"volume_{share}"] = _ratio(run.volume.cost(volume), other)
            figures[f"wasted_{share}"] = run.wasted.cost(files)
        return figures


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else math.inf


def compare(
    snapshot: Snapshot,
    policies: Sequence[str],
    seeds: int,
    tell: Callable[[str], None] = lambda _: None,
) -> Comparison:
    """Run each policy to the end, once a seed if chance has a part in it."""

    def crawl(policy: str, seed: int) -> list[Step]:
        frontier = Frontier(snapshot.scope(), Strategy(policy, seed=seed))
        frontier.begin()
        return list(simulate(snapshot, frontier))

    tell("Reading the mirror")
    whole = crawl("bfs", 0)
    if not any(step.kind == "file" for step in whole):
        raise WarehouseError(
            f"{snapshot.scope().start_url} leads to no data file in this mirror, so there is "
            "nothing to compare. Check the start page (--url) and the wanted --types."
        )
    runs = {"bfs": [Run.of(whole)], OMNISCIENT: [Run.of(plan(snapshot, whole))]}
    for policy in dict.fromkeys([*policies, "random"]):
        if policy not in runs:
            tell(f"Running {policy}")
            count = 1 if policy in _WITHOUT_CHANCE else seeds
            runs[policy] = [Run.of(crawl(policy, seed)) for seed in range(count)]
    shown = {policy: runs[policy] for policy in [*policies, OMNISCIENT]}
    return Comparison(shown, runs["random"], runs["bfs"][0])
