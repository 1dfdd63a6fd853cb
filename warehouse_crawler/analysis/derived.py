"""Keep up what is worked out from the stored tuples. It can all be made again."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from warehouse_crawler.analysis import dictionaries, indexing
from warehouse_crawler.core import progress
from warehouse_crawler.core.errors import WarehouseError
from warehouse_crawler.core.processes import Child, Parent
from warehouse_crawler.core.terminal import say
from warehouse_crawler.extraction.pool import usable_workers
from warehouse_crawler.store import schema
from warehouse_crawler.store.upkeep import tidy
from warehouse_crawler.store.warehouse import Warehouse

WORTH_A_PROCESS = 500  # new tables. Fewer are indexed by the time that another has loaded


def _attempt(step: Callable[[Warehouse], object], what: str, warehouse: Warehouse) -> None:
    """The tuples are safe by now, so a fault here is no failure of the run."""
    try:
        step(warehouse)
    except (WarehouseError, OSError):
        raise
    except Exception as error:
        say(f"note: {what} could not be brought up to date ({error!r}). Please report it.")


def index(warehouse: Warehouse, workers: int = 1) -> None:
    """Run as tuples are committed. An index that is behind catches up at its next use.

    Progress is shown only within a run that shows it, and so not in the midst of a crawl.
    """
    if warehouse.catalogue.first(schema.parts.select().limit(1)) is None:
        return  # a run without extraction is spared the loading of all that follows
    from warehouse_crawler.analysis import catalogue, revisions, search, series

    updates: dict[str, Callable[[Warehouse], object]] = {
        "the search index": search.update_index,
        "the index of series": lambda each: series.SeriesIndex(each).update(),
        "the catalogue of tables": catalogue.update_index,
        "the index of editions": revisions.update_index,
    }
    with progress.run(shown=False):
        if workers > 1 and _backlog(warehouse) >= WORTH_A_PROCESS:
            # The other process commits as it goes, and whatever it leaves is done below.
            with Child(__name__) as other:
                other.send(str(warehouse.folder))
                for what in ("the index of series", "the index of editions"):
                    _attempt(updates.pop(what), what, warehouse)
        for what, update in updates.items():
            _attempt(update, what, warehouse)


def _backlog(warehouse: Warehouse) -> int:
    from warehouse_crawler.analysis.catalogue.index import CatalogueIndex

    return CatalogueIndex(warehouse).backlog()


def finish(warehouse: Warehouse, workers: int | None = None) -> None:
    """Run at the end of a crawl or a change, so that no reader has to wait."""
    with progress.step("Finishing"):
        tidy(warehouse)
        _attempt(dictionaries.link, "the links to dictionaries", warehouse)
        index(warehouse, workers or usable_workers())
        if (warehouse.folder / "watches").exists():  # most runs are spared the loading
            from warehouse_crawler.analysis import watches

            _attempt(watches.review, "the watches", warehouse)


def finish_soon(warehouse: Warehouse, workers: int) -> None:
    """Finish for a person who is waiting, and who may want a large table only for SQL."""
    with indexing.putting_off_large(warehouse) as large:
        finish(warehouse, workers)
    if large and _backlog(warehouse):
        say(
            f"note: tables of over {indexing.LARGE_TUPLES:,} rows are stored, and SQL reads them. "
            "They are indexed when a search, a question, a list of tables or the column `series` "
            "first needs that, which may take minutes."
        )


def _index_beside() -> None:
    """In a second process, build the two indexes that need no other."""
    from warehouse_crawler.analysis import catalogue, search

    with Warehouse(Path(Parent().receive())) as warehouse:
        search.update_index(warehouse)
        catalogue.update_index(warehouse)


if __name__ == "__main__":
    _index_beside()
