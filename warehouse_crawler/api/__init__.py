"""The Python API, which notebooks, the commands and the web app all call.

``warehouse_crawler`` exports the names of ``__all__``, and docs/python.md lists them. The modules
here import the other packages inside their functions, so that a call loads only what it needs.
"""

from warehouse_crawler.api.extracting import Extraction, Problem, extract
from warehouse_crawler.api.filling import Report
from warehouse_crawler.api.records import Figure, Record, Source, Table, Tuple
from warehouse_crawler.api.results import Results
from warehouse_crawler.api.upkeep import Status, Verification
from warehouse_crawler.api.warehouse import Warehouse, open
from warehouse_crawler.core.errors import (
    BusyError,
    NotFoundError,
    UnreadableError,
    UsageError,
    WarehouseError,
)

__all__ = [
    "BusyError",
    "Extraction",
    "Figure",
    "NotFoundError",
    "Problem",
    "Record",
    "Report",
    "Results",
    "Source",
    "Status",
    "Table",
    "Tuple",
    "UnreadableError",
    "UsageError",
    "Verification",
    "Warehouse",
    "WarehouseError",
    "extract",
    "open",
]
