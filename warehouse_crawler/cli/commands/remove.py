from typing import Annotated

import typer

from warehouse_crawler import api
from warehouse_crawler.cli.output import DEFAULT_WAREHOUSE, WarehouseOption
from warehouse_crawler.core.terminal import say
from warehouse_crawler.core.text import counted


def command(
    urls: Annotated[list[str], typer.Argument(help="URLs, or the paths of added files.")],
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    undo: Annotated[bool, typer.Option("--undo", help="Put them back.")] = False,
) -> None:
    """Take files or pages out of the views and indexes. They stay in the archive."""
    with api.open(warehouse) as opened:
        changed = counted(len(opened.remove(*urls, undo=undo)), "URL")
    if undo:
        say(f"Put {changed} back in {warehouse}.")
    else:
        say(f"Removed {changed} from {warehouse}. The archive keeps all: --undo puts them back.")
