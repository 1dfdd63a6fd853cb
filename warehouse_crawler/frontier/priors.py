"""The first guess of a link's value, which `training/train_links.py` learns from other sites."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files

import numpy as np

from warehouse_crawler.frontier.features import TRAITS
from warehouse_crawler.frontier.regression import Floats

PATH = files(__package__) / "priors.json"
USUAL = -1.5  # the logarithm of the value of a link of which nothing is known


class Prior:
    """A linear model of the logarithm of a link's value, from TRAITS that name no site or word.

    A trait without a weight counts for nothing.
    """

    def __init__(self, weights: Mapping[str, float]) -> None:
        self._weights = np.array([weights.get(name, 0) for name in TRAITS], np.float32)
        self._bias = np.float32(weights.get("bias", USUAL))

    def first_guess(self, traits: Sequence[Sequence[float]]) -> Floats:
        return np.array(traits, np.float32).reshape(-1, len(TRAITS)) @ self._weights + self._bias


@cache
def load() -> Prior:
    return Prior(json.loads(PATH.read_text(encoding="utf-8"))["weights"])
