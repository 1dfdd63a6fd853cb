"""The Python API, which notebooks, the commands and the web app all call.

``warehouse_crawler`` exports the names of ``__all__``, and docs/python.md lists them. The modules
here import the other packages inside their functions, so that a call loads only what it needs.
"""

from warehouse_crawler.api.asking import Answer
from warehouse_crawler.api.auditing import Audit, CheckSummary, Finding, audit
from warehouse_crawler.api.cataloguing import Catalogue, CatalogueEntry
from warehouse_crawler.api.citing import Citation
from warehouse_crawler.api.correcting import Corrected, Correction, Difference
from warehouse_crawler.api.crawling import Crawl
from warehouse_crawler.api.dictionaries import DictionaryLink
from warehouse_crawler.api.evaluating import Evaluation, evaluate
from warehouse_crawler.api.extracting import Extraction, Problem, case, extract
from warehouse_crawler.api.filling import Report
from warehouse_crawler.api.querying import File, Row, Trace
from warehouse_crawler.api.records import Area, Figure, Note, Record, Source, Table, Tuple
from warehouse_crawler.api.repairing import Repair, repair
from warehouse_crawler.api.results import Results
from warehouse_crawler.api.revisions import Change, Diff, diff
from warehouse_crawler.api.searching import SearchResult, Verdict
from warehouse_crawler.api.series import Point
from warehouse_crawler.api.training import train
from warehouse_crawler.api.upkeep import Status, Verification
from warehouse_crawler.api.warehouse import Warehouse, open
from warehouse_crawler.api.watching import Alert, Watch
from warehouse_crawler.core.errors import (
    BusyError,
    NotFoundError,
    UnreadableError,
    UsageError,
    WarehouseError,
)
from warehouse_crawler.core.terminal import show_progress

__all__ = [
    "Alert",
    "Answer",
    "Area",
    "Audit",
    "BusyError",
    "Catalogue",
    "CatalogueEntry",
    "Change",
    "CheckSummary",
    "Citation",
    "Corrected",
    "Correction",
    "Crawl",
    "DictionaryLink",
    "Diff",
    "Difference",
    "Evaluation",
    "Extraction",
    "Figure",
    "File",
    "Finding",
    "NotFoundError",
    "Note",
    "Point",
    "Problem",
    "Record",
    "Repair",
    "Report",
    "Results",
    "Row",
    "SearchResult",
    "Source",
    "Status",
    "Table",
    "Trace",
    "Tuple",
    "UnreadableError",
    "UsageError",
    "Verdict",
    "Verification",
    "Warehouse",
    "WarehouseError",
    "Watch",
    "audit",
    "case",
    "diff",
    "evaluate",
    "extract",
    "open",
    "repair",
    "show_progress",
    "train",
]
