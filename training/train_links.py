"""Learn the scheduler's first guess from copies of sites, and measure it on each site left out.

    python -m training.train_links SITE... [--seeds N] [--save]

Each SITE is a folder as benchmarks/frontier_sites.py reads it. The figures are the requests wasted
to reach 90% of a site's files, over those of bfs.
"""

from __future__ import annotations

import argparse
import json
from pathlib import Path
from statistics import fmean, geometric_mean
from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize

from benchmarks.frontier_sites import snapshot_of, wasted, whole_crawl
from training.link_examples import Moment, moments
from warehouse_crawler.frontier import features, priors

CREDIT_LINE = "Learned from the links of public sites, which docs/scheduler.md credits."
GUESS_PENALTY = 0.2  # on the squared weights of standardised traits
DECIMALS = 3
LEAST_SPREAD = 0.1  # added to a trait's deviation, so that a rare trait gets no large weight


def first_guess(sites: list[list[Moment]]) -> dict[str, float]:
    """Fit the traits' weights, so that a softmax over each moment's links shares out their value.

    Only the order at one moment matters to a crawl, so a site's richness is not learned. Each site
    weighs the same.
    """
    taken = [moment for site in sites for moment in site]
    traits, corrections, values = (
        np.concatenate(each).astype(float) for each in zip(*taken, strict=True)
    )
    sizes = np.array([len(moment.values) for moment in taken])
    starts = np.cumsum(sizes) - sizes
    shares = values / np.add.reduceat(values, starts).repeat(sizes)
    importance = np.repeat([1 / len(site) / len(sites) for site in sites for _ in site], sizes)
    mean, spread = traits.mean(0), traits.std(0) + LEAST_SPREAD
    standard = (traits - mean) / spread

    def loss(weights):
        scores = corrections + standard @ weights
        scores -= np.log(np.add.reduceat(np.exp(scores), starts)).repeat(sizes)
        slope = importance * (np.exp(scores) - shares) @ standard + 2 * GUESS_PENALTY * weights
        return GUESS_PENALTY * weights @ weights - importance * shares @ scores, slope

    weights = minimize(loss, np.zeros(len(mean)), jac=True, method="L-BFGS-B").x / spread
    return dict(zip(features.TRAITS, weights, strict=True)) | {
        "bias": priors.USUAL - mean @ weights
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", type=Path, nargs="+")
    parser.add_argument("--seeds", type=int, default=2, help="0 skips the measuring")
    parser.add_argument("--save", action="store_true")
    options = parser.parse_args()
    snapshots = {folder.name: snapshot_of(folder) for folder in options.sites}
    crawls = {name: whole_crawl(snapshot) for name, snapshot in snapshots.items()}
    examples = {name: moments(snapshots[name], crawls[name]) for name in snapshots}
    examples = {name: found for name, found in examples.items() if found}
    if options.save:
        save(examples)
    ratios = []
    for name in examples if options.seeds and len(examples) > 1 else ():
        prior = priors.Prior(first_guess([examples[each] for each in examples if each != name]))
        files = sum(step.kind == "file" for step in crawls[name])
        site = (snapshots[name], snapshots[name].scope().start_url, files)
        with patch.object(priors, "load", return_value=prior):
            spent = fmean(wasted(*site, "auer", seed) for seed in range(options.seeds))
        ratios.append(spent / wasted(*site, "bfs"))
        print(f"{name:24}{ratios[-1]:6.2f}", flush=True)
    if ratios:
        print(f"{'geometric mean':24}{geometric_mean(ratios):6.2f}")


def save(examples: dict[str, list[Moment]]) -> None:
    weights = first_guess(list(examples.values()))
    rounded = {name: round(float(weight), DECIMALS) for name, weight in weights.items()}
    model = {"data": CREDIT_LINE, "sites": sorted(examples), "weights": rounded}
    priors.PATH.write_text(json.dumps(model, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
