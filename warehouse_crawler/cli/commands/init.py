from pathlib import Path
from typing import Annotated

import typer

from warehouse_crawler.api.crawling import write_config
from warehouse_crawler.core.config import CONFIG
from warehouse_crawler.core.terminal import say


def command(config: Annotated[Path, typer.Option(help="The file to write.")] = CONFIG) -> None:
    """Write a commented warehouse.toml, which lists the sites and their schedules."""
    write_config(config)
    say(
        f"Wrote {config}. Add your sites to it, then run `warehouse crawl` or `warehouse schedule`."
    )
