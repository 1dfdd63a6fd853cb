"""Measure wrappers beyond one split: other training pairs, changed markup, foreign pages.

python benchmarks/wrappers_accuracy.py TASKS [--only NAME] [--pairs N] [--parts pairs changes]
"""

from __future__ import annotations

import argparse
import random
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from statistics import fmean

from lxml import etree
from sklearn.metrics import roc_auc_score
from wrappers_changes import CHANGES
from wrappers_tasks import apply, f1, read_tasks

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import WarehouseError
from warehouse_crawler.core.markup import parse_html
from warehouse_crawler.wrappers.training import train


class Tally:
    """Scores pages, and notes how confidence and warnings go with errors."""

    def __init__(self):
        self.marks = []
        self.pages = Counter()

    def score(self, wrapper, examples):
        pages = []
        for example in examples:
            found, warned = apply(wrapper, example.document, example.type)
            wanted = set(example.rows)
            self.marks += [(row in wanted, confidence) for row, confidence in found]
            pages.append(([row for row, _ in found], example.rows))
            self.pages["bad" if f1(pages[-1:]) < 0.5 else "good", warned] += 1
        return f1(pages)

    def show(self):
        right, confidences = zip(*self.marks, strict=True)
        if not all(right):
            means = [fmean(c for ok, c in self.marks if ok is side) for side in (True, False)]
            print(
                f"confidence: {means[0]:.2f} for {sum(right):,} right tuples, {means[1]:.2f} for "
                f"{right.count(False):,} wrong; AUC {roc_auc_score(right, confidences):.3f}"
            )
        for kind in ("bad", "good"):
            warned, total = self.pages[kind, True], self.pages[kind, True] + self.pages[kind, False]
            print(f"{kind} pages (F1 either side of 0.5) with a warning: {warned} of {total}")


def other_pairs(tasks, count, seed, tally):
    means = []
    for name, (given, rest) in tasks.items():
        pages = given + rest
        pairs = list(combinations(range(len(pages)), 2))[1:]
        scores = {}
        for pair in random.Random(seed).sample(pairs, min(count, len(pairs))):
            try:
                wrapper, _ = train("task", [pages[at] for at in pair])
            except WarehouseError as error:
                print(f"  {error}")
                scores[pair] = 0.0
                continue
            scores[pair] = tally.score(wrapper, [p for at, p in enumerate(pages) if at not in pair])
        means.append(fmean(scores.values()))
        low = " ".join(f"{a},{b}={score:.2f}" for (a, b), score in scores.items() if score < 0.97)
        print(f"{name:26}{means[-1]:.3f}  {low}")
    print(f"{'other pairs':26}{fmean(means):.3f}\n")


def changed(example, change):
    root = parse_html(example.document.read())
    change(root, example.rows)
    body = etree.tostring(root, method="html", encoding="utf-8")
    return replace(example, document=Document(body, content_type="text/html; charset=utf-8"))


def changed_pages(tasks, wrappers, tally):
    scores = defaultdict(dict)
    for name, (_, rest) in tasks.items():
        if rest[0].type == "html":
            for change in CHANGES:
                pages = [changed(each, change) for each in rest[:3]]
                scores[change.__name__][name] = tally.score(wrappers[name], pages)
    for change, by_task in scores.items():
        low = " ".join(f"{name}={score:.2f}" for name, score in by_task.items() if score < 0.95)
        print(f"{change:26}{fmean(by_task.values()):.3f}  {low}")
    print(f"{'changed markup':26}{fmean(fmean(each.values()) for each in scores.values()):.3f}\n")


def foreign_pages(tasks, wrappers):
    """Apply each wrapper to the pages of every other task."""
    counts = Counter()
    for name, wrapper in wrappers.items():
        for other, (given, rest) in tasks.items():
            for example in (given + rest)[:4] if other != name else ():
                found, warned = apply(wrapper, example.document, example.type)
                counts.update(pages=1, tuples=bool(found), warnings=warned)
                if found or warned:
                    print(f"  {name} on {other}/{example.document.name}: {found[:1]}, {warned=}")
    print(
        "foreign: {pages} pages, {tuples} with tuples, {warnings} with a warning".format(**counts)
    )


def main():
    parts = ["given", "pairs", "changes", "foreign"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--only", default="")
    parser.add_argument("--pairs", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    args = parser.parse_args()
    tasks, tally = read_tasks(args.tasks, args.only), Tally()
    if args.parts != ["pairs"]:
        wrappers = {name: train("task", given)[0] for name, (given, _) in tasks.items()}
    if "given" in args.parts:
        scores = {name: tally.score(wrappers[name], rest) for name, (_, rest) in tasks.items()}
        low = " ".join(f"{name}={score:.2f}" for name, score in scores.items() if score < 0.995)
        print(f"{'given pairs':26}{fmean(scores.values()):.3f}  {low}\n")
    if "pairs" in args.parts:
        other_pairs(tasks, args.pairs, args.seed, tally)
    if "changes" in args.parts:
        changed_pages(tasks, wrappers, tally)
    if "foreign" in args.parts:
        foreign_pages(tasks, wrappers)
    if tally.marks:
        tally.show()


if __name__ == "__main__":
    main()
