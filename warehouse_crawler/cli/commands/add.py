from typing import Annotated

import typer

from warehouse_crawler import api
from warehouse_crawler.api.base import ignore
from warehouse_crawler.cli import extracting
from warehouse_crawler.cli.output import DEFAULT_WAREHOUSE, WarehouseOption
from warehouse_crawler.core.text import counted


def command(
    paths: Annotated[list[str], typer.Argument(help="Files, folders, or FILE#sheet=NAME.")],
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    url: Annotated[str | None, typer.Option(help="The address that one file came from.")] = None,
    wrappers: extracting.WrappersOption = None,
    extractors: extracting.ExtractorsOption = None,
    extract: Annotated[bool, typer.Option(help="Extract tuples, or only archive.")] = True,
    max_seconds: extracting.SecondsOption = None,
    max_memory: extracting.MemoryOption = None,
    workers: extracting.WorkersOption = None,
) -> None:
    """Store local files and folders, under file: URLs or the one that --url gives."""
    with api.open(warehouse, create=True) as opened:
        report = opened.add(
            *paths,
            url=url,
            wrappers=wrappers,
            extractors=extractors,
            extract=extract,
            max_seconds=max_seconds,
            max_memory=max_memory,
            workers=workers,
            on_failure=ignore,  # they are printed last, after the notes
        )
    skipped = f" Passed over {counted(report.skipped, 'other file')}." if report.skipped else ""
    extracting.conclude(
        report,
        f"Added {counted(report.documents, 'document')} to {warehouse}, "
        f"with {counted(report.tuples, 'new tuple')}.{skipped}",
    )
