from typing import Annotated

import typer

from warehouse_crawler import api
from warehouse_crawler.cli.output import (
    DEFAULT_WAREHOUSE,
    Format,
    FormatOption,
    WarehouseOption,
    print_records,
)


def command(
    address: Annotated[
        str | None, typer.Argument(help="An apprise URL: mail, Slack, Teams, Discord and others.")
    ] = None,
    remove: Annotated[str | None, typer.Option(metavar="ID", help="Drop this address.")] = None,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    format: FormatOption = Format.table,
) -> None:
    """Add an address that gets the alerts of watches and schedules, or list the addresses."""
    with api.open(warehouse) as opened:
        found = opened.notify(address, remove=remove)
    print_records(found, format, empty="Nobody is notified. Add an address: warehouse notify URL.")
