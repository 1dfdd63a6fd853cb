"""Keep up what is worked out from the stored tuples. It can all be made again."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from warehouse_crawler.analysis import dictionaries
from warehouse_crawler.analysis.indexing import Progress
from warehouse_crawler.core.errors import WarehouseError
from warehouse_crawler.core.terminal import say
from warehouse_crawler.store.upkeep import tidy
from warehouse_crawler.store.warehouse import Warehouse

_Step = Callable[[Warehouse], object]


def _attempt(step: _Step, what: str, warehouse: Warehouse) -> None:
    """The tuples are safe by now, so a fault here is no failure of the run."""
    try:
        step(warehouse)
    except (WarehouseError, OSError):
        raise
    except Exception as error:
        say(f"note: {what} could not be brought up to date ({error!r}). Please report it.")


def index(warehouse: Warehouse, *, editions: bool, progress: Progress | None = None) -> None:
    """Run as a crawl commits tuples. An index that is behind catches up at its next use."""
    from warehouse_crawler.analysis import (  # a crawl without extraction needs neither
        revisions,
        search,
    )

    _attempt(partial(search.update_index, progress=progress), "the search index", warehouse)
    if editions:
        _attempt(
            partial(revisions.update_index, progress=progress), "the index of editions", warehouse
        )


def finish(warehouse: Warehouse) -> None:
    """Run at the end of a crawl, `add` or `reextract`."""
    tidy(warehouse)
    _attempt(dictionaries.link, "the links to dictionaries", warehouse)
