from collections.abc import Iterator
from typing import Annotated

import typer

from warehouse_crawler import api
from warehouse_crawler.cli.output import (
    DEFAULT_WAREHOUSE,
    Format,
    FormatOption,
    WarehouseOption,
    print_lines,
    print_records,
)
from warehouse_crawler.core.terminal import say

SHOWN_ALERTS = 3  # of each watch; the other formats have all


def command(
    remove: Annotated[str | None, typer.Option(metavar="ID", help="End this watch.")] = None,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    format: FormatOption = Format.table,
) -> None:
    """List the watches, with their revisions and new periods."""
    with api.open(warehouse) as opened:
        if remove is not None:
            opened.unwatch(remove)
        found = opened.watches()
    if format is not Format.table:
        print_records(found, format)
    elif found:
        print_lines(line for each in found for line in _lines(each))
    else:
        say("Nothing is watched. Begin with `warehouse watch ID`.")


def _lines(watch: api.Watch) -> Iterator[str]:
    yield f"{watch.id}  {watch.kind}  {watch.name}"
    yield from [f"  note: {watch.problem}"] if watch.problem else ()
    yield from () if watch.alerts else [f"  No change since {watch.since[:10]}."]
    for alert in watch.alerts[:SHOWN_ALERTS]:
        summary, *changes = alert.text.splitlines()
        yield f"  {alert.at[:10]}  {summary}"
        yield from (f"    {line}" for line in changes)
