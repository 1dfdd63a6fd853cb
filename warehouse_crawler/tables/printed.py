"""Read a table of a PDF, and give it a confidence that says how it was found."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa

from warehouse_crawler.core.relations import Extracted, Place, Problem
from warehouse_crawler.core.text import shorten
from warehouse_crawler.formats.grid import PrintedGrid
from warehouse_crawler.tables.figures.table import Table
from warehouse_crawler.tables.setting import Setting
from warehouse_crawler.tables.sheets import tables_in
from warehouse_crawler.tables.structure.plan import Plan

OCR_DOUBT = "read by OCR from a picture: check it against the page"
_FRAMED, _UNFRAMED, _RECOGNISED = 0.95, 0.9, 0.7  # confidences; they rank, and are not calibrated


class PdfTable:
    """A table of the structure step, with what only the PDF knows of it."""

    sheet: str | None = None

    def __init__(self, table: Table, grid: PrintedGrid) -> None:
        self._table = table
        self._place, self._pages, self._certainties = grid.place, grid.pages, grid.certainties
        self._confidence = _FRAMED if grid.framed else _UNFRAMED
        if self._certainties:
            self._confidence = _RECOGNISED

    def record(self, cells: bool) -> dict[str, Any]:
        own = {"source": dict(self._place), "pages": self._pages, "confidence": self._confidence}
        return self._table.record(cells) | own

    def extracted(self, name: str, **where: Any) -> Extracted:
        found = self._table.extracted(name, **where)
        relation = replace(found.relation, place=self._place, confidence=self._confidence)
        if not self._certainties:
            return Extracted(relation, found.batches)
        measures = tuple(replace(each, doubt=_with_ocr(each.doubt)) for each in relation.measures)
        return Extracted(replace(relation, measures=measures), map(self._doubted, found.batches))

    def _doubted(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        """A tuple is as sure as the least sure of its cells."""
        columns = dict(zip(batch.schema.names, batch.columns, strict=True))
        if "doubt" in columns:
            doubts = [doubt and _with_ocr(doubt) for doubt in columns["doubt"].to_pylist()]
            columns["doubt"] = pa.array(doubts, pa.string())
        least = (
            min((self._certainties.get(_key(place), 1) for place in places if place), default=1)
            for places in columns["places"].to_pylist()
        )
        columns["confidence"] = pa.array([round(_RECOGNISED * each, 2) for each in least])
        return pa.RecordBatch.from_pydict(columns)


def _key(place: Place) -> tuple[float, ...]:
    return place["page"], *place["box"]


def _with_ocr(doubt: str | None) -> str:
    return f"{doubt}; {OCR_DOUBT}" if doubt else OCR_DOUBT


def printed_tables(
    grid: PrintedGrid, setting: Setting, plans: Sequence[Plan] = ()
) -> Sequence[PdfTable | Problem]:
    try:
        return [PdfTable(table, grid) for table in tables_in(grid, plans, grid.decimal, setting)]
    except Exception as error:  # one bad table costs one table
        cause = f"{shorten(repr(error))}. Please report this, with the file"
        return [Problem("unreadable", f"page {grid.pages[0]}: a table was not read: {cause}.")]
