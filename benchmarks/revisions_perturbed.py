"""Perturb real tables into later editions, and count right and wrong pairs; then time a large one.

python benchmarks/revisions_perturbed.py WAREHOUSE [TABLES]
"""

import random
import resource
import sys
import time
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse_crawler.analysis.revisions.figures import Figures
from warehouse_crawler.analysis.revisions.pairing import pair_figures
from warehouse_crawler.core.relations import Measure, Relation, batched
from warehouse_crawler.core.unfold import Origin
from warehouse_crawler.store.parts import Part, current_parts
from warehouse_crawler.store.warehouse import Warehouse

CROSS = Relation("table", "cross", ("value",), measures=(Measure(0),))


def table_of(batches):
    held = tuple(batches)
    origin = Origin("key", "", "", "", "tables@0", None, 0)
    return Figures(Part(0, origin, CROSS, sum(map(len, held)), held))


def figures_of(records):
    rows = (
        {"values": [None], "numbers": [each["value"]], "flags": [each["flag"]]}
        | {key: each[key] for key in ("labels", "unit", "scale", "period")}
        for each in records
    )
    return table_of(batched(rows))


def perturbed(records, chance):
    """Drop, reword and mark some labels, and revise a tenth of the values."""
    labels = sorted({text for each in records for text in each["labels"] if text[:1].isalpha()})
    chance.shuffle(labels)
    tenth = len(labels) // 10
    dropped, renamed, marked = (set(labels[at * tenth : (at + 1) * tenth]) for at in range(3))
    wording = {text: f"{text} (1)" for text in marked}
    wording |= {text: "".join(chance.choices("bcdfghklm", k=9)) for text in sorted(renamed)}
    for at, each in enumerate(records):
        if dropped.isdisjoint(each["labels"]):
            value = each["value"]
            if value and chance.random() < 0.1:
                value = round(value * chance.uniform(1.01, 1.05), 3)
            texts = [wording.get(text, text).upper() for text in each["labels"]]
            yield each | {"labels": texts, "value": value, "was": at}


def accuracy(folder, most):
    tally, chance = Counter(), random.Random(0)
    with Warehouse(folder) as warehouse:
        parts = [
            p for p in current_parts(warehouse) if 10 <= p.count * len(p.relation.measures) <= 3000
        ]
        for part in chance.sample(parts, min(most, len(parts))):
            olds = list(part.figures())
            if not (news := list(perturbed(olds, chance))):
                continue
            pairs = pair_figures(figures_of(olds), figures_of(news))
            tally.update(tables=1, figures=len(news), paired=pairs.count)
            tally["revisions"] += sum(new["value"] != olds[new["was"]]["value"] for new in news)
            for here, there in zip(
                *(at[~pairs.agreement.same] for at in pairs.both()), strict=True
            ):
                tally["found" if news[there]["was"] == here else "wrong"] += 1
    return dict(tally)


def large_table(count, shift):
    names = pa.array([f"{kind} {at}" for kind in ("Town", "Product") for at in range(1000)])

    def lists(items):
        return pa.ListArray.from_arrays(np.arange(20_001) * (len(items) // 20_000), items)

    for start in range(0, count, 20_000):
        at = np.arange(start, start + 20_000)
        columns = {
            "values": pa.nulls(len(at), pa.string()),
            "numbers": at * 7 % 99_991 + shift * (at % 100 == 0) + 0.5,
            "labels": names.take(np.column_stack([at // 1000, 1000 + at % 1000]).ravel()),
        }
        yield pa.record_batch({name: lists(items) for name, items in columns.items()})


def large(count=1_000_000):
    start = time.process_time()
    pairs = pair_figures(*(table_of(large_table(count, shift)) for shift in (0, 1)))
    revised = int((~pairs.agreement.same).sum())
    ours, megabytes = time.process_time() - start, resource.getrusage(0).ru_maxrss // 1024
    start = time.process_time()
    old, new = (
        pa.table(
            {"key": pc.binary_join(pa.Table.from_batches(large_table(count, s))["labels"], "|")}
        )
        for s in (0, 1)
    )
    old.join(new, "key", use_threads=False)
    ratio = ours / (time.process_time() - start)
    return f"{revised:,} revised: {ours:.1f} s, {ratio:.1f} times Arrow's join; peak {megabytes} MB"


if __name__ == "__main__":
    print(large(), flush=True)  # first, so that the peak is its own
    print(accuracy(sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 300))
