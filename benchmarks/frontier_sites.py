"""Requests wasted to reach 90% of a site's data files, for each policy, over those of bfs.

Give it folders that each hold a site: `root/`, and a `site.json` with the `start` path. To show
how much rests on luck or on known words, it also crawls from other start pages, and a copy of
each site in which every word of the links is renamed. With `--bonuses`, it measures instead what
each exploration bonus of the default policy contributes, by setting its weight to zero.
"""

from __future__ import annotations

import argparse
import codecs
import json
import random
import re
from dataclasses import replace
from pathlib import Path
from statistics import fmean, geometric_mean
from unittest.mock import patch

from warehouse_crawler.archive import open_mirror
from warehouse_crawler.evaluation import Snapshot, Step, simulate
from warehouse_crawler.frontier import POLICIES, Frontier, Link, Scope, Strategy, auer

HOME = "http://127.0.0.1"
BONUSES = {
    "both": {"ARM_BONUS": auer.ARM_BONUS},
    "no arm bonus": {"ARM_BONUS": 0.0},
    "no link bonus": {"LINK_BONUS": 0.0},
    "neither": {"ARM_BONUS": 0.0, "LINK_BONUS": 0.0},
}


def snapshot_of(folder: Path) -> Snapshot:
    start = HOME + json.loads((folder / "site.json").read_text(encoding="utf-8"))["start"]
    return Snapshot(open_mirror(folder / "root", start), Scope(start, offsite_files=False))


def whole_crawl(snapshot: Snapshot) -> list[Step]:
    frontier = Frontier(snapshot.scope(), Strategy("bfs"))
    frontier.begin()
    return list(simulate(snapshot, frontier))


def renamed(url: str) -> str:
    """Rotate the letters of a URL's path, but not its ending. Twice gives the URL back."""
    if not url.startswith(HOME):
        return url
    kept = re.compile(r"(%[\dA-Fa-f]{2}|\.\w+|index|vaqrk)")
    parts = kept.split(url.removeprefix(HOME))
    return HOME + "".join(p if n % 2 else codecs.encode(p, "rot13") for n, p in enumerate(parts))


class Renamed:
    """A site in a language that nobody speaks, its class names too."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self.rules, self._answers = snapshot, snapshot.rules, {}
        self._links: dict[Link, Link] = {}

    def answer(self, url: str):
        if url not in self._answers:
            answer = self._snapshot.answer(renamed(url))
            links = tuple(map(self._link, answer.links))
            self._answers[url] = replace(answer, links=links, location=renamed(answer.location))
        return self._answers[url]

    def _link(self, link: Link) -> Link:
        if link not in self._links:
            path = re.sub(r"\.\S+", lambda names: codecs.encode(names[0], "rot13"), link.path)
            text = codecs.encode(link.text, "rot13")
            self._links[link] = Link(renamed(link.url), path, text, link.hint)
        return self._links[link]


def wasted(snapshot, start: str, files: int, policy: str, seed: int = 0) -> int | None:
    frontier = Frontier(Scope(start, offsite_files=False), Strategy(policy, seed=seed))
    frontier.begin()
    spent = found = 0
    for step in simulate(snapshot, frontier):
        found += step.kind == "file"
        spent += step.kind != "file"
        if found >= 0.9 * files:
            return spent
    return None


def measure(folder: Path, policies: list[str], seeds: int) -> dict[str, float]:
    snapshot = snapshot_of(folder)
    steps, start = whole_crawl(snapshot), snapshot.scope().start_url
    files = sum(step.kind == "file" for step in steps)

    def ratio(site, start: str, policy: str, seeds: range) -> float | None:
        bfs = wasted(site, start, files, "bfs")
        runs = (wasted(site, start, files, policy, seed) for seed in seeds)
        return bfs and sum(runs) / len(seeds) / bfs

    ratios = {policy: ratio(snapshot, start, policy, range(seeds)) for policy in policies}
    pages = [step.url for step in steps if step.kind == "page"]
    random.Random(0).shuffle(pages)
    others = filter(None, (ratio(snapshot, page, "auer", range(1)) for page in pages))
    ratios["other starts"] = geometric_mean(next(others) for _ in range(seeds))
    ratios["renamed"] = ratio(Renamed(snapshot), renamed(start), "auer", range(seeds))
    return ratios


def measure_bonuses(folder: Path, seeds: int) -> dict[str, float]:
    snapshot = snapshot_of(folder)
    files = sum(step.kind == "file" for step in whole_crawl(snapshot))
    site = (snapshot, snapshot.scope().start_url, files)
    bfs, ratios = wasted(*site, "bfs"), {}
    for name, weights in BONUSES.items():
        with patch.multiple(auer, **weights):
            ratios[name] = fmean(wasted(*site, "auer", seed) for seed in range(seeds)) / bfs
    return ratios


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", type=Path, nargs="+")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--policies", nargs="+", default=[p for p in POLICIES if p != "bfs"])
    parser.add_argument("--bonuses", action="store_true")
    options, rows = parser.parse_args(), []
    names = list(BONUSES) if options.bonuses else [*options.policies, "other starts", "renamed"]
    print(f"{'':22}" + "".join(f"{name:>14}" for name in names))
    for folder in options.sites:
        if options.bonuses:
            rows.append(measure_bonuses(folder, options.seeds))
        else:
            rows.append(measure(folder, options.policies, options.seeds))
        print(f"{folder.name:22}" + "".join(f"{rows[-1][n]:14.2f}" for n in names), flush=True)
    means = (geometric_mean(row[name] for row in rows) for name in names)
    print(f"{'geometric mean':22}" + "".join(f"{mean:14.2f}" for mean in means))


if __name__ == "__main__":
    main()
