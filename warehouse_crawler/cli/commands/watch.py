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
from warehouse_crawler.core.terminal import say


def command(
    id: Annotated[str, typer.Argument(help="The id of a figure, a series or a table.")],
    kind: Annotated[
        str | None, typer.Option(help="series or table, to watch that of a figure.")
    ] = None,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    format: FormatOption = Format.table,
) -> None:
    """Be told when a figure, series or table is revised or extended."""
    with api.open(warehouse) as opened:
        watch = opened.watch(id, kind)
    print_records([watch], format, lambda each: {key: each[key] for key in ("id", "kind", "name")})
    say("After each crawl or add, `warehouse watches` lists its news.")
