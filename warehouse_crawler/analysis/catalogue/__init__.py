"""Say which tables a warehouse holds, and what each is about."""

from typing import TYPE_CHECKING

from warehouse_crawler.core.lazy import on_first_use

if TYPE_CHECKING:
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
else:
    __getattr__ = on_first_use(
        __name__,
        filters="Filters Selection",
        finding="Candidate candidates entry_of find_tables newest_tables select tables_by_file",
        ids="id_of table_of",
        index="update_index",
    )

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
