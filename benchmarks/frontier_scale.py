"""Memory and the cost of a choice, learning included, with 100,000 and 1,000,000 waiting links.

Each size runs in a process of its own. Every page that is followed shows 100 known links and a
new one, so that the frontier keeps its size, and a tenth of the arms lead to data files.
"""

from __future__ import annotations

import argparse
import random
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from string import ascii_lowercase

from warehouse_crawler.frontier import Frontier, Link, Outcome, Saved, Scope, Strategy

HOME = "https://statistics.example.org"
ARMS = 10_000
CHOICES = 6000
WORDS = ["".join(letters) + "on" for letters in product(ascii_lowercase, repeat=3)]


def link(number: int) -> Link:
    arm = number // 20 % ARMS
    words = [WORDS[number * prime % len(WORDS)] for prime in (7, 101, 1009, 5003, 7919)]
    url = f"{HOME}/{WORDS[arm % 50]}/{WORDS[arm]}/{'-'.join(words)}-{number}"
    return Link(url, f"html body div.page main div.{WORDS[arm]} ul li a", " ".join(words))


def filled(links: int, policy: str, keep: list | None = None) -> Frontier:
    """Return a frontier where *links* wait, having come from pages of 1,000 links each."""
    frontier = Frontier(Scope(HOME), Strategy(policy))
    frontier.begin()
    # With 100,000 links too, every arm is to have some.
    step = max(1, 200_000 // links)
    numbers = range(0, links * step, step)
    for start in range(0, links, 1000):
        entry = frontier.choose()
        assert entry
        shown = [link(number) for number in numbers[start : start + 1000]]
        frontier.done(entry, Outcome("page", entry.url, shown))
        changes = frontier.changes()
        if keep is not None:
            keep.append(changes)
    return frontier


def choices(links: int, policy: str) -> dict[str, float]:
    began = time.process_time()
    frontier, chance = filled(links, policy), random.Random(0)
    result = {"waiting": len(frontier), "arms": len(frontier.arms())}
    result["fill"] = 1000 * (time.process_time() - began) / links
    menu = [link(number * 2) for number in range(100)]
    spent = pages = 0
    while pages < CHOICES:
        new = [link(2_000_000 + chance.randrange(10**8))]
        began = time.process_time()
        entry = frontier.choose()
        assert entry
        if entry.expects_file:
            frontier.done(entry, Outcome("file", entry.url))
        else:
            pays = entry.arm % 10 == 0 and chance.random() < 0.5
            files = [Link(f"{entry.url}.csv", "html body a.download", "CSV")] * pays
            frontier.done(entry, Outcome("page", entry.url, menu + new + files))
            pages += 1
            if pages % 50 == 0:
                frontier.changes()
        spent += time.process_time() - began
    mebibytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return result | {"ms": 1000 * spent / pages, "MiB": mebibytes}


def resume(links: int, policy: str) -> float:
    kept: list = []
    filled(links, policy, kept)
    rows = {row.id: row for changes in kept for row in changes.links}
    arms = {row.id: row for changes in kept for row in changes.arms}
    began = time.process_time()
    frontier = Frontier(Scope(HOME), Strategy(policy), Saved(rows.values(), arms.values(), None))
    frontier.begin()
    frontier.choose()
    return time.process_time() - began


def alone(function, *arguments):
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--links", type=int, nargs="+", default=[100_000, 1_000_000])
    sizes = parser.parse_args().links
    print("policy        links    arms peak MiB  ms a choice  ratio  ms a new link")
    first = None
    for policy, links in [*(("auer", size) for size in sizes), ("bfs", sizes[0])]:
        got = alone(choices, links, policy)
        first = first or got["ms"]
        print(
            f"{policy:8}{got['waiting']:11,}{got['arms']:8,}{got['MiB']:9.0f}"
            f"{got['ms']:13.2f}{got['ms'] / first:7.2f}{got['fill']:15.3f}",
            flush=True,
        )
    print(f"Resuming with {sizes[0]:,} links takes {alone(resume, sizes[0], 'auer'):.1f} s.")


if __name__ == "__main__":
    main()
