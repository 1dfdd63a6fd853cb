"""Turn data files into tuples and figures. No network, database or clock is used here."""

from warehouse_crawler.formats.grid import Cell, Grid, Style
from warehouse_crawler.formats.ranges import Range
from warehouse_crawler.tables.api import extract, find_tables, read_grids, reads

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

VERSION = "2"  # raised whenever a file would give other results
