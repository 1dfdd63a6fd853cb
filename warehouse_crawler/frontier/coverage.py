"""Estimate what share of a site's data files an unfinished crawl has found."""

from __future__ import annotations

import json
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Any, NamedTuple

from warehouse_crawler.frontier.entries import CHOSEN, WAITING, Entry

PATH = files(__package__) / "coverage.json"  # written by training/train_coverage.py
FEWEST_PAGES = 30  # visited, and
FEWEST_FILES = 5  # fetched, before there is anything to go on
RECENT_PART = 4  # the latest visits are one part in so many of all
STEP = 5  # percentages are rounded to this, since the estimate is no finer
WIDEST = 60  # points of a range; the middle of a wider one would only mislead
LEAST_RATIO = 0.01  # added to each ratio to the files seen, so that none has an endless logarithm

_KEYS = ("found_percent", "found_percent_low", "found_percent_high")


class Coverage(NamedTuple):
    """The percentage of a site's data files that was found, with its likely range."""

    percent: int
    low: int
    high: int

    def to_json(self) -> dict[str, int]:
        return dict(zip(_KEYS, self, strict=True))

    @staticmethod
    def from_json(totals: Mapping[str, int]) -> Coverage | None:
        """Read it from the stored totals of a run, if they have it."""
        return Coverage(*(totals[key] for key in _KEYS)) if _KEYS[0] in totals else None

    def sentence(self) -> str:
        if self.high - self.low > WIDEST:
            found = f"probably {self.low}% to {self.high}% of this site's files found"
            return f"It is too early to say how much is left ({found})."
        amount = f"About {self.percent}%" if self.percent else f"Under {STEP}%"
        spread = f" (probably {self.low}% to {self.high}%)" if self.low < self.high else ""
        return f"{amount} of this site's files found{spread}."


class Progress(NamedTuple):
    """How far a crawl has got, as the estimate sees it."""

    fetched: int  # data files
    seen: int  # those, and the waiting links that are expected to be data files
    signs: dict[str, float]  # of how many are unseen; empty if no page waits


def progress(entries: Sequence[Entry]) -> Progress | None:
    """Sum up a frontier's links. Return None if no new link waits, or it is too early to tell."""
    waiting = [each for each in entries if each.state in (WAITING, CHOSEN) and not each.visits]
    fetched = [each for each in entries if each.visits and each.expects_file]
    fetched = [each for each in fetched if each.state in ("file", WAITING, CHOSEN)]
    files = fetched + [each for each in waiting if each.expects_file]
    ahead = [each for each in waiting if not each.expects_file]
    pages = [each for each in entries if each.visits and not each.expects_file]
    if not waiting or any(each.is_sitemap for each in ahead):  # a sitemap may hold any amount
        return None
    if not ahead:
        return Progress(len(fetched), len(files), {})
    if len(pages) < FEWEST_PAGES or len(fetched) < FEWEST_FILES:
        return None
    return Progress(len(fetched), len(files), _signs(pages, ahead, files))


def _signs(pages: list[Entry], ahead: list[Entry], files: list[Entry]) -> dict[str, float]:
    """Each is a ratio, so that nothing is assumed about the size of a site."""
    gave = Counter(file.source for file in files)
    # A page that was visited again is recent, but its files are not.
    pages = sorted(pages, key=lambda page: (page.visits == 1, page.turn))
    recent = pages[-len(pages) // RECENT_PART :]
    recent_files = sum(gave[page] for page in recent)
    tries: Counter[int] = Counter()
    yields: Counter[int] = Counter()
    for page in pages:
        tries[page.arm] += 1
        yields[page.arm] += gave[page]
    expected = sum(yields[link.arm] / (tries[link.arm] + 1) for link in ahead)
    later_files = sum(gave[page] for page in pages[len(pages) // 2 :])
    return {
        "expected of the waiting links": math.log(expected / len(files) + LEAST_RATIO),
        "found in the last quarter": math.log(recent_files / len(files) + LEAST_RATIO),
        "found in the last half": math.log(later_files / len(files) + LEAST_RATIO),
        "waiting per page visited": math.log(len(ahead) / len(pages) + LEAST_RATIO),
    }


def estimate(state: Progress, model: Mapping[str, Any] | None = None) -> Coverage:
    """Apply linear models of three quantiles of the logarithm of unseen files over seen ones."""
    shares = [state.fetched / state.seen] * 3
    if state.signs:
        model = model or json.loads(PATH.read_text(encoding="utf-8"))
        signs = state.signs | {"bias": 1.0}
        unseen = [
            sum(weight * signs[name] for name, weight in line.items())
            for line in model["quantiles"].values()
        ]
        shares = [shares[0] / (1 + max(0, math.exp(each) - LEAST_RATIO)) for each in sorted(unseen)]
    most, middle, least = (100 * share / STEP for share in shares)
    top = 100 // STEP - 1  # links wait, so the crawl is never said to have found everything
    low, high = min(math.floor(least), top), max(math.ceil(most), 1)
    return Coverage(STEP * min(round(middle), top), STEP * low, STEP * high)
