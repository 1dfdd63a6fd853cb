import signal
from pathlib import Path
from typing import Annotated

import typer

from warehouse_crawler.cli.extracting import ClusterOption
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.core.terminal import say
from warehouse_crawler.frontier.options import CONFIG


def command(
    once: Annotated[bool, typer.Option("--once", help="Run what is due now, then exit.")] = False,
    config: Annotated[Path, typer.Option(help="The list of sites.")] = CONFIG,
    warehouse: Annotated[Path | None, typer.Option(help="In place of the file's own.")] = None,
    cluster: ClusterOption = None,
) -> None:
    """Crawl the sites of warehouse.toml whenever they are due."""
    from warehouse_crawler.recurring.config import load
    from warehouse_crawler.recurring.runners import runner
    from warehouse_crawler.recurring.schedule import Runs, Schedule
    from warehouse_crawler.store.warehouse import Warehouse

    wanted = load(config, warehouse)
    if not any(site.timetable for site in wanted.sites.values()):
        raise UsageError(f'{config}: no site has a schedule. Add one: schedule = "0 6 * * MON".')
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with (
            Warehouse(wanted.warehouse, create=True, catalogue=wanted.catalogue) as store,
            runner(cluster, wanted.jobs) as start,
        ):
            schedule = Schedule(wanted, store, Runs(start, wanted.jobs, say), say)
            schedule.once() if once else schedule.follow(lambda: wanted)
    except KeyboardInterrupt:
        say("Stopped. A crawl that was cut short goes on at the next start.")
        raise typer.Exit(int(once)) from None
    raise typer.Exit(0 if schedule.went_well else 1)
