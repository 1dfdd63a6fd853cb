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
_MANY_FAULTS = 3  # in one table; more tell nothing further
_LONG_PATH = 2  # labels above the nearest one


def signs(figures: Figures, faults: Sequence[Fault]) -> dict[str, NDArray[np.bool_] | float]:
    """Describe each figure by the things that make a wrong reading more or less likely."""
    relation, periods = figures.relation, figures.key("period")
    found: dict[str, NDArray[np.bool_] | float] = {each.check: each.mask for each in faults}
    return found | {
        "bias": 1.0,
        "cross": figures.is_cross,
        "unsure-range": 1 - relation.confidence,
        "untitled": relation.title is None,
        "other-faults": min(len(faults), _MANY_FAULTS) / _MANY_FAULTS,
        # One period for a whole table was read in the text around it, where other dates stand too.
        "one-period": len(set(filter(None, periods.values))) == 1,
        "span": periods.where(lambda period: period and "/" in period),
        "unknown-unit": figures.key("unit_kind").where(lambda kind: kind is None),
        "long-row-path": figures.row_labels.where(lambda text: text.count(" / ") >= _LONG_PATH),
        "long-column-path": figures.column_labels.where(
            lambda text: text.count(" / ") >= _LONG_PATH
        ),
    }


@cache
def _weights() -> dict[str, float]:
    return dict(json.loads(files(__package__).joinpath("confidence.json").read_bytes())["weights"])


def chances(figures: Figures, faults: Sequence[Fault]) -> NDArray[np.float64]:
    weights, odds = _weights(), np.zeros(figures.shape)
    for name, sign in signs(figures, faults).items():
        odds += weights.get(name, _UNSEEN) * sign
    return np.round(1 / (1 + np.exp(-odds)), 2)
