"""`reextract` on a Dask cluster: each task does what `reextract` does here, for a few versions."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import as_completed
from contextlib import closing
from pathlib import Path

from warehouse_crawler.core import progress
from warehouse_crawler.core.errors import WarehouseError
from warehouse_crawler.core.processes import Limits
from warehouse_crawler.extraction import offline
from warehouse_crawler.extraction.intake import Intake
from warehouse_crawler.extraction.toolkit import Toolkit
from warehouse_crawler.recurring.runners import cluster_at
from warehouse_crawler.store.versions import Version
from warehouse_crawler.store.warehouse import Warehouse

Stale = Sequence[tuple[Version, bool]]
TASK_DOCUMENTS = 200  # enough to be worth starting a worker process, and writing a segment


def _task(folder: Path, toolkit: Toolkit, limits: Limits, stale: Stale) -> offline.Report:
    with Warehouse(folder) as store, closing(Intake(store, toolkit, limits, 1)) as intake:
        return offline.reextract(store, intake, stale)


def reextract(
    address: str, warehouse: Warehouse, toolkit: Toolkit, limits: Limits, stale: Stale
) -> offline.Report:
    total = offline.Report()
    with cluster_at(address) as cluster, progress.step("Reading", len(stale), "documents") as step:
        shares = (stale[n : n + TASK_DOCUMENTS] for n in range(0, len(stale), TASK_DOCUMENTS))
        tasks = {
            cluster.submit(_task, warehouse.folder, toolkit, limits, share): len(share)
            for share in shares
        }
        for task in as_completed(tasks):
            step.advance(tasks[task])
            try:
                total.merge(task.result())
            except Exception as error:
                cause = str(error) if isinstance(error, WarehouseError) else repr(error)
                total.failures.append(f"a task failed on the cluster; run this again. {cause}")
    return total
