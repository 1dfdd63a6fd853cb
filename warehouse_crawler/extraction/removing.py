"""Take documents out of the views and indexes, or put them back. The archive keeps them."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from warehouse_crawler.core import clock
from warehouse_crawler.core.errors import NotFoundError, UsageError
from warehouse_crawler.frontier import resolve
from warehouse_crawler.store import removals, versions
from warehouse_crawler.store.journal import Fetch, Journal
from warehouse_crawler.store.warehouse import Warehouse


def remove(warehouse: Warehouse, arguments: Sequence[str], undo: bool = False) -> list[str]:
    """Return the URLs that this changed. If one argument is unknown, none is changed."""
    urls = dict.fromkeys(_stored_url(warehouse, argument) for argument in arguments)
    gone = removals.removed(warehouse)
    changed = [url for url in urls if (url in gone) == undo]
    if changed:
        outcome = removals.RESTORED if undo else removals.REMOVED
        with closing(Journal(warehouse, {outcome: len(changed)})) as journal:
            for url in changed:
                journal.record(Fetch(url, clock.now(), outcome), None)
            journal.commit()
            journal.end(outcome, None, {})
    return changed


def _stored_url(warehouse: Warehouse, argument: str) -> str:
    """Find the URL that an address names, or the path of a file that was added."""
    given = argument.strip()
    if "#sheet=" in given:
        raise UsageError(f"{argument}: a file is removed whole. Leave out #sheet=.")
    for url in (given, resolve(given, given), Path(given).resolve().as_uri()):
        if url and versions.history(warehouse, url):
            return url
    raise NotFoundError(
        f"{warehouse.folder} holds nothing from {argument}. `warehouse files` lists the URLs."
    )
