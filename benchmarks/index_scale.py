"""Time the derived indexes as the number of files grows, beside the reading of those files.

    python benchmarks/index_scale.py 100 1000 10000       made-up files, four editions to a dataset
    python benchmarks/index_scale.py --warehouse FOLDER   one that sql_speed.py has built

Ten times the files should cost at most 12 times the time.
"""

from __future__ import annotations

import argparse
import random
import statistics
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from dictionaries_warehouse import fill
from sql_speed import PLACES, SITE, SUBJECTS

import warehouse_crawler as wc
from warehouse_crawler import tables
from warehouse_crawler.analysis import catalogue, revisions, search
from warehouse_crawler.analysis.series import SeriesIndex
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.relations import Extracted
from warehouse_crawler.language.terms import words_of

EDITIONS, ROWS, YEARS = 4, 20, 3
INDEXES = {
    "search": search.update_index,
    "tables": catalogue.update_index,
    "series": lambda store: SeriesIndex(store).update(),
    "editions": revisions.update_index,
}


def file(number: int) -> tuple[str, list[Extracted]]:
    """Every file has the same rows, so that each looks like an edition of all the others."""
    dataset, edition = divmod(number, EDITIONS)
    subject, place = SUBJECTS[dataset % len(SUBJECTS)], PLACES[dataset % len(PLACES)]
    years = range(2015 + edition, 2015 + edition + YEARS)
    lines = [f"{subject} in {place} by district,,,", ",".join(["District", *map(str, years)])]
    for row in PLACES[:ROWS]:
        values = (random.Random(f"{dataset} {row} {year}").uniform(1, 999) for year in years)
        lines.append(",".join([row, *(f"{value:.1f}" for value in values)]))
    url = f"{SITE}/{dataset}/{place}-{years[-1]}.csv"
    found = tables.extract(Document("\n".join(lines).encode(), url, f"{place}.csv"), "csv")
    return url, [Extracted(e.relation, list(e.batches)) for e in found if isinstance(e, Extracted)]


def cpu(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def build(w: wc.Warehouse, names: Iterable[str] = INDEXES) -> dict[str, float]:
    return {name: cpu(partial(INDEXES[name], w._store)) for name in names}


def reads(w: wc.Warehouse) -> Iterator[str]:
    id = w.tables("deaths", n=1)[0].id
    jobs = {
        "page": lambda: w.tables(n=20),
        "filtered page": lambda: w.tables("deaths", period="2017", n=20),
        "candidates": lambda: catalogue.candidates(w._store, words_of("deaths by district")),
        "series": lambda: list(w.series(id)),
        "trace, to compare": lambda: w.trace(id),
    }
    for name, job in jobs.items():
        yield f"{name} {1000 * statistics.median(cpu(job) for _ in range(5)):.0f} ms"


def measure(size: int) -> tuple[dict[str, float], str]:
    with tempfile.TemporaryDirectory() as folder, wc.open(folder, create=True) as w:
        seconds = {"reading": cpu(lambda: fill(w.folder, map(file, range(size))))} | build(w)
        fill(w.folder, [file(size)])
        return seconds, ", ".join([f"one more file {sum(build(w).values()):.2f} s", *reads(w)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sizes", type=int, nargs="*", help="numbers of files, 20 or more")
    parser.add_argument("--warehouse", type=Path)
    args = parser.parse_args()
    if args.warehouse:
        with wc.open(args.warehouse) as w:
            built = build(w, ["tables", "series"])  # search_speed.py times the others
            print(", ".join(f"{name} {each:.1f} s" for name, each in built.items()))
            print(", ".join(reads(w)))
    before = measure(20)[0] if args.sizes else {}  # this also loads the languages
    for at, size in enumerate(args.sizes):
        seconds, rest = measure(size)
        growth = {name: f" (x{seconds[name] / before[name]:.1f})" * bool(at) for name in seconds}
        spent = ", ".join(f"{name} {each:.1f} s{growth[name]}" for name, each in seconds.items())
        print(f"{size:,} files, CPU time: {spent}\n    {rest}", flush=True)
        before = seconds


if __name__ == "__main__":
    main()
