"""Say which tables a warehouse holds, and what each is about."""

from warehouse_crawler.analysis.catalogue.filters import Filters, Selection
from warehouse_crawler.analysis.catalogue.finding import (
    Candidate,
    candidates,
    entry_of,
    find_tables,
    newest_tables,
    select,
    tables_by_file,
)
from warehouse_crawler.analysis.catalogue.ids import id_of, table_of
from warehouse_crawler.analysis.catalogue.index import update_index

__all__ = [
    "Candidate",
    "Filters",
    "Selection",
    "candidates",
    "entry_of",
    "find_tables",
    "id_of",
    "newest_tables",
    "select",
    "table_of",
    "tables_by_file",
    "update_index",
]
