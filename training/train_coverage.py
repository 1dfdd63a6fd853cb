"""Fit the estimate of the share of files found, and show how it holds on each site left out.

    python -m training.train_coverage SITE... [--save]

Each SITE is a folder as benchmarks/frontier_sites.py reads it.
"""

from __future__ import annotations

import argparse
import json
import math
from itertools import pairwise
from pathlib import Path
from statistics import fmean

import numpy as np
from scipy.optimize import minimize

from benchmarks.frontier_sites import snapshot_of, whole_crawl
from training.train_links import CREDIT_LINE
from warehouse_crawler.evaluation import Snapshot, simulate
from warehouse_crawler.frontier import Frontier, Strategy, coverage

SPACING = 1.15  # a crawl is stopped each time that its requests have grown by this factor
QUANTILES = (0.05, 0.5, 0.95)  # on a site left out, the range holds less often than these suggest
PENALTY = 0.003  # on squared weights, since there are few sites
SMOOTHING = 0.01  # rounds the corner of the pinball loss
BANDS = (0, 25, 50, 75, 90, 101)  # of the estimate, in the report

Stop = tuple[coverage.Progress, int]  # with the true number of the site's files


def stops(snapshot: Snapshot, files: int) -> list[Stop]:
    frontier = Frontier(snapshot.scope(), Strategy())
    frontier.begin()
    taken, due = [], coverage.FEWEST_PAGES
    for requests, _ in enumerate(simulate(snapshot, frontier)):
        if requests >= due:
            due = requests * SPACING
            if (state := coverage.progress(frontier._table.entries)) and state.signs:
                taken.append((state, files))
    return taken


def _unseen(stop: Stop) -> float:
    state, files = stop
    return math.log(max(0, files / state.seen - 1) + coverage.LEAST_RATIO)


def _inputs(site: list[Stop]) -> np.ndarray:
    return np.array([[*state.signs.values(), 1] for state, _ in site])


def trained(sites: list[list[Stop]]) -> dict:
    """Quantile regressions, in which each site weighs the same."""
    x = np.concatenate([_inputs(site) for site in sites])
    y = np.array([_unseen(stop) for site in sites for stop in site])
    importance = np.array([1 / len(site) / len(sites) for site in sites for _ in site])
    names = [*sites[0][0][0].signs, "bias"]
    penalties = PENALTY * np.array([name != "bias" for name in names])

    def loss(weights, quantile):
        errors = y - x @ weights
        sizes = np.sqrt(errors**2 + SMOOTHING)
        pinball = importance @ (sizes / 2 + (quantile - 0.5) * errors)
        slope = -importance * (errors / sizes / 2 + quantile - 0.5) @ x
        return pinball + penalties @ weights**2, slope + 2 * penalties * weights

    lines = {}
    for quantile in QUANTILES:
        weights = minimize(loss, np.zeros(len(names)), (quantile,), jac=True).x
        lines[str(quantile)] = dict(zip(names, weights.round(3).tolist(), strict=True))
    return {"quantiles": lines}


def report(sites: dict[str, list[Stop]]) -> None:
    """Judge each site by a model, and a range, made without it."""

    def line(name: str, cases: list[tuple[coverage.Coverage, float]]) -> None:
        error = fmean(abs(said.percent - truth) for said, truth in cases)
        within = fmean(said.low <= truth <= said.high for said, truth in cases)
        width = fmean(said.high - said.low for said, _ in cases)
        low, middle, high = np.quantile([truth for _, truth in cases], (0.1, 0.5, 0.9))
        truths = f"{middle:.0f} ({low:.0f} to {high:.0f})"
        print(f"{name:24}{len(cases):6}{error:7.0f}{within:9.0%}{width:7.0f}   {truths}")

    print(f"{'':24} stops  error in range  width   true share: median (10th to 90th percentile)")
    every = []
    for name, site in sites.items():
        model = trained([other for other in sites.values() if other is not site])
        cases = [(coverage.estimate(s, model), 100 * s.fetched / files) for s, files in site]
        line(name, cases)
        every += cases
    for low, high in pairwise(BANDS):
        if cases := [case for case in every if low <= case[0].percent < high]:
            line(f"said {low} to {high - 1}%", cases)
    line("all", every)


def save(sites: dict[str, list[Stop]]) -> None:
    model = {"data": CREDIT_LINE, "sites": sorted(sites), **trained(list(sites.values()))}
    coverage.PATH.write_text(json.dumps(model, indent=1) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", type=Path, nargs="+")
    parser.add_argument("--save", action="store_true")
    options, sites = parser.parse_args(), {}
    for folder in options.sites:
        snapshot = snapshot_of(folder)
        files = sum(step.kind == "file" for step in whole_crawl(snapshot))
        if taken := stops(snapshot, files):
            sites[folder.name] = taken
    report(sites)
    if options.save:
        save(sites)


if __name__ == "__main__":
    main()
