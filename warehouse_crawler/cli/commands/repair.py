from typing import Annotated

import typer

from warehouse_crawler import api
from warehouse_crawler.cli import extracting
from warehouse_crawler.cli.output import DEFAULT_WAREHOUSE, WarehouseOption
from warehouse_crawler.core.terminal import say
from warehouse_crawler.core.text import counted


def command(
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    wrappers: extracting.WrappersOption = None,
    extractors: extracting.ExtractorsOption = None,
    catalogue: Annotated[
        str, typer.Option(metavar="URL", help="Rebuild the catalogue in this PostgreSQL database.")
    ] = "",
) -> None:
    """Rebuild a lost or damaged catalogue, and its segments, from the archive."""
    done = api.repair(
        warehouse, catalogue=catalogue, wrappers=wrappers, extractors=extractors, tell=say
    )
    for remark in (*done.failures, *done.faults):
        say(f"{'error' if remark in done.faults else 'note'}: {remark}")
    say(
        f"Recovered {counted(done.fetches, 'fetch', 'fetches')} and {counted(done.kept, 'tuple')}, "
        f"and extracted {counted(done.tuples, 'tuple')} again. "
        f"{warehouse} {'has ' + counted(len(done.faults), 'fault') if done.faults else 'is sound'}."
    )
    if done.faults:
        raise typer.Exit(1)
