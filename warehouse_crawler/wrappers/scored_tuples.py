"""An extracted tuple, with the evidence for each of its values."""

from __future__ import annotations

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from warehouse_crawler.wrappers.labelled import Value, Values
from warehouse_crawler.wrappers.model import FieldModel

# Classifiers put their examples at 1 and the hardest counter-examples at -1. On that scale:
LACKING = -0.6  # a missing value that the examples always had
BLANK = -0.1  # an empty cell in its place, which at least shows that the layout fits
DOUBTFUL = 0.7  # the confidence under which a tuple deserves a look

STEEPNESS = 2  # gives a tuple like the examples a confidence of 0.98
SHARED_WEIGHT = 0.4  # a value that many tuples share, such as a title, says little about each


class ScoredTuple(NamedTuple):
    """An extracted tuple, with the classifiers' score for each of its values."""

    values: Values
    seed: int
    evidence: tuple[float | None, ...]  # each field's score; None if it is rightly missing
    score: float = 0.0

    @property
    def anchor(self) -> Value:
        value = self.values[self.seed]
        assert value
        return value

    @property
    def confidence(self) -> float:
        """A number from 0 to 1, from the scores of the weakest field and of the whole tuple."""
        weakest = min(score for score in self.evidence if score is not None)
        return round(1 / (1 + math.exp(-STEEPNESS * (weakest + self.score))), 3)

    def with_value(self, field: int, value: Value | None, evidence: float | None) -> ScoredTuple:
        return ScoredTuple(
            (*self.values[:field], value, *self.values[field + 1 :]),
            self.seed,
            (*self.evidence[:field], evidence, *self.evidence[field + 1 :]),
        )

    def without(self, field: int, model: FieldModel, evidence: float = LACKING) -> ScoredTuple:
        return self.with_value(field, None, None if model.optional else evidence)

    def scored(self, models: Sequence[FieldModel]) -> ScoredTuple:
        weighted = [
            (score, 1.0 if model.specific or field == self.seed else SHARED_WEIGHT)
            for field, (model, score) in enumerate(zip(models, self.evidence, strict=True))
            if score is not None
        ]
        return ScoredTuple(
            self.values, self.seed, self.evidence, fmean(*zip(*weighted, strict=True))
        )
