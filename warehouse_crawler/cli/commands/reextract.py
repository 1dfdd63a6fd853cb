from typing import Annotated

import typer

from warehouse_crawler import api
from warehouse_crawler.api.base import ignore
from warehouse_crawler.cli import extracting
from warehouse_crawler.cli.output import DEFAULT_WAREHOUSE, WarehouseOption
from warehouse_crawler.core.terminal import say
from warehouse_crawler.core.text import counted


def command(
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    wrappers: extracting.WrappersOption = None,
    extractors: extracting.ExtractorsOption = None,
    repair: Annotated[bool, typer.Option("--repair", help="Rebuild damaged segments.")] = False,
    max_seconds: extracting.SecondsOption = None,
    max_memory: extracting.MemoryOption = None,
    workers: extracting.WorkersOption = None,
    cluster: extracting.ClusterOption = None,
) -> None:
    """Run today's extractors over the archive, where they have not run yet."""
    with api.open(warehouse) as opened:
        report = opened.reextract(
            wrappers=wrappers,
            extractors=extractors,
            repair=repair,
            max_seconds=max_seconds,
            max_memory=max_memory,
            workers=workers,
            on_failure=ignore,  # they are printed last, after the notes
            cluster=cluster,
            tell=say,
        )
    extracting.conclude(
        report,
        f"Read {counted(report.documents, 'document')}: {counted(report.tuples, 'tuple')}."
        if report.documents
        else "Every document has been read by today's extractors.",
    )
