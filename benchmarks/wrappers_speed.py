"""Time wrappers in CPU seconds, each figure beside a peer from the same run.

python benchmarks/wrappers_speed.py TASKS
"""

from __future__ import annotations

import argparse
import time
from dataclasses import replace
from pathlib import Path
from statistics import median

from wrappers_tasks import read_tasks

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.markup import parse_html, parse_xml
from warehouse_crawler.core.relations import Extracted
from warehouse_crawler.language import text_shapes
from warehouse_crawler.wrappers import WrapperSet, span_features
from warehouse_crawler.wrappers.training import Example, train


def timed(function, *args):
    started = time.process_time()
    result = function(*args)
    return time.process_time() - started, result


def count_tuples(wrappers, example):
    found = wrappers.extract(example.document, example.type)
    return sum(len(b) for each in found if isinstance(each, Extracted) for b in each.batches)


def parse(example):
    return (parse_html if example.type == "html" else parse_xml)(example.document.read())


def long_table(count, first=0):
    rows = [
        (f"Place {n}", str(1990 + n % 30), f"{n * 7919 % 100_003:,}")
        for n in range(first, first + count)
    ]
    body = "".join("<tr>" + "".join(f"<td>{text}</td>" for text in row) + "</tr>" for row in rows)
    page = f"<h1>Residents</h1><table><tr><th>Place</th><th>Year</th><th>Count</th></tr>{body}"
    return Example(Document(page.encode()), "html", ("place", "year", "count"), tuple(rows))


def on_tasks(tasks):
    trained = {name: timed(train, name, given) for name, (given, _) in tasks.items()}
    slowest = max(trained, key=lambda name: trained[name][0])
    print(
        f"training: median {median(seconds for seconds, _ in trained.values()):.1f} s, "
        f"longest {trained[slowest][0]:.1f} s ({slowest})"
    )
    wrappers = {name: wrapper for name, (_, (wrapper, _)) in trained.items()}
    pages = [(name, example) for name, (_, rest) in tasks.items() for example in rest]
    others = {name: [w for other, w in wrappers.items() if other != name] * 49 for name in tasks}
    fifty = {
        name: [wrapper, *(replace(w, name=f"w{at}") for at, w in enumerate(others[name][:49]))]
        for name, wrapper in wrappers.items()
    }
    parsing = median_time(pages, lambda _, example: parse(example))
    one = median_time(pages, lambda name, page: count_tuples(WrapperSet([wrappers[name]]), page))
    many = median_time(pages, lambda name, page: count_tuples(WrapperSet(fifty[name]), page))
    print(f"extraction: median {one * 1000:.1f} ms a page, {one / parsing:.1f} times parsing it")
    print(f"with 49 other wrappers: {many * 1000:.1f} ms, {many / one:.1f} times one")


def median_time(pages, function):
    """Take each page's best of three passes, each of which starts with empty feature caches."""
    passes = []
    for _ in range(3):
        for cached in (*vars(span_features).values(), *vars(text_shapes).values()):
            getattr(cached, "cache_clear", bool)()
        passes.append([timed(function, *page)[0] for page in pages])
    return median(map(min, *passes))


def on_long_tables():
    wrappers = WrapperSet([train("long", [long_table(8), long_table(11, 50)])[0]])
    for count in (100, 1_000, 10_000):
        seconds, found = timed(count_tuples, wrappers, long_table(count, 100))
        print(f"{count:6,} rows: {found:,} tuples, {seconds / count * 1e6:.0f} µs a row")
    seconds, _ = timed(train, "long", [long_table(1_000), long_table(1_000, 5_000)])
    print(f"training on 2,000 tuples: {seconds:.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    on_tasks(read_tasks(parser.parse_args().tasks))
    on_long_tables()


if __name__ == "__main__":
    main()
