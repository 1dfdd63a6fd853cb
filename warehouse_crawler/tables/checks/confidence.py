"""The chance that a figure is wholly right, from the checks that it fails and its table's look.

It is a logistic regression, whose weights are in confidence.json: see training/train_confidence.py.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from warehouse_crawler.tables.checks.figures import Fault, Figures

_UNSEEN = -1.0  # the weight of a check that no labelled figure failed


def signs(figures: Figures, faults: Sequence[Fault]) -> dict[str, NDArray[np.float64] | float]:
    """Describe each figure by the things that make a wrong reading more or less likely."""
    found: dict[str, NDArray[np.float64] | float] = {f.check: f.mask * 1.0 for f in faults}
    found["bias"] = 1.0
    found["cross"] = float(figures.is_cross)
    found["unsure-range"] = 1 - figures.relation.confidence
    return found


@cache
def _weights() -> dict[str, float]:
    return dict(json.loads(files(__package__).joinpath("confidence.json").read_bytes())["weights"])


def chances(figures: Figures, faults: Sequence[Fault]) -> NDArray[np.float64]:
    weights, odds = _weights(), np.zeros(figures.shape)
    for name, sign in signs(figures, faults).items():
        odds += weights.get(name, _UNSEEN) * sign
    return np.round(1 / (1 + np.exp(-odds)), 2)
