from importlib.resources import files
from pathlib import Path
from typing import Annotated

import typer

from warehouse_crawler.core.errors import WarehouseError
from warehouse_crawler.core.terminal import say
from warehouse_crawler.frontier.options import CONFIG


def command(config: Annotated[Path, typer.Option(help="The file to write.")] = CONFIG) -> None:
    """Write a commented warehouse.toml, which lists the sites and their schedules."""
    template = files("warehouse_crawler.recurring").joinpath("template.toml").read_bytes()
    try:
        with config.open("xb") as out:
            out.write(template)
    except FileExistsError:
        raise WarehouseError(f"{config} exists already. Edit it, or move it away.") from None
    say(
        f"Wrote {config}. Add your sites to it, then run `warehouse crawl` or `warehouse schedule`."
    )
