"""Turn data files into tuples and figures. No network, database or clock is used here."""

from typing import TYPE_CHECKING

from warehouse_crawler.core.lazy import on_first_use

if TYPE_CHECKING:
    from warehouse_crawler.tables.api import extract, find_tables, read_grids, reads
else:
    __getattr__ = on_first_use(
        __name__,
        api="extract find_tables read_grids reads",
    )

__all__ = ["NAME", "VERSION", "extract", "find_tables", "read_grids", "reads"]

NAME = "tables"  # as an extractor
VERSION = "2"  # raised whenever a file would give other results
