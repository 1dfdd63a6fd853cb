from typing import Annotated

import typer

from warehouse_crawler.cli import extracting
from warehouse_crawler.cli.output import DEFAULT_WAREHOUSE, WarehouseOption
from warehouse_crawler.core.terminal import say
from warehouse_crawler.core.text import counted


def command(
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    wrappers: extracting.WrappersOption = None,
    repair: Annotated[bool, typer.Option("--repair", help="Rebuild damaged segments.")] = False,
    max_seconds: extracting.SecondsOption = None,
    max_memory: extracting.MemoryOption = None,
    cluster: extracting.ClusterOption = None,
) -> None:
    """Run today's extractors over the archive, where they have not run yet."""
    from warehouse_crawler.extraction import offline
    from warehouse_crawler.extraction.toolkit import Toolkit, wrappers_in
    from warehouse_crawler.recurring import spread
    from warehouse_crawler.store.upkeep import forget_damaged
    from warehouse_crawler.store.warehouse import Warehouse

    toolkit = Toolkit(wrappers_in(wrappers))
    with (
        Warehouse(warehouse) as store,
        extracting.workers(store, toolkit, max_seconds, max_memory) as intake,
    ):
        if repair:
            say(f"Rebuilding {counted(forget_damaged(store), 'damaged segment')}.")
        stale = offline.stale_versions(store, intake)
        if cluster:
            report = spread.reextract(cluster, store, toolkit, intake.limits, stale)
        else:
            report = offline.reextract(store, intake, stale)
    extracting.conclude(
        report,
        f"Read {counted(report.documents, 'document')}: {counted(report.tuples, 'tuple')}."
        if report.documents
        else "Every document has been read by today's extractors.",
    )
