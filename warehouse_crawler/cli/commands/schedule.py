import signal
from pathlib import Path
from typing import Annotated

import typer

from warehouse_crawler.api.crawling import run_schedule
from warehouse_crawler.cli.extracting import ClusterOption
from warehouse_crawler.core.config import CONFIG
from warehouse_crawler.core.terminal import say


def command(
    once: Annotated[bool, typer.Option("--once", help="Run what is due now, then exit.")] = False,
    config: Annotated[Path, typer.Option(help="The list of sites.")] = CONFIG,
    warehouse: Annotated[Path | None, typer.Option(help="In place of the file's own.")] = None,
    cluster: ClusterOption = None,
) -> None:
    """Crawl the sites of warehouse.toml whenever they are due."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        went_well = run_schedule(config, warehouse, cluster, once, say)
    except KeyboardInterrupt:
        say("Stopped. A crawl that was cut short goes on at the next start.")
        raise typer.Exit(int(once)) from None
    raise typer.Exit(0 if went_well else 1)
