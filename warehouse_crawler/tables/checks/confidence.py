"""The chance that a figure is wholly right, from the checks that it fails and its table's look.

It is a logistic regression, whose weights are in confidence.json: see training/train_confidence.py.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from warehouse_crawler.tables.checks.figures import Coded, Fault, Figures, Mask

UNSEEN = -1.0  # the weight of a check that no labelled figure failed
_MANY_FAULTS = 3  # in one table; more tell nothing further
_LONG_PATH = 2  # labels above the nearest one


def _has_long_path(labels: Coded) -> Mask:
    return labels.where(lambda text: text.count(" / ") >= _LONG_PATH)


# What makes a table harder to read, whether or not it fails a check.
TRAITS: dict[str, Callable[[Figures], Mask | float]] = {
    "cross": lambda figures: figures.is_cross,
    "unsure-range": lambda figures: 1 - figures.relation.confidence,
    "untitled": lambda figures: figures.relation.title is None,
    # One period for a whole table was read in the text around it, where other dates stand too.
    "one-period": lambda figures: len(set(filter(None, figures.key("period").values))) == 1,
    "span": lambda figures: figures.key("period").where(lambda text: text and "/" in text),
    "unknown-unit": lambda figures: figures.key("unit_kind").where(lambda kind: kind is None),
    "long-row-path": lambda figures: _has_long_path(figures.row_labels),
    "long-column-path": lambda figures: _has_long_path(figures.column_labels),
}


def signs(figures: Figures, faults: Sequence[Fault]) -> dict[str, Mask | float]:
    """Describe each figure by the checks that it and its table fail, and by the traits."""
    found: dict[str, Mask | float] = {each.check: each.mask for each in faults}
    found |= {name: trait(figures) for name, trait in TRAITS.items()}
    return found | {"bias": 1.0, "other-faults": min(len(faults), _MANY_FAULTS) / _MANY_FAULTS}


@cache
def _weights() -> dict[str, float]:
    return dict(json.loads(files(__package__).joinpath("confidence.json").read_bytes())["weights"])


def chances(figures: Figures, faults: Sequence[Fault]) -> NDArray[np.float64]:
    weights, odds = _weights(), np.zeros(figures.shape)
    for name, sign in signs(figures, faults).items():
        odds += weights.get(name, UNSEEN) * sign
    return np.round(1 / (1 + np.exp(-odds)), 2)
