"""Repair a warehouse, which may be too damaged to open."""

from __future__ import annotations

from collections import Counter
from dataclasses import asdict
from pathlib import Path

from warehouse_crawler.api.base import PathLike, Tell, ignore
from warehouse_crawler.api.filling import Report


class Repair(Report):
    """What ``repair`` did: the *fetches* and the *kept* tuples that it entered in the catalogue,
    what it extracted again, and the *faults* that remain."""

    fetches: int
    kept: int
    faults: list[str]


def repair(
    folder: PathLike | None = None,
    *,
    catalogue: str = "",
    wrappers: PathLike | None = None,
    extractors: str | None = None,
    tell: Tell = ignore,
) -> Repair:
    """Rebuild a lost, damaged or outdated catalogue, and lost segments, from the archive.

    *wrappers* and *extractors* are as for ``add``. *catalogue* is the URL of a PostgreSQL database,
    for a folder that names none.
    """
    from warehouse_crawler.analysis import derived
    from warehouse_crawler.core.config import default_warehouse
    from warehouse_crawler.extraction.repair import extract_lost
    from warehouse_crawler.extraction.toolkit import Toolkit, wrappers_in
    from warehouse_crawler.store.rebuilding import rebuild
    from warehouse_crawler.store.verify import verify
    from warehouse_crawler.store.warehouse import Warehouse

    toolkit = Toolkit(wrappers_in(Path(wrappers) if wrappers else None), extractors)
    path = Path(folder or default_warehouse()).expanduser().resolve()
    rebuilt = rebuild(path, catalogue, tell)
    with Warehouse(path) as store:
        report = extract_lost(store, toolkit)
        derived.finish(store)
        faults = list(verify(store, Counter()))
    return Repair(asdict(report), fetches=rebuilt.fetches, kept=rebuilt.tuples, faults=faults)
