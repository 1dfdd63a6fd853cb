"""What a recrawl spends to find 90% of a site's new data files, over what a fresh bfs spends.

A tenth of the files is hidden with the links to them, or else a tenth of the pages that hold
files. The site is crawled, they are put back, and it is crawled again a day later. All requests
count, those for files too. Give it the same folders as frontier_sites.py.
"""

from __future__ import annotations

import argparse
import random
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean

from frontier_sites import snapshot_of, whole_crawl

from warehouse_crawler.evaluation import Snapshot, simulate
from warehouse_crawler.evaluation.snapshot import Answer
from warehouse_crawler.frontier import Frontier, Saved, Strategy, url_key

DAY = 86_400


class Hiding:
    """A site without some of its URLs, and without the links to them."""

    def __init__(self, snapshot: Snapshot, hidden: set[str]) -> None:
        self._snapshot, self._hidden, self.rules = snapshot, hidden, snapshot.rules

    def answer(self, url: str) -> Answer:
        if self._is_hidden(url):
            return Answer("gone")
        answer = self._snapshot.answer(url)
        return replace(answer, links=[e for e in answer.links if not self._is_hidden(e.url)])

    def _is_hidden(self, url: str) -> bool:
        return url_key(self._snapshot.known_redirect(url) or url) in self._hidden


def cost(steps, new: set[str]) -> int:
    missing = set(new)
    for spent, step in enumerate(steps, 1):
        missing.discard(step.url)
        if len(missing) <= 0.1 * len(new):
            return spent
    raise AssertionError("the crawl ended without the new files")


def trial(snapshot: Snapshot, bfs: list, hidden: set[str], seed: int) -> tuple[int, int]:
    first = Frontier(snapshot.scope(), Strategy(seed=seed))
    first.begin(DAY)
    known = {step.url for step in simulate(Hiding(snapshot, hidden), first) if step.kind == "file"}
    new = {step.url for step in bfs if step.kind == "file"} - known
    second = Frontier(snapshot.scope(), Strategy(seed=seed), Saved(*first.changes()))
    second.begin(2 * DAY)
    return cost(simulate(snapshot, second), new), cost(bfs, new)


def measure(folder: Path, seeds: int) -> list[tuple[float, float]]:
    snapshot = snapshot_of(folder)
    bfs = whole_crawl(snapshot)
    files = {url_key(step.url) for step in bfs if step.kind == "file"}
    pages = [step.url for step in bfs if step.kind == "page"][1:]
    holders: dict[str, set[str]] = {}
    for page in pages:
        for key in files.intersection(url_key(link.url) for link in snapshot.answer(page).links):
            holders.setdefault(key, set()).add(url_key(page))
    # A file in a menu would survive the loss of any one page.
    holding = {page for each in holders.values() if len(each) == 1 for page in each}
    means = []
    for keys in (sorted(files), sorted(holding)):
        tenths = (random.Random(s).sample(keys, max(1, len(keys) // 10)) for s in range(seeds))
        costs = [trial(snapshot, bfs, set(tenth), seed) for seed, tenth in enumerate(tenths)]
        means.append(tuple(sum(each) / seeds for each in zip(*costs, strict=True)))
    return means


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", type=Path, nargs="+")
    parser.add_argument("--seeds", type=int, default=3)
    options, rows = parser.parse_args(), []
    print(f"{'':22}{'files hidden':>24}{'pages hidden':>24}")
    print(f"{'':22}" + f"{'recrawl':>10}{'bfs':>7}{'ratio':>7}" * 2)
    for folder in options.sites:
        rows.append(measure(folder, options.seeds))
        cells = (f"{ours:10.0f}{bfs:7.0f}{ours / bfs:7.2f}" for ours, bfs in rows[-1])
        print(f"{folder.name:22}" + "".join(cells), flush=True)
    means = (geometric_mean(row[n][0] / row[n][1] for row in rows) for n in (0, 1))
    print(f"{'geometric mean':22}" + "".join(f"{mean:24.2f}" for mean in means))


if __name__ == "__main__":
    main()
