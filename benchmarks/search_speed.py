"""Time searches, answers and claims over 20 million figures, beside a SQL filter for the same cell.

python benchmarks/sql_speed.py FOLDER        builds the warehouse
python benchmarks/search_speed.py FOLDER [--rebuild]
"""

from __future__ import annotations

import argparse
import random
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import warehouse_crawler as wc
from warehouse_crawler.analysis import revisions
from warehouse_crawler.analysis.search import Searcher, update_index
from warehouse_crawler.analysis.search.index import SearchIndex
from warehouse_crawler.core.text import sized
from warehouse_crawler.core.unfold import Record
from warehouse_crawler.store.parts import current_parts
from warehouse_crawler.store.queries import Queries
from warehouse_crawler.store.warehouse import Warehouse


def drawn(warehouse: Warehouse, count: int) -> Iterator[Record]:
    chance = random.Random(0)
    parts = [part for part in current_parts(warehouse) if part.relation.measures]
    for part in chance.sample(parts, count):
        row = part.slice(part.origin.first + chance.randrange(part.count))
        yield chance.choice(list(row.figures()))


def subject(figure: Record) -> str:
    return figure["title"].partition(" by ")[0]


def named(figure: Record) -> str:
    """Word a question as a user would, without the codes."""
    labels = [text for text in figure["labels"] if not (text[:2].isupper() and text[2:].isdigit())]
    return f"{subject(figure)}: {', '.join(labels)}"


def claimed(figure: Record) -> str:
    unit = {"%": "%", "thousands": " thousand"}.get(figure["unit"], "")
    return f"{named(figure)} was {figure['value']:,}{unit}."


def cpu(job: Callable[..., object], *arguments: object) -> tuple[float, object]:
    start = time.process_time()
    result = job(*arguments)
    return time.process_time() - start, result


def report(name: str, seconds: list[float], remark: str = "") -> None:
    middle, high = statistics.median(seconds), sorted(seconds)[int(0.95 * len(seconds))]
    print(f"{name:28}{middle * 1000:8.0f}{high * 1000:8.0f}{max(seconds) * 1000:8.0f}  {remark}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rebuild", action="store_true", help="time a whole build of the index")
    parser.add_argument("--questions", type=int, default=40)
    args = parser.parse_args()
    with Warehouse(args.folder) as warehouse:
        if args.rebuild:
            SearchIndex(warehouse).discard()
        seconds, _ = cpu(update_index, warehouse)
        print(f"index: {seconds:.1f} s of CPU, {sized(SearchIndex(warehouse).path.stat().st_size)}")
        print(f"editions: {cpu(revisions.update_index, warehouse)[0]:.1f} s of CPU")
        print(f"with nothing new: {cpu(update_index, warehouse)[0] * 1000:.0f} ms")
        figures, searcher = list(drawn(warehouse, args.questions)), Searcher(warehouse)
        searcher.search("warm up")
        print(f"{'ms of CPU':28}{'median':>8}{'95%':>8}{'worst':>8}")
        for name, wording in {
            "every label named": named,
            "subject and year": lambda figure: f"{subject(figure)} in {figure['period']}",
            "subject and place": lambda figure: named(figure).partition(",")[0],
            "a place alone": lambda figure: named(figure).partition(",")[0].partition(": ")[2],
        }.items():
            runs = [cpu(searcher.search, wording(figure)) for figure in figures]
            pairs = zip(figures, runs, strict=True)
            right = sum(f["id"] in [each["id"] for each in found[:5]] for f, (_, found) in pairs)
            remark = f"{right} of {len(runs)} in the first five" if wording is named else ""
            report(name, [seconds for seconds, _ in runs], remark)
        with wc.open(args.folder) as opened:
            opened.ask(named(figures[0]))  # builds the catalogue and the series
            asked = [cpu(opened.ask, named(figure)) for figure in figures]
            runs = [cpu(opened.check, claimed(figure)) for figure in figures]
        given = sum(answer.value is not None for _, answer in asked)
        report("answers", [seconds for seconds, _ in asked], f"{given} given")
        right = sum(verdict["verdict"] == "supported" for _, verdict in runs)
        report("true claims", [seconds for seconds, _ in runs], f"{right} supported")
        with Queries(warehouse) as queries:
            sql = "select * from figures where period = '{period}' and '{labels[0]}' in labels"
            runs = [cpu(lambda f=f: list(queries.records(sql.format(**f)))) for f in figures[:3]]
        report("SQL, on a label and year", [seconds for seconds, _ in runs])


if __name__ == "__main__":
    main()
