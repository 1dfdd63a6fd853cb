"""Run the checks on a reading, and turn what fails into findings, doubts and confidences."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain

import numpy as np
import pyarrow as pa

from warehouse_crawler.core import arrays
from warehouse_crawler.core.relations import Extracted, Finding
from warehouse_crawler.tables.checks import confidence, labels, periods, values
from warehouse_crawler.tables.checks.figures import Fault, Figures, groups

CHECKED = 200_000  # figures at the head of a table; they are held in memory

_CHECKS = (
    labels.duplicates,
    labels.unlabelled,
    labels.first_row_as_header,
    labels.amounts_as_labels,
    periods.undated,
    periods.irregular,
    values.percentages,
    values.fractions,
    values.serial_numbers,
    values.totals,
)
# These fail too often on sound tables to be worth a doubt. They lower the confidence.
_WEAK = frozenset(("no-period", "some-undated", "same-records", "totals", "no-row-label"))
_WEAK_COST = 0.1  # of a doubt's, in choosing between readings
# A reader opens its own doubt with the aspect that it is about, unless that is the value.
_ASPECTS = {"period": "--period", "unit": "--unit", "scale": "--scale", "labels": "--header-rows"}
_NEXT_DOUBT = re.compile(rf"; (?=(?:{'|'.join(_ASPECTS)}): )")


class Reading:
    """One way to read a table, with the checks that its figures fail."""

    def __init__(self, extracted: Extracted) -> None:
        self._relation, self._rest = extracted.relation, iter(extracted.batches)
        self._head: list[pa.RecordBatch] = []
        room = CHECKED // len(self._relation.measures) if self._relation.measures else 0
        while room > 0 and (batch := next(self._rest, None)) is not None:
            self._head += [batch] if len(batch) else []
            room -= len(batch)
        self.figures: Figures | None = None
        if any("numbers" in batch.schema.names for batch in self._head):
            tables = [pa.Table.from_batches([batch]) for batch in self._head]
            self.figures = Figures(
                self._relation, pa.concat_tables(tables, promote_options="default")
            )

    @cached_property
    def faults(self) -> list[Fault]:
        """What the checks find, after the doubts that the readers raised themselves."""
        figures = self.figures
        if figures is None or not figures.given.any():
            return []
        return [*_raised(figures), *(fault for check in _CHECKS for fault in check(figures))]

    @property
    def count(self) -> int:
        """The number of figures that were checked."""
        return int(self.figures.given.sum()) if self.figures else 0

    @property
    def cost(self) -> float:
        """The faults for each figure. Of two readings of one table, the cheaper is the likelier."""
        costs = (
            each.mask.sum() * (_WEAK_COST if each.check in _WEAK else 1) for each in self.faults
        )
        return float(sum(costs) / max(self.count, 1))

    def extracted(self) -> Extracted:
        """Return the relation with its findings, and its figures with doubts and confidences."""
        relation, figures = self._relation, self.figures
        if figures is None or not figures.given.any():
            return Extracted(relation, chain(self._head, self._rest))
        findings = tuple(
            Finding(f.check, f.message, int(f.mask.sum()), f.check not in _WEAK, f.remedy)
            for f in self.faults
        )
        doubts, chances = self._doubts(figures), confidence.chances(figures, self.faults)
        measures = relation.measures
        if not figures.is_cross:  # the measure speaks for the tuples past the head
            usual = np.median(chances, axis=0).tolist()
            measures = tuple(replace(m, confidence=c) for m, c in zip(measures, usual, strict=True))
        relation = replace(relation, findings=findings, measures=measures)
        return Extracted(relation, chain(self._marked(figures, doubts, chances), self._rest))

    def _doubts(self, figures: Figures) -> pa.Array | None:
        """Return each figure's doubt, in the order of the flattened matrices."""
        found = [f for f in self.faults if f.check not in {*_WEAK, *_ASPECTS, "value"}]
        if not found:
            return None
        own = figures.key("doubt")
        group = groups(own.at, *(each.mask.astype(np.intp) for each in found)).ravel()
        texts = []
        for index in np.unique(group, return_index=True)[1].tolist():
            said = [
                own.values[own.at.flat[index]],
                *(f.message for f in found if f.mask.flat[index]),
            ]
            texts.append("; ".join(filter(None, said)) or None)
        return pa.array(texts, pa.string()).take(group)

    def _marked(
        self, figures: Figures, doubts: pa.Array | None, chances: np.ndarray
    ) -> Iterator[pa.RecordBatch]:
        width, start = figures.shape[1], 0
        varies = figures.is_cross or (chances != chances[0]).any()
        added = {"doubt": doubts, "confidence": pa.array(chances.ravel()) if varies else None}
        for batch in self._head:
            columns = dict(zip(batch.schema.names, batch.columns, strict=True))
            offsets = np.arange(0, len(batch) * width + 1, width, dtype=np.int32)
            for name, column in added.items():
                if column is not None:
                    own = column.slice(start * width, len(batch) * width)
                    columns |= (
                        {name: own}
                        if figures.is_cross
                        else {f"{name}s": pa.ListArray.from_arrays(offsets, own)}
                    )
            yield arrays.batch(columns)
            start += len(batch)


def _raised(figures: Figures) -> Iterator[Fault]:
    """Gather the doubts that were raised while the table was read, by what they are about."""
    doubts = figures.key("doubt")
    kinds: dict[str, dict[str, str]] = defaultdict(dict)
    for text in filter(None, doubts.values):
        for part in _NEXT_DOUBT.split(text):
            aspect = part.partition(": ")[0]
            kinds[aspect if aspect in _ASPECTS else "value"][text] = part
    for aspect, parts in kinds.items():
        if (mask := figures.given & doubts.where(parts.__contains__)).any():
            said = parts[doubts.values[doubts.at.flat[mask.argmax()]]].removeprefix(f"{aspect}: ")
            yield Fault(
                aspect, mask, f"{figures.first(mask)}: {said}", _ASPECTS.get(aspect, "--decimal")
            )
