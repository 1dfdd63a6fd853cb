"""Keep up what is worked out from the stored tuples. It can all be made again."""

from __future__ import annotations

from collections.abc import Callable

from warehouse_crawler.analysis import dictionaries
from warehouse_crawler.core.errors import WarehouseError
from warehouse_crawler.core.terminal import say
from warehouse_crawler.store import schema
from warehouse_crawler.store.upkeep import tidy
from warehouse_crawler.store.warehouse import Warehouse


def _attempt(step: Callable[[Warehouse], object], what: str, warehouse: Warehouse) -> None:
    """The tuples are safe by now, so a fault here is no failure of the run."""
    try:
        step(warehouse)
    except (WarehouseError, OSError):
        raise
    except Exception as error:
        say(f"note: {what} could not be brought up to date ({error!r}). Please report it.")


def index(warehouse: Warehouse) -> None:
    """Run as tuples are committed. An index that is behind catches up at its next use."""
    if warehouse.catalogue.first(schema.parts.select().limit(1)) is None:
        return  # a run without extraction is spared the loading of all that follows
    from warehouse_crawler.analysis import catalogue, revisions, search, series

    _attempt(search.update_index, "the search index", warehouse)
    _attempt(lambda each: series.SeriesIndex(each).update(), "the index of series", warehouse)
    _attempt(catalogue.update_index, "the catalogue of tables", warehouse)
    _attempt(revisions.update_index, "the index of editions", warehouse)


def finish(warehouse: Warehouse) -> None:
    """Run at the end of a crawl, `add` or `reextract`, so that no reader has to wait."""
    tidy(warehouse)
    _attempt(dictionaries.link, "the links to dictionaries", warehouse)
    index(warehouse)
    if (warehouse.folder / "watches").exists():  # most runs are spared the loading
        from warehouse_crawler.analysis import watches

        _attempt(watches.review, "the watches", warehouse)
