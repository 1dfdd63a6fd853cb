"""The measure and the dimensions of each figure of a table of records."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from warehouse_crawler.tables.context import Context
from warehouse_crawler.tables.describing.sexes import under_their_total
from warehouse_crawler.tables.describing.sides import describe, usual_dimension
from warehouse_crawler.tables.describing.titles import Title
from warehouse_crawler.tables.labels import Label, LabelColumn
from warehouse_crawler.tables.paths.sums import Values


class FlatDescription:
    """Which columns of a flat table are dimensions, and which say what is measured.

    *labels* are the columns that give neither a period nor a unit, and *values* has a sample of
    each measure's numbers.
    """

    def __init__(
        self,
        labels: Sequence[LabelColumn],
        measures: Mapping[int, Label],
        values: Values,
        context: Context,
    ) -> None:
        language, self._title = context.language, Title(context)
        paths = under_their_total([[label] for label in measures.values()], values, self._title)
        own = describe(paths, self._title, "column")
        self._measures = dict(zip(measures, own, strict=True))
        is_unnamed = not any(each.measure for each in own)
        self._naming = [
            each.at
            for each in labels
            if is_unnamed and language.equals("dimensions.measure", each.name)
        ]
        names = {name for each in own for name, _ in each.dimensions}
        self.fields: list[tuple[str, int]] = []
        for each in labels:
            if each.at not in self._naming:
                name = each.header or usual_dimension(each.texts, language) or "row"
                self.fields.append((f"{name} ({each.at + 1})" if name in names else name, each.at))
                names.add(self.fields[-1][0])
        self._shared = {n: text for n, text in self._title.dimensions.items() if n not in names}

    def of_measure(self, at: int) -> dict[str, Any]:
        """Return the fields of a Measure that describe it."""
        measure, dimensions = self._measures[at]
        whole = self._title.measure(measure)
        return {"measure": whole, "dimensions": dict(dimensions) | self._shared}

    def of_rows(self, columns: Sequence[pa.Array]) -> dict[str, pa.Array | None]:
        texts = [columns[at] for at in self._naming]
        return {"measure": pc.coalesce(*texts)} if texts else {}
