"""Turn data files into tuples and figures. No network, database or clock is used here."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from warehouse_crawler.documents import Document
from warehouse_crawler.relations import Extracted, Problem, Relation, Row, batched
from warehouse_crawler.tables.grid import Cell, Grid, Style
from warehouse_crawler.tables.names import field_names, relation_name
from warehouse_crawler.tables.ranges import Range, column_letters
from warehouse_crawler.tables.readers import delimited
from warehouse_crawler.text import squeeze

__all__ = [
    "VERSION",
    "Cell",
    "Grid",
    "Range",
    "Style",
    "extract",
    "find_tables",
    "read_grids",
    "reads",
]

VERSION = "1"


def reads(type: str) -> bool:
    return type in ("csv", "tsv")


def read_grids(document: Document, type: str | None = None) -> Iterator[Grid]:
    return delimited.read_grids(document)


def extract(document: Document, type: str) -> Iterator[Extracted | Problem]:
    if not reads(type):
        return
    read = delimited.read_rows(document, delimited.detect_dialect(document))
    rows = [(number, row) for number, row in enumerate(read, 1) if any(row)]
    if len(rows) < 2:
        yield Problem("empty", "holds no table")
        return
    width = max(len(row) for _, row in rows)
    padded = [
        (n, [squeeze(t) or None for t in row] + [None] * (width - len(row))) for n, row in rows
    ]
    letters = tuple(map(column_letters, range(width)))
    fields = field_names((text or "" for text in padded[0][1]), letters)
    area = Range(rows[0][0] - 1, 0, rows[-1][0] - 1, width - 1)
    relation = Relation(
        relation_name(document), "flat", fields, place={"cell": str(area)}, columns=letters
    )
    yield Extracted(relation, batched(Row(values=values, row=n) for n, values in padded[1:]))


def find_tables(
    document: Document, type: str, cells: bool = False
) -> Iterator[dict[str, Any] | Problem]:
    for found in extract(document, type):
        if isinstance(found, Problem):
            yield found
        else:
            place = found.relation.place
            yield {"source": dict(place), "range": place["cell"], "title": None, "notes": []}
