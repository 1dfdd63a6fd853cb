"""Find the tables of a sheet."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from warehouse_crawler.formats.ranges import Range
from warehouse_crawler.language.notes import (
    SOURCE,
    TITLE,
    opens_as,
)
from warehouse_crawler.tables.structure.features import Features, Floats
from warehouse_crawler.tables.structure.model import Model, logistic, shipped_model
from warehouse_crawler.tables.structure.search import search
from warehouse_crawler.tables.structure.sheet import DATE, NUMBER, YEAR, Integers, Sheet
from warehouse_crawler.tables.structure.sketch import Sketch

_MAX_BETWEEN = 3  # rows of section headings between two parts of one table
_MAX_BETWEEN_LIKE = 8  # the same, where the parts end in the same column


@dataclass(frozen=True)
class Found:
    """The range of a table, and how sure the model is of it."""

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
        joined: list[Found] = []
        for each in sorted(found, key=lambda each: each.area):
            at = next(
                (n for n, above in enumerate(joined) if self._goes_on(above.area, each.area)), None
            )
            whole = each.area if at is None else joined[at].area.around(each.area)
            others = (other.area for other in found if other.area.overlaps(whole))
            if at is None or any(whole.around(other) != whole for other in others):
                joined.append(each)
            else:
                joined[at] = Found(whole, joined[at].confidence)
        return joined

    def _goes_on(self, upper: Range, lower: Range) -> bool:
        """Whether a block has no header of its own, and lies right under a table's columns."""
        reach = _MAX_BETWEEN_LIKE if lower.right == upper.right else _MAX_BETWEEN
        close = 0 < lower.top - upper.bottom <= reach + 1
        if not close or abs(lower.left - upper.left) > 1 or lower.right > upper.right:
            return False
        rows = self.sheet.own[upper.bottom + 1 : lower.bottom + 1, upper.left : upper.right + 1]
        kinds = self.sheet.kinds[rows]
        first = int((kinds == NUMBER).any(1).argmax())
        columns = np.flatnonzero((kinds == NUMBER).any(0))
        headers = (kinds[: first + 1, columns] >= DATE) | (kinds[: first + 1, columns] == YEAR)
        if not len(columns) or (headers.sum(1) >= min(2, len(columns))).any():
            return False
        texts = (self.sheet.text(cell) for cell in rows[:first].ravel().tolist())
        if any(opens_as(f"{TITLE}|{SOURCE}", text, self.sheet.language) for text in texts):
            return False
        over = self.sheet.kind[upper.slices][:, columns]
        return bool((over >= YEAR).any() and first <= reach + 1)

    def _choose(self, areas: Integers, described: Floats) -> tuple[int, float]:
        logits = self._model.range_logits(described)
        return int(logits.argmax()), float(logistic(logits.max()))
