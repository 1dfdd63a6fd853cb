"""Reproduce Table 3 of Gilleron et al. (2006): what teaching costs a simulated user.

python benchmarks/wrappers_teaching.py TASKS [--only NAME]

The user teaches one field at a time, over all of a task's pages, until every page is right. On a
new page they give two partial tuples; then, each turn, one that is missing and one that is wrong.
#I counts the values selected or unselected; #P, the clicks (one for a seed, two for any other
value); #F, the values in the task's two fully labelled training pages.
"""

from __future__ import annotations

import argparse
import time
from pathlib import Path
from statistics import median

from wrappers_tasks import f1, read_tasks

from warehouse_crawler.wrappers.alignment import Unplaced, align
from warehouse_crawler.wrappers.locations import Locator
from warehouse_crawler.wrappers.page import Page
from warehouse_crawler.wrappers.reading import Reading
from warehouse_crawler.wrappers.sources import read_sources
from warehouse_crawler.wrappers.teaching import Lesson

PATIENCE = 12  # turns for one field on one page


def true_picks(examples):
    """Place each page's typed tuples, so that the user knows where to click."""
    locators = [Locator(Page(next(read_sources(e.document, e.type)), Reading())) for e in examples]
    unplaced = [
        Unplaced(p.page, e.rows, {t: p.finder.anyhow(t) for row in e.rows for t in row if t})
        for p, e in zip(locators, examples, strict=True)
    ]
    fields = examples[0].fields
    return [
        [{f: v and locator.pick(v) for f, v in zip(fields, row, strict=True)} for row in rows]
        for locator, rows in zip(locators, align(unplaced, fields), strict=True)
    ]


class User:
    def __init__(self, examples):
        self.truth = true_picks(examples)
        rows = [(page, row) for page, own in enumerate(self.truth) for row in own]
        self.fields = sorted(
            examples[0].fields, key=lambda f: -len({(p, row[f]) for p, row in rows if row[f]})
        )
        self.seed = self.fields[0]
        self.lesson = Lesson("task", self.fields, [(e.document, e.type) for e in examples])
        self.selections = self.clicks = 0
        self.waits = []

    def teach(self):
        for field in self.fields * 2:  # a later field can change what an earlier one gives
            waiting = list(range(len(self.truth)))
            while (
                page := next((p for p in waiting if any(self.errors(p, field))), None)
            ) is not None:
                waiting.remove(page)
                self.teach_page(page, field)

    def teach_page(self, page, field):
        given = [row for row in self.truth[page] if row[field]]
        missing = self.errors(page, field)[0]
        for row in (missing + [row for row in given if row not in missing])[:2]:
            self.select(page, field, row)
        for _ in range(PATIENCE):
            started = time.process_time()
            missing, wrong = self.errors(page, field)
            self.waits.append(time.process_time() - started)
            if not missing and not wrong:
                self.lesson.accept(page)
                return
            for row in wrong[:1]:
                within = {self.seed: row[self.seed]}
                self.lesson.reject_value(page, field, row[field], within)
                self.count(field)
            for row in missing[:1]:
                self.select(page, field, row)

    def select(self, page, field, row):
        self.lesson.correct(page, {self.seed: row[self.seed]}, field, row[field])
        self.count(field)

    def count(self, field):
        self.selections += 1
        self.clicks += 1 if field == self.seed else 2

    def errors(self, page, field):
        """Return the missing and the wrong partial tuples. An equal text is as good."""

        def keyed(rows):
            return {(row[self.seed], row[field].text): row for row in rows if row[field]}

        wanted = keyed(self.truth[page])
        given = keyed(guess.values for guess in self.lesson.hypothesis(page))
        if field != self.seed:  # a wrong seed was the business of the first step
            seeds = {row[self.seed] for row in self.truth[page]}
            given = {key: row for key, row in given.items() if key[0] in seeds}
        return (
            [row for key, row in wanted.items() if key not in given],
            [row for key, row in given.items() if key not in wanted],
        )

    def score(self):
        def texts(rows):
            return [tuple(row[f].text if row[f] else "" for f in self.fields) for row in rows]

        return f1(
            (texts(guess.values for guess in self.lesson.hypothesis(page)), texts(rows))
            for page, rows in enumerate(self.truth)
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--only", default="")
    args = parser.parse_args()
    clicks, full, waits = [], [], []
    print(f"{'task':26}{'#I':>5}{'#P':>5}{'#F':>6}{'F1':>7}  longest wait")
    for name, (given, rest) in read_tasks(args.tasks, args.only).items():
        user = User(given + rest)
        user.teach()
        clicks.append(user.clicks)
        full.append(sum(len(each.rows) * len(each.fields) for each in given))
        waits += user.waits
        print(
            f"{name:26}{user.selections:5}{user.clicks:5}{full[-1]:6}{user.score():7.3f}"
            f"  {max(user.waits):.2f} s"
        )
    ratio = median(p / f for p, f in zip(clicks, full, strict=True))
    print(f"median #P {median(clicks)}, median #F {median(full)}, median #P/#F {ratio:.2f}")
    print(f"wait for a hypothesis: median {median(waits):.2f} s, longest {max(waits):.2f} s")


if __name__ == "__main__":
    main()
