"""The id of a table, and the way from any id to its table."""

from __future__ import annotations

from warehouse_crawler.analysis.series import SERIES_ID, SeriesIndex
from warehouse_crawler.store.parts import Part
from warehouse_crawler.store.trace import locate_part
from warehouse_crawler.store.warehouse import Warehouse


def id_of(table: Part) -> str:
    """A table goes by the id of its first tuple, so whatever takes an id takes a table's."""
    return f"{table.origin.key}-{table.origin.first}"


def table_of(warehouse: Warehouse, id: str) -> Part:
    """Return the whole table that the id of a table, a tuple or a figure names.

    The id of a series names the table of its latest figure.
    """
    if SERIES_ID.fullmatch(id := id.strip()):
        id = SeriesIndex(warehouse).points(id)[-1]["id"]
    return locate_part(warehouse, id)[1]
