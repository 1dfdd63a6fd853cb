"""Find the tables of a sheet."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from warehouse_crawler.tables.ranges import Range
from warehouse_crawler.tables.structure.features import Features, Floats
from warehouse_crawler.tables.structure.model import Model, logistic, shipped_model
from warehouse_crawler.tables.structure.search import search
from warehouse_crawler.tables.structure.sheet import Integers, Sheet
from warehouse_crawler.tables.structure.sketch import Sketch


@dataclass(frozen=True)
class Found:
    area: Range  # in the sheet's matrices
    confidence: float


class Detector:
    """What the classifier makes of one sheet."""

    def __init__(self, sheet: Sheet, model: Model | None = None) -> None:
        self.sheet, self.sketch, self._model = sheet, Sketch(sheet), model or shipped_model()

    @cached_property
    def beliefs(self) -> Floats:
        return self._model.beliefs(Features(self.sketch))

    def beliefs_in(self, area: Range) -> Floats:
        """A line that the sketch left out is taken to be like the one before it."""
        rows = self.sketch.rows.searchsorted(np.arange(area.top, area.bottom + 1), "right") - 1
        cols = self.sketch.cols.searchsorted(np.arange(area.left, area.right + 1), "right") - 1
        return self.beliefs[np.ix_(rows, cols)]

    def tables(self) -> list[Found]:
        """Return the tables in reading order."""
        found = []
        for area, confidence in search(self.sketch, self.beliefs, self._choose):
            if tight := self.sheet.tighten(self.sketch.to_sheet(area)):
                found.append(Found(tight, round(confidence, 2)))
        return sorted(found, key=lambda each: each.area)

    def _choose(self, areas: Integers, described: Floats) -> tuple[int, float]:
        logits = self._model.range_logits(described)
        return int(logits.argmax()), float(logistic(logits.max()))
