"""Time linking for 1,000 and for 10,000 tables: the cost should grow as the tables do.

    python benchmarks/dictionaries_scale.py [SIZE]...

All are on one site, where every list of sexes has the codes 1 and 2. A publication is a table
and its three code lists. Half have a folder each, and half share one.
"""

from __future__ import annotations

import random
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from dictionaries_warehouse import fill, small_table

from warehouse_crawler.analysis.dictionaries import link, listing
from warehouse_crawler.core.relations import Extracted
from warehouse_crawler.store.warehouse import Warehouse


def publication(number: int) -> Iterator[tuple[str, list[Extracted]]]:
    chance = random.Random(number)
    start = f"https://statistics.example/{'all' if number % 2 else number}/s{number}"
    lists = {
        "sex": ["1", "2"],
        "status": [str(code) for code in range(1, 7)],
        "area": [f"Z{code}" for code in chance.sample(range(100_000), 30)],
    }
    for name, codes in lists.items():
        rows = [(code, f"Label {number} {name} {code}") for code in codes]
        yield f"{start}_{name}.csv", [small_table(name, ("code", "label"), rows)]
    rows = [(*map(chance.choice, lists.values()), f"{chance.random():.2f}") for _ in range(50)]
    yield f"{start}.csv", [small_table(f"s{number}", (*lists, "value"), rows, measured=True)]


def seconds_to_link(folder: Path) -> float:
    with Warehouse(folder) as warehouse:
        started = time.process_time()
        link(warehouse)
        return time.process_time() - started


def measure(tables: int) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        folder, count = Path(scratch), tables // 4
        fill(folder, (file for number in range(count) for file in publication(number)))
        first, again = seconds_to_link(folder), seconds_to_link(folder)
        with Warehouse(folder) as warehouse:
            verdicts = [
                all(
                    label == f"Label {each['relation'][1:]} {each['column']} {code}"
                    for code, label in each["codes"].items()
                )
                for each in listing(warehouse)
            ]
        fill(folder, publication(count))
        print(
            f"{tables:6} tables: {first:.2f} s of CPU; with nothing new {again:.3f} s; with four "
            f"more {seconds_to_link(folder):.2f} s. {sum(verdicts)} of {3 * count} links made, "
            f"{verdicts.count(False)} wrong",
            flush=True,
        )
    return first


if __name__ == "__main__":
    import warehouse_crawler.analysis.dictionaries.linking  # noqa: F401 - its loading is not to be timed

    times = [measure(int(size)) for size in sys.argv[1:] or (1000, 10_000)]
    print(f"ratio: {times[-1] / times[0]:.1f}")
